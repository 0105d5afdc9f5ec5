//! The workflow commands that put failures beside their lines under GitHub Actions.

use std::path::{self, Path};

use soundstage_core::conclusion::Verdict;
use soundstage_core::escape::{Level, annotation};
use soundstage_core::event::StepFailure;
use soundstage_core::text::shorten;

use crate::scorecard::{CaseResult, Scorecard};
use crate::words;

/// GitHub shows no more of each level from one step.
const MOST: usize = 10;
const LONGEST: usize = 4000;

/// Files are named from `root`, the checkout, if they are in it.
pub(crate) fn annotations(scorecard: &Scorecard, root: Option<&Path>) -> Vec<String> {
    let missing = words::missing_shards(scorecard);
    let missing = missing.map(|text| annotation(Level::Error, None, "Soundstage", &text));
    let cases = scorecard.cases.iter();
    let wrong = cases.clone().filter(|case| case.status.went_wrong());
    let flaky = cases.filter(|case| case.flaky && !case.status.went_wrong());
    let errors = missing.into_iter().chain(wrong.map(|case| about(case, Level::Error, root)));
    errors
        .take(MOST)
        .chain(flaky.take(MOST).map(|case| about(case, Level::Warning, root)))
        .collect()
}

fn about(case: &CaseResult, level: Level, root: Option<&Path>) -> String {
    let failure = cause(case);
    let file = failure.and_then(|it| it.file.as_deref()).unwrap_or(&case.labels.file);
    let whole = path::absolute(file).unwrap_or_default();
    let file = root.and_then(|root| whole.strip_prefix(root).ok()).unwrap_or(file);
    let word = if level == Level::Warning { "FLAKY" } else { words::status(case.status) };
    annotation(
        level,
        Some((&file.to_string_lossy(), failure.and_then(|failure| failure.line))),
        &format!("{word}: {}", shorten(&case.labels.name, 200)),
        &shorten(&words::account(case), LONGEST),
    )
}

/// The first failed step of an attempt, or else the invariant that a disturbance broke.
fn cause(case: &CaseResult) -> Option<&StepFailure> {
    let broken = words::unsurvived(case).filter(|run| run.found.verdict == Verdict::Broke);
    let invariants = broken.filter_map(|run| {
        run.attempt.as_ref()?.steps.iter().find(|step| step.message == run.found.reason)
    });
    let steps = case.attempts.iter().flat_map(|attempt| &attempt.steps);
    steps.chain(invariants).find_map(|step| step.failure.as_ref())
}
