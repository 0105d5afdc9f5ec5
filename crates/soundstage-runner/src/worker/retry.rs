//! Performs one step: once, or until it holds.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use soundstage_core::audit::Source;
use soundstage_core::duration::Period;
use soundstage_core::event::Section;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::variables::Variables;
use soundstage_process::Stop;
use soundstage_scenario::{Action, Step};

use super::cast::share_variables;
use super::judge::{Taken, judge};
use super::pause::Pause;
use super::scope::{Deadline, Scope};
use super::settle::{settle, unprobed};
use super::stage::{Stage, cannot};
use super::steps::action::{Context, perform};
use super::unchanged::Snapshot;

/// Performs a step, again and again if it has `within`. Returns what it shows.
pub(super) async fn persist(
    stage: &mut Stage,
    step: &Step,
    scope: &Scope,
    evidence: &Path,
) -> Result<Option<String>, Failure> {
    let before = OnceCell::new();
    let Some(within) = scope.within else {
        return try_once(stage, step, scope, &scope.deadline, evidence, &before).await;
    };
    let window = scope.deadline.narrowed(within, "the step's `within`");
    let mut unmet: Option<Failure> = None;
    // On a real GitHub each try counts against the rate limit.
    let longest = Duration::from_millis(if stage.github.local().is_some() { 500 } else { 5000 });
    let (mut tries, mut pause) = (0, Pause::up_to(longest));
    let (started, mut has_settled) = (Instant::now(), false);
    // In a control run or under a disturbance, what is waited for may never come. But a verdict must not rest on the
    // guess that a service has finished.
    let is_in_doubt = scope.section == Section::Invariants && unprobed(stage).is_some();
    let usual_time = stage.variation.usual_time().filter(|_| !is_in_doubt);
    let stop = loop {
        match (try_once(stage, step, scope, &window, evidence, &before).await, window.limit.stop())
        {
            (Err(failure), _) if matches!(failure.kind, Kind::Assertion | Kind::NotFound) => {
                unmet = Some(failure)
            }
            // The try before one that was cut short says more.
            (Err(failure), Some(stop @ Stop::TimedOut))
                if failure.kind == Kind::Timeout && unmet.is_some() =>
            {
                break stop;
            }
            (outcome, _) => return outcome,
        }
        tries += 1;
        if usual_time.is_some_and(|usual| started.elapsed() >= usual * 2) {
            if let Some(unmet) = unmet.take_if(|_| has_settled) {
                let message = format!("{} (still so once the stage had settled)", unmet.message);
                return Err(Failure { message, ..unmet });
            }
            stage.review.disturb();
            has_settled = settle(stage, &window).await.is_ok();
        }
        tokio::select! {
            biased;
            stop = window.limit.reached() => break stop,
            () = pause.take() => {}
        }
    };
    let cut_short = scope.deadline.failure(stop, &format!("after {tries} tries"));
    Err(match (unmet, scope.deadline.limit.stop()) {
        (Some(unmet), None) => Failure {
            message: format!("{} (still so after {within} and {tries} tries)", unmet.message),
            ..unmet
        },
        (Some(unmet), Some(_)) => Failure {
            kind: cut_short.kind,
            message: format!("{}: {}", cut_short.message, unmet.message),
            ..unmet
        },
        (None, _) => cut_short,
    })
}

async fn try_once(
    stage: &mut Stage,
    step: &Step,
    scope: &Scope,
    deadline: &Deadline,
    evidence: &Path,
    before: &OnceCell<Snapshot>,
) -> Result<Option<String>, Failure> {
    if evidence.exists() {
        fs::remove_dir_all(evidence).map_err(cannot("clear the last try's evidence"))?;
    }
    fs::create_dir_all(evidence).map_err(cannot("make a folder for the evidence"))?;
    let variables: Variables = scope.variables(stage);
    let mut deadline = deadline
        .for_step(step.timeout.as_ref().map(|timeout| timeout.resolve(&variables)).transpose()?);
    if let Some(patience) = stage.variation.patience(step) {
        let origin = "a step with no `timeout` has, in this run, an allowance";
        deadline = deadline.narrowed(Period(patience), origin);
    }
    let deadline = &deadline;
    stage.github.set_ambient_source(match step.action {
        Action::Prompt(_) | Action::Tool(_) => Source::Agent,
        Action::Run(_) => Source::Step,
        // No other step starts a program that could call without a token.
        _ if stage.services.declared.is_empty() => Source::Step,
        _ => Source::Service,
    });
    stage.review.before(&step.action, &stage.services);
    let context = Context { step, scope, variables: &variables, deadline, evidence, before };
    stage.bench.judged.clear();
    let output = perform(stage, &context).await?;
    let for_the_judge = (!step.expect.judge.is_empty()).then(|| output.clone());
    let Taken { captured, shown } = judge(step, output, variables.clone(), deadline).await?;
    // A model costs money, so it is asked only once all else holds.
    if let Some(output) = for_the_judge {
        stage.bench.decide(&output, &context).await?;
    }
    stage.variables.set_all(&captured);
    share_variables(stage)?;
    Ok(shown)
}
