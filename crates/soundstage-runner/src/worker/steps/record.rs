//! `audit`, `deliveries` and `calls`: the calls that were made to GitHub, the webhooks that it sent, and the MCP calls.

use serde::Serialize;
use soundstage_core::failure::Failure;
use soundstage_core::position::Spanned;

use super::action::{Context, LARGEST_OUTPUT};
use crate::worker::judge::Output;
use crate::worker::settle::settle;
use crate::worker::stage::{Mark, Stage, cannot};

pub(super) async fn audit(
    since: Option<&Spanned<String>>,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let mark = settled_since(since, stage, context).await?;
    list("the audit trail", "audit.json", stage.github.require_local()?.audit(mark.call), context)
}

pub(super) async fn deliveries(
    since: Option<&Spanned<String>>,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let mark = settled_since(since, stage, context).await?;
    list(
        "the deliveries",
        "deliveries.json",
        stage.github.require_local()?.deliveries(mark.delivery),
        context,
    )
}

pub(super) fn calls(
    since: Option<&Spanned<String>>,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    list(
        "the MCP calls",
        "calls.json",
        stage.cast.tap()?.calls_begun(mark(since, stage)?.tool),
        context,
    )
}

async fn settled_since(
    since: Option<&Spanned<String>>,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Mark, Failure> {
    settle(stage, context.deadline).await?;
    mark(since, stage)
}

fn mark(since: Option<&Spanned<String>>, stage: &Stage) -> Result<Mark, Failure> {
    let Some(id) = since else {
        return Ok(Mark::default());
    };
    let never_reached =
        || Failure::setup(format!("the step `{}` was never reached", id.value)).at(&id.at);
    stage.marks.get(&id.value).copied().ok_or_else(never_reached)
}

/// An entry a line reads well in a failure.
pub(super) fn list(
    subject: &'static str,
    file: &str,
    entries: impl IntoIterator<Item = impl Serialize>,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let mut text = String::from("[");
    for entry in entries {
        if text.len() > 1 {
            text.push_str(",\n");
        }
        text.push_str(&serde_json::to_string(&entry).map_err(cannot("write the record"))?);
        if text.len() as u64 > LARGEST_OUTPUT {
            let most = LARGEST_OUTPUT >> 20;
            return Err(Failure::setup(format!(
                "there is over {most} MB of {subject}, which cannot be judged; ask for less with `since`"
            )));
        }
    }
    text.push(']');
    context.save(file, &text)?;
    Ok(Output::new(subject, text))
}
