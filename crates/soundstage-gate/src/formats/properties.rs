//! What holds of any report, in every format.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use quick_xml::escape::escape;
use serde_json::{Value, json};

use super::any::read;
use crate::results::{Report, Status};

/// A test's name, and "pass", "fail" or "skip".
type Test = (String, &'static str);

const FORMATS: &[&str] = &["JUnit", "TAP", "go test JSON", "vscode-autotest", "scorecard"];

fn tests() -> impl Strategy<Value = Vec<Test>> {
    let test = (r#"t[a-cé <>&"'\\{]{0,6}z"#, select(&["pass", "pass", "fail", "skip"][..]));
    vec(test, 1..6)
}

fn write(format: &str, tests: &[Test]) -> String {
    let each = |line: &dyn Fn(usize, &str, &str) -> String| -> String {
        (1..).zip(tests).map(|(number, (name, end))| line(number, name, end) + "\n").collect()
    };
    let objects = |object: fn(&str, &str) -> Value| -> Value {
        tests.iter().map(|(name, end)| object(name, end)).collect()
    };
    match format {
        "JUnit" => {
            let cases = each(&|_, name, end| {
                let child = match end {
                    "fail" => "<failure/>",
                    "skip" => "<skipped/>",
                    _ => "",
                };
                format!(r#"<testcase classname="c" name="{}">{child}</testcase>"#, escape(name))
            });
            format!("<testsuite>{cases}</testsuite>")
        }
        "TAP" => {
            let points = each(&|number, name, end| {
                let not = if end == "fail" { "not " } else { "" };
                let skip = if end == "skip" { " # SKIP" } else { "" };
                format!("{not}ok {number} - {}{skip}", name.replace('\\', r"\\"))
            });
            format!("{points}1..{}", tests.len())
        }
        "go test JSON" => {
            let events = each(&|_, name, end| {
                let event = |action| json!({"Action": action, "Package": "p", "Test": name});
                format!("{}\n{}", event("run"), event(end))
            });
            let end = if tests.iter().any(|(_, end)| *end == "fail") { "fail" } else { "pass" };
            format!("{events}{}", json!({"Action": end, "Package": "p"}))
        }
        "vscode-autotest" => {
            let results = objects(|name, end| json!({"stepId": name, "status": end}));
            json!({"planName": "p", "results": results}).to_string()
        }
        _ => json!({"format": 1, "cases": objects(|name, end| json!({"id": name, "status": end}))})
            .to_string(),
    }
}

fn is_whole(report: &Report) -> bool {
    report.troubles.is_empty() && !report.tests.is_empty()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_report_gives_back_its_tests(format in select(FORMATS), tests in tests()) {
        let (report, found) = read(&write(format, &tests), &"r", None).unwrap();
        prop_assert_eq!((found, report.tests.len(), report.troubles), (format, tests.len(), Vec::new()));
        for (test, (name, end)) in report.tests.iter().zip(&tests) {
            let status = match test.status {
                Status::Pass => "pass",
                Status::Skip => "skip",
                Status::Red(_) | Status::Flaky(_) => "fail",
            };
            prop_assert!(test.id.ends_with(name) && status == *end, "{:?}", test);
        }
    }

    #[test]
    fn a_report_that_is_cut_short_is_never_whole(format in select(FORMATS), tests in tests(), cut: Index) {
        let text = write(format, &tests);
        let start = &text[..text.floor_char_boundary(cut.index(text.len()))];
        prop_assert!(!read(start, &"r", None).is_ok_and(|(report, _)| is_whole(&report)), "{}", start);
    }

    #[test]
    fn nothing_passes_in_text_that_reports_no_pass(
        text in r#"(not ok|not ok 1|1\.\.1|TAP version 14|<testsuite>|</testsuite>|<testcase name="a"><error/>|</testcase>|\{"Action":"(run|fail)","Test":"a"\}|okay|pass|é| |\n|\n){0,12}"#,
    ) {
        if let Ok((report, _)) = read(&text, &"r", None) {
            prop_assert!(!is_whole(&report) || report.tests.iter().all(|test| test.status != Status::Pass));
        }
    }
}
