//! Branches, tags and other refs. Every change goes through [`World::update_refs`].

use crate::{
    Actor, Error, EventKind, Git, Need, ObjectKind, PullId, Repo, RepoId, Result, Sha, World, names,
};

/// What a ref's name is tried with, in order, when it is not given in full.
pub const REF_PREFIXES: [&str; 4] = ["", "refs/", "refs/heads/", "refs/tags/"];

/// `main` for `refs/heads/main`, and `1/merge` for `refs/pull/1/merge`.
pub fn short_name(reference: &str) -> &str {
    reference.splitn(3, '/').last().unwrap_or(reference)
}

/// The full name of a branch's ref.
pub fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// A change to one ref, which holds only if the ref is still at `old`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RefUpdate {
    /// The ref's full name.
    pub name: String,
    /// Where it points; none to create it.
    pub old: Option<Sha>,
    /// Where it is to point; none to delete it.
    pub new: Option<Sha>,
}

impl RefUpdate {
    /// The branch's name, if the ref is one.
    pub fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}

/// Why a ref moves.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum RefCause {
    /// A push, or a call that names the ref.
    Direct,
    /// A fork's branch catches up with its parent's.
    ForkSync,
    /// A branch is renamed, and takes its protection along.
    Rename,
    /// A new repository gets its first commits, which no rule judges.
    Founding,
    /// The merge of this pull request.
    Merge(PullId),
}

/// Why a ref may not change. It displays as REST's message.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RefRefusal {
    /// Git or GitHub does not allow the name.
    #[error("{0} is not a valid ref name.")]
    BadName(String),
    /// A branch or a tag would look like a full ref.
    #[error("Sorry, branch or tag names starting with 'refs/' are not allowed.")]
    NestedRefs,
    /// The ref is under `refs/pull/`, which only GitHub writes.
    #[error("refs/pull/* is read-only.")]
    Hidden,
    /// The pusher may move only the heads of pull requests that allow edits by maintainers.
    #[error("permission denied")]
    Denied,
    /// The ref is not where the caller saw it.
    #[error("is at {} but expected {}", .actual.unwrap_or(Sha::ZERO_SHA1), .expected.unwrap_or(Sha::ZERO_SHA1))]
    Stale {
        /// Where it is.
        actual: Option<Sha>,
        /// Where the caller saw it.
        expected: Option<Sha>,
    },
    /// The name is a folder of this other ref's, or the other way round.
    #[error("Reference update failed")]
    Clash(String),
    /// A gist's commit holds a folder.
    #[error("Gist does not support directories.")]
    GistFolder,
    /// The repository lacks the object.
    #[error("Object does not exist")]
    MissingObject,
    /// A branch must point at a commit.
    #[error("Object is not a commit")]
    NotACommit,
    /// The default branch cannot be deleted.
    #[error("Cannot delete the default branch")]
    DefaultBranch,
    /// Branch protection or a ruleset forbids it.
    #[error("{0}")]
    Rules(crate::Violations),
    /// An App changes this workflow file without the permission for it.
    #[error(
        "refusing to allow a GitHub App to create or update workflow `{0}` without `workflows` permission"
    )]
    Workflow(String),
    /// Another ref of the same atomic push was refused.
    #[error("Reference update failed")]
    Atomic,
}

impl World {
    /// Creates a ref, given by its full name.
    pub fn create_ref(&mut self, actor: &Actor, repo: RepoId, name: &str, sha: Sha) -> Result<()> {
        let git = &self.authorize(actor, repo, Need::PUSH)?.git;
        if !name.starts_with("refs/") || name.matches('/').count() < 2 {
            return Err(Error::unprocessable(
                "Reference name must start with 'refs/' and have at least two slashes.",
            ));
        }
        git.require_commits()?;
        if git.target(name).is_some() {
            return Err(Error::unprocessable("Reference already exists"));
        }
        self.update_refs(
            actor,
            repo,
            &[RefUpdate { name: name.into(), old: None, new: Some(sha) }],
            RefCause::Direct,
        )
    }

    /// Moves a ref, given by its full name. Without `force` it may only move forward.
    pub fn update_ref(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        name: &str,
        sha: Sha,
        force: bool,
    ) -> Result<()> {
        let update = self.existing_ref(actor, repo, name, Some(sha))?;
        check_update(&self[repo], &update)?;
        if !force && is_forced(&self[repo].git, &update) {
            return Err(Error::unprocessable("Update is not a fast forward"));
        }
        self.update_refs(actor, repo, &[update], RefCause::Direct)
    }

    /// Deletes a ref, given by its full name.
    pub fn delete_ref(&mut self, actor: &Actor, repo: RepoId, name: &str) -> Result<()> {
        let update = self.existing_ref(actor, repo, name, None)?;
        self.update_refs(actor, repo, &[update], RefCause::Direct)
    }

    /// Applies the commands of a `git push` whose objects have been stored, and gives each one's outcome.
    pub fn push(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        updates: &[RefUpdate],
        atomic: bool,
    ) -> Result<Vec<Result<(), RefRefusal>>> {
        self.authorize_push(actor, repo, None)?;
        if !updates.iter().all(|update| self.may_push(actor, repo, update)) {
            return Ok(vec![Err(RefRefusal::Denied); updates.len()]);
        }
        if atomic {
            let outcomes = self.admit_updates(actor, repo, updates, RefCause::Direct)?;
            if outcomes.iter().any(Result::is_err) {
                return Ok(outcomes
                    .into_iter()
                    .map(|outcome| outcome.and(Err(RefRefusal::Atomic)))
                    .collect());
            }
            self.update_refs(actor, repo, updates, RefCause::Direct)?;
            return Ok(outcomes);
        }
        let apply = |update| match self.update_refs(
            actor,
            repo,
            std::slice::from_ref(update),
            RefCause::Direct,
        ) {
            Err(Error::Ref(refusal)) => Ok(Err(refusal)),
            other => other.map(Ok),
        };
        updates.iter().map(apply).collect()
    }

    /// Enforces the rules for refs, moves all of them or none, and lets pull requests and issues follow.
    /// The caller has checked the actor's permission.
    pub(crate) fn update_refs(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        updates: &[RefUpdate],
        cause: RefCause,
    ) -> Result<()> {
        self.admit_updates(actor, repo, updates, cause)?.into_iter().collect::<Result<(), _>>()?;
        let changes: Vec<_> = updates.iter().filter(|update| update.old != update.new).collect();
        self[repo]
            .git
            .write_refs(changes.iter().map(|update| (update.name.as_str(), update.new)))?;
        changes.into_iter().try_for_each(|update| self.follow_ref(actor, repo, update, cause))
    }

    /// Whether each change is sound, and allowed by branch protection and rulesets.
    fn admit_updates(
        &self,
        actor: &Actor,
        repo: RepoId,
        updates: &[RefUpdate],
        cause: RefCause,
    ) -> Result<Vec<Result<(), RefRefusal>>> {
        let admit = |(update, soundness): (_, Result<(), RefRefusal>)| {
            if soundness.is_err() {
                return Ok(soundness);
            }
            if matches!(cause, RefCause::Direct | RefCause::ForkSync)
                && let Some(path) = self.forbidden_workflow(actor, repo, update)?
            {
                return Ok(Err(RefRefusal::Workflow(path)));
            }
            let broken = self.broken_rules(actor, repo, update, cause)?;
            Ok(broken.map_or(Ok(()), |violations| Err(RefRefusal::Rules(violations))))
        };
        updates.iter().zip(check_updates(&self[repo], updates)).map(admit).collect()
    }

    fn follow_ref(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        update: &RefUpdate,
        cause: RefCause,
    ) -> Result<()> {
        let forced = is_forced(&self[repo].git, update);
        self.db.repos[repo].pushed_at = self.now();
        self.emit(actor, repo, EventKind::RefUpdated { update: update.clone(), forced })?;
        let Some(branch) = update.branch() else { return self.follow_tag(actor, repo, update) };
        let Some(new) = update.new else { return self.follow_deleted_branch(actor, repo, branch) };
        if self[repo].head().is_none() {
            // The first branch that an empty repository receives becomes its default.
            self[repo].git.set_default_branch(branch)?;
            self.db.repos[repo].settings.default_branch = branch.into();
        }
        if let RefCause::Merge(pull) = cause {
            self.record_merge(actor, pull, update.old, new)?;
        }
        self.follow_moved_branch(actor, repo, branch, update.old, new, forced)?;

        if !self.seeding {
            self.request_suites(actor, repo, branch, update.old, new)?;
            let on_default = branch == self[repo].settings.default_branch;
            let known = update.old.into_iter().chain(self[repo].head().filter(|_| !on_default));
            for sha in self[repo].git.commits_between(known, new)? {
                self.reference_commit(actor, repo, sha, on_default)?;
            }
        }
        Ok(())
    }

    fn existing_ref(
        &self,
        actor: &Actor,
        repo: RepoId,
        name: &str,
        new: Option<Sha>,
    ) -> Result<RefUpdate> {
        let old = self.authorize(actor, repo, Need::PUSH)?.git.target(name);
        old.map(|_| RefUpdate { name: name.into(), old, new })
            .ok_or_else(|| Error::unprocessable("Reference does not exist"))
    }
}

fn is_forced(git: &Git, update: &RefUpdate) -> bool {
    update.old.zip(update.new).is_some_and(|(old, new)| !git.contains(new, old))
}

fn check_updates(repo: &Repo, updates: &[RefUpdate]) -> Vec<Result<(), RefRefusal>> {
    let is_under = |name: &str, folder: &str| {
        name.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
    };
    let check = |(index, update): (usize, &RefUpdate)| {
        check_update(repo, update)?;
        let name = update.name.as_str();
        let mut earlier = updates[..index].iter().map(|earlier| earlier.name.as_str());
        let clash =
            earlier.find(|other| *other == name || is_under(name, other) || is_under(other, name));
        clash.map_or(Ok(()), |other| Err(RefRefusal::Clash(other.into())))
    };
    updates.iter().enumerate().map(check).collect()
}

/// The rules that a change to a ref must meet, however it arrives.
fn check_update(repo: &Repo, update: &RefUpdate) -> Result<(), RefRefusal> {
    if !update.branch().map_or_else(|| names::is_ref(&update.name), names::is_branch) {
        return Err(RefRefusal::BadName(update.name.clone()));
    }
    if ["refs/heads/refs/", "refs/tags/refs/"].iter().any(|start| update.name.starts_with(start)) {
        return Err(RefRefusal::NestedRefs);
    }
    if update.name.starts_with("refs/pull/") {
        return Err(RefRefusal::Hidden);
    }
    let actual = repo.git.target(&update.name);
    if actual != update.old {
        return Err(RefRefusal::Stale { actual, expected: update.old });
    }
    let Some(new) = update.new else {
        let is_default = update.branch() == Some(&repo.settings.default_branch);
        return if is_default { Err(RefRefusal::DefaultBranch) } else { Ok(()) };
    };
    if repo.git.kind(new).ok_or(RefRefusal::MissingObject)? != ObjectKind::Commit
        && update.branch().is_some()
    {
        return Err(RefRefusal::NotACommit);
    }
    let clash = if actual.is_none() { repo.git.clashing_ref(&update.name) } else { None };
    clash.map_or(Ok(()), |other| Err(RefRefusal::Clash(other)))
}
