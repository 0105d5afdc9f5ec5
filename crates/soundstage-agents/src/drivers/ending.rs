//! The verdict on how an agent's turn ended.

use std::path::Path;

use soundstage_core::failure::{Failure, Kind};
use soundstage_process::{Exit, tail};

use super::driver::Play;
use crate::mcp::Tap;
use crate::model::{Model, Progress};
use crate::transcript::Entry;
use crate::{Reply, files};

/// What is known once an agent has stopped.
pub(super) struct Ending<'a> {
    /// What to call the agent.
    pub name: &'a str,
    pub progress: Progress,
    pub exit: Exit,
    /// Its final message, by its own account.
    pub message: Option<String>,
    /// What it said went wrong.
    pub errors: Vec<String>,
    pub stdout: &'a Path,
    pub stderr: &'a Path,
}

impl Ending<'_> {
    pub(super) fn verdict(self, play: &Play<'_>) -> Result<Reply, Failure> {
        let Self { name, progress, exit, message, mut errors, stdout, stderr } = self;
        let (after, before) = if play.model.is_some_and(Model::is_scripted) {
            ("after the script's last message", "before the script's end")
        } else {
            ("after the model's last answer", "before the model's last answer")
        };
        let (mut kind, stage) = match (progress, exit, &message) {
            (Progress::Failed(failure), ..) => return Err(failure),
            (Progress::Finished, Exit::Code(0), Some(message)) => {
                // A model that has nothing to say sends one invisible character.
                let is_blank = message.chars().all(|c| c.is_whitespace() || c == '\u{2060}');
                let message = if is_blank { "" } else { message };
                let stderr = files::output(stderr);
                return Ok(Reply { message: message.to_owned(), exit: exit.code(), stderr });
            }
            (Progress::Finished, Exit::Code(0), None) => (Kind::Setup, "without a final message"),
            (Progress::Finished, ..) => (Kind::Setup, after),
            (Progress::Unasked, ..) => (Kind::Setup, "without asking the model what to do"),
            (Progress::Playing, Exit::Code(0), _) => (Kind::Assertion, before),
            (Progress::Playing, ..) => (Kind::Setup, before),
        };
        if let Exit::Stopped(_) = exit {
            if let Some(failure) = play.player.timed_out() {
                return Err(failure);
            }
            if let Some(Entry::ToolCall { name: tool, arguments, .. }) = play.transcript.last() {
                let message = format!("{name} {exit} in a call of its `{tool}` tool");
                return Err(Failure::new(Kind::Timeout, message).seen(&arguments.to_string()));
            }
            kind = Kind::Timeout;
        }
        errors.push(tail(stderr, 20));
        let mut seen = errors.join("\n").trim().to_owned();
        if seen.is_empty() {
            seen = message.filter(|text| !text.is_empty()).unwrap_or_else(|| tail(stdout, 5));
        }
        Err(play.player.place(Failure::new(kind, format!("{name} {exit} {stage}")).seen(&seen)))
    }
}

/// Finds out whether an agent has left out an MCP server, which most do without a word.
pub(super) struct Roll<'t>(Option<(&'t Tap, u64)>);

impl<'t> Roll<'t> {
    /// Before the agent is to connect.
    pub(super) fn take(tap: Option<&'t Tap>) -> Self {
        Self(tap.map(|tap| (tap, tap.mark())))
    }

    /// `verdict`, unless a missing server spoils or explains it. One that the agent did try to reach is not its fault.
    pub(super) fn call(
        &self,
        name: &str,
        verdict: Result<Reply, Failure>,
    ) -> Result<Reply, Failure> {
        let Some((tap, mark)) = self.0 else { return verdict };
        let mut servers = tap.endpoints().into_iter().map(|server| server.name);
        let missing = servers.find(|server| tap.connections(server, mark) == 0);
        let Some(server) = missing else { return verdict };
        let message = format!("{name} never connected to the MCP server `{server}`");
        match (verdict, tap.trouble(&server, mark)) {
            (Err(failure), _) if failure.kind != Kind::Assertion => Err(failure),
            (_, Some(trouble)) => Err(Failure::setup(format!(
                "{name} could not connect to the MCP server `{server}`: {trouble}"
            ))),
            (Ok(reply), None) => Err(Failure::assertion(message).seen(&reply.stderr)),
            (Err(failure), None) => {
                Err(Failure { message: format!("{}; {message}", failure.message), ..failure })
            }
        }
    }
}
