//! The faults that were added, and how often each has fired.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};
use soundstage_core::audit::AuditEntry;
use soundstage_core::fault::{Effect, Fault, RateLimit, WrongAnswer};

use super::{Disturbance, Sweeper};
use crate::caller::Caller;

pub(crate) struct Faults {
    list: Mutex<List>,
    pub(crate) sweeper: Arc<Sweeper>,
}

#[derive(Default)]
struct List {
    added: Vec<Added>,
    /// A number is never used again, even after its fault is removed.
    last_number: u64,
}

struct Added {
    number: u64,
    /// Its `actor` is a login, as the audit trail spells it.
    fault: Fault,
    fired: Arc<AtomicU64>,
}

impl Faults {
    pub(crate) fn new(sweeper: Arc<Sweeper>) -> Self {
        Self { list: Mutex::default(), sweeper }
    }

    /// Gives the fault's number, and the count of its firings.
    pub(crate) fn add(&self, fault: Fault) -> (u64, Arc<AtomicU64>) {
        let mut list = self.list.lock();
        list.last_number += 1;
        let (number, fired) = (list.last_number, Arc::default());
        list.added.push(Added { number, fault, fired: Arc::clone(&fired) });
        (number, fired)
    }

    pub(crate) fn clear(&self) {
        self.list.lock().added.clear();
    }

    /// Whether any fault waits for a call. If none does, a door need not find out what a call is before serving it.
    pub(crate) fn are_waiting(&self) -> bool {
        self.sweeper.is_watching() || self.list.lock().added.iter().any(Added::is_waiting)
    }

    /// Fires a sweep's disturbance of one of these calls, or else the first fault that waits for this caller and one
    /// of these operations.
    pub(crate) fn take(
        &self,
        caller: &Caller,
        operations: &[&str],
        calls: &[AuditEntry],
    ) -> Option<Arc<Disturbance>> {
        if let Some(disturbance) = self.sweeper.meet_calls(calls) {
            return Some(Arc::new(disturbance));
        }
        let list = self.list.lock();
        let added = list.added.iter().filter(|added| added.is_waiting()).find(|added| {
            let Fault { operation, actor, .. } = &added.fault;
            operation.as_deref().is_none_or(|operation| operations.contains(&operation))
                && (actor.is_none() || *actor == caller.login)
        })?;
        let Effect::Call { delay, answer, lands } = added.fault.effect else { return None };
        added.fired.fetch_add(1, Ordering::Relaxed);
        Some(Arc::new(Disturbance::new(delay, answer, lands)))
    }

    /// The numbers of those that never fired.
    pub(crate) fn unfired(&self) -> Vec<u64> {
        self.list.lock().added.iter().filter(|it| it.fired() == 0).map(|it| it.number).collect()
    }

    /// Each with its `number`, its keys under `fault`, and how often it `fired`.
    pub(crate) fn describe(&self) -> Vec<Value> {
        let describe = |it: &Added| json!({"number": it.number, "fault": keys(&it.fault), "fired": it.fired()});
        self.list.lock().added.iter().map(describe).collect()
    }
}

impl Added {
    fn fired(&self) -> u64 {
        self.fired.load(Ordering::Relaxed)
    }

    fn is_waiting(&self) -> bool {
        matches!(self.fault.effect, Effect::Call { .. }) && self.fired() < self.fault.times.into()
    }
}

/// The map that [`Fault::from_json`] reads as this fault.
fn keys(fault: &Fault) -> Value {
    let (delay, answer, lands) = match fault.effect {
        Effect::LazyMergeability => return json!({"lazy_mergeability": true, "times": fault.times}),
        Effect::SearchLag(lag) => return json!({"search_lag": lag.to_string()}),
        Effect::Call { delay, answer, lands } => (delay, answer, lands),
    };
    let mut keys = vec![
        ("operation", json!(fault.operation)),
        ("actor", json!(fault.actor)),
        ("times", json!(fault.times)),
        ("delay", json!(delay.map(|delay| delay.to_string()))),
        ("lands", json!(lands.then_some(true))),
    ];
    match answer {
        Some(WrongAnswer::Status(status)) => keys.push(("status", json!(status))),
        Some(WrongAnswer::Drop) => keys.push(("drop", json!(true))),
        Some(WrongAnswer::RateLimit(limit, wait)) => keys.extend([
            (
                "rate_limit",
                json!(if limit == RateLimit::Primary { "primary" } else { "secondary" }),
            ),
            ("retry_after", json!(wait.to_string())),
        ]),
        None => {}
    }
    keys.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
