//! The parent's side of a sandbox.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::{Pid, setsid};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use crate::Exit;
use crate::signals::{self, END};
use crate::tree::KILL_PATIENCE;

/// A child process that calls [`crate::enter`]. Dropping it kills everything in it.
#[derive(Debug)]
pub struct Sandbox {
    /// The worker's input, and the sandbox's lifeline: closing it kills everything inside.
    pub stdin: Option<ChildStdin>,
    /// The worker's standard output.
    pub stdout: Option<ChildStdout>,
    /// The worker's standard error.
    pub stderr: Option<ChildStderr>,
    keeper: Child,
}

impl Sandbox {
    /// Starts `exe` with `env` as its whole environment, in a terminal session of its own so that
    /// Ctrl-C does not reach it. Needs a tokio runtime.
    pub fn start(exe: &Path, args: &[OsString], env: &[(OsString, OsString)]) -> io::Result<Self> {
        let mut command = Command::new(exe);
        command.args(args).env_clear().envs(env.iter().cloned());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // SAFETY: the closure makes system calls only; it neither allocates nor locks.
        unsafe {
            command.pre_exec(|| {
                setsid()?;
                signals::reset_all()
            })
        };
        let mut keeper = command.kill_on_drop(true).spawn()?;
        let (stdin, stdout, stderr) =
            (keeper.stdin.take(), keeper.stdout.take(), keeper.stderr.take());
        Ok(Self { stdin, stdout, stderr, keeper })
    }

    /// Waits until nothing in the sandbox is alive. Cancel-safe.
    ///
    /// A worker that a signal ended gives the code 128 plus that signal.
    pub async fn wait(&mut self) -> io::Result<Exit> {
        self.keeper.wait().await.map(Exit::from)
    }

    /// Kills everything in the sandbox, with no grace period, and waits until it is gone.
    pub async fn kill(&mut self) {
        self.order_end();
        if tokio::time::timeout(KILL_PATIENCE, self.keeper.wait()).await.is_err() {
            let _ = self.keeper.kill().await;
        }
    }

    /// SIGKILL would give the keeper no chance to wait for the others.
    fn order_end(&self) {
        if let Some(id) = self.keeper.id() {
            for signal in [END, Signal::SIGCONT] {
                let _ = kill(Pid::from_raw(id.cast_signed()), signal);
            }
        }
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.order_end();
        // The caller may be about to remove the case's folder, and `drop` cannot await.
        let deadline = Instant::now() + KILL_PATIENCE;
        while matches!(self.keeper.try_wait(), Ok(None)) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}
