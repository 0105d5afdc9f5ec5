//! What steps are called in results.

use soundstage_core::template::Template;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Action, PromptText, Step};

const LONGEST: usize = 80;

/// The step's `name`, or else the start of what it does.
pub(super) fn step_name(step: &Step, variables: &Variables) -> String {
    if let Some(name) = &step.name {
        return filled(name, variables);
    }
    let text = match &step.action {
        Action::Run(run) => format!("run: {}", run.command.trim()),
        Action::Prompt(prompt) => match &prompt.text {
            // Filled in, a prompt would start with this machine's paths, and differ from run to run.
            PromptText::Inline(text) | PromptText::File(text) => format!("prompt: {}", text.value),
        },
        Action::Transcript(turns) => format!("transcript: {turns:?}").to_lowercase(),
        Action::Usage(turns) => format!("usage: {turns:?}").to_lowercase(),
        Action::Calls { since: Some(id) } => format!("calls: since {}", id.value),
        Action::Calls { since: None } => "calls: all".to_owned(),
        Action::Tool(call) => format!("tool: {}", filled(&call.name.value, variables)),
        Action::Api(api) => format!("api: {}", filled(&api.request.value, variables)),
        Action::File(file) => format!("file: {}", filled(&file.path.value, variables)),
        Action::Audit { since: Some(id) } => format!("audit: since {}", id.value),
        Action::Audit { since: None } => "audit: all".to_owned(),
        Action::Deliveries { since: Some(id) } => format!("deliveries: since {}", id.value),
        Action::Deliveries { since: None } => "deliveries: all".to_owned(),
        Action::Workflow(dispatch) => {
            format!("workflow: {}", filled(&dispatch.file.value, variables))
        }
        Action::Settle => "settle".to_owned(),
        Action::Deliver(deliver) => format!("deliver: {}", filled(&deliver.event.value, variables)),
        Action::Redeliver { event: Some(event) } => {
            format!("redeliver: {}", filled(&event.value, variables))
        }
        Action::Redeliver { event: None } => "redeliver: last".to_owned(),
        Action::Service { order, name } => {
            format!("{}: {}", format!("{order:?}").to_lowercase(), filled(&name.value, variables))
        }
        Action::Clock(by) => format!("clock: {}", filled(&by.text.value, variables)),
        Action::Fault(fault) => {
            format!("fault: {}", fault.value.render(variables).unwrap_or_default())
        }
        Action::Phase(phase) => return filled(&phase.name, variables),
    };
    let start: String = text.lines().next().unwrap_or_default().chars().take(LONGEST).collect();
    if start == text.trim_end() { start } else { format!("{start}…") }
}

/// A phase's name and its row.
pub(super) fn phase_name(step: &Step, variables: &Variables, row: &Variables) -> String {
    let name = step_name(step, variables);
    let values: Vec<String> = row.texts().map(|(name, text)| format!("{name}={text}")).collect();
    if values.is_empty() { name } else { format!("{name} [{}]", values.join(", ")) }
}

/// A step that cannot run for want of a variable still needs a name.
fn filled(template: &Template, variables: &Variables) -> String {
    template.render(variables).unwrap_or_else(|_| template.to_string())
}
