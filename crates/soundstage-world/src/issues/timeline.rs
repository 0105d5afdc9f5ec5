//! What an issue's page shows, in order.

use jiff::Timestamp;

use crate::{
    Actor, Error, Event, EventId, EventKind, Issue, IssueEvent, IssueId, Need, Permission, RepoId,
    Result, Sha, World,
};

/// One entry of a timeline.
#[derive(Debug, Clone, Copy)]
pub enum TimelineItem<'a> {
    /// Something that happened.
    Event(Happening<'a>),
    /// One of a pull request's commits, and the event that brought it.
    Commit(Sha, &'a Event),
}

impl TimelineItem<'_> {
    /// When it joined the timeline.
    pub fn at(&self) -> Timestamp {
        match self {
            Self::Event(Happening { event, .. }) | Self::Commit(_, event) => event.at,
        }
    }
}

/// An event on an issue or a pull request.
#[derive(Debug, Clone, Copy)]
pub struct Happening<'a> {
    /// Who and when.
    pub event: &'a Event,
    /// On what.
    pub issue: &'a Issue,
    /// What happened.
    pub what: &'a IssueEvent,
}

impl World {
    /// The event with this id, if it is on an issue and the actor can see all that it names.
    pub fn happening(&self, actor: &Actor, id: EventId) -> Result<Happening<'_>> {
        let event = self.find(id)?;
        match &event.kind {
            EventKind::Issue(issue, what) if self.shows(actor, what) => {
                Ok(Happening { event, issue: self.issue_by_id(actor, *issue)?, what })
            }
            _ => Err(Error::NotFound),
        }
    }

    /// The events on all of a repository's issues and pull requests, newest first.
    pub fn repo_happenings(
        &self,
        actor: &Actor,
        repo: RepoId,
    ) -> Result<impl Iterator<Item = Happening<'_>>> {
        self.authorize(actor, repo, self.issues_or_pulls(actor, Need::read(Permission::Issues)))?;
        let all =
            self.db.events.iter().rev().filter_map(|event| self.happening(actor, event.id).ok());
        Ok(all.filter(move |it| it.issue.repo == repo))
    }

    /// An issue's events that the actor can see, oldest first, with a pull request's commits where they were pushed.
    pub fn timeline<'a>(
        &'a self,
        actor: &Actor,
        issue: &'a Issue,
    ) -> Result<Vec<TimelineItem<'a>>> {
        let mut commits =
            issue.pull.map(|pull| self.pull_commits(&self[pull])).transpose()?.unwrap_or_default();
        let pushes = self.issue_events(issue).filter_map(|(_, what)| match what {
            IssueEvent::Synchronized { before, .. } => Some(*before),
            _ => None,
        });
        // Each push replaces the head that the opening or the push before it left.
        let mut heads = pushes.map(Some).chain([None]);
        let mut items = Vec::new();
        for (event, what) in self.issue_events(issue) {
            if matches!(what, IssueEvent::Opened | IssueEvent::Synchronized { .. }) {
                let (head, git) = (heads.next().flatten(), &self[issue.repo].git);
                let brought =
                    commits.extract_if(.., |sha| head.is_none_or(|head| git.contains(head, *sha)));
                items.extend(brought.map(|sha| TimelineItem::Commit(sha, event)));
            }
            if self.shows(actor, what) {
                items.push(TimelineItem::Event(Happening { event, issue, what }));
            }
        }
        Ok(items)
    }

    /// The issues that a pull request is connected to by its branch, or the pull requests connected to an issue.
    pub(crate) fn connected<'a>(&'a self, issue: &'a Issue) -> impl Iterator<Item = IssueId> {
        self.issue_events(issue).filter_map(|(_, what)| match what {
            IssueEvent::Connected(other) => Some(*other),
            _ => None,
        })
    }

    /// Whether an event names nothing that is deleted or hidden from the actor.
    fn shows(&self, actor: &Actor, what: &IssueEvent) -> bool {
        match what {
            IssueEvent::Commented(comment) => self.find(*comment).is_ok(),
            IssueEvent::Referenced(repo, _) => self.git(actor, *repo).is_ok(),
            IssueEvent::Connected(other)
            | IssueEvent::CrossReferenced(other)
            | IssueEvent::MarkedAsDuplicate(other)
            | IssueEvent::UnmarkedAsDuplicate(other)
            | IssueEvent::Related(_, other)
            | IssueEvent::Unrelated(_, other) => {
                self.probe(|| self.issue_by_id(actor, *other).is_ok())
            }
            _ => true,
        }
    }
}
