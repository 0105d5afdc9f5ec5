//! `summary.md`, which is also the job summary under GitHub Actions.

use soundstage_core::escape::{code_block, markdown};
use soundstage_core::event::Status;
use soundstage_core::text::{counted, shorten};

use crate::scorecard::{CaseResult, Scorecard};
use crate::{grid, words};

/// GitHub drops a job summary of more than 1 MiB. Each of these is in bytes, and they add up to less.
const ROOM_FOR_TROUBLES: usize = 400_000;
const ROOM_FOR_A_TABLE: usize = 150_000;
const ROOM_FOR_A_LIST: usize = 50_000;

const LONGEST_ACCOUNT: usize = 8000;
const LONGEST_CELL: usize = 300;

pub(crate) fn summary(scorecard: &Scorecard) -> String {
    let mut parts = vec![format!("## Soundstage: {}\n", words::counts(scorecard))];
    let shard = scorecard.shard.as_ref().map(|it| format!("Shard {}/{}.", it.index, it.of));
    let interrupted = scorecard.interrupted.as_ref().map(|it| format!("Interrupted by {it}."));
    let usage = scorecard.usage.as_ref().map(|spent| format!("Usage: {spent}."));
    let sameness = scorecard.changes.as_ref().and_then(|changes| changes.sameness());
    let notes = [words::missing_shards(scorecard), interrupted, shard, sameness, usage];
    parts.extend(notes.iter().flatten().map(|note| format!("{}\n", cell(note))));

    for (title, ids) in scorecard.changes.iter().flat_map(|changes| changes.lists()) {
        let items = ids.iter().map(|id| format!("- {}\n", cell(id)));
        parts.push(format!("### {title}\n\n{}", within(ROOM_FOR_A_LIST, items)));
    }
    let troubled = scorecard.cases.iter().filter(|case| wants_a_look(case));
    parts.push(within(ROOM_FOR_TROUBLES, troubled.map(trouble)));
    parts.push(table(grid::rows(&scorecard.cases)));
    if !scorecard.cases.is_empty() {
        let head = ["Result", "Case", "Time", "Notes"].map(str::to_owned).to_vec();
        let rows = [head].into_iter().chain(scorecard.cases.iter().map(row)).collect();
        let (title, table) = (counted(scorecard.cases.len(), "case"), table(rows));
        parts.push(format!("<details><summary>{title}</summary>\n\n{table}\n</details>\n"));
    }
    parts.retain(|part| !part.is_empty());
    parts.join("\n")
}

fn wants_a_look(case: &CaseResult) -> bool {
    case.status.went_wrong() || case.flaky || words::unsurvived(case).next().is_some()
}

fn trouble(case: &CaseResult) -> String {
    let account = code_block(&shorten(&words::account(case), LONGEST_ACCOUNT));
    format!("### {}: {}\n\n{account}\n", words::status(case.status), cell(&case.labels.name))
}

fn row(case: &CaseResult) -> Vec<String> {
    let unplayed = matches!(case.status, Status::Skip | Status::Na);
    let notes = case.reason.iter().filter(|_| unplayed).cloned().chain(words::findings(case));
    vec![
        words::status(case.status).to_owned(),
        case.labels.name.clone(),
        words::seconds(case.duration_ms),
        notes.collect::<Vec<_>>().join("; "),
    ]
}

/// The first row is the head.
fn table(rows: Vec<Vec<String>>) -> String {
    let lines = rows.iter().enumerate().map(|(index, row)| {
        let cells: String = row.iter().map(|text| format!(" {} |", cell(text))).collect();
        let rule =
            if index == 0 { format!("|{}\n", " --- |".repeat(row.len())) } else { String::new() };
        format!("|{cells}\n{rule}")
    });
    within(ROOM_FOR_A_TABLE, lines)
}

fn cell(text: &str) -> String {
    markdown(&shorten(text, LONGEST_CELL))
}

/// As many whole pieces as fit.
fn within(room: usize, mut pieces: impl Iterator<Item = String>) -> String {
    let mut text = String::new();
    while let Some(piece) = pieces.next() {
        if text.len() + piece.len() > room {
            return format!("{text}\n{} more are in scorecard.json.\n", pieces.count() + 1);
        }
        text.push_str(&piece);
    }
    text
}
