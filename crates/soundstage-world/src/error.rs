//! Why an operation was refused, in GitHub's words.

use serde::Serialize;

use crate::{RefRefusal, Role};

/// The outcome of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. It displays as the `message` of GitHub's REST answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// It does not exist, or the actor may not know that it does.
    #[error("Not Found")]
    NotFound,
    /// Like [`Error::NotFound`], where GitHub says what is missing.
    #[error("{0}")]
    Missing(String),
    /// The repository has no such branch, tag or commit.
    #[error("No commit found for the ref {0}")]
    NoSuchRef(String),
    /// An anonymous actor asked for something that needs an account.
    #[error("Requires authentication")]
    Unauthenticated,
    /// A parameter names nothing, and GitHub answers 400.
    #[error("{0}")]
    BadRequest(String),
    /// The token is unknown.
    #[error("Bad credentials")]
    BadCredentials,
    /// The actor sees the repository but lacks this role in it.
    /// REST hides a lack of [`Role::Write`] behind a 404; GraphQL and git say that it is forbidden.
    #[error("{}", if *.0 == Role::Write { "Not Found" } else { "Must have admin rights to Repository." })]
    Denied(Role),
    /// Forbidden for another reason than the actor's role.
    #[error("{0}")]
    Forbidden(String),
    /// The input breaks a rule, and GitHub lists the fields.
    #[error("Validation Failed")]
    Validation(Vec<FieldError>),
    /// The input breaks a rule, and GitHub gives only a message.
    #[error("{0}")]
    Unprocessable(String),
    /// The input breaks a rule, and GitHub gives this reason as the one item of `errors`.
    #[error("Unprocessable Entity")]
    Rejected(String),
    /// The state is not the one that the caller expected.
    #[error("{0}")]
    Conflict(String),
    /// The pull request cannot be merged.
    #[error("{0}")]
    NotMergeable(String),
    /// The diff is over GitHub's limit. REST adds an `errors` item with the code `too_large`.
    #[error("{0}")]
    TooLarge(String),
    /// It was deleted or switched off.
    #[error("{0}")]
    Gone(String),
    /// A ref may not be changed in this way.
    #[error(transparent)]
    Ref(#[from] RefRefusal),
    /// GitHub does the named thing, and the world cannot.
    #[error("GitHub has {0}, but Soundstage does not implement it.")]
    Unimplemented(String),
    /// The disk or a git repository failed. It is never the caller's fault.
    #[error("{0}")]
    Storage(String),
}

impl Error {
    /// The status with which GitHub's REST API answers.
    pub fn status(&self) -> u16 {
        match self {
            Self::BadRequest(_) => 400,
            Self::Unauthenticated | Self::BadCredentials => 401,
            Self::NotFound | Self::Missing(_) | Self::NoSuchRef(_) | Self::Denied(Role::Write) => {
                404
            }
            Self::Denied(_) | Self::Forbidden(_) | Self::Ref(RefRefusal::Workflow(_)) => 403,
            Self::NotMergeable(_) => 405,
            Self::TooLarge(_) => 406,
            Self::Conflict(_) | Self::Ref(RefRefusal::Stale { .. }) => 409,
            Self::Gone(_) => 410,
            Self::Rejected(_) => 422,
            Self::Validation(_) | Self::Unprocessable(_) | Self::Ref(_) => 422,
            Self::Storage(_) => 500,
            Self::Unimplemented(_) => 501,
        }
    }

    /// A validation error about one field, with a code and no message.
    pub fn field(resource: &'static str, field: &'static str, code: FieldCode) -> Self {
        Self::Validation(vec![FieldError { resource, field: Some(field), code, message: None }])
    }

    /// A validation error with the code `custom` and a message.
    pub fn custom(
        resource: &'static str,
        field: Option<&'static str>,
        message: impl Into<String>,
    ) -> Self {
        Self::Validation(vec![FieldError {
            resource,
            field,
            code: FieldCode::Custom,
            message: Some(message.into()),
        }])
    }

    /// Where GitHub writes the commit itself, a broken rule is a 409.
    pub(crate) fn rules_as_conflict(self) -> Self {
        match self {
            Self::Ref(RefRefusal::Rules(broken)) => Self::Conflict(broken.to_string()),
            other => other,
        }
    }

    /// An [`Error::Unprocessable`].
    pub fn unprocessable(message: impl Into<String>) -> Self {
        Self::Unprocessable(message.into())
    }
}

impl From<git2::Error> for Error {
    fn from(error: git2::Error) -> Self {
        Self::Storage(format!("git storage failed: {}", error.message()))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Storage(format!("storage failed: {error}"))
    }
}

/// An item of a 422's `errors`. It serialises as GitHub's does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FieldError {
    /// The kind of thing that was being written, such as `Issue`.
    pub resource: &'static str,
    /// The field at fault, where there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<&'static str>,
    /// What is wrong.
    pub code: FieldCode,
    /// The explanation of a `custom` code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

/// GitHub's validation codes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldCode {
    /// A resource does not exist.
    Missing,
    /// A required field is absent or blank.
    MissingField,
    /// A field's value is not acceptable.
    Invalid,
    /// Another resource has that value.
    AlreadyExists,
    /// See the message.
    Custom,
}
