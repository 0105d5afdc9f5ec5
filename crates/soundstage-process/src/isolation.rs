//! The isolation modes, and why one may be refused.

use std::str::FromStr;
use std::{fmt, io};

/// How a case is kept apart from the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Isolation {
    /// Linux user, network, mount and PID namespaces.
    Namespace,
    /// Proxy variables and process supervision only.
    Proxy,
}

/// A word that names no [`Isolation`].
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not an isolation mode; the modes are `namespace` and `proxy`")]
pub struct UnknownIsolation(String);

impl fmt::Display for Isolation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Namespace => "namespace",
            Self::Proxy => "proxy",
        })
    }
}

impl FromStr for Isolation {
    type Err = UnknownIsolation;

    fn from_str(word: &str) -> Result<Self, Self::Err> {
        match word {
            "namespace" => Ok(Self::Namespace),
            "proxy" => Ok(Self::Proxy),
            _ => Err(UnknownIsolation(word.to_owned())),
        }
    }
}

/// The step of setting up isolation that was refused, and why.
#[derive(Debug, thiserror::Error)]
#[error("cannot {step}: {reason}{}", hint.map(|hint| format!("; {hint}")).unwrap_or_default())]
pub struct IsolationError {
    step: String,
    pub(crate) reason: io::Error,
    pub(crate) hint: Option<&'static str>,
}

impl IsolationError {
    /// `step` continues "cannot ...".
    pub(crate) fn new(step: impl Into<String>, reason: impl Into<io::Error>) -> Self {
        Self { step: step.into(), reason: reason.into(), hint: None }
    }
}

/// Names the step that a result belongs to.
pub(crate) trait Step<T> {
    fn step(self, step: &str) -> Result<T, IsolationError>;
}

impl<T, E: Into<io::Error>> Step<T> for Result<T, E> {
    fn step(self, step: &str) -> Result<T, IsolationError> {
        self.map_err(|reason| IsolationError::new(step, reason))
    }
}
