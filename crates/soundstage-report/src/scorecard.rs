//! `scorecard.json`: how every case went.

use std::path::PathBuf;

use serde::{Serialize, Serializer};
use soundstage_core::audit::TokenUse;
use soundstage_core::event::{CaseEvent, CaseLabels, Event, Outcome, Status, StepResult};
use soundstage_core::model::{ModelMode, TurnUsage};

/// The results of a run, gathered from its events.
#[derive(Debug, Default)]
pub struct Scorecard {
    pub(crate) cases: Vec<CaseResult>,
    pub(crate) interrupted: Option<&'static str>,
    pub(crate) model: ModelMode,
    pub(crate) no_judge: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct CaseResult {
    #[serde(flatten)]
    pub(crate) labels: CaseLabels,
    pub(crate) status: Status,
    pub(crate) reason: Option<String>,
    pub(crate) duration_ms: u64,
    pub(crate) attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Attempt {
    pub(crate) status: Status,
    pub(crate) duration_ms: u64,
    pub(crate) steps: Vec<StepResult>,
    pub(crate) unimplemented: Vec<String>,
    pub(crate) tokens: Vec<TokenUse>,
    pub(crate) usage: Vec<TurnUsage>,
    pub(crate) evidence: Option<PathBuf>,
    pub(crate) kept: Option<PathBuf>,
}

/// How many cases ended in each way.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Summary {
    /// Passed.
    pub pass: usize,
    /// Failed.
    pub fail: usize,
    /// Could not be judged.
    pub error: usize,
    /// Were not run here.
    pub skip: usize,
    /// Do not apply.
    pub na: usize,
}

impl Scorecard {
    /// Takes in an event.
    pub fn record(&mut self, event: &Event) {
        match event {
            Event::Started { cases, model, no_judge, .. } => {
                (self.model, self.no_judge) = (*model, *no_judge);
                self.cases = cases.iter().cloned().map(CaseResult::new).collect()
            }
            Event::Case(index, event) => {
                if let Some(case) = self.cases.get_mut(*index) {
                    case.record(event);
                }
            }
            Event::Interrupted { signal, .. } => {
                self.interrupted = self.interrupted.or(Some(signal))
            }
            Event::Commit { .. } | Event::Version(_) => {}
        }
    }

    /// Counts the cases.
    pub fn summary(&self) -> Summary {
        let count = |status| self.cases.iter().filter(|case| case.status == status).count();
        Summary {
            pass: count(Status::Pass),
            fail: count(Status::Fail),
            error: count(Status::Error),
            skip: count(Status::Skip),
            na: count(Status::Na),
        }
    }
}

impl Serialize for Scorecard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct File<'a> {
            format: u32,
            summary: Summary,
            interrupted: Option<&'a str>,
            model: ModelMode,
            no_judge: bool,
            cases: &'a [CaseResult],
        }
        File {
            format: 1,
            summary: self.summary(),
            interrupted: self.interrupted,
            model: self.model,
            no_judge: self.no_judge,
            cases: &self.cases,
        }
        .serialize(serializer)
    }
}

impl CaseResult {
    /// A case is an error until it is heard to have ended.
    fn new(labels: CaseLabels) -> Self {
        let reason = Some("the case never ended".to_owned());
        Self { labels, status: Status::Error, reason, duration_ms: 0, attempts: Vec::new() }
    }

    fn record(&mut self, event: &CaseEvent) {
        match event {
            CaseEvent::Started => self.attempts.push(Attempt {
                status: Status::Error,
                duration_ms: 0,
                steps: Vec::new(),
                unimplemented: Vec::new(),
                tokens: Vec::new(),
                usage: Vec::new(),
                evidence: None,
                kept: None,
            }),
            CaseEvent::Doing(_) => {}
            CaseEvent::Step(step) => {
                if let Some(attempt) = self.attempts.last_mut() {
                    attempt.steps.push(step.clone());
                }
            }
            CaseEvent::Ended(outcome) => {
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
                (self.status, self.reason, self.duration_ms) = (status, reason, duration_ms);
                if let Some(Attempt { steps, .. }) = self.attempts.pop() {
                    self.attempts.push(Attempt {
                        status,
                        duration_ms,
                        steps,
                        unimplemented,
                        tokens,
                        usage,
                        evidence,
                        kept,
                    });
                }
            }
        }
    }
}
