//! What happens to a repository as a whole.

use serde_json::{Map, Value};

use crate::{AccountId, Actor, DeployKeyId, Error, EventKind, Need, RepoId, Result, World};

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
    /// It got a deploy key.
    DeployKeyCreated(DeployKeyId),
    /// It lost a deploy key.
    DeployKeyDeleted(DeployKeyId),
    /// A client raised a `repository_dispatch`.
    Dispatched {
        /// The client's name for the event.
        event_type: String,
        /// The client's data, which GitHub only passes on.
        client_payload: Map<String, Value>,
    },
}

impl World {
    /// Raises a `repository_dispatch` event.
    pub fn dispatch_repo_event(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        event_type: String,
        client_payload: Map<String, Value>,
    ) -> Result<()> {
        self.authorize(actor, repo, Need::PUSH)?;
        let refuse = |why: String| Err(Error::Unprocessable(format!("Invalid request.\n\n{why}")));
        match event_type.chars().count() {
            0 => return refuse("At least 1 character is required; only 0 were supplied.".into()),
            count @ 101.. => {
                return refuse(format!("Only 100 characters are allowed; {count} were supplied."));
            }
            _ => {}
        }
        if let count @ 11.. = client_payload.len() {
            return refuse(format!(
                "No more than 10 properties are allowed; {count} were supplied."
            ));
        }
        if serde_json::to_vec(&client_payload).is_ok_and(|bytes| bytes.len() >= 64 << 10) {
            return Err(Error::unprocessable("client_payload is too large."));
        }
        let event = RepoEvent::Dispatched { event_type, client_payload };
        self.emit(actor, repo, EventKind::Repo(event)).map(drop)
    }
}
