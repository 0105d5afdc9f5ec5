//! Soundstage's own `scorecard.json`. Each case is a test.

use serde::Deserialize;
use serde::de::Error;
use soundstage_core::event::Status as Ended;
use soundstage_core::failure::Kind;

use super::origin::Origin;
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};

#[derive(Deserialize)]
struct Scorecard {
    format: u32,
    interrupted: Option<String>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    file: Option<String>,
    status: Ended,
    reason: Option<String>,
    #[serde(default)]
    attempts: Vec<Attempt>,
}

#[derive(Deserialize)]
struct Attempt {
    status: Ended,
    #[serde(default)]
    steps: Vec<Step>,
}

#[derive(Deserialize)]
struct Step {
    status: Ended,
    kind: Option<Kind>,
    message: Option<String>,
}

/// Each test's file is its scenario, as the run was given it.
pub(crate) fn read(text: &str, origin: Option<&Origin<'_>>) -> serde_json::Result<Report> {
    let scorecard: Scorecard = serde_json::from_str(text)?;
    if scorecard.format != 1 {
        return Err(Error::custom(format!(
            "its format is {}, and only 1 is known",
            scorecard.format
        )));
    }
    let tests = scorecard.cases.into_iter().map(|case| TestResult {
        id: origin.map_or_else(|| case.id.clone(), |origin| origin.unrooted(&case.id)),
        status: case.status(),
        file: case.file,
    });
    let interrupted = scorecard.interrupted.map(|signal| {
        Trouble::of_run(RedKind::Crash, format!("the run was interrupted by {signal}"))
    });
    Ok(Report { tests: tests.collect(), troubles: interrupted.into_iter().collect() })
}

impl Case {
    fn status(&self) -> Status {
        let reason = self.reason.as_deref().unwrap_or("the case did not pass");
        let reds = self.attempts.iter().filter_map(|attempt| attempt.red(reason));
        // One attempt that shows no bug spoils the rest.
        let red = reds.min_by_key(|red| red.kind.is_true_red());
        let passed_once = self.attempts.iter().any(|attempt| attempt.status == Ended::Pass);
        match (self.status, red) {
            (Ended::Skip | Ended::Na, _) => Status::Skip,
            (Ended::Pass, None) => Status::Pass,
            (Ended::Pass, Some(red)) => Status::Flaky(red),
            (Ended::Fail, Some(red)) if passed_once => Status::Flaky(red),
            (Ended::Fail, Some(red)) => Status::Red(red),
            (Ended::Fail, None) | (Ended::Error, _) => {
                Status::Red(Red::new(RedKind::Setup, reason))
            }
        }
    }
}

impl Attempt {
    /// The first step that went wrong decides: what fails after it may only follow from it.
    fn red(&self, reason: &str) -> Option<Red> {
        let step = self.steps.iter().find(|step| matches!(step.status, Ended::Fail | Ended::Error));
        let kind = match (self.status, step.and_then(|step| step.kind)) {
            (Ended::Pass | Ended::Skip | Ended::Na, _) => return None,
            (Ended::Fail, Some(Kind::Assertion)) => RedKind::Assertion,
            (_, Some(Kind::Timeout)) => RedKind::Timeout,
            _ => RedKind::Setup,
        };
        Some(Red::new(kind, step.and_then(|step| step.message.as_deref()).unwrap_or(reason)))
    }
}
