//! Checks steps in the order in which they run, each with the variables that it will see.

use std::collections::HashSet;

use indexmap::IndexMap;
use soundstage_core::capture::{Capture, Extractor};
use soundstage_core::matchers::Matcher;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::{nearest, suggest};
use soundstage_core::script::{ScriptAction, ScriptItem};
use soundstage_core::template::Template;

use super::agent::Driver;
use super::checker::Checker;
use super::record::CALL_FIELDS;
use super::scope::{Scope, Time};
use super::stage::Stage;
use crate::read::Scenario;
use crate::step::{Action, File, Phase, Prompt, PromptText, Show, Step};

const METHODS: [&str; 6] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD"];
/// The most steps in a case, counting each once for every `each` row that it runs for.
const MOST_STEPS: usize = 100_000;
/// The same for all of a file's cases.
const MOST_STEPS_IN_A_FILE: usize = 1_000_000;

/// One pass over a case's steps.
pub(super) struct Walk<'a, 'c> {
    checker: &'a mut Checker<'c>,
    stage: &'a Stage,
    /// The steps that have started, by id.
    ids: IndexMap<&'a str, &'a Step>,
    count: usize,
    driver: Option<Driver>,
    prompts: bool,
    /// The conversations that have begun, as far as their names are known.
    sessions: HashSet<String>,
}

impl<'a, 'c> Walk<'a, 'c> {
    pub(super) fn new(
        checker: &'a mut Checker<'c>,
        stage: &'a Stage,
        driver: Option<Driver>,
    ) -> Self {
        let (ids, sessions) = Default::default();
        Self { checker, stage, ids, count: 0, driver, prompts: false, sessions }
    }

    /// Checks every step, and says whether one prompts the agent.
    pub(super) fn scenario(mut self, scenario: &'a Scenario) -> bool {
        let mut scope = self.stage.scope.clone();
        for model in &scenario.models {
            self.script(&model.script, &scope, false);
        }
        for step in scenario.steps.iter().chain(&scenario.invariants).chain(&scenario.teardown) {
            self.step(step, &mut scope);
        }
        self.prompts
    }

    fn step(&mut self, step: &'a Step, outer: &mut Scope) {
        if self.is_too_long() {
            return;
        }
        self.count += 1;
        if self.count == MOST_STEPS {
            let title = format!("`each` makes this case {MOST_STEPS} steps long, or more");
            self.checker.refuse(&step.at, title, "use fewer rows, or loop inside a `run`");
        }
        self.checker.steps += 1;
        if self.checker.steps == MOST_STEPS_IN_A_FILE {
            let title =
                format!("this file's cases have {MOST_STEPS_IN_A_FILE} steps in all, or more");
            self.checker.refuse(&step.at, title, "use fewer rows in `matrix` or `each`");
        }
        if let Action::Audit { since: Some(since) }
        | Action::Deliveries { since: Some(since) }
        | Action::Calls { since: Some(since) } = &step.action
        {
            self.since(since);
        }
        self.declare_id(step);
        if let Action::Phase(phase) = &step.action {
            self.phase(step, phase, outer);
        } else {
            let mut scope = outer.clone();
            self.enter(step, &mut scope);
            self.checker.setting(step.timeout.as_ref(), &scope, None);
            self.action(step, &scope);
            self.expect(step, &scope);
            if let Some(Show::Jq(program)) = &step.show {
                self.checker.jq(program, &scope);
            }
            self.captures(&step.capture, &mut scope, Some(&step.action));
        }
        declare_captures(step, outer);
    }

    fn is_too_long(&self) -> bool {
        self.count >= MOST_STEPS || self.checker.steps >= MOST_STEPS_IN_A_FILE
    }

    fn declare_id(&mut self, step: &'a Step) {
        let Some(id) = &step.id else { return };
        let first = *self.ids.entry(id).or_insert(step);
        // `each` comes back to the very same step; an alias makes another one at the same position.
        if !std::ptr::eq(first, step) {
            let hint = format!("the step on line {} has it too", first.at.line);
            self.checker.refuse(&step.at, format!("duplicate id `{id}`"), hint);
        }
    }

    fn since(&mut self, id: &Spanned<String>) {
        if !self.ids.contains_key(id.value.as_str()) {
            let hint = match nearest(&id.value, self.ids.keys().copied()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!(
                    "put `id: {}` on an earlier step, or on a phase around this one",
                    id.value
                ),
            };
            self.checker.refuse(&id.at, format!("no earlier step has the id `{}`", id.value), hint);
        }
    }

    /// Adds a step's `env` to the scope, and checks the keys that a phase reads anew for each row.
    fn enter(&mut self, step: &Step, scope: &mut Scope) {
        self.checker.setting(step.only.as_ref(), scope, None);
        self.checker.assign(&step.env, scope);
        if let Some(name) = &step.name {
            self.checker.variables(name, &step.at, scope, Time::World);
        }
        if let Some(condition) = &step.condition {
            self.checker.jq(condition, scope);
        }
        if let Some(actor) = &step.actor {
            self.checker.member(
                actor,
                scope,
                self.stage.names.actors.as_deref(),
                "user",
                "github.users",
            );
        }
        self.checker.texts(step.actor.iter().chain(&step.cwd), scope);
        self.checker.setting(step.within.as_ref(), scope, None);
    }

    fn phase(&mut self, step: &Step, phase: &'a Phase, outer: &Scope) {
        self.checker.setting(step.timeout.as_ref(), outer, None);
        let once = [Vec::new()];
        for row in if phase.each.is_empty() { &once[..] } else { &phase.each } {
            if self.is_too_long() {
                break;
            }
            let mut scope = outer.clone();
            self.checker.assign(row, &mut scope);
            self.enter(step, &mut scope);
            self.checker.variables(&phase.name, &step.at, &scope, Time::World);
            for inner in &phase.steps {
                self.step(inner, &mut scope);
            }
        }
    }

    fn action(&mut self, step: &Step, scope: &Scope) {
        match &step.action {
            Action::Run(run) => self.checker.texts(&run.unchanged, scope),
            Action::Prompt(prompt) => self.prompt(prompt, &step.at, scope),
            Action::Transcript(_) | Action::Usage(_) if !self.prompts => self.checker.refuse(
                &step.at,
                "the agent has had no turn yet",
                "put this after a `prompt` step",
            ),
            Action::Calls { .. } => self.needs_tap("calls", &step.at),
            Action::Tool(call) => self.checker.tool_use(call, self.stage, scope),
            Action::Api(api) => {
                self.request(&api.request, scope);
                if let Some(body) = &api.body {
                    self.checker.json(body, scope, Time::World);
                }
            }
            Action::File(file) => self.file(file, scope),
            Action::Workflow(dispatch) => self.checker.dispatch(dispatch, self.stage, scope),
            Action::Deliver(deliver) => self.checker.deliver(deliver, self.stage, scope),
            Action::Redeliver { event } => self.checker.event(event.as_ref(), scope),
            Action::Service { name, .. } => self.checker.service_name(name, self.stage, scope),
            Action::Clock(by) => drop(self.checker.setting(
                Some(by),
                scope,
                Some("the clock only moves forward, by up to 365d at a time: +30s, +1h or +7d"),
            )),
            Action::Fault(fault) => self.checker.fault(fault, self.stage, scope),
            Action::Audit { .. }
            | Action::Deliveries { .. }
            | Action::Transcript(_)
            | Action::Usage(_)
            | Action::Settle
            | Action::Phase(_) => {}
        }
    }

    fn request(&mut self, request: &Spanned<Template>, scope: &Scope) {
        const UNKNOWN: &str = "\0";
        self.checker.text(request, scope);
        let text = scope.sketch(&request.value, UNKNOWN);
        let (method, path) = text.trim().split_once(' ').unwrap_or((text.trim(), ""));
        let path = path.trim_start();
        let at = &request.at;
        if path.is_empty() && (method.starts_with('/') || !method.contains(UNKNOWN)) {
            return self.checker.refuse(
                at,
                "`api` takes a method and a path",
                "write it as in `GET /repos/acme/app`",
            );
        }
        if !method.contains(UNKNOWN)
            && !METHODS.iter().any(|known| known.eq_ignore_ascii_case(method))
        {
            self.checker.refuse(
                at,
                format!("unknown HTTP method `{method}`"),
                suggest(method, METHODS),
            );
        }
        let after_dollar = path.split('$').skip(1);
        let mut bare = after_dollar.filter_map(|text| {
            text.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next()
        });
        if let Some(name) = bare.find(|bare| scope.names().any(|name| name == *bare)) {
            self.checker.refuse(
                at,
                format!("`${name}` would be sent as it is"),
                format!("write ${{{name}}}; only shell text and jq read ${name}"),
            );
        }
        if path.starts_with("https://")
            && !path.starts_with("https://api.github.com/")
            && !path.contains(UNKNOWN)
        {
            self.checker.refuse(
                at,
                "`api` cannot reach this URL",
                "give a path on GitHub's API, or a service's http:// URL",
            );
        } else if !path.is_empty()
            && !["/", UNKNOWN, "http://", "https://"].iter().any(|start| path.starts_with(start))
        {
            self.checker.refuse(
                at,
                "the path does not start with `/`",
                "write it as in `GET /repos/acme/app`",
            );
        }
    }

    fn file(&mut self, file: &File, scope: &Scope) {
        self.checker
            .texts([&file.path].into_iter().chain(&file.reference).chain(&file.repo), scope);
        if let (Some(reference), None, false) =
            (&file.reference, &file.repo, self.stage.has_workspace)
        {
            self.checker.refuse(
                &reference.at,
                "`ref` needs a repository",
                "add `repo: OWNER/NAME`, or give the scenario a `workspace`",
            );
        }
    }

    fn needs_tap(&mut self, key: &str, at: &Position) {
        if self.stage.mcp.is_empty() {
            let title = format!("`{key}` has no MCP server to watch");
            self.checker.refuse(at, title, "add one under `agent.mcp`");
        }
    }

    fn prompt(&mut self, prompt: &Prompt, at: &Position, outer: &Scope) {
        self.prompts = true;
        let (PromptText::Inline(text) | PromptText::File(text)) = &prompt.text;
        self.checker.texts([text].into_iter().chain(&prompt.session), outer);
        if self.stage.applies && matches!(prompt.text, PromptText::File(_)) {
            self.checker.prompt_file(text, outer);
        }
        if let Some(until) = &prompt.until {
            self.checker.jq(until, outer);
            self.checker.compared_names(CALL_FIELDS, until, self.stage);
            self.needs_tap("until", &until.at);
        }
        let session = prompt.session.as_ref();
        let session = session.map_or(Some("main".to_owned()), |name| outer.render(&name.value));
        let continues = session.is_some_and(|name| !self.sessions.insert(name));
        if let Some(driver) = self.driver {
            self.checker.prompt_keys(prompt, at, driver, continues);
        }
        self.script(&prompt.script, outer, true);
    }

    /// The agent of a served model has MCP servers of its own, which are not behind the tap.
    fn script(&mut self, script: &[ScriptItem], outer: &Scope, is_tapped: bool) {
        let mut scope = outer.clone();
        for item in script {
            match &item.action {
                ScriptAction::Tool(call) if is_tapped => {
                    self.checker.tool_use(call, self.stage, &scope)
                }
                ScriptAction::Tool(call) => {
                    self.checker.text(&call.name, &scope);
                    call.args.iter().for_each(|args| self.checker.json(args, &scope, Time::World));
                }
                ScriptAction::Shell(_) => {}
                ScriptAction::Write { path, text } => self.checker.texts([path, text], &scope),
                ScriptAction::Say(text) => self.checker.texts([text], &scope),
                ScriptAction::Follow { file, until, skip } => {
                    self.checker.texts([file].into_iter().chain(until).chain(skip), &scope);
                    if self.stage.applies {
                        self.checker.guide(file, until.as_ref(), skip, &scope);
                    }
                }
            }
            self.captures(&item.capture, &mut scope, None);
        }
    }

    fn expect(&mut self, step: &Step, scope: &Scope) {
        let expect = &step.expect;
        self.checker.setting(
            expect.exit.as_ref(),
            scope,
            Some("an exit code is a number from 0 to 255"),
        );
        self.checker.setting(expect.status.as_ref(), scope, None);
        let exists =
            self.checker.setting(expect.exists.as_ref(), scope, Some("`exists` is true or false"));
        if let (Some(false), Some(setting)) = (exists, &expect.exists)
            && !(expect.output.is_empty() && expect.judge.is_empty() && step.capture.is_empty())
        {
            let title = "a file that does not exist has no text to check or capture";
            self.checker.refuse(&setting.text.at, title, "keep either `exists: false` or the rest");
        }
        self.checker.texts(expect.judge.iter().map(|criterion| &criterion.text), scope);
        for matcher in expect.output.iter().chain(&expect.stderr) {
            match matcher {
                Matcher::Equals(text) => self.checker.texts([text], scope),
                Matcher::Contains(text) | Matcher::Lacks(text) => self.needle(text, scope),
                Matcher::Matches(pattern) => {
                    self.needle(pattern, scope);
                    self.checker.regex(pattern, scope);
                }
                Matcher::Jq(program) => {
                    self.checker.jq(program, scope);
                    self.checker.record_names(&step.action, program, self.stage);
                }
            }
        }
    }

    fn needle(&mut self, text: &Spanned<Template>, scope: &Scope) {
        if self.checker.text(text, scope).is_some_and(|text| text.is_empty()) {
            self.checker.refuse(
                &text.at,
                "every output holds the empty text, so this tests nothing",
                "for an empty output, write `equals: ''`",
            );
        }
    }

    fn captures(&mut self, captures: &[Capture], scope: &mut Scope, action: Option<&Action>) {
        for capture in captures {
            let at: &Position = match &capture.by {
                Extractor::Jq(program) => {
                    self.checker.jq(program, scope);
                    if let Some(action) = action {
                        self.checker.record_names(action, program, self.stage);
                    }
                    &program.at
                }
                Extractor::Matches(pattern) => {
                    self.checker.regex(pattern, scope);
                    &pattern.at
                }
            };
            self.checker
                .problems
                .extend(self.stage.refuse_setting(&capture.name).map(|problem| problem.at(at)));
            scope.set(&capture.name, Time::World, None);
        }
    }
}

/// Adds what a step captures, or the steps of a phase do, to the scope around it.
fn declare_captures(step: &Step, scope: &mut Scope) {
    for capture in &step.capture {
        scope.set(&capture.name, Time::World, None);
    }
    if let Action::Phase(phase) = &step.action {
        phase.steps.iter().for_each(|inner| declare_captures(inner, scope));
    }
}
