//! cargo-nextest, made to write JUnit into the run's own folder.

use std::path::Path;
use std::{fs, io};

use walkdir::WalkDir;

use super::command::{CargoLine, drop_flags, take_value, variables};
use super::sources::Sources;
use super::workspace::{Binary, Workspace};
use super::{diagnostics, libtest};
use crate::formats::junit_xml::{Case, Note, cases};
use crate::formats::thrown::plain;
use crate::formats::{Origin, read_text};
use crate::results::{Red, RedKind, Report, Status, TestResult};
use crate::runners::ending::last_words;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Nextest;

const VERBS: &[&[&str]] = &[&["nextest", "run"], &["nextest", "r"]];
const STORE: &str = "nextest";

impl Runner for Nextest {
    fn name(&self) -> &'static str {
        "nextest"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        let is_used =
            [".config/nextest.toml", "Cargo.toml"].iter().all(|name| folder.join(name).is_file());
        is_used.then(|| ["cargo", "nextest", "run", "--workspace"].map(str::to_owned).into())
    }

    fn recognises(&self, command: &[String], _: &Path) -> bool {
        CargoLine::parse(command, VERBS).is_some()
    }

    fn describe(&self, run: &Run<'_>, command: &[String]) -> Option<Invocation> {
        Some(Workspace::question(Some(&CargoLine::parse(command, VERBS)?), variables(run)))
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let Some(mut line) = CargoLine::parse(command, VERBS) else {
            return Err(io::Error::other(
                "the nextest runner needs `cargo nextest run` itself as the command; for a script, use --report",
            ));
        };
        let env = variables(run);
        drop_flags(
            &mut line.flags,
            &["--fail-fast", "--ff", "--no-fail-fast", "--nff", "--no-capture", "--nocapture"],
        );
        take_value(&mut line.flags, "--max-fail");
        // The project's own settings beat these, so its name for the report may stand. The store is
        // new, so whatever report lies in it is this run's. JSON's strings are TOML's too.
        let settings = format!(
            "[store]\ndir = {}\n[profile.default.junit]\npath = 'junit.xml'\nstore-success-output = true\n",
            serde_json::Value::from(run.scratch.join(STORE).to_string_lossy()),
        );
        let file = run.scratch.join("nextest.toml");
        fs::write(&file, settings)?;
        let tool = format!("--tool-config-file=soundstage:{}", file.display());
        Ok(Invocation { command: line.with(&[&tool, "--no-fail-fast"]), env })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        let stderr = plain(&read_text(&ended.stderr).unwrap_or_default());
        let workspace = Workspace::recall(run);
        let sources =
            Sources::new(Origin { root: run.root, test_files: run.test_files }, &workspace);
        let mut report =
            Report { tests: Vec::new(), troubles: workspace.stray(run).into_iter().collect() };
        if let Some(troubles) = diagnostics::troubles(diagnostics::before_tests(&stderr), &sources)
        {
            report.troubles.extend(troubles);
            return report;
        }
        let mut stored = WalkDir::new(run.scratch.join(STORE)).into_iter().flatten();
        let xml = stored
            .find_map(|file| read_text(file.path()).ok().filter(|text| text.starts_with("<?xml")))
            .ok_or_else(|| "is missing".to_owned());
        let fault = match xml.and_then(|xml| cases(&xml)) {
            Ok(cases) => {
                report.tests.extend(cases.iter().map(|case| result(case, &workspace, &sources)));
                // 4 is "no tests", and 100 is "some failed".
                (!matches!(ended.code, Some(0 | 4 | 100)))
                    .then(|| "nextest failed outside any test".to_owned())
            }
            Err(why) => Some(format!("nextest's report {why}")),
        };
        report.troubles.extend(fault.map(|why| last_words(RedKind::Crash, &why, ended)));
        report
    }
}

fn result(case: &Case, workspace: &Workspace, sources: &Sources<'_>) -> TestResult {
    let binary = workspace.binaries().find(|binary| binary.id() == case.classname);
    let mut output = case.output();
    if output.is_empty() {
        output.extend(case.tagged(&["failure"]).map(|note| note.text.as_str()));
    }
    let status = if let Some(note) = case.tagged(&["failure", "error"]).next() {
        Status::Red(red(note, &output, binary, sources))
    } else if let Some(note) = case.tagged(&["flakyFailure", "flakyError"]).next() {
        Status::Flaky(red(note, &note.text, binary, sources))
    } else if case.tagged(&["skipped"]).next().is_some() {
        Status::Skip
    } else if output.contains("running 1 test") && !libtest::has_summary(&output) {
        // nextest goes by the exit code alone, and so passes a test that calls `exit(0)`.
        let message = "the test's process exited before the test had ended".to_owned();
        Status::Red(Red { kind: RedKind::Crash, message, detail: output })
    } else {
        Status::Pass
    };
    let file = binary.and_then(|binary| sources.file_of(binary, &case.name));
    TestResult { id: format!("{}::{}", case.classname, case.name), file, status }
}

fn red(note: &Note, output: &str, binary: Option<Binary<'_>>, sources: &Sources<'_>) -> Red {
    let kind = match note.class.as_str() {
        class if class.starts_with("test failure") => return sources.red(binary, &plain(output)),
        "test timeout" => RedKind::Timeout,
        _ => RedKind::Crash,
    };
    Red { kind, message: note.class.clone(), detail: output.to_owned() }
}
