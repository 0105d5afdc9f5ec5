//! A command that has this process's terminal and standard streams.

use std::io;
use std::os::fd::AsFd;
use std::process::Command;

use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::kill;
use nix::unistd::Pid;

use crate::Exit;
use crate::signals::Signals;

/// Holds back the signals that would end this process, to pass them on to a command.
pub struct Foreground(Signals);

impl Foreground {
    /// Call it before anything else in the process listens for SIGCHLD.
    pub fn catch() -> io::Result<Self> {
        Signals::catch().map(Self)
    }

    /// Runs the command to its end. It gets each signal once, those that came before it started too.
    pub fn run(mut self, command: &mut Command) -> io::Result<Exit> {
        let mut child = command.spawn()?;
        let ended = loop {
            while let Some(signal) = self.0.next_order() {
                // The child has not been reaped, so its id is still its own.
                let _ = kill(Pid::from_raw(child.id().cast_signed()), signal);
            }
            if let Some(ended) = child.try_wait().transpose() {
                break ended;
            }
            let _ = poll(&mut [PollFd::new(self.0.as_fd(), PollFlags::POLLIN)], PollTimeout::NONE);
        };
        ended.map(Exit::from)
    }
}
