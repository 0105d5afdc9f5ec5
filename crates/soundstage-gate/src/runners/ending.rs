//! What the way a command ended adds to its report.

use super::Ended;
use crate::formats::read_text;
use crate::formats::thrown::plain;
use crate::results::{Red, RedKind, Report, Status, Trouble};

/// A trouble of the whole run, with the end of what the command printed.
pub(super) fn last_words(kind: RedKind, what: &str, ended: &Ended) -> Trouble {
    let printed =
        [&ended.stderr, &ended.stdout].map(|path| plain(&read_text(path).unwrap_or_default()));
    let text = printed.iter().find(|text| !text.trim().is_empty()).map_or("", String::as_str);
    let lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let last = |count: usize| lines[lines.len().saturating_sub(count)..].join("\n");
    let message = format!("{what}\n{}", last(4)).trim_end().to_owned();
    Trouble { file: None, red: Red { kind, message, detail: last(60) } }
}

/// Adds a trouble if a signal ended the command, or if it failed and its report shows no reason.
pub(super) fn unexplained_exit(runner: &str, ended: &Ended, mut report: Report) -> Report {
    let explained = !report.troubles.is_empty()
        || report.tests.iter().any(|test| matches!(test.status, Status::Red(_)));
    let what = match ended.code {
        None => format!("a signal ended {runner}"),
        Some(code) if code == 0 || explained => return report,
        Some(code) if report.tests.is_empty() => {
            format!("{runner} ran no test, and exited with {code}")
        }
        Some(code) => format!("{runner} exited with {code}, although no test failed"),
    };
    report.troubles.push(last_words(RedKind::Crash, &what, ended));
    report
}
