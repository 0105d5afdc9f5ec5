//! Drives any agent that is a program which takes one prompt, calls a model and exits.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use soundstage_core::event::Role;
use soundstage_core::failure::Failure;
use soundstage_core::model::Usage;
use soundstage_process::{Command, Limit};

use super::account::{Account, NOTHING_USED};
use super::driver::{Driver, Pending, Play};
use super::ending::{Ending, Roll};
use super::launch::{Vars, environment, with_model};
use super::preflight;
use crate::agent::variable;
use crate::input::with_input;
use crate::mcp::{Endpoint, Tap};
use crate::model::{Model, ModelSource, OfferedTool, Toolbox};
use crate::{Reply, Setup, files};

/// What is particular to one such agent. It reads its prompt from standard input.
pub(super) trait Program: Toolbox {
    /// The name of its executable.
    fn name(&self) -> &'static str;

    /// The command that installs it.
    fn install(&self) -> &'static str;

    /// Whether a request that offers these tools comes from this agent.
    fn recognises(&self, offered: &[OfferedTool]) -> bool;

    /// Variables for every start. `cache` is its own folder, which all cases share.
    fn env(&self, cache: &Path) -> Vars;

    /// Gives it our model and keeps it offline, by variables and files, whatever its arguments are.
    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure>;

    /// The arguments and the variables for a turn, which do all that [`Program::configure`] does.
    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure>;

    /// Reads a turn's standard output, and whatever it was told to leave in `evidence`.
    fn read(&self, stdout: &str, evidence: &Path) -> Account;
}

/// What an agent's configuration is made from.
pub(super) struct Site<'a> {
    pub setup: &'a Setup,
    pub model: &'a Model,
    /// The environment that it will be started in.
    pub env: &'a [(OsString, OsString)],
}

impl Site<'_> {
    /// The model that the agent is told to ask for. Without one it has its own default.
    pub(super) fn model_name(&self, scripted: &str) -> Option<String> {
        self.model.name(self.setup.model.as_deref(), scripted)
    }

    /// The case's HOME.
    pub(super) fn home(&self) -> Result<&Path, Failure> {
        let home = Some(Path::new(variable(self.env, "HOME"))).filter(|home| home.is_absolute());
        home.ok_or_else(|| Failure::setup("the agent needs HOME to be an absolute path"))
    }

    /// Whether the answers are a script's. A replay is started as its recording was.
    pub(super) fn is_scripted(&self) -> bool {
        matches!(self.setup.source, ModelSource::Script)
    }
}

/// What a turn's command line is made from.
pub(super) struct Launch<'a> {
    pub site: Site<'a>,
    /// The MCP servers, at the tap.
    pub servers: &'a [Endpoint],
    /// The agent's own id for the session to continue.
    pub resume: Option<&'a str>,
    pub evidence: &'a Path,
}

impl Launch<'_> {
    /// The scenario's own arguments.
    pub(super) fn args(&self) -> impl Iterator<Item = OsString> {
        self.site.setup.args.iter().map(OsString::from)
    }

    /// The agent's `entry` for each MCP server, made from its URL for streamable HTTP.
    pub(super) fn servers_by_name(&self, entry: impl Fn(&str) -> Value) -> Map<String, Value> {
        self.servers.iter().map(|server| (server.name.clone(), entry(&server.http))).collect()
    }
}

struct Installed {
    program: &'static dyn Program,
    file: PathBuf,
    cache: PathBuf,
    version: String,
    setup: Setup,
    /// By the scenario's names.
    sessions: HashMap<String, Session>,
}

struct Session {
    /// The agent's own.
    id: String,
    /// What the agent reported after the last turn.
    usage: Option<Usage>,
}

pub(super) fn start<'a>(
    program: &'static dyn Program,
    setup: Setup,
    limit: &'a Limit,
) -> Pending<'a, Box<dyn Driver>> {
    Box::pin(async move {
        let cache = setup.cache.join(program.name());
        let (file, version) = preflight::installed(program, &setup, &cache, limit).await?;
        let sessions = HashMap::new();
        Ok(Box::new(Installed { program, file, cache, version, setup, sessions })
            as Box<dyn Driver>)
    })
}

impl Driver for Installed {
    fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        vec![(Role::Agent, self.program.name().to_owned(), Some(self.version.clone()))]
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(self.play_out(play, limit))
    }
}

impl Installed {
    async fn play_out(&mut self, play: &mut Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let (name, model) = (self.program.name(), play.model()?);
        let command = self.command(play, &model)?;
        // The turn may fail before the agent has reported, which leaves its total unknown.
        let session = self.sessions.get_mut(play.turn.session);
        let before = session.map_or(Some(NOTHING_USED), |session| session.usage.take());
        let roll = Roll::take(play.tap);
        let (exit, progress) = model.serve(Some(self.program), play, command.run(limit)).await?;
        let exit = exit.map_err(|error| Failure::setup(error.to_string()))?;

        let Command { stdout, stderr, .. } = &command;
        let account = self.program.read(&files::output(stdout), play.turn.evidence);
        play.usage = account.used(name, before, model.is_live());
        let Account { message, session, errors, usage, .. } = account;
        self.sessions.extend(session.map(|id| (play.turn.session.into(), Session { id, usage })));
        let ending = Ending { name, progress, exit, message, errors, stdout, stderr };
        roll.call(name, ending.verdict(play))
    }

    fn command(&self, play: &Play<'_>, model: &Model) -> Result<Command, Failure> {
        let turn = play.turn;
        let (args, mut own_env) = self.program.launch(&Launch {
            site: Site { setup: &self.setup, model, env: turn.env },
            servers: &play.tap.map(Tap::endpoints).unwrap_or_default(),
            resume: self.sessions.get(turn.session).map(|session| &*session.id),
            evidence: turn.evidence,
        })?;
        own_env.extend(self.program.env(&self.cache));
        let prompt = play.workshop.scratch.join("prompt");
        files::write(&prompt, turn.prompt)?;
        Ok(Command {
            program: play.workshop.bash.into(),
            args: with_input(&prompt, &self.file, args),
            env: with_model(environment(turn.env, own_env), model),
            cwd: turn.cwd.to_owned(),
            stdout: turn.evidence.join("agent.stdout"),
            stderr: turn.evidence.join("agent.stderr"),
        })
    }
}
