//! An issue's labels, assignees, milestone and type.

use std::collections::BTreeMap;

use crate::{
    AccountId, Actor, Error, FieldCode, IssueEvent, IssueId, IssueKind, IssueTemplate, IssueTypeId,
    IssueUpdate, LabelFields, Level, MilestoneId, RepoId, Result, Role, World,
};

const MAX_ASSIGNEES: usize = 10;

/// What to do with the items given for a list.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ListChange {
    /// Add those that it lacks.
    Add,
    /// Remove those that it has.
    Remove,
    /// Make them the whole list.
    Replace,
}

impl ListChange {
    /// Changes `list`, and returns the items that left it and those that joined it.
    pub(crate) fn apply<T: Copy + PartialEq>(
        self,
        list: &mut Vec<T>,
        given: &[T],
    ) -> (Vec<T>, Vec<T>) {
        let leaves = |item: &mut T| match self {
            Self::Add => false,
            Self::Remove => given.contains(item),
            Self::Replace => !given.contains(item),
        };
        let removed = list.extract_if(.., leaves).collect();
        let kept = list.len();
        for item in given {
            if self != Self::Remove && !list.contains(item) {
                list.push(*item);
            }
        }
        (removed, list[kept..].to_vec())
    }
}

pub(crate) fn check_labels(names: &[String]) -> Result<()> {
    if names.len() > 100 {
        return Err(Error::custom(
            "Issue",
            Some("labels"),
            "Issues cannot have more than 100 labels",
        ));
    }
    names.iter().try_for_each(|name| LabelFields::named(name).check())
}

/// The checked part of an update that takes the right to triage. What is none stays as it is.
#[derive(Default)]
pub(super) struct Triage {
    labels: Option<Vec<String>>,
    assignees: Option<Vec<AccountId>>,
    milestone: Option<Option<MilestoneId>>,
    issue_type: Option<Option<IssueTypeId>>,
}

impl Triage {
    /// Adds what a template gives a new issue.
    pub(super) fn extend(&mut self, world: &World, template: IssueTemplate) {
        self.labels
            .get_or_insert_default()
            .extend(template.labels.iter().map(|id| world[*id].name.clone()));
        let assignees = self.assignees.get_or_insert_default();
        ListChange::Add.apply(assignees, &template.assignees);
        assignees.truncate(MAX_ASSIGNEES);
        self.issue_type = Some(self.issue_type.flatten().or(template.issue_type));
    }
}

impl World {
    /// As on GitHub, it all is dropped in silence if the actor may not triage.
    pub(super) fn check_triage(
        &self,
        actor: &Actor,
        repo: RepoId,
        kind: IssueKind,
        update: &IssueUpdate,
    ) -> Result<Triage> {
        if !self.can(actor, repo, self.issue_need(actor, kind, Role::Triage, Level::Write)) {
            return Ok(Triage::default());
        }
        check_labels(update.labels.as_deref().unwrap_or_default())?;
        let issue_type = update.issue_type.as_ref().filter(|_| kind == IssueKind::Issue);
        Ok(Triage {
            labels: update.labels.clone(),
            assignees: update
                .assignees
                .as_ref()
                .map(|logins| self.check_assignees(repo, logins))
                .transpose()?,
            milestone: update
                .milestone
                .map(|number| self.check_milestone(repo, number))
                .transpose()?,
            issue_type: issue_type
                .map(|name| self.check_issue_type(repo, name.as_deref()))
                .transpose()?,
        })
    }

    pub(super) fn apply_triage(
        &mut self,
        actor: &Actor,
        id: IssueId,
        triage: Triage,
    ) -> Result<()> {
        if let Some(labels) = triage.labels {
            self.apply_labels(actor, id, ListChange::Replace, &labels)?;
        }
        if let Some(assignees) = triage.assignees {
            self.apply_assignees(actor, id, ListChange::Replace, &assignees)?;
        }
        if let Some(milestone) = triage.milestone {
            self.apply_milestone(actor, id, milestone)?;
        }
        triage.issue_type.map_or(Ok(()), |issue_type| self.apply_issue_type(actor, id, issue_type))
    }

    /// Adds, removes or replaces an issue's labels, by name. Adding an unknown label creates it.
    pub fn change_labels(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        change: ListChange,
        names: &[String],
    ) -> Result<IssueId> {
        let id = self.issue_to_change(actor, repo, number, Role::Triage)?.id;
        check_labels(names)?;
        if change == ListChange::Add {
            let carried = self[id].labels.iter().map(|label| &self[*label].name);
            let all: BTreeMap<_, _> = carried
                .chain(names)
                .map(|name| (name.trim().to_lowercase(), name.clone()))
                .collect();
            check_labels(&all.into_values().collect::<Vec<_>>())?;
        }
        self.apply_labels(actor, id, change, names)?;
        Ok(id)
    }

    /// Takes one label off an issue, which must carry it.
    pub fn remove_label(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        name: &str,
    ) -> Result<IssueId> {
        let issue = self.issue_to_change(actor, repo, number, Role::Triage)?;
        if !self[repo].label_id(name).is_some_and(|label| issue.labels.contains(&label)) {
            return Err(Error::Missing("Label does not exist".into()));
        }
        self.change_labels(actor, repo, number, ListChange::Remove, &[name.into()])
    }

    /// Adds, removes or replaces an issue's assignees. As on GitHub, a login that cannot be assigned is passed over.
    pub fn change_assignees(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        number: u64,
        change: ListChange,
        logins: &[String],
    ) -> Result<IssueId> {
        let issue = self.issue_to_change(actor, repo, number, Role::Triage)?;
        let takes_part = |account: AccountId| {
            issue.author == account
                || issue.assignees.contains(&account)
                || self.comments(issue).any(|comment| comment.author == account)
        };
        let accounts = logins.iter().filter_map(|login| self.user_or_bot(login).ok());
        let accounts: Vec<_> = accounts
            .filter(|it| {
                self.is_assignable(&self[repo], it.id)
                    || (it.kind == crate::AccountKind::User && takes_part(it.id))
            })
            .map(|account| account.id)
            .collect();
        let (id, mut outcome) = (issue.id, issue.assignees.clone());
        change.apply(&mut outcome, &accounts);
        check_assignee_count(outcome.len())?;
        self.apply_assignees(actor, id, change, &accounts)?;
        Ok(id)
    }

    pub(super) fn check_assignees(
        &self,
        repo: RepoId,
        logins: &[String],
    ) -> Result<Vec<AccountId>> {
        check_assignee_count(logins.len())?;
        let find = |login: &String| {
            let account = self
                .user_or_bot(login)
                .ok()
                .filter(|account| self.is_assignable(&self[repo], account.id));
            account
                .map(|account| account.id)
                .ok_or_else(|| Error::field("Issue", "assignees", FieldCode::Invalid))
        };
        logins.iter().map(find).collect()
    }

    pub(super) fn apply_labels(
        &mut self,
        actor: &Actor,
        id: IssueId,
        change: ListChange,
        names: &[String],
    ) -> Result<()> {
        let repo = self[id].repo;
        let labels: Vec<_> = match change {
            ListChange::Remove => {
                names.iter().filter_map(|name| self[repo].label_id(name)).collect()
            }
            _ => names
                .iter()
                .map(|name| self.ensure_label(actor, repo, name))
                .collect::<Result<_>>()?,
        };
        let (removed, added) = change.apply(&mut self.db.issues[id].labels, &labels);
        let mut events = removed
            .into_iter()
            .map(IssueEvent::Unlabeled)
            .chain(added.into_iter().map(IssueEvent::Labeled));
        events.try_for_each(|event| self.emit_on(actor, id, event))
    }

    pub(super) fn apply_assignees(
        &mut self,
        actor: &Actor,
        id: IssueId,
        change: ListChange,
        accounts: &[AccountId],
    ) -> Result<()> {
        let (removed, added) = change.apply(&mut self.db.issues[id].assignees, accounts);
        let mut events = removed
            .into_iter()
            .map(IssueEvent::Unassigned)
            .chain(added.into_iter().map(IssueEvent::Assigned));
        events.try_for_each(|event| self.emit_on(actor, id, event))
    }
}

pub(crate) fn check_assignee_count(count: usize) -> Result<()> {
    if count > MAX_ASSIGNEES {
        return Err(Error::custom(
            "Issue",
            Some("assignees"),
            "Issues cannot have more than 10 assignees",
        ));
    }
    Ok(())
}
