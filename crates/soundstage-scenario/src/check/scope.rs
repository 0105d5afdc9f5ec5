//! The variables that can be seen from some place in a scenario.

use indexmap::IndexMap;
use serde_json::Value;
use soundstage_core::position::Spanned;
use soundstage_core::problem::Problem;
use soundstage_core::template::{JsonTemplate, Template, unknown_variable};
use soundstage_core::variables::Variables;

/// When a variable gets its value, earliest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Time {
    /// The matrix and `--var`.
    Given,
    /// The scenario's folder.
    Load,
    /// Folders, ports and the caller's variables.
    Stage,
    /// `REPO`.
    Workspace,
    /// Tokens, and all that steps set.
    World,
}

#[derive(Clone, Default)]
pub(super) struct Scope {
    times: IndexMap<String, Time>,
    /// The values that are known before the case runs.
    pub(super) known: Variables,
}

impl Scope {
    pub(super) fn set(&mut self, name: &str, time: Time, value: Option<Value>) {
        self.times.insert(name.to_owned(), time);
        match value {
            Some(value) => self.known.set(name, value),
            None => self.known.remove(name),
        }
    }

    /// Sets a variable, which has its value once all that it is made of have theirs.
    pub(super) fn assign(&mut self, name: &str, value: &JsonTemplate) {
        let parts = texts(value).into_iter().flat_map(|text| text.value.names());
        let time = parts.filter_map(|part| self.times.get(part)).copied().max();
        self.set(name, time.unwrap_or(Time::Given), value.render(&self.known).ok());
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.times.keys().map(String::as_str)
    }

    /// The problem of using a variable in a place that is filled in at `time`. It has no position yet.
    pub(super) fn refuse(&self, name: &str, time: Time) -> Option<Problem> {
        let Some(set_at) = self.times.get(name) else {
            let problem = unknown_variable(name, self.names());
            return Some(if name == "REPO" {
                problem.hint("only a scenario with a `workspace` has it")
            } else {
                problem
            });
        };
        let hint = match time {
            _ if *set_at <= time => return None,
            Time::Given => "this can use only the matrix, --var, and `env` made of those",
            Time::Load => {
                "this can use only the matrix, --var, SCENARIO_DIR, and `env` made of those"
            }
            _ if *set_at == Time::Workspace => "REPO is made from `workspace`",
            _ => "tokens, and `env` made of them, exist only once GitHub has started",
        };
        Some(Problem::new(format!("`{name}` has no value yet at this point")).hint(hint))
    }

    /// The text, if its variables' values are known.
    pub(super) fn render(&self, template: &Template) -> Option<String> {
        template.render(&self.known).ok()
    }

    /// Values for the variables of `templates`, with `filler` for each that is not known.
    pub(super) fn guess<'a>(
        &self,
        templates: impl IntoIterator<Item = &'a Template>,
        filler: &str,
    ) -> Variables {
        let value = |name| self.known.get(name).cloned().unwrap_or_else(|| filler.into());
        templates.into_iter().flat_map(Template::names).map(|name| (name, value(name))).collect()
    }

    /// The text, with `filler` for each value that is not known.
    pub(super) fn sketch(&self, template: &Template, filler: &str) -> String {
        template.render(&self.guess([template], filler)).unwrap_or_default()
    }
}

/// Every string and key in a value.
pub(super) fn texts(value: &JsonTemplate) -> Vec<&Spanned<Template>> {
    match value {
        JsonTemplate::Fixed(_) => Vec::new(),
        JsonTemplate::Text(text) => vec![text],
        JsonTemplate::List(items) => items.iter().flat_map(texts).collect(),
        JsonTemplate::Map(entries) => entries
            .iter()
            .flat_map(|(key, value)| std::iter::once(key).chain(texts(value)))
            .collect(),
    }
}
