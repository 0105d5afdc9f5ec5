//! Repositories: finding, creating and deleting them.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use crate::insight::InsightMemo;
use crate::issues::IssueIndex;
use crate::repo_templates::Starter;
use crate::{
    AccountId, Actor, Error, EventKind, Git, LabelId, Level, Need, Permission, RepoId,
    RepoSettings, Result, Role, Sha, Subscription, World, names,
};

/// A repository.
pub struct Repo {
    /// Its id, which outlasts its name.
    pub id: RepoId,
    /// The user or organisation that owns it.
    pub owner: AccountId,
    /// Its name, without the owner.
    pub name: String,
    /// What an administrator can change.
    pub settings: RepoSettings,
    /// The roles given in this repository alone.
    pub collaborators: BTreeMap<AccountId, Role>,
    /// Its git storage. [`World::git`] reaches it with a permission check.
    pub git: Git,
    /// When it was made.
    pub created_at: Timestamp,
    /// When its settings last changed.
    pub updated_at: Timestamp,
    /// When a ref last changed.
    pub pushed_at: Timestamp,
    /// When it was archived, if it is.
    pub archived_at: Option<Timestamp>,
    /// The repository that it is a fork of.
    pub parent: Option<RepoId>,
    /// The template that it was made from, which may have been deleted since.
    pub template: Option<RepoId>,
    /// Its topics, in alphabetical order.
    pub topics: Vec<String>,
    /// Who starred it, and when, oldest first.
    pub stars: Vec<(AccountId, Timestamp)>,
    /// Who watches or ignores it.
    pub subscriptions: BTreeMap<AccountId, Subscription>,
    /// Labels by lower-case name.
    pub(crate) labels: BTreeMap<String, LabelId>,
    pub(crate) issues: IssueIndex,
    pub(crate) insight: InsightMemo,
}

impl Repo {
    /// The commit at the tip of the default branch; none while the repository is empty.
    pub fn head(&self) -> Option<Sha> {
        self.git.branch(&self.settings.default_branch)
    }
}

/// A repository to create.
#[derive(Debug, Clone, Default)]
pub struct NewRepo {
    /// Its name. As on GitHub, characters that a name cannot hold become hyphens.
    pub name: String,
    /// Its settings.
    pub settings: RepoSettings,
    /// Whether it starts with a commit that holds a README.
    pub auto_init: bool,
    /// Whether it starts with the nine labels that GitHub gives a new repository.
    pub default_labels: bool,
    /// The name of the template for its first `.gitignore`.
    pub gitignore: Option<String>,
    /// The key of the licence for its first `LICENSE`.
    pub license: Option<String>,
    /// A team of the owning organisation that gets access.
    pub team: Option<crate::TeamId>,
}

impl World {
    /// The repository `owner/name`, in any case.
    pub fn repo(&self, actor: &Actor, owner: &str, name: &str) -> Result<&Repo> {
        self.repo_by_id(actor, self.repo_id(owner, name)?)
    }

    /// The repository with this id.
    pub fn repo_by_id(&self, actor: &Actor, repo: RepoId) -> Result<&Repo> {
        self.authorize(actor, repo, Need::read(Permission::Metadata))
    }

    /// The id of `owner/name`, whoever may see it. A former name leads to it until another repository takes that name.
    pub fn repo_id(&self, owner: &str, name: &str) -> Result<RepoId> {
        let key = (self.account(owner)?.id, name.to_ascii_lowercase());
        let id = self.repo_names.get(&key).or_else(|| self.former_repo_names.get(&key));
        Ok(self.find(*id.ok_or(Error::NotFound)?)?.id)
    }

    /// `OWNER/NAME`.
    pub fn full_name(&self, repo: RepoId) -> String {
        format!("{}/{}", self[self[repo].owner].login, self[repo].name)
    }

    /// The repositories that the actor can see, oldest first.
    pub fn repos<'a>(
        &'a self,
        actor: &Actor,
    ) -> impl DoubleEndedIterator<Item = &'a Repo> + use<'a> {
        let actor = actor.clone();
        self.all_repos().filter(move |repo| self.role(&actor, repo).is_some())
    }

    /// Every repository, private ones too, oldest first.
    pub fn all_repos(&self) -> impl DoubleEndedIterator<Item = &Repo> {
        self.db.repos.iter()
    }

    /// A repository's git storage, for an actor who may read its contents.
    pub fn git(&self, actor: &Actor, repo: RepoId) -> Result<&Git> {
        Ok(&self.authorize(actor, repo, Need::read(Permission::Contents))?.git)
    }

    /// Creates a repository for the actor, or for an organisation that they belong to.
    pub fn create_repo(&mut self, actor: &Actor, owner: AccountId, new: NewRepo) -> Result<RepoId> {
        let creator = self.authorize_new_repo(actor, owner, new.settings.private)?;
        let name = self.free_repo_name(owner, &new.name, None)?;
        new.settings.check()?;
        let starter = Starter::of(&new)?;
        self.check_teams(actor, owner, new.team.as_slice())?;

        let folder = self.folder.join(format!("{}.git", self.db.repos.next_id()));
        let git = Git::create(&folder, &new.settings.default_branch)?;
        let now = self.now();
        let repo = self.db.repos.insert(|id| Repo {
            id,
            owner,
            name,
            settings: new.settings,
            collaborators: BTreeMap::new(),
            git,
            created_at: now,
            updated_at: now,
            pushed_at: now,
            archived_at: None,
            parent: None,
            template: None,
            topics: Vec::new(),
            stars: Vec::new(),
            subscriptions: BTreeMap::new(),
            labels: BTreeMap::new(),
            issues: IssueIndex::default(),
            insight: InsightMemo::default(),
        });
        self.claim_name(repo);
        if self.granted_role(creator, &self[repo]) < Some(Role::Admin) {
            self.db.repos[repo].collaborators.insert(creator, Role::Admin);
        }
        if owner == creator {
            let watching = Subscription { ignored: false, created_at: now };
            self.db.repos[repo].subscriptions.insert(creator, watching);
        }
        self.emit(actor, repo, EventKind::RepoCreated)?;
        if new.default_labels {
            self.add_default_labels(repo);
        }
        self.admit_teams(actor, repo, new.team.as_slice())?;
        self.commit_starter(actor, repo, starter)?;
        Ok(repo)
    }

    /// Gives the actor's account if they may add a repository to `owner`.
    pub(crate) fn authorize_new_repo(
        &self,
        actor: &Actor,
        owner: AccountId,
        private: bool,
    ) -> Result<AccountId> {
        let creator = actor.signed_in()?;
        self.authorize_token(actor, Permission::Administration, Level::Write)?;
        if owner != creator && !self.may_create_repo(creator, self.find(owner)?.id, private) {
            let message =
                "You need admin access to the organization before adding a repository to it.";
            return Err(Error::Forbidden(message.into()));
        }
        Ok(creator)
    }

    /// Deletes a repository, and closes the pull requests that came from it. A private one takes its forks with it.
    pub fn delete_repo(&mut self, actor: &Actor, id: RepoId) -> Result<()> {
        self.authorize(actor, id, Need::ADMIN)?;
        self.remove_repo(actor, id)
    }

    fn remove_repo(&mut self, actor: &Actor, id: RepoId) -> Result<()> {
        let repo = &self[id];
        let key = (repo.owner, repo.name.to_ascii_lowercase());
        if repo.settings.private {
            for fork in self.forks(id).map(|fork| fork.id).collect::<Vec<_>>() {
                self.remove_repo(actor, fork)?;
            }
        }
        self.hand_over_forks(id);
        self.close_pulls_from(actor, id)?;
        self.repo_names.remove(&key);
        // Its storage stays until the world ends, since a fetch may be reading it and events name its commits.
        self.db.repos.delete(id);
        self.emit(actor, id, EventKind::RepoDeleted).map(drop)
    }

    /// Makes a working clone at `destination`, as `git clone https://github.com/OWNER/NAME.git` would.
    pub fn clone_into(&self, repo: RepoId, destination: &Path) -> Result<()> {
        let repo = self.find(repo)?;
        let url = format!("https://github.com/{}.git", self.full_name(repo.id));
        repo.git.clone_into(destination, &url, &repo.settings.default_branch)
    }

    /// `wanted` as GitHub would spell it, if none of `owner`'s repositories but `claimant` has it.
    pub(crate) fn free_repo_name(
        &self,
        owner: AccountId,
        wanted: &str,
        claimant: Option<RepoId>,
    ) -> Result<String> {
        let wanted = wanted.trim();
        let words =
            wanted.strip_suffix(".git").unwrap_or(wanted).split(|c| !names::is_repo_character(c));
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        names::check_length("Repository", "name", &name, 100)?;
        if !names::is_repo_name(&name) {
            return Err(Error::field("Repository", "name", crate::FieldCode::Invalid));
        }
        let holder = self.repo_names.get(&(owner, name.to_ascii_lowercase()));
        if holder.is_some_and(|holder| Some(*holder) != claimant) {
            return Err(Error::custom(
                "Repository",
                Some("name"),
                "name already exists on this account",
            ));
        }
        Ok(name)
    }

    /// Makes a repository's present name lead to it.
    pub(crate) fn claim_name(&mut self, id: RepoId) {
        let key = (self[id].owner, self[id].name.to_ascii_lowercase());
        self.former_repo_names.remove(&key);
        self.repo_names.insert(key, id);
    }
}
