//! Faults, and GitHub's clock.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use soundstage_core::fault::{Effect, Fault};
use soundstage_core::problem::suggest;
use soundstage_world::{AccountKind, World};

use super::{Error, Server, operation_ids};

impl Server {
    /// Adds a fault after the others, and gives its number.
    pub fn add_fault(&self, mut fault: Fault) -> Result<u64, Error> {
        if let Some(id) = &fault.operation
            && !operation_ids().any(|known| known == id)
        {
            let hint = suggest(id, operation_ids());
            return Err(Error::BadFault(format!("GitHub has no operation `{id}`; {hint}")));
        }
        let mut world = self.0.world.lock();
        fault.actor = fault.actor.map(|name| login(&world, &name)).transpose()?;
        let (effect, times) = (fault.effect, fault.times);
        let (number, fired) = self.0.faults.add(fault);
        match effect {
            Effect::Call { .. } => {}
            Effect::LazyMergeability => world.delay_mergeability(times, fired),
            Effect::SearchLag(lag) => world.lag_search(lag.0, fired),
        }
        Ok(number)
    }

    /// The numbers of the faults that never fired at all.
    pub fn unfired_faults(&self) -> Vec<u64> {
        self.0.faults.unfired()
    }

    /// Each fault's `number`, its keys under `fault`, and how often it `fired`.
    pub fn faults(&self) -> Vec<Value> {
        self.0.faults.describe()
    }

    pub(crate) fn clear_faults(&self) {
        let mut world = self.0.world.lock();
        world.end_lazy_mergeability();
        world.end_search_lag();
        self.0.faults.clear();
    }

    /// The time on GitHub's clock.
    pub fn now(&self) -> Timestamp {
        self.0.world.lock().now()
    }

    /// Moves GitHub's clock forward, and gives its new time.
    pub fn advance_clock(&self, by: Duration) -> Result<Timestamp, Error> {
        let mut world = self.0.world.lock();
        let before = world.now();
        world.advance_clock(by)?;
        crate::actions::start_scheduled(&mut world, before)?;
        Ok(world.now())
    }
}

/// The login under which a user or an App calls.
fn login(world: &World, name: &str) -> Result<String, Error> {
    let callers = || world.accounts().filter(|it| it.kind != AccountKind::Organization);
    let named = |login: &str| callers().find(|it| it.login.eq_ignore_ascii_case(login));
    let account = named(name).or_else(|| named(&format!("{name}[bot]"))).ok_or_else(|| {
        let hint = suggest(name, callers().map(|it| it.login.trim_end_matches("[bot]")));
        Error::BadFault(format!("the world has no user or App `{name}`; {hint}"))
    })?;
    Ok(account.login.clone())
}
