//! What pull requests do when their branches move or go.

use crate::{Actor, IssueEvent, Pull, PullId, RepoId, Result, Sha, World};

impl World {
    pub(crate) fn follow_moved_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
        old: Option<Sha>,
        new: Sha,
        forced: bool,
    ) -> Result<()> {
        for id in self.open_pulls_where(|pull| pull.head.is(repo, branch)) {
            self.synchronize(actor, id, new, forced)?;
        }
        let git = &self[repo].git;
        for id in self
            .open_pulls_where(|pull| pull.base.is(repo, branch) && git.contains(new, pull.head.sha))
        {
            self.record_merge(actor, id, old, new)?;
        }
        Ok(())
    }

    pub(crate) fn follow_deleted_branch(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        branch: &str,
    ) -> Result<()> {
        let latest = self.db.pulls.iter().rfind(|pull| pull.head.is(repo, branch));
        // Pull requests stacked on a merged one move to its base instead of closing.
        let successor = latest.filter(|pull| pull.merge.is_some() && pull.base.repo == repo);
        let successor = successor.and_then(|pull| self.pull_end(repo, &pull.base.branch));
        let closed = latest.map(|pull| pull.issue).filter(|issue| !self[*issue].is_open());
        if let Some(issue) = closed {
            self.emit_on(actor, issue, IssueEvent::HeadRefDeleted)?;
        }
        for id in self.open_pulls_where(|pull| pull.head.is(repo, branch)) {
            self.close_issue(actor, self[id].issue, None, None)?;
            self.emit_on(actor, self[id].issue, IssueEvent::HeadRefDeleted)?;
        }
        for id in self.open_pulls_where(|pull| pull.base.is(repo, branch)) {
            match successor.clone().filter(|base| self.check_ends(&self[id].head, base).is_ok()) {
                Some(base) => self.retarget(actor, id, base)?,
                None => {
                    self.emit_on(actor, self[id].issue, IssueEvent::BaseRefDeleted)?;
                    self.close_issue(actor, self[id].issue, None, None)?;
                }
            }
        }
        Ok(())
    }

    /// Points the open pull requests into a branch at its new name.
    pub(crate) fn follow_renamed_base(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        from: &str,
        to: &str,
    ) -> Result<()> {
        for id in self.open_pulls_where(|pull| pull.base.is(repo, from)) {
            let base = crate::PullEnd { branch: to.into(), ..self[id].base.clone() };
            self.retarget(actor, id, base)?;
        }
        Ok(())
    }

    /// Closes the pull requests that a repository has open in others.
    pub(crate) fn close_pulls_from(&mut self, actor: &Actor, repo: RepoId) -> Result<()> {
        let pulls = self.open_pulls_where(|pull| pull.head.repo == repo && pull.base.repo != repo);
        pulls.into_iter().try_for_each(|id| self.close_issue(actor, self[id].issue, None, None))
    }

    fn synchronize(&mut self, actor: &Actor, id: PullId, after: Sha, forced: bool) -> Result<()> {
        let Pull { base, issue, .. } = self[id].clone();
        let base = self.pull_end(base.repo, &base.branch).unwrap_or(base);
        let before = std::mem::replace(&mut self.db.pulls[id].head.sha, after);
        self.db.pulls[id].base.sha = base.sha;
        self.publish_head(id)?;
        self.replace_threads(id)?;
        self.emit_on(actor, issue, IssueEvent::Synchronized { before, after, forced })?;
        self.expire_approvals(actor, id)?;
        let has_changes =
            self[base.repo].git.merge_base(base.sha, after).is_some_and(|parting| parting != after);
        if has_changes {
            self.ask_code_owners(actor, id)
        } else {
            self.close_issue(actor, issue, None, None)
        }
    }

    pub(super) fn open_pulls_where(&self, wanted: impl Fn(&Pull) -> bool) -> Vec<PullId> {
        self.all_repos()
            .flat_map(|repo| self.open_pulls(repo.id))
            .filter(|pull| wanted(pull))
            .map(|pull| pull.id)
            .collect()
    }
}
