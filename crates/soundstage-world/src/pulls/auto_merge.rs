//! Pull requests that merge by themselves once the rules are met.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Error, EventId, IssueEvent, MergeMethod, MergeRequest, MergeState, Need,
    Pull, PullId, Result, World,
};

/// A standing request to merge.
#[derive(Debug, Clone)]
pub struct AutoMerge {
    /// How to merge.
    pub request: MergeRequest,
    /// Who asked, and will be the merger.
    pub enabled_by: AccountId,
    /// When.
    pub enabled_at: Timestamp,
    actor: Actor,
    /// The event that enabled it. What follows on the pull request may call it off.
    since: Option<EventId>,
}

/// Why auto-merge was switched off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AutoMergeEnd {
    /// Somebody asked.
    Manual,
    /// The pull request was closed.
    Closed,
    /// It became a draft.
    Draft,
    /// It got another base.
    BaseChanged,
    /// Somebody who cannot push to the base pushed to the head.
    ForeignPush,
    /// The repository no longer allows it, or the merge itself was refused.
    Refused,
}

impl AutoMergeEnd {
    /// GitHub's words for it.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Manual => "Manually disabled by user",
            Self::Closed => "Pull request was closed",
            Self::Draft => "Pull request was converted to draft",
            Self::BaseChanged => "Base branch was modified",
            Self::ForeignPush => "Head branch was pushed to by a user without write access",
            Self::Refused => "Merge could not be authorized",
        }
    }
}

impl World {
    /// The standing request to merge a pull request.
    pub fn auto_merge(&self, pull: &Pull) -> Option<&AutoMerge> {
        self.auto_merges.get(&pull.id).filter(|_| self[pull.issue].is_open())
    }

    /// Checks that the actor may enable auto-merge, which is only for a pull request that has to wait.
    pub fn authorize_auto_merge(&self, actor: &Actor, pull: &Pull) -> Result<()> {
        if !self.authorize(actor, pull.base.repo, Need::PUSH)?.settings.allow_auto_merge {
            return Err(refusal("Auto merge is not allowed for this repository"));
        }
        Err(refusal(match self.merge_state(actor, pull)? {
            MergeState::Unknown => "Pull request is closed",
            MergeState::Draft => "Pull request is a draft",
            MergeState::Clean => "Pull request is in clean status",
            MergeState::Unstable => "Pull request is in unstable status",
            MergeState::Dirty if pull.draft => "Pull request is a draft",
            _ if !self.is_protected(pull.base.repo, &pull.base.branch) => {
                "Protected branch rules not configured for this branch"
            }
            _ if !self.is_open_to(actor, pull.base.repo, &pull.base.branch) => {
                "User is not authorized for this protected branch"
            }
            _ => return Ok(()),
        }))
    }

    /// Has a pull request merged as soon as the rules are met. A second request replaces the first.
    pub fn enable_auto_merge(
        &mut self,
        actor: &Actor,
        id: PullId,
        request: MergeRequest,
    ) -> Result<()> {
        let pull = self.pull_by_id(actor, id)?;
        self.authorize_auto_merge(actor, pull)?;
        self.check_merge(actor, pull, &request)?;
        if !self.rules_allow(pull, request.method) {
            return Err(Error::unprocessable(request.method.refusal()));
        }
        let issue = pull.issue;
        self.emit_on(actor, issue, IssueEvent::AutoMergeEnabled(request.method))?;
        let standing = AutoMerge {
            request: MergeRequest { sha: None, ..request },
            enabled_by: actor.signed_in()?,
            enabled_at: self.now(),
            actor: actor.clone(),
            since: self[issue].events.last().copied(),
        };
        self.auto_merges.insert(id, standing);
        Ok(())
    }

    /// Checks that auto-merge is on, and that the actor is the pull request's author or can push.
    pub fn authorize_auto_merge_end(&self, actor: &Actor, pull: &Pull) -> Result<()> {
        self.pull_to_moderate(actor, pull.id, self[pull.issue].author)?;
        let off = || Error::unprocessable("Can't disable auto-merge for this pull request.");
        self.auto_merge(pull).map(drop).ok_or_else(off)
    }

    /// Switches auto-merge off.
    pub fn disable_auto_merge(&mut self, actor: &Actor, id: PullId) -> Result<()> {
        self.authorize_auto_merge_end(actor, self.pull_by_id(actor, id)?)?;
        self.end_auto_merge(actor, id, AutoMergeEnd::Manual)
    }

    /// Merges the pull requests whose wait is over, and calls off the waits that have lost their ground.
    ///
    /// Nearly any change can end a wait, so whoever serves the world calls this after each one. A merge that fails
    /// is no fault of that change: it switches auto-merge off, as on GitHub.
    pub fn run_auto_merges(&mut self) {
        // One merge can end another's wait, and each step removes a request.
        while let Some((id, standing, end)) = self.next_auto_merge() {
            self.auto_merges.remove(&id);
            let Pull { base, number, merge, .. } = &self[id];
            if merge.is_some() || self.find(base.repo).is_err() {
                continue;
            }
            let (repo, number, AutoMerge { actor, request, .. }) = (base.repo, *number, standing);
            let end = end.or_else(|| {
                self.merge_pull(&actor, repo, number, request).err().map(|_| AutoMergeEnd::Refused)
            });
            if let Some(end) = end {
                // Recording fails only for an anonymous actor, who cannot have enabled it.
                let _ = self.end_auto_merge(&actor, id, end);
            }
        }
    }

    /// A request that is to be called off, with the reason, or that is ready.
    fn next_auto_merge(&self) -> Option<(PullId, AutoMerge, Option<AutoMergeEnd>)> {
        self.auto_merges.iter().find_map(|(id, standing)| {
            let end = self.lapse(&self[*id], standing);
            let is_ready = || {
                let state = self.merge_state(&standing.actor, &self[*id]);
                matches!(state, Ok(MergeState::Clean | MergeState::Unstable))
            };
            (end.is_some() || is_ready()).then(|| (*id, standing.clone(), end))
        })
    }

    fn lapse(&self, pull: &Pull, standing: &AutoMerge) -> Option<AutoMergeEnd> {
        let repo = pull.base.repo;
        if !self.find(repo).is_ok_and(|repo| repo.settings.allow_auto_merge) {
            return Some(AutoMergeEnd::Refused);
        }
        let events = self.issue_events(&self[pull.issue]).rev();
        events.take_while(|(event, _)| Some(event.id) > standing.since).find_map(|(event, what)| {
            match what {
                IssueEvent::Closed { .. } => Some(AutoMergeEnd::Closed),
                IssueEvent::ConvertedToDraft => Some(AutoMergeEnd::Draft),
                IssueEvent::BaseChanged { .. } => Some(AutoMergeEnd::BaseChanged),
                IssueEvent::Synchronized { .. } => {
                    let can_push = self.can(&Actor::of(event.actor), repo, Need::PUSH);
                    (!can_push).then_some(AutoMergeEnd::ForeignPush)
                }
                _ => None,
            }
        })
    }

    fn end_auto_merge(&mut self, actor: &Actor, id: PullId, end: AutoMergeEnd) -> Result<()> {
        self.auto_merges.remove(&id);
        self.emit_on(actor, self[id].issue, IssueEvent::AutoMergeDisabled(end))
    }
}

impl MergeMethod {
    /// GitHub's sentence where this method is not allowed.
    pub(crate) fn refusal(self) -> String {
        let what = match self {
            Self::Merge => "Merge commits",
            Self::Squash => "Squash merges",
            Self::Rebase => "Rebase merges",
        };
        format!("{what} are not allowed on this repository.")
    }
}

/// GitHub puts the field's name before the sentence.
fn refusal(reason: &str) -> Error {
    Error::unprocessable(format!("Pull request {reason}"))
}
