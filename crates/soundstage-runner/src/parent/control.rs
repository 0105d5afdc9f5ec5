//! A case's control run: the same steps, with an agent that does nothing and services that only acknowledge.

use std::sync::Arc;

use soundstage_core::conclusion::Control;
use soundstage_core::event::{Status, Trial};
use soundstage_core::position::Spanned;
use soundstage_core::script::{ScriptAction, ScriptItem};
use soundstage_core::template::Template;
use soundstage_scenario::Case;

use super::case_run::CaseRun;
use super::trial::{Cue, play};
use crate::part::{Finding, Notes, Part};

pub(super) async fn run(run: &Arc<CaseRun>, notes: &Notes) -> Control {
    let case = &run.case;
    if case.agent.is_none() && case.models.is_empty() && notes.subjects.is_empty() {
        return Control::new(Status::Na, "it has no agent and no service to take away");
    }
    let cue = Cue::new(Trial::Control, "control".to_owned(), Part::Control(notes.clone()));
    let (outcome, finding) = match run.excuse() {
        Some(excuse) => (excuse, None),
        None => play(run, idle(case), cue).await,
    };
    match finding {
        Some(Finding::Control(control)) => control,
        _ => Control::new(
            Status::Error,
            format!("the control run could not be played: {}", outcome.reason.unwrap_or_default()),
        ),
    }
}

/// No agent is started, and an agent that others start is given nothing to do or say.
fn idle(case: &Case) -> Case {
    let mut case = Case { agent: None, ..case.clone() };
    for model in &mut case.models {
        let silence = Spanned { value: Template::literal(""), at: model.at.clone() };
        let action = ScriptAction::Say(silence);
        model.script = vec![ScriptItem { at: model.at.clone(), action, capture: Vec::new() }];
    }
    case
}
