//! A folder for each test, and a way to tell whether the processes that it started are alive.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use nix::sys::stat::Mode;
use soundstage_process::{Command, Exit, Isolation, Limit, Sandbox, base_env};
use tokio::io::AsyncReadExt;
use tokio_util::sync::CancellationToken;

use crate::roles;

/// Starts what is hardest to end: an orphan that ignores SIGTERM and, on Linux, has its own session.
/// It holds the stage's pulse open, and makes the file `up`.
pub(crate) const DAEMON: &str = if cfg!(target_os = "linux") {
    "(setsid bash -c 'trap \"\" TERM; exec 9>pulse; touch up; exec sleep 600' &)
     until [ -e up ]; do sleep 0.01; done"
} else {
    "(bash -c 'trap \"\" TERM; exec 9>pulse; touch up; exec sleep 600' &)
     until [ -e up ]; do sleep 0.01; done"
};

pub(crate) struct Stage {
    pub(crate) mode: Isolation,
    folder: tempfile::TempDir,
    /// A FIFO tells whether its writers live, across PID namespaces and with no race.
    pulse: File,
}

impl Stage {
    pub(crate) fn new(mode: Isolation) -> Self {
        let folder = tempfile::Builder::new().prefix("é stage").tempdir().unwrap();
        let fifo = folder.path().join("pulse");
        nix::unistd::mkfifo(&fifo, Mode::S_IRWXU).unwrap();
        let pulse = File::options().read(true).custom_flags(libc::O_NONBLOCK).open(fifo).unwrap();
        Self { mode, folder, pulse }
    }

    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn daemon_lives(&self) -> bool {
        assert!(self.path("up").exists(), "the daemon never started");
        (&self.pulse).read(&mut [0]).is_err()
    }

    pub(crate) async fn daemon_started(&self) {
        until(|| self.path("up").exists()).await;
        assert!(self.daemon_lives());
    }

    pub(crate) fn command(&self, script: &str) -> Command {
        command_in(self.folder(), script)
    }

    pub(crate) fn sandbox(&self, role: &str, script: &str) -> Sandbox {
        let args = roles::arguments(role, self.mode, self.folder(), script);
        Sandbox::start(
            &std::env::current_exe().unwrap(),
            &args,
            &std::env::vars_os().collect::<Vec<_>>(),
        )
        .unwrap()
    }

    /// Runs a role in a sandbox to its end, and gives its exit with all that it printed.
    pub(crate) async fn outcome(&self, role: &str, script: &str) -> (Exit, String) {
        let mut sandbox = self.sandbox(role, script);
        let exit = sandbox.wait().await.unwrap();
        let mut output = sandbox.stdout.take().unwrap().chain(sandbox.stderr.take().unwrap());
        let mut said = String::new();
        output.read_to_string(&mut said).await.unwrap();
        (exit, said)
    }

    /// A role as a plain child process.
    pub(crate) fn player(&self, role: &str, script: &str) -> tokio::process::Command {
        let mut player = tokio::process::Command::new(std::env::current_exe().unwrap());
        player.args(roles::arguments(role, self.mode, self.folder(), script));
        player.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        player
    }
}

/// A bash script that runs in `folder` and prints to the file `log` there.
pub(crate) fn command_in(folder: &Path, script: &str) -> Command {
    Command {
        program: "bash".into(),
        args: vec!["-euc".into(), script.into()],
        env: base_env(folder, folder),
        cwd: folder.into(),
        stdout: folder.join("log"),
        stderr: folder.join("log"),
    }
}

/// The daemon, and then a wait that only a signal ends.
pub(crate) fn hung() -> String {
    format!("{DAEMON}; sleep 600")
}

pub(crate) fn unlimited() -> Limit {
    Limit::new(Duration::MAX, CancellationToken::new())
}

pub(crate) fn runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// Waits for a state that sends no event. The suite's deadline ends a wait in vain.
pub(crate) async fn until(mut holds: impl FnMut() -> bool) {
    while !holds() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}
