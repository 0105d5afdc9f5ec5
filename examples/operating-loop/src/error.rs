//! What can go wrong, sorted by what to do about it.

use std::fmt;
use std::time::Duration;

/// The result of anything that the bot does.
pub type Result<T> = std::result::Result<T, Error>;

/// A failure. Its text holds no token, so it may go into a comment.
#[derive(Debug)]
pub enum Error {
    /// GitHub did not accept the token. A new one may do.
    Unauthorized(String),
    /// Trying again may help. A write that fails like this may have landed all the same.
    Transient {
        /// What happened.
        message: String,
        /// How long GitHub asked us to stay away.
        wait: Option<Duration>,
    },
    /// GitHub understood, and said no.
    Refused {
        /// The HTTP status.
        status: u16,
        /// What happened.
        message: String,
    },
    /// Anything else, for which trying again is no cure.
    Other(String),
}

impl Error {
    pub(crate) fn transient(message: String) -> Self {
        Self::Transient { message, wait: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Unauthorized(message)
        | Self::Transient { message, .. }
        | Self::Refused { message, .. }
        | Self::Other(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Other(format!("the store failed: {error}"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Other(format!("unexpected JSON: {error}"))
    }
}

/// For `map_err`: says what could not be done.
pub(crate) fn cannot<E: fmt::Display>(what: impl fmt::Display) -> impl FnOnce(E) -> Error {
    move |error| Error::Other(format!("cannot {what}: {error}"))
}
