//! `junit.xml`: a suite for each scenario file, and a test for each case.

use std::collections::BTreeMap;
use std::io::{self, Write};

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};
use soundstage_core::event::Status;
use soundstage_core::text::printable;

use crate::scorecard::{Attempt, CaseResult, Scorecard, Summary};
use crate::words;

pub(crate) fn write(to: impl Write, scorecard: &Scorecard) -> io::Result<()> {
    let mut suites: BTreeMap<String, Vec<&CaseResult>> = BTreeMap::new();
    for case in &scorecard.cases {
        suites.entry(case.labels.file.display().to_string()).or_default().push(case);
    }
    let mut xml = Writer::new_with_indent(to, ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let all: Vec<&CaseResult> = scorecard.cases.iter().collect();
    element(&mut xml, "testsuites", &totals("soundstage", &all), |xml| {
        suites.iter().try_for_each(|(file, cases)| {
            element(xml, "testsuite", &totals(file, cases), |xml| {
                cases.iter().try_for_each(|case| test(xml, file, case))
            })
        })
    })?;
    writeln!(xml.get_mut())
}

fn totals(name: &str, cases: &[&CaseResult]) -> [(&'static str, String); 6] {
    let summary = Summary::of(cases.iter().copied());
    [
        ("name", name.to_owned()),
        ("tests", cases.len().to_string()),
        ("failures", summary.fail.to_string()),
        ("errors", summary.error.to_string()),
        ("skipped", (summary.skip + summary.na).to_string()),
        ("time", time(cases.iter().map(|case| case.duration_ms).fold(0, u64::saturating_add))),
    ]
}

fn test<W: Write>(xml: &mut Writer<W>, file: &str, case: &CaseResult) -> io::Result<()> {
    let attributes = [
        ("name", case.labels.name.clone()),
        ("classname", file.to_owned()),
        ("file", file.to_owned()),
        ("time", time(case.duration_ms)),
    ];
    element(xml, "testcase", &attributes, |xml| {
        let (reason, account) = (case.reason.as_deref(), words::account(case));
        let deciding = case.attempts.iter().find(|attempt| attempt.status == case.status);
        match case.status {
            Status::Fail => result(xml, "failure", deciding, reason, &account)?,
            Status::Error => result(xml, "error", deciding, reason, &account)?,
            Status::Skip | Status::Na => result(xml, "skipped", None, reason, "")?,
            // Surefire's words for the bad attempts of a test that passed, which many readers know.
            Status::Pass => {
                for attempt in case.attempts.iter().filter(|it| it.status.went_wrong()) {
                    let tag =
                        if attempt.status == Status::Fail { "flakyFailure" } else { "flakyError" };
                    result(xml, tag, Some(attempt), attempt.reason.as_deref(), "")?;
                }
            }
        }
        if case.status == Status::Pass && !account.is_empty() {
            xml.create_element("system-out").write_text_content(BytesText::new(&fit(&account)))?;
        }
        Ok(())
    })
}

fn result<W: Write>(
    xml: &mut Writer<W>,
    tag: &str,
    attempt: Option<&Attempt>,
    reason: Option<&str>,
    text: &str,
) -> io::Result<()> {
    let message = fit(reason.and_then(|reason| reason.lines().next()).unwrap_or_default());
    let kind = attempt.and_then(|attempt| attempt.steps.iter().find_map(|step| step.kind));
    let kind = serde_json::json!(kind);
    let element = xml
        .create_element(tag)
        .with_attribute(("message", &*message))
        .with_attributes(kind.as_str().map(|kind| ("type", kind)));
    if text.is_empty() {
        element.write_empty().map(drop)
    } else {
        element.write_text_content(BytesText::new(&fit(text))).map(drop)
    }
}

fn element<W: Write>(
    xml: &mut Writer<W>,
    tag: &str,
    attributes: &[(&str, String)],
    inside: impl FnOnce(&mut Writer<W>) -> io::Result<()>,
) -> io::Result<()> {
    let fitted: Vec<_> = attributes.iter().map(|(name, text)| (*name, fit(text))).collect();
    let attributes = fitted.iter().map(|(name, text)| (*name, text.as_str()));
    xml.create_element(tag).with_attributes(attributes).write_inner_content(inside).map(drop)
}

/// XML has no way to write control characters, nor these two.
fn fit(text: &str) -> String {
    printable(text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}")
}

fn time(milliseconds: u64) -> String {
    format!("{:.3}", milliseconds as f64 / 1000.0)
}
