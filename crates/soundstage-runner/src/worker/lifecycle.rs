//! The order of a case: set-up, steps, invariants, teardown.

use std::net::TcpListener;
use std::time::Duration;

use soundstage_core::event::{Outcome, Section, Status};
use soundstage_core::failure::Failure;
use tokio_util::sync::CancellationToken;

use super::cast::{self, Cast};
use super::criteria::Bench;
use super::entry::doing;
use super::player::{Player, graver};
use super::scope::{Deadline, Scope};
use super::settle::{settle, time_to_settle};
use super::stage::Stage;
use super::{evidence, own_tmp, services};
use crate::protocol::{Folders, Job};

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
    result = result.and(ended);
    let filed = evidence::write(&stage, result.is_ok());
    result = result.and(filed);
    let Outcome { status, reason, .. } = match (result, stage.bench.skipped.take()) {
        (Ok(()), Some(why)) => Outcome::new(Status::Skip, Some(why)),
        (result, _) => result.into(),
    };
    Outcome { status, reason, usage: stage.cast.usage(), ..outcome }
}

async fn act(job: &Job, stage: &mut Stage, interrupt: &CancellationToken) -> Result<(), Failure> {
    let case = &job.case;
    let timeout =
        case.timeout.as_ref().map(|timeout| timeout.resolve(&stage.variables)).transpose()?;
    let deadline = Deadline::for_case(timeout, interrupt);
    if case.private_tmp {
        own_tmp::mount(job, &stage.folders)?;
    }
    stage.bench = Bench::new(job, stage)?;
    cast::serve_models(job, stage)?;
    for service in &case.services {
        stage.review.a_service_is_down(&stage.github);
        services::start(stage, &service.name, &deadline).await?;
    }
    cast::start_tap(job, stage, &deadline).await?;
    cast::start_agent(job, stage, &deadline).await?;

    let scope = Scope::new(Section::Steps, stage, deadline);
    let mut player = Player::new(stage);
    let mut result = player.steps(&case.steps, &scope).await;
    if result.is_ok() && !player.performed_any() {
        result = Err(Failure::setup("no step ran, so nothing was tested"));
    }
    let scope = Scope::new(Section::Invariants, stage, Deadline::for_case(timeout, interrupt));
    if !case.invariants.is_empty() && !interrupt.is_cancelled() {
        // A stage that never settles still has invariants to keep.
        let settled = settle(stage, &scope.deadline).await;
        let scope = Scope { deadline: Deadline::for_case(timeout, interrupt), ..scope.clone() };
        let kept = Player::new(stage).steps(&case.invariants, &scope).await;
        result = graver(result, graver(settled, kept));
    }
    result?;
    conclude(stage, &scope.deadline).await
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
