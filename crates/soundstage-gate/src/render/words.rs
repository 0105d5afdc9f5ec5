//! What every rendering says, and in which words.

use std::borrow::Cow;

use soundstage_core::escape::one_line;
use soundstage_core::text::{counted, shorten};

use crate::outcome::{Comparison, Finding, Outcome, Role, Seen, Taken, Verdict};
use crate::results::{Red, RedKind};

/// How many tests, or files, are listed. `--json` has them all.
const MOST_LISTED: usize = 30;
const MOST_LINES: usize = 12;
const LONGEST_LINE: usize = 240;

pub(super) const CAVEAT: &str = "This shows that the test tells base from head. Read the red message to judge whether it is the reported bug.";

pub(super) fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::NotApplicable => "NOT_APPLICABLE",
        Verdict::Proven => "PROVEN",
        Verdict::NotReproduced => "NOT_REPRODUCED",
        Verdict::Inconclusive => "INCONCLUSIVE",
        Verdict::NotFixed => "NOT_FIXED",
    }
}

pub(super) fn seen(seen: Seen) -> &'static str {
    match seen {
        Seen::Pass => "pass",
        Seen::Fail => "fail",
        Seen::Flaky => "flaky",
        Seen::Skip => "skip",
        Seen::Missing => "missing",
    }
}

pub(super) fn role(role: Role) -> &'static str {
    match role {
        Role::Proves => "proof",
        Role::StillRed => "still red",
        Role::Broken => "broken",
        Role::Doubtful => "in doubt",
        Role::Listed | Role::Quiet => "not counted",
    }
}

fn kind(kind: RedKind) -> &'static str {
    match kind {
        RedKind::Assertion => "assertion",
        RedKind::Exception => "exception",
        RedKind::Build => "build error",
        RedKind::Import => "import error",
        RedKind::Symbol => "missing symbol",
        RedKind::TestError => "error in the test",
        RedKind::Setup => "set-up error",
        RedKind::Timeout => "timeout",
        RedKind::Crash => "crash",
    }
}

/// The tests worth a row, the weightiest first, and a sentence on the rest if there are any.
pub(super) fn rows(outcome: &Outcome) -> (Vec<&Finding>, Option<String>) {
    let mut rows: Vec<&Finding> =
        outcome.tests.iter().filter(|test| test.role != Role::Quiet).collect();
    rows.sort_by_key(|test| match test.role {
        Role::StillRed | Role::Broken => 0,
        Role::Doubtful => 1,
        Role::Proves => 2,
        Role::Listed | Role::Quiet => 3,
    });
    let quiet = outcome.tests.len() - rows.len();
    let cut = rows.drain(rows.len().min(MOST_LISTED)..).count();
    let mut rest = Vec::new();
    if cut > 0 {
        rest.push(format!("{} not shown; --json has every one.", counted(cut, "more row")));
    }
    if quiet > 0 {
        rest.push(format!("{} with no bearing on the verdict.", counted(quiet, "test")));
    }
    (rows, (!rest.is_empty()).then(|| rest.join(" ")))
}

/// For each side on which a test was red, a label such as "assertion on the base", and the start of the message.
pub(super) fn reds(test: &Finding) -> Vec<(String, String)> {
    let entry = |red: &Red, side| (format!("{} on {side}", kind(red.kind)), excerpt(red));
    match (&test.base_red, &test.head_red) {
        (Some(base), Some(head)) if (base.kind, &base.message) == (head.kind, &head.message) => {
            vec![entry(base, "both sides")]
        }
        (base, head) => [(base, "the base"), (head, "the head")]
            .into_iter()
            .filter_map(|(red, side)| red.as_ref().map(|red| entry(red, side)))
            .collect(),
    }
}

fn excerpt(red: &Red) -> String {
    let text = if red.message.trim().is_empty() { &red.detail } else { &red.message };
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut shown: Vec<Cow<'_, str>> = lines
        .by_ref()
        .take(MOST_LINES)
        .map(|line| shorten(line.trim_end(), LONGEST_LINE))
        .collect();
    match lines.count() {
        0 => {}
        more => shown.push(format!("… ({})", counted(more, "more line")).into()),
    }
    shown.join("\n")
}

/// A name from outside, fit for one line.
pub(super) fn name(text: &str) -> String {
    one_line(&shorten(text, LONGEST_LINE))
}

/// What was compared, and how: each label with its lines.
pub(super) fn facts(comparison: &Comparison) -> Vec<(&'static str, Vec<String>)> {
    let short = |commit: &str| commit.chars().take(12).collect::<String>();
    let files = |as_tests: bool| {
        let chosen = comparison
            .files
            .iter()
            .filter(|file| if as_tests { file.taken != Taken::No } else { file.holds_fix });
        let mut lines: Vec<String> = (chosen.clone().take(MOST_LISTED))
            .map(|file| match file.taken {
                Taken::Spliced if as_tests => {
                    format!("{} (its inline tests only)", name(&file.path))
                }
                Taken::Spliced => format!("{} (all but its inline tests)", name(&file.path)),
                Taken::Whole | Taken::No => name(&file.path),
            })
            .collect();
        match chosen.count() - lines.len() {
            0 if lines.is_empty() => lines.push("(none)".into()),
            0 => {}
            more => lines.push(format!("… ({})", counted(more, "more file"))),
        }
        lines
    };
    vec![
        ("Base", vec![short(&comparison.base)]),
        ("Head", vec![comparison.head.as_deref().map_or("the working tree".into(), short)]),
        ("Command", vec![name(&comparison.command.join(" "))]),
        ("Results from", vec![name(&comparison.runner)]),
        ("Taken as tests", files(true)),
        ("Taken as the fix", files(false)),
    ]
    .into_iter()
    .filter(|(_, lines)| lines.iter().any(|line| !line.is_empty()))
    .collect()
}
