//! Drives any agent that is a program which takes one prompt, calls a model and exits.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use soundstage_core::event::Role;
use soundstage_core::failure::Failure;
use soundstage_process::{Command, Limit};

use super::driver::{Driver, Pending, Play};
use super::ending::Ending;
use super::launch::{Vars, environment, with_input};
use super::preflight;
use crate::model::{Model, Toolbox};
use crate::{Reply, Setup, files};

/// What is particular to one such agent. It reads its prompt from standard input.
pub(super) trait Program: Toolbox {
    /// The name of its executable.
    fn name(&self) -> &'static str;

    /// The command that installs it.
    fn install(&self) -> &'static str;

    /// Variables for every start. `cache` is its own folder, which all cases share.
    fn env(&self, cache: &Path) -> Vars;

    /// Gives it our model and keeps it offline, by variables and files, whatever its arguments are.
    fn configure(&self, site: &Site<'_>) -> Result<Vars, Failure>;

    /// The arguments and the variables for a turn, those of [`Program::configure`] among them.
    fn launch(&self, launch: &Launch<'_>) -> Result<(Vec<OsString>, Vars), Failure>;

    /// Reads a turn's standard output.
    fn read(&self, stdout: &str) -> Account;
}

/// What an agent's configuration is made from.
pub(super) struct Site<'a> {
    pub setup: &'a Setup,
    /// The model server, as `http://127.0.0.1:PORT`.
    pub server: &'a str,
    /// The environment that it will be started in.
    pub env: &'a [(OsString, OsString)],
}

/// What a turn's command line is made from.
pub(super) struct Launch<'a> {
    pub site: Site<'a>,
    /// The agent's own id for the session to continue.
    pub resume: Option<&'a str>,
    pub evidence: &'a Path,
}

/// What an agent says of its turn.
#[derive(Default)]
pub(super) struct Account {
    pub message: Option<String>,
    pub session: Option<String>,
    pub errors: Vec<String>,
}

struct Installed {
    program: &'static dyn Program,
    file: PathBuf,
    cache: PathBuf,
    version: String,
    setup: Setup,
    /// The agent's ids, by the scenario's names.
    sessions: HashMap<String, String>,
}

pub(super) fn start<'a>(
    program: &'static dyn Program,
    setup: Setup,
    limit: &'a Limit,
) -> Pending<'a, Box<dyn Driver>> {
    Box::pin(async move {
        let file = preflight::locate(program.name(), program.install(), &setup.env)?;
        let cache = setup.cache.join(program.name());
        let command = Command {
            program: file.clone().into(),
            args: vec!["--version".into()],
            env: environment(&setup.env, program.env(&cache)),
            cwd: setup.folder.clone(),
            stdout: setup.folder.join("version.stdout"),
            stderr: setup.folder.join("version.stderr"),
        };
        let line = preflight::version(&command, &cache, program.install(), limit).await?;
        let version = preflight::version_in(&line).to_owned();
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
        let model =
            Model::start(Default::default(), Default::default(), &self.setup.driver).await?;
        let command = self.command(play, model.url())?;
        let (exit, progress) = model.serve(Some(self.program), play, command.run(limit)).await?;
        let exit = exit.map_err(|error| Failure::setup(error.to_string()))?;
        let Command { stdout, stderr, .. } = &command;
        let Account { message, session, errors } = self.program.read(&files::output(stdout));
        self.sessions.extend(session.map(|id| (play.turn.session.to_owned(), id)));
        let name = self.program.name();
        Ending { name, progress, exit, message, errors, stdout, stderr }.verdict(play)
    }

    fn command(&self, play: &Play<'_>, server: &str) -> Result<Command, Failure> {
        let turn = play.turn;
        let (mut args, mut own_env) = self.program.launch(&Launch {
            site: Site { setup: &self.setup, server, env: turn.env },
            resume: self.sessions.get(turn.session).map(String::as_str),
            evidence: turn.evidence,
        })?;
        args.extend(self.setup.args.iter().map(OsString::from));
        own_env.extend(self.program.env(&self.cache));
        let prompt = play.workshop.scratch.join("prompt");
        files::write(&prompt, turn.prompt)?;
        Ok(Command {
            program: play.workshop.bash.into(),
            args: with_input(&prompt, &self.file, args),
            env: environment(turn.env, own_env),
            cwd: turn.cwd.to_owned(),
            stdout: turn.evidence.join("agent.stdout"),
            stderr: turn.evidence.join("agent.stderr"),
        })
    }
}
