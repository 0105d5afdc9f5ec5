//! Starring and watching repositories.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, EventKind, Level, Permission, Repo, RepoEvent, RepoId, Result, World,
};

/// A user's choice to hear of everything in a repository, or of nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Subscription {
    /// Whether they hear of nothing.
    pub ignored: bool,
    /// When they first chose.
    pub created_at: Timestamp,
}

/// What a user hears of in a repository.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Watching {
    /// Only what they take part in, as everybody does by default.
    Participating,
    /// Everything.
    All,
    /// Nothing.
    Ignoring,
}

impl Repo {
    /// When an account starred it, if they did.
    pub fn starred_at(&self, account: AccountId) -> Option<Timestamp> {
        self.stars.iter().find(|(by, _)| *by == account).map(|(_, at)| *at)
    }

    /// What an account hears of.
    pub fn watching(&self, account: AccountId) -> Watching {
        match self.subscriptions.get(&account) {
            None => Watching::Participating,
            Some(subscription) if subscription.ignored => Watching::Ignoring,
            Some(_) => Watching::All,
        }
    }

    /// Those who hear of everything.
    pub fn watchers(&self) -> impl Iterator<Item = AccountId> {
        self.subscriptions.iter().filter(|(_, it)| !it.ignored).map(|(account, _)| *account)
    }
}

impl World {
    /// Stars a repository for the actor, or takes the star back. An archived one can be starred too.
    pub fn set_star(&mut self, actor: &Actor, id: RepoId, starred: bool) -> Result<()> {
        let account = actor.signed_in()?;
        let repo = self.repo_by_id(actor, id)?;
        self.authorize_token(actor, Permission::Starring, Level::Write)?;
        if repo.starred_at(account).is_some() == starred {
            return Ok(());
        }
        let now = self.now();
        let repo = &mut self.db.repos[id];
        repo.stars.retain(|(by, _)| *by != account);
        repo.stars.extend(starred.then_some((account, now)));
        repo.updated_at = now;
        let what = if starred { RepoEvent::Starred } else { RepoEvent::Unstarred };
        self.emit(actor, id, EventKind::Repo(what)).map(drop)
    }

    /// Sets what the actor hears of in a repository.
    pub fn set_watching(&mut self, actor: &Actor, id: RepoId, watching: Watching) -> Result<()> {
        let account = actor.signed_in()?;
        self.repo_by_id(actor, id)?;
        self.authorize_token(actor, Permission::Watching, Level::Write)?;
        let now = self.now();
        let subscriptions = &mut self.db.repos[id].subscriptions;
        let created_at = subscriptions.remove(&account).map_or(now, |old| old.created_at);
        if watching != Watching::Participating {
            subscriptions.insert(
                account,
                Subscription { ignored: watching == Watching::Ignoring, created_at },
            );
        }
        Ok(())
    }

    /// Drops the stars and subscriptions of those who hold no role in a repository that is closing to them.
    pub(crate) fn forget_outsiders(&mut self, id: RepoId) {
        let repo = &self[id];
        let (mut stars, mut subscriptions) = (repo.stars.clone(), repo.subscriptions.clone());
        stars.retain(|(by, _)| self.granted_role(*by, repo).is_some());
        subscriptions.retain(|by, _| self.granted_role(*by, repo).is_some());
        let repo = &mut self.db.repos[id];
        (repo.stars, repo.subscriptions) = (stars, subscriptions);
    }
}
