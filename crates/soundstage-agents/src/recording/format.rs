//! What a recording holds, once it has been read.

use soundstage_core::capture::Capture;
use soundstage_core::model::Usage;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::template::{JsonTemplate, Template};

/// The newest format. Every earlier one must stay readable.
pub(super) const FORMAT: u64 = 1;

/// What to do about a recording that no longer fits.
pub(super) const RECORD_AGAIN: &str = "record it again with `--model record`";

pub(super) type Text = Spanned<Template>;

pub(crate) struct Recording {
    /// Its list of turns.
    pub(super) at: Position,
    /// The model that the caller's variables named.
    pub model: Option<String>,
    /// What the agent was told of the provider.
    pub settings: Vec<(String, String)>,
    pub(super) turns: Vec<Take>,
}

/// One prompt and all that the model answered.
pub(super) struct Take {
    pub prompt: Text,
    pub session: Spanned<String>,
    /// Whether the agent offered tools. If it did, requests without any are no part of the turn.
    pub tools: bool,
    /// At least one.
    pub answers: Vec<Saying>,
}

pub(super) struct Saying {
    pub at: Position,
    pub say: Option<Text>,
    pub calls: Vec<Calling>,
    pub usage: Option<Usage>,
}

/// A call, and how it went.
pub(super) struct Calling {
    pub at: Position,
    pub action: Action,
    /// Its arguments, beyond those that the action names.
    pub args: Option<JsonTemplate>,
    /// Whether the agent had the tool.
    pub offered: bool,
    pub exit: i64,
    pub error: bool,
    /// Whether the model went on while it was running.
    pub running: bool,
    pub result: Option<Text>,
    pub capture: Vec<Capture>,
}

pub(super) enum Action {
    Shell(Text),
    Write {
        path: Text,
        text: Text,
    },
    /// An MCP server's tool.
    Tool {
        server: String,
        tool: String,
    },
    /// Any tool, by the agent's name for it.
    Call {
        name: String,
        namespace: Option<String>,
    },
}
