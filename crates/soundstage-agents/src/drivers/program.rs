//! Drives any agent that is a program which takes one prompt, calls a model and exits.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use soundstage_core::failure::{Failure, Kind};
use soundstage_process::{Command, Exit, Limit, tail, which};

use super::driver::{Driver, Pending, Play};
use super::preflight;
use crate::agent::variable;
use crate::model::{Conversation, Progress, Server, Toolbox};
use crate::{Reply, Setup, files};

/// An agent adds those that are missing to its commands' PATH, and may put them before ours.
const STANDARD_PATH: &str = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin";

/// What is particular to one such agent. It reads its prompt from standard input.
pub(super) trait Program: Toolbox + Default + 'static {
    /// The name of its executable.
    const NAME: &str;
    /// The command that installs it.
    const INSTALL: &str;

    /// Variables for every start. `cache` is its own folder, which all cases share.
    fn env(&self, cache: &Path) -> Vec<(&'static str, OsString)>;

    /// The arguments and further variables for a turn.
    fn launch(&self, launch: &Launch<'_>) -> (Vec<OsString>, Vec<(&'static str, OsString)>);

    /// Reads a turn's standard output.
    fn read(&self, stdout: &str) -> Account;
}

/// What a turn's command line is made from.
pub(super) struct Launch<'a> {
    /// The model server, as `http://127.0.0.1:PORT`.
    pub server: &'a str,
    pub model: Option<&'a str>,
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

struct Installed<P> {
    program: P,
    file: PathBuf,
    version: String,
    setup: Setup,
    /// The agent's ids, by the scenario's names.
    sessions: HashMap<String, String>,
}

pub(super) fn start<P: Program>(setup: Setup, limit: &Limit) -> Pending<'_, Box<dyn Driver>> {
    Box::pin(async move {
        let file = which(P::NAME, variable(&setup.env, "PATH")).ok_or_else(|| {
            Failure::setup(format!(
                "`{}` is not on PATH: install it with `{}`",
                P::NAME,
                P::INSTALL
            ))
        })?;
        let program = P::default();
        let setup = Setup { cache: setup.cache.join(P::NAME), ..setup };
        let command = Command {
            program: file.clone().into(),
            args: vec!["--version".into()],
            env: environment(&setup.env, program.env(&setup.cache)),
            cwd: setup.folder.clone(),
            stdout: setup.folder.join("version.stdout"),
            stderr: setup.folder.join("version.stderr"),
        };
        let line = preflight::version(&command, &setup.cache, P::INSTALL, limit).await?;
        let version = version_in(&line).to_owned();
        let installed = Installed { program, file, version, setup, sessions: HashMap::new() };
        Ok(Box::new(installed) as Box<dyn Driver>)
    })
}

impl<P: Program> Driver for Installed<P> {
    fn version(&self) -> Option<String> {
        Some(self.version.clone())
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(self.play_out(play, limit))
    }
}

impl<P: Program> Installed<P> {
    async fn play_out(&mut self, play: &mut Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let server = Server::start().await?;
        let command = self.command(play, server.url())?;
        let mut conversation = Conversation::new(&self.program, play);
        let exit = tokio::select! {
            exit = command.run(limit) => exit.map_err(|error| Failure::setup(error.to_string()))?,
            never = server.serve(|request| conversation.answer(request)) => match never {},
        };
        let progress = conversation.into_progress();
        let stdout = files::output(&command.stdout);
        let Account { message, session, mut errors } = self.program.read(&stdout);
        self.sessions.extend(session.map(|id| (play.turn.session.to_owned(), id)));

        let name = P::NAME;
        let stage = match (progress, exit, &message) {
            (Progress::Failed(failure), ..) => return Err(failure),
            (Progress::Finished, Exit::Code(0), Some(message)) => {
                let message = if message.trim().is_empty() { "" } else { message };
                let stderr = files::output(&command.stderr);
                return Ok(Reply { message: message.to_owned(), exit: exit.code(), stderr });
            }
            (Progress::Finished, Exit::Code(0), None) => (Kind::Setup, "without a final message"),
            (Progress::Finished, ..) => (Kind::Setup, "after the script's last message"),
            (Progress::Unasked, ..) => (Kind::Setup, "without asking the model what to do"),
            (Progress::Playing, Exit::Code(0), _) => (Kind::Assertion, "before the script's end"),
            (Progress::Playing, ..) => (Kind::Setup, "before the script's end"),
        };
        let mut kind = stage.0;
        if let Exit::Stopped(_) = exit {
            if let Some(failure) = play.player.timed_out() {
                return Err(failure);
            }
            kind = Kind::Timeout;
        }
        errors.push(tail(&command.stderr, 20));
        let mut seen = errors.join("\n").trim().to_owned();
        if seen.is_empty() {
            seen =
                message.filter(|text| !text.is_empty()).unwrap_or_else(|| tail(&command.stdout, 5));
        }
        Err(play.player.place(Failure::new(kind, format!("{name} {exit} {}", stage.1)).seen(&seen)))
    }

    fn command(&self, play: &Play<'_>, server: &str) -> Result<Command, Failure> {
        let turn = play.turn;
        let (own_args, mut own_env) = self.program.launch(&Launch {
            server,
            model: self.setup.model.as_deref(),
            resume: self.sessions.get(turn.session).map(String::as_str),
            evidence: turn.evidence,
        });
        own_env.extend(self.program.env(&self.setup.cache));
        // An argument could not hold a long prompt, and might be read as an option.
        let prompt = play.workshop.scratch.join("prompt");
        files::write(&prompt, turn.prompt)?;
        let mut args: Vec<OsString> =
            vec!["-c".into(), r#"exec "$@" <"$0""#.into(), prompt.into(), self.file.clone().into()];
        args.extend(own_args);
        args.extend(self.setup.args.iter().map(OsString::from));
        Ok(Command {
            program: play.workshop.bash.into(),
            args,
            env: environment(turn.env, own_env),
            cwd: turn.cwd.to_owned(),
            stdout: turn.evidence.join("agent.stdout"),
            stderr: turn.evidence.join("agent.stderr"),
        })
    }
}

/// `base` and the agent's `own` variables, with a way past any proxy to the model server.
fn environment(
    base: &[(OsString, OsString)],
    own: Vec<(&'static str, OsString)>,
) -> Vec<(OsString, OsString)> {
    let extended = |name: &'static str, separator: &str, wanted: &str| {
        let mut list = variable(base, name).to_owned();
        for item in wanted.split(separator) {
            if !list.to_string_lossy().split(separator).any(|listed| listed == item) {
                list.push(if list.is_empty() { "" } else { separator });
                list.push(item);
            }
        }
        (name, list)
    };
    let lists = [
        extended("PATH", ":", STANDARD_PATH),
        extended("NO_PROXY", ",", "127.0.0.1"),
        extended("no_proxy", ",", "127.0.0.1"),
    ];
    let added = lists.into_iter().chain(own).map(|(name, value)| (name.into(), value));
    base.iter().cloned().chain(added).collect()
}

/// The number in a line such as `GitHub Copilot CLI 1.0.102.`, or else the line.
fn version_in(line: &str) -> &str {
    let number =
        line.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    number.map_or(line, |number| number.trim_end_matches('.'))
}
