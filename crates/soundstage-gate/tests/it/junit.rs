//! JUnit reports, with nothing but their XML to go by.

use std::fs;
use std::process::Command;

use soundstage_gate::Verdict::{Inconclusive, Proven};
use soundstage_gate::{Accept, Finding, Outcome, RedKind, Seen, judge};
use tempfile::TempDir;

use crate::python::{KINDS, KINDS_BASE, KINDS_HEAD, KINDS_TESTS, PYTHON};

const MODULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../.tools/npm/node_modules");

fn judged(base: &str, head: &str) -> Outcome {
    let folder = TempDir::new().expect("a scratch folder");
    let [base, head] = [("base.xml", base), ("head.xml", head)].map(|(name, text)| {
        fs::write(folder.path().join(name), text).expect("the report");
        folder.path().join(name)
    });
    judge(&base, &head, Accept::default()).expect("a verdict")
}

/// What `command` writes to `junit.xml`, in a folder with `files`.
fn report_of(command: &[&str], files: &[(&str, &str)]) -> String {
    let folder = TempDir::new().expect("a scratch folder");
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().expect("a parent")).expect("its folder");
        fs::write(path, text).expect("the file");
    }
    let output = Command::new(command[0])
        .args(&command[1..])
        .current_dir(&folder)
        .env("CARGO_TARGET_DIR", folder.path().join("target"))
        .env("RUST_BACKTRACE", "1")
        .env_remove("NEXTEST_PROFILE")
        .output()
        .expect("the runner");
    let places = ["junit.xml", "target/nextest/default/junit.xml"];
    let report = places.iter().find_map(|name| fs::read_to_string(folder.path().join(name)).ok());
    report.unwrap_or_else(|| panic!("no report: {output:?}"))
}

#[track_caller]
fn found<'a>(outcome: &'a Outcome, text: &str) -> &'a Finding {
    let found = outcome.tests.iter().find(|test| test.id.ends_with(text));
    found.unwrap_or_else(|| panic!("no `{text}` in {outcome:#?}"))
}

#[track_caller]
fn reds_are(report: &str, expected: &[(&str, RedKind)]) {
    let outcome = judged(report, report);
    let kind = |id| found(&outcome, id).base_red.as_ref().map(|red| red.kind);
    let wrong: Vec<_> = expected.iter().filter(|(id, wanted)| kind(id) != Some(*wanted)).collect();
    let kinds: Vec<_> = wrong.iter().map(|(id, _)| kind(id)).collect();
    assert!(wrong.is_empty(), "expected {wrong:?}, found {kinds:?} in {report}");
}

#[test]
fn pytest_in_each_style_of_traceback() {
    let report = |style, product| {
        let command =
            [PYTHON, "-m", "pytest", "--disable-plugin-autoload", "--junitxml=junit.xml", style];
        report_of(&command, &[("calc.py", product), ("test_kinds.py", KINDS_TESTS)])
    };
    for style in ["--tb=auto", "--tb=short", "--tb=native"] {
        reds_are(&report(style, KINDS_BASE), KINDS);
    }
    let unloadable = judged(&report("-q", "import absent"), &report("-q", KINDS_HEAD));
    assert_eq!(unloadable.verdict, Inconclusive);
    assert!(unloadable.reason.contains("import-error"), "{}", unloadable.reason);
}

const PRODUCT_JS: &str = "exports.add = (a, b) => a - b;\nexports.size = (list) => list.length;\n";
const TESTS_JS: &str = "
test('crashes', () => { calc.size(null); });
test('new function', () => { calc.fresh(); });
test('own error', () => { JSON.parse('{'); });
";
const KINDS_JS: &[(&str, RedKind)] = &[
    ("asserts", RedKind::Assertion),
    ("crashes", RedKind::Exception),
    ("new function", RedKind::Symbol),
    ("own error", RedKind::TestError),
];
const EXPECTS: &str = "test('asserts', () => { expect(calc.add(1, 2)).toBe(3); });";

#[test]
fn node_test_with_cases_outside_any_suite() {
    let tests = format!(
        "const {{ test }} = require('node:test'), calc = require('./calc.js');{TESTS_JS}\
         test('asserts', () => {{ require('assert').equal(calc.add(1, 2), 3); }});"
    );
    let command =
        ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=junit.xml"];
    let files =
        [("calc.js", PRODUCT_JS), ("a.test.js", &tests), ("b.test.js", "require('./absent')")];
    let report = report_of(&command, &files);
    reds_are(&report, KINDS_JS);
    let outcome = judged(&report, &report);
    let reds = outcome.tests.iter().filter_map(|test| test.base_red.as_ref());
    assert_eq!(reds.filter(|red| red.kind.is_true_red()).count(), 2, "{outcome:#?}");
}

#[test]
fn vitest_with_a_file_that_does_not_load() {
    let tests = format!("import * as calc from './calc.js';{TESTS_JS}{EXPECTS}");
    let product = PRODUCT_JS.replace("exports.", "export const ");
    let vitest = format!("{MODULES}/.bin/vitest");
    let command = [&vitest, "run", "--globals", "--reporter=junit", "--outputFile=junit.xml"];
    let files =
        [("calc.js", &*product), ("a.test.js", &tests), ("b.test.js", "import './absent.js'")];
    reds_are(&report_of(&command, &files), &[KINDS_JS, &[("b.test.js", RedKind::Import)]].concat());
}

#[test]
fn jest_junit_with_no_types() {
    let tests = format!("const calc = require('./calc.js');{TESTS_JS}{EXPECTS}");
    let command = [&*format!("{MODULES}/.bin/jest"), &format!("--reporters={MODULES}/jest-junit")];
    let files = [("package.json", "{}"), ("calc.js", PRODUCT_JS), ("a.test.js", &tests)];
    reds_are(&report_of(&command, &files), KINDS_JS);
}

#[test]
fn nextest_with_one_type_for_all() {
    let lib = "pub fn divide(a: u32) -> u32 { 1 / a }
        #[cfg(test)] mod tests {
            #[test] fn asserts() { assert_eq!(super::divide(1), 2); }
            #[test] fn crashes() { super::divide(0); }
            #[test] fn unwraps() { \"a\".parse::<u8>().unwrap(); }
            #[test] fn aborts() { std::process::abort(); }
        }";
    let files = [
        ("Cargo.toml", "[package]\nname = 'calc'\nedition = '2024'\n"),
        (".config/nextest.toml", "[profile.default.junit]\npath = 'junit.xml'\n"),
        ("src/lib.rs", lib),
    ];
    reds_are(
        &report_of(&["cargo", "nextest", "run", "--no-fail-fast"], &files),
        &[
            ("asserts", RedKind::Assertion),
            ("crashes", RedKind::Exception),
            ("unwraps", RedKind::TestError),
            ("aborts", RedKind::Crash),
        ],
    );
}

fn suite(inside: &str) -> String {
    format!(
        "<testsuite name='a.CalcTest'><testcase classname='a.CalcTest' name='adds'>{inside}</testcase></testsuite>"
    )
}

#[test]
fn surefire_with_retries() {
    let thrown = |tag: &str, class: &str, frame: &str| {
        format!(
            "<{tag} type='{class}'><![CDATA[{class}\n\tat java.base/java.util.List.of(List.java:1)\n\tat {frame}\n]]></{tag}>"
        )
    };
    let (test, product) = ("a.CalcTest.adds(CalcTest.java:5)", "a.Calc.add(Calc.java:3)");
    let failed = |tag| thrown(tag, "org.opentest4j.AssertionFailedError", test);
    for (inside, kind) in [
        (failed("failure") + &failed("rerunFailure"), RedKind::Assertion),
        (thrown("error", "java.lang.NullPointerException", product), RedKind::Exception),
        (thrown("error", "java.lang.NullPointerException", test), RedKind::TestError),
        (thrown("error", "java.lang.NoSuchMethodError", test), RedKind::Symbol),
        (
            failed("failure") + &thrown("error", "a.Oops", "a.CalcTest.setUp(CalcTest.java:2)"),
            RedKind::Setup,
        ),
    ] {
        reds_are(&suite(&inside), &[("a.CalcTest::adds", kind)]);
    }
    assert_eq!(judged(&suite(&failed("failure")), &suite("")).verdict, Proven);
    let flaky = judged(&suite(&failed("failure")), &suite(&failed("flakyFailure")));
    assert_eq!((flaky.verdict, found(&flaky, "adds").head), (Inconclusive, Seen::Flaky));
}

#[test]
fn a_report_that_is_cut_off_or_empty_proves_nothing() {
    let (red, green) = (suite("<failure message='1 &lt; 2 &#27;'/>"), suite(""));
    assert_eq!(judged(&red, &green).verdict, Proven);
    for (head, why) in [
        (green.trim_end_matches("</testsuite>"), "cut off"),
        (&green[..green.len() - 3], "not whole"),
        ("<testsuites tests='1'/>", "no test"),
        ("<?xml version='1.0'?>", "empty"),
        ("<html/>", "not JUnit"),
    ] {
        let outcome = judged(&red, head);
        assert_eq!(outcome.verdict, Inconclusive);
        assert!(outcome.reason.contains(why), "{why}: {outcome:#?}");
    }
}
