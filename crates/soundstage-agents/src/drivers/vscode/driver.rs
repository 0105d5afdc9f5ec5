//! Submits a prompt with `code chat`, and watches the tap for the end of the turn.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::Duration;

use serde_json::json;
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::matchers::Matcher;
use soundstage_core::variables::Variables;
use soundstage_process::{Command, Exit, Limit, Stop, tail, which};

use super::desktop;
use crate::agent::{interrupted, variable};
use crate::drivers::driver::{Driver, DriverInfo, Listing, Pending, Play};
use crate::{Reply, Setup, Tap, files};

pub(in crate::drivers) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "vscode",
        needs_until: true,
        has_sessions: false,
        has_script: false,
        has_transcript: false,
        no_usage: Some("VS Code tells nobody outside its window how many tokens a chat used"),
        on_desktop: true,
        ..DriverInfo::PLAIN
    },
    start,
    program: None,
};

const INSTALL: &str = "install the desktop build of a current VS Code, and put its `code` on PATH";

/// How long `code` may take. It only hands a message to the window.
const PATIENCE: Duration = Duration::from_secs(30);

struct Window {
    code: Code,
    tap: Tap,
    versions: Vec<(Role, String, Option<String>)>,
    sessions: HashSet<String>,
}

/// The caller's `code`, which finds their window by their own environment and by the working folder.
struct Code {
    file: PathBuf,
    env: Vec<(OsString, OsString)>,
    workspace: PathBuf,
}

fn start(setup: Setup, limit: &Limit) -> Pending<'_, Box<dyn Driver>> {
    Box::pin(async move {
        let workspace = desktop::workspace(&setup.caller_env)?;
        let tap = setup.tap.filter(|tap| !tap.endpoints().is_empty()).ok_or_else(|| {
            Failure::setup("the `vscode` driver sees only MCP calls: name a server in `agent.mcp`")
        })?;
        let file = which("code", variable(&setup.caller_env, "PATH"))
            .ok_or_else(|| Failure::setup(format!("`code` is not on PATH: {INSTALL}")))?;
        configure(&workspace, &tap)?;
        let code = Code { file, env: setup.caller_env, workspace };
        let versions = code.preflight(&setup.folder, limit).await?;
        Ok(Box::new(Window { code, tap, versions, sessions: HashSet::new() }) as Box<dyn Driver>)
    })
}

fn configure(workspace: &Path, tap: &Tap) -> Result<(), Failure> {
    let servers = tap.endpoints().into_iter().map(|endpoint| (endpoint.name, endpoint.http));
    desktop::configure(workspace, servers.collect())
}

impl Driver for Window {
    fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        self.versions.clone()
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(self.chat(play, limit))
    }
}

impl Window {
    async fn chat(&mut self, play: &Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let turn = play.turn;
        let until = self.accept(play)?;
        // A step or the last chat may have changed the files.
        configure(&self.code.workspace, &self.tap)?;
        // The space keeps a prompt from being read as an option, or as the subcommand again.
        let pad = if turn.prompt.starts_with('-') || turn.prompt == "chat" { " " } else { "" };
        let prompt = format!("{pad}{}", turn.prompt);
        let command =
            self.code.command(&["chat", "-m", "agent", &prompt], &turn.evidence.join("agent"));

        let since = play.mark;
        let submit = command.spawn().map_err(|error| Failure::setup(error.to_string()))?;
        let mut watching = pin!(self.watch(since, &until, turn.variables, limit));
        let patience = limit.within(PATIENCE);
        let (exit, watched) = tokio::select! {
            biased;
            exit = submit.wait() => (exit, None),
            stop = patience.reached() => (Exit::Stopped(stop), None),
            watched = &mut watching => (Exit::Stopped(Stop::TimedOut), Some(watched)),
        };
        if exit.success() {
            // If no window was open, it has started one, which the rest of the case needs.
            submit.release();
        } else {
            submit.end().await;
            // A call shows that the window has the prompt, whatever became of `code`.
            if self.tap.calls_begun(since).is_empty() {
                return Err(trouble("chat", exit, &command));
            }
        }
        match watched {
            Some(watched) => watched?,
            None => watching.await?,
        }
        Ok(Reply { message: String::new(), exit: 0, stderr: files::output(&command.stderr) })
    }

    /// Refuses what a chat cannot honour, and returns what ends the turn.
    fn accept(&mut self, play: &Play<'_>) -> Result<Matcher, Failure> {
        let turn = play.turn;
        let until = turn.until.ok_or_else(|| {
            Failure::setup("VS Code does not say when a turn ends, so the prompt needs `until`")
        })?;
        let matcher = Matcher::Jq(until.clone());
        if mismatch(&matcher, "[]", turn.variables)?.is_none() {
            let message = "`until` holds before any call is made, so it would pass a silent agent";
            return Err(Failure::setup(message).at(&until.at));
        }
        if turn.cwd.canonicalize().ok() != self.code.workspace.canonicalize().ok() {
            return Err(Failure::setup(
                "a chat works in the window's own folder, so its prompt cannot have a `cwd`",
            ));
        }
        if !self.sessions.insert(turn.session.to_owned()) {
            return Err(Failure::setup(format!(
                "`code chat` always starts a new chat, so it cannot continue the session `{}`: \
                 give each prompt a `session` of its own",
                turn.session
            )));
        }
        Ok(matcher)
    }

    async fn watch(
        &self,
        since: u64,
        until: &Matcher,
        variables: &Variables,
        limit: &Limit,
    ) -> Result<(), Failure> {
        loop {
            let seen = self.tap.mark();
            let calls = json!(self.tap.calls(since)).to_string();
            let Some(mismatch) = mismatch(until, &calls, variables)? else { return Ok(()) };
            tokio::select! {
                biased;
                _ = limit.reached() => {
                    let message = "timed out before `until` held".to_owned();
                    let seen = format!("{}\n{calls}", mismatch.message);
                    return Err(Failure { kind: Kind::Timeout, message, ..mismatch }.seen(&seen));
                }
                () = self.tap.wait_for_call(seen) => {}
            }
        }
    }
}

/// Why `until` does not hold yet, if it does not. It may well stumble over calls that have not come.
fn mismatch(
    until: &Matcher,
    calls: &str,
    variables: &Variables,
) -> Result<Option<Failure>, Failure> {
    match until.check("the turn's calls", calls, variables) {
        Err(failure) if failure.kind != Kind::Assertion => Err(failure),
        checked => Ok(checked.err()),
    }
}

impl Code {
    /// Checks that it can chat, and returns its version and those of its extensions.
    async fn preflight(
        &self,
        logs: &Path,
        limit: &Limit,
    ) -> Result<Vec<(Role, String, Option<String>)>, Failure> {
        let version = self.ask(&["--version"], &logs.join("version"), limit).await?;
        // One that has no `chat` would take the words for files, open them and exit with 0.
        let help = self.ask(&["chat", "--help"], &logs.join("help"), limit).await?;
        if !help.split_whitespace().any(|word| word == "--mode") {
            let message = format!("{} has no `chat` subcommand: {INSTALL}", self.file.display());
            return Err(Failure::setup(message).seen(&version));
        }
        let list = ["--list-extensions", "--show-versions"];
        let extensions = self.ask(&list, &logs.join("extensions"), limit).await?;
        let extensions = extensions.lines().filter_map(|line| line.trim().split_once('@'));
        let own = (Role::Agent, "vscode".to_owned(), version.lines().next().map(str::to_owned));
        let listed = extensions.map(|(id, version)| (Role::Tool, id.into(), Some(version.into())));
        Ok([own].into_iter().chain(listed).collect())
    }

    async fn ask(&self, args: &[&str], log: &Path, limit: &Limit) -> Result<String, Failure> {
        let command = self.command(args, log);
        match command.run(&limit.within(PATIENCE)).await {
            Ok(Exit::Code(0)) => Ok(files::output(&command.stdout)),
            Ok(exit) => Err(trouble(&args.join(" "), exit, &command)),
            Err(error) => Err(Failure::setup(format!("{error}: {INSTALL}"))),
        }
    }

    fn command(&self, args: &[&str], log: &Path) -> Command {
        Command {
            program: self.file.clone().into(),
            args: args.iter().map(OsString::from).collect(),
            env: self.env.clone(),
            cwd: self.workspace.clone(),
            stdout: log.with_extension("stdout"),
            stderr: log.with_extension("stderr"),
        }
    }
}

fn trouble(args: &str, exit: Exit, command: &Command) -> Failure {
    let what = match exit {
        Exit::Stopped(Stop::Cancelled) => return interrupted(),
        Exit::Stopped(Stop::TimedOut) => "hung and was killed".to_owned(),
        _ => exit.to_string(),
    };
    let output = tail(&command.stderr, 20) + "\n" + &tail(&command.stdout, 5);
    Failure::setup(format!("`code {args}` {what}")).seen(output.trim())
}
