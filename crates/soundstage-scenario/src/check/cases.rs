//! Makes a case of each row of the matrix.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use soundstage_core::position::Spanned;
use soundstage_core::problem::{Problem, suggest};
use soundstage_core::template::Template;
use soundstage_core::variables::Variables;

use super::checker::{Checker, Source};
use super::scope::{Scope, Time};
use super::steps::Walk;
use crate::case::{Case, Requires};
use crate::discover::ENDINGS;
use crate::format::SYSTEMS;
use crate::load::Options;
use crate::read::{Conditions, Row, Scenario, bad_name};

/// The scenario's cases. They are fit to run only if `problems` is empty afterwards.
pub(crate) fn cases(
    scenario: &Scenario,
    source: Source<'_>,
    options: &Options<'_>,
    problems: &mut Vec<Problem>,
) -> Vec<Case> {
    let vars = &with_agent(scenario, options);
    let options = &Options { vars, ..*options };
    let mut checker = Checker::new(source, options);
    let mut written = HashSet::new();
    let mut kept = IndexMap::new();
    for row in &scenario.rows {
        let mut values = checker.row_values(row);
        let as_written = identity(&values);
        for (name, value) in options.vars.iter() {
            if values.get(name).is_some() {
                values.set(name, value.clone());
            }
        }
        // Of rows that `--var` makes equal, the one that had those values has the `requires` and `na` that fit them.
        let key = identity(&values);
        if key == as_written || !kept.contains_key(&key) {
            kept.insert(key, (row, values.clone()));
        }
        if !written.insert(as_written) {
            checker.duplicate_row(row, &values);
        }
    }
    let cases = kept.values().map(|(row, values)| checker.case(scenario, row, values)).collect();
    problems.extend(checker.problems);
    cases
}

/// Where a key of the matrix is the driver, `--agent` sets that key, so that the other agents' rows collapse.
fn with_agent(scenario: &Scenario, options: &Options<'_>) -> Variables {
    let mut vars = options.vars.clone();
    let driver = scenario.agent.driver.as_ref().map(|driver| driver.value.to_string());
    let key = scenario.matrix_keys.iter().find(|key| driver == Some(format!("${{{key}}}")));
    if let Some((key, agent)) = key.zip(options.agent) {
        vars.set(key, agent);
    }
    vars
}

/// What tells one row from another, whatever the order of its keys.
type Identity = BTreeMap<String, String>;

fn identity(values: &Variables) -> Identity {
    values.texts().map(|(name, text)| (name.to_owned(), text.into_owned())).collect()
}

fn label(values: &Variables, separator: &str) -> String {
    let cells: Vec<String> = values.texts().map(|(name, text)| format!("{name}={text}")).collect();
    format!("[{}]", cells.join(separator))
}

impl Checker<'_> {
    /// A row's values, which can use `--var`, `SCENARIO_DIR` and the keys before them.
    fn row_values(&mut self, row: &Row) -> Variables {
        let mut scope = self.first_scope(self.options.vars);
        let mut values = Variables::default();
        for (name, value, _) in &row.cells {
            self.json(value, &scope, Time::Load);
            values.set(&name.value, value.render(&scope.known).unwrap_or_default());
            if self.options.vars.get(&name.value).is_none() {
                scope.assign(&name.value, value);
            }
        }
        values
    }

    fn duplicate_row(&mut self, row: &Row, values: &Variables) {
        let at =
            row.cells.last().map(|(.., at)| at).or(row.conditions.na.as_ref().map(|na| &na.at));
        let problem = Problem::new(format!("the matrix has the row {} twice", label(values, ", ")));
        self.note(Problem { at: at.cloned(), ..problem.hint("remove the repeated row or value") });
    }

    fn case(&mut self, scenario: &Scenario, row: &Row, values: &Variables) -> Case {
        let mut vars = values.clone();
        vars.set_all(self.options.vars);
        let na = row.conditions.na.as_ref().or(scenario.conditions.na.as_ref());
        let stage = self.stage(scenario, row, &vars, na.is_none());
        let scope = &stage.scope;
        let (agent, driver) = self.agent(scenario, row, &stage);
        let prompts = Walk::new(self, &stage, driver).scenario(scenario);
        let file = self.source.file;
        let mut id = file.display().to_string();
        let mut name = match &scenario.name {
            Some(name) => self.fill(name, scope),
            None => self.default_name(),
        };
        if !values.is_empty() {
            id.push_str(&label(values, ","));
            name = format!("{name} {}", label(values, ", "));
        }
        let mut requires = Requires::default();
        self.requires(&scenario.conditions, scope, &mut requires);
        self.requires(&row.conditions, scope, &mut requires);
        if let Some(driver) = driver.filter(|_| prompts) {
            self.desktop(driver, scenario, &mut requires);
        }
        let (repeat, min_pass) = self.attempts(scenario, scope);
        Case {
            id,
            name,
            file: file.to_owned(),
            folder: self.source.folder.to_owned(),
            description: scenario.description.as_ref().map(|text| self.fill(text, scope)),
            tags: scenario.tags.iter().map(|tag| self.fill(tag, scope)).collect(),
            level: scenario.level.as_ref().map(|level| self.fill(level, scope)),
            requires,
            na: na.map(|reason| self.fill(reason, scope)),
            row: values.clone(),
            vars,
            env: scenario
                .env
                .iter()
                .map(|(name, value)| (name.value.clone(), value.clone()))
                .collect(),
            pass_env: scenario.pass_env.iter().map(|name| name.value.clone()).collect(),
            allow: scenario.allow.clone(),
            private_tmp: scenario.private_tmp,
            github: scenario.github.clone(),
            workspace: scenario.workspace.clone(),
            services: scenario.services.clone(),
            agent: prompts.then_some(agent),
            mcp: scenario.agent.mcp.clone(),
            models: scenario.models.clone(),
            judge: scenario.judge.clone(),
            steps: scenario.steps.clone(),
            invariants: scenario.invariants.clone(),
            teardown: scenario.teardown.clone(),
            timeout: scenario.timeout.clone(),
            repeat,
            min_pass,
        }
    }

    fn default_name(&self) -> String {
        let name = self.source.file.file_name().unwrap_or_default().to_string_lossy();
        let stem =
            ENDINGS.iter().chain(&[".yaml", ".yml"]).find_map(|ending| name.strip_suffix(ending));
        stem.filter(|stem| !stem.is_empty()).unwrap_or(&name).to_owned()
    }

    /// Text that is filled in at load time.
    fn fill(&mut self, text: &Spanned<Template>, scope: &Scope) -> String {
        let filled =
            self.text_at(text, scope, Time::Load).unwrap_or_else(|| text.value.to_string());
        filled.trim_end().to_owned()
    }

    fn requires(&mut self, conditions: &Conditions, scope: &Scope, requires: &mut Requires) {
        requires
            .commands
            .extend(conditions.commands.iter().map(|command| self.fill(command, scope)));
        for text in &conditions.env {
            let Some(name) = self.text_at(text, scope, Time::Load) else { continue };
            self.problems.extend(bad_name(&name).map(|problem| problem.at(&text.at)));
            requires.env.push(name);
        }
        let mut systems = Vec::new();
        for text in &conditions.os {
            let Some(system) = self.text_at(text, scope, Time::Load) else { continue };
            if !SYSTEMS.contains(&system.as_str()) {
                let hint = suggest(&system, SYSTEMS.iter().copied());
                self.refuse(&text.at, format!("unknown system `{system}`"), hint);
            }
            systems.push(if system == "darwin" { "macos".to_owned() } else { system });
        }
        if !systems.is_empty() {
            requires.os.push(systems);
        }
    }
}
