//! The activity feeds, which are views of the event log.

use crate::{AccountId, Actor, Event, EventKind, Need, Permission, RepoId, Watching, World};

/// Whose activity to show.
#[derive(Debug, Clone, Copy)]
pub enum Feed {
    /// Everybody's.
    All,
    /// That in one repository.
    Repo(RepoId),
    /// That in a repository and all the forks of its network.
    Network(RepoId),
    /// That in an organisation's repositories.
    Org(AccountId),
    /// What a user did.
    By(AccountId),
    /// What others did in the repositories that a user watches, and what those whom the user follows did.
    For(AccountId),
}

impl World {
    /// The events of a feed that the actor can see, newest first. Ask as [`Actor::ANONYMOUS`] for the public ones.
    pub fn activity<'a>(&'a self, actor: &'a Actor, feed: Feed) -> impl Iterator<Item = &'a Event> {
        self.events_after(None).rev().filter(move |event| {
            let repo = &self[event.repo];
            let is_visible = match event.kind {
                EventKind::Issue(issue, _) => self.probe(|| self.issue_by_id(actor, issue).is_ok()),
                _ => self.can(actor, repo.id, Need::read(Permission::Contents)),
            };
            is_visible
                && self.find(repo.id).is_ok()
                && match feed {
                    Feed::All => true,
                    Feed::Repo(id) => repo.id == id,
                    Feed::Network(id) => self.network_root(repo.id) == self.network_root(id),
                    Feed::Org(org) => repo.owner == org,
                    Feed::By(user) => event.actor == user,
                    Feed::For(user) => {
                        let follows = self[user].following.contains(&event.actor);
                        event.actor != user && (follows || repo.watching(user) == Watching::All)
                    }
                }
        })
    }
}
