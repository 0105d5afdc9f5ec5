//! Locking conversations, pinning issues and comments, and hiding comments.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Comment, CommentId, Error, Issue, IssueEvent, IssueId, Level, Reactable,
    Repo, Result, Role, World,
};

const MAX_PINS: usize = 3;

/// The fact that only those who can push may comment and react.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Lock {
    /// Why, if that was said.
    pub reason: Option<LockReason>,
}

/// Why a conversation is locked. It serialises as REST spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LockReason {
    /// It strayed.
    #[serde(rename = "off-topic")]
    OffTopic,
    /// Tempers rose.
    #[serde(rename = "too heated")]
    TooHeated,
    /// It is settled.
    Resolved,
    /// It is spam.
    Spam,
}

/// The fact that an issue or a comment is shown first.
#[derive(Debug, Clone, Copy)]
pub struct Pin {
    /// Who pinned it.
    pub by: AccountId,
    /// When.
    pub at: Timestamp,
}

/// Why a comment is hidden.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is named as GitHub's menu names it")]
pub enum HideReason {
    Abuse,
    Duplicate,
    LowQuality,
    OffTopic,
    Outdated,
    Resolved,
    Spam,
}

impl HideReason {
    /// All of them.
    pub const ALL: [Self; 7] = [
        Self::Abuse,
        Self::Duplicate,
        Self::LowQuality,
        Self::OffTopic,
        Self::Outdated,
        Self::Resolved,
        Self::Spam,
    ];

    /// GitHub's `minimizedReason`.
    pub fn name(self) -> &'static str {
        ["abuse", "duplicate", "low-quality", "off-topic", "outdated", "resolved", "spam"]
            [self as usize]
    }
}

impl Repo {
    /// Its pinned issues, in the order in which they were pinned.
    pub fn pinned_issues(&self) -> &[IssueId] {
        &self.issues.pinned
    }
}

impl World {
    /// Locks an issue or a pull request, or with `None` unlocks it.
    pub fn set_lock(&mut self, actor: &Actor, id: IssueId, lock: Option<Lock>) -> Result<()> {
        // GitHub answers 403 here, where it hides most lacks of write access behind a 404.
        self.authorize_issue(actor, id, Role::Write).map_err(|refusal| match refusal {
            Error::Denied(_) => Error::Denied(Role::Admin),
            other => other,
        })?;
        if std::mem::replace(&mut self.db.issues[id].lock, lock) == lock {
            return Ok(());
        }
        self.emit_on(actor, id, lock.map_or(IssueEvent::Unlocked, IssueEvent::Locked))
    }

    /// Refuses to let the actor add to a locked conversation, unless they can push.
    pub(crate) fn check_unlocked(&self, actor: &Actor, issue: &Issue) -> Result<()> {
        if issue.lock.is_some()
            && !self.can(
                actor,
                issue.repo,
                self.issue_need(actor, issue.kind(), Role::Write, Level::Write),
            )
        {
            return Err(Error::Forbidden(
                "Unable to create comment because issue is locked.".into(),
            ));
        }
        Ok(())
    }

    /// Pins an issue to its repository, or unpins it.
    pub fn set_pinned(&mut self, actor: &Actor, id: IssueId, pinned: bool) -> Result<()> {
        let issue = self.authorize_issue(actor, id, Role::Write)?.proper()?;
        let repo = issue.repo;
        if issue.pin.is_some() == pinned {
            return Ok(());
        }
        if pinned && self[repo].issues.pinned.len() >= MAX_PINS {
            return Err(Error::unprocessable("Maximum 3 pinned issues per repository"));
        }
        self.db.issues[id].pin = pinned.then_some(Pin { by: actor.signed_in()?, at: self.now() });
        let pins = &mut self.db.repos[repo].issues.pinned;
        pins.retain(|other| *other != id);
        pins.extend(pinned.then_some(id));
        self.emit_on(actor, id, if pinned { IssueEvent::Pinned } else { IssueEvent::Unpinned })
    }

    /// The comment that is pinned to an issue.
    pub fn pinned_comment<'a>(&'a self, issue: &'a Issue) -> Option<&'a Comment> {
        self.comments(issue).find(|comment| comment.pin.is_some())
    }

    /// Pins a comment to its issue in place of any other, or unpins it.
    pub fn set_comment_pinned(&mut self, actor: &Actor, id: CommentId, pinned: bool) -> Result<()> {
        let issue = self.authorize_issue(actor, self.find(id)?.issue, Role::Triage)?.proper()?;
        let (current, issue) = (self.pinned_comment(issue).map(|comment| comment.id), issue.id);
        if (current == Some(id)) == pinned {
            return Ok(());
        }
        if let Some(current) = current {
            self.db.comments[current].pin = None;
            self.emit_on(actor, issue, IssueEvent::CommentUnpinned(current))?;
        }
        if pinned {
            self.db.comments[id].pin = Some(Pin { by: actor.signed_in()?, at: self.now() });
            self.emit_on(actor, issue, IssueEvent::CommentPinned(id))?;
        }
        Ok(())
    }

    /// Why a comment or a review is hidden, if it is.
    pub fn hidden(&self, subject: Reactable) -> Option<HideReason> {
        self.hidden.get(&subject).copied()
    }

    /// Hides a comment or a review for a reason, or with `None` shows it again.
    pub fn set_hidden(
        &mut self,
        actor: &Actor,
        subject: Reactable,
        reason: Option<HideReason>,
    ) -> Result<()> {
        self.authorize_hiding(actor, subject)?;
        self.hidden.remove(&subject);
        self.hidden.extend(reason.map(|reason| (subject, reason)));
        Ok(())
    }

    /// Checks that the actor may hide a part of a conversation: they wrote it, or they triage.
    pub fn authorize_hiding(&self, actor: &Actor, subject: Reactable) -> Result<()> {
        self.reactable_repo(actor, subject)?;
        let (issue, author) = match subject {
            Reactable::Comment(id) => (self[id].issue, self[id].author),
            Reactable::Review(id) => (self[self[id].pull].issue, self[id].author),
            Reactable::ReviewComment(id) => (self[self[id].pull].issue, self[id].author),
            _ => return Err(Error::NotFound),
        };
        let role = if actor.account == Some(author) { Role::Read } else { Role::Triage };
        self.authorize_issue(actor, issue, role).map(drop)
    }
}
