//! A request to a model and its answer, on whichever wire.

use serde_json::Value;

/// As much of a request as a script needs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Request {
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// The id and the text of each tool result, oldest first.
    pub results: Vec<(String, String)>,
    /// How many messages it has.
    pub messages: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct ToolCall {
    pub name: &'static str,
    pub arguments: Value,
}

#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub text: String,
    /// A call and its id. An answer without one ends the turn.
    pub call: Option<(String, ToolCall)>,
}

impl Answer {
    pub(super) fn last(text: impl Into<String>) -> Self {
        Self { text: text.into(), call: None }
    }
}

/// Why a request gets a 400. Agents retry most other statuses for minutes.
#[derive(Debug)]
pub(crate) struct Refusal(pub String);

/// What decides the answers.
pub(super) type Model<'a> = dyn FnMut(Request) -> Result<Answer, Refusal> + Send + 'a;

/// The body of a successful response.
pub(super) enum Body {
    Json(Value),
    /// Server-sent events, already framed.
    Events(String),
}
