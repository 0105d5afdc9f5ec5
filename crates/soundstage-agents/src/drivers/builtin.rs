//! The driver with no agent: it carries out the script itself.

use std::path::Path;
use std::{fs, io};

use serde_json::json;
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_process::{Command, Exit, Limit, tail};

use super::driver::{Driver, DriverInfo, Listing, Pending, Play};
use crate::script::{Call, FileWrite, Move};
use crate::transcript::Entry;
use crate::{Reply, Setup};

/// The most lines of a command's output that the transcript holds. The evidence has them all.
const REPORTED_LINES: usize = 200;

pub(super) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "builtin",
        no_usage: Some("the builtin driver calls no model"),
        ..DriverInfo::PLAIN
    },
    start,
    program: None,
};

struct Builtin;

fn start(_: Setup, _: &Limit) -> Pending<'_, Box<dyn Driver>> {
    Box::pin(async { Ok(Box::new(Builtin) as Box<dyn Driver>) })
}

impl Driver for Builtin {
    fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        vec![(Role::Agent, DRIVER.info.name.to_owned(), Some(env!("CARGO_PKG_VERSION").to_owned()))]
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(play_out(play, limit))
    }
}

async fn play_out(play: &mut Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
    let mut report = String::new();
    let mut calls = 0;
    while limit.stop().is_none() {
        let Move { say, call } = play.player.advance(&report)?;
        play.transcript.say(&say);
        let Some(call) = call else {
            return Ok(Reply { message: say, exit: 0, stderr: String::new() });
        };
        calls += 1;
        let id = format!("call_{}_{calls}", play.number);
        let tool;
        let (name, arguments) = match call {
            Call::Shell(run) => ("shell", json!({"command": run.text()})),
            Call::Write(write) => {
                ("write", json!({"path": write.path.to_string_lossy(), "text": write.text}))
            }
            Call::Tool(run) => {
                tool = format!("{}.{}", run.request.server, run.request.tool);
                (&*tool, json!(run.request.args))
            }
        };
        play.transcript.push(Entry::ToolCall { id: id.clone(), name: name.to_owned(), arguments });
        report = match call {
            Call::Write(write) => {
                write_file(write).err().map(|why| why.to_string()).unwrap_or_default()
            }
            Call::Tool(run) => match run.perform(limit).await {
                Ok(report) => report,
                Err(failure) => return Err(play.player.place(failure)),
            },
            Call::Shell(run) => {
                let output = play.workshop.scratch.join(&id);
                let command = Command {
                    program: play.workshop.bash.into(),
                    args: vec![run.wrapper().into()],
                    env: play.turn.env.to_vec(),
                    cwd: play.turn.cwd.to_owned(),
                    stdout: output.clone(),
                    stderr: output.clone(),
                };
                match command.run(limit).await {
                    Ok(Exit::Stopped(_)) => break,
                    Ok(_) => tail(&output, REPORTED_LINES),
                    Err(error) => return Err(Failure::setup(error.to_string()).at(run.at())),
                }
            }
        };
        play.transcript.push(Entry::ToolResult { id, text: report.clone() });
    }
    let unstarted = || Failure::new(Kind::Timeout, "timed out before the script started");
    Err(play.player.timed_out().unwrap_or_else(unstarted))
}

fn write_file(write: &FileWrite) -> io::Result<()> {
    // Opening a named pipe would block beyond any limit.
    if write.path.exists() && !write.path.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    fs::create_dir_all(write.path.parent().unwrap_or(Path::new("/")))?;
    fs::write(&write.path, &write.text)
}
