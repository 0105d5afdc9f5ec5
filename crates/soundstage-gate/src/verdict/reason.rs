//! The grounds for a verdict, and how each is put to the user.

use soundstage_core::text::shorten;

use super::evidence::{Evidence, Scope};
use crate::outcome::{Finding, Role};
use crate::results::{Red, RedKind};

/// The most characters of a runner's message that a reason quotes.
const QUOTED: usize = 160;
const SETUP: &str = "Each side is a clean checkout, so `--setup` has to install or generate what git does not hold.";
const RERUN: &str = "Check the run that was to write that report.";

/// What a finding means. Of those with one role, an earlier variant makes the better reason.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Why {
    StillRed,
    Broken,
    BaseTrouble,
    HeadTrouble,
    OnlyExitCode,
    WeakRed,
    AbsentFile(String),
    OverlayBreaksBase,
    Flaky,
    Gone,
    NewlySkipped,
    Ambiguous,
    UnknownOwner,
    UnknownPast,
    NoFix,
    Proves,
    NotThePlans,
    RedByChance,
    RedRemoved,
    Accepted,
    NotOwn,
    Skipped,
    OldFailure,
    OldFlaky,
    Removed,
    Quiet,
}

impl Why {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::StillRed => Role::StillRed,
            Self::Broken => Role::Broken,
            Self::Proves => Role::Proves,
            Self::Quiet => Role::Quiet,
            _ if *self < Self::Proves => Role::Doubtful,
            _ => Role::Listed,
        }
    }

    /// A sentence or two about `test`, and `others` more like it.
    pub(super) fn tell(&self, evidence: &Evidence<'_>, test: &Finding, others: usize) -> String {
        let more = if others == 0 { String::new() } else { format!(" (and {others} more)") };
        let it = format!("`{}`{more}", test.id);
        let (base, head) = (test.base_red.as_ref(), test.head_red.as_ref());
        let place = if test.file.is_none() && test.id == WHOLE_RUN { "The run" } else { &it };
        let mend = |red| mend(evidence, red);
        match self {
            Self::StillRed => format!("{it} is red on the head{}", quote(head)),
            Self::Broken if test.id == WHOLE_RUN => {
                format!("The tests ran on the base, but not on the head{}", quote(head))
            }
            Self::Broken => format!("The change breaks {it}{}", quote(head)),
            Self::BaseTrouble if head.is_none() => {
                format!("{place} failed on the base with {}{} {}", sort(base), quote(base), mend(base))
            }
            Self::BaseTrouble | Self::HeadTrouble => {
                let sides = if base.is_some() { "both sides, on the head" } else { "the head" };
                let astray = evidence.test_folder.map(|folder| format!(
                    "The command ran in {folder}, where the project's code may be out of reach. \
                     Run the gate from the project's own folder."
                ));
                let mend = match head.map(|red| red.kind) {
                    Some(RedKind::Timeout) => mend(head),
                    _ if matches!(evidence.scope, Scope::Reports) => RERUN,
                    Some(RedKind::Import) => astray.as_deref().unwrap_or(SETUP),
                    _ => SETUP,
                };
                format!("{place} failed on {sides} with {}{} {mend}", sort(head), quote(head))
            }
            Self::OnlyExitCode if head.is_some() => format!(
                "The command fails on the head{} It gave no results for single tests; if it did not get as \
                 far as those, see its logs. {SETUP}",
                quote(head)
            ),
            Self::OnlyExitCode => "The command gave only an exit code, which does not tell a failed test from a \
                broken run. Have it print TAP, name its report with `--report`, or pass `--accept exit-code`."
                .to_owned(),
            Self::WeakRed => {
                format!("{it} is red on the base only by {}{} {}", sort(base), quote(base), mend(base))
            }
            Self::AbsentFile(path) => format!(
                "{it} is red on the base for want of {path}. Name that file with `--tests` if it is a \
                 fixture, or with `--not-tests` if it is part of the product."
            ),
            Self::OverlayBreaksBase => format!(
                "The files taken as tests break the base by themselves: {it} was green without them{} \
                 Name the product's files with `--not-tests`, or the reproduction with `--repro`.",
                quote(base)
            ),
            Self::Flaky => format!("{it} is flaky: its runs on one side disagree. Make it steady."),
            Self::Gone => format!(
                "{it} is a test of the base that is gone on the head. If that is meant, pass `--accept removed-tests`."
            ),
            Self::NewlySkipped => format!(
                "{it} ran on the base, and is skipped on the head. If that is meant, pass `--accept removed-tests`."
            ),
            Self::NotThePlans => format!(
                "{it} goes from red to green, but nothing shows that it is a test of this plan. Have the command \
                 run the plan alone, by passing `{{plan}}` or by reading `$PLAN`."
            ),
            Self::RedByChance => format!(
                "{it} is red on the base with the change's tests, but passed on the base as it was, and the change \
                 edits neither it nor anything that it reads. It is flaky, or another test disturbs it."
            ),
            Self::RedRemoved => format!("{it} is red on the base, but does not run on the head."),
            Self::Ambiguous => format!(
                "Several tests share the id {it}, and their results cannot be matched. Give each its own name."
            ),
            Self::UnknownOwner => format!(
                "{it} goes from red to green, but nothing shows that it is a test of this change. \
                 Give it a name of its own, or name it with `--repro`."
            ),
            Self::UnknownPast => format!(
                "{it} is red on both sides, and the command does not run on the original base to show that \
                 it was red before. Use a command that names no new test, or leave this one out."
            ),
            Self::NoFix => format!(
                "{it} goes from red to green although both sides hold the same files: all of the change was \
                 taken as tests. Name the fix with `--not-tests`."
            ),
            Self::Proves => format!("{it} is red on the base by {}, and green on the head.", sort(base)),
            Self::Accepted => format!(
                "{place} failed on the base with {}, and no test of the change is seen to pass in its place on the head.",
                sort(base)
            ),
            Self::NotOwn => format!(
                "No test of the change is red on the base. {it} goes from red to green, but the change left \
                 it alone; if it is the reproduction, name it with `--repro`."
            ),
            Self::Skipped => format!("No test of the change is red on the base, and {it} is skipped."),
            Self::OldFlaky => format!(
                "No test of the change is red on the base. {it} is flaky, with no edit by the change, and does not count."
            ),
            Self::OldFailure => format!(
                "No test of the change is red on the base. {it} fails with or without the change, and does not count."
            ),
            Self::Removed | Self::Quiet => NONE_RED.to_owned(),
        }
    }
}

/// The id of a finding about no one file.
pub(super) const WHOLE_RUN: &str = "(the run)";
pub(super) const NONE_RED: &str = "The tests ran on the base, and none was red.";

/// Ends a sentence with the first line of what the runner said.
fn quote(red: Option<&Red>) -> String {
    match red.and_then(|red| red.message.lines().map(str::trim).find(|line| !line.is_empty())) {
        Some(line) => format!(": {}.", shorten(line.trim_end_matches(['.', ':']), QUOTED)),
        None => ".".to_owned(),
    }
}

fn sort(red: Option<&Red>) -> &'static str {
    match red.map(|red| red.kind) {
        Some(RedKind::Assertion) => "an assertion",
        Some(RedKind::Exception) => "an exception in product code",
        Some(RedKind::Build) => "a build error",
        Some(RedKind::Import) => "an import error",
        Some(RedKind::Symbol) => "a symbol that is missing there",
        Some(RedKind::TestError) => "an error in the test's own code",
        Some(RedKind::Setup) => "a set-up error",
        Some(RedKind::Timeout) => "a timeout",
        Some(RedKind::Crash) | None => "a crash or no whole report",
    }
}

fn mend(evidence: &Evidence<'_>, red: Option<&Red>) -> &'static str {
    match red.map(|red| red.kind) {
        Some(RedKind::Build) => {
            "Write a test that builds on the base, or pass `--accept build-error` if that error is the bug."
        }
        Some(RedKind::Import) => {
            "Write a test that loads on the base, or pass `--accept import-error` if that error is the bug."
        }
        Some(RedKind::Symbol) => {
            "Test through what the base already has, or pass `--accept missing-symbol` if its lack is the bug."
        }
        Some(RedKind::TestError) => {
            "The test stopped before any check failed. If it tripped over a wrong value from the product, such as \
             a null, a missing key or an `Err` that it unwraps, assert on that value before using it."
        }
        _ if matches!(evidence.scope, Scope::Reports) => RERUN,
        Some(RedKind::Timeout) => {
            "Raise `--timeout`, or have the test fail by an assertion when time is up."
        }
        Some(RedKind::Setup) => SETUP,
        _ => "Have the test fail by an assertion; the base's logs say more.",
    }
}
