//! `soundstage run`, for plans that are scenarios.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::ending::{last_words, unexplained_exit};
use super::launch::Launch;
use super::{Ended, Invocation, Run, Runner};
use crate::formats::{read_text, scorecard};
use crate::results::{RedKind, Report};

/// Holds the path of an `--out` that the user chose, from `prepare` to `read`.
const THEIR_OUT: &str = "their-out";

pub(super) struct Scenarios;

impl Runner for Scenarios {
    fn name(&self) -> &'static str {
        "soundstage"
    }

    /// Scenarios are gated as plans, or by a command that names them.
    fn detect(&self, _folder: &Path) -> Option<Vec<String>> {
        None
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        let launch = Launch::of(command, folder);
        launch.program == "soundstage" && launch.args.first().is_some_and(|verb| verb == "run")
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let launch = Launch::of(command, run.folder);
        let command = match launch.value("--out") {
            Some(theirs) => {
                fs::write(run.scratch.join(THEIR_OUT), theirs)?;
                match fs::remove_file(scorecard_path(run)) {
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => command.to_vec(),
                }
            }
            None => launch.with([format!("--out={}", run.scratch.join("out").display())]),
        };
        Ok(Invocation { command, env: Vec::new() })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        let origin = run.origin();
        let text = read_text(&scorecard_path(run)).unwrap_or_default();
        let Ok(mut report) = scorecard::read(&text, Some(&origin)) else {
            let trouble =
                last_words(RedKind::Setup, "soundstage run left no whole scorecard", ended);
            return Report { tests: Vec::new(), troubles: vec![trouble] };
        };
        for test in &mut report.tests {
            test.file = test
                .file
                .take()
                .and_then(|file| origin.relative(&run.folder.join(file).to_string_lossy()));
        }
        // Exit code 3 also says that every case was skipped, which the report shows.
        if ended.code == Some(3) {
            report
        } else {
            unexplained_exit("soundstage run", ended, report)
        }
    }
}

fn scorecard_path(run: &Run<'_>) -> PathBuf {
    let theirs = fs::read_to_string(run.scratch.join(THEIR_OUT));
    theirs
        .map_or_else(|_| run.scratch.join("out"), |theirs| run.folder.join(theirs))
        .join("scorecard.json")
}
