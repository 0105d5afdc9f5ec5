//! Editing and reopening pull requests.

use super::pull::invalid;
use crate::{
    Actor, Error, IssueEvent, IssueUpdate, Need, Permission, Pull, PullEnd, PullId, RepoId, Result,
    Role, State, World,
};

/// The fields of a pull request to change.
#[derive(Debug, Clone, Default)]
pub struct PullUpdate {
    /// A new title.
    pub title: Option<String>,
    /// A new text; an empty one clears it.
    pub body: Option<String>,
    /// A new state.
    pub state: Option<State>,
    /// Another branch to merge into.
    pub base: Option<String>,
    /// Whether the base's maintainers may push to the head.
    pub maintainer_can_modify: Option<bool>,
}

impl World {
    /// Changes a pull request: all the given fields, or none if one is refused.
    pub fn update_pull(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        update: PullUpdate,
    ) -> Result<PullId> {
        let PullUpdate { title, body, state, base, maintainer_can_modify } = update;
        let shared = IssueUpdate { title, body, state, ..IssueUpdate::default() };
        self.authorize(actor, repo, Need::write(Role::Read, Permission::PullRequests))?;
        self.check_issue_update(actor, repo, number, &shared)?;
        let pull = self.pull(actor, repo, number)?;
        let id = pull.id;
        let base = base.filter(|base| *base != pull.base.branch);
        if base.is_some() || maintainer_can_modify.is_some() {
            self.pull_to_steer(actor, repo, number)?;
        }
        let maintainer_can_modify = maintainer_can_modify
            .filter(|wanted| *wanted != pull.maintainer_can_modify)
            .map(|wanted| self.maintainer_edits(actor, &pull.head, repo, wanted))
            .transpose()?;
        if let Some(branch) = base {
            if !self[pull.issue].is_open() {
                return Err(Error::custom(
                    "PullRequest",
                    Some("base"),
                    "Cannot change the base branch of a closed pull request.",
                ));
            }
            let base = self.pull_end(repo, &branch).ok_or_else(|| invalid("base"))?;
            self.check_ends(&pull.head, &base)?;
            self.retarget(actor, id, base)?;
        }
        self.update_issue(actor, repo, number, shared)?;
        if let Some(allowed) = maintainer_can_modify {
            self.db.pulls[id].maintainer_can_modify = allowed;
        }
        Ok(id)
    }

    /// Turns a pull request into a draft, or marks it ready for review.
    pub fn set_draft(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        draft: bool,
    ) -> Result<PullId> {
        let &Pull { id, issue, .. } = self.pull_to_steer(actor, repo, number)?;
        if !self[issue].is_open() {
            return Err(Error::unprocessable("Pull request is closed"));
        }
        if std::mem::replace(&mut self.db.pulls[id].draft, draft) != draft {
            self.emit_on(
                actor,
                issue,
                if draft { IssueEvent::ConvertedToDraft } else { IssueEvent::ReadyForReview },
            )?;
            self.ask_code_owners(actor, id)?;
        }
        Ok(id)
    }

    /// Checks that a closed pull request can be opened again, and catches up with its branches.
    pub(crate) fn prepare_to_reopen(&mut self, id: PullId) -> Result<()> {
        let pull = &self[id];
        let refuse = |why: String| {
            Error::custom("PullRequest", Some("state"), format!("state cannot be changed. {why}"))
        };
        if pull.merge.is_some() {
            return Err(refuse("The pull request has been merged.".into()));
        }
        if self.find(pull.head.repo).is_err() {
            return Err(refuse(
                "The repository that submitted this pull request has been deleted.".into(),
            ));
        }
        let current = |end: &PullEnd| {
            let deleted = || refuse(format!("The {} branch has been deleted.", end.branch));
            self.pull_end(end.repo, &end.branch).ok_or_else(deleted)
        };
        let (head, base) = (current(&pull.head)?, current(&pull.base)?);
        if !self[head.repo].git.contains(head.sha, pull.head.sha) {
            return Err(refuse(format!(
                "The {} branch was force-pushed or recreated.",
                head.branch
            )));
        }
        self.check_ends(&head, &base)?;
        let pull = &mut self.db.pulls[id];
        (pull.head, pull.base) = (head, base);
        self.publish_head(id)?;
        self.replace_threads(id)
    }

    pub(super) fn retarget(&mut self, actor: &Actor, id: PullId, base: PullEnd) -> Result<()> {
        let to = base.branch.clone();
        let from = std::mem::replace(&mut self.db.pulls[id].base, base).branch;
        self.replace_threads(id)?;
        self.emit_on(actor, self[id].issue, IssueEvent::BaseChanged { from, to })?;
        self.ask_code_owners(actor, id)
    }

    /// The pull request, for its author or someone who can push.
    fn pull_to_steer(&self, actor: &Actor, repo: RepoId, number: u64) -> Result<&Pull> {
        actor.signed_in()?;
        let pull = self.pull(actor, repo, number)?;
        self.pull_to_moderate(actor, pull.id, self[pull.issue].author)
    }
}
