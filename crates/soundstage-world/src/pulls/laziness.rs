//! Mergeability that is not known at first, as on GitHub. It is off until a fault asks for it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Actor, MergeState, Mergeability, Pull, PullId, Result, Sha, World};

/// A pull request with its base and head at these commits.
type Position = (PullId, Sha, Sha);

pub(crate) struct Laziness {
    times: u32,
    looks: HashMap<Position, u32>,
    /// What the running read has been told is unknown.
    unknown: RefCell<HashSet<Position>>,
    fired: Arc<AtomicU64>,
}

impl World {
    /// Makes mergeability unknown to the first `times` reads after a head or base moves. `fired` counts those reads.
    pub fn delay_mergeability(&mut self, times: u32, fired: Arc<AtomicU64>) {
        self.laziness =
            Some(Laziness { times, looks: HashMap::new(), unknown: RefCell::default(), fired });
    }

    /// Makes mergeability known at once.
    pub fn end_lazy_mergeability(&mut self) {
        self.laziness = None;
    }

    /// Runs a client's request. A read is one look at each pull request whose mergeability it asks for,
    /// however often it asks. A write's answer and a webhook's payload are not looks.
    pub fn as_request<T>(&mut self, is_read: bool, answer: impl FnOnce(&mut World) -> T) -> T {
        if let Some(laziness) = &mut self.laziness {
            laziness.unknown.get_mut().clear();
        }
        let answered = answer(self);
        if let Some(laziness) = self.laziness.as_mut().filter(|_| is_read) {
            let unknown = laziness.unknown.take();
            laziness.fired.fetch_add(u64::from(!unknown.is_empty()), Ordering::Relaxed);
            for position in unknown {
                *laziness.looks.entry(position).or_default() += 1;
            }
        }
        answered
    }

    /// Whether clients are told that GitHub has yet to try the merge. The rules always know.
    pub fn is_mergeability_pending(&self, pull: &Pull) -> bool {
        let Some((laziness, position)) = self.pending(pull) else { return false };
        laziness.unknown.borrow_mut().insert(position);
        true
    }

    fn pending(&self, pull: &Pull) -> Option<(&Laziness, Position)> {
        let laziness = self.laziness.as_ref().filter(|_| self[pull.issue].is_open())?;
        let base = self[pull.base.repo].git.branch(&pull.base.branch)?;
        let position = (pull.id, base, pull.head.sha);
        let is_pending = laziness.looks.get(&position).is_none_or(|looks| *looks < laziness.times);
        is_pending.then_some((laziness, position))
    }

    /// [`World::mergeability`], as far as GitHub has got. A list shows it, and is no look.
    pub fn listed_mergeability(&self, pull: &Pull) -> Result<Mergeability> {
        self.pending(pull).map_or_else(|| self.mergeability(pull), |_| Ok(Mergeability::Unknown))
    }

    /// [`World::mergeability`], as clients are told it.
    pub fn shown_mergeability(&self, pull: &Pull) -> Result<Mergeability> {
        if self.is_mergeability_pending(pull) {
            return Ok(Mergeability::Unknown);
        }
        self.mergeability(pull)
    }

    /// [`World::merge_state`], as clients are told it.
    pub fn shown_merge_state(&self, actor: &Actor, pull: &Pull) -> Result<MergeState> {
        if self.is_mergeability_pending(pull) {
            return Ok(MergeState::Unknown);
        }
        self.merge_state(actor, pull)
    }
}
