//! Checks the agent, its MCP servers and the judge, and that the driver can do what the scenario asks.

use serde_json::Value;
use soundstage_core::model::ModelMode;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::script::ToolUse;
use soundstage_core::template::{JsonTemplate, Template};

use super::checker::Checker;
use super::scope::{Scope, Time};
use super::stage::Stage;
use crate::agent::{Agent, CommandLine, McpServer, McpSource};
use crate::case::Requires;
use crate::load::DriverFacts;
use crate::read::{Row, Scenario};
use crate::step::Prompt;

const DEFAULT_DRIVER: &str = "builtin";
const COUNT_HINT: Option<&str> = Some("a cap is a whole number above 0");

/// A case's driver.
#[derive(Clone, Copy)]
pub(super) struct Driver {
    pub(super) facts: DriverFacts,
    /// Whether `--agent` or a variable chose it. Such a scenario also holds the keys that other drivers need.
    pub(super) is_chosen: bool,
}

impl Checker<'_> {
    /// The agent, and its driver if that exists and the case applies.
    pub(super) fn agent(
        &mut self,
        scenario: &Scenario,
        row: &Row,
        stage: &Stage,
    ) -> (Agent, Option<Driver>) {
        let (block, scope) = (&scenario.agent, &stage.scope);
        self.texts(block.model.iter().chain(&block.args), scope);
        self.setting(block.max_turns.as_ref(), scope, COUNT_HINT);
        self.setting(block.max_tokens.as_ref(), scope, COUNT_HINT);
        block.mcp.iter().for_each(|server| self.mcp_server(server, stage));
        if let Some(judge) = &scenario.judge {
            self.web_address(&judge.url, scope);
            self.text(&judge.model, scope);
            self.setting(judge.api.as_ref(), scope, None);
        }
        let (name, driver) = self.driver(block.driver.as_ref(), row, stage);
        let given = self.options.command.map(|text| CommandLine::Shell(text.to_owned()));
        let command = given.or_else(|| Some(block.command.as_ref()?.value.clone()));
        let agent = Agent {
            driver: name,
            model: block.model.clone(),
            args: block.args.clone(),
            command: command.filter(|_| driver.is_none_or(|it| it.facts.needs_command)),
            max_turns: block.max_turns.clone(),
            max_tokens: block.max_tokens.clone(),
        };
        if let Some(CommandLine::Words(words)) = &agent.command {
            self.texts(words, scope);
        }
        if let Some(Driver { facts, is_chosen: false }) = driver {
            self.foreign_keys(scenario, facts);
        }
        let name = &agent.driver;
        if stage.applies
            && driver.is_some_and(|it| it.facts.needs_command)
            && agent.command.is_none()
        {
            let at = block.driver.as_ref().map_or(&scenario.github.at, |text| &text.at);
            let title = format!("the `{name}` driver needs a command that starts the agent");
            self.refuse(at, title, "add `command` under `agent`, or pass --agent-command");
        }
        (agent, driver.filter(|_| stage.applies))
    }

    fn driver(
        &mut self,
        written: Option<&Spanned<Template>>,
        row: &Row,
        stage: &Stage,
    ) -> (String, Option<Driver>) {
        let name = match (self.options.agent, written) {
            (Some(name), _) => name.to_owned(),
            (None, None) => DEFAULT_DRIVER.to_owned(),
            (None, Some(text)) => match self.text_at(text, &stage.scope, Time::Load) {
                Some(name) => name,
                None => return (DEFAULT_DRIVER.to_owned(), None),
            },
        };
        let facts = self.options.driver(&name);
        if let (Err(problem), Some(text), None) = (&facts, written, self.options.agent)
            && stage.applies
            && row.conditions.is_empty()
        {
            self.note(problem.clone().at(&text.at));
        }
        let is_chosen = self.options.agent.is_some()
            || written.is_some_and(|text| text.value.names().next().is_some());
        (name, facts.ok().map(|facts| Driver { facts, is_chosen }))
    }

    fn foreign_keys(&mut self, scenario: &Scenario, driver: DriverFacts) {
        let block = &scenario.agent;
        for (key, at, is_taken) in [
            ("model", block.model.as_ref().map(|it| &it.at), driver.takes_args),
            ("args", block.args.first().map(|it| &it.at), driver.takes_args),
            ("command", block.command.as_ref().map(|it| &it.at), driver.needs_command),
            ("max_turns", block.max_turns.as_ref().map(|it| &it.text.at), driver.takes_args),
            ("max_tokens", block.max_tokens.as_ref().map(|it| &it.text.at), driver.takes_args),
        ] {
            if let Some(at) = at.filter(|_| !is_taken) {
                let title = format!("the `{}` driver takes no `{key}`", driver.name);
                self.refuse(at, title, "remove it, or choose another `driver`");
            }
        }
    }

    /// A driver that works in the user's own window runs only where its variable is set, and never beside a local GitHub.
    pub(super) fn desktop(&mut self, driver: Driver, scenario: &Scenario, requires: &mut Requires) {
        let (name, Some(variable)) = (driver.facts.name, driver.facts.opt_in) else { return };
        if scenario.github.value != JsonTemplate::Fixed(Value::Null) {
            self.refuse(
                &scenario.github.at,
                format!("the `{name}` driver cannot run a scenario that has a `github` block"),
                "its window holds your real HOME and credentials, so the agent would act on the real GitHub",
            );
        }
        if !requires.env.iter().any(|required| required == variable) {
            requires.env.push(variable.to_owned());
        }
    }

    /// Checks a prompt's keys against its driver. It `continues` the conversation of an earlier one.
    pub(super) fn prompt_keys(
        &mut self,
        prompt: &Prompt,
        at: &Position,
        driver: Driver,
        continues: bool,
    ) {
        let Driver { facts, is_chosen } = driver;
        let name = facts.name;
        if prompt.script.is_empty() && facts.needs_script && self.options.model == ModelMode::Script
        {
            self.refuse(
                at,
                "this prompt has no `script`",
                "add `script` with what the model does, such as [{say: Done.}]; or pass --model live or replay",
            );
        }
        match &prompt.until {
            None if facts.needs_until => self.refuse(
                at,
                format!("the `{name}` driver cannot tell when a turn is over"),
                "add `until`, with jq over the turn's MCP calls, such as `any(.tool == \"post\")`",
            ),
            Some(until) if !facts.needs_until && !is_chosen => self.refuse(
                &until.at,
                format!("the `{name}` driver takes no `until`"),
                "it knows when a turn is over; check its calls with a `calls` step",
            ),
            _ => {}
        }
        if is_chosen {
            return;
        }
        if let Some(item) = prompt.script.first().filter(|_| facts.opt_in.is_some()) {
            let title = format!("the `{name}` driver takes no `script`");
            self.refuse(&item.at, title, "the window's own model answers; remove it");
        }
        if continues && !facts.has_sessions {
            let title = format!("the `{name}` driver cannot continue a conversation");
            self.refuse(at, title, "give this prompt a `session` of its own");
        }
    }

    fn mcp_server(&mut self, server: &McpServer, stage: &Stage) {
        match &server.source {
            McpSource::Command { command, env } => {
                let mut scope = stage.scope.clone();
                self.assign(env, &mut scope);
                if let CommandLine::Words(words) = command {
                    self.texts(words, &scope);
                }
                if stage.services.contains(&server.name) {
                    let title =
                        format!("`{}` names both a service and an MCP `command`", server.name);
                    self.refuse(
                        &server.at,
                        title,
                        "rename one, so that `restart` can tell them apart",
                    );
                }
            }
            McpSource::Url { url, headers } => {
                self.web_address(url, &stage.scope);
                self.texts(headers.iter().map(|(_, value)| value), &stage.scope);
            }
        }
    }

    fn web_address(&mut self, url: &Spanned<Template>, scope: &Scope) {
        self.text(url, scope);
        let text = scope.sketch(&url.value, "\0");
        if !["http://", "https://", "\0"].iter().any(|start| text.starts_with(start)) {
            self.refuse(&url.at, "`url` is not a URL", "start it with http:// or https://");
        }
    }

    pub(super) fn tool_use(&mut self, call: &ToolUse, stage: &Stage, scope: &Scope) {
        let name = self.text(&call.name, scope);
        if let Some(args) = &call.args {
            self.json(args, scope, Time::World);
            if args.render(&scope.known).is_ok_and(|args| !args.is_object()) {
                self.refuse(&call.name.at, "`args` must be a map", "write {NAME: VALUE}");
            }
        }
        let problem = name.and_then(|_| match call.names(&scope.known) {
            Ok((server, _)) => stage.unknown_server(&server),
            Err(problem) => Some(problem),
        });
        self.problems.extend(problem.map(|problem| problem.at(&call.name.at)));
    }
}
