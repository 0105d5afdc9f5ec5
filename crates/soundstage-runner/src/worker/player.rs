//! Walks a list of steps: phases, conditions and results.

use std::fs;
use std::time::Instant;

use serde_json::Value;
use soundstage_core::event::{Section, Status, StepResult, TrialEvent, now_ms};
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::matchers::run_jq;
use soundstage_scenario::{Action, Assignments, Mode, Phase, Step};

use super::entry::{doing, report};
use super::label::{phase_name, step_name};
use super::retry::persist;
use super::review::refused_calls;
use super::scope::Scope;
use super::stage::{Stage, cannot};
use crate::protocol::Report;

pub(super) struct Player<'a> {
    stage: &'a mut Stage,
    performed_any: bool,
}

/// What becomes of a step before it runs.
enum Admission {
    Run,
    Skip(String),
}

impl<'a> Player<'a> {
    pub(super) fn new(stage: &'a mut Stage) -> Self {
        Self { stage, performed_any: false }
    }

    pub(super) fn performed_any(&self) -> bool {
        self.performed_any
    }

    /// Returns the first failure. Invariants and teardown go on past it.
    pub(super) async fn steps(&mut self, steps: &[Step], scope: &Scope) -> Result<(), Failure> {
        let mut result = Ok(());
        for step in steps {
            if let Some(id) = &step.id {
                self.stage.mark(id);
            }
            result = graver(
                result,
                match &step.action {
                    Action::Phase(phase) => self.phase(step, phase, scope).await,
                    _ => self.step(step, scope.clone()).await,
                },
            );
            if self.must_stop(&result, scope) {
                break;
            }
        }
        result
    }

    async fn phase(&mut self, step: &Step, phase: &Phase, outer: &Scope) -> Result<(), Failure> {
        let mut outer = outer.clone();
        match step
            .timeout
            .as_ref()
            .map(|timeout| timeout.resolve(&outer.variables(self.stage)))
            .transpose()
        {
            Ok(Some(timeout)) => {
                outer.deadline = outer.deadline.narrowed(timeout, "the phase's timeout")
            }
            Ok(None) => {}
            Err(problem) => return conclude(self.blank_result(step, &outer), Err(problem.into())),
        }
        let once = [Assignments::new()];
        let mut result = Ok(());
        for row in if phase.each.is_empty() { &once[..] } else { &phase.each } {
            result = graver(result, self.row(step, phase, row, outer.clone()).await);
            if self.must_stop(&result, &outer) {
                break;
            }
        }
        result
    }

    /// A phase has a result of its own only when its steps do not get to run.
    async fn row(
        &mut self,
        step: &Step,
        phase: &Phase,
        row: &Assignments,
        mut scope: Scope,
    ) -> Result<(), Failure> {
        let row = match scope.assign(row, self.stage) {
            Ok(row) => row,
            Err(failure) => return conclude(self.blank_result(step, &scope), Err(failure)),
        };
        let admission = self.admit(step, &mut scope).await;
        let name = phase_name(step, &scope.variables(self.stage), &row);
        match admission {
            Ok(Admission::Run) => {
                scope.phases.push(name);
                Box::pin(self.steps(&phase.steps, &scope)).await
            }
            not_run => conclude(StepResult { name, ..self.blank_result(step, &scope) }, not_run),
        }
    }

    async fn step(&mut self, step: &Step, mut scope: Scope) -> Result<(), Failure> {
        let admission = self.admit(step, &mut scope).await.map_err(|failure| failure.at(&step.at));
        let mut result = self.blank_result(step, &scope);
        if !matches!(admission, Ok(Admission::Run)) {
            return conclude(result, admission);
        }
        self.performed_any = true;
        self.stage.variation.begin(step);
        let outcome = if self.stage.variation.silences(step) {
            Ok(Admission::Skip("the agent does nothing and says nothing".to_owned()))
        } else {
            self.perform(step, &scope, &mut result).await.map_err(|failure| failure.at(&step.at))
        };
        fill_in(&mut result, &outcome);
        self.stage.variation.end(step, &result, &mut self.stage.variables);
        conclude(result, outcome)
    }

    async fn perform(
        &mut self,
        step: &Step,
        scope: &Scope,
        result: &mut StepResult,
    ) -> Result<Admission, Failure> {
        doing(result.to_string());
        self.stage.steps_begun += 1;
        let folder = format!("steps/{:02}", self.stage.steps_begun);
        let evidence = self.stage.folders.evidence.join(&folder);
        let (started, refused) = (Instant::now(), self.refused_hosts().len());

        let death = self.stage.services.death();
        let mut outcome = tokio::select! {
            biased;
            death = death => Err(death),
            outcome = persist(self.stage, step, scope, &evidence) => outcome,
        };
        // What the review finds is the likelier cause of whatever else went wrong.
        let news = self.stage.review.news(&self.stage.github, &self.stage.services).await;
        if let Some(cause) = news.or_else(|| self.stage.cast.news()) {
            outcome = Err(cause);
        }
        if let Err(failure) = &mut outcome {
            failure.message.push_str(&refused_calls(&self.stage.github).unwrap_or_default());
        }
        if let (Err(failure), Some(hosts @ [_, ..])) =
            (&mut outcome, self.refused_hosts().get(refused..))
        {
            failure.message.push_str(&format!(
                " (the proxy refused {}; see `network.allow`)",
                hosts.join(", ")
            ));
        }
        result.duration_ms = started.elapsed().as_millis() as u64;
        let left_evidence = fs::read_dir(&evidence)
            .into_iter()
            .flatten()
            .flatten()
            .any(|file| file.metadata().is_ok_and(|file| file.len() > 0));
        result.evidence = left_evidence.then_some(folder);
        result.shown = outcome.as_mut().ok().and_then(Option::take);
        let admission = self.stage.bench.excuse().map_or(Admission::Run, Admission::Skip);
        result.judged = std::mem::take(&mut self.stage.bench.judged);
        outcome.map(|_| admission)
    }

    /// Fills in the scope for a step, as far as `only` and `if` let it run.
    async fn admit(&self, step: &Step, scope: &mut Scope) -> Result<Admission, Failure> {
        if let Some(stop) = scope.deadline.limit.stop() {
            return Err(scope.deadline.failure(stop, "before this step"));
        }
        let only = step
            .only
            .as_ref()
            .map(|only| only.resolve(&scope.variables(self.stage)))
            .transpose()?;
        if let Some(only) = only.filter(|only| *only != self.stage.github.mode()) {
            let kind = if only == Mode::Live { "real" } else { "local" };
            return Ok(Admission::Skip(format!("it is only for the {kind} GitHub")));
        }
        // An `env` that uses what a skipped step would have captured is no fault, if this one is skipped too.
        let assigned = scope.assign(&step.env, self.stage);
        if let Some(condition) = &step.condition {
            let (program, variables) = (condition.clone(), scope.variables(self.stage));
            let deciding = tokio::task::spawn_blocking(move || {
                run_jq(&program, &serde_json::to_string(&variables).unwrap_or_default(), &variables)
            });
            let values = scope
                .deadline
                .bound(deciding, "evaluating `if`")
                .await?
                .map_err(cannot("evaluate `if`"))?;
            let values =
                values.map_err(|failure| Failure { kind: Kind::Setup, seen: None, ..failure })?;
            if matches!(values.first(), None | Some(Value::Null | Value::Bool(false))) {
                return Ok(Admission::Skip(format!("`if: {}` is false", condition.value.0.trim())));
            }
        }
        assigned?;
        scope.enter(step, self.stage)?;
        Ok(Admission::Run)
    }

    /// Only the steps of a run that is no control end at a failure.
    fn must_stop(&self, result: &Result<(), Failure>, scope: &Scope) -> bool {
        let goes_on = scope.section != Section::Steps || self.stage.variation.tally().is_some();
        result.is_err() && (!goes_on || scope.deadline.limit.stop().is_some())
    }

    fn refused_hosts(&self) -> Vec<String> {
        self.stage.github.local().map(|github| github.refused_hosts()).unwrap_or_default()
    }

    fn blank_result(&self, step: &Step, scope: &Scope) -> StepResult {
        StepResult {
            name: step_name(step, &scope.variables(self.stage)),
            status: Status::Pass,
            kind: None,
            message: None,
            section: scope.section,
            phases: scope.phases.clone(),
            line: step.at.line,
            started_ms: now_ms(),
            duration_ms: 0,
            failure: None,
            shown: None,
            judged: Vec::new(),
            evidence: None,
        }
    }
}

/// The first failure, unless that only says that a step does not apply.
pub(super) fn graver(first: Result<(), Failure>, then: Result<(), Failure>) -> Result<(), Failure> {
    match first {
        Err(failure) if failure.kind == Kind::NotApplicable => then.and(Err(failure)),
        first => first.and(then),
    }
}

fn fill_in(result: &mut StepResult, outcome: &Result<Admission, Failure>) {
    match outcome {
        Ok(Admission::Run) => {}
        Ok(Admission::Skip(reason)) => {
            (result.status, result.message) = (Status::Skip, Some(reason.clone()))
        }
        Err(failure) => {
            result.status = failure.kind.into();
            result.kind = Some(failure.kind).filter(|kind| *kind != Kind::NotApplicable);
            result.message = Some(failure.to_string());
            result.failure = result.status.went_wrong().then(|| failure.into());
        }
    }
}

/// Reports a step's result.
fn conclude(mut result: StepResult, outcome: Result<Admission, Failure>) -> Result<(), Failure> {
    fill_in(&mut result, &outcome);
    report(Report::Trial(TrialEvent::Step(Box::new(result))));
    outcome.map(drop)
}
