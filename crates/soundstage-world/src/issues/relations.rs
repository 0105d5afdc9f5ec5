//! Ties between issues: sub-issues, dependencies and duplicates.

use std::iter::successors;

use crate::{Actor, Error, Issue, IssueEvent, IssueId, RepoId, Result, Role, World};

const MAX_SUB_ISSUES: usize = 100;
const MAX_LEVELS: usize = 8;
const MAX_DEPENDENCIES: usize = 50;

/// What another issue is to this one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    /// A part of it.
    SubIssue,
    /// What it is a part of.
    Parent,
    /// What must be done first.
    BlockedBy,
    /// What waits for it.
    Blocking,
    /// What has to do with it, in no particular way.
    RelatesTo,
}

impl Relation {
    pub(super) const ALL: [Self; 5] =
        [Self::SubIssue, Self::Parent, Self::BlockedBy, Self::Blocking, Self::RelatesTo];

    fn inverse(self) -> Self {
        match self {
            Self::SubIssue => Self::Parent,
            Self::Parent => Self::SubIssue,
            Self::BlockedBy => Self::Blocking,
            Self::Blocking => Self::BlockedBy,
            Self::RelatesTo => Self::RelatesTo,
        }
    }
}

/// Where a sub-issue goes among its siblings.
#[derive(Debug, Clone, Copy)]
pub enum Placement {
    /// Just after this one.
    After(IssueId),
    /// Just before this one.
    Before(IssueId),
}

impl Placement {
    /// Reads a request that must name exactly one neighbour.
    pub fn one_of(after: Option<IssueId>, before: Option<IssueId>) -> Result<Self> {
        let placement = after.map(Self::After).xor(before.map(Self::Before));
        placement.ok_or_else(|| refusal("Exactly one of after_id and before_id must be provided"))
    }
}

impl Issue {
    fn ties(&self, relation: Relation) -> &[IssueId] {
        &self.relations[relation as usize]
    }
}

fn refusal(message: &str) -> Error {
    Error::custom("Issue", None, message)
}

impl World {
    /// The issues in a relation to `issue` that the actor can see: sub-issues by priority, others as they were added.
    pub fn related(&self, actor: &Actor, issue: &Issue, relation: Relation) -> Vec<&Issue> {
        issue
            .ties(relation)
            .iter()
            .filter_map(|id| self.probe(|| self.issue_by_id(actor, *id).ok()))
            .collect()
    }

    /// An issue's parent, if the actor can see it.
    pub fn parent_issue(&self, actor: &Actor, issue: &Issue) -> Option<&Issue> {
        self.related(actor, issue, Relation::Parent).pop()
    }

    /// How many issues are in a relation to `issue`, seen or not, and how many of those are open.
    pub fn count_related(&self, issue: &Issue, relation: Relation) -> (usize, usize) {
        let ids = issue.ties(relation);
        (ids.len(), ids.iter().filter(|id| self[**id].is_open()).count())
    }

    /// Makes `child` the last sub-issue of `parent`. If it has a parent, that takes `replace_parent`.
    pub fn add_sub_issue(
        &mut self,
        actor: &Actor,
        parent: IssueId,
        child: IssueId,
        replace_parent: bool,
    ) -> Result<()> {
        self.authorize_issue(actor, parent, Role::Triage)?;
        let sub_issue = self.issue_by_id(actor, child)?;
        let earlier = sub_issue.ties(Relation::Parent).first().copied();
        if sub_issue.pull.is_some() {
            return Err(refusal("Sub issue may only be an issue"));
        }
        if earlier == Some(parent) {
            return Err(refusal("Issue may not contain duplicate sub-issues"));
        }
        if earlier.is_some() && !replace_parent {
            return Err(refusal("Sub issue may only have one parent"));
        }
        if self.lineage(parent).any(|ancestor| ancestor == child) {
            return Err(refusal("Sub issue may not create a circular dependency"));
        }
        self.check_parent(actor, parent, sub_issue.repo, self.height(child))?;
        if let Some(earlier) = earlier {
            self.set_tie(actor, earlier, Relation::SubIssue, child, false)?;
        }
        self.set_tie(actor, parent, Relation::SubIssue, child, true)
    }

    /// Checks that `parent` can take a tree of `height` levels whose root is in `repo`.
    pub(super) fn check_parent(
        &self,
        actor: &Actor,
        parent: IssueId,
        repo: RepoId,
        height: usize,
    ) -> Result<()> {
        let issue = self.authorize_issue(actor, parent, Role::Triage)?;
        let fault = if issue.pull.is_some() {
            "Parent may only be an issue"
        } else if self[issue.repo].owner != self[repo].owner {
            "Sub issue must have the same owner as the parent"
        } else if issue.ties(Relation::SubIssue).len() >= MAX_SUB_ISSUES {
            "Parent cannot have more than 100 sub-issues"
        } else if self.lineage(parent).count() + height > MAX_LEVELS {
            "You can't add more than 7 layers of sub-issues"
        } else {
            return Ok(());
        };
        Err(refusal(fault))
    }

    /// Moves a sub-issue among its siblings.
    pub fn reprioritize_sub_issue(
        &mut self,
        actor: &Actor,
        parent: IssueId,
        child: IssueId,
        placement: Placement,
    ) -> Result<()> {
        let mut order =
            self.authorize_issue(actor, parent, Role::Triage)?.ties(Relation::SubIssue).to_vec();
        let position = |order: &[IssueId], id| {
            order
                .iter()
                .position(|it| *it == id)
                .ok_or_else(|| refusal("The issue is not a sub-issue of the parent"))
        };
        order.remove(position(&order, child)?);
        let place = match placement {
            Placement::After(sibling) => position(&order, sibling)? + 1,
            Placement::Before(sibling) => position(&order, sibling)?,
        };
        order.insert(place, child);
        self.db.issues[parent].relations[Relation::SubIssue as usize] = order;
        Ok(())
    }

    /// Records that `other` blocks `issue`, is blocked by it or relates to it.
    pub fn relate(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        relation: Relation,
        other: IssueId,
    ) -> Result<()> {
        match relation {
            Relation::SubIssue => return self.add_sub_issue(actor, issue, other, false),
            Relation::Parent => return self.add_sub_issue(actor, other, issue, false),
            Relation::BlockedBy | Relation::Blocking | Relation::RelatesTo => {}
        }
        let ours = self.authorize_issue(actor, issue, Role::Triage)?.proper()?.ties(relation);
        let theirs = self.issue_by_id(actor, other)?.proper()?.ties(relation.inverse());
        let fault = if issue == other {
            "Target issue cannot be the same as the source issue"
        } else if ours.contains(&other) {
            "Target issue has already been taken"
        } else if self[other].ties(relation).contains(&issue) {
            "This dependency would create a cycle where the target is already blocked by the source"
        } else if relation != Relation::RelatesTo
            && ours.len().max(theirs.len()) >= MAX_DEPENDENCIES
        {
            "Issues cannot have more than 50 dependencies of one kind"
        } else {
            return self.set_tie(actor, issue, relation, other, true);
        };
        Err(refusal(fault))
    }

    /// Ends a relation that `other` has to `issue`.
    pub fn unrelate(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        relation: Relation,
        other: IssueId,
    ) -> Result<()> {
        if !self.authorize_issue(actor, issue, Role::Triage)?.ties(relation).contains(&other) {
            return Err(Error::NotFound);
        }
        self.set_tie(actor, issue, relation, other, false)
    }

    /// Ends every relation of an issue.
    pub(super) fn sever(&mut self, actor: &Actor, issue: IssueId) -> Result<()> {
        for relation in Relation::ALL {
            for other in self[issue].ties(relation).to_vec() {
                self.set_tie(actor, issue, relation, other, false)?;
            }
        }
        Ok(())
    }

    /// Withdraws the claim that `duplicate` repeats `canonical`.
    pub fn unmark_duplicate(
        &mut self,
        actor: &Actor,
        duplicate: IssueId,
        canonical: IssueId,
    ) -> Result<()> {
        if self.authorize_issue(actor, duplicate, Role::Triage)?.duplicate_of != Some(canonical) {
            return Err(refusal("The issue is not marked as a duplicate of that issue"));
        }
        self.apply_duplicate(actor, duplicate, None)
    }

    pub(super) fn apply_duplicate(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        to: Option<IssueId>,
    ) -> Result<()> {
        let from = std::mem::replace(&mut self.db.issues[issue].duplicate_of, to);
        let events =
            [from.map(IssueEvent::UnmarkedAsDuplicate), to.map(IssueEvent::MarkedAsDuplicate)];
        events
            .into_iter()
            .flatten()
            .filter(|_| from != to)
            .try_for_each(|event| self.emit_on(actor, issue, event))
    }

    /// Makes or breaks a tie, at both its ends.
    pub(super) fn set_tie(
        &mut self,
        actor: &Actor,
        issue: IssueId,
        relation: Relation,
        other: IssueId,
        tied: bool,
    ) -> Result<()> {
        for (issue, relation, other) in
            [(issue, relation, other), (other, relation.inverse(), issue)]
        {
            let ties = &mut self.db.issues[issue].relations[relation as usize];
            ties.retain(|it| *it != other);
            ties.extend(tied.then_some(other));
            let event = if tied { IssueEvent::Related } else { IssueEvent::Unrelated };
            self.emit_on(actor, issue, event(relation, other))?;
        }
        Ok(())
    }

    /// An issue and its ancestors.
    fn lineage(&self, issue: IssueId) -> impl Iterator<Item = IssueId> {
        successors(Some(issue), |id| self[*id].ties(Relation::Parent).first().copied())
    }

    fn height(&self, issue: IssueId) -> usize {
        1 + self[issue]
            .ties(Relation::SubIssue)
            .iter()
            .map(|id| self.height(*id))
            .max()
            .unwrap_or(0)
    }
}
