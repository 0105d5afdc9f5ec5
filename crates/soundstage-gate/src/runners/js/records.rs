//! Lays out a reporter, and reads the lines of JSON that it writes.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use serde::Deserialize;

use super::project::link_to_original;
use crate::formats::read_text;
use crate::formats::thrown::Thrown;
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};
use crate::runners::ending::{last_words, unexplained_exit};
use crate::runners::{Ended, Run};

#[derive(Deserialize)]
struct Record {
    what: What,
    file: Option<String>,
    /// The test's name, after those of its groups.
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    error: Thrown,
}

#[derive(Deserialize, Clone, Copy, PartialEq)]
#[serde(rename_all = "snake_case")]
enum What {
    Start,
    End,
    Pass,
    Skip,
    Fail,
    /// It passed when it was tried again.
    Flaky,
    /// A hook failed: a test's if it has names, or else a group's.
    Hook,
    Timeout,
    /// It passed, and is marked as failing.
    Unexpected,
    /// The file did not load.
    Load,
    /// The file's process ended with an error; the message is its standard error.
    Died,
    /// The file has a `.only`.
    Only,
    /// Anything else that leaves the results in doubt.
    Spoiled,
}

/// Writes the reporter into the run's scratch folder, and returns its path.
pub(super) fn lay_out(run: &Run<'_>, name: &str, source: &str) -> io::Result<PathBuf> {
    fs::write(run.scratch.join("record.cjs"), include_str!("record.cjs"))?;
    let path = run.scratch.join(name);
    fs::write(&path, source)?;
    Ok(path)
}

/// Keeps `npx` from fetching some version of a runner that the project has not installed.
pub(super) fn no_fetching() -> Vec<(String, OsString)> {
    vec![("npm_config_yes".to_owned(), "false".into())]
}

pub(super) fn read(runner: &str, run: &Run<'_>, ended: &Ended) -> Report {
    let origin = run.origin();
    let text = read_text(&run.scratch.join("records.jsonl")).unwrap_or_default();
    let mut report = Report::default();
    let (mut starts, mut ends, mut torn) = (0, 0, false);
    for line in text.lines() {
        let Ok(Record { what, file, names, error }) = serde_json::from_str(line) else {
            torn = true;
            continue;
        };
        let file = file.and_then(|file| origin.relative(&file));
        let mut trouble = |red| report.troubles.push(Trouble { file: file.clone(), red });
        let status = match what {
            What::Pass => Status::Pass,
            What::Skip => Status::Skip,
            What::Fail => Status::Red(error.in_test(Some(&origin))),
            What::Flaky => Status::Flaky(error.in_test(Some(&origin))),
            What::Timeout => Status::Red(error.red(RedKind::Timeout)),
            What::Unexpected => Status::Red(error.red(RedKind::TestError)),
            What::Hook if !names.is_empty() => Status::Red(error.red(RedKind::Setup)),
            _ => {
                match what {
                    What::Start => starts += 1,
                    What::End => ends += 1,
                    What::Hook => trouble(error.red(RedKind::Setup)),
                    What::Load => trouble(error.in_loading()),
                    What::Died => {
                        trouble(Thrown::printed_in(&error.message).map_or_else(
                            || error.red(RedKind::Crash),
                            |thrown| thrown.in_loading(),
                        ))
                    }
                    // One that the change did not bring hides nothing new.
                    What::Only
                        if !file.as_ref().is_some_and(|file| run.test_files.contains(file)) => {}
                    What::Only => trouble(Red::new(
                        RedKind::Setup,
                        "`.only` keeps other tests from running; remove it",
                    )),
                    _ => trouble(error.red(RedKind::Crash)),
                }
                continue;
            }
        };
        let id = file.iter().chain(&names).map(String::as_str).collect::<Vec<_>>().join(" > ");
        report.tests.push(TestResult { id: origin.unrooted(&id), file, status });
    }
    if starts == 0 {
        let mut what = format!("{runner} did not start");
        if runner != "node"
            && !run.folder.ancestors().any(|folder| folder.join("node_modules").is_dir())
        {
            what.push_str(", and a clean checkout has no node_modules: install them with --setup");
        }
        report.troubles.push(last_words(RedKind::Setup, &what, ended));
    } else if starts != ends || torn {
        report.troubles.push(last_words(
            RedKind::Crash,
            &format!("{runner} ended part-way"),
            ended,
        ));
    }
    if let Some(target) = link_to_original(run) {
        let message = format!(
            "node_modules links to {}, which is not this side's code; install the packages with --setup",
            target.display()
        );
        return Report {
            tests: Vec::new(),
            troubles: vec![Trouble::of_run(RedKind::Setup, message)],
        };
    }
    unexplained_exit(runner, ended, report)
}
