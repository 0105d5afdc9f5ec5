//! What a control run finds: which checks notice that the agent and the services did nothing.

use http::Uri;
use soundstage_core::conclusion::{Check, Control};
use soundstage_core::event::{Section, Status, StepResult};
use soundstage_core::failure::Failure;
use soundstage_core::text::counted;
use soundstage_core::variables::{Variables, as_text, given_name};
use soundstage_scenario::{Action, Case, McpSource, Step};

use crate::gateway::is_loopback;

/// The steps from the first stimulus on, or all of them until there is one.
pub(super) struct Tally {
    /// Whether something other than a prompt can set the subject off.
    has_listeners: bool,
    is_stimulated: bool,
    failed: Vec<Check>,
    still_passing: Vec<Check>,
    /// Why the first step that could not be judged could not.
    trouble: Option<String>,
}

impl Tally {
    pub(super) fn new(has_listeners: bool) -> Self {
        let (failed, still_passing) = Default::default();
        Self { has_listeners, is_stimulated: false, failed, still_passing, trouble: None }
    }

    /// A step that `was_cut_off` by this run's own allowance might have passed in its usual time, so it shows nothing.
    pub(super) fn count(&mut self, step: &Step, result: &StepResult, was_cut_off: bool) {
        if result.section == Section::Teardown {
            return;
        }
        let is_first = !self.is_stimulated && self.is_stimulus(step);
        if is_first {
            *self = Self { is_stimulated: true, ..Self::new(self.has_listeners) };
        }
        let only_directs = matches!(
            step.action,
            Action::Settle | Action::Service { .. } | Action::Clock(_) | Action::Fault(_)
        );
        let check = Check { name: result.to_string(), line: result.line };
        match result.status {
            Status::Pass if has_expectation(step) || (!is_first && only_looks(step)) => {
                self.still_passing.push(check);
            }
            Status::Fail if !only_directs && !was_cut_off => self.failed.push(check),
            Status::Fail | Status::Error => {
                self.trouble = self.trouble.take().or_else(|| result.message.clone());
            }
            Status::Pass | Status::Skip | Status::Na => {}
        }
    }

    fn is_stimulus(&self, step: &Step) -> bool {
        match &step.action {
            Action::Prompt(_) => true,
            Action::Api(_) => self.has_listeners && !only_looks(step),
            Action::Run(_)
            | Action::Tool(_)
            | Action::Workflow(_)
            | Action::Deliver(_)
            | Action::Redeliver { .. }
            | Action::Service { .. }
            | Action::Clock(_) => self.has_listeners,
            _ => false,
        }
    }

    /// `cut_short` is what kept the run from playing all its steps, if anything did.
    pub(super) fn verdict(&self, cut_short: Option<&Failure>) -> Control {
        let trouble = cut_short.map(Failure::to_string).or_else(|| self.trouble.clone());
        let (status, reason) = match (self.failed.len(), trouble) {
            (0, Some(trouble)) => {
                (Status::Error, format!("the control run could not be judged: {trouble}"))
            }
            (0, None) => (
                Status::Fail,
                "this case tests nothing: no check of an effect fails when the agent and the services do nothing"
                    .to_owned(),
            ),
            (failed, _) => (
                Status::Pass,
                format!("{} failed when the agent and the services did nothing", counted(failed, "check")),
            ),
        };
        let (failing, still_passing) = (self.failed.clone(), self.still_passing.clone());
        Control { failing, still_passing, ..Control::new(status, reason) }
    }
}

fn has_expectation(step: &Step) -> bool {
    let expect = &step.expect;
    expect.exit.is_some()
        || expect.status.is_some()
        || expect.exists.is_some()
        || !(expect.output.is_empty() && expect.stderr.is_empty() && expect.judge.is_empty())
}

/// Whether the step is a check even with no `expect`. A command may be.
fn only_looks(step: &Step) -> bool {
    match &step.action {
        Action::File(_) | Action::Run(_) => true,
        Action::Api(api) => {
            let request = api.request.value.to_string().to_ascii_uppercase();
            request.trim_start().strip_prefix("GET ").is_some_and(|it| !it.contains("HTTP://"))
        }
        _ => false,
    }
}

/// The services that get an understudy. One that serves the agent's tools or the judge is a means of the test:
/// without it every check would fail, and that would say nothing.
pub(super) fn subjects(case: &Case, variables: &Variables) -> Vec<String> {
    let servers = case.mcp.iter().filter_map(|server| match &server.source {
        McpSource::Url { url, .. } => Some(url),
        McpSource::Command { .. } => None,
    });
    let means: Vec<String> = servers
        .chain(case.judge.iter().map(|judge| &judge.url))
        .filter_map(|url| url.render(variables).ok()?.parse::<Uri>().ok())
        .filter(is_loopback)
        .filter_map(|url| Some(url.port_u16()?.to_string()))
        .collect();
    let is_subject = |name: &String| {
        let port = variables.get(&given_name(name, "PORT")).map(as_text).unwrap_or_default();
        !means.iter().any(|used| *used == port)
    };
    case.services.iter().map(|service| service.name.clone()).filter(is_subject).collect()
}
