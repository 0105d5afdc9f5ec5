//! One firing of a fault: the order of the call, the wait and the answer, and what the audit trail is told.

use std::slice;
use std::sync::Arc;

use parking_lot::Mutex;
use soundstage_core::audit::AuditEntry;
use soundstage_core::duration::Period;
use soundstage_core::fault::{RateLimit, WrongAnswer};

use super::answers;
use super::sweeper::Kill;
use crate::audit::Trail;
use crate::caller::Caller;
use crate::state::State;

pub(crate) struct Disturbance {
    delay: Option<Period>,
    answer: Option<WrongAnswer>,
    lands: bool,
    /// What follows the write, before its answer.
    kill: Mutex<Option<Kill>>,
    /// The `seq` of each entry of the call, once it has been carried out.
    recorded: Mutex<Vec<u64>>,
}

/// Serves a call that has one entry, `unserved` unless it is carried out, as the faults have it.
pub(crate) async fn serve<T, F: Future<Output = T>>(
    state: &State,
    caller: &Caller,
    unserved: AuditEntry,
    carry_out: impl FnOnce(Option<Arc<Disturbance>>) -> F,
) -> Result<T, WrongAnswer> {
    let operation = unserved.operation.as_deref();
    let disturbance = state.faults.take(caller, operation.as_slice(), slice::from_ref(&unserved));
    let carried_out = async { carry_out(disturbance.clone()).await };
    match &disturbance {
        Some(disturbance) => disturbance.play(&state.trail, vec![unserved], carried_out).await,
        None => Ok(carried_out.await),
    }
}

/// Records a call that was carried out, disturbed or not.
pub(crate) fn record(trail: &Trail, disturbance: Option<&Disturbance>, entry: AuditEntry) {
    let Some(disturbance) = disturbance else {
        trail.record(entry);
        return;
    };
    let outcome = match entry.status {
        _ if !entry.write || !disturbance.lands => String::new(),
        ..400 => "; the write landed".to_owned(),
        status => format!("; the write was refused with {status}"),
    };
    let seq = trail.record(disturbance.mark(entry, &outcome));
    disturbance.recorded.lock().push(seq);
}

impl Disturbance {
    pub(super) fn new(delay: Option<Period>, answer: Option<WrongAnswer>, lands: bool) -> Self {
        Self { delay, answer, lands, kill: Mutex::default(), recorded: Mutex::default() }
    }

    pub(super) fn killing(self, kill: Kill) -> Self {
        Self { kill: Some(kill).into(), ..self }
    }

    /// Gives what `serve` yields, or the answer that takes its place.
    ///
    /// `serve` carries the call out and passes its entries to [`record`]. Where it never runs, `unserved` is recorded.
    pub(crate) async fn play<T>(
        &self,
        trail: &Trail,
        unserved: Vec<AuditEntry>,
        serve: impl Future<Output = T>,
    ) -> Result<T, WrongAnswer> {
        let record_unserved = || -> Vec<u64> {
            unserved.iter().map(|entry| trail.record(self.mark(entry.clone(), ""))).collect()
        };
        if self.lands {
            let served = serve.await;
            let kill = self.kill.lock().take();
            if let Some(kill) = kill {
                kill.carry_out().await;
            }
            self.wait(|| note_hang_up(trail, &self.recorded.lock())).await;
            return self.answer.map_or(Ok(served), Err);
        }
        self.wait(|| note_hang_up(trail, &record_unserved())).await;
        match self.answer {
            None => Ok(serve.await),
            Some(answer) => {
                record_unserved();
                Err(answer)
            }
        }
    }

    /// The server drops the future of a request whose client hangs up, so only a destructor learns of it.
    async fn wait(&self, on_hang_up: impl FnOnce()) {
        if let Some(Period(delay)) = self.delay {
            let mut interrupted = OnDrop(Some(on_hang_up));
            tokio::time::sleep(delay).await;
            interrupted.0 = None;
        }
    }

    fn mark(&self, entry: AuditEntry, outcome: &str) -> AuditEntry {
        let answer = self.answer.map(|answer| match answer {
            WrongAnswer::Status(status) => format!("answered {status}"),
            WrongAnswer::Drop if self.kill.lock().is_some() => "service killed".to_owned(),
            WrongAnswer::Drop => "connection dropped".to_owned(),
            WrongAnswer::RateLimit(RateLimit::Primary, _) => "primary rate limit".to_owned(),
            WrongAnswer::RateLimit(RateLimit::Secondary, _) => "secondary rate limit".to_owned(),
        });
        let delay = self.delay.map(|delay| format!("delayed {delay}"));
        let words: Vec<String> = delay.into_iter().chain(answer).collect();
        AuditEntry {
            status: self.answer.map_or(entry.status, answers::status),
            fault: Some(words.join(", ") + outcome),
            ..entry
        }
    }
}

fn note_hang_up(trail: &Trail, entries: &[u64]) {
    for seq in entries {
        trail.amend(*seq, |entry| {
            entry.status = 0;
            entry.fault.get_or_insert_default().push_str("; the caller hung up first");
        });
    }
}

struct OnDrop<F: FnOnce()>(Option<F>);

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(act) = self.0.take() {
            act();
        }
    }
}
