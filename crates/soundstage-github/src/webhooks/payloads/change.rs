//! One event of the world, and the webhooks that it causes.

use serde::Serialize;
use serde_json::Value;
use soundstage_world::{AppId, Event, EventKind, HookEvent, RepoId, Result};

use crate::json::{Json, object};
use crate::render::View;

/// An event, seen in the world as its operation left it.
#[derive(Clone, Copy)]
pub(crate) struct Change<'a> {
    pub(crate) view: View<'a>,
    pub(crate) event: &'a Event,
    /// All the events of that operation.
    pub(crate) batch: &'a [&'a Event],
}

/// A webhook that is due, if anybody asks for it.
pub(crate) struct Notice<'a> {
    pub(crate) event: HookEvent,
    pub(crate) action: Option<&'a str>,
    pub(crate) repo: RepoId,
    pub(crate) audience: Audience,
    /// Renders the members that are its own.
    pub(crate) members: Box<dyn FnOnce() -> Result<Json> + 'a>,
}

/// Which of an event's subscribers are told.
#[derive(Clone, Copy)]
pub(crate) enum Audience {
    All,
    App(AppId),
}

impl<'a> Change<'a> {
    pub(crate) fn notices(self) -> Vec<Notice<'a>> {
        match &self.event.kind {
            EventKind::Issue(issue, what) => self.issue_notices(&self.view.world[*issue], what),
            EventKind::RefUpdated { update, forced } => self.ref_notices(update, *forced),
            EventKind::Check(what) => vec![self.check_notice(*what)],
            EventKind::Actions(what) => vec![self.actions_notice(*what)],
            EventKind::StatusCreated(id) => vec![self.status_notice(*id)],
            EventKind::Repo(what) => self.repo_notices(what),
            other => self.resource_notice(other).into_iter().collect(),
        }
    }

    pub(super) fn notice(
        self,
        event: HookEvent,
        action: impl Into<Option<&'a str>>,
        members: impl FnOnce() -> Result<Json> + 'a,
    ) -> Notice<'a> {
        let (action, repo) = (action.into(), self.event.repo);
        Notice { event, action, repo, audience: Audience::All, members: Box::new(members) }
    }
}

/// A member of `changes`.
pub(super) fn was(value: impl Serialize) -> Json {
    object! { "from": value }
}

/// The same, if the value changed.
pub(super) fn changed<T: Serialize + PartialEq>(before: T, after: T) -> Option<Json> {
    (before != after).then(|| was(before))
}

/// For the few objects whose webhook form replaces members of their REST form.
pub(super) fn editable(json: Json) -> Value {
    serde_json::from_slice(&json.into_bytes()).unwrap_or_default()
}
