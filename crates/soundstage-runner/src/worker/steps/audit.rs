//! `audit`: the calls that were made to GitHub.

use soundstage_core::failure::Failure;
use soundstage_core::position::Spanned;

use super::action::Context;
use crate::worker::judge::Output;
use crate::worker::stage::{Stage, cannot};

pub(super) async fn perform(
    since: Option<&Spanned<String>>,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let after = match since {
        Some(id) => *stage.marks.get(&id.value).ok_or_else(|| {
            Failure::setup(format!("the step `{}` was never reached", id.value)).at(&id.at)
        })?,
        None => 0,
    };
    context.deadline.bound(stage.github.settle(), "waiting for GitHub to fall quiet").await?;
    // An entry a line reads well in a failure.
    let entries: Result<Vec<String>, _> =
        stage.github.audit(after).iter().map(serde_json::to_string).collect();
    let text = format!("[{}]", entries.map_err(cannot("write the audit trail"))?.join(",\n"));
    context.save("audit.json", &text)?;
    Ok(Output::new("the audit trail", text))
}
