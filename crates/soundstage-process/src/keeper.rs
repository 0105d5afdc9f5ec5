//! The keeper: a forked process that stays behind as the parent of a child and of its orphans.
//!
//! A keeper may be forked from a threaded process and never executes another program, so nothing
//! here may allocate or take a lock.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{SigSet, SigmaskHow, Signal, kill, killpg};
use nix::unistd::{ForkResult, Pid, fork};

use crate::signals::{self, END, Signals};
use crate::{Exit, table};

/// Whether orphans come back to the keeper. Otherwise it has to watch a process group.
pub(crate) const ADOPTS_ORPHANS: bool = cfg!(target_os = "linux");

/// What is known of a keeper's child.
pub(crate) struct Keeper<'a> {
    child: Pid,
    status: Option<ExitStatus>,
    /// Where a command's keeper writes the child's wait status.
    report: Option<BorrowedFd<'a>>,
}

/// Forks. The parent gets its child's id and must go on to keep it; the child gets `None`.
///
/// # Safety
/// The process must have one thread.
pub(crate) unsafe fn split() -> io::Result<Option<Pid>> {
    table::adopt_orphans();
    // Were it ignored, the kernel would throw the child's status away.
    signals::reset(Signal::SIGCHLD);
    // Signals wait until the keeper is ready for them.
    let mask = SigSet::all().thread_swap_mask(SigmaskHow::SIG_SETMASK)?;
    // SAFETY: the caller guarantees that there is no other thread.
    let forked = unsafe { fork() };
    if let Ok(ForkResult::Parent { child }) = forked {
        return Ok(Some(child));
    }
    mask.thread_set_mask()?;
    forked?;
    Ok(None)
}

impl<'a> Keeper<'a> {
    /// Keeps a case: when `child` exits, kills the rest and exits with the child's code.
    pub(crate) fn of_case(child: Pid) -> Self {
        Self { child, status: None, report: None }
    }

    /// Keeps a command that leads its own process group: when `child` exits, writes its wait status
    /// to `report` and stays for as long as anything that it started.
    pub(crate) fn of_command(child: Pid, report: BorrowedFd<'a>) -> Self {
        Self { child, status: None, report: Some(report) }
    }

    /// Reaps and forwards signals until the work is over, [`END`] arrives or `lifeline` hangs up.
    pub(crate) fn keep(mut self, lifeline: Option<BorrowedFd<'_>>) -> ! {
        // The pipe must stay open to the end: a handler that wrote to a closed one would raise SIGPIPE for ever.
        let mut signals = Signals::catch();
        if let Ok(signals) = &mut signals {
            self.watch(signals, lifeline);
        }
        self.kill_all();
        let exit = self.status.map_or(Exit::Signal(libc::SIGKILL), Exit::from);
        // SAFETY: `_exit` runs none of the clean-up that belongs to the process we were forked from.
        unsafe { libc::_exit(exit.code()) }
    }

    fn watch(&mut self, signals: &mut Signals, lifeline: Option<BorrowedFd<'_>>) {
        loop {
            while let Some(signal) = signals.next_order() {
                if signal == END {
                    return;
                } else if self.status.is_none() {
                    let _ = kill(self.child, signal);
                }
            }
            let others = self.reap() || self.has_group();
            let over = self.status.is_some() && !(others && self.report.is_some());
            if over || wait_for_news(signals, lifeline) == Lifeline::Cut {
                return;
            }
        }
    }

    /// Whether the command's process group has members that will never become our children.
    fn has_group(&self) -> bool {
        !ADOPTS_ORPHANS && self.report.is_some() && killpg(self.child, None).is_ok()
    }

    /// Kills children until none is left: each death hands us the generation below. Only unreaped
    /// children are signalled, so an id cannot have passed to another process.
    fn kill_all(&mut self) {
        if self.has_group() || (self.report.is_some() && self.status.is_none()) {
            let _ = killpg(self.child, Signal::SIGKILL);
        }
        while self.reap() {
            let mut killed = self.status.is_none() && kill(self.child, Signal::SIGKILL).is_ok();
            table::each_child(|child| killed |= kill(child, Signal::SIGKILL).is_ok());
            if !killed {
                // What remains belongs to another user, through sudo for example.
                return;
            }
            self.reap_one(0);
        }
    }

    /// Collects the children that have ended, and says whether others remain.
    fn reap(&mut self) -> bool {
        loop {
            match self.reap_one(libc::WNOHANG) {
                ..0 => return false,
                0 => return true,
                _ => {}
            }
        }
    }

    fn reap_one(&mut self, flags: libc::c_int) -> libc::pid_t {
        let mut status = 0;
        // SAFETY: `status` is a valid place for the result.
        let pid = unsafe { libc::waitpid(-1, &raw mut status, flags) };
        if pid == self.child.as_raw() && self.status.is_none() {
            self.status = Some(ExitStatus::from_raw(status));
            if let Some(report) = self.report {
                let _ = nix::unistd::write(report, &status.to_ne_bytes());
            }
        }
        pid
    }
}

#[derive(PartialEq)]
enum Lifeline {
    Holds,
    Cut,
}

/// Waits for a signal or a hang-up. Data on the lifeline is somebody else's and wakes nobody.
fn wait_for_news(signals: &Signals, lifeline: Option<BorrowedFd<'_>>) -> Lifeline {
    // No event tells that a process group has emptied.
    let timeout = if ADOPTS_ORPHANS { PollTimeout::NONE } else { PollTimeout::from(50_u8) };
    let signals = PollFd::new(signals.as_fd(), PollFlags::POLLIN);
    let Some(lifeline) = lifeline else {
        let _ = poll(&mut [signals], timeout);
        return Lifeline::Holds;
    };
    let mut watched = [signals, PollFd::new(lifeline, PollFlags::POLLHUP)];
    let _ = poll(&mut watched, timeout);
    if watched[1].any() == Some(true) { Lifeline::Cut } else { Lifeline::Holds }
}
