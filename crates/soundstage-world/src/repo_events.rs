//! What happens to a repository as a whole.

use crate::{AccountId, RepoId};

/// A change to a repository, other than to its settings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RepoEvent {
    /// It got this fork.
    Forked(RepoId),
    /// Its name changed from this.
    Renamed(String),
    /// It was taken over from this owner.
    Transferred(AccountId),
    /// Its topics changed from these.
    TopicsChanged(Vec<String>),
    /// The actor starred it.
    Starred,
    /// The actor took their star back.
    Unstarred,
    /// A client raised a `repository_dispatch`.
    Dispatched {
        /// The client's name for the event.
        event_type: String,
        /// The client's data, which GitHub only passes on.
        client_payload: serde_json::Map<String, serde_json::Value>,
    },
}
