//! Renaming branches, and merging into them without a pull request.

use crate::{
    Actor, Error, EventKind, FieldCode, Need, RefCause, RefRefusal, RefUpdate, RepoId, Result, Sha,
    World, branch_ref, names,
};

/// How a fork's branch caught up with its parent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CatchUp {
    /// It was not behind.
    None,
    /// It had no commits of its own.
    FastForward,
    /// It got a merge commit.
    Merge,
}

impl World {
    /// Merges a branch or commit into `base`, always with a merge commit; none if `base` has it already.
    pub fn merge_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        base: &str,
        head: &str,
        message: Option<&str>,
    ) -> Result<Option<Sha>> {
        let git = &self.authorize(actor, repo, Need::PUSH)?.git;
        let missing = |end| Error::Missing(format!("{end} does not exist"));
        let base = base.strip_prefix("refs/heads/").unwrap_or(base);
        let ours = git.branch(base).ok_or_else(|| missing("Base"))?;
        let theirs = git.resolve(head).ok_or_else(|| missing("Head"))?;
        if git.contains(ours, theirs) {
            return Ok(None);
        }
        let message = message
            .filter(|it| !it.is_empty())
            .map_or_else(|| format!("Merge {head} into {base}"), Into::into);
        let commit = self.join_commits(actor, repo, [ours, theirs], &message)?;
        let commit = commit.ok_or_else(|| Error::Conflict("Merge conflict".into()))?;
        self.update_refs(actor, repo, &advance(base, ours, commit), RefCause::Direct)
            .map(|()| Some(commit))
            .map_err(Error::rules_as_conflict)
    }

    /// Brings into a fork's branch the parent's branch of that name, or else its default branch.
    /// Also gives that branch's `OWNER:BRANCH`.
    pub fn merge_upstream(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
    ) -> Result<(CatchUp, String)> {
        let fork = self.authorize(actor, repo, Need::PUSH)?;
        let parent =
            fork.parent.ok_or_else(|| Error::unprocessable("This repository is not a fork"))?;
        let (git, parent) = (self.git(actor, parent)?, &self[parent]);
        let ours = fork.git.require_branch(branch)?;
        let upstream = git.branch(branch).map_or(&*parent.settings.default_branch, |_| branch);
        let theirs = git.require(&branch_ref(upstream))?;
        let label = format!("{}:{upstream}", self[parent.owner].login);
        fork.git.fetch(git, theirs)?;
        if fork.git.contains(ours, theirs) {
            return Ok((CatchUp::None, label));
        }
        let (how, tip) = if fork.git.contains(theirs, ours) {
            (CatchUp::FastForward, theirs)
        } else {
            let commit = self.join_commits(
                actor,
                repo,
                [ours, theirs],
                &format!("Merge branch '{label}' into {branch}"),
            )?;
            (
                CatchUp::Merge,
                commit.ok_or_else(|| Error::Conflict("There are merge conflicts".into()))?,
            )
        };
        self.update_refs(actor, repo, &advance(branch, ours, tip), RefCause::ForkSync)
            .map(|()| (how, label))
    }

    /// Renames a branch. Its protection and the open pull requests into it follow it, and those from it are closed.
    pub fn rename_branch(
        &mut self,
        actor: &Actor,
        id: RepoId,
        from: &str,
        to: &str,
    ) -> Result<Sha> {
        let repo = self.authorize(actor, id, Need::PUSH)?;
        let tip = repo.git.require_branch(from)?;
        let is_default = repo.settings.default_branch == from;
        if is_default || self.protection_of(id, from).is_some() {
            self.authorize(actor, id, Need::ADMIN)?;
        }
        if !names::is_branch(to) {
            return Err(Error::field("Branch", "new_name", FieldCode::Invalid));
        }
        if repo.git.branch(to).is_some() {
            return Err(Error::custom("Branch", Some("new_name"), "New branch already exists"));
        }
        let deletion = RefUpdate { name: branch_ref(from), old: Some(tip), new: None };
        if let Some(violations) = self.broken_rules(actor, id, &deletion, RefCause::Rename)? {
            return Err(RefRefusal::Rules(violations).into());
        }
        let creation = RefUpdate { name: branch_ref(to), old: None, new: Some(tip) };
        self.update_refs(actor, id, &[creation], RefCause::Rename)?;
        if is_default {
            self[id].git.set_default_branch(to)?;
            let before = Box::new(self[id].settings.clone());
            self.db.repos[id].settings.default_branch = to.into();
            self.emit(actor, id, EventKind::RepoEdited(before))?;
        }
        self.move_protection(actor, id, from, to)?;
        self.follow_renamed_base(actor, id, from, to)?;
        self.update_refs(actor, id, &[deletion], RefCause::Rename).map(|()| tip)
    }

    /// Writes a merge commit; none if the parents conflict.
    fn join_commits(
        &self,
        actor: &Actor,
        repo: RepoId,
        parents: [Sha; 2],
        message: &str,
    ) -> Result<Option<Sha>> {
        let (git, author) = (&self[repo].git, self.identity(actor.signed_in()?));
        let commit =
            |tree| git.write_commit(tree, &parents, message, &author, &self.github_identity());
        git.merge_trees(parents[0], parents[1])?.map(commit).transpose()
    }

    /// Gives a rule that names one branch that branch's new name, unless another rule has it.
    fn move_protection(&mut self, actor: &Actor, repo: RepoId, from: &str, to: &str) -> Result<()> {
        let named = |branch| self.protection_of(repo, branch).filter(|it| it.pattern == branch);
        let Some(rule) = named(from).filter(|_| named(to).is_none()).map(|it| it.id) else {
            return Ok(());
        };
        self.db.protections[rule].pattern = to.into();
        self.emit(actor, repo, EventKind::Rules(crate::RulesEvent::ProtectionEdited(rule)))
            .map(drop)
    }
}

fn advance(branch: &str, old: Sha, new: Sha) -> [RefUpdate; 1] {
    [RefUpdate { name: branch_ref(branch), old: Some(old), new: Some(new) }]
}
