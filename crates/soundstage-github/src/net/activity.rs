//! Counts the requests in flight, so that a caller can wait for quiet.

use tokio::sync::watch;

/// The number of requests in flight.
#[derive(Default)]
pub(crate) struct Activity(watch::Sender<usize>);

/// Keeps one request counted until it is dropped.
pub(crate) struct InFlight(watch::Sender<usize>);

impl Activity {
    pub(crate) fn begin(&self) -> InFlight {
        self.0.send_modify(|count| *count += 1);
        InFlight(self.0.clone())
    }

    /// Returns at a moment when no request is in flight.
    pub(crate) async fn quiet(&self) {
        // Waiting fails only when every sender is gone, and `self` holds one.
        let _ = self.0.subscribe().wait_for(|count| *count == 0).await;
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}
