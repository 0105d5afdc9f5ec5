//! A repository's topics.

use crate::{
    Actor, Error, EventKind, Need, Permission, Repo, RepoEvent, RepoId, Result, Role, World,
};

const MAX_TOPICS: usize = 20;

/// Whether GitHub takes `name`, in any case, as a topic.
pub fn is_topic(name: &str) -> bool {
    name.len() <= 50
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
}

/// The names as a repository keeps them: in lower case, in order, and once each.
pub(crate) fn checked_topics(names: &[String]) -> Result<Vec<String>> {
    let refuse = |message| Err(Error::custom("Repository", Some("topics"), message));
    if !names.iter().all(|name| is_topic(name)) {
        return refuse(
            "Topics must start with a lowercase letter or number, consist of 50 characters or less, and can include hyphens.",
        );
    }
    let mut topics: Vec<_> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
    topics.sort();
    topics.dedup();
    if topics.len() > MAX_TOPICS {
        return refuse("A repository cannot have more than 20 topics.");
    }
    Ok(topics)
}

impl World {
    /// The repository, for an actor who may change its topics.
    pub fn authorize_topics(&self, actor: &Actor, id: RepoId) -> Result<&Repo> {
        let need = Need::write(Role::Maintain, Permission::Administration);
        self.authorize(actor, id, need)?.require_unarchived()
    }

    /// Replaces a repository's topics.
    pub fn set_topics(&mut self, actor: &Actor, id: RepoId, names: &[String]) -> Result<()> {
        let repo = self.authorize_topics(actor, id)?;
        let topics = checked_topics(names)?;
        if topics == repo.topics {
            return Ok(());
        }
        self.db.repos[id].updated_at = self.now();
        let before = std::mem::replace(&mut self.db.repos[id].topics, topics);
        self.emit(actor, id, EventKind::Repo(RepoEvent::TopicsChanged(before))).map(drop)
    }
}
