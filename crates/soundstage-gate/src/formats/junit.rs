//! Reads JUnit XML, as pytest, jest-junit, vitest, node:test, nextest, Surefire and others write it.

use super::junit_red::red;
use super::junit_xml::{Case, cases};
use super::origin::Origin;
use super::places::{Places, is_script};
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};

/// A report that is cut off, or that holds no test, has a trouble.
pub(crate) fn read(xml: &str, origin: Option<&Origin<'_>>) -> Report {
    let places = Places { origin, own_file: None };
    let mut report = Report::default();
    match cases(xml) {
        Ok(cases) if cases.is_empty() => report.troubles.push(unreadable("holds no test")),
        Ok(cases) => cases.iter().for_each(|case| add(case, places, &mut report)),
        Err(why) => report.troubles.push(unreadable(&why)),
    }
    report
}

fn unreadable(why: &str) -> Trouble {
    let message = format!("the JUnit report {why}");
    Trouble { file: None, red: Red { kind: RedKind::Crash, message, detail: String::new() } }
}

fn add(case: &Case, places: Places<'_>, report: &mut Report) {
    let file = file_of(case, &places);
    // Rust's unit tests share their file with the product.
    let own_file = file.as_deref().filter(|file| !file.ends_with(".rs"));
    let places = Places { own_file, ..places };
    let reds = |tags| case.tagged(tags).map(|note| red(case, note, &places)).collect::<Vec<_>>();
    // A failure after a set-up error proves nothing, so the weakest red speaks for the case.
    let weakest = |reds: Vec<Red>| reds.into_iter().min_by_key(|red| red.kind.is_true_red());
    let status = if let Some(mut red) = weakest(reds(&["failure", "error"])) {
        if is_whole_file(case) {
            if red.kind.is_true_red() || red.kind == RedKind::TestError {
                red.kind = if case.name.is_empty() { RedKind::Setup } else { RedKind::Import };
            }
            report.troubles.push(Trouble { file, red });
            return;
        }
        // node:test gives a failing `todo` both elements.
        let is_todo = case.tagged(&["skipped"]).any(|note| note.class == "todo");
        if is_todo { Status::Skip } else { Status::Red(red) }
    } else if case.tagged(&["skipped"]).next().is_some()
        || matches!(case.status.as_str(), "skipped" | "notrun" | "disabled")
    {
        Status::Skip
    } else if let Some(red) =
        weakest(reds(&["flakyFailure", "flakyError", "rerunFailure", "rerunError"]))
    {
        Status::Flaky(red)
    } else if matches!(case.status.as_str(), "fail" | "failed" | "error") {
        let message = "the report does not say why it failed".to_owned();
        Status::Red(Red { kind: RedKind::TestError, message, detail: case.output() })
    } else if is_whole_file(case) {
        // node:test passes a file that defines no test, or that exits part-way.
        return;
    } else {
        Status::Pass
    };
    report.tests.push(TestResult { id: id_of(case, &places), file, status });
}

/// Whether the case stands for a file or a class that did not get as far as its tests.
fn is_whole_file(case: &Case) -> bool {
    let name = case.name.as_str();
    let is_path = name == case.classname
        || name.starts_with('/')
        || name.get(1..3) == Some(":\\")
        || (case.suites.is_empty() && !name.contains(' '));
    name.is_empty()
        || (is_script(name) && is_path)
        || case.classname == "Test suite failed to run"
        || case.tagged(&["error"]).any(|note| note.message == "collection failure")
}

fn id_of(case: &Case, places: &Places<'_>) -> String {
    let (class, name) = (case.classname.trim(), case.name.trim());
    let mut parts = Vec::new();
    // node:test calls every class "test", and tells cases apart by their suites.
    if class.is_empty() || class == "test" {
        parts.extend(case.suites.iter().map(|suite| suite.trim()));
    } else if class != name {
        parts.push(class);
    }
    parts.push(name);
    let steady = |part: &str| places.relative(part).filter(|_| is_script(part));
    let parts = parts.into_iter().map(|part| steady(part).unwrap_or_else(|| part.to_owned()));
    let id = parts.collect::<Vec<_>>().join("::");
    places.origin.map(|origin| origin.unrooted(&id)).unwrap_or(id)
}

fn file_of(case: &Case, places: &Places<'_>) -> Option<String> {
    let name = Some(&case.name).filter(|_| is_whole_file(case));
    let mut named = [Some(&case.classname), case.suites.first(), name].into_iter().flatten();
    let path = Some(&case.file).filter(|file| !file.is_empty());
    let known = |ending: &str| {
        let ending = format!("/{ending}");
        let mut files =
            places.origin?.test_files.iter().filter(|file| format!("/{file}").ends_with(&ending));
        files.next().filter(|_| files.next().is_none()).cloned()
    };
    if let Some(path) = path.or_else(|| named.find(|name| is_script(name))) {
        let path = places.relative(path)?;
        let is_there = places.origin.is_none_or(|origin| origin.root.join(&path).is_file());
        return if is_there { Some(path) } else { known(&path) };
    }
    // pytest and Surefire give a dotted name, which may go on into classes within the file.
    let dotted = if case.classname.is_empty() { &case.name } else { &case.classname };
    let mut stem = dotted.split('$').next()?.replace('.', "/");
    loop {
        for extension in ["py", "java", "kt", "scala", "groovy"] {
            let path = format!("{stem}.{extension}");
            if places.origin.is_some_and(|origin| origin.root.join(&path).is_file()) {
                return Some(path);
            }
            if let Some(path) = known(&path) {
                return Some(path);
            }
        }
        stem.truncate(stem.rfind('/')?);
    }
}
