//! The order of a case: set-up, steps, invariants, teardown.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use soundstage_core::duration::Period;
use soundstage_core::event::{Outcome, Section, Status};
use soundstage_core::failure::Failure;
use soundstage_core::sweep::Sighting;
use soundstage_core::variables::as_text;
use tokio_util::sync::CancellationToken;

use super::cast::{self, Cast};
use super::criteria::Bench;
use super::entry::{doing, report};
use super::player::{Player, graver};
use super::scope::{Deadline, Scope};
use super::settle::{settle, time_to_settle};
use super::stage::Stage;
use super::{control_run, disturbed_run, evidence, own_tmp, services};
use crate::part::{Finding, Notes, Part};
use crate::protocol::{Folders, Job, Report};

/// How long the jobs that outlast a case get to end.
const TIME_FOR_LOGS: Duration = Duration::from_secs(5);

pub(super) async fn play(
    job: &Job,
    mut folders: Folders,
    https: Option<TcpListener>,
    interrupt: &CancellationToken,
) -> Outcome {
    doing("setting the stage");
    let cast = Cast::gather(job, &mut folders, &Deadline::for_case(None, interrupt)).await;
    let mut stage = match cast.and_then(|cast| Stage::set(job, folders, cast, https)) {
        Ok(stage) => stage,
        Err(failure) => return Err(failure).into(),
    };
    // As locally, a stage that could not be seeded has nothing to tear down.
    if let Err(failure) = stage.seed_remote(interrupt).await {
        return Err(failure).into();
    }
    let mut result = act(job, &mut stage, interrupt).await;
    // A disturbance may well leave things that teardown does not expect, and scripts that were not played out.
    let decided = matches!(job.part, Part::Disturbed(..)).then(|| result.clone());

    if result.is_ok() || !job.keep || interrupt.is_cancelled() {
        // Teardown may stop a service, and has to run when the case is interrupted.
        stage.services.stop_watching();
        stage.review.a_service_is_down(&stage.github);
        stage.review.disturb();
        let scope = Scope::new(Section::Teardown, &stage, Deadline::none());
        let torn_down = Player::new(&mut stage).steps(&job.case.teardown, &scope).await;
        result = graver(
            result,
            torn_down.map_err(|failure| Failure::setup(format!("teardown failed: {failure}"))),
        );
    }
    stage.services.end().await;
    result = graver(result, stage.review.new_gap(&stage.github).map_or(Ok(()), Err));
    let mut outcome = Outcome::from(Ok(()));
    if let Some(github) = stage.github.local() {
        drop(tokio::time::timeout(TIME_FOR_LOGS, github.end_runs()).await);
        (outcome.unimplemented, outcome.tokens) = (github.gaps(), github.token_uses());
    }
    result = result.and(stage.cast.end_models().await);
    let ended = stage.cast.end(result.is_ok()).await;
    result = decided.unwrap_or(result.and(ended));
    let filed = evidence::write(&stage, result.is_ok());
    result = result.and(filed);
    let Outcome { status, reason, .. } = match (result, stage.bench.skipped.take()) {
        (Ok(()), Some(why)) => Outcome::new(Status::Skip, Some(why)),
        (result, _) => result.into(),
    };
    Outcome { status, reason, usage: stage.cast.usage(), ..outcome }
}

/// The case's timeout, which the steps and the invariants each get in full.
#[derive(Clone, Copy)]
pub(super) struct Allowance<'a> {
    timeout: Option<Period>,
    pub(super) interrupt: &'a CancellationToken,
}

impl Allowance<'_> {
    pub(super) fn fresh(self) -> Deadline {
        Deadline::for_case(self.timeout, self.interrupt)
    }
}

async fn act(job: &Job, stage: &mut Stage, interrupt: &CancellationToken) -> Result<(), Failure> {
    let timeout =
        job.case.timeout.as_ref().map(|timeout| timeout.resolve(&stage.variables)).transpose()?;
    let allowance = Allowance { timeout, interrupt };
    match &job.part {
        Part::Plain | Part::Noted { .. } => attempt(job, stage, allowance).await,
        Part::Control(_) => control(job, stage, allowance).await,
        Part::Disturbed(disturbance, _) => {
            disturbed_run::act(job, disturbance, stage, allowance).await
        }
    }
}

pub(super) async fn set_up(
    job: &Job,
    stage: &mut Stage,
    deadline: &Deadline,
) -> Result<(), Failure> {
    if job.case.private_tmp {
        own_tmp::mount(job, &stage.folders)?;
    }
    stage.bench = Bench::new(job, stage)?;
    cast::serve_models(job, stage)?;
    for service in &job.case.services {
        stage.review.a_service_is_down(&stage.github);
        services::start(stage, &service.name, deadline).await?;
    }
    cast::start_tap(job, stage, deadline).await?;
    cast::start_agent(job, stage, deadline).await
}

pub(super) async fn play_steps(
    job: &Job,
    stage: &mut Stage,
    deadline: Deadline,
) -> Result<(), Failure> {
    let scope = Scope::new(Section::Steps, stage, deadline);
    let mut player = Player::new(stage);
    player.steps(&job.case.steps, &scope).await?;
    if player.performed_any() {
        Ok(())
    } else {
        Err(Failure::setup("no step ran, so nothing was tested"))
    }
}

/// Settles and checks the invariants, if there are any. Also returns what a sweep saw before them.
async fn keep_invariants(
    job: &Job,
    stage: &mut Stage,
    allowance: Allowance<'_>,
) -> (Result<(), Failure>, Vec<Sighting>) {
    if job.case.invariants.is_empty() {
        return (Ok(()), Vec::new());
    }
    if allowance.interrupt.is_cancelled() {
        return (Err(Failure::setup("interrupted before the invariants")), Vec::new());
    }
    // A stage that never settles still has invariants to keep.
    let settled = settle(stage, &allowance.fresh()).await;
    let seen = stage.github.local().map(|github| github.end_sweep()).unwrap_or_default();
    let scope = Scope::new(Section::Invariants, stage, allowance.fresh());
    let kept = Player::new(stage).steps(&job.case.invariants, &scope).await;
    (graver(settled, kept), seen.sightings)
}

async fn attempt(job: &Job, stage: &mut Stage, allowance: Allowance<'_>) -> Result<(), Failure> {
    if let Part::Noted { for_sweep: true } = job.part {
        drop(stage.github.require_local()?.begin_sweep(None));
    }
    let (deadline, started) = (allowance.fresh(), Instant::now());
    set_up(job, stage, &deadline).await?;
    let set_up_ms = started.elapsed().as_millis() as u64;
    let played = play_steps(job, stage, deadline).await;
    let (kept, sightings) = keep_invariants(job, stage, allowance).await;
    graver(played, kept)?;
    conclude(stage, &allowance.fresh()).await?;
    if let Part::Noted { .. } = job.part {
        let notes = Notes { set_up_ms, ..notes(job, stage) };
        report(Report::Finding(Finding::Notes(notes, sightings)));
    }
    Ok(())
}

fn notes(job: &Job, stage: &Stage) -> Notes {
    let deliveries = stage.github.local().map(|github| github.deliveries(0)).unwrap_or_default();
    let acknowledged = deliveries.into_iter().rev().filter_map(|delivery| {
        Some((delivery.event, delivery.status.filter(|status| (200..300).contains(status))?))
    });
    Notes {
        unique: stage.variables.get("UNIQUE").map(as_text).unwrap_or_default().into_owned(),
        subjects: control_run::subjects(&job.case, &stage.variables),
        acknowledgements: acknowledged.collect(),
        ..stage.variation.notes.clone()
    }
}

async fn control(job: &Job, stage: &mut Stage, allowance: Allowance<'_>) -> Result<(), Failure> {
    stage.review.overlook_webhooks();
    stage.cast.overlook_troubles();
    let deadline = allowance.fresh();
    set_up(job, stage, &deadline).await?;
    let played = play_steps(job, stage, deadline.clone()).await;
    let cut_short = deadline.limit.stop().map(|stop| deadline.failure(stop, "in the steps"));
    let (kept, _) = keep_invariants(job, stage, allowance).await;
    if let Some(tally) = stage.variation.tally() {
        report(Report::Finding(Finding::Control(tally.verdict(cut_short.as_ref()))));
    }
    graver(played, kept)
}

/// Gives what the last step set off the time to go wrong, or to meet a fault that is still waiting.
async fn conclude(stage: &mut Stage, deadline: &Deadline) -> Result<(), Failure> {
    if stage.review.unfired_fault(&stage.github).is_some() {
        settle(stage, deadline).await?;
    }
    let deadline = time_to_settle(deadline);
    deadline
        .bound(stage.github.deliveries_answered(), "waiting for webhooks to be answered")
        .await?;
    stage.services.last_look().await?;
    let news =
        stage.review.news(&stage.github, &stage.services).await.or_else(|| stage.cast.news());
    news.or_else(|| stage.review.unfired_fault(&stage.github)).map_or(Ok(()), Err)
}
