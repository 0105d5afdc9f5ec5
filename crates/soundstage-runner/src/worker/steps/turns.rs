//! `transcript` and `usage`: what the agent's turns held and used.

use std::ops::Add;

use soundstage_agents::{Agent, TurnRecord};
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::model::TurnUsage;
use soundstage_scenario::Turns;

use super::action::Context;
use super::record::list;
use crate::worker::judge::Output;
use crate::worker::stage::Stage;

pub(super) fn transcript(
    which: Turns,
    stage: &mut Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let agent = stage.cast.agent()?;
    if !agent.info().has_transcript {
        let message = format!(
            "the `{}` driver has no transcript: it sees only the MCP calls",
            agent.info().name
        );
        return Err(Failure::new(Kind::NotApplicable, message));
    }
    let entries: Vec<_> = turns(which, agent)?.iter().flat_map(|turn| &turn.transcript).collect();
    list("the transcript", "transcript.json", &entries, context)
}

pub(super) fn usage(which: Turns, stage: &mut Stage) -> Result<Output, Failure> {
    let known = turns(which, stage.cast.agent()?)?.iter().map(|turn| match &turn.usage {
        TurnUsage::Known(usage) => Ok(*usage),
        TurnUsage::Unknown { not_available } => Err(Failure::new(
            Kind::NotApplicable,
            format!("usage is not available: {not_available}"),
        )),
    });
    let sum = known.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(Add::add);
    Ok(Output::new("the usage", serde_json::json!(sum).to_string()))
}

/// At least one.
fn turns(which: Turns, agent: &Agent) -> Result<&[TurnRecord], Failure> {
    match (agent.turns(), which) {
        ([], _) => Err(Failure::setup("the agent has had no turn yet")),
        ([.., last], Turns::Last) => Ok(std::slice::from_ref(last)),
        (all, Turns::All) => Ok(all),
    }
}
