//! Forks, and the network that they form with their source.

use crate::{
    AccountId, AccountKind, Actor, Error, EventKind, Need, NewRepo, Permission, Repo, RepoEvent,
    RepoId, RepoSettings, Result, Role, World, branch_ref,
};

/// A fork to create. The default is a whole copy in the actor's account, under the same name.
#[derive(Debug, Clone, Default)]
pub struct NewFork {
    /// The organisation that is to own it.
    pub organization: Option<AccountId>,
    /// Its name.
    pub name: Option<String>,
    /// Whether the other branches and the tags are left out.
    pub default_branch_only: bool,
}

impl RepoSettings {
    /// What a fork starts with.
    pub(crate) fn for_fork(&self) -> Self {
        Self {
            description: self.description.clone(),
            homepage: self.homepage.clone(),
            private: self.private,
            default_branch: self.default_branch.clone(),
            has_issues: false,
            has_wiki: self.has_wiki,
            is_template: self.is_template,
            ..Self::default()
        }
    }
}

impl World {
    /// The repository at the root of a repository's network: itself, unless it is a fork.
    pub fn network_root(&self, repo: RepoId) -> RepoId {
        std::iter::successors(Some(repo), |repo| self[*repo].parent).last().unwrap_or(repo)
    }

    /// The root of a repository's network and all forks that descend from it, oldest first, whoever may see them.
    pub fn network(&self, repo: RepoId) -> impl Iterator<Item = &Repo> {
        let root = self.network_root(repo);
        self.all_repos().filter(move |other| self.network_root(other.id) == root)
    }

    /// A repository's direct forks, oldest first, whoever may see them.
    pub fn forks(&self, repo: RepoId) -> impl DoubleEndedIterator<Item = &Repo> {
        self.all_repos().filter(move |fork| fork.parent == Some(repo))
    }

    /// How many forks descend from a repository, directly or not.
    pub fn fork_count(&self, repo: RepoId) -> usize {
        self.forks(repo).map(|fork| 1 + self.fork_count(fork.id)).sum()
    }

    /// Whether a repository's settings let it be forked.
    pub fn allows_forking(&self, repo: RepoId) -> bool {
        let settings = &self[self.network_root(repo)].settings;
        settings.allow_forking || !settings.private
    }

    /// Forks a repository. As on GitHub, an owner who already has one in the network is given that one,
    /// except that an organisation can have more under new names.
    pub fn create_fork(&mut self, actor: &Actor, source: RepoId, new: NewFork) -> Result<RepoId> {
        let owner = new.organization.unwrap_or(actor.signed_in()?);
        let parent = self.authorize(actor, source, Need::read(Permission::Contents))?;
        self.authorize_new_repo(actor, owner, parent.settings.private)?;
        let refuse = |why| Err(Error::Forbidden(format!("The repository exists, but {why}")));
        if !self.allows_forking(source) {
            return refuse("forking is disabled.");
        }
        if parent.head().is_none() {
            return refuse("it contains no Git content. Empty repositories cannot be forked.");
        }
        let wanted = new.name.as_ref().filter(|_| self[owner].kind == AccountKind::Organization);
        let existing = self.network(source).find(|repo| {
            repo.owner == owner && wanted.is_none_or(|name| name.eq_ignore_ascii_case(&repo.name))
        });
        if let Some(existing) = existing {
            return self.repo_by_id(actor, existing.id).map(|repo| repo.id);
        }

        let name = self.fork_name(owner, &parent.name, new.name)?;
        let settings = parent.settings.for_fork();
        let new_repo = NewRepo { name, settings, default_labels: true, ..NewRepo::default() };
        let fork = self.create_repo(actor, owner, new_repo)?;
        self.fill_fork(fork, source, new.default_branch_only)?;
        self.emit(actor, source, EventKind::Repo(RepoEvent::Forked(fork)))?;
        Ok(fork)
    }

    fn fork_name(
        &self,
        owner: AccountId,
        original: &str,
        wanted: Option<String>,
    ) -> Result<String> {
        let is_free =
            |name: &String| !self.repo_names.contains_key(&(owner, name.to_ascii_lowercase()));
        let numbered = (1..).map(|number| format!("{original}-{number}"));
        let name = match wanted {
            Some(name) => Some(name).filter(is_free),
            None => std::iter::once(original.to_owned()).chain(numbered).find(is_free),
        };
        name.ok_or_else(|| Error::Forbidden("Name already exists on this account".into()))
    }

    /// Copies refs without events: forking is no push.
    pub(crate) fn fill_fork(
        &mut self,
        id: RepoId,
        source: RepoId,
        default_branch_only: bool,
    ) -> Result<()> {
        let parent = &self[source];
        let default = branch_ref(&parent.settings.default_branch);
        let mut refs = [parent.git.refs("refs/heads/")?, parent.git.refs("refs/tags/")?].concat();
        refs.retain(|it| !default_branch_only || it.name == default);
        let mut people = Vec::new();
        if parent.settings.private && self[parent.owner].kind == AccountKind::User {
            people.extend(parent.collaborators.keys().copied().chain([parent.owner]));
        }
        let (folder, pushed_at) = (parent.git.path().to_owned(), parent.pushed_at);

        let fork = &mut self.db.repos[id];
        fork.git.borrow_objects(&folder)?;
        fork.git.write_refs(refs.iter().map(|it| (it.name.as_str(), Some(it.target))))?;
        for person in people.into_iter().filter(|person| *person != fork.owner) {
            fork.collaborators.entry(person).or_insert(Role::Write);
        }
        (fork.parent, fork.pushed_at) = (Some(source), pushed_at);
        fork.subscriptions.clear();
        Ok(())
    }

    /// The repository and branch that `BRANCH`, `OWNER:BRANCH` or `OWNER:REPO:BRANCH` means, seen from `repo`.
    /// No permission is checked.
    pub(crate) fn locate_branch<'a>(
        &self,
        repo: RepoId,
        label: &'a str,
    ) -> Option<(RepoId, &'a str)> {
        let Some((owner, rest)) = label.split_once(':') else { return Some((repo, label)) };
        let (name, branch) =
            rest.split_once(':').map_or((None, rest), |(name, branch)| (Some(name), branch));
        let owner = self.account(owner).ok()?.id;
        let holder = std::iter::once(&self[repo]).chain(self.network(repo)).find(|it| {
            it.owner == owner && name.is_none_or(|name| name.eq_ignore_ascii_case(&it.name))
        });
        Some((holder?.id, branch))
    }

    /// Makes the oldest of a repository's forks take its place as the parent of the others.
    pub(crate) fn hand_over_forks(&mut self, repo: RepoId) {
        let forks: Vec<_> = self.forks(repo).map(|fork| fork.id).collect();
        let Some((&heir, others)) = forks.split_first() else { return };
        self.db.repos[heir].parent = self[repo].parent;
        for fork in others {
            self.db.repos[*fork].parent = Some(heir);
        }
    }

    /// Parts a network's root from its forks before its visibility changes. Public forks stay together, and
    /// private ones each stand alone.
    pub(crate) fn leave_network(&mut self, root: RepoId) -> Result<()> {
        let forks: Vec<_> = self.network(root).map(|it| it.id).filter(|id| *id != root).collect();
        for fork in forks {
            self.db.repos[fork].git.stop_borrowing()?;
            if self[root].settings.private {
                self.db.repos[fork].parent = None;
            }
        }
        self.hand_over_forks(root);
        Ok(())
    }
}
