//! A repository's issues by number, kept for each kind and state so that a page costs the same however many there are.

use std::collections::{BTreeMap, BTreeSet};

use crate::{AccountId, Issue, IssueId, IssueKind, MilestoneId, State};

#[derive(Default)]
pub(crate) struct IssueIndex {
    /// By kind, then by state. Position 0 stands for any.
    lists: [[BTreeMap<u64, IssueId>; 3]; 3],
    pub(crate) last_number: u64,
    /// The authors of merged pull requests.
    pub(crate) contributors: BTreeSet<AccountId>,
    /// The issues that were deleted or transferred, by the number that they had.
    pub(crate) departed: BTreeMap<u64, IssueId>,
    pub(crate) pinned: Vec<IssueId>,
    /// In order of number, deleted ones too.
    pub(crate) milestones: Vec<MilestoneId>,
}

impl IssueIndex {
    pub(crate) fn take_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    pub(crate) fn get(&self, number: u64) -> Option<IssueId> {
        self.select(None, None).get(&number).copied()
    }

    pub(crate) fn select(
        &self,
        kind: Option<IssueKind>,
        state: Option<State>,
    ) -> &BTreeMap<u64, IssueId> {
        &self.lists[kind.map_or(0, |kind| kind as usize + 1)]
            [state.map_or(0, |state| state as usize + 1)]
    }

    /// Takes an issue out of every list, and remembers that it was here.
    pub(crate) fn withdraw(&mut self, issue: &Issue) {
        for list in self.lists.iter_mut().flatten() {
            list.remove(&issue.number);
        }
        self.pinned.retain(|id| *id != issue.id);
        self.departed.insert(issue.number, issue.id);
    }

    /// Puts an issue in the lists that fit its present state, and takes it out of the others.
    pub(crate) fn file(&mut self, issue: &Issue) {
        for (kind, lists) in self.lists.iter_mut().enumerate() {
            let is_kind = kind == 0 || kind == issue.kind() as usize + 1;
            for (state, list) in lists.iter_mut().enumerate() {
                if is_kind && (state == 0 || state == issue.state as usize + 1) {
                    list.insert(issue.number, issue.id);
                } else {
                    list.remove(&issue.number);
                }
            }
        }
    }
}
