//! A queue for each receiver, and the record of every delivery.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use soundstage_core::delivery::Delivery;
use soundstage_core::event::now_ms;
use soundstage_world::HookId;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::send::{Failure, Response, receiver_of, send};
use super::{Message, Origin, Recipient};
use crate::faults::Sweeper;
use crate::net::activity::{Activity, InFlight};
use crate::net::outside::Outside;

/// How long GitHub waits for an answer.
const TIMEOUT: Duration = Duration::from_secs(10);

/// One message on its way to one webhook.
pub(crate) struct Attempt {
    pub(crate) seq: u64,
    pub(crate) to: Recipient,
    pub(crate) message: Arc<Message>,
    pub(crate) redelivery: bool,
    pub(crate) headers: BTreeMap<&'static str, String>,
    outcome: OnceLock<Outcome>,
}

/// How an attempt ended.
pub(crate) struct Outcome {
    pub(crate) answer: Result<Response, Failure>,
    pub(crate) duration: Duration,
    /// When it was sent, in Unix milliseconds.
    time_ms: u64,
}

pub(crate) struct Outbox {
    ledger: Mutex<Ledger>,
    /// The server's own, since deliveries are also queued from threads that have none.
    runtime: OnceLock<Handle>,
    outside: Arc<Outside>,
    timeout: Duration,
    /// Shared with the clients' requests, so that one wait sees both at rest at the same moment.
    everything: Activity,
    unanswered: Activity,
    sweeper: Arc<Sweeper>,
}

#[derive(Default)]
struct Ledger {
    /// By `seq`.
    attempts: Vec<Arc<Attempt>>,
    /// How many of them came before the latest reset.
    forgotten: usize,
    /// By receiver. An entry exists for as long as a task works it off.
    queues: HashMap<String, VecDeque<Waiting>>,
}

struct Waiting {
    attempt: Arc<Attempt>,
    ended: oneshot::Sender<Delivery>,
    _counted: [InFlight; 2],
}

impl Waiting {
    fn end(self, answer: Result<Response, Failure>, duration: Duration) {
        let time_ms = now_ms().saturating_sub(duration.as_millis() as u64);
        let outcome = self.attempt.outcome.get_or_init(|| Outcome { answer, duration, time_ms });
        if !self.ended.is_closed() {
            // The waiter may still give up, which harms nobody.
            let _ = self.ended.send(self.attempt.record(outcome));
        }
    }
}

impl Outcome {
    pub(crate) fn is_success(&self) -> bool {
        self.answer.as_ref().is_ok_and(|response| (200..300).contains(&response.status))
    }
}

impl Attempt {
    /// None while it is queued or unanswered.
    pub(crate) fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }

    fn record(&self, Outcome { answer, duration, time_ms }: &Outcome) -> Delivery {
        let headers = self.headers.iter();
        Delivery {
            seq: self.seq,
            id: self.message.guid.clone(),
            event: self.message.event.clone(),
            action: self.message.action.clone(),
            status: answer.as_ref().ok().map(|response| response.status),
            error: answer.as_ref().err().map(Failure::to_string),
            app: self.to.app.clone(),
            url: self.to.url.clone(),
            redelivery: self.redelivery,
            hand_written: matches!(self.message.origin, Origin::HandWritten { .. }),
            time_ms: *time_ms,
            duration_ms: duration.as_millis().try_into().unwrap_or(u64::MAX),
            headers: headers.map(|(name, text)| (name.to_lowercase(), text.clone())).collect(),
            response: answer.as_ref().map(|response| response.body.clone()).unwrap_or_default(),
            payload: self.message.json(),
        }
    }
}

impl Outbox {
    pub(crate) fn new(
        outside: Arc<Outside>,
        everything: Activity,
        sweeper: Arc<Sweeper>,
        timeout: Option<Duration>,
    ) -> Self {
        Outbox {
            ledger: Mutex::default(),
            runtime: OnceLock::new(),
            outside,
            timeout: timeout.unwrap_or(TIMEOUT),
            everything,
            unanswered: Activity::default(),
            sweeper,
        }
    }

    /// Names the runtime that sends deliveries. The first one stays.
    pub(crate) fn send_on(&self, runtime: &Handle) {
        self.runtime.get_or_init(|| runtime.clone());
    }

    /// Queues a new message. The receiver yields its record once it is answered or has failed.
    pub(crate) fn queue(
        self: &Arc<Self>,
        to: Recipient,
        message: Arc<Message>,
    ) -> oneshot::Receiver<Delivery> {
        let (event, action) = (&message.event, message.action.as_deref());
        let comes_twice = self.sweeper.meet_delivery(to.app.as_deref(), event, action);
        let again = comes_twice.then(|| (to.clone(), Arc::clone(&message)));
        let record = self.push(to, message, false);
        drop(again.map(|(to, message)| self.push(to, message, true)));
        record
    }

    /// Queues an earlier attempt's message again.
    pub(crate) fn queue_again(
        self: &Arc<Self>,
        to: Recipient,
        earlier: &Attempt,
    ) -> oneshot::Receiver<Delivery> {
        self.push(to, Arc::clone(&earlier.message), true)
    }

    /// The deliveries after the one numbered `seq` that have ended.
    pub(crate) fn after(&self, seq: u64) -> Vec<Delivery> {
        let skipped = seq.try_into().unwrap_or(usize::MAX);
        let attempts = self.ledger.lock().attempts.get(skipped..).unwrap_or_default().to_vec();
        attempts.iter().filter_map(|it| Some(it.record(it.outcome()?))).collect()
    }

    pub(crate) fn last_seq(&self) -> u64 {
        self.ledger.lock().attempts.len() as u64
    }

    /// The attempts since the latest reset that pass a test, newest first.
    pub(crate) fn recent(&self, wanted: impl Fn(&Attempt) -> bool) -> Vec<Arc<Attempt>> {
        let ledger = self.ledger.lock();
        ledger.attempts[ledger.forgotten..].iter().rev().filter(|it| wanted(it)).cloned().collect()
    }

    /// A webhook's attempts that have ended, newest first.
    pub(crate) fn history(&self, hook: HookId) -> Vec<Arc<Attempt>> {
        self.recent(|attempt| attempt.to.hook == hook && attempt.outcome().is_some())
    }

    /// Returns at a moment when no delivery is queued or unanswered.
    pub(crate) async fn answered(&self) {
        self.unanswered.quiet().await;
    }

    pub(super) fn reset(&self) {
        let mut ledger = self.ledger.lock();
        ledger.forgotten = ledger.attempts.len();
        for waiting in ledger.queues.values_mut().flat_map(std::mem::take) {
            waiting.end(Err(Failure::Reset), Duration::ZERO);
        }
    }

    fn push(
        self: &Arc<Self>,
        to: Recipient,
        message: Arc<Message>,
        redelivery: bool,
    ) -> oneshot::Receiver<Delivery> {
        let (headers, receiver) = (message.headers(&to), receiver_of(&to.url));
        let (ended, record) = oneshot::channel();
        let counted = [self.unanswered.begin(), self.everything.begin()];
        let mut ledger = self.ledger.lock();
        let (seq, outcome) = (ledger.attempts.len() as u64 + 1, OnceLock::new());
        let attempt = Arc::new(Attempt { seq, to, message, redelivery, headers, outcome });
        ledger.attempts.push(Arc::clone(&attempt));
        let waiting = Waiting { attempt, ended, _counted: counted };
        if let Some(queue) = ledger.queues.get_mut(&receiver) {
            queue.push_back(waiting);
        } else if let Some(runtime) = self.runtime.get() {
            ledger.queues.insert(receiver.clone(), VecDeque::from([waiting]));
            runtime.spawn(Arc::clone(self).work_off(receiver));
        } else {
            waiting.end(Err(Failure::NotServing), Duration::ZERO);
        }
        record
    }

    async fn work_off(self: Arc<Self>, receiver: String) {
        while let Some(waiting) = self.next_for(&receiver) {
            self.sweeper.outage_over().await;
            let started = Instant::now();
            let answer = tokio::time::timeout(self.timeout, send(&self.outside, &waiting.attempt));
            let answer = answer.await.unwrap_or(Err(Failure::TimedOut(self.timeout)));
            waiting.end(answer, started.elapsed());
        }
    }

    fn next_for(&self, receiver: &str) -> Option<Waiting> {
        let mut ledger = self.ledger.lock();
        let next = ledger.queues.get_mut(receiver)?.pop_front();
        if next.is_none() {
            ledger.queues.remove(receiver);
        }
        next
    }
}
