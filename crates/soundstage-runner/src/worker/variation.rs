//! How a control run and a disturbed run differ from an attempt, step by step, and the notes that they go by.

use std::time::Duration;

use soundstage_core::event::{Status, StepResult};
use soundstage_core::failure::Kind;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Action, Step};

use super::control_run::Tally;
use crate::part::{Notes, Part, StepNote};

/// A command gets this many times as long as it took in the attempt that passed, and this much more.
const COMMAND_PATIENCE: (u32, Duration) = (3, Duration::from_secs(5));

pub(super) struct Variation {
    manner: Manner,
    /// Those that are being taken, or those of the steps that are still to come.
    pub(super) notes: Notes,
    /// That of the step that is running.
    current: Option<StepNote>,
}

enum Manner {
    Plain,
    Noting,
    Control(Tally),
    Disturbed,
}

impl Variation {
    pub(super) fn new(part: &Part, has_models: bool) -> Self {
        let (manner, notes) = match part {
            Part::Plain => (Manner::Plain, Notes::default()),
            Part::Noted { .. } => (Manner::Noting, Notes::default()),
            Part::Control(notes) => {
                let has_listeners = has_models || !notes.subjects.is_empty();
                (Manner::Control(Tally::new(has_listeners)), notes.clone())
            }
            Part::Disturbed(_, notes) => (Manner::Disturbed, notes.clone()),
        };
        Self { manner, notes, current: None }
    }

    /// Present in a control run.
    pub(super) fn tally(&self) -> Option<&Tally> {
        match &self.manner {
            Manner::Control(tally) => Some(tally),
            _ => None,
        }
    }

    pub(super) fn has_understudy(&self, service: &str) -> bool {
        self.tally().is_some() && self.notes.subjects.iter().any(|name| name == service)
    }

    /// Whether the step is left out, as it is only about what the agent says of itself.
    pub(super) fn silences(&self, step: &Step) -> bool {
        self.tally().is_some()
            && matches!(step.action, Action::Prompt(_) | Action::Transcript(_) | Action::Usage(_))
    }

    pub(super) fn begin(&mut self, step: &Step) {
        if self.is_varied() {
            let index = self.notes.steps.iter().position(|note| note.at == step.at);
            self.current = index.map(|index| self.notes.steps.remove(index));
        }
    }

    /// How long the running step took in the attempt that passed; none if this is an attempt itself.
    pub(super) fn usual_time(&self) -> Option<Duration> {
        let took = self.current.as_ref().map_or(0, |note| note.duration_ms);
        self.is_varied().then(|| Duration::from_millis(took))
    }

    /// How long a command may wait for something that will never come. A killed service needs its start-up time again.
    /// A step with a `timeout` of its own gets all of that.
    pub(super) fn patience(&self, step: &Step) -> Option<Duration> {
        let is_open_ended = matches!(step.action, Action::Run(_)) && step.timeout.is_none();
        let note = self.current.as_ref().filter(|_| is_open_ended)?;
        let (times, more) = COMMAND_PATIENCE;
        Some(Duration::from_millis(note.duration_ms + self.notes.set_up_ms) * times + more)
    }

    /// In a control run, a step that did not pass captures what it did in the attempt. The later checks can then
    /// run, and one that only repeats what the agent said is seen to pass.
    pub(super) fn end(&mut self, step: &Step, result: &StepResult, variables: &mut Variables) {
        let was_cut_off = result.kind == Some(Kind::Timeout) && self.patience(step).is_some();
        match &mut self.manner {
            Manner::Plain | Manner::Disturbed => {}
            Manner::Noting => {
                let names = step.capture.iter().map(|capture| capture.name.as_str());
                let captured = names.filter_map(|name| Some((name, variables.get(name)?.clone())));
                self.notes.steps.push(StepNote {
                    at: step.at.clone(),
                    duration_ms: result.duration_ms,
                    captured: captured.collect(),
                });
            }
            Manner::Control(tally) => {
                tally.count(step, result, was_cut_off);
                if let Some(note) = self.current.as_ref().filter(|_| result.status != Status::Pass)
                {
                    variables.set_all(&note.captured);
                }
            }
        }
    }

    fn is_varied(&self) -> bool {
        matches!(self.manner, Manner::Control(_) | Manner::Disturbed)
    }
}
