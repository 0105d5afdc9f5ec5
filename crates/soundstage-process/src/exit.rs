//! How a process ended.

use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use nix::sys::signal::Signal;

use crate::Stop;

/// How a process ended. It displays as the rest of a sentence: "exited with code 3".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It exited by itself.
    Code(i32),
    /// A signal ended it.
    Signal(i32),
    /// It was ended because its limit was reached.
    Stopped(Stop),
}

impl Exit {
    /// The code as a shell gives it: 128 plus the signal, 124 for a timeout, 130 for a cancellation.
    pub fn code(&self) -> i32 {
        match *self {
            Self::Code(code) => code,
            Self::Signal(signal) => 128 + signal,
            Self::Stopped(Stop::TimedOut) => 124,
            Self::Stopped(Stop::Cancelled) => 128 + libc::SIGINT,
        }
    }

    /// Whether it exited by itself with code 0.
    pub fn success(&self) -> bool {
        *self == Self::Code(0)
    }
}

impl From<ExitStatus> for Exit {
    fn from(status: ExitStatus) -> Self {
        match status.code() {
            Some(code) => Self::Code(code),
            None => Self::Signal(status.signal().unwrap_or(libc::SIGKILL)),
        }
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Code(code) => write!(f, "exited with code {code}"),
            Self::Signal(number) => match Signal::try_from(number) {
                Ok(signal) => write!(f, "was killed by {signal}"),
                Err(_) => write!(f, "was killed by signal {number}"),
            },
            Self::Stopped(stop) => stop.fmt(f),
        }
    }
}
