//! The kinds of Rust's test failures, from what the test printed.

use std::sync::LazyLock;

use regex::Regex;

use super::origin::{Owner, pattern};
use crate::results::{Red, RedKind};

/// A place in the source, as a panic or a backtrace gives it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Spot<'a> {
    pub(crate) file: &'a str,
    pub(crate) line: usize,
    pub(crate) column: usize,
    /// The function's path. Only a backtrace has it.
    pub(crate) function: Option<&'a str>,
}

/// What is at a [`Spot`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Site {
    /// In a test, a macro that is there to fail it: `assert!`, `panic!` and their kin.
    Check,
    Code(Owner),
    /// A file that holds both tests and product code, with no source at hand.
    Unknown,
}

static PANIC: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*thread '.*'(?: \(\d+\))? panicked at (.+):(\d+):(\d+):\r?$")
});
static FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*\d+: +(?:0x\w+ - )?(.+?)\r?\n\s+at (.+):(\d+):(\d+)\r?$"));

pub(crate) fn has_panic(output: &str) -> bool {
    PANIC.is_match(output) || output.contains("test did not panic as expected")
}

/// Why a test that printed `output` failed.
pub(crate) fn red(output: &str, site: &dyn Fn(Spot<'_>) -> Site) -> Red {
    let red = |kind, message: &str| Red {
        kind,
        message: message.trim().to_owned(),
        detail: output.trim().to_owned(),
    };
    let line_with = |text: &str| output.lines().find(|line| line.contains(text));
    if let Some(line) = line_with("test did not panic as expected") {
        return red(RedKind::Assertion, line.trim_start_matches("note: "));
    }
    let panics: Vec<_> = PANIC.captures_iter(output).collect();
    let mut end = output.len();
    for (index, panic) in panics.iter().enumerate().rev() {
        let whole = panic.get_match();
        let text = &output[whole.end()..end];
        end = whole.start();
        // The test returned an error, after a panic that something caught.
        if text.split_once("\nnote: ").is_some_and(|(_, after)| after.contains("\nError: ")) {
            break;
        }
        let is_said =
            |line: &&str| !line.starts_with("stack backtrace:") && !line.starts_with("note: ");
        let message =
            text.trim_start().lines().take_while(is_said).take(8).collect::<Vec<_>>().join("\n");
        // Joining a thread only repeats that thread's panic.
        if index > 0 && (message.contains("Any { .. }") || message.contains("JoinError::Panic")) {
            continue;
        }
        let number = |found: &regex::Captures<'_>, group: usize| found[group].parse().unwrap_or(0);
        let (line, column) = (number(panic, 2), number(panic, 3));
        let at = site(Spot { file: &panic[1], line, column, function: None });
        // A panic in a library, or one that `#[track_caller]` moved, belongs to the nearest frame of the project.
        let nearest = FRAME
            .captures_iter(text)
            .map(|frame| {
                let (line, column) = (number(&frame, 3), number(&frame, 4));
                site(Spot { file: &frame[2], line, column, function: Some(&frame[1]) })
            })
            .find(|site| *site != Site::Code(Owner::Foreign));
        let kind = match (at, nearest) {
            (Site::Code(Owner::Product), _) => RedKind::Exception,
            _ if message.starts_with("assertion ") => RedKind::Assertion,
            (Site::Check, _) | (Site::Code(Owner::Foreign), Some(Site::Check)) => {
                RedKind::Assertion
            }
            (_, Some(Site::Code(Owner::Product))) => RedKind::Exception,
            _ => RedKind::TestError,
        };
        return red(kind, &message);
    }
    match output.lines().rfind(|line| line.starts_with("Error: ")) {
        Some(line) => red(RedKind::TestError, line),
        None => red(RedKind::Crash, "the test failed with no panic and no error"),
    }
}
