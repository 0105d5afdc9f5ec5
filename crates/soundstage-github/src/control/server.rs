//! What the control API and `LocalGitHub` both do, and a scenario does not.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use soundstage_core::delivery::Delivery;
use soundstage_core::duration::Period;
use soundstage_core::fault::Fault;
use soundstage_world::random_secret;

use crate::audit::Calls;
use crate::harness::{Error, Server};

/// How long nothing must happen before GitHub counts as settled, unless the caller says.
pub(crate) const QUIET: Duration = Duration::from_millis(500);

/// How long to wait for that, unless the caller says.
pub(crate) const SETTLE_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(crate) struct Control {
    /// There is none until somebody asks for it, so in a scenario nothing can call this API.
    pub(super) token: OnceLock<String>,
    reset_at: Mutex<ResetAt>,
}

/// The last call and the last delivery before the latest reset.
#[derive(Default, Clone, Copy)]
struct ResetAt {
    call: u64,
    delivery: u64,
}

impl Server {
    pub(crate) fn control_token(&self) -> Result<&str, Error> {
        let fresh = random_secret("ssc_")?;
        Ok(self.0.control.token.get_or_init(|| fresh))
    }

    /// Returns to the seeded world, with full rate limits and no faults. The seeded users' tokens stay valid.
    pub(crate) fn reset(&self) -> Result<(), Error> {
        let _writing = self.0.trail.begin_write();
        let delivery = self.last_delivery_seq();
        let mut world = self.0.world.lock();
        world.reset()?;
        self.0.faults.clear();
        self.0.meter.reset();
        *self.0.control.reset_at.lock() = ResetAt { call: self.0.trail.last_seq(), delivery };
        Ok(())
    }

    /// The calls after the latest reset and after the one numbered `since`.
    pub(crate) fn audit_since_reset(&self, since: u64) -> Calls {
        let reset_at = *self.0.control.reset_at.lock();
        self.audit(since.max(reset_at.call))
    }

    /// The deliveries after the latest reset and after the one numbered `since`.
    pub(crate) fn deliveries_since_reset(&self, since: u64) -> Vec<Delivery> {
        let reset_at = *self.0.control.reset_at.lock();
        self.deliveries(since.max(reset_at.delivery))
    }

    /// Adds the fault that a step's map describes.
    pub(crate) fn add_fault_from_json(&self, keys: &serde_json::Value) -> Result<u64, Error> {
        self.add_fault(Fault::from_json(keys).map_err(|problem| {
            let hint = problem.hint.map(|hint| format!("; {hint}")).unwrap_or_default();
            Error::BadFault(problem.title + &hint)
        })?)
    }

    /// Waits until deliveries are answered, no request is in flight, and none has started for `quiet`.
    pub(crate) async fn settle_for(&self, quiet: Duration, timeout: Duration) -> Result<(), Error> {
        let settled = async {
            loop {
                let before = self.activity();
                self.settle().await;
                tokio::time::sleep(quiet).await;
                if self.activity() == before {
                    break;
                }
            }
        };
        tokio::time::timeout(timeout, settled).await.map_err(|_| Error::Unsettled(Period(timeout)))
    }
}
