//! Why a step did not pass.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::position::Position;
use crate::problem::Problem;
use crate::text::shorten;

/// The most characters of an output that a failure carries. The evidence has the rest.
const SEEN: usize = 2000;
const SEEN_LINES: usize = 45;

/// What sort of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// An expectation was not met.
    Assertion,
    /// Time ran out.
    Timeout,
    /// There is no such command.
    NotFound,
    /// We could not find out, which makes the case an `error` rather than a `fail`.
    Setup,
    /// The driver cannot give what the step asks for, which makes the case `na`.
    NotApplicable,
}

/// A failure that explains itself.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// What sort it is.
    pub kind: Kind,
    /// What was expected, or what went wrong.
    pub message: String,
    /// The line of the scenario or guide that it is about.
    pub at: Option<Position>,
    /// What was seen instead.
    pub seen: Option<Box<str>>,
}

impl Failure {
    /// A failure with no place yet.
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), at: None, seen: None }
    }

    /// An expectation that was not met.
    pub fn assertion(message: impl Into<String>) -> Self {
        Self::new(Kind::Assertion, message)
    }

    /// Something that kept us from finding out.
    pub fn setup(message: impl Into<String>) -> Self {
        Self::new(Kind::Setup, message)
    }

    /// Says where it is, unless a more exact place is already known.
    #[must_use]
    pub fn at(mut self, at: &Position) -> Self {
        self.at.get_or_insert_with(|| at.clone());
        self
    }

    /// Says what was seen, shortened if it is long.
    #[must_use]
    pub fn seen(self, text: &str) -> Self {
        let text = text.trim_end();
        let cut =
            text.match_indices('\n').nth(SEEN_LINES).map(|(end, _)| text[..end].chars().count());
        let seen = if text.is_empty() {
            "(nothing)".into()
        } else {
            shorten(text, cut.unwrap_or(SEEN).min(SEEN))
        };
        Self { seen: Some(seen.into()), ..self }
    }
}

/// A fault of the scenario that only shows at run time.
impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        let message = match problem.hint {
            Some(hint) => format!("{}: {hint}", problem.title),
            None => problem.title,
        };
        Self { at: problem.at, ..Self::setup(message) }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(at) = &self.at {
            write!(f, "{at}: ")?;
        }
        f.write_str(&self.message)?;
        match &self.seen {
            Some(seen) if seen.contains('\n') => {
                write!(f, "\nseen:\n  {}", seen.replace('\n', "\n  "))
            }
            Some(seen) => write!(f, "\nseen: {seen}"),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Failure {}
