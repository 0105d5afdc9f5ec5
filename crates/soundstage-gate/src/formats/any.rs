//! A report in any of the formats that the gate knows.

use std::fmt::Display;
use std::fs;
use std::path::Path;

use serde_json::Value;
use soundstage_core::problem::Problem;
use soundstage_core::text::decode;

use super::origin::Origin;
use super::{autotest, go_json, junit, scorecard, tap};
use crate::results::Report;

const KNOWN: &str = "the gate reads JUnit XML, TAP, `go test -json`, vscode-autotest's results.json and scorecard.json";

/// The report, and the name of its format.
pub(crate) fn read_file(
    path: &Path,
    origin: Option<&Origin<'_>>,
) -> Result<(Report, &'static str), Problem> {
    let shown = path.display();
    let text =
        read_text(path).map_err(|error| Problem::new(format!("cannot read {shown}: {error}")))?;
    read(&text, &shown, origin)
}

/// The same for the text of a file, which a problem calls `shown`.
pub(crate) fn read(
    text: &str,
    shown: &dyn Display,
    origin: Option<&Origin<'_>>,
) -> Result<(Report, &'static str), Problem> {
    let broken = |format: &str, error: &dyn Display| {
        Problem::new(format!("{shown} is not a whole {format} report: {error}"))
    };
    let start = text.trim_start();
    if start.is_empty() {
        return Err(Problem::new(format!("{shown} is empty")).hint(KNOWN));
    }
    if start.starts_with('<') {
        return Ok((junit::read(start, origin), "JUnit"));
    }
    let json = start.starts_with('{').then(|| serde_json::from_str::<Value>(start));
    let has = |key| matches!(&json, Some(Ok(value)) if value.get(key).is_some());
    if has("planName") {
        let report = autotest::read(start).map_err(|error| broken("vscode-autotest", &error))?;
        return Ok((report, "vscode-autotest"));
    }
    if has("cases") && has("format") {
        let mut report =
            scorecard::read(start, origin).map_err(|error| broken("scorecard", &error))?;
        for test in &mut report.tests {
            test.file = test.file.take().and_then(|file| {
                origin.map_or(Some(file.clone()), |origin| origin.relative(&file))
            });
        }
        return Ok((report, "scorecard"));
    }
    if let Some(events) = go_json::read(text, origin) {
        return Ok((events.report, "go test JSON"));
    }
    match (tap::read(text, origin), json) {
        (Some(report), _) => Ok((report, "TAP")),
        (None, Some(Err(error))) => Err(broken("JSON", &error).hint(KNOWN)),
        (None, _) => Err(Problem::new(format!("{shown} is not a test report")).hint(KNOWN)),
    }
}

/// The most bytes of a report, or of what a test runner prints.
pub(crate) const LARGEST: u64 = 256 << 20;

/// Tests print what they like, so a stray byte does not spoil a report.
pub(crate) fn read_text(path: &Path) -> std::io::Result<String> {
    if fs::metadata(path)?.len() > LARGEST {
        return Err(std::io::Error::other(format!("it is over {} MB", LARGEST >> 20)));
    }
    let bytes = fs::read(path)?;
    Ok(decode(path, &bytes).unwrap_or_else(|_| {
        String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').replace("\r\n", "\n")
    }))
}
