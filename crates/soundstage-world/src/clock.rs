//! GitHub's time: the real time plus an offset, in whole seconds.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use crate::{Error, Result, World};

#[derive(Default)]
pub(crate) struct Clock {
    offset: SignedDuration,
}

impl World {
    /// The time on GitHub's clock.
    pub fn now(&self) -> Timestamp {
        let second = Timestamp::now().as_second() + self.clock.offset.as_secs();
        Timestamp::from_second(second).unwrap_or(Timestamp::MAX)
    }

    /// Moves GitHub's clock forward.
    pub fn advance_clock(&mut self, by: Duration) -> Result<()> {
        let by = SignedDuration::try_from(by).ok().filter(|by| self.now().checked_add(*by).is_ok());
        self.clock.offset +=
            by.ok_or_else(|| Error::unprocessable("The clock cannot move that far"))?;
        Ok(())
    }
}
