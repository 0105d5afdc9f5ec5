//! A step: one thing to do, and what to expect of it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use soundstage_core::capture::Capture;
use soundstage_core::duration::Period;
use soundstage_core::jq::Jq;
use soundstage_core::matchers::Matcher;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::script::{ScriptItem, ToolUse};
use soundstage_core::template::{JsonTemplate, Setting, Template};

use crate::case::Assignments;

/// One step, or a phase of them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    /// Where it starts.
    pub at: Position,
    /// What it does.
    pub action: Action,
    /// Its label, in place of one made from the action.
    pub name: Option<Template>,
    /// The name by which `since` refers to it.
    pub id: Option<String>,
    /// `as`: the user who acts. A phase hands it down.
    pub actor: Option<Spanned<Template>>,
    /// Variables for this step alone. A phase hands them down.
    pub env: Assignments,
    /// Relative to the working folder. A phase hands it down.
    pub cwd: Option<Spanned<Template>>,
    /// For one try of the step, or for the whole of a phase.
    pub timeout: Option<Setting<Period>>,
    /// `if`: jq over the variables, which are also the fields of its input.
    pub condition: Option<Spanned<Jq>>,
    /// The kind of GitHub that it is for.
    pub only: Option<Setting<Mode>>,
    /// How long to try again until the expectations hold.
    pub within: Option<Setting<Period>>,
    /// What must hold of its output.
    pub expect: Expect,
    /// Variables to take from its output, for all later steps.
    pub capture: Vec<Capture>,
    /// What of its output to put in the results.
    pub show: Option<Show>,
}

/// What a step puts in the results.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Show {
    /// Its output.
    All,
    /// A line for each value that this yields for its output.
    Jq(Spanned<Jq>),
}

/// The things that a step can do.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Action {
    /// Run shell text.
    Run(Run),
    /// Give the agent a turn.
    Prompt(Prompt),
    /// Take the agent's messages and tool calls.
    Transcript(Turns),
    /// Take the tokens that the agent used.
    Usage(Turns),
    /// Take the agent's MCP tool calls.
    Calls {
        /// The id of the step from whose start to take them.
        since: Option<Spanned<String>>,
    },
    /// Call an MCP tool directly.
    Tool(ToolUse),
    /// Call GitHub's API.
    Api(Api),
    /// Read a file.
    File(File),
    /// Take the calls made to GitHub.
    Audit {
        /// The id of the step from whose start to take them.
        since: Option<Spanned<String>>,
    },
    /// Dispatch a workflow, and wait for its run.
    Workflow(Dispatch),
    /// Wait until deliveries, workflow runs and the services' work have ended.
    Settle,
    /// Take the webhooks that were sent.
    Deliveries {
        /// The id of the step from whose start to take them.
        since: Option<Spanned<String>>,
    },
    /// Send a hand-written webhook.
    Deliver(Deliver),
    /// Send the latest webhook again.
    Redeliver {
        /// The latest of this event, rather than of any.
        event: Option<Spanned<Template>>,
    },
    /// Start, stop or restart a service.
    Service {
        /// Which of those.
        order: Order,
        /// The service.
        name: Spanned<Template>,
    },
    /// Move GitHub's clock forward.
    Clock(Setting<Period>),
    /// Make GitHub misbehave. [`soundstage_core::fault::Fault`] reads the map.
    Fault(Spanned<JsonTemplate>),
    /// Run other steps.
    Phase(Phase),
}

/// Which of the agent's turns a step is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Turns {
    /// The latest.
    Last,
    /// Every one so far.
    All,
}

/// What can be done to a service.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Order {
    /// Start one that was stopped.
    Start,
    /// End it.
    Stop,
    /// End it and start it again.
    Restart,
}

/// A `workflow` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dispatch {
    /// The workflow's file.
    pub file: Spanned<Template>,
    /// Its inputs, which are sent as text.
    pub inputs: Vec<(String, JsonTemplate)>,
    /// `ref`: the branch or tag, if not the default branch.
    pub reference: Option<Spanned<Template>>,
    /// The repository, if not the workspace's or the only one.
    pub repo: Option<Spanned<Template>>,
}

/// A `deliver` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Deliver {
    /// The App whose webhook it is.
    pub app: Spanned<Template>,
    /// `X-GitHub-Event`.
    pub event: Spanned<Template>,
    /// The body.
    pub payload: JsonTemplate,
    /// Whether its signature is right, as by default it is.
    pub signed: Option<Setting<bool>>,
}

/// A `run` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    /// Shell text, which is never rewritten.
    pub command: String,
    /// Files and folders that it must leave as they are.
    pub unchanged: Vec<Spanned<Template>>,
}

/// A `prompt` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Prompt {
    /// What the agent is told.
    pub text: PromptText,
    /// The conversation, if not `main`.
    pub session: Option<Spanned<Template>>,
    /// What the model does.
    pub script: Vec<ScriptItem>,
    /// What holds of the turn's MCP calls once it is over.
    pub until: Option<Spanned<Jq>>,
}

/// Where a prompt's text comes from.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PromptText {
    /// The scenario itself.
    Inline(Spanned<Template>),
    /// A file relative to the scenario's folder, whose text is a template too.
    File(Spanned<Template>),
}

/// An `api` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Api {
    /// `METHOD /path`, or a full URL in place of the path.
    pub request: Spanned<Template>,
    /// What to send.
    pub body: Option<JsonTemplate>,
}

/// A `file` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct File {
    /// The file.
    pub path: Spanned<Template>,
    /// `ref`: read it from GitHub, at this branch, tag or commit.
    pub reference: Option<Spanned<Template>>,
    /// The repository, if not the workspace's.
    pub repo: Option<Spanned<Template>>,
}

/// A `phase` step.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Phase {
    /// Its name.
    pub name: Template,
    /// The rows to run it for. With none it runs once.
    pub each: Vec<Assignments>,
    /// At least one.
    pub steps: Vec<Step>,
}

/// A step's `expect`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Expect {
    /// The exit code, if not 0.
    pub exit: Option<Setting<u8>>,
    /// The HTTP status, if not 2xx.
    pub status: Option<Setting<StatusPattern>>,
    /// Whether the file exists, which by default it must.
    pub exists: Option<Setting<bool>>,
    /// Checks of the output.
    pub output: Vec<Matcher>,
    /// Checks of stderr.
    pub stderr: Vec<Matcher>,
    /// What the judge is asked.
    pub judge: Vec<Criterion>,
}

/// A `judge` check.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Criterion {
    /// What must hold, in words.
    pub text: Spanned<Template>,
    /// Whether it is about stderr rather than the output.
    pub of_stderr: bool,
}

/// The kinds of GitHub that a scenario can run against.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The local one.
    Local,
    /// The real one.
    Live,
}

impl FromStr for Mode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "local" => Ok(Self::Local),
            "live" => Ok(Self::Live),
            _ => Err("`only` is `local` or `live`"),
        }
    }
}

/// An HTTP status, or a class of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StatusPattern {
    /// Such as 404.
    Exact(u16),
    /// Such as 4xx, by its first digit.
    Class(u16),
}

impl StatusPattern {
    /// Whether a status is this one, or of this class.
    pub fn matches(self, status: u16) -> bool {
        match self {
            Self::Exact(wanted) => status == wanted,
            Self::Class(digit) => status / 100 == digit,
        }
    }
}

impl FromStr for StatusPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let pattern = match text.strip_suffix("xx") {
            Some(digit) => {
                digit.parse().ok().filter(|digit| (1..=5).contains(digit)).map(Self::Class)
            }
            None => {
                text.parse().ok().filter(|status| (100..=599).contains(status)).map(Self::Exact)
            }
        };
        pattern.ok_or("a status is a number such as 404, or a class such as 4xx")
    }
}

impl fmt::Display for StatusPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(status) => write!(f, "{status}"),
            Self::Class(digit) => write!(f, "{digit}xx"),
        }
    }
}
