//! vscode-autotest's `results.json`. Each step of the plan is a test.

use serde::Deserialize;

use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    plan_name: String,
    results: Vec<Step>,
    summary: Option<Summary>,
    crashed: Option<bool>,
    crash_reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    step_id: String,
    status: StepStatus,
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum StepStatus {
    Pass,
    Fail,
    Skip,
    Error,
}

#[derive(Deserialize)]
struct Summary {
    total: Option<usize>,
}

pub(super) fn read(text: &str) -> serde_json::Result<Report> {
    let results: Results = serde_json::from_str(text)?;
    let mut report = Report::default();
    // Later steps still run after one has thrown, in an editor that is not as the plan meant it.
    let mut thrown_in = None;
    for step in &results.results {
        let reason = step.reason.as_deref().unwrap_or("the step gave no reason");
        let status = match (&step.status, thrown_in) {
            (StepStatus::Pass, _) => Status::Pass,
            (StepStatus::Skip, _) => Status::Skip,
            (StepStatus::Fail, None) => Status::Red(Red::new(RedKind::Assertion, reason)),
            (StepStatus::Fail, Some(earlier)) => Status::Red(Red::new(
                RedKind::Setup,
                format!("after the error in `{earlier}`: {reason}"),
            )),
            (StepStatus::Error, _) => {
                thrown_in.get_or_insert(&step.step_id);
                Status::Red(Red::new(RedKind::TestError, reason))
            }
        };
        let id = format!("{} > {}", results.plan_name, step.step_id);
        report.tests.push(TestResult { id, file: None, status });
    }
    let found = report.tests.len();
    if results.crashed == Some(true) {
        let reason = results.crash_reason.unwrap_or_else(|| "the editor crashed".to_owned());
        report.troubles.push(Trouble::of_run(RedKind::Crash, reason));
    } else if let Some(total) =
        results.summary.and_then(|summary| summary.total).filter(|total| *total > found)
    {
        let message = format!("the summary counts {total} steps, and {found} are reported");
        report.troubles.push(Trouble::of_run(RedKind::Crash, message));
    }
    Ok(report)
}
