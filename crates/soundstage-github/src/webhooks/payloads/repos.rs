//! The repository itself, and its labels, milestones, releases, deployments and commit comments.

use soundstage_world::{
    EventKind, Hook, HookEvent, Label, Milestone, Release, ReleaseEvent, RepoEvent, State,
};

use super::change::changed;
use super::{Change, Notice};
use crate::json::{Json, NULL, object};

impl<'a> Change<'a> {
    pub(crate) fn ping(self, hook: &Hook) -> Json {
        let json = self.view.hook(self.event.repo, hook, None);
        object! { "zen": "Keep it logically awesome.", "hook_id": hook.id, "hook": json }
    }

    pub(super) fn repo_notices(self, what: &'a RepoEvent) -> Vec<Notice<'a>> {
        let (view, event) = (self.view, self.event);
        let star = |action, at| {
            self.notice(HookEvent::Star, action, move || Ok(object! { "starred_at": at }))
        };
        match what {
            RepoEvent::Forked(fork) => vec![self.notice(HookEvent::Fork, None, move || {
                let public = !view.world[*fork].settings.private;
                Ok(object! { "forkee": object! { ..view.repository(*fork), "public": public } })
            })],
            RepoEvent::Starred => vec![
                star("created", Some(event.at)),
                self.notice(HookEvent::Watch, "started", || Ok(Json::object())),
            ],
            RepoEvent::Unstarred => vec![star("deleted", None)],
            RepoEvent::Dispatched { event_type, client_payload } => {
                let branch = &view.world[event.repo].settings.default_branch;
                vec![self.notice(HookEvent::RepositoryDispatch, event_type.as_str(), move || {
                    Ok(object! { "branch": branch, "client_payload": client_payload })
                })]
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn resource_notice(self, kind: &'a EventKind) -> Option<Notice<'a>> {
        let (view, world) = (self.view, self.view.world);
        Some(match kind {
            EventKind::LabelCreated(id) => self.label(&world[*id], "created", None),
            EventKind::LabelEdited(was) => self.label(&world[was.id], "edited", Some(was)),
            EventKind::LabelDeleted(id) => self.label(&world[*id], "deleted", None),
            EventKind::MilestoneCreated(id) => self.milestone(&world[*id], "created", None),
            EventKind::MilestoneEdited(was) => match (&world[was.id], world[was.id].state()) {
                (now, state) if state == was.state() => self.milestone(now, "edited", Some(was)),
                (now, State::Open) => self.milestone(now, "opened", None),
                (now, State::Closed) => self.milestone(now, "closed", None),
            },
            EventKind::MilestoneDeleted(id) => self.milestone(&world[*id], "deleted", None),
            EventKind::Release(id, what) => self.release(&world[*id], what),
            EventKind::CommitCommented(id) => self.notice(HookEvent::CommitComment, "created", move || {
                Ok(object! { "comment": view.commit_comment(&world[*id]) })
            }),
            EventKind::DeploymentCreated(id) => self.notice(HookEvent::Deployment, "created", move || {
                Ok(object! { "deployment": view.deployment(*id), "workflow": NULL, "workflow_run": NULL })
            }),
            EventKind::DeploymentStatusCreated(id) => {
                self.notice(HookEvent::DeploymentStatus, "created", move || {
                    let deployment = view.deployment(world[*id].deployment);
                    Ok(object! { "deployment_status": view.deployment_status(*id), "deployment": deployment })
                })
            }
            _ => return None,
        })
    }

    fn label(self, now: &'a Label, action: &'a str, was: Option<&'a Label>) -> Notice<'a> {
        self.notice(HookEvent::Label, action, move || {
            let changes = was.map(|was| {
                [
                    ("name", changed(&was.name, &now.name)),
                    ("color", changed(&was.color, &now.color)),
                    ("description", changed(text(&was.description), text(&now.description))),
                ]
            });
            Ok(object! { ..with_changes(changes), "label": self.view.label(now) })
        })
    }

    fn milestone(
        self,
        now: &'a Milestone,
        action: &'a str,
        was: Option<&'a Milestone>,
    ) -> Notice<'a> {
        let due = |it: &Milestone| it.due_on.map(|day| day.to_string()).unwrap_or_default();
        self.notice(HookEvent::Milestone, action, move || {
            let changes = was.map(|was| {
                [
                    ("title", changed(&was.title, &now.title)),
                    ("description", changed(text(&was.description), text(&now.description))),
                    ("due_on", changed(due(was), due(now))),
                ]
            });
            Ok(object! { ..with_changes(changes), "milestone": self.view.milestone(now) })
        })
    }

    fn release(self, now: &'a Release, what: &'a ReleaseEvent) -> Notice<'a> {
        let (action, was) = match what {
            ReleaseEvent::Created => ("created", None),
            ReleaseEvent::Edited(was) => ("edited", Some(was)),
            ReleaseEvent::Published => ("published", None),
            ReleaseEvent::Prereleased => ("prereleased", None),
            ReleaseEvent::Released => ("released", None),
            ReleaseEvent::Unpublished => ("unpublished", None),
            ReleaseEvent::Deleted => ("deleted", None),
        };
        self.notice(HookEvent::Release, action, move || {
            let changes = was.map(|was| {
                [
                    ("name", changed(text(&was.name), text(&now.name))),
                    ("body", changed(text(&was.body), text(&now.body))),
                    ("tag_name", changed(&was.tag, &now.tag)),
                ]
            });
            Ok(object! { ..with_changes(changes), "release": self.view.release(now) })
        })
    }
}

/// In `changes`, a text that was absent is empty.
fn text(text: &Option<String>) -> &str {
    text.as_deref().unwrap_or_default()
}

/// The start of a payload, with `changes` if it tells of an edit.
fn with_changes(members: Option<[(&'static str, Option<Json>); 3]>) -> Json {
    let Some(members) = members else { return Json::object() };
    let mut changes = Json::object();
    members.into_iter().for_each(|(name, before)| changes.insert_some(name, before));
    object! { "changes": changes }
}
