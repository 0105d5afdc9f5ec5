//! Waiting between tries, where no event says when to try again.

use std::time::Duration;

/// Pauses that start short and grow.
pub(super) struct Pause {
    next: Duration,
    longest: Duration,
}

impl Pause {
    pub(super) fn up_to(longest: Duration) -> Self {
        Self { next: longest / 25, longest }
    }

    pub(super) async fn take(&mut self) {
        tokio::time::sleep(self.next).await;
        self.next = (self.next * 3 / 2).min(self.longest);
    }
}
