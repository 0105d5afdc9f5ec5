//! Checks what is set up before the steps: variables, the network, the workspace and services.

use indexmap::IndexMap;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::{Problem, suggest};
use soundstage_core::template::Template;
use soundstage_core::variables::{Variables, given_name};

use super::checker::Checker;
use super::scope::{Scope, Time};
use super::world::Names;
use crate::agent::McpSource;
use crate::case::{Idle, Ready, Service};
use crate::read::{Row, Scenario};

/// The given variables that a scenario may replace.
const REPLACEABLE: [&str; 3] = ["HOME", "TMPDIR", "PATH"];
const EARLY: [&str; 5] =
    ["WORKSPACE", "UNIQUE", "STARTED_AT", "GITHUB_API_URL", "GITHUB_GRAPHQL_URL"];
const PORT_HINT: Option<&str> = Some("a port is a number from 1 to 65535");

/// What the steps of a case find when they start.
pub(super) struct Stage {
    pub(super) scope: Scope,
    /// The variables that are the stage's own to set.
    given: IndexMap<String, Time>,
    pub(super) names: Names,
    pub(super) services: Vec<String>,
    /// The MCP servers.
    pub(super) mcp: Vec<String>,
    /// Those of them that we start.
    pub(super) mcp_commands: Vec<String>,
    pub(super) has_workspace: bool,
    /// False for a case that is `na`, which need not have its files or its driver.
    pub(super) applies: bool,
}

impl Stage {
    /// The problem of a name that is no MCP server's. It has no position yet.
    pub(super) fn unknown_server(&self, name: &str) -> Option<Problem> {
        let hint = match self.mcp.as_slice() {
            known if known.iter().any(|server| server == name) => return None,
            [] => "add it under `agent.mcp`".to_owned(),
            known => suggest(name, known.iter().map(String::as_str)),
        };
        Some(Problem::new(format!("unknown MCP server `{name}`")).hint(hint))
    }

    /// The problem of setting, for the whole case, a variable that is given. It has no position yet.
    pub(super) fn refuse_setting(&self, name: &str) -> Option<Problem> {
        let hint = match self.given.get(name)? {
            Time::World => {
                "the local GitHub accepts only its own tokens: use `as`, a step's `env`, or another name"
            }
            _ if name.ends_with("_PORT") => "fix a service's port with its `port` key",
            _ => "choose another name, or set it in one step's `env`",
        };
        Some(
            Problem::new(format!("`{name}` is given by Soundstage, and cannot be set here"))
                .hint(hint),
        )
    }
}

impl Checker<'_> {
    /// The variables that are known before the file is read, and `vars`.
    pub(super) fn first_scope(&self, vars: &Variables) -> Scope {
        let mut scope = Scope::default();
        scope.set("SCENARIO_DIR", Time::Load, Some(self.source.folder.to_string_lossy().into()));
        for (name, value) in vars.iter() {
            scope.set(name, Time::Given, Some(value.clone()));
        }
        scope
    }

    pub(super) fn stage(
        &mut self,
        scenario: &Scenario,
        row: &Row,
        vars: &Variables,
        applies: bool,
    ) -> Stage {
        let mut given: IndexMap<String, Time> =
            EARLY.iter().map(|name| ((*name).to_owned(), Time::Stage)).collect();
        given.extend(["GH_TOKEN", "GITHUB_TOKEN"].map(|name| (name.to_owned(), Time::World)));
        given.extend(scenario.workspace.iter().map(|_| ("REPO".to_owned(), Time::Workspace)));
        for service in &scenario.services {
            for suffix in ["PORT", "DIR"] {
                self.give(&mut given, &service.name, suffix, Time::Stage, &service.at);
            }
        }
        let mcp = || scenario.agent.mcp.iter();
        let commands = mcp().filter(|server| matches!(server.source, McpSource::Command { .. }));
        for server in commands.clone() {
            self.give(&mut given, &server.name, "DIR", Time::Stage, &server.at);
        }
        for model in &scenario.models {
            self.give(&mut given, &model.name, "MODEL_URL", Time::Stage, &model.at);
        }
        let assign = |scope: &mut Scope, name: &Spanned<String>, value| {
            // The caller's value, if there is one, wins.
            if !scenario.pass_env.iter().any(|passed| passed.value == name.value) {
                scope.assign(&name.value, value);
            }
        };
        // The users' names may come from `env`, which may in turn use their tokens: so it is read twice.
        let mut scope = self.scope_before_env(scenario, &given, vars, applies);
        let env = || scenario.env.iter().filter(|(name, _)| vars.get(&name.value).is_none());
        env().for_each(|(name, value)| assign(&mut scope, name, value));
        let names = Names::of(&scenario.github, &scope);
        for user in names.users.iter().flatten() {
            self.give(&mut given, &user.value, "TOKEN", Time::World, &user.at);
        }
        for app in names.apps.iter().flatten() {
            for suffix in ["APP_ID", "INSTALLATION_ID", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"] {
                self.give(&mut given, &app.value, suffix, Time::World, &app.at);
            }
        }
        let mut scope = self.scope_before_env(scenario, &given, vars, applies);
        for (name, value) in env() {
            self.json(value, &scope, Time::World);
            assign(&mut scope, name, value);
        }
        given.insert("SCENARIO_DIR".to_owned(), Time::Load);
        let stage = Stage {
            mcp: mcp().map(|server| server.name.clone()).collect(),
            mcp_commands: commands.map(|server| server.name.clone()).collect(),
            scope,
            given,
            names,
            services: scenario.services.iter().map(|service| service.name.clone()).collect(),
            has_workspace: scenario.workspace.is_some(),
            applies,
        };
        self.settings(scenario, row, &stage);
        stage
    }

    fn give(
        &mut self,
        given: &mut IndexMap<String, Time>,
        owner: &str,
        suffix: &str,
        time: Time,
        at: &Position,
    ) {
        let name = given_name(owner, suffix);
        // A user called `github` or `gh` keeps the meaning of GITHUB_TOKEN and GH_TOKEN: the actor's.
        let is_actors = matches!(name.as_str(), "GH_TOKEN" | "GITHUB_TOKEN");
        if name == "SCENARIO_DIR"
            || (given.insert(name.clone(), time).is_some() && !is_actors && suffix != "DIR")
        {
            self.refuse(
                at,
                format!("`{owner}` would give a second variable `{name}`"),
                "rename it",
            );
        }
    }

    fn scope_before_env(
        &self,
        scenario: &Scenario,
        given: &IndexMap<String, Time>,
        vars: &Variables,
        applies: bool,
    ) -> Scope {
        let mut scope = self.first_scope(vars);
        let passed = scenario.pass_env.iter().map(|name| name.value.as_str());
        let early = REPLACEABLE.into_iter().chain(passed).map(|name| (name, Time::Stage));
        // A row that is `na` need not give all that the other rows do.
        let others = scenario
            .matrix_keys
            .iter()
            .take_while(|_| !applies)
            .map(|name| (name.as_str(), Time::Given));
        for (name, time) in
            early.chain(others).chain(given.iter().map(|(name, time)| (name.as_str(), *time)))
        {
            if vars.get(name).is_none() {
                scope.set(name, time, None);
            }
        }
        scope
    }

    fn settings(&mut self, scenario: &Scenario, row: &Row, stage: &Stage) {
        let scope = &stage.scope;
        let cells = row.cells.iter().map(|(name, ..)| name);
        for name in cells.chain(scenario.env.iter().map(|(name, _)| name)).chain(&scenario.pass_env)
        {
            self.problems
                .extend(stage.refuse_setting(&name.value).map(|problem| problem.at(&name.at)));
        }
        for problem in self.options.vars.names().filter_map(|name| stage.refuse_setting(name)) {
            self.note(Problem { title: format!("--var: {}", problem.title), ..problem });
        }
        self.setting(scenario.timeout.as_ref(), scope, None);
        self.texts_early(scenario, stage);
        self.world(&scenario.github, stage);
        let mut ports = IndexMap::new();
        for service in &scenario.services {
            if let Some(port) = self.service(service, scope)
                && let Some(other) = ports.insert(port, &service.name)
            {
                let title = format!("`{}` and `{other}` both have port {port}", service.name);
                self.refuse(&service.at, title, "leave `port` out, and each gets a free one");
            }
        }
    }

    /// Checks the text that is filled in before GitHub starts.
    fn texts_early(&mut self, scenario: &Scenario, stage: &Stage) {
        let scope = &stage.scope;
        for text in &scenario.allow {
            let host = self.text_at(text, scope, Time::Workspace).unwrap_or_default();
            if host.contains(['/', ' ']) {
                self.refuse(
                    &text.at,
                    format!("`{host}` is not a host"),
                    "write it as in example.com, with no scheme or path",
                );
            }
        }
        if let Some(workspace) = &scenario.workspace {
            self.text_at(workspace, scope, Time::Stage);
            self.member(
                workspace,
                scope,
                stage.names.repos.as_deref(),
                "repository",
                "github.repos",
            );
        }
    }

    /// Refuses text that is known not to be one of the world's `names`, which are listed under `key`.
    pub(super) fn member(
        &mut self,
        text: &Spanned<Template>,
        scope: &Scope,
        names: Option<&[Spanned<String>]>,
        kind: &str,
        key: &str,
    ) {
        let (Some(name), Some(names)) = (scope.render(&text.value), names) else { return };
        if !names.iter().any(|known| known.value.eq_ignore_ascii_case(&name)) {
            let hint = match names {
                [] => format!("add it under `{key}`"),
                _ => format!(
                    "it is not under `{key}`; {}",
                    suggest(&name, names.iter().map(|known| known.value.as_str()))
                ),
            };
            self.refuse(&text.at, format!("unknown {kind} `{name}`"), hint);
        }
    }

    fn probe_url(&mut self, url: &Spanned<Template>, service: &Service, scope: &Scope) {
        self.text(url, scope);
        let text = scope.sketch(&url.value, "\0");
        if !text.starts_with("http://") && !text.starts_with('\0') {
            let hint = format!(
                "write it as in http://127.0.0.1:${{{}}}/health",
                given_name(&service.name, "PORT")
            );
            self.refuse(&url.at, "`http` takes an http:// URL", hint);
        }
    }

    /// Checks a service, and returns its fixed port.
    fn service(&mut self, service: &Service, outer: &Scope) -> Option<u16> {
        let mut scope = outer.clone();
        self.assign(&service.env, &mut scope);
        if let Some(Idle::Http(url)) = &service.idle {
            self.probe_url(url, service, &scope);
        }
        self.setting(service.quiet.as_ref(), &scope, None);
        match &service.ready {
            Some(Ready::Http(url)) => self.probe_url(url, service, &scope),
            Some(Ready::Tcp(port)) => drop(self.setting(Some(port), &scope, PORT_HINT)),
            Some(Ready::Log(pattern)) => self.regex(pattern, &scope),
            None => {}
        }
        self.text_at(&service.port.as_ref()?.text, outer, Time::Given)?;
        self.setting(service.port.as_ref(), outer, PORT_HINT).map(u16::from)
    }
}
