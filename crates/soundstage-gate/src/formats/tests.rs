//! Reports as their producers write them, read through [`read_file`].

use std::fs;

use serde_json::json;

use super::read_file;
use crate::results::{Report, Status};

fn read_bytes(bytes: &[u8]) -> Result<(Report, &'static str), String> {
    let file = tempfile::NamedTempFile::new().expect("a file");
    fs::write(&file, bytes).expect("its text");
    read_file(file.path(), None).map_err(|problem| problem.to_string())
}

/// A line for each test, then one for each trouble.
fn read(text: &str) -> Vec<String> {
    let (report, _) = read_bytes(text.as_bytes()).expect("a report");
    let tests = report.tests.iter().map(|test| match &test.status {
        Status::Red(red) => format!("{}: {:?}", test.id, red.kind),
        Status::Flaky(_) => format!("{}: Flaky", test.id),
        status => format!("{}: {status:?}", test.id),
    });
    let troubles =
        report.troubles.iter().map(|it| format!("{:?}! {}", it.red.kind, it.red.message));
    tests.chain(troubles).collect()
}

#[test]
fn tap_directives_escapes_and_unnamed_tests() {
    let tap = "noise\nTAP version 14\n1..7\nok 1 - a \\# SKIP\nnot ok 2 b # todo later\nok 3 - c # Skipped: why\n\
        not ok 4\nok\nok 6 - d # time=3ms\nnot ok 7 - issue #12\n";
    let expected = [
        "a # SKIP: Pass",
        "b: Skip",
        "c: Skip",
        "(unnamed): Assertion",
        "(unnamed): Pass",
        "d: Pass",
        "issue #12: Assertion",
    ];
    assert_eq!(read(tap), expected);
}

#[test]
fn tap_subtests_and_diagnostics() {
    let tap = "\
# Subtest: outer
    # Subtest: inner
        not ok 1 - deep
          ---
          message: lib.added is not a function
          name: TypeError
          note: |
            ok 9 - only text
            ...
          ...
        1..1
    not ok 1 - inner
    1..1
not ok 1 - outer
ok 2 - buffered {
    1..1
    ok 1 - child
}
not ok 3 - mocha
  TypeError: no value
      at first (/app/lib.js:1:2)
not ok 4 - tape
  ---
    operator: equal
    stack: |-
      Error: should be equal
          at Test.assert (/app/node_modules/tape/lib/test.js:1:2)
  ...
not ok 5 bats
#   `added' failed with status 127
1..5
";
    let expected = [
        "outer > inner > deep: Symbol",
        "outer > inner: Symbol",
        "outer: Symbol",
        "buffered > child: Pass",
        "buffered: Pass",
        "mocha: Exception",
        "tape: Assertion",
        "bats: Symbol",
    ];
    assert_eq!(read(tap), expected);
}

#[test]
fn tap_that_is_not_whole_has_a_trouble() {
    for (tap, fault) in [
        ("ok 1 - a\n", "no plan"),
        ("1..2\nok 1 - a\n", "plans 2 tests and reports 1"),
        ("1..2\nok 1 - a\nok 1 - a\n", "not numbered 1 to 2"),
        ("1..2\nok 1 - a\n    Bail out! no database\nok 2 - b\n", "no database"),
        ("1..1\n    1..2\n    ok 1 - b\nok 1 - a\n", "plans 2"),
        ("1..1\nok 1 - a\n    1..1\n    ok 1 - b\n", "inside a subtest"),
        ("TAP version 13\n1..2\nok 1\nTAP version 13\n1..1\nok 1\nok 2\n", "plans 1"),
        ("1..99999999999999999999999\n", "reports 0"),
    ] {
        let last = read(tap).pop().unwrap_or_default();
        assert!(last.starts_with("Crash!") && last.contains(fault), "{tap}: {last}");
    }
    assert_eq!(read("1..1\nok 1 - a\n1..1\nok 1 - b\n"), ["a: Pass", "b: Pass"]);
    assert!(read("1..0 # SKIP nothing here\n").is_empty());
}

#[test]
fn go_events_that_are_cut_short_or_mixed_with_the_compilers_text() {
    let event =
        |action, test| json!({"Action": action, "Package": "p", "Test": test}).to_string() + "\n";
    let passed = event("run", "TestA/#00") + &event("pass", "TestA/#00");
    assert_eq!(
        read(&passed),
        ["p TestA/: Pass", "Crash! p has no result, so the report was cut short"]
    );
    let failed = passed + r#"{"Action":"fail","Package":"p"}"#;
    assert_eq!(read(&failed)[1], "Setup! p failed outside its tests");
    let old = "# p [p.test]\n./a_test.go:5:2: undefined: Added\nFAIL\tp [build failed]\n";
    assert_eq!(read(old), ["Symbol! ./a_test.go:5:2: undefined: Added"]);
}

#[test]
fn autotest_distrusts_what_follows_an_error() {
    let steps = [("a", "fail"), ("b", "error"), ("c", "fail"), ("d", "pass"), ("e", "skip")];
    let results =
        steps.map(|(id, status)| json!({"stepId": id, "action": "open", "status": status}));
    let report =
        json!({"planName": "p", "results": results, "crashed": true, "crashReason": "gone"});
    let expected = [
        "p > a: Assertion",
        "p > b: TestError",
        "p > c: Setup",
        "p > d: Pass",
        "p > e: Skip",
        "Crash! gone",
    ];
    assert_eq!(read(&report.to_string()), expected);
}

#[test]
fn only_an_assertion_is_true_red_in_a_scorecard() {
    let attempt = |status, kinds: &[&str]| {
        let steps: Vec<_> =
            kinds.iter().map(|kind| json!({"status": "fail", "kind": kind})).collect();
        json!({"status": status, "steps": steps})
    };
    let case = |id, status, attempts| json!({"id": id, "status": status, "attempts": attempts});
    let cases = [
        case("a", "fail", vec![attempt("fail", &["assertion"])]),
        case("b", "fail", vec![attempt("fail", &["timeout", "assertion"])]),
        case("c", "fail", vec![attempt("fail", &["not_found"])]),
        case("d", "error", vec![attempt("error", &["assertion"])]),
        case("e", "pass", vec![attempt("fail", &["assertion"]), attempt("pass", &[])]),
        case("f", "na", vec![]),
    ];
    let scorecard = json!({"format": 1, "interrupted": "SIGINT", "cases": cases});
    let expected = [
        "a: Assertion",
        "b: Timeout",
        "c: Setup",
        "d: Setup",
        "e: Flaky",
        "f: Skip",
        "Crash! the run was interrupted by SIGINT",
    ];
    assert_eq!(read(&scorecard.to_string()), expected);
}

#[test]
fn reads_any_encoding() {
    let text = "\u{FEFF}1..1\r\nok 1 - é\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.as_bytes(), &little, &big, &[text.as_bytes(), b"\xFF\0"].concat()] {
        let (report, format) = read_bytes(bytes).expect("a report");
        assert_eq!((&*report.tests[0].id, report.troubles.len(), format), ("é", 0, "TAP"));
    }
}

#[test]
fn says_what_is_wrong_with_anything_else() {
    for (text, fault) in [
        (" \n", "is empty"),
        ("ok  \texample.com/m\t0.01s\n", "not a test report"),
        (r#"{"tests": []}"#, "not a test report"),
        (r#"{"planName": "p", "resul"#, "not a whole JSON report"),
        (
            r#"{"planName": "p", "results": [{"stepId": "a", "status": "odd"}]}"#,
            "unknown variant `odd`",
        ),
        (r#"{"format": 2, "cases": []}"#, "only 1 is known"),
    ] {
        let error = read_bytes(text.as_bytes()).expect_err(text);
        assert!(error.contains(fault), "{text}: {error}");
    }
}

#[test]
fn a_tap_test_whose_name_looks_like_a_path_counts() {
    let report = super::tap::read("1..1\nok 1 - /api/posts\n", None).expect("TAP");
    assert_eq!(report.tests.len(), 1);
}
