//! Checks the steps that act on the stage: workflows, webhooks, services and faults.

use serde_json::Value;
use soundstage_core::fault::Fault;
use soundstage_core::position::Spanned;
use soundstage_core::problem::{Problem, suggest};
use soundstage_core::template::{JsonTemplate, Template};

use super::checker::{Checker, find};
use super::record::unknown_event;
use super::scope::{Scope, Time};
use super::stage::Stage;
use crate::step::{Deliver, Dispatch};

impl Checker<'_> {
    pub(super) fn deliver(&mut self, deliver: &Deliver, stage: &Stage, scope: &Scope) {
        self.text(&deliver.app, scope);
        self.event(Some(&deliver.event), scope);
        self.member(&deliver.app, scope, stage.names.apps.as_deref(), "App", "github.apps");
        self.json(&deliver.payload, scope, Time::World);
        self.setting(deliver.signed.as_ref(), scope, Some("`signed` is true or false"));
    }

    pub(super) fn dispatch(&mut self, dispatch: &Dispatch, stage: &Stage, scope: &Scope) {
        self.texts(
            [&dispatch.file].into_iter().chain(&dispatch.reference).chain(&dispatch.repo),
            scope,
        );
        dispatch.inputs.iter().for_each(|(_, value)| self.json(value, scope, Time::World));
        let is_unclear = stage.names.repos.as_ref().is_some_and(|repos| repos.len() != 1);
        if dispatch.repo.is_none() && !stage.has_workspace && is_unclear {
            let hint = "add `repo: OWNER/NAME`, or give the scenario a `workspace`";
            self.refuse(&dispatch.file.at, "`workflow` needs a repository", hint);
        }
    }

    pub(super) fn event(&mut self, name: Option<&Spanned<Template>>, scope: &Scope) {
        let Some(name) = name else { return };
        let problem = self.text(name, scope).and_then(|text| unknown_event(&text));
        self.problems.extend(problem.map(|problem| problem.at(&name.at)));
    }

    pub(super) fn service_name(&mut self, name: &Spanned<Template>, stage: &Stage, scope: &Scope) {
        let known = || stage.services.iter().chain(&stage.mcp_commands).map(String::as_str);
        if let Some(text) = self.text(name, scope).filter(|text| !known().any(|it| it == text)) {
            let hint = suggest(&text, known());
            self.refuse(&name.at, format!("unknown service `{text}`"), hint);
        }
    }

    /// A fault that depends on a captured value is left to the run.
    pub(super) fn fault(&mut self, fault: &Spanned<JsonTemplate>, stage: &Stage, scope: &Scope) {
        self.json(&fault.value, scope, Time::World);
        let JsonTemplate::Map(entries) = &fault.value else { return };
        for (key, value) in entries {
            let Ok(Value::String(text)) = value.render(&scope.known) else { continue };
            let at = find(self.source.text, &key.at, &text);
            match key.value.to_string().as_str() {
                "operation" => self
                    .problems
                    .extend(self.unknown_operation(&text).map(|problem| problem.at(&at))),
                "actor" => {
                    let name =
                        Spanned { value: Template::literal(text.trim_end_matches("[bot]")), at };
                    self.member(
                        &name,
                        scope,
                        stage.names.actors.as_deref(),
                        "user",
                        "github.users",
                    );
                }
                _ => {}
            }
        }
        let problem: Option<Problem> =
            fault.value.render(&scope.known).ok().and_then(|map| Fault::from_json(&map).err());
        self.problems.extend(problem.map(|problem| problem.at(&fault.at)));
    }
}
