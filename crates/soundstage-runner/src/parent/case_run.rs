//! All the trials of one case: its attempts, then its control run, then its sweep.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use soundstage_core::conclusion::{Conclusion, Control};
use soundstage_core::event::{Event, Outcome, Status, Trial};
use soundstage_core::mask::Masker;
use soundstage_process::Isolation;
use soundstage_scenario::{Case, Ready};
use tokio::sync::Semaphore;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::options::RunOptions;
use super::requires::{excuse, is_on_desktop};
use super::trial::{Cue, play};
use super::{attempts, control, masking, sweep};
use crate::part::{Finding, Part};

/// What all the cases of a run have in common.
pub(super) struct Shared {
    pub(super) options: RunOptions,
    pub(super) cache: PathBuf,
    pub(super) keys: PathBuf,
    pub(super) masker: Masker,
    pub(super) events: UnboundedSender<Event>,
    /// One for each trial that may run. Tokio's locks are fair, so cases start in order.
    pub(super) slots: Semaphore,
    /// Held by a case whose services use ports that the scenario chose, where cases share one network.
    pub(super) fixed_ports: tokio::sync::Mutex<()>,
    /// Asks cases to end and tear down.
    pub(super) interrupt: CancellationToken,
    /// Ends them with no teardown.
    pub(super) abort: CancellationToken,
}

impl Shared {
    pub(super) fn isolation(&self) -> Isolation {
        self.options.isolation.mode
    }

    pub(super) fn tell(&self, mut event: Event) {
        masking::mask(&mut event, &self.masker);
        drop(self.events.send(event));
    }
}

pub(super) struct CaseRun {
    pub(super) index: usize,
    pub(super) case: Case,
    pub(super) shared: Arc<Shared>,
    /// The sum of its trials' times, which leaves out the waits for a slot.
    pub(super) duration_ms: AtomicU64,
    /// Its evidence within the output folder, once it has any.
    folder: Mutex<Option<PathBuf>>,
}

impl CaseRun {
    pub(super) fn new(index: usize, case: Case, shared: Arc<Shared>) -> Arc<Self> {
        let (duration_ms, folder) = Default::default();
        Arc::new(Self { index, case, shared, duration_ms, folder })
    }

    pub(super) async fn run(self: Arc<Self>) {
        let _ports =
            if self.shares_ports() { Some(self.shared.fixed_ports.lock().await) } else { None };
        let conclusion = self.conclude().await;
        let duration_ms = self.duration_ms.load(Ordering::Relaxed);
        self.shared.tell(Event::Concluded(self.index, Conclusion { duration_ms, ..conclusion }));
    }

    async fn conclude(self: &Arc<Self>) -> Conclusion {
        let (Case { repeat, min_pass, .. }, options) = (&self.case, &self.shared.options);
        let slot = self.shared.slots.acquire().await;
        if let Some(Outcome { status, reason, .. }) = self.excuse() {
            return Conclusion::new(status, reason);
        }
        let for_sweep = options.sweep.is_some();
        let part =
            if options.control || for_sweep { Part::Noted { for_sweep } } else { Part::Plain };
        let (mut outcomes, mut noted) = (Vec::new(), None);
        for number in 1..=*repeat {
            let cue = Cue::new(Trial::Attempt(number), number.to_string(), part.clone());
            let (outcome, finding) = play(self, self.case.clone(), cue).await;
            if let (Status::Pass, Some(Finding::Notes(notes, seen))) = (outcome.status, finding) {
                noted.get_or_insert((notes, seen));
            }
            // What does not apply, or lacks a judge, would do so every time.
            let is_last = matches!(outcome.status, Status::Na | Status::Skip);
            outcomes.push(outcome);
            if is_last || self.excuse().is_some() {
                break;
            }
        }
        let (status, reason) = attempts::judge(&outcomes, *repeat, *min_pass);
        let mut conclusion = Conclusion { min_pass: *min_pass, ..Conclusion::new(status, reason) };
        let Some((notes, sightings)) = noted.filter(|_| status == Status::Pass) else {
            let unplayed =
                || Control::new(Status::Skip, "only a case that passes gets a control run");
            return Conclusion { control: options.control.then(unplayed), ..conclusion };
        };
        if options.control {
            let control = control::run(self, &notes).await;
            worsen(&mut conclusion, control.status, control.reason.clone());
            conclusion.control = Some(control);
        }
        drop(slot);
        if let Some(sweep) = &options.sweep {
            let runs = sweep::run(self, sweep, notes, sightings).await;
            let (status, reason) = sweep::judge(&runs);
            worsen(&mut conclusion, status, reason);
            conclusion.sweep = Some(runs);
        }
        conclusion
    }

    /// Why no trial can start now.
    pub(super) fn excuse(&self) -> Option<Outcome> {
        let shared = &self.shared;
        let interrupted = || {
            let reason = "the run was interrupted before it started".to_owned();
            shared.interrupt.is_cancelled().then(|| Outcome::new(Status::Skip, Some(reason)))
        };
        excuse(&self.case, shared.isolation())
            .or_else(|| shared.options.live.as_ref()?.excuse())
            .or_else(interrupted)
    }

    /// Whether another case, or another trial of this one, may want the same port on the same network.
    pub(super) fn shares_ports(&self) -> bool {
        let has_fixed_port = self.case.services.iter().any(|service| {
            let probed = match &service.ready {
                Some(Ready::Http(url)) => Some(&url.value),
                Some(Ready::Tcp(port)) => Some(&port.text.value),
                Some(Ready::Log(_)) | None => None,
            };
            service.port.is_some() || probed.is_some_and(|text| text.names().next().is_none())
        });
        self.shared.isolation() == Isolation::Proxy && (has_fixed_port || is_on_desktop(&self.case))
    }

    pub(super) fn evidence_folder(&self) -> io::Result<PathBuf> {
        let mut folder = self.folder.lock();
        if let Some(folder) = &*folder {
            return Ok(folder.clone());
        }
        let made = self.shared.options.out.case_folder(&self.shared.masker.text(&self.case.id))?;
        Ok(folder.insert(made).clone())
    }
}

/// A failure outweighs an error, and an error a pass.
fn worsen(conclusion: &mut Conclusion, status: Status, reason: Option<String>) {
    let is_worse = matches!(
        (conclusion.status, status),
        (Status::Pass, Status::Fail | Status::Error) | (Status::Error, Status::Fail)
    );
    if is_worse {
        (conclusion.status, conclusion.reason) = (status, reason);
    }
}
