//! A file's top level.

use std::cell::RefCell;

use indexmap::IndexSet;
use serde_json::Value;
use soundstage_core::duration::Period;
use soundstage_core::position::Spanned;
use soundstage_core::problem::Problem;
use soundstage_core::template::{JsonTemplate, Setting, Template};
use soundstage_core::yaml::Node;

use super::agent::{AgentBlock, agent, judge, model};
use super::fields::{Field, Fields};
use super::matrix::{Row, rows};
use super::steps::steps;
use crate::agent::{Judge, Model};
use crate::case::{Idle, Ready, Service};
use crate::format::{IDLE, NETWORK, READY, REQUIRES, SCENARIO, SERVICE};
use crate::step::Step;

type Text = Spanned<Template>;

/// A file as it is written, before its matrix is expanded.
pub(crate) struct Scenario {
    pub(crate) name: Option<Text>,
    pub(crate) description: Option<Text>,
    pub(crate) tags: Vec<Text>,
    pub(crate) level: Option<Text>,
    pub(crate) conditions: Conditions,
    /// At least one.
    pub(crate) rows: Vec<Row>,
    /// The variables that any row gives.
    pub(crate) matrix_keys: IndexSet<String>,
    pub(crate) env: Vec<(Spanned<String>, JsonTemplate)>,
    pub(crate) pass_env: Vec<Spanned<String>>,
    pub(crate) allow: Vec<Text>,
    pub(crate) private_tmp: bool,
    pub(crate) github: Spanned<JsonTemplate>,
    pub(crate) workspace: Option<Text>,
    pub(crate) services: Vec<Service>,
    pub(crate) agent: AgentBlock,
    pub(crate) models: Vec<Model>,
    pub(crate) judge: Option<Judge>,
    pub(crate) steps: Vec<Step>,
    pub(crate) invariants: Vec<Step>,
    pub(crate) teardown: Vec<Step>,
    pub(crate) timeout: Option<Setting<Period>>,
    pub(crate) repeat: Option<Text>,
    pub(crate) min_pass: Option<Text>,
}

/// The `requires` and `na` of a scenario or a row.
#[derive(Clone, Default)]
pub(crate) struct Conditions {
    pub(crate) commands: Vec<Text>,
    pub(crate) env: Vec<Text>,
    pub(crate) os: Vec<Text>,
    pub(crate) na: Option<Text>,
}

impl Conditions {
    /// Reads the field, and says so, if it is `requires` or `na`.
    pub(super) fn read(&mut self, field: Field<'_>) -> bool {
        match field.key {
            "requires" => {
                let fields = field.fields(&REQUIRES);
                self.commands = fields.all("commands", Field::templates);
                self.env = fields.all("env", Field::templates);
                self.os = fields.all("os", Field::templates);
            }
            // `na: false` would otherwise keep the case from running, for the reason "false".
            "na" if field.node.scalar().is_some_and(|scalar| !scalar.value().is_string()) => {
                field.mismatch("a reason");
            }
            "na" => self.na = field.template(),
            _ => return false,
        }
        true
    }

    /// Whether there is nothing in them to keep a case from running.
    pub(crate) fn is_empty(&self) -> bool {
        self.commands.is_empty() && self.env.is_empty() && self.os.is_empty() && self.na.is_none()
    }
}

/// Reads as much of a scenario as can be read.
pub(crate) fn scenario(root: &Node, problems: &mut Vec<Problem>) -> Option<Scenario> {
    let noted = RefCell::default();
    let field = Field { key: "scenario", key_at: &root.at, node: root, problems: &noted };
    let scenario = field.is_map().then(|| top_level(field));
    if scenario.is_none() {
        field.refuse(
            if root.is_null() { "this file is empty" } else { "a scenario is a map of keys" },
            "the smallest scenario is `steps: [{run: echo hello}]`",
        );
    }
    problems.extend(noted.into_inner());
    scenario
}

fn top_level(root: Field<'_>) -> Scenario {
    let fields = root.fields(&SCENARIO);
    let mut conditions = Conditions::default();
    for field in fields.iter() {
        conditions.read(field);
    }
    let mut rows = fields.all("matrix", rows);
    if rows.is_empty() {
        rows.push(Row::default());
    }
    let github = fields.get("github");
    Scenario {
        name: fields.read("name", Field::template),
        description: fields.read("description", Field::any_template),
        tags: fields.all("tags", Field::templates),
        level: fields.read("level", Field::template),
        conditions,
        matrix_keys: rows
            .iter()
            .flat_map(|row| &row.cells)
            .map(|(name, ..)| name.value.clone())
            .collect(),
        rows,
        env: fields.all("env", |field| {
            field.entries().filter_map(|entry| Some((entry.name()?, entry.variable()))).collect()
        }),
        pass_env: fields.all("pass_env", |field| {
            field.items().filter_map(|item| item.named(item.text()?)).collect()
        }),
        allow: fields.all("network", |field| field.fields(&NETWORK).all("allow", Field::templates)),
        private_tmp: fields.read("private_tmp", Field::switch).unwrap_or(false),
        github: Spanned {
            value: github.map_or(JsonTemplate::Fixed(Value::Null), Field::world),
            at: github.unwrap_or(root).key_at.clone(),
        },
        workspace: fields.read("workspace", Field::template),
        services: fields.all("services", |field| field.entries().map(service).collect()),
        agent: fields.all("agent", agent),
        models: fields.all("models", |field| field.entries().map(model).collect()),
        judge: fields.read("judge", judge),
        steps: fields.all("steps", |field| steps(field.filled())),
        invariants: fields.all("invariants", steps),
        teardown: fields.all("teardown", steps),
        timeout: fields.read("timeout", Field::setting),
        repeat: fields.read("repeat", Field::template),
        min_pass: fields.read("min_pass", Field::template),
    }
}

fn service(entry: Field<'_>) -> Service {
    let name = entry.label("a service");
    let fields = entry.fields(&SERVICE);
    if let (Some(_), Some(quiet)) = (fields.get("idle"), fields.get("quiet")) {
        quiet.refuse(
            "`quiet` does not go with `idle`",
            "a service with a probe is never guessed about: remove `quiet`",
        );
    }
    let shell = |key| fields.read(key, Field::shell).map(|text| text.value);
    Service {
        name,
        at: entry.key_at.clone(),
        run: shell("run").unwrap_or_default(),
        env: fields.all("env", Field::assignments),
        port: fields.read("port", Field::setting),
        ready: fields.read("ready", |field| ready(&field.fields(&READY))),
        idle: fields.read("idle", |field| idle(&field.fields(&IDLE))),
        quiet: fields.read("quiet", Field::setting),
        version: shell("version"),
    }
}

fn ready(fields: &Fields<'_>) -> Option<Ready> {
    let sign = fields.iter().next()?;
    match sign.key {
        "http" => sign.template().map(Ready::Http),
        "tcp" => sign.setting().map(Ready::Tcp),
        _ => sign.template().map(Ready::Log),
    }
}

fn idle(fields: &Fields<'_>) -> Option<Idle> {
    let sign = fields.iter().next()?;
    match sign.key {
        "http" => sign.template().map(Idle::Http),
        _ => sign.shell().map(|text| Idle::Run(text.value)),
    }
}
