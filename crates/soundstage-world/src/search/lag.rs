//! An index that trails the writes, as GitHub's does. It is off until a fault asks for it.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use jiff::Timestamp;

use crate::{
    DiscussionId, EventId, EventKind, IssueId, LabelId, Repo, RepoId, Sha, World, branch_ref,
};

pub(crate) struct SearchLag {
    delay: Duration,
    pub(super) first: FirstLate,
    /// Whether the running search has left something out.
    has_hidden: Cell<bool>,
    stale_searches: Arc<AtomicU64>,
}

/// The first row of each kind that is made under the lag. The clock's whole seconds could not tell.
pub(crate) struct FirstLate {
    pub(super) issue: IssueId,
    pub(super) discussion: DiscussionId,
    pub(super) label: LabelId,
    pub(super) repo: RepoId,
    event: EventId,
}

impl World {
    /// Makes search find what is made from here on only after `delay`. `fired` counts the searches that missed something.
    pub fn lag_search(&mut self, delay: Duration, fired: Arc<AtomicU64>) {
        let first = FirstLate {
            issue: self.db.issues.next_id(),
            discussion: self.db.discussions.next_id(),
            label: self.db.labels.next_id(),
            repo: self.db.repos.next_id(),
            event: self.db.events.next_id(),
        };
        self.search_lag =
            Some(SearchLag { delay, first, has_hidden: Cell::new(false), stale_searches: fired });
    }

    /// Makes search find everything at once.
    pub fn end_search_lag(&mut self) {
        self.search_lag = None;
    }

    /// The default branch's head, as far as the index has got.
    pub(super) fn indexed_head(&self, repo: &Repo) -> Option<Sha> {
        let Some(lag) = &self.search_lag else { return repo.head() };
        let branch = branch_ref(&repo.settings.default_branch);
        let mut events = self.db.events.iter_from(lag.first.event).filter(|it| it.repo == repo.id);
        let before = events.find_map(|event| match &event.kind {
            EventKind::RefUpdated { update, .. }
                if update.name == branch && lag.hides(event.at, self.now()) =>
            {
                Some(update.old)
            }
            _ => None,
        });
        before.unwrap_or_else(|| repo.head())
    }
}

impl SearchLag {
    pub(super) fn start_search(&self) {
        self.has_hidden.set(false);
    }

    /// Whether a late row is still missing from the index. If so, the running search counts as stale.
    pub(super) fn hides(&self, made: Timestamp, now: Timestamp) -> bool {
        let hidden = made.checked_add(self.delay).map_or(true, |indexed| now < indexed);
        if hidden && !self.has_hidden.replace(true) {
            self.stale_searches.fetch_add(1, Ordering::Relaxed);
        }
        hidden
    }
}
