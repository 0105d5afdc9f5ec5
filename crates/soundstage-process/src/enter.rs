//! The child's side of a sandbox: from one fresh process to a worker under its keepers.

use std::io;
use std::net::TcpListener;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use crate::isolation::Step;
use crate::keeper::{self, Keeper};
#[cfg(target_os = "linux")]
use crate::namespace;
use crate::{Isolation, IsolationError};

/// What the worker gets from entering isolation.
#[derive(Debug)]
pub struct Entered {
    /// In namespace mode, the blocking listener on 127.0.0.1:443.
    pub https: Option<TcpListener>,
}

/// Isolates the process that [`crate::Sandbox`] started. Call it before any thread exists.
///
/// It returns only in the worker. Keepers stay behind and forward SIGHUP, SIGINT, SIGQUIT and
/// SIGTERM to it. They kill every descendant when the worker exits or when standard input, which
/// they never read, is closed by the parent. They exit with the worker's code, or 128 plus its signal.
///
/// In namespace mode `hosts` resolve to 127.0.0.1, by files that are written to `folder`. After an
/// error the process is half isolated, and should report it and exit.
pub fn enter(
    isolation: Isolation,
    hosts: &[&str],
    folder: &Path,
) -> Result<Entered, IsolationError> {
    isolate(isolation, hosts, folder, Some(io::stdin().as_fd()))
}

/// Like [`enter`], for a process that keeps its caller's terminal and standard input.
///
/// The calling process is the lifeline: on Linux nothing outlives it, even after SIGKILL. Ctrl-C
/// reaches the worker once, from the terminal. Values made before this call are dropped only in
/// the worker.
pub fn enter_attached(
    isolation: Isolation,
    hosts: &[&str],
    folder: &Path,
) -> Result<Entered, IsolationError> {
    isolate(isolation, hosts, folder, None)
}

/// There are two keepers because a process cannot enter the PID namespace that it makes. The inner
/// one also cleans up when the outer one is killed, which is as useful in proxy mode.
#[cfg(target_os = "linux")]
fn isolate(
    isolation: Isolation,
    hosts: &[&str],
    folder: &Path,
    lifeline: Option<BorrowedFd<'_>>,
) -> Result<Entered, IsolationError> {
    check_single_thread().step("isolate this process")?;
    let namespaces = isolation == Isolation::Namespace;
    if namespaces {
        namespace::prepare()?;
    }
    let (inner_lifeline, held_by_outer) = io::pipe().step("make a pipe")?;
    leave_keeper(lifeline)?;
    drop(held_by_outer);
    let https = namespaces.then(|| namespace::furnish(hosts, folder)).transpose()?;
    leave_keeper(Some(inner_lifeline.as_fd()))?;
    Ok(Entered { https })
}

#[cfg(not(target_os = "linux"))]
fn isolate(
    isolation: Isolation,
    _hosts: &[&str],
    _folder: &Path,
    lifeline: Option<BorrowedFd<'_>>,
) -> Result<Entered, IsolationError> {
    if isolation == Isolation::Namespace {
        return Err(io::Error::other("only Linux has them")).step("create namespaces");
    }
    leave_keeper(lifeline)?;
    Ok(Entered { https: None })
}

#[cfg(target_os = "linux")]
fn check_single_thread() -> io::Result<()> {
    match std::fs::read_dir("/proc/self/task").map_or(1, Iterator::count) {
        ..=1 => Ok(()),
        threads => Err(io::Error::other(format!("it already has {threads} threads"))),
    }
}

/// Forks, and returns only in the child.
fn leave_keeper(lifeline: Option<BorrowedFd<'_>>) -> Result<(), IsolationError> {
    // SAFETY: isolation is entered before any thread exists.
    match unsafe { keeper::split() }.step("start a process")? {
        Some(child) => Keeper::of_case(child).keep(lifeline),
        None => Ok(()),
    }
}
