//! JSON-RPC with a running agent, a message to a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde::Deserialize;
use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_process::{Command, Exit, Limit, Tree};
use tokio::io::AsyncWriteExt;
use tokio::net::unix::pipe;

use crate::files;
use crate::input::named_pipe;

/// How long an agent has to save its sessions and exit.
const GRACE: Duration = Duration::from_secs(10);

/// A request, a notification or a response.
#[derive(Deserialize)]
pub(super) struct Message {
    #[serde(rename = "jsonrpc")]
    _version: String,
    pub id: Option<Value>,
    pub method: Option<String>,
    #[serde(default)]
    pub params: Value,
    #[serde(default)]
    pub result: Value,
    pub error: Option<Value>,
}

/// Why a connection is of no more use.
pub(super) enum Broken {
    Ended(Exit),
    /// It printed this line, which is not a message.
    Junk(String),
    Io(Failure),
}

pub(super) struct Connection {
    tree: Tree,
    input: pipe::Sender,
    /// Keeps the pipe open until the agent has opened it.
    _held: pipe::Receiver,
    output: BufReader<File>,
    line: Vec<u8>,
    pid_file: PathBuf,
    /// Its standard output and error, and how much of each has gone into evidence.
    logs: [(PathBuf, u64); 2],
}

impl Connection {
    /// Starts a `command` of bash that reads the file `input`, which is made here as a named pipe.
    pub(super) fn open(mut command: Command, input: &Path) -> Result<Self, Failure> {
        let (held, sender) =
            named_pipe(input).map_err(|error| files::cannot("create", input, &error))?;
        let pid_file = input.with_file_name("pid");
        let noting = ["-c".into(), r#"echo $$ >"$0"; exec "$@""#.into(), pid_file.clone().into()];
        command.args.splice(..0, noting.into_iter().chain([command.program.clone()]));
        let tree = command.spawn().map_err(|error| Failure::setup(error.to_string()))?;
        let Command { stdout, stderr, .. } = command;
        let output = File::open(&stdout).map_err(|error| files::cannot("read", &stdout, &error))?;
        Ok(Self {
            tree,
            input: sender,
            _held: held,
            output: BufReader::new(output),
            line: Vec::new(),
            pid_file,
            logs: [(stdout, 0), (stderr, 0)],
        })
    }

    pub(super) fn is_alive(&self) -> bool {
        self.tree.exit().is_none()
    }

    pub(super) async fn send(&mut self, message: &Value) -> Result<(), Broken> {
        let line = format!("{message}\n");
        tokio::select! {
            written = self.input.write_all(line.as_bytes()) => written.map_err(|error| {
                Broken::Io(Failure::setup(format!("cannot write to the agent: {error}")))
            }),
            // Reading finds that it has ended, after whatever it printed.
            _ = self.tree.wait() => Ok(()),
        }
    }

    pub(super) async fn receive(&mut self) -> Result<Message, Broken> {
        loop {
            // A flood of messages must not keep the turn's limit from being looked at.
            tokio::task::coop::consume_budget().await;
            let exit = self.tree.exit();
            if let Err(error) = self.output.read_until(b'\n', &mut self.line) {
                return Err(Broken::Io(files::cannot("read", &self.logs[0].0, &error)));
            }
            let text = self.line.trim_ascii();
            // A question to a person has no newline, and none will come.
            let whole = self.line.ends_with(b"\n") || !(text.is_empty() || text.starts_with(b"{"));
            if whole && text.is_empty() {
                self.line.clear();
            } else if whole {
                let message = serde_json::from_slice(text)
                    .map_err(|_| Broken::Junk(String::from_utf8_lossy(text).into_owned()));
                self.line.clear();
                return message;
            } else if let Some(error) = self.tree.take_output_error() {
                return Err(Broken::Io(Failure::setup(error.to_string())));
            } else if let Some(exit) = exit {
                return Err(Broken::Ended(exit));
            } else {
                tokio::select! {
                    () = self.tree.output_grew() => {}
                    _ = self.tree.wait() => {}
                }
            }
        }
    }

    /// Copies what it has printed since the last time into a turn's evidence.
    pub(super) fn save_output(&mut self, evidence: &Path) -> Result<(), Failure> {
        for (log, saved) in &mut self.logs {
            let copy = evidence.join(log.file_name().unwrap_or_default());
            let mut append = || {
                let mut log = File::open(&*log)?;
                let length = log.metadata()?.len();
                log.seek(SeekFrom::Start(*saved))?;
                let mut copy = File::options().append(true).create(true).open(&copy)?;
                *saved += io::copy(&mut log.take(length.saturating_sub(*saved)), &mut copy)?;
                io::Result::Ok(())
            };
            append().map_err(|error| files::cannot("write", &copy, &error))?;
        }
        Ok(())
    }

    /// Ends the agent with everything that it started.
    pub(super) async fn end(&self) {
        self.tree.end().await;
    }

    /// Ends the agent alone. The jobs that it left in the background live as long as the tree.
    pub(super) async fn dismiss(self, limit: &Limit) -> Tree {
        let alive = self.is_alive();
        drop(self.input);
        // Not every agent exits at the end of its input.
        let leader = files::output(&self.pid_file).trim().parse().ok();
        if let Some(leader) = leader.filter(|leader| alive && *leader > 1) {
            let _ = killpg(Pid::from_raw(leader), Signal::SIGTERM);
        }
        self.tree.wait_within(&limit.within(GRACE)).await;
        self.tree
    }
}
