//! Turning a checked seed into state, by the same operations that clients use.

use indexmap::IndexMap;

use super::fixture;
use super::numbers::{self, Item};
use crate::repo_templates::Starter;
use crate::{
    AccountKind, Actor, ChecksRule, CommentSeed, EntryKind, Error, FileChange, IssueSeed,
    ListChange, NewIssue, NewPull, NewRepo, ProtectionSettings, PullSeed, RefCause, RefUpdate,
    RepoId, RepoSeed, RepoSettings, RequiredCheck, Result, ReviewRule, SeedSource, SeedState, Sha,
    World, branch_ref,
};

impl RepoSeed {
    pub(super) fn settings(&self) -> RepoSettings {
        RepoSettings {
            private: self.private,
            description: self.description.clone(),
            default_branch: self.default_branch().into(),
            ..RepoSettings::default()
        }
    }
}

impl crate::ProtectionSeed {
    pub(super) fn settings(&self) -> ProtectionSettings {
        let check = |name: &String| RequiredCheck { context: name.clone(), integration_id: None };
        let checks = self.checks.iter().map(check).collect();
        let checks = ChecksRule { checks, strict: self.strict, ..ChecksRule::default() };
        let reviews =
            |count| ReviewRule { required_approving_review_count: count, ..ReviewRule::default() };
        ProtectionSettings {
            checks: (!self.checks.is_empty()).then_some(checks),
            reviews: self.approvals.map(reviews),
            enforce_admins: self.enforce_admins,
            ..ProtectionSettings::default()
        }
    }
}

impl World {
    pub(crate) fn plant(&mut self) -> Result<()> {
        let seed = self.seed.clone();
        self.seeding = true;
        for login in seed.users() {
            self.create_account(login, AccountKind::User)?;
        }
        for (name, app) in &seed.apps {
            self.plant_app(name, app)?;
        }
        self.plant_orgs(&seed)?;
        for (full_name, repo) in &seed.repos {
            self.plant_repo(full_name, repo)?;
        }
        self.install_apps();
        self.seeding = false;
        Ok(())
    }

    fn plant_repo(&mut self, full_name: &str, seed: &RepoSeed) -> Result<()> {
        let (login, name) = full_name.split_once('/').ok_or(Error::NotFound)?;
        if self.repo_id(login, name).is_ok() {
            // It is a fork that a pull request in its parent needed.
            return Ok(());
        }
        let first_user = self.seeded_actor(None)?.signed_in()?;
        let owner = match self.account(login) {
            Ok(owner) => owner.id,
            Err(_) => self.create_organization(login, first_user)?,
        };
        let actor =
            Actor::of(if self[owner].kind == AccountKind::User { owner } else { first_user });
        let new = NewRepo { name: name.into(), settings: seed.settings(), ..NewRepo::default() };
        let repo = self.create_repo(&actor, owner, new)?;
        if let Some(parent) = &seed.fork_of {
            self.plant_fork(repo, parent, seed)?;
        }
        self.db.repos[repo].topics = crate::checked_topics(&seed.topics)?;
        self.plant_branches(&actor, repo, seed)?;
        for (login, role) in &seed.collaborators {
            self.set_collaborator(&actor, repo, self.account(login)?.id, Some(*role))?;
        }
        for (pattern, protection) in &seed.protection {
            self.create_protection(&actor, repo, pattern, protection.settings())?;
        }
        self.furnish_repo(&actor, repo, seed)?;
        for label in &seed.labels {
            self.ensure_label(&actor, repo, label)?;
        }
        for title in
            seed.milestones.iter().chain(seed.issues.iter().flat_map(|issue| &issue.milestone))
        {
            self.ensure_milestone(&actor, repo, title)?;
        }
        for (item, numbers) in numbers::assign(seed) {
            for number in numbers {
                self.db.repos[repo].issues.last_number = number - 1;
                match item {
                    Item::Issue(index) => self.plant_issue(repo, number, &seed.issues[index])?,
                    Item::Pull(index) => self.plant_pull(repo, number, &seed.pulls[index])?,
                }
            }
        }
        Ok(())
    }

    fn plant_branches(&mut self, actor: &Actor, repo: RepoId, seed: &RepoSeed) -> Result<()> {
        let create =
            |branch: &str, tip| RefUpdate { name: branch_ref(branch), old: None, new: Some(tip) };
        if let Some(head) = self[repo].head() {
            let tip =
                self.plant_commit(actor, repo, Some(head), Vec::new(), &seed.files, "Add files")?;
            let update =
                RefUpdate { old: Some(head), ..create(&self[repo].settings.default_branch, tip) };
            self.update_refs(actor, repo, &[update], RefCause::Direct)?;
        } else if seed.from.is_none() && seed.files.is_empty() {
            self.commit_starter(actor, repo, Starter::README)?;
        } else {
            let tip = self.plant_history(actor, repo, seed)?;
            self.update_refs(actor, repo, &[create(seed.default_branch(), tip)], RefCause::Direct)?;
        }
        let base = self[repo].git.require("HEAD")?;
        for (name, branch) in &seed.branches {
            let message = branch.message.clone().unwrap_or_else(|| format!("Update {name}"));
            let tip =
                self.plant_commit(actor, repo, Some(base), Vec::new(), &branch.files, &message)?;
            self.update_refs(actor, repo, &[create(name, tip)], RefCause::Direct)?;
        }
        Ok(())
    }

    fn plant_history(&mut self, actor: &Actor, repo: RepoId, seed: &RepoSeed) -> Result<Sha> {
        let mut fixture = Vec::new();
        match &seed.from {
            Some(SeedSource::Git { path, revision }) => {
                let source = fixture::open_repository(path)?;
                let commit = fixture::find_commit(&source, revision)?;
                self.db.repos[repo].git.import(&source, commit)?;
                return self.plant_commit(
                    actor,
                    repo,
                    Some(commit),
                    fixture,
                    &seed.files,
                    "Add files",
                );
            }
            Some(SeedSource::Folder(folder)) => {
                for file in fixture::list_folder(folder)? {
                    let blob = self[repo].git.write_blob(&file.read()?)?;
                    fixture.push(FileChange { path: file.path, to: Some((file.kind, blob)) });
                }
            }
            None => {}
        }
        self.plant_commit(actor, repo, None, fixture, &seed.files, "Initial commit")
    }

    /// Commits `fixture` and then `files` on top of `parent`. With no files to add, `parent` is the result.
    fn plant_commit(
        &self,
        actor: &Actor,
        repo: RepoId,
        parent: Option<Sha>,
        mut fixture: Vec<FileChange>,
        files: &IndexMap<String, String>,
        message: &str,
    ) -> Result<Sha> {
        if let Some(parent) = parent.filter(|_| files.is_empty()) {
            return Ok(parent);
        }
        let git = &self[repo].git;
        for (path, text) in files {
            let committed = parent
                .map(|parent| git.entry(parent, path))
                .transpose()?
                .flatten()
                .map(|entry| entry.kind);
            let listed = fixture
                .iter()
                .find(|file| file.path == *path)
                .and_then(|file| file.to)
                .map(|(kind, _)| kind);
            // New text for a script leaves it runnable.
            let kind = listed
                .or(committed)
                .filter(|kind| *kind == EntryKind::Executable)
                .unwrap_or(EntryKind::File);
            fixture.push(FileChange {
                path: path.clone(),
                to: Some((kind, git.write_blob(text.as_bytes())?)),
            });
        }
        let author = self.identity(actor.signed_in()?);
        git.commit_changes(parent, &fixture, &format!("{}\n", message.trim_end()), &author, &author)
    }

    fn plant_issue(&mut self, repo: RepoId, number: u64, seed: &IssueSeed) -> Result<()> {
        let author = self.seeded_actor(seed.author.as_deref())?;
        let IssueSeed { title, body, labels, assignees, .. } = seed;
        let new = NewIssue {
            title: title.clone(),
            body: body.clone(),
            labels: labels.clone(),
            assignees: assignees.clone(),
            milestone: seed
                .milestone
                .as_ref()
                .and_then(|title| Some(self.milestone_titled(repo, title)?.number)),
            ..NewIssue::default()
        };
        let issue = self.create_issue(&author, repo, new)?;
        self.plant_comments(repo, number, &seed.comments)?;
        if seed.state == SeedState::Closed {
            self.close_issue(&author, issue, None, None)
        } else {
            Ok(())
        }
    }

    fn plant_pull(&mut self, repo: RepoId, number: u64, seed: &PullSeed) -> Result<()> {
        let author = self.seeded_actor(seed.author.as_deref())?;
        if let Some((name, fork)) = self.seed.fork_with(&self.full_name(repo), &seed.head) {
            self.plant_repo(&name.clone(), &fork.clone())?;
        }
        let new = NewPull {
            title: seed.title.clone(),
            body: seed.body.clone(),
            head: seed.head.clone(),
            base: seed.base.clone().unwrap_or_else(|| self[repo].settings.default_branch.clone()),
            draft: seed.draft,
            ..NewPull::default()
        };
        self.create_pull(&author, repo, new)?;
        self.change_labels(&author, repo, number, ListChange::Add, &seed.labels)?;
        self.plant_comments(repo, number, &seed.comments)
    }

    fn plant_comments(
        &mut self,
        repo: RepoId,
        number: u64,
        comments: &[CommentSeed],
    ) -> Result<()> {
        for comment in comments {
            let author = self.seeded_actor(comment.author.as_deref())?;
            for _ in 0..comment.times.unwrap_or(1) {
                self.create_comment(&author, repo, number, &comment.body)?;
            }
        }
        Ok(())
    }

    fn seeded_actor(&self, login: Option<&str>) -> Result<Actor> {
        Ok(Actor::of(self.account(login.unwrap_or_else(|| self.seed.default_user()))?.id))
    }
}
