//! Holds a step's output against its expectations, and takes its captures.

use soundstage_core::capture::capture_all;
use soundstage_core::failure::Failure;
use soundstage_core::variables::Variables;
use soundstage_scenario::Step;

use super::scope::Deadline;
use super::stage::cannot;

/// What a step yields.
#[derive(Debug)]
pub(super) struct Output {
    /// What a failure calls the text, such as "the response".
    pub(super) subject: &'static str,
    pub(super) text: String,
    pub(super) stderr: String,
}

impl Output {
    pub(super) fn new(subject: &'static str, text: String) -> Self {
        Self { subject, text, stderr: String::new() }
    }
}

/// Returns the captured variables.
pub(super) async fn judge(
    step: &Step,
    output: Output,
    variables: Variables,
    deadline: &Deadline,
) -> Result<Variables, Failure> {
    let (expect, captures) = (step.expect.clone(), step.capture.clone());
    if expect.output.is_empty() && expect.stderr.is_empty() && captures.is_empty() {
        return Ok(Variables::default());
    }
    // On a thread of its own, since a jq program can run for ever.
    let judging = tokio::task::spawn_blocking(move || {
        expect
            .output
            .iter()
            .try_for_each(|matcher| matcher.check(output.subject, &output.text, &variables))?;
        expect
            .stderr
            .iter()
            .try_for_each(|matcher| matcher.check("stderr", &output.stderr, &variables))?;
        capture_all(&captures, &output.text, &variables)
    });
    deadline
        .bound(judging, "checking the expectations")
        .await?
        .map_err(cannot("check the expectations"))?
}
