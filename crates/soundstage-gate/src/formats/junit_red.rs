//! The kind of a JUnit failure, from its type, its message and the stack in its text.

use std::sync::LazyLock;

use regex::Regex;

use super::junit_xml::{Case, Note};
use super::origin::{Owner, pattern};
use super::places::Places;
use super::python_error::Exception;
use super::rust_panic::{self, Site, Spot};
use super::thrown::{Thrown, plain};
use crate::results::{Red, RedKind};

static SCRIPT_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\s*(at|❯) .*(\.[cm]?[jt]sx?|node:\S+):\d+:\d+"));
static VITEST_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^ *❯ (?:([^/\\\n]*) )?(\S+:\d+:\d+)$"));
static JVM_FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*at (?:\S*/)?(\S+)\((\w+)\.(?:java|kt|scala|groovy)(?::\d+)?\)")
});
static JVM_FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(javax?|jdk|sun|kotlin|scala|junit|org\.(junit|testng|assertj|hamcrest|mockito))\.")
});
static ASSERTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)assert|comparisonfailure|multiplefailures|expectation|\bexpect[(.]")
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"Cannot find (module|package)|Failed to (load url|resolve import)",
        r"|ImportError|ModuleNotFoundError|NoClassDefFoundError|ClassNotFoundException",
    ))
});
static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"is not (a function|a constructor|defined)|does not provide an export",
        r"|NoSuch(Method|Field)|AttributeError|NameError|unexpected keyword argument",
    ))
});
static TIMEOUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)timed out (in|after)|exceeded timeout|test ?timeout|TestTimedOut")
});
static NAMED_ERROR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(Error|Exception)\b"));

pub(super) fn red(case: &Case, note: &Note, places: &Places<'_>) -> Red {
    let output = plain(&case.output());
    let is_nextest = note.class.starts_with("test failure");
    let trace =
        if is_nextest && rust_panic::has_panic(&output) { output } else { plain(&note.text) };
    let message = plain(&note.message);
    let in_hook = message.starts_with("failed on setup")
        || message.starts_with("failed on teardown")
        || matches!(note.class.as_str(), "hookFailed" | "cancelledByParent" | "subtestsFailed");
    let kind = if in_hook {
        RedKind::Setup
    } else if matches!(note.class.as_str(), "test timeout" | "testTimeoutFailure") {
        RedKind::Timeout
    } else if note.class.starts_with("test abort") || note.class == "execution failure" {
        RedKind::Crash
    } else if is_nextest || rust_panic::has_panic(&trace) {
        return rust_panic::red(&trace, &|spot| rust_site(spot, places));
    } else if message.starts_with("[XPASS") || trace.starts_with("[XPASS") {
        RedKind::TestError
    } else if let Some(mut exception) = Exception::from_text(&trace) {
        exception.take_headline(first_line(&message));
        exception.kind(places)
    } else if SCRIPT_FRAME.is_match(&trace) {
        return script_error(note, &message, &trace).in_test(places.origin);
    } else {
        by_words(note, &message, &trace)
    };
    let said = [&message, &trace, &note.class].into_iter().find(|text| !text.trim().is_empty());
    let lines = said.map_or("failed", |text| text.trim()).lines();
    let lines = lines.take_while(|line| !line.trim_start().starts_with("at ")).take(8);
    Red { kind, message: lines.collect::<Vec<_>>().join("\n"), detail: trace.trim().to_owned() }
}

fn first_line(text: &str) -> &str {
    text.trim().lines().next().unwrap_or_default()
}

fn rust_site(spot: Spot<'_>, places: &Places<'_>) -> Site {
    match (places.of(spot.file), spot.function) {
        (Owner::Product, None) => Site::Unknown,
        (Owner::Product, Some(function)) if function.contains("test") => Site::Code(Owner::Test),
        (owner, _) => Site::Code(owner),
    }
}

fn script_error(note: &Note, message: &str, trace: &str) -> Thrown {
    // node:test wraps the test's error in one of its own.
    let cause = trace.split_once("cause: ").filter(|_| note.class == "testCodeFailure");
    let trace = cause.map_or(trace, |(_, cause)| cause);
    let stack = VITEST_FRAME.replace_all(trace, "    at $1 ($2)").into_owned();
    let mut thrown = Thrown::printed_in(&stack).unwrap_or_default();
    let lines = stack.trim().lines().take_while(|line| !line.trim_start().starts_with("at "));
    let said = lines.collect::<Vec<_>>().join("\n");
    // jest's failed matchers are plain errors.
    if thrown.message.starts_with("expect(") || thrown.message.starts_with("expect.") {
        thrown.name = "AssertionError".to_owned();
    }
    thrown.message =
        if message.is_empty() { said.trim_start_matches("Error: ") } else { message }.to_owned();
    Thrown { stack, ..thrown }
}

/// For the JVM's stacks, where the innermost frame is first, and for a failure with no stack.
fn by_words(note: &Note, message: &str, trace: &str) -> RedKind {
    let heads = [note.class.as_str(), first_line(message), first_line(trace)];
    let says = |words: &Regex| heads.iter().any(|head| words.is_match(head));
    let own = || JVM_FRAME.captures_iter(trace).filter(|frame| !JVM_FOREIGN.is_match(&frame[1]));
    let is_test =
        |file: &str| file.contains("Test") || file.ends_with("IT") || file.ends_with("Spec");
    let in_product = own().next().map(|frame| !is_test(&frame[2]));
    if says(&IMPORT) {
        RedKind::Import
    } else if trace.contains(".invokeBeforeEachMethods")
        || trace.contains(".invokeAfterEachMethods")
        || own().any(|frame| frame[1].ends_with(".setUp") || frame[1].ends_with(".tearDown"))
    {
        RedKind::Setup
    } else if says(&SYMBOL) {
        RedKind::Symbol
    } else if says(&TIMEOUT) {
        RedKind::Timeout
    } else if says(&ASSERTION) {
        RedKind::Assertion
    } else if in_product == Some(true) {
        RedKind::Exception
    } else if in_product.is_some()
        || says(&NAMED_ERROR)
        || !note.tag.to_lowercase().ends_with("failure")
    {
        RedKind::TestError
    } else {
        // With nothing else to go by, JUnit's own meaning holds: a failure is a failed check.
        RedKind::Assertion
    }
}
