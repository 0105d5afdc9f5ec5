//! The text that Rust's test harness prints. Its other formats need a nightly compiler.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::formats::origin::pattern;

static START: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^running (\d+) tests?$"));
static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured")
});
// What a test's child process prints is not captured, and may come before or within the line.
static RESULT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"test (\S+|\S[^\n]*?\(line \d+\))(?: - [a-z ]+?)? +\.\.\. (ok|FAILED|ignored)?")
});
static OUTPUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^---- (.+?)(?: stdout)? ----$"));

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Said<'a> {
    Passed,
    Ignored,
    /// With what it printed.
    Failed(&'a str),
}

/// What one test program printed.
#[derive(Debug)]
pub(super) struct Listing<'a> {
    pub(super) tests: Vec<(&'a str, Said<'a>)>,
    /// It reached its summary, and the summary agrees with the lines above it.
    pub(super) is_whole: bool,
}

pub(super) fn listings(stdout: &str) -> Vec<Listing<'_>> {
    let starts: Vec<_> =
        START.find_iter(stdout).map(|found| found.start()).chain([stdout.len()]).collect();
    starts.windows(2).map(|range| listing(&stdout[range[0]..range[1]])).collect()
}

/// Whether a test program got as far as its summary.
pub(super) fn has_summary(output: &str) -> bool {
    SUMMARY.is_match(output)
}

fn listing(text: &str) -> Listing<'_> {
    let summary = SUMMARY.captures_iter(text).last();
    let text = &text[..summary.as_ref().map_or(text.len(), |summary| summary.get_match().start())];
    let (results, rest) = text.split_once("\nfailures:\n").unwrap_or((text, ""));
    let (printed, names) = rest.rsplit_once("\nfailures:\n").unwrap_or(("", rest));
    let headings: Vec<_> = OUTPUT.captures_iter(printed).collect();
    let ends = headings.iter().skip(1).map(|next| next.get_match().start()).chain([printed.len()]);
    let outputs: HashMap<_, _> = headings
        .iter()
        .zip(ends)
        .map(|(heading, end)| {
            (heading.extract::<1>().1[0], &printed[heading.get_match().end()..end])
        })
        .collect();
    let mut tests = Vec::new();
    for result in RESULT.captures_iter(results) {
        let name = result.get(1).map_or("", |name| name.as_str());
        let word = result.get(2).map(|word| word.as_str());
        let said = if word == Some("FAILED") || names.lines().any(|line| line.trim() == name) {
            Said::Failed(outputs.get(name).copied().unwrap_or_default())
        } else if word == Some("ignored") {
            Said::Ignored
        } else if word.is_some() || summary.is_some() {
            Said::Passed
        } else {
            continue;
        };
        tests.push((name, said));
    }
    let is_whole = summary.is_some_and(|summary| {
        let number = |group: usize| summary[group].parse::<usize>().unwrap_or(0);
        let count = |wanted: Said<'_>| tests.iter().filter(|(_, said)| *said == wanted).count();
        count(Said::Passed) == number(1) + number(4)
            && count(Said::Ignored) == number(3)
            && tests.len() == (1..=4).map(number).sum::<usize>()
    });
    Listing { tests, is_whole }
}
