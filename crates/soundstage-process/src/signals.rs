//! A keeper's signals, turned into bytes on a pipe so that one `poll` waits for everything.

use std::ffi::{c_int, c_void};
use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, BorrowedFd, IntoRawFd};
use std::sync::atomic::{AtomicI32, Ordering};

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

/// Tells a keeper to kill all that it keeps.
pub(crate) const END: Signal = Signal::SIGUSR1;

/// What a keeper passes on to its child.
const FORWARDED: [Signal; 4] = [Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT, Signal::SIGTERM];

static WRITER: AtomicI32 = AtomicI32::new(-1);

/// The signals that this process has received.
pub(crate) struct Signals(PipeReader);

impl Signals {
    /// Takes over the process's signals and unblocks them. It does not allocate.
    pub(crate) fn catch() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        for end in [reader.as_fd(), writer.as_fd()] {
            fcntl(end, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        WRITER.store(writer.into_raw_fd(), Ordering::SeqCst);
        for signal in FORWARDED.into_iter().chain([END, Signal::SIGCHLD]) {
            let action =
                SigAction::new(SigHandler::SigAction(note), SaFlags::SA_RESTART, SigSet::all());
            // SAFETY: the handler only writes to a pipe, which is async-signal-safe.
            unsafe { sigaction(signal, &action) }?;
        }
        // A keeper still has work to do when nobody reads its report any more.
        SigSet::from(Signal::SIGPIPE).thread_set_mask()?;
        Ok(Self(reader))
    }

    /// The next signal that asks for something, if one has come.
    pub(crate) fn next_order(&mut self) -> Option<Signal> {
        let mut number = [0];
        while self.0.read_exact(&mut number).is_ok() {
            match Signal::try_from(c_int::from(number[0])) {
                Ok(signal) if signal == END || FORWARDED.contains(&signal) => return Some(signal),
                _ => {}
            }
        }
        None
    }
}

impl AsFd for Signals {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Gives a signal its default effect again.
pub(crate) fn reset(signal: Signal) {
    // SAFETY: no handler is installed. Only SIGKILL and SIGSTOP are refused, and need no reset.
    let _ = unsafe { nix::sys::signal::signal(signal, SigHandler::SigDfl) };
}

/// Undoes what a program would otherwise inherit from `nohup` or a shell's `&`.
pub(crate) fn reset_all() -> io::Result<()> {
    Signal::iterator().for_each(reset);
    Ok(SigSet::empty().thread_set_mask()?)
}

extern "C" fn note(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    // SAFETY: the kernel passes valid information to an SA_SIGINFO handler.
    let info = unsafe { &*info };
    // The terminal signals its whole foreground group, so the child has this one already.
    if matches!(signal, libc::SIGINT | libc::SIGQUIT) && is_from_terminal(info) {
        return;
    }
    let number = [signal as u8];
    // SAFETY: one byte is read from `number`, and the pipe is never closed.
    unsafe { libc::write(WRITER.load(Ordering::SeqCst), number.as_ptr().cast(), 1) };
}

#[cfg(target_os = "linux")]
fn is_from_terminal(info: &libc::siginfo_t) -> bool {
    info.si_code == libc::SI_KERNEL
}

#[cfg(not(target_os = "linux"))]
fn is_from_terminal(info: &libc::siginfo_t) -> bool {
    info.si_pid == 0
}
