//! The verdict on how an agent's turn ended.

use std::path::Path;

use soundstage_core::failure::{Failure, Kind};
use soundstage_process::{Exit, tail};

use super::driver::Play;
use crate::model::Progress;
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
        let (mut kind, stage) = match (progress, exit, &message) {
            (Progress::Failed(failure), ..) => return Err(failure),
            (Progress::Finished, Exit::Code(0), Some(message)) => {
                // A model that has nothing to say sends one invisible character.
                let is_blank = message.chars().all(|c| c.is_whitespace() || c == '\u{200B}');
                let message = if is_blank { "" } else { message };
                let stderr = files::output(stderr);
                return Ok(Reply { message: message.to_owned(), exit: exit.code(), stderr });
            }
            (Progress::Finished, Exit::Code(0), None) => (Kind::Setup, "without a final message"),
            (Progress::Finished, ..) => (Kind::Setup, "after the script's last message"),
            (Progress::Unasked, ..) => (Kind::Setup, "without asking the model what to do"),
            (Progress::Playing, Exit::Code(0), _) => (Kind::Assertion, "before the script's end"),
            (Progress::Playing, ..) => (Kind::Setup, "before the script's end"),
        };
        if let Exit::Stopped(_) = exit {
            if let Some(failure) = play.player.timed_out() {
                return Err(failure);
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
