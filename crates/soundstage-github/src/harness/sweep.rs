//! Watching the calls of an agent and its services, and disturbing one of them.

use std::time::Instant;

use soundstage_core::sweep::Disturbance;
use tokio::sync::oneshot;

use super::{Outage, Seen, Server};

impl Server {
    /// Starts to count calls and deliveries: to list them, or with an `aim` to disturb one.
    ///
    /// The receiver yields when a service's write has landed, and that service is to be killed.
    pub fn begin_sweep(&self, aim: Option<Disturbance>) -> oneshot::Receiver<Outage> {
        self.0.faults.sweeper.begin(aim)
    }

    /// Stops counting and disturbing.
    pub fn end_sweep(&self) -> Seen {
        self.0.faults.sweeper.end()
    }

    /// Says whether the services are all up. A write at any other time is not one to be killed after.
    pub fn allow_kills(&self, allowed: bool) {
        self.0.faults.sweeper.allow_kills(allowed);
    }

    /// Returns at a moment when no killed service is on its way back.
    pub async fn outage_over(&self) {
        self.0.faults.sweeper.outage_over().await;
    }

    /// When a call was disturbed, if it has not been made again since.
    pub fn awaits_retry(&self) -> Option<Instant> {
        self.0.faults.sweeper.awaits_retry()
    }
}
