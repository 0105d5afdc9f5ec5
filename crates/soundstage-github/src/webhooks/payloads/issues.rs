//! `issues` and `issue_comment`, and the actions that `pull_request` shares with them.

use soundstage_world::{
    CommentId, EventKind, HookEvent, Issue, IssueEvent, RepoId, Result, branch_ref,
};

use super::change::was;
use super::{Change, Notice};
use crate::json::{Json, object};

impl<'a> Change<'a> {
    pub(super) fn issue_notices(self, issue: &'a Issue, what: &'a IssueEvent) -> Vec<Notice<'a>> {
        let (view, world) = (self.view, self.view.world);
        let plain = |action| self.about(issue, action, Json::object());
        let label =
            |action, id| self.about(issue, action, object! { "label": view.label(&world[id]) });
        let assignee =
            |action, id| self.about(issue, action, object! { "assignee": view.user(id) });
        let milestone = |action, id| {
            self.about(issue, action, object! { "milestone": view.milestone(&world[id]) })
        };
        let notice = match what {
            IssueEvent::Opened => plain("opened"),
            IssueEvent::Closed { .. } => plain("closed"),
            IssueEvent::Reopened => plain("reopened"),
            IssueEvent::Locked(_) => plain("locked"),
            IssueEvent::Unlocked => plain("unlocked"),
            IssueEvent::Pinned => plain("pinned"),
            IssueEvent::Unpinned => plain("unpinned"),
            IssueEvent::Deleted => plain("deleted"),
            IssueEvent::Labeled(id) => label("labeled", *id),
            IssueEvent::Unlabeled(id) => label("unlabeled", *id),
            IssueEvent::Assigned(id) => assignee("assigned", *id),
            IssueEvent::Unassigned(id) => assignee("unassigned", *id),
            IssueEvent::Milestoned(id) => milestone("milestoned", *id),
            IssueEvent::Demilestoned(id) => milestone("demilestoned", *id),
            IssueEvent::Retyped { from, to } => {
                let Some(id) = to.or(*from) else { return Vec::new() };
                let action = if to.is_some() { "typed" } else { "untyped" };
                self.about(issue, action, object! { "type": view.issue_type(&world[id]) })
            }
            IssueEvent::Renamed { .. }
            | IssueEvent::BodyEdited(_)
            | IssueEvent::BaseChanged { .. } => return self.edit(issue).into_iter().collect(),
            IssueEvent::Transferred { from, number } => {
                return self.transfer(issue, *from, *number);
            }
            IssueEvent::Commented(id) => self.comment(issue, *id, "created", None),
            IssueEvent::CommentEdited { comment, from } => {
                self.comment(issue, *comment, "edited", Some(from))
            }
            IssueEvent::CommentDeleted(id) => self.comment(issue, *id, "deleted", None),
            other => {
                return issue
                    .pull
                    .and_then(|id| self.pull_notice(&world[id], other))
                    .into_iter()
                    .collect();
            }
        };
        vec![notice]
    }

    /// An `issues` or a `pull_request`, with `details` for its action.
    pub(super) fn about(self, issue: &'a Issue, action: &'a str, details: Json) -> Notice<'a> {
        let view = self.view;
        match issue.pull {
            None => self.notice(HookEvent::Issues, action, move || {
                Ok(object! { ..details, "issue": view.issue(issue) })
            }),
            Some(pull) => self.notice(HookEvent::PullRequest, action, move || {
                let pull = view.full_pull(&view.world[pull])?;
                Ok(object! { ..details, "number": issue.number, "pull_request": pull })
            }),
        }
    }

    /// One `edited` tells of the title, the body and the base, so only an operation's first edit gives a notice.
    fn edit(self, issue: &'a Issue) -> Option<Notice<'a>> {
        let mut edits = self
            .batch
            .iter()
            .filter_map(|event| match &event.kind {
                EventKind::Issue(id, what) if *id == issue.id => {
                    Some((event.id, self.edited_member(issue, what)?))
                }
                _ => None,
            })
            .peekable();
        edits.peek().filter(|(id, _)| *id == self.event.id)?;
        let (mut changes, mut named) = (Json::object(), Vec::new());
        for (_, (name, before)) in edits {
            if !named.contains(&name) {
                named.push(name);
                changes.insert(name, &before);
            }
        }
        Some(self.about(issue, "edited", object! { "changes": changes }))
    }

    fn edited_member(self, issue: &Issue, what: &IssueEvent) -> Option<(&'static str, Json)> {
        Some(match what {
            IssueEvent::Renamed { from, .. } => ("title", was(from)),
            IssueEvent::BodyEdited(from) => ("body", was(from.as_deref().unwrap_or_default())),
            IssueEvent::BaseChanged { from, .. } => {
                let name = branch_ref(from);
                // The base may have changed because the operation deleted or renamed that branch.
                let removed = self.ref_updates().find(|(_, update)| update.name == name);
                let tip = self.view.world[issue.repo].git.target(&name);
                let tip =
                    tip.or_else(|| removed?.1.old).unwrap_or(self.view.world[issue.pull?].base.sha);
                ("base", object! { "ref": was(from), "sha": was(tip.to_string()) })
            }
            _ => return None,
        })
    }

    /// The old repository hears that the issue left, and the new one that it was opened.
    fn transfer(self, issue: &'a Issue, from: RepoId, number: u64) -> Vec<Notice<'a>> {
        let view = self.view;
        let former = move || {
            let mut former = issue.clone();
            (former.repo, former.number) = (from, number);
            view.issue(&former)
        };
        let left = self.notice(HookEvent::Issues, "transferred", move || -> Result<Json> {
            let changes = object! { "new_issue": view.issue(issue), "new_repository": view.repository(issue.repo) };
            Ok(object! { "changes": changes, "issue": former() })
        });
        let changes = object! { "old_issue": former(), "old_repository": view.repository(from) };
        vec![
            Notice { repo: from, ..left },
            self.about(issue, "opened", object! { "changes": changes }),
        ]
    }

    fn comment(
        self,
        issue: &'a Issue,
        id: CommentId,
        action: &'a str,
        before: Option<&'a String>,
    ) -> Notice<'a> {
        let view = self.view;
        self.notice(HookEvent::IssueComment, action, move || {
            Ok(object! { ..body_changes(before), "issue": view.issue(issue), "comment": view.comment(&view.world[id]) })
        })
    }
}

/// The start of a payload, with `changes` if a body was edited.
pub(super) fn body_changes(before: Option<&String>) -> Json {
    let mut payload = Json::object();
    payload.insert_some("changes", before.map(|before| object! { "body": was(before) }));
    payload
}
