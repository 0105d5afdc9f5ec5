//! Starts a command under a keeper of its own.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, PipeWriter, Read};
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use nix::unistd::{Pid, SysconfVar, setpgid, setsid, sysconf};

use crate::keeper::{self, Keeper};
use crate::pump::Stream;
use crate::which::{candidates, is_executable};
use crate::{Exit, Limit, LineTimes, Tree, signals};

/// A program to run with no input and no terminal, in a process group of its own.
#[derive(Clone, Debug)]
pub struct Command {
    /// A path, which may be relative to `cwd`, or a name to look up on `env`'s `PATH`.
    pub program: OsString,
    /// The arguments after the program's name.
    pub args: Vec<OsString>,
    /// The whole environment. Of two entries with one name, the later holds.
    pub env: Vec<(OsString, OsString)>,
    /// The working folder.
    pub cwd: PathBuf,
    /// The file that standard output is appended to.
    pub stdout: PathBuf,
    /// The file that standard error is appended to. If it is `stdout`, the two keep their order.
    pub stderr: PathBuf,
}

/// Why a command could not be run.
#[derive(Debug, thiserror::Error)]
pub enum SpawnError {
    /// There is no such program.
    #[error("{program}: command not found")]
    NotFound {
        /// The program as it was given.
        program: String,
    },
    /// The working folder is missing, or is not a folder.
    #[error("the working folder {} does not exist", cwd.display())]
    NoFolder {
        /// The folder as it was given.
        cwd: PathBuf,
    },
    /// An output file could not be opened or written.
    #[error("cannot write {}: {source}", file.display())]
    Output {
        /// The output file.
        file: PathBuf,
        /// The system's reason.
        source: io::Error,
    },
    /// The program exists, but the system would not start it.
    #[error("cannot start {program}: {source}")]
    Refused {
        /// The program as it was given.
        program: String,
        /// The system's reason.
        source: io::Error,
    },
}

impl Command {
    /// Runs the command until its first process exits, or ends its whole tree at the limit.
    ///
    /// Background children of a command that exited live on until this process ends. Dropping the
    /// future kills the tree. Output that could not be written, as on a full disk, is an error.
    pub async fn run(&self, limit: &Limit) -> Result<Exit, SpawnError> {
        if let Some(stop) = limit.stop() {
            return Ok(Exit::Stopped(stop));
        }
        let tree = self.spawn()?;
        let exit = tree.wait_within(limit).await;
        if let Some(error) = tree.take_output_error() {
            return Err(error);
        }
        tree.release();
        Ok(exit)
    }

    /// Starts the command and returns at once.
    pub fn spawn(&self) -> Result<Tree, SpawnError> {
        self.spawn_timed(None)
    }

    /// Like [`Self::spawn`], and notes when the lines of `stdout` are printed.
    pub fn spawn_timed(&self, times: Option<LineTimes>) -> Result<Tree, SpawnError> {
        if !self.cwd.is_dir() {
            return Err(SpawnError::NoFolder { cwd: self.cwd.clone() });
        }
        let file = self.find_program()?;
        let (mut out, stdout) = open_stream(&self.stdout)?;
        out.times = times;
        let mut streams = vec![out];
        let stderr = if self.stderr == self.stdout {
            stdout.try_clone().map_err(|source| self.refused(source))?
        } else {
            let (err, stderr) = open_stream(&self.stderr)?;
            streams.push(err);
            stderr
        };
        let mut command = std::process::Command::new(file);
        command.args(&self.args).current_dir(&self.cwd).env_clear().envs(self.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        start(command, streams).map_err(|source| self.refused(source))
    }

    fn find_program(&self) -> Result<PathBuf, SpawnError> {
        let path = self.env.iter().rfind(|(name, _)| name == "PATH").map(|(_, path)| &**path);
        let files = candidates(&self.program, path.unwrap_or_default(), &self.cwd);
        // Starting a file that is not executable gives a better error than "not found".
        let executable = files.iter().find(|file| is_executable(file));
        let found = executable.or_else(|| files.iter().find(|file| file.is_file()));
        found.cloned().ok_or_else(|| SpawnError::NotFound { program: self.name() })
    }

    fn refused(&self, mut source: io::Error) -> SpawnError {
        if source.kind() == ErrorKind::NotFound {
            source = io::Error::new(source.kind(), "the interpreter that it names does not exist");
        }
        let largest = self.env.iter().max_by_key(|(_, value)| value.len());
        if let Some((name, value)) =
            largest.filter(|_| source.kind() == ErrorKind::ArgumentListTooLong)
        {
            let (name, size) = (name.display(), value.len());
            let reason = format!(
                "its arguments and variables are too long; the longest variable, {name}, has {size} bytes"
            );
            source = io::Error::new(source.kind(), reason);
        }
        SpawnError::Refused { program: self.name(), source }
    }

    fn name(&self) -> String {
        self.program.to_string_lossy().into_owned()
    }
}

fn open_stream(path: &Path) -> Result<(Stream, PipeWriter), SpawnError> {
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|file| Stream::new(file, path.to_owned()))
        .map_err(|source| SpawnError::Output { file: path.to_owned(), source })
}

fn start(mut command: std::process::Command, streams: Vec<Stream>) -> io::Result<Tree> {
    let (keepers_lifeline, lifeline) = io::pipe()?;
    let (mut report, keepers_report) = io::pipe()?;
    let ends = (keepers_lifeline.as_raw_fd(), keepers_report.as_raw_fd());
    // SAFETY: the closure runs in the forked child, where both descriptors are open. It neither
    // allocates nor locks.
    unsafe { command.pre_exec(move || leave_keeper(ends.0, ends.1)) };
    let keeper = command.spawn()?;
    drop((command, keepers_lifeline, keepers_report));
    let mut root = [0; 4];
    report.read_exact(&mut root)?;
    Tree::watch(keeper, Pid::from_raw(i32::from_ne_bytes(root)), lifeline, report, streams)
}

/// Forks, and returns only in the child, which goes on to execute the command.
///
/// # Safety
/// To be called between fork and exec, with two open descriptors above 2.
unsafe fn leave_keeper(lifeline: RawFd, report: RawFd) -> io::Result<()> {
    // Without a terminal, a prompt on /dev/tty fails instead of hanging.
    setsid()?;
    signals::reset_all()?;
    // SAFETY: a forked child has one thread.
    let Some(root) = (unsafe { keeper::split() })? else {
        return Ok(setpgid(Pid::from_raw(0), Pid::from_raw(0))?);
    };
    // SAFETY: the keeper never returns to the code that owns its inherited descriptors.
    let (lifeline, report) = unsafe {
        libc::dup2(lifeline, 0);
        libc::dup2(report, 1);
        close_from(2);
        (BorrowedFd::borrow_raw(0), BorrowedFd::borrow_raw(1))
    };
    let _ = nix::unistd::write(report, &root.as_raw().to_ne_bytes());
    Keeper::of_command(root, report).keep(Some(lifeline))
}

/// A keeper never executes, so it would otherwise hold on to our sockets, locks and pipes.
///
/// # Safety
/// Nothing may use a descriptor from `first` up afterwards.
unsafe fn close_from(first: RawFd) {
    #[cfg(target_os = "linux")]
    // SAFETY: the caller gives these descriptors up.
    if unsafe { libc::syscall(libc::SYS_close_range, first, libc::c_uint::MAX, 0) } == 0 {
        return;
    }
    const MOST: libc::c_long = 65_536;
    let limit = sysconf(SysconfVar::OPEN_MAX).ok().flatten().unwrap_or(MOST).min(MOST);
    for descriptor in first..limit as RawFd {
        // SAFETY: the caller gives these descriptors up.
        unsafe { libc::close(descriptor) };
    }
}
