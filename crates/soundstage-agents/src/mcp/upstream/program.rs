//! A server that is a command, and the stdio transport towards it.

use std::ffi::OsString;
use std::fs::File;
use std::io::{Read, Write};
use std::mem;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use soundstage_core::failure::Failure;
use soundstage_core::text::shorten;
use soundstage_process::{Command, Exit, Tree, excerpt};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::connection::{Opening, Transport};
use super::line::Line;
use super::switchboard::Switchboard;
use crate::files;
use crate::input::{named_pipe, with_input};
use crate::mcp::message::{self, LARGEST};

/// How long a server has to leave by itself once its input has ended.
const GRACE: Duration = Duration::from_millis(500);

#[derive(Debug)]
pub(in crate::mcp) struct Program {
    pub bash: PathBuf,
    pub run: String,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: PathBuf,
    /// Scratch, for this server alone.
    pub folder: PathBuf,
    /// Its standard error, and whatever else it prints that is no message.
    pub log: PathBuf,
}

/// One life of a program. Dropping it and its connection kills the tree.
#[derive(Debug)]
pub(in crate::mcp) struct Running {
    tree: Arc<Tree>,
    board: Arc<Switchboard>,
    end_input: CancellationToken,
}

/// Splits a process's output into messages.
struct Output {
    file: File,
    log: PathBuf,
    board: Arc<Switchboard>,
    line: Vec<u8>,
    /// The line has outgrown the limit, and its rest is dropped.
    overlong: bool,
}

impl Program {
    /// Starts the process, and makes it the one that `line` talks to.
    pub(in crate::mcp) async fn start(&self, line: &Line) -> Result<Running, Failure> {
        let (input, stdout) = (self.folder.join("stdin"), self.folder.join("stdout"));
        let (kept, mut writer) =
            named_pipe(&input).map_err(|error| files::cannot("create", &input, &error))?;
        files::write(&stdout, "")?;
        let file = File::open(&stdout).map_err(|error| files::cannot("read", &stdout, &error))?;
        let flags = ["-eu", "-o", "pipefail", "-c", &self.run].map(OsString::from);
        let args = with_input(&input, &self.bash, flags);
        let command = Command {
            program: self.bash.clone().into(),
            args,
            env: self.env.clone(),
            cwd: self.cwd.clone(),
            stdout,
            stderr: self.log.clone(),
        };
        let tree = Arc::new(command.spawn().map_err(|error| Failure::setup(error.to_string()))?);

        let opening = Opening::new(line.audience());
        let board = Arc::clone(&opening.socket.board);
        let (sender, mut lines) = mpsc::unbounded_channel::<String>();
        let end_input = CancellationToken::new();
        let writing = end_input.clone().run_until_cancelled_owned(async move {
            let _kept = kept;
            while let Some(line) = lines.recv().await
                && writer.write_all(line.as_bytes()).await.is_ok()
            {}
        });
        opening.socket.spawn(async move {
            writing.await;
        });
        let (log, its_board) = (self.log.clone(), Arc::clone(&board));
        let output = Output { file, log, board: its_board, line: Vec::new(), overlong: false };
        opening.socket.spawn(output.follow(Arc::clone(&tree)));
        line.plug_in(opening.over(Transport::Stdio(sender))).await;
        Ok(Running { tree, board, end_input })
    }

    /// A failure, with the last that the program said.
    pub(in crate::mcp) fn blame(&self, message: String) -> Failure {
        Failure::setup(message).seen(&excerpt(&self.log))
    }
}

impl Running {
    pub(in crate::mcp) fn exit(&self) -> Option<Exit> {
        self.tree.exit()
    }

    /// Ends its input, as the protocol asks, and then its whole tree.
    pub(in crate::mcp) async fn stop(self) {
        self.board.close("was stopped");
        self.end_input.cancel();
        drop(tokio::time::timeout(GRACE, self.tree.wait()).await);
        self.tree.end().await;
    }
}

impl Output {
    async fn follow(mut self, tree: Arc<Tree>) {
        let mut buffer = vec![0; 64 * 1024];
        loop {
            let exit = tree.exit();
            while let Ok(length @ 1..) = self.file.read(&mut buffer) {
                buffer[..length].split_inclusive(|&byte| byte == b'\n').for_each(|it| self.add(it));
                tokio::task::yield_now().await;
            }
            if let Some(error) = tree.take_output_error() {
                self.board.close(&format!("cannot be heard: {error}"));
            }
            if let Some(exit) = exit {
                self.add(b"\n");
                return self.board.close(&exit.to_string());
            }
            tokio::select! {
                () = tree.output_grew() => {}
                _ = tree.wait() => {}
            }
        }
    }

    fn add(&mut self, piece: &[u8]) {
        if !self.overlong {
            self.line.extend(piece);
        }
        if self.line.len() > LARGEST {
            (self.line, self.overlong) = (Vec::new(), true);
            self.board.fail_all(&format!("sent a message that {}", message::too_large()));
        }
        if piece.ends_with(b"\n") {
            self.overlong = false;
            let line = mem::take(&mut self.line);
            self.hear(String::from_utf8_lossy(&line).trim());
        }
    }

    /// Many servers log to standard output, and agents let them. A broken message is another matter.
    fn hear(&self, line: &str) {
        match message::parse(line) {
            Ok(messages) => messages.into_iter().for_each(|one| self.board.deliver(one, None)),
            Err(_) if line.is_empty() => {}
            Err(why) => {
                let note = format!("[stdout] {}\n", shorten(line, 2000));
                let log = File::options().append(true).open(&self.log);
                drop(log.and_then(|mut log| log.write_all(note.as_bytes())));
                if line.starts_with(r#"{"jsonrpc""#) {
                    self.board.fail_all(&format!("sent `{}`, which {why}", shorten(line, 80)));
                }
            }
        }
    }
}
