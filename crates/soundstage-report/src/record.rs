//! Gathers a scorecard from the runner's events.

use std::collections::HashMap;

use soundstage_core::conclusion::Conclusion;
use soundstage_core::event::{Event, Outcome, Status, StepResult, Trial, TrialEvent, now_ms};

use crate::rate::Rate;
use crate::scorecard::{Attempt, CaseResult, ControlRun, Scorecard, SweepRun};

/// A scorecard in the making.
#[derive(Debug, Default)]
pub struct Recorder {
    scorecard: Scorecard,
    /// When each trial that is running began, and its steps so far.
    running: HashMap<(usize, Trial), (u64, Vec<StepResult>)>,
    /// The control runs and disturbed runs of cases that have not been concluded.
    ended: HashMap<(usize, Trial), Attempt>,
}

impl Recorder {
    /// Takes in an event.
    pub fn record(&mut self, event: &Event) {
        let scorecard = &mut self.scorecard;
        match event {
            Event::Started { cases, model, no_judge, shard, flags, .. } => {
                (scorecard.model, scorecard.no_judge) = (*model, *no_judge);
                (scorecard.shard, scorecard.flags) = (shard.clone(), flags.clone());
                let unheard_of =
                    |labels| CaseResult::unheard_of(labels, "the case never ended".into());
                scorecard.cases = cases.iter().cloned().map(unheard_of).collect();
            }
            Event::Trial(index, trial, event) => self.record_trial(*index, *trial, event),
            Event::Concluded(index, conclusion) => self.conclude(*index, conclusion.clone()),
            Event::Interrupted { signal, .. } => {
                scorecard.interrupted.get_or_insert_with(|| (*signal).to_owned());
            }
            Event::Commit { .. } | Event::Version(_) => {}
        }
    }

    /// As it stands.
    pub fn scorecard(&self) -> &Scorecard {
        &self.scorecard
    }

    /// As it ended.
    pub fn finish(self) -> Scorecard {
        self.scorecard
    }

    fn record_trial(&mut self, index: usize, trial: Trial, event: &TrialEvent) {
        let key = (index, trial);
        match event {
            TrialEvent::Started => drop(self.running.insert(key, (now_ms(), Vec::new()))),
            TrialEvent::Doing(_) => {}
            TrialEvent::Step(step) => self.running.entry(key).or_default().1.push(*step.clone()),
            TrialEvent::Ended(outcome) => {
                let (started_ms, steps) = self.running.remove(&key).unwrap_or_default();
                let Outcome {
                    status,
                    reason,
                    duration_ms,
                    unimplemented,
                    tokens,
                    usage,
                    evidence,
                    kept,
                } = outcome.clone();
                let attempt = Attempt {
                    status,
                    reason,
                    started_ms,
                    duration_ms,
                    steps,
                    unimplemented,
                    tokens,
                    usage,
                    evidence,
                    kept,
                };
                match (trial, self.scorecard.cases.get_mut(index)) {
                    (Trial::Attempt(_), Some(case)) => case.attempts.push(attempt),
                    _ => drop(self.ended.insert(key, attempt)),
                }
            }
        }
    }

    fn conclude(&mut self, index: usize, conclusion: Conclusion) {
        let Some(case) = self.scorecard.cases.get_mut(index) else { return };
        let Conclusion { status, reason, duration_ms, min_pass, control, sweep } = conclusion;
        (case.status, case.reason, case.duration_ms) = (status, reason, duration_ms);
        let count = |status| case.attempts.iter().filter(|it| it.status == status).count() as u32;
        let (passes, fails) = (count(Status::Pass), count(Status::Fail));
        case.flaky = passes > 0 && fails > 0;
        case.rate = (case.attempts.len() > 1)
            .then(|| Rate::new(passes, passes + fails, count(Status::Error), min_pass));
        let mut played = |trial| self.ended.remove(&(index, trial));
        case.control = control.map(|found| ControlRun { found, attempt: played(Trial::Control) });
        case.sweep = sweep.map(|runs| {
            let of = runs.len();
            let run = |(index, found)| SweepRun {
                found,
                attempt: played(Trial::Disturbed { index, of }),
            };
            runs.into_iter().enumerate().map(run).collect()
        });
    }
}
