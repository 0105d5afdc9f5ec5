//! What a scripted model does in one turn.

use serde::{Deserialize, Serialize};

use crate::capture::Capture;
use crate::position::{Position, Spanned};
use crate::template::Template;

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
