//! Counts the requests in flight, so that a caller can wait for quiet.

use tokio::sync::watch;

/// Counts requests and deliveries. Clones share the counts.
#[derive(Clone, Default)]
pub(crate) struct Activity(watch::Sender<Counts>);

#[derive(Default)]
struct Counts {
    in_flight: usize,
    begun: u64,
}

/// Keeps one request counted until it is dropped.
pub(crate) struct InFlight(watch::Sender<Counts>);

impl Activity {
    pub(crate) fn begin(&self) -> InFlight {
        self.0.send_modify(|counts| {
            counts.in_flight += 1;
            counts.begun += 1;
        });
        InFlight(self.0.clone())
    }

    /// How many there have ever been.
    pub(crate) fn begun(&self) -> u64 {
        self.0.borrow().begun
    }

    /// Returns at a moment when no request is in flight.
    pub(crate) async fn quiet(&self) {
        // Waiting fails only when every sender is gone, and `self` holds one.
        let _ = self.0.subscribe().wait_for(|counts| counts.in_flight == 0).await;
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.send_modify(|counts| counts.in_flight -= 1);
    }
}
