//! Signals, for the commands that have no async runtime to hear them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use signal_hook::{consts, flag};
use soundstage_core::problem::Problem;

use crate::exit::{Exit, complain};

#[cfg(unix)]
const SIGNALS: [i32; 4] = [consts::SIGHUP, consts::SIGINT, consts::SIGQUIT, consts::SIGTERM];
#[cfg(not(unix))]
const SIGNALS: [i32; 3] = [consts::SIGINT, consts::SIGTERM, consts::SIGBREAK];

/// From its making on, a signal sets `stop` instead of ending the process.
#[derive(Debug, Default)]
pub(crate) struct Interruption {
    pub(crate) stop: Arc<AtomicBool>,
    signal: Arc<AtomicUsize>,
}

impl Interruption {
    pub(crate) fn listen() -> Result<Self, Problem> {
        let this = Self::default();
        for signal in SIGNALS {
            flag::register_usize(signal, Arc::clone(&this.signal), signal as usize)
                .and_then(|_| flag::register(signal, Arc::clone(&this.stop)))
                .map_err(|error| Problem::new(format!("cannot listen for signals: {error}")))?;
        }
        Ok(this)
    }

    /// How to end, if a signal came.
    pub(crate) fn exit(&self) -> Option<Exit> {
        let signal = self.signal.load(Ordering::SeqCst);
        (signal != 0).then(|| {
            complain("Interrupted.");
            Exit::Interrupted(signal as u8)
        })
    }
}
