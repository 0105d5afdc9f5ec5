//! Repositories and their settings.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;

use crate::issues::IssueIndex;
use crate::{
    AccountId, Actor, Error, EventKind, FileChange, Git, LabelId, Level, Need, Permission,
    RefCause, RefUpdate, RepoId, Result, Role, Sha, World, branch_ref, names,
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
    /// Labels by lower-case name.
    pub(crate) labels: BTreeMap<String, LabelId>,
    pub(crate) issues: IssueIndex,
}

impl Repo {
    /// The commit at the tip of the default branch; none while the repository is empty.
    pub fn head(&self) -> Option<Sha> {
        self.git.branch(&self.settings.default_branch)
    }
}

/// What an administrator can change. The default is GitHub's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RepoSettings {
    /// The line under its name.
    pub description: Option<String>,
    /// Its website.
    pub homepage: Option<String>,
    /// Whether it is hidden from those without a role.
    pub private: bool,
    /// Whether it is read-only.
    pub archived: bool,
    /// The branch that clones check out. It does not exist while the repository is empty.
    pub default_branch: String,
    /// Whether issues can be opened.
    pub has_issues: bool,
    /// Whether it shows projects.
    pub has_projects: bool,
    /// Whether it shows a wiki.
    pub has_wiki: bool,
    /// Whether it shows discussions.
    pub has_discussions: bool,
    /// Whether it is offered as a template.
    pub is_template: bool,
    /// Whether pull requests may be merged with a merge commit.
    pub allow_merge_commit: bool,
    /// Whether pull requests may be squashed.
    pub allow_squash_merge: bool,
    /// Whether pull requests may be rebased.
    pub allow_rebase_merge: bool,
    /// Whether merging a pull request deletes its head branch.
    pub delete_branch_on_merge: bool,
}

impl Default for RepoSettings {
    fn default() -> Self {
        Self {
            description: None,
            homepage: None,
            private: false,
            archived: false,
            default_branch: "main".into(),
            has_issues: true,
            has_projects: true,
            has_wiki: true,
            has_discussions: false,
            is_template: false,
            allow_merge_commit: true,
            allow_squash_merge: true,
            allow_rebase_merge: true,
            delete_branch_on_merge: false,
        }
    }
}

impl RepoSettings {
    pub(crate) fn check(&self) -> Result<()> {
        if !(self.allow_merge_commit || self.allow_squash_merge || self.allow_rebase_merge) {
            return Err(Error::custom(
                "Repository",
                None,
                "Sorry, you need to allow at least one merge strategy.",
            ));
        }
        if !names::is_branch(&self.default_branch) {
            return Err(Error::field("Repository", "default_branch", crate::FieldCode::Invalid));
        }
        names::check_length(
            "Repository",
            "description",
            self.description.as_deref().unwrap_or_default(),
            350,
        )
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

    /// The id of `owner/name`, whoever may see it.
    pub fn repo_id(&self, owner: &str, name: &str) -> Result<RepoId> {
        self.repo_names
            .get(&(self.account(owner)?.id, name.to_ascii_lowercase()))
            .copied()
            .ok_or(Error::NotFound)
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
        let creator = actor.signed_in()?;
        self.authorize_token(actor, Permission::Administration, Level::Write)?;
        if owner != creator && !self.find(owner)?.members.contains_key(&creator) {
            let message =
                "You need admin access to the organization before adding a repository to it.";
            return Err(Error::Forbidden(message.into()));
        }
        let name = self.free_repo_name(owner, &new.name)?;
        new.settings.check()?;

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
            labels: BTreeMap::new(),
            issues: IssueIndex::default(),
        });
        self.repo_names.insert((owner, self[repo].name.to_ascii_lowercase()), repo);
        if self.granted_role(creator, &self[repo]) < Some(Role::Admin) {
            self.db.repos[repo].collaborators.insert(creator, Role::Admin);
        }
        self.emit(actor, repo, EventKind::RepoCreated)?;
        if new.default_labels {
            self.add_default_labels(repo);
        }
        if new.auto_init {
            self.commit_readme(actor, repo)?;
        }
        Ok(repo)
    }

    /// Replaces a repository's settings. Start from a clone of its present ones.
    pub fn update_repo(&mut self, actor: &Actor, id: RepoId, settings: RepoSettings) -> Result<()> {
        let repo = self.authorize(actor, id, Need::ADMIN)?;
        if settings == repo.settings {
            return Ok(());
        }
        if settings.archived && repo.settings.archived {
            return Err(Error::Forbidden("Repository was archived so is read-only.".into()));
        }
        settings.check()?;
        let branch = &settings.default_branch;
        if *branch != repo.settings.default_branch {
            if repo.git.branch(branch).is_none() {
                let message = format!(
                    "The branch {branch} was not found. Please push that ref first or create it via the Git Data API."
                );
                return Err(Error::custom("Repository", Some("default_branch"), message));
            }
            repo.git.set_default_branch(branch)?;
        }
        self.db.repos[id].updated_at = self.now();
        let before = std::mem::replace(&mut self.db.repos[id].settings, settings);
        self.emit(actor, id, EventKind::RepoEdited(Box::new(before))).map(drop)
    }

    /// Deletes a repository, and closes the pull requests that came from it.
    pub fn delete_repo(&mut self, actor: &Actor, id: RepoId) -> Result<()> {
        let repo = self.authorize(actor, id, Need::ADMIN)?;
        let key = (repo.owner, repo.name.to_ascii_lowercase());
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

    fn free_repo_name(&self, owner: AccountId, wanted: &str) -> Result<String> {
        let wanted = wanted.trim();
        let words =
            wanted.strip_suffix(".git").unwrap_or(wanted).split(|c| !names::is_repo_character(c));
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        names::check_length("Repository", "name", &name, 100)?;
        if !names::is_repo_name(&name) {
            return Err(Error::field("Repository", "name", crate::FieldCode::Invalid));
        }
        if self.repo_names.contains_key(&(owner, name.to_ascii_lowercase())) {
            return Err(Error::custom(
                "Repository",
                Some("name"),
                "name already exists on this account",
            ));
        }
        Ok(name)
    }

    pub(crate) fn commit_readme(&mut self, actor: &Actor, id: RepoId) -> Result<()> {
        let repo = &self[id];
        let description =
            repo.settings.description.as_ref().map(|line| format!("{line}\n")).unwrap_or_default();
        let readme =
            FileChange::text(&repo.git, "README.md", &format!("# {}\n{description}", repo.name))?;
        let author = self.identity(actor.signed_in()?);
        let commit = repo.git.commit_changes(
            None,
            &[readme],
            "Initial commit",
            &author,
            &self.github_identity(),
        )?;
        let update = RefUpdate {
            name: branch_ref(&repo.settings.default_branch),
            old: None,
            new: Some(commit),
        };
        self.update_refs(actor, id, &[update], RefCause::Direct)
    }
}
