//! Why a request of the harness could not be carried out.

use std::io;

use soundstage_core::duration::Period;

/// A failure of the harness's own request. An HTTP error is a response, not one of these.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The seed, a login or a ref is wrong, or storage failed.
    #[error(transparent)]
    World(#[from] soundstage_world::Error),
    /// The repository is not in the world, or is hidden from the user.
    #[error("there is no repository `{0}`")]
    NoRepository(String),
    /// The text is neither a path nor a URL of the local GitHub's API.
    #[error("`{0}` is not a path or URL of GitHub's API")]
    BadPath(String),
    /// A fault names an operation or an actor that does not exist.
    #[error("{0}")]
    BadFault(String),
    /// A fault took the answer's place.
    #[error("a fault dropped the connection")]
    Dropped,
    /// The App does not exist, or has no `webhook`.
    #[error("there is no App `{0}` with a `webhook`")]
    NoWebhook(String),
    /// The text cannot be an event's name.
    #[error("`{0}` cannot be the name of an event")]
    BadEvent(String),
    /// There is nothing to send again.
    #[error("no {0} has been sent, so none can be sent again")]
    NoDelivery(String),
    /// The server stopped while a delivery waited.
    #[error("the local GitHub has stopped")]
    Stopped,
    /// Requests or deliveries went on for longer than the caller would wait.
    #[error("GitHub did not settle within {0}")]
    Unsettled(Period),
    /// A file could not be written.
    #[error(transparent)]
    Io(#[from] io::Error),
}
