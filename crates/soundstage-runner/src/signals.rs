//! The signals that ask a run to end.

use std::io;

use tokio::signal::unix::{Signal, SignalKind, signal};

/// A signal's name and number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Ending {
    pub(crate) name: &'static str,
    pub(crate) number: u8,
}

pub(crate) const INTERRUPT: Ending = Ending { name: "SIGINT", number: 2 };

/// While this exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT are heard instead of ending the process.
pub(crate) struct Endings {
    interrupt: Signal,
    terminate: Signal,
    hang_up: Signal,
    quit: Signal,
}

impl Endings {
    pub(crate) fn listen() -> io::Result<Self> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt())?,
            terminate: signal(SignalKind::terminate())?,
            hang_up: signal(SignalKind::hangup())?,
            quit: signal(SignalKind::quit())?,
        })
    }

    pub(crate) async fn next(&mut self) -> Ending {
        tokio::select! {
            _ = self.interrupt.recv() => INTERRUPT,
            _ = self.terminate.recv() => Ending { name: "SIGTERM", number: 15 },
            _ = self.hang_up.recv() => Ending { name: "SIGHUP", number: 1 },
            _ = self.quit.recv() => Ending { name: "SIGQUIT", number: 3 },
        }
    }
}
