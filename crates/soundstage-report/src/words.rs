//! The phrases that several renderings share. They may hold a run's text, and each rendering escapes them.

use soundstage_core::conclusion::{Check, Verdict};
use soundstage_core::event::Status;

use crate::scorecard::{CaseResult, Scorecard, SweepRun};

pub(crate) fn status(status: Status) -> &'static str {
    match status {
        Status::Pass => "PASS",
        Status::Fail => "FAIL",
        Status::Error => "ERROR",
        Status::Skip => "SKIP",
        Status::Na => "N/A",
    }
}

pub(crate) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Survived => "survived",
        Verdict::Broke => "broke an invariant",
        Verdict::NotFired => "never fired",
        Verdict::Error => "could not be judged",
    }
}

pub(crate) fn seconds(milliseconds: u64) -> String {
    format!("{:.2}s", milliseconds as f64 / 1000.0)
}

/// Such as "3 passed, 1 failed (1 flaky)".
pub(crate) fn counts(scorecard: &Scorecard) -> String {
    let summary = scorecard.summary();
    let others = [
        (summary.fail, "failed"),
        (summary.error, "errored"),
        (summary.skip, "skipped"),
        (summary.na, "not applicable"),
    ];
    let counts = tally((summary.pass, "passed"), others);
    match scorecard.cases.iter().filter(|case| case.flaky).count() {
        0 => counts,
        flaky => format!("{counts} ({flaky} flaky)"),
    }
}

/// Such as "57 survived, 2 broke an invariant".
pub(crate) fn sweep_counts(runs: &[SweepRun]) -> String {
    let count = |it| (runs.iter().filter(|run| run.found.verdict == it).count(), verdict(it));
    tally(count(Verdict::Survived), [Verdict::Broke, Verdict::NotFired, Verdict::Error].map(count))
}

fn tally<'a>(
    first: (usize, &'a str),
    others: impl IntoIterator<Item = (usize, &'a str)>,
) -> String {
    let shown = [first].into_iter().chain(others.into_iter().filter(|(count, _)| *count > 0));
    shown.map(|(count, word)| format!("{count} {word}")).collect::<Vec<_>>().join(", ")
}

/// A line each for the pass rate, the control run and the sweep, where the case has them.
pub(crate) fn findings(case: &CaseResult) -> Vec<String> {
    let flaky = if case.flaky { "flaky: " } else { "" };
    let mut lines: Vec<String> = case.rate.iter().map(|rate| format!("{flaky}{rate}")).collect();
    if let Some(control) = case.control.as_ref().map(|run| &run.found) {
        lines.push(format!("control: {}", control.reason.as_deref().unwrap_or_default()));
        let listed = |word, check: &Check| format!("{word}: {} (line {})", check.name, check.line);
        lines.extend(control.failing.first().map(|check| listed("first to fail", check)));
        lines.extend(control.still_passing.iter().map(|check| listed("still passes", check)));
    }
    lines.extend(case.sweep.iter().map(|runs| format!("sweep: {}", sweep_counts(runs))));
    lines
}

/// The runs of a case's sweep that somebody should look at.
pub(crate) fn unsurvived(case: &CaseResult) -> impl Iterator<Item = &SweepRun> {
    case.sweep.iter().flatten().filter(|run| run.found.verdict != Verdict::Survived)
}

/// Such as "broke an invariant: call 1 of pulls/create by cody[bot] is refused with a 422".
pub(crate) fn disturbance(run: &SweepRun) -> String {
    format!("{}: {}", verdict(run.found.verdict), run.found.description)
}

/// All that there is to say about a case, as lines of plain text.
pub(crate) fn account(case: &CaseResult) -> String {
    let mut lines: Vec<String> = case.reason.iter().cloned().chain(findings(case)).collect();
    for run in unsurvived(case) {
        lines.extend([disturbance(run), format!("  replay: {}", run.found.replay)]);
    }
    lines.join("\n")
}

pub(crate) fn missing_shards(scorecard: &Scorecard) -> Option<String> {
    let missing = &scorecard.missing_shards;
    (!missing.is_empty()).then(|| format!("Missing shards: {}", missing.join(", ")))
}
