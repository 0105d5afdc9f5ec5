//! A case's agent, MCP servers, models and judge.

use std::num::{NonZeroU32, NonZeroU64};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use soundstage_core::escape::shell_word;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::Problem;
use soundstage_core::script::ScriptItem;
use soundstage_core::template::{Setting, Template};
use soundstage_core::variables::Variables;

use crate::case::Assignments;

/// The agent under test.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Agent {
    /// A known driver's name.
    pub driver: String,
    /// The model's name, as the agent is told it.
    pub model: Option<Spanned<Template>>,
    /// More arguments for the agent's program.
    pub args: Vec<Spanned<Template>>,
    /// What starts it, if the driver does not know.
    pub command: Option<CommandLine>,
    /// The most answers to one prompt.
    pub max_turns: Option<Setting<NonZeroU32>>,
    /// The most tokens.
    pub max_tokens: Option<Setting<NonZeroU64>>,
}

/// A program to start.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum CommandLine {
    /// Shell text, which is never rewritten.
    Shell(String),
    /// A program and its arguments, which no shell reads.
    Words(Vec<Spanned<Template>>),
}

impl CommandLine {
    /// Shell text that does it.
    pub fn render(&self, variables: &Variables) -> Result<String, Problem> {
        match self {
            Self::Shell(text) => Ok(text.clone()),
            Self::Words(words) => {
                let quoted = words.iter().map(|word| Ok(shell_word(&word.render(variables)?)));
                Ok(quoted.collect::<Result<Vec<_>, Problem>>()?.join(" "))
            }
        }
    }
}

/// An MCP server.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct McpServer {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub at: Position,
    /// How it is reached.
    pub source: McpSource,
}

/// How an MCP server is reached.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum McpSource {
    /// On the stdio of a program.
    Command {
        /// The program.
        command: CommandLine,
        /// Its own variables.
        env: Assignments,
    },
    /// Over HTTP.
    Url {
        /// Its address.
        url: Spanned<Template>,
        /// For each request.
        headers: Vec<(String, Spanned<Template>)>,
    },
}

/// A scripted model that is served for the length of the case.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Model {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub at: Position,
    /// What it does.
    pub script: Vec<ScriptItem>,
}

/// The `judge` block.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Judge {
    /// The base URL of its API.
    pub url: Spanned<Template>,
    /// What it speaks, if not OpenAI's API.
    pub api: Option<Setting<ApiStyle>>,
    /// The model's name.
    pub model: Spanned<Template>,
    /// The variable that holds its key.
    pub key_env: Option<String>,
}

/// The APIs that a judge can speak.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApiStyle {
    /// Chat completions.
    OpenAi,
    /// Messages.
    Anthropic,
}

impl FromStr for ApiStyle {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "openai" => Ok(Self::OpenAi),
            "anthropic" => Ok(Self::Anthropic),
            _ => Err("`api` is `openai` or `anthropic`"),
        }
    }
}
