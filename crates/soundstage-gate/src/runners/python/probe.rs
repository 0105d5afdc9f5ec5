//! Puts the probe in Python's way, and reads the events that it writes.

use std::ffi::{OsStr, OsString};
use std::{env, fs, io};

use serde::Deserialize;

use crate::formats::places::Places;
use crate::formats::python_error::Exception;
use crate::formats::{Origin, read_text};
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};
use crate::runners::ending::last_words;
use crate::runners::{Ended, Run};

const FILES: &[(&str, &str)] = &[
    ("sitecustomize.py", include_str!("probe/sitecustomize.py")),
    ("soundstage_events.py", include_str!("probe/soundstage_events.py")),
    ("soundstage_imports.py", include_str!("probe/soundstage_imports.py")),
    ("soundstage_pytest.py", include_str!("probe/soundstage_pytest.py")),
    ("soundstage_unittest.py", include_str!("probe/soundstage_unittest.py")),
];
const EVENTS: &str = "events.jsonl";

/// The variables that make Python load the probe.
pub(super) fn install(run: &Run<'_>, runner: &str) -> io::Result<Vec<(String, OsString)>> {
    let folder = run.scratch.join("probe");
    fs::create_dir_all(&folder)?;
    for (name, text) in FILES {
        fs::write(folder.join(name), text)?;
    }
    let given = run.env.get(OsStr::new("PYTHONPATH")).filter(|paths| !paths.is_empty());
    let paths = [folder].into_iter().chain(given.into_iter().flat_map(env::split_paths));
    let variables = [
        ("PYTHONPATH", env::join_paths(paths).map_err(io::Error::other)?),
        ("SOUNDSTAGE_PROBE_RUNNER", runner.into()),
        ("SOUNDSTAGE_PROBE_EVENTS", run.scratch.join(EVENTS).into()),
        ("SOUNDSTAGE_PROBE_ROOT", run.root.into()),
        ("SOUNDSTAGE_PROBE_ORIGINAL", run.original.into()),
    ];
    Ok(variables.map(|(name, value)| (name.to_owned(), value)).into())
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Start {},
    Test {
        id: String,
        file: Option<String>,
        outcome: Outcome,
        failures: Vec<Failure>,
    },
    /// A file did not load, or a fixture of a whole class or module failed.
    Trouble {
        file: Option<String>,
        failure: Failure,
    },
    /// A module of the project came from outside the checkout.
    Stray {
        module: String,
        path: String,
    },
    End {
        unfinished: Option<String>,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Pass,
    Skip,
    Fail,
    Flaky,
}

#[derive(Deserialize)]
struct Failure {
    phase: Phase,
    exception: Option<Exception>,
    detail: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Phase {
    Load,
    Setup,
    Call,
    /// The process that ran the test died.
    Crash,
}

pub(super) fn read(run: &Run<'_>, ended: &Ended, runner: &str) -> Report {
    let origin = Origin { root: run.root, test_files: run.test_files };
    let relative = |file: Option<String>| file.and_then(|file| origin.relative(&file));
    let text = read_text(&run.scratch.join(EVENTS)).unwrap_or_default();
    let (mut report, mut started, mut finished) = (Report::default(), 0, 0);
    let mut faults = Vec::new();
    for line in text.lines() {
        match serde_json::from_str(line) {
            Ok(Event::Start {}) => started += 1,
            Ok(Event::End { unfinished }) => {
                finished += 1;
                faults.extend(unfinished.map(|why| (RedKind::Crash, format!("{runner} {why}"))));
            }
            Ok(Event::Test { id, file, outcome, failures }) => {
                let file = relative(file);
                let places = Places { origin: Some(&origin), own_file: file.as_deref() };
                let reds = failures.into_iter().map(|failure| failure.red(&places));
                // A failure after a set-up error proves nothing, so the weakest red speaks.
                let status = match (outcome, reds.min_by_key(|red| red.kind.is_true_red())) {
                    (Outcome::Flaky, Some(red)) => Status::Flaky(red),
                    (_, Some(red)) => Status::Red(red),
                    (Outcome::Pass, None) => Status::Pass,
                    (_, None) => Status::Skip,
                };
                report.tests.push(TestResult { id: origin.unrooted(&id), file, status });
            }
            Ok(Event::Trouble { file, failure }) => {
                let file = relative(file);
                let red = failure.red(&Places { origin: Some(&origin), own_file: file.as_deref() });
                let trouble = Trouble { file, red };
                if !report.troubles.contains(&trouble) {
                    report.troubles.push(trouble);
                }
            }
            Ok(Event::Stray { module, path }) => faults.push((
                RedKind::Setup,
                format!(
                    "`{module}` was loaded from {path}, which is not this side's code; uninstall that copy, \
                     or give each side an environment of its own with --setup"
                ),
            )),
            Err(error) => faults.push((RedKind::Crash, format!("{runner}'s report is damaged: {error}"))),
        }
    }
    let has_red = !report.troubles.is_empty()
        || report.tests.iter().any(|test| matches!(test.status, Status::Red(_)));
    if started == 0 {
        faults.push((RedKind::Crash, format!("{runner} did not get as far as its tests")));
    } else if finished < started {
        faults.push((RedKind::Crash, format!("{runner} ended part-way through its tests")));
    } else if !has_red && !matches!(ended.code, Some(0 | 1 | 5)) {
        // 5 is "no tests", and a plugin gives 1 for such things as low coverage.
        faults.push((RedKind::Crash, format!("{runner} failed outside any test")));
    }
    faults.dedup();
    report.troubles.extend(faults.into_iter().map(|(kind, why)| last_words(kind, &why, ended)));
    report
}

impl Failure {
    fn red(self, places: &Places<'_>) -> Red {
        let exception = self.exception.or_else(|| Exception::from_text(&self.detail));
        let kind = match (self.phase, &exception) {
            (Phase::Crash, _) => RedKind::Crash,
            (Phase::Load, Some(exception)) => exception.load_kind(places),
            (Phase::Load, None) => RedKind::Import,
            (Phase::Setup, _) => RedKind::Setup,
            (Phase::Call, Some(exception)) => exception.kind(places),
            (Phase::Call, None) => RedKind::TestError,
        };
        let said = match exception
            .as_ref()
            .and_then(|found| Some((found.classes.first()?, &found.message)))
        {
            Some((_, message)) if message.starts_with("assert ") => message.clone(),
            Some((class, message)) if message.is_empty() => class.clone(),
            Some((class, message)) => format!("{class}: {message}"),
            None => self.detail.trim().to_owned(),
        };
        let message = said.lines().take(8).collect::<Vec<_>>().join("\n");
        Red { kind, message, detail: self.detail }
    }
}
