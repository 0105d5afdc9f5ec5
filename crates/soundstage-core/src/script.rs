//! What a scripted model does in one turn.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::capture::Capture;
use crate::position::{Position, Spanned};
use crate::problem::Problem;
use crate::template::{JsonTemplate, Template};
use crate::text::shorten;
use crate::variables::Variables;

/// One item of a `script`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScriptItem {
    /// Where it is written.
    pub at: Position,
    /// What it does.
    pub action: ScriptAction,
    /// Variables to take from its output, for the rest of the script.
    pub capture: Vec<Capture>,
}

/// The things that a script can have an agent do.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum ScriptAction {
    /// Run shell text, which is never rewritten. Its position is that of its first line.
    Shell(Spanned<String>),
    /// Write a file.
    Write {
        /// Relative to the working folder.
        path: Spanned<Template>,
        /// Its whole contents.
        text: Spanned<Template>,
    },
    /// Call an MCP tool.
    Tool(ToolUse),
    /// Say something. The last message is the turn's output.
    Say(Spanned<Template>),
    /// Run a Markdown guide's shell blocks.
    Follow {
        /// Relative to the scenario's folder.
        file: Spanned<Template>,
        /// The heading at which to stop.
        until: Option<Spanned<Template>>,
        /// A block that holds any of these is left out.
        skip: Vec<Spanned<Template>>,
    },
}

/// A call of an MCP tool, as it is written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolUse {
    /// `SERVER.TOOL`.
    pub name: Spanned<Template>,
    /// Its arguments.
    pub args: Option<JsonTemplate>,
}

/// A call of an MCP tool, with its variables filled in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolRequest {
    /// A name under `agent.mcp`.
    pub server: String,
    /// The server's own name for the tool.
    pub tool: String,
    /// Its arguments.
    pub args: Map<String, Value>,
}

impl ToolUse {
    /// The server and the tool. A tool's name may hold dots, and a server's may not.
    pub fn names(&self, variables: &Variables) -> Result<(String, String), Problem> {
        let name = self.name.render(variables)?;
        match name.split_once('.') {
            Some((server, tool)) if !server.is_empty() && !tool.is_empty() => {
                Ok((server.to_owned(), tool.to_owned()))
            }
            _ => Err(Problem::new(format!("`{}` does not name a tool", shorten(&name, 60)))
                .at(&self.name.at)
                .hint("write SERVER.TOOL, with a server from `agent.mcp`")),
        }
    }

    /// The call, given the variables.
    pub fn render(&self, variables: &Variables) -> Result<ToolRequest, Problem> {
        let (server, tool) = self.names(variables)?;
        let args = match self.args.as_ref().map(|args| args.render(variables)).transpose()? {
            None => Map::new(),
            Some(Value::Object(args)) => args,
            Some(_) => {
                let problem = Problem::new("`args` must be a map").at(&self.name.at);
                return Err(problem.hint("write {NAME: VALUE}"));
            }
        };
        Ok(ToolRequest { server, tool, args })
    }
}
