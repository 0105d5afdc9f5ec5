//! `deliver` and `redeliver`: a webhook that nothing on GitHub caused.

use soundstage_core::delivery::Delivery;
use soundstage_core::failure::Failure;
use soundstage_core::position::Spanned;
use soundstage_core::template::Template;
use soundstage_scenario::Deliver;

use super::action::Context;
use crate::worker::judge::Output;
use crate::worker::stage::{Stage, cannot};

const WAITING: &str = "waiting for the webhook's answer";

pub(super) async fn deliver(
    deliver: &Deliver,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let variables = context.variables;
    let (app, event) = (deliver.app.render(variables)?, deliver.event.render(variables)?);
    let signed = deliver
        .signed
        .as_ref()
        .map(|signed| signed.resolve(variables))
        .transpose()?
        .unwrap_or(true);
    let sending = stage.github.require_local()?.deliver(
        &app,
        &event,
        deliver.payload.render(variables)?,
        signed,
    );
    output(
        &context.deadline.bound(sending, WAITING).await?.map_err(cannot("deliver the webhook"))?,
        context,
    )
}

pub(super) async fn redeliver(
    event: Option<&Spanned<Template>>,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let event = event.map(|event| event.render(context.variables)).transpose()?;
    context.deadline.bound(stage.github.deliveries_answered(), WAITING).await?;
    let sent = context
        .deadline
        .bound(stage.github.require_local()?.redeliver(event.as_deref()), WAITING)
        .await?;
    output(
        &sent.map_err(|error| {
            Failure::assertion(format!("expected a webhook to send again: {error}"))
        })?,
        context,
    )
}

/// Any answer will do unless `status` is expected. No answer will not: the silence after it would mean nothing.
fn output(delivery: &Delivery, context: &Context<'_>) -> Result<Output, Failure> {
    let text = serde_json::to_string(delivery).map_err(cannot("write the delivery"))?;
    context.save("delivery.json", &text)?;
    match delivery.status {
        Some(status) if context.step.expect.status.is_some() => {
            context.check_status(status, &delivery.url, &delivery.response)?
        }
        None if context.step.expect.status.is_some() || !context.judges_output() => {
            let error = delivery.error.as_deref().unwrap_or_default();
            return Err(Failure::assertion(format!(
                "expected {} to answer the webhook, but: {error}",
                delivery.url
            )));
        }
        _ => {}
    }
    Ok(Output::new("the delivery", text))
}
