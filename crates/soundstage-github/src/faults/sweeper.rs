//! A sweep's eye on calls and deliveries. The run that lists them and the run that disturbs one count by the same code.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use soundstage_core::audit::{AuditEntry, Source, Via};
use soundstage_core::duration::Period;
use soundstage_core::fault::{RateLimit, WrongAnswer};
use soundstage_core::sweep::{self, Harm, Sighting, Target};
use tokio::sync::oneshot;

use super::Disturbance;
use crate::net::activity::{Activity, InFlight};

/// The shortest wait that `Retry-After` can ask for.
const RETRY_AFTER: Period = Period(Duration::from_secs(1));

pub(crate) struct Sweeper {
    watch: Mutex<Option<Watch>>,
    /// All that a settle waits for.
    everything: Activity,
    outages: Activity,
}

struct Watch {
    aim: Option<sweep::Disturbance>,
    counts: HashMap<(String, String), u32>,
    seen: Seen,
    /// Who kills the service, and whether all services are up, so that it can.
    killer: (Option<oneshot::Sender<Outage>>, bool),
}

/// What a sweeper has seen and done.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    /// In the order in which they came.
    pub sightings: Vec<Sighting>,
    /// When the disturbance fired.
    pub fired: Option<Instant>,
    /// Whether the disturbed call was made again.
    pub was_retried: bool,
}

/// While this exists the stage does not settle, the write that caused it has no answer, and webhooks wait.
/// Which of them a restart would lose is a matter of timing, and a finding must be the same when it is replayed.
pub struct Outage {
    _counted: [InFlight; 2],
}

/// An outage that begins once its write has landed.
pub(super) struct Kill {
    outage: Outage,
    killer: oneshot::Sender<Outage>,
    outages: Activity,
}

impl Kill {
    /// Returns when the service is back.
    pub(super) async fn carry_out(self) {
        drop(self.killer.send(self.outage));
        self.outages.quiet().await;
    }
}

impl Sweeper {
    pub(crate) fn new(everything: Activity) -> Self {
        Self { watch: Mutex::default(), everything, outages: Activity::default() }
    }

    /// The receiver yields when a service is to be killed.
    pub(crate) fn begin(&self, aim: Option<sweep::Disturbance>) -> oneshot::Receiver<Outage> {
        let (killer, kills) = oneshot::channel();
        let (counts, seen) = Default::default();
        *self.watch.lock() = Some(Watch { aim, counts, seen, killer: (Some(killer), false) });
        kills
    }

    pub(crate) fn end(&self) -> Seen {
        self.watch.lock().take().map(|watch| watch.seen).unwrap_or_default()
    }

    pub(crate) fn is_watching(&self) -> bool {
        self.watch.lock().is_some()
    }

    /// When the disturbance fired, if its call has not been made again since.
    pub(crate) fn awaits_retry(&self) -> Option<Instant> {
        let watch = self.watch.lock();
        let Watch { aim, seen, .. } = watch.as_ref()?;
        let is_call = !matches!(aim.as_ref()?.harm, Harm::Twice | Harm::Kill);
        seen.fired.filter(|_| is_call && !seen.was_retried)
    }

    pub(crate) fn allow_kills(&self, allowed: bool) {
        self.watch.lock().iter_mut().for_each(|watch| watch.killer.1 = allowed);
    }

    /// Returns at a moment when no killed service is on its way back.
    pub(crate) async fn outage_over(&self) {
        self.outages.quiet().await;
    }

    /// Counts the calls that a request holds, and disturbs it if one of them is the target.
    pub(super) fn meet_calls(&self, calls: &[AuditEntry]) -> Option<Disturbance> {
        let mut watch = self.watch.lock();
        let watch = watch.as_mut()?;
        let mut harm = None;
        for call in calls.iter().filter(|it| matches!(it.source, Source::Agent | Source::Service)) {
            let query = (call.via == Via::Graphql).then_some("graphql");
            let Some(operation) = call.operation.as_deref().or(query) else { continue };
            let mut harms = vec![Harm::ServerError, Harm::RateLimit];
            if call.write {
                harms.extend([Harm::Refusal, Harm::LostAnswer]);
                let can_kill = call.source == Source::Service && watch.killer.1;
                harms.extend(can_kill.then_some(Harm::Kill));
            }
            let actor = call.actor.as_deref().unwrap_or("anonymous");
            harm = harm.or(watch.meet(actor, operation, harms));
        }
        let answering = |answer, lands| Disturbance::new(None, Some(answer), lands);
        Some(match harm? {
            Harm::ServerError => answering(WrongAnswer::Status(500), false),
            Harm::RateLimit => {
                answering(WrongAnswer::RateLimit(RateLimit::Secondary, RETRY_AFTER), false)
            }
            Harm::Refusal => answering(WrongAnswer::Status(422), false),
            Harm::LostAnswer => answering(WrongAnswer::Drop, true),
            Harm::Kill => answering(WrongAnswer::Drop, true).killing(Kill {
                killer: watch.killer.0.take()?,
                outage: Outage { _counted: [self.outages.begin(), self.everything.begin()] },
                outages: self.outages.clone(),
            }),
            Harm::Twice => return None,
        })
    }

    /// Counts a new delivery, and says whether it is to come twice.
    pub(crate) fn meet_delivery(
        &self,
        app: Option<&str>,
        event: &str,
        action: Option<&str>,
    ) -> bool {
        self.watch.lock().as_mut().is_some_and(|watch| {
            let subject = action.map_or(event.to_owned(), |action| format!("{event}.{action}"));
            watch.meet(app.unwrap_or("hook"), &subject, vec![Harm::Twice]).is_some()
        })
    }
}

impl Watch {
    /// The harm to do to this one, if it is the target.
    fn meet(&mut self, party: &str, subject: &str, harms: Vec<Harm>) -> Option<Harm> {
        let count = self.counts.entry((party.to_owned(), subject.to_owned())).or_default();
        *count += 1;
        let target = Target { party: party.into(), subject: subject.into(), occurrence: *count };
        let Some(aim) = &self.aim else {
            self.seen.sightings.push(Sighting { target, harms });
            return None;
        };
        let is_alike = (party, subject) == (&aim.target.party, &aim.target.subject);
        self.seen.was_retried |= is_alike && self.seen.fired.is_some();
        let is_hit = aim.target == target && harms.contains(&aim.harm);
        self.seen.fired = self.seen.fired.or(is_hit.then(Instant::now));
        is_hit.then_some(aim.harm)
    }
}
