//! The steps that change the stage and yield nothing: `start`, `stop`, `restart`, `clock` and `fault`.

use soundstage_core::duration::Period;
use soundstage_core::failure::Failure;
use soundstage_core::fault::Fault;
use soundstage_core::position::Spanned;
use soundstage_core::template::{JsonTemplate, Setting, Template};
use soundstage_scenario::Order;

use super::action::Context;
use crate::worker::services::{start, stop};
use crate::worker::stage::{Stage, cannot};

pub(super) async fn service(
    order: Order,
    name: &Spanned<Template>,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<(), Failure> {
    let name = name.render(context.variables)?;
    let is_service = stage.services.declared.iter().any(|service| service.name == name);
    if let Some(tap) = stage.cast.tap.as_ref().filter(|_| !is_service) {
        if order != Order::Start {
            tap.stop(&name).await?;
        }
        if order != Order::Stop {
            let started = tap.start_again(&name, &context.deadline.limit).await;
            started.map_err(|failure| context.deadline.explain(failure))?;
        }
        return Ok(());
    }
    if order != Order::Start {
        stop(stage, &name, context.deadline).await?;
    }
    if order != Order::Stop {
        start(stage, &name, context.deadline).await?;
    }
    Ok(())
}

pub(super) fn clock(
    by: &Setting<Period>,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<(), Failure> {
    stage
        .github
        .require_local()?
        .advance_clock(by.resolve(context.variables)?.0)
        .map(drop)
        .map_err(cannot("move the clock"))
}

pub(super) fn fault(
    fault: &JsonTemplate,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<(), Failure> {
    let fault = Fault::from_json(&fault.render(context.variables)?)?;
    let number = stage.github.require_local()?.add_fault(fault).map_err(cannot("set the fault"))?;
    stage.review.faults.push((number, context.step.at.clone()));
    Ok(())
}
