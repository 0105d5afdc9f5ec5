//! One call of `git`.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use soundstage_core::problem::Problem;

/// What ties git to one repository. A hook inherits these, and they would lead every call to the user's.
pub(crate) const LOCAL_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// Turns off whatever would write into the user's repository, or start a program that outlives the call.
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "index.sparse=false",
    "submodule.recurse=false",
    "maintenance.auto=false",
    "gc.auto=0",
];

pub(super) struct Git {
    command: Command,
    input: Vec<u8>,
}

impl Git {
    pub(super) fn new(folder: &Path) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).env("GIT_OPTIONAL_LOCKS", "0").env("GIT_TERMINAL_PROMPT", "0");
        for name in LOCAL_VARIABLES {
            command.env_remove(name);
        }
        for setting in SETTINGS {
            command.args(["-c", setting]);
        }
        Self { command, input: Vec::new() }
    }

    pub(super) fn args(mut self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub(super) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(super) fn input(self, input: impl Into<Vec<u8>>) -> Self {
        Self { input: input.into(), ..self }
    }

    pub(super) fn bytes(self) -> Result<Vec<u8>, Problem> {
        let Self { mut command, input } = self;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let cannot_run = |error| {
            Problem::new(format!("cannot run git: {error}")).hint("the gate needs `git` on PATH")
        };
        let mut child = command.spawn().map_err(cannot_run)?;
        let output = thread::scope(|scope| {
            if let Some(mut stdin) = child.stdin.take().filter(|_| !input.is_empty()) {
                // If git stops reading, its exit code and its message say why.
                scope.spawn(move || stdin.write_all(&input));
            }
            child.wait_with_output()
        })
        .map_err(cannot_run)?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(&output.stderr);
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        Err(Problem::new(format!("git failed ({}): {said}", output.status)))
    }

    pub(super) fn line(self) -> Result<String, Problem> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().to_owned())
    }
}

/// A path as git printed it.
pub(super) fn path_of(bytes: &[u8]) -> PathBuf {
    #[cfg(unix)]
    return <OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// The records of output that was asked for with `-z`.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}
