//! The order of a case: set-up, steps, invariants, teardown.

use std::net::TcpListener;
use std::time::Duration;

use soundstage_core::event::{Outcome, Section};
use soundstage_core::failure::Failure;
use tokio_util::sync::CancellationToken;

use super::entry::doing;
use super::player::Player;
use super::scope::{Deadline, Scope};
use super::settle::{settle, time_to_settle};
use super::stage::Stage;
use super::{own_tmp, services};
use crate::protocol::{Folders, Job};

/// How long the jobs that outlast a case get to end.
const TIME_FOR_LOGS: Duration = Duration::from_secs(5);

pub(super) async fn play(
    job: &Job,
    folders: Folders,
    https: Option<TcpListener>,
    interrupt: &CancellationToken,
) -> Outcome {
    doing("setting the stage");
    let mut stage = match Stage::set(job, folders, https) {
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
        result = result.and(
            torn_down.map_err(|failure| Failure::setup(format!("teardown failed: {failure}"))),
        );
    }
    stage.services.end().await;
    result = result.and(stage.review.new_gap(&stage.github).map_or(Ok(()), Err));
    let Some(github) = stage.github.local() else {
        return result.into();
    };
    drop(tokio::time::timeout(TIME_FOR_LOGS, github.end_runs()).await);
    let filed = stage.write_evidence(github, result.is_err());
    Outcome {
        unimplemented: github.gaps(),
        tokens: github.token_uses(),
        ..Outcome::from(result.and(filed))
    }
}

async fn act(job: &Job, stage: &mut Stage, interrupt: &CancellationToken) -> Result<(), Failure> {
    let case = &job.case;
    let timeout =
        case.timeout.as_ref().map(|timeout| timeout.resolve(&stage.variables)).transpose()?;
    let deadline = Deadline::for_case(timeout, interrupt);
    if case.private_tmp {
        own_tmp::mount(job, &stage.folders)?;
    }
    stage.start_agent(job, &deadline).await?;
    for service in &case.services {
        stage.review.a_service_is_down(&stage.github);
        services::start(stage, &service.name, &deadline).await?;
    }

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
        result = result.and(settled).and(Player::new(stage).steps(&case.invariants, &scope).await);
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
    let news = stage.review.news(&stage.github, &stage.services);
    news.or_else(|| stage.review.unfired_fault(&stage.github)).map_or(Ok(()), Err)
}
