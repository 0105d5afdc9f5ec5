//! The order of a case: set-up, steps, invariants, teardown.

use std::net::TcpListener;

use soundstage_core::event::{Outcome, Section};
use soundstage_core::failure::Failure;
use soundstage_scenario::Case;
use tokio_util::sync::CancellationToken;

use super::entry::doing;
use super::player::Player;
use super::scope::{Deadline, Scope};
use super::services::Services;
use super::stage::Stage;
use crate::protocol::{Folders, Job};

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
    let mut services = Services::default();
    let mut result = act(job, &mut stage, &mut services, interrupt).await;

    if result.is_ok() || !job.keep || interrupt.is_cancelled() {
        // Teardown may stop a service, and has to run when the case is interrupted.
        let scope = Scope::new(Section::Teardown, &stage, Deadline::none());
        let torn_down = Player::new(&mut stage, &mut Services::default())
            .steps(&job.case.teardown, &scope)
            .await;
        result = result.and(
            torn_down.map_err(|failure| Failure::setup(format!("teardown failed: {failure}"))),
        );
    }
    services.end().await;
    if let Some(gap) = stage.new_gap() {
        result = result.and(Err(gap));
    }
    let filed = stage.write_evidence(result.is_err());
    Outcome { unimplemented: stage.github.gaps(), ..Outcome::from(result.and(filed)) }
}

async fn act(
    job: &Job,
    stage: &mut Stage,
    services: &mut Services,
    interrupt: &CancellationToken,
) -> Result<(), Failure> {
    let case: &Case = &job.case;
    let timeout =
        case.timeout.as_ref().map(|timeout| timeout.resolve(&stage.variables)).transpose()?;
    let deadline = Deadline::for_case(timeout, interrupt);
    stage.start_agent(job, &deadline).await?;
    for service in &case.services {
        services.start(service, stage, &deadline.for_start(timeout.is_some())).await?;
    }

    let scope = Scope::new(Section::Steps, stage, deadline);
    let mut player = Player::new(stage, services);
    let mut result = player.steps(&case.steps, &scope).await;
    if result.is_ok() && !player.performed_any() {
        result = Err(Failure::setup("no step ran, so nothing was tested"));
    }
    if !case.invariants.is_empty() && !interrupt.is_cancelled() {
        let scope = Scope::new(Section::Invariants, stage, Deadline::for_case(timeout, interrupt));
        let held = match scope
            .deadline
            .bound(stage.github.settle(), "waiting for GitHub to fall quiet")
            .await
        {
            Ok(()) => Player::new(stage, services).steps(&case.invariants, &scope).await,
            Err(failure) => Err(failure),
        };
        result = result.and(held);
    }
    result?;
    services.last_look().await
}
