//! Notifications. They are read off each issue's events; only what a user did with a thread is stored.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, CommentId, Error, Event, EventId, Issue, IssueEvent, IssueId, RepoId, Result,
    ReviewCommentId, Subscription, World, references,
};

/// What a user has been told about one issue or pull request.
#[derive(Debug, Clone, Copy)]
pub struct Notification {
    /// What it is about. The thread has the same id.
    pub issue: IssueId,
    /// Why they were told.
    pub reason: NotificationReason,
    /// Whether anything came since they last read it.
    pub unread: bool,
    /// The last comment that they were told of.
    pub comment: Option<Remark>,
    /// When they were last told.
    pub updated_at: Timestamp,
    /// When they last read it.
    pub last_read_at: Option<Timestamp>,
    event: EventId,
}

/// A comment of either kind.
#[derive(Debug, Clone, Copy)]
pub enum Remark {
    /// In the conversation.
    Comment(CommentId),
    /// On the diff.
    Review(ReviewCommentId),
}

/// Why a user hears of a thread.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum NotificationReason {
    /// They were assigned.
    Assign,
    /// They opened it.
    Author,
    /// They commented.
    Comment,
    /// They subscribed to the thread.
    Manual,
    /// They were mentioned. No later reason replaces this one.
    Mention,
    /// They, or a team of theirs, were asked for a review.
    ReviewRequested,
    /// They closed, reopened or merged it.
    StateChange,
    /// They watch the repository.
    Subscribed,
    /// A team of theirs was mentioned.
    TeamMention,
}

/// What a user did with a thread. Each id is that of the last event that it applies to.
#[derive(Debug, Clone, Default)]
pub(crate) struct ThreadMarks {
    read: Option<(EventId, Timestamp)>,
    done: Option<EventId>,
    /// Each choice holds for the events from its id on. None unsubscribes.
    choices: Vec<(EventId, Option<Subscription>)>,
}

/// A user's standing in a thread, as its events go by.
#[derive(Default)]
struct Follower {
    reason: Option<(NotificationReason, Timestamp)>,
    choice: Option<Option<Subscription>>,
    told: Option<Notification>,
}

impl Follower {
    fn choose(&mut self, choice: Option<Subscription>) {
        self.choice = Some(choice);
        let manual =
            choice.filter(|it| !it.ignored).map(|it| (NotificationReason::Manual, it.created_at));
        self.reason = manual;
    }
}

impl World {
    /// The actor's threads that are not done, the latest first.
    pub fn notifications(&self, actor: &Actor) -> Result<Vec<Notification>> {
        let user = self.notified(actor)?;
        let visible = self
            .db
            .issues
            .iter()
            .filter(|it| self.probe(|| self.issue_by_id(actor, it.id).is_ok()));
        let mut threads: Vec<_> =
            visible.filter_map(|issue| self.follow(user, issue).told).collect();
        threads.retain(|it| {
            self.thread_marks.get(&(user, it.issue)).is_none_or(|marks| marks.done < Some(it.event))
        });
        threads.sort_by_key(|thread| std::cmp::Reverse(thread.event));
        Ok(threads)
    }

    /// One of the actor's threads.
    pub fn notification(&self, actor: &Actor, issue: IssueId) -> Result<Notification> {
        let user = self.notified(actor)?;
        self.follow(user, self.issue_by_id(actor, issue)?).told.ok_or(Error::NotFound)
    }

    /// Marks a thread as read. One that is done also leaves the list until more happens.
    pub fn read_notification(&mut self, actor: &Actor, issue: IssueId, done: bool) -> Result<()> {
        let (event, now) = (self.notification(actor, issue)?.event, self.now());
        let marks = self.thread_marks.entry((actor.signed_in()?, issue)).or_default();
        marks.read = Some((event, now));
        marks.done = marks.done.max(done.then_some(event));
        Ok(())
    }

    /// Marks as read the threads, in one repository or in all, that have not changed after `until`.
    pub fn read_notifications(
        &mut self,
        actor: &Actor,
        repo: Option<RepoId>,
        until: Option<Timestamp>,
    ) -> Result<()> {
        for thread in self.notifications(actor)? {
            if thread.unread
                && repo.is_none_or(|repo| self[thread.issue].repo == repo)
                && until.is_none_or(|until| thread.updated_at <= until)
            {
                self.read_notification(actor, thread.issue, false)?;
            }
        }
        Ok(())
    }

    /// How the actor follows a thread, by choice or by taking part in it, and why.
    pub fn thread_subscription(
        &self,
        actor: &Actor,
        issue: IssueId,
    ) -> Result<(Subscription, Option<NotificationReason>)> {
        self.notification(actor, issue)?;
        let Follower { reason, choice, .. } = self.follow(actor.signed_in()?, &self[issue]);
        let implied = reason.map(|(_, created_at)| Subscription { ignored: false, created_at });
        Ok((choice.flatten().or(implied).ok_or(Error::NotFound)?, reason.map(|(reason, _)| reason)))
    }

    /// Follows or ignores a thread. With neither, the actor hears no more until they take part again.
    pub fn subscribe_to_thread(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        ignored: Option<bool>,
    ) -> Result<()> {
        self.notification(actor, issue)?;
        let choice = ignored.map(|ignored| Subscription { ignored, created_at: self.now() });
        let from = self.db.events.next_id();
        self.thread_marks
            .entry((actor.signed_in()?, issue))
            .or_default()
            .choices
            .push((from, choice));
        Ok(())
    }

    /// GitHub lets only classic tokens at notifications.
    fn notified(&self, actor: &Actor) -> Result<AccountId> {
        let user = self.acting_user(actor)?;
        if actor.token.is_some_and(|token| self[token].permissions.is_some()) {
            return Err(self.beyond_token(actor));
        }
        Ok(user)
    }

    fn follow(&self, user: AccountId, issue: &Issue) -> Follower {
        let marks = self.thread_marks.get(&(user, issue.id)).cloned().unwrap_or_default();
        let watch = self[issue.repo].subscriptions.get(&user);
        let mut choices = marks.choices.into_iter().peekable();
        let (mut follower, mut comment) = (Follower::default(), None);
        for (event, what) in self.issue_events(issue) {
            while let Some((_, choice)) = choices.next_if(|(from, _)| *from <= event.id) {
                follower.choose(choice);
            }
            let watch = watch.filter(|watch| watch.created_at <= event.at);
            if follower.choice.flatten().or(watch.copied()).is_some_and(|it| it.ignored) {
                continue;
            }
            let before = follower.reason.map(|(reason, _)| reason);
            let drawn_in = self.draws_in(user, issue, event, what);
            let stays = before == Some(NotificationReason::Mention)
                || (event.actor == user && before.is_some());
            if let Some(reason) = drawn_in.filter(|_| !stays) {
                follower.reason = Some((reason, event.at));
            }
            let watches = watch.is_some() && follower.choice.is_none();
            let reason = follower.reason.map(|(reason, _)| reason);
            let reason = reason.or(watches.then_some(NotificationReason::Subscribed));
            let Some(reason) =
                reason.filter(|_| event.actor != user && (drawn_in.is_some() || is_news(what)))
            else {
                continue;
            };
            comment = match what {
                IssueEvent::Commented(id) if self.find(*id).is_ok() => Some(Remark::Comment(*id)),
                IssueEvent::ReviewCommented(id) if self.find(*id).is_ok() => {
                    Some(Remark::Review(*id))
                }
                _ => comment,
            };
            follower.told = Some(Notification {
                issue: issue.id,
                reason,
                unread: marks.read.is_none_or(|(read, _)| read < event.id),
                comment,
                updated_at: event.at,
                last_read_at: marks.read.map(|(_, at)| at),
                event: event.id,
            });
        }
        choices.for_each(|(_, choice)| follower.choose(choice));
        follower
    }

    /// The reason for which an event makes a user take part in its thread.
    fn draws_in(
        &self,
        user: AccountId,
        issue: &Issue,
        event: &Event,
        what: &IssueEvent,
    ) -> Option<NotificationReason> {
        use NotificationReason as Reason;
        let (own, text) = match what {
            IssueEvent::Assigned(who) => return (*who == user).then_some(Reason::Assign),
            IssueEvent::ReviewRequested(reviewer) => {
                return self.speaks_for(user, *reviewer).then_some(Reason::ReviewRequested);
            }
            IssueEvent::Opened => (Reason::Author, issue.body.as_deref().unwrap_or_default()),
            IssueEvent::Commented(id) => (Reason::Comment, &*self[*id].body),
            IssueEvent::Reviewed(id) => (Reason::Comment, &*self[*id].body),
            IssueEvent::ReviewCommented(id) => (Reason::Comment, &*self[*id].body),
            IssueEvent::Closed { .. } | IssueEvent::Reopened => (Reason::StateChange, ""),
            _ => return None,
        };
        if event.actor == user {
            return Some(own);
        }
        if references::mentions(text, &self[user].login) {
            return Some(Reason::Mention);
        }
        let mut teams = self.teams_in(self[issue.repo].owner).filter(|team| team.settings.notifies);
        teams
            .any(|team| self.is_in_team(user, team.id) && self.mentions_team(text, team.id))
            .then_some(Reason::TeamMention)
    }
}

/// Whether everybody who follows the thread hears of it.
fn is_news(what: &IssueEvent) -> bool {
    matches!(
        what,
        IssueEvent::Opened
            | IssueEvent::Commented(_)
            | IssueEvent::Closed { .. }
            | IssueEvent::Reopened
            | IssueEvent::Reviewed(_)
            | IssueEvent::ReviewCommented(_)
            | IssueEvent::Synchronized { .. }
    )
}
