//! `tool`: a call of an MCP tool by the harness.

use soundstage_agents::Caller;
use soundstage_core::failure::Failure;
use soundstage_core::script::ToolUse;

use super::action::Context;
use crate::worker::judge::Output;
use crate::worker::stage::Stage;

pub(super) async fn perform(
    call: &ToolUse,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let request = call.render(context.variables)?;
    let deadline = context.deadline;
    let call = stage.cast.tap()?.call(&request, Caller::Step, &deadline.limit).await;
    let call = call.map_err(|failure| deadline.explain(failure))?;
    let text = call.error.clone().unwrap_or_else(|| call.output());
    context.save("result.txt", &text)?;
    let ended = if call.error.is_some() { "answered with an error" } else { "succeeded" };
    let ended = format!("{}.{} {ended}", request.server, request.tool);
    match (&context.step.expect.exit, &call.error) {
        (None, Some(error)) => return Err(Failure::assertion(ended).seen(error)),
        _ => context.check_exit(call.error.is_some().into(), &ended, || text.clone())?,
    }
    Ok(Output::new("the tool's result", text))
}
