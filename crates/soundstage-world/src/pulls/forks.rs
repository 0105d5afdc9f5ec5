//! What is special about a pull request from a fork: who may push to its head.

use crate::{
    AccountKind, Actor, Error, Need, Pull, PullEnd, RefUpdate, Repo, RepoId, Result, World,
};

impl World {
    /// Gives the repository if the actor may push to it, or to this branch of it as a maintainer of the base
    /// of a pull request that allows it. With no branch, any one will do.
    pub fn authorize_push(
        &self,
        actor: &Actor,
        repo: RepoId,
        branch: Option<&str>,
    ) -> Result<&Repo> {
        let invites = |pull: &Pull| {
            pull.maintainer_can_modify
                && pull.head.repo == repo
                && branch.is_none_or(|branch| branch == pull.head.branch)
                && self.can(actor, pull.base.repo, Need::PUSH)
        };
        match self.authorize(actor, repo, Need::PUSH) {
            Err(Error::Denied(_))
                if !self[repo].settings.archived && !self.open_pulls_where(invites).is_empty() =>
            {
                Ok(&self[repo])
            }
            outcome => outcome,
        }
    }

    /// Whether the actor may make one change of a push. A maintainer moves a head, and never deletes it.
    pub(crate) fn may_push(&self, actor: &Actor, repo: RepoId, update: &RefUpdate) -> bool {
        match update.branch().filter(|_| update.new.is_some()) {
            Some(branch) => self.authorize_push(actor, repo, Some(branch)).is_ok(),
            None => self.can(actor, repo, Need::PUSH),
        }
    }

    /// What `maintainer_can_modify` becomes when the actor asks for `wanted`. Only a user's fork can have it.
    pub(super) fn maintainer_edits(
        &self,
        actor: &Actor,
        head: &PullEnd,
        base: RepoId,
        wanted: bool,
    ) -> Result<bool> {
        if !wanted || head.repo == base {
            return Ok(false);
        }
        if self.role(actor, &self[head.repo]) < Some(Need::PUSH.role) {
            let message = "fork_collab Fork collab can't be granted by someone without permission";
            return Err(Error::custom("PullRequest", Some("fork_collab"), message));
        }
        Ok(self[self[head.repo].owner].kind == AccountKind::User)
    }
}
