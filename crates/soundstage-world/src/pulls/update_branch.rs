//! Bringing a pull request's head up to date with its base.

use crate::{
    Actor, Error, Need, Permission, Pull, PullId, RefCause, RefUpdate, Result, Role, Sha, World,
    branch_ref, parse_sha,
};

/// How a head catches up with its base.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UpdateMethod {
    /// By a merge commit.
    Merge,
    /// By having its commits replayed on the base.
    Rebase,
}

impl World {
    /// Whether the head is behind the base, and the actor may change that.
    pub fn may_update_branch(&self, actor: &Actor, pull: &Pull) -> bool {
        self.probe(|| self.base_to_catch_up_with(actor, pull, None).is_ok())
    }

    /// Updates a pull request's head with its base, if the head is still at `expected`.
    pub fn update_pull_branch(
        &mut self,
        actor: &Actor,
        id: PullId,
        method: UpdateMethod,
        expected: Option<&str>,
    ) -> Result<()> {
        let pull = self.pull_by_id(actor, id)?;
        let tip = self.base_to_catch_up_with(actor, pull, expected)?;
        let Pull { head, base, .. } = pull;
        let (git, who) = (&self[base.repo].git, self.identity(actor.signed_in()?));
        let conflict =
            |verb| Error::Unprocessable(format!("{verb} conflict between base and head"));
        let new = match method {
            UpdateMethod::Rebase => {
                git.rebase(tip, head.sha, &who)?.ok_or_else(|| conflict("rebase"))?
            }
            UpdateMethod::Merge => {
                let tree = git.merge_trees(head.sha, tip)?.ok_or_else(|| conflict("merge"))?;
                let from = if head.repo == base.repo {
                    base.branch.clone()
                } else {
                    self.pull_label(base)
                };
                let message = format!("Merge branch '{from}' into {}", head.branch);
                git.write_commit(tree, &[head.sha, tip], &message, &who, &self.github_identity())?
            }
        };
        self[head.repo].git.fetch(git, new)?;
        let update =
            RefUpdate { name: branch_ref(&head.branch), old: Some(head.sha), new: Some(new) };
        self.update_refs(actor, head.repo, &[update], RefCause::Direct)
    }

    fn base_to_catch_up_with(
        &self,
        actor: &Actor,
        pull: &Pull,
        expected: Option<&str>,
    ) -> Result<Sha> {
        let Pull { head, base, .. } = pull;
        let git = &self
            .authorize(actor, base.repo, Need::write(Role::Read, Permission::PullRequests))?
            .git;
        let tip = git.branch(&base.branch).filter(|_| self[pull.issue].is_open());
        let tip = tip.ok_or_else(|| Error::unprocessable("Pull request is closed"))?;
        if self.authorize_push(actor, head.repo, Some(&head.branch)).is_err() {
            return Err(Error::Forbidden(
                "user doesn't have permission to update head repository".into(),
            ));
        }
        if expected.is_some_and(|sha| parse_sha(sha) != Some(head.sha)) {
            return Err(Error::unprocessable("expected head sha didn't match current head ref."));
        }
        if git.contains(head.sha, tip) {
            return Err(Error::unprocessable("There are no new commits on the base branch."));
        }
        Ok(tip)
    }
}
