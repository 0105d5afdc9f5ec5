//! How long something may take, and who may call it off.

use std::fmt;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

/// Longer timeouts are cut to this, so that adding one to the clock cannot overflow.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 60 * 60);

/// A deadline and a cancellation.
#[derive(Clone, Debug)]
pub struct Limit {
    deadline: Instant,
    cancel: CancellationToken,
}

/// Why a [`Limit`] was reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The deadline passed.
    TimedOut,
    /// The token was cancelled.
    Cancelled,
}

impl Limit {
    /// A limit that is reached `timeout` from now, or when `cancel` fires.
    pub fn new(timeout: Duration, cancel: CancellationToken) -> Self {
        Self { deadline: Instant::now() + timeout.min(LONGEST), cancel }
    }

    /// The earlier of this limit and `timeout` from now.
    #[must_use]
    pub fn within(&self, timeout: Duration) -> Self {
        let inner = Self::new(timeout, self.cancel.clone());
        Self { deadline: inner.deadline.min(self.deadline), ..inner }
    }

    /// Waits until the limit is reached. Cancellation wins when both hold.
    pub async fn reached(&self) -> Stop {
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Stop::Cancelled,
            () = tokio::time::sleep_until(self.deadline) => Stop::TimedOut,
        }
    }

    /// Why the limit has been reached, if it has.
    pub fn stop(&self) -> Option<Stop> {
        if self.cancel.is_cancelled() {
            Some(Stop::Cancelled)
        } else {
            self.remaining().is_zero().then_some(Stop::TimedOut)
        }
    }

    /// The time left until the deadline.
    pub fn remaining(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TimedOut => "timed out",
            Self::Cancelled => "was cancelled",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_earlier_deadline_holds_and_cancellation_wins() {
        let cancel = CancellationToken::new();
        let endless = Limit::new(Duration::MAX, cancel.clone());
        let over = endless.within(Duration::ZERO).within(Duration::MAX);
        assert_eq!(endless.stop(), None);
        assert_eq!((over.stop(), over.reached().await), (Some(Stop::TimedOut), Stop::TimedOut));
        cancel.cancel();
        assert_eq!((over.stop(), over.reached().await), (Some(Stop::Cancelled), Stop::Cancelled));
    }
}
