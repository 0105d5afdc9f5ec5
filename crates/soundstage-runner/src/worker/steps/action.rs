//! Hands a step to the code for its action.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use soundstage_core::failure::{Failure, Kind};
use soundstage_core::variables::Variables;
use soundstage_scenario::{Action, StatusPattern, Step};

use super::{api, control, file, prompt, record, run, tool, turns, webhook, workflow};
use crate::worker::judge::Output;
use crate::worker::scope::{Deadline, Scope};
use crate::worker::settle::settle;
use crate::worker::stage::{Stage, cannot};
use crate::worker::unchanged::Snapshot;

/// The most bytes of an output that can be judged.
pub(super) const LARGEST_OUTPUT: u64 = 64 << 20;

/// One try of one step.
pub(crate) struct Context<'a> {
    pub(crate) step: &'a Step,
    pub(crate) scope: &'a Scope,
    pub(crate) variables: &'a Variables,
    pub(crate) deadline: &'a Deadline,
    /// An empty folder.
    pub(crate) evidence: &'a Path,
    /// What `unchanged` found before the first try, so that a later one cannot start from altered files.
    pub(crate) before: &'a OnceCell<Snapshot>,
}

/// Each action checks the one expectation that is its own: `exit`, `status` or `exists`.
pub(crate) async fn perform(stage: &mut Stage, context: &Context<'_>) -> Result<Output, Failure> {
    let nothing = |()| Output::new("the output", String::new());
    match &context.step.action {
        Action::Run(run) => run::perform(run, stage, context).await,
        Action::Prompt(prompt) => prompt::perform(prompt, stage, context).await,
        Action::Transcript(turns) => turns::transcript(*turns, stage, context),
        Action::Usage(turns) => turns::usage(*turns, stage),
        Action::Calls { since } => record::calls(since.as_ref(), stage, context),
        Action::Tool(call) => tool::perform(call, stage, context).await,
        Action::Api(api) => api::perform(api, stage, context).await,
        Action::File(file) => file::perform(file, stage, context).await,
        Action::Audit { since } => record::audit(since.as_ref(), stage, context).await,
        Action::Deliveries { since } => record::deliveries(since.as_ref(), stage, context).await,
        Action::Deliver(deliver) => webhook::deliver(deliver, stage, context).await,
        Action::Redeliver { event } => webhook::redeliver(event.as_ref(), stage, context).await,
        Action::Workflow(dispatch) => workflow::perform(dispatch, stage, context).await,
        Action::Settle => settle(stage, context.deadline).await.map(nothing),
        Action::Service { order, name } => {
            control::service(*order, name, stage, context).await.map(nothing)
        }
        Action::Clock(by) => control::clock(by, stage, context).map(nothing),
        Action::Fault(fault) => control::fault(&fault.value, stage, context).map(nothing),
        Action::Phase(_) => Err(Failure::setup("a phase has no output")),
    }
}

impl Context<'_> {
    /// Whether anything looks at the step's output.
    pub(super) fn judges_output(&self) -> bool {
        !self.step.expect.output.is_empty()
            || self.step.expect.judge.iter().any(|criterion| !criterion.of_stderr)
            || !self.step.capture.is_empty()
            || self.step.show.is_some()
    }

    pub(super) fn judges_stderr(&self) -> bool {
        let expect = &self.step.expect;
        !expect.stderr.is_empty() || expect.judge.iter().any(|criterion| criterion.of_stderr)
    }

    pub(super) fn save(&self, name: &str, text: &str) -> Result<(), Failure> {
        fs::write(self.evidence.join(name), text).map_err(cannot("write the evidence"))
    }

    /// Checks `status`, which by default is any 2xx.
    pub(super) fn check_status(
        &self,
        status: u16,
        sender: &str,
        body: &str,
    ) -> Result<(), Failure> {
        let setting = self.step.expect.status.as_ref();
        let wanted = setting
            .map(|status| status.resolve(self.variables))
            .transpose()?
            .unwrap_or(StatusPattern::Class(2));
        if wanted.matches(status) {
            return Ok(());
        }
        let failure =
            Failure::assertion(format!("expected status {wanted}, but {sender} answered {status}"));
        Err(failure.at(setting.map_or(&self.step.at, |status| &status.text.at)).seen(body))
    }

    /// Checks `exit`. `ended` reads like "the command exited with code 1".
    pub(super) fn check_exit(
        &self,
        code: i32,
        ended: &str,
        last_words: impl FnOnce() -> String,
    ) -> Result<(), Failure> {
        let setting = self.step.expect.exit.as_ref();
        let wanted =
            setting.map(|exit| exit.resolve(self.variables)).transpose()?.unwrap_or_default();
        if code == i32::from(wanted) {
            return Ok(());
        }
        let (kind, note) = if code == 127 {
            (Kind::NotFound, " (no such command)")
        } else {
            (Kind::Assertion, "")
        };
        let failure = Failure::new(kind, format!("expected exit code {wanted}, but {ended}{note}"))
            .seen(&last_words());
        Err(failure.at(setting.map_or(&self.step.at, |exit| &exit.text.at)))
    }
}

/// A file's text, if it is small enough to judge.
pub(super) fn read_output(file: &Path, subject: &str) -> Result<String, Failure> {
    let unreadable = |error| Failure::setup(format!("cannot read {subject}: {error}"));
    if fs::metadata(file).map_err(unreadable)?.len() > LARGEST_OUTPUT {
        return Err(Failure::setup(format!(
            "{subject} is too long to judge: the limit is {} MB",
            LARGEST_OUTPUT >> 20
        )));
    }
    Ok(String::from_utf8_lossy(&fs::read(file).map_err(unreadable)?).into_owned())
}
