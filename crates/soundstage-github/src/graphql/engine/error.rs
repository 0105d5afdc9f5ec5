//! What can go wrong with a field, in GitHub's terms.

use serde_json::{Value, json};

/// Why a field has no value.
#[derive(Debug, Clone)]
pub(crate) struct Error {
    pub(crate) kind: ErrorKind,
    pub(crate) message: String,
    /// The status with which REST refuses the same thing, for the audit trail.
    pub(crate) status: u16,
}

/// The `type` of an error. Clients branch on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum ErrorKind {
    NotFound,
    Forbidden,
    /// The actor's role is too low. For a mutation, the executor names both in the message.
    Denied,
    Unprocessable,
    Internal,
    MissingPaginationBoundaries,
    ExcessivePagination,
    InvalidPagination,
    InvalidCursorArguments,
    ArgumentLimit,
    MaxNodeLimitExceeded,
    ResourceLimitsExceeded,
    /// GitHub has the named field or argument, and the local GitHub lacks it.
    Unimplemented(String),
}

impl ErrorKind {
    fn name_and_status(&self) -> (&'static str, u16) {
        match self {
            Self::NotFound => ("NOT_FOUND", 404),
            Self::Forbidden | Self::Denied => ("FORBIDDEN", 403),
            Self::Unprocessable => ("UNPROCESSABLE", 422),
            Self::Internal => ("INTERNAL", 500),
            Self::MissingPaginationBoundaries => ("MISSING_PAGINATION_BOUNDARIES", 422),
            Self::ExcessivePagination => ("EXCESSIVE_PAGINATION", 422),
            Self::InvalidPagination => ("INVALID_PAGINATION", 422),
            Self::InvalidCursorArguments => ("INVALID_CURSOR_ARGUMENTS", 422),
            Self::ArgumentLimit => ("ARGUMENT_LIMIT", 422),
            Self::MaxNodeLimitExceeded => ("MAX_NODE_LIMIT_EXCEEDED", 422),
            Self::ResourceLimitsExceeded => ("RESOURCE_LIMITS_EXCEEDED", 422),
            Self::Unimplemented(_) => ("NOT_IMPLEMENTED", 501),
        }
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { status: kind.name_and_status().1, kind, message: message.into() }
    }

    /// The error that stands for one of REST's statuses.
    pub(crate) fn of_status(status: u16, message: &str) -> Self {
        let kind = match status {
            403 => ErrorKind::Forbidden,
            404 | 410 => ErrorKind::NotFound,
            _ => ErrorKind::Unprocessable,
        };
        Self { kind, message: message.to_owned(), status }
    }

    /// `what` completes GitHub's sentence "Could not resolve to ...".
    pub(crate) fn unresolved(what: impl std::fmt::Display) -> Self {
        Self::new(ErrorKind::NotFound, format!("Could not resolve to {what}."))
    }

    pub(crate) fn unprocessable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unprocessable, message)
    }

    /// `name` is a schema coordinate, such as `Repository.vulnerabilityAlerts`.
    pub(crate) fn unimplemented(name: String) -> Self {
        let message = format!("GitHub has {name}, but Soundstage does not implement it.");
        Self::new(ErrorKind::Unimplemented(name), message)
    }

    /// An entry of `errors`, less its `path` and `locations`.
    pub(super) fn to_json(&self) -> Value {
        json!({"type": self.kind.name_and_status().0, "message": self.message})
    }
}
