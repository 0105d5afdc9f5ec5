//! The table of scenarios by agent.

use soundstage_core::escape::one_line;
use soundstage_core::event::Status;
use soundstage_core::text::printable;

use crate::scorecard::CaseResult;

/// A row for each scenario and a column for each agent. There are none unless there are agents or levels to compare.
pub(crate) fn rows(cases: &[CaseResult]) -> Vec<Vec<String>> {
    let mut agents: Vec<&str> = Vec::new();
    let mut scenarios: Vec<Vec<&CaseResult>> = Vec::new();
    for case in cases {
        let Some(agent) = case.labels.agent.as_deref() else { continue };
        if !agents.contains(&agent) {
            agents.push(agent);
        }
        let is_alike = |other: &CaseResult| {
            (&other.labels.file, &other.labels.level) == (&case.labels.file, &case.labels.level)
        };
        match scenarios.iter_mut().find(|rows| is_alike(rows[0])) {
            Some(rows) => rows.push(case),
            None => scenarios.push(vec![case]),
        }
    }
    let levels = scenarios.iter().filter(|rows| rows[0].labels.level.is_some()).count();
    if agents.len() < 2 && levels < 2 {
        return Vec::new();
    }
    scenarios.sort_by_key(|rows| (rows[0].labels.level.is_none(), &rows[0].labels.level));
    let head = std::iter::once("").chain(agents.iter().copied()).map(plain).collect();
    let mut lines: Vec<Vec<String>> = vec![head];
    for rows in &scenarios {
        let cells = agents.iter().map(|agent| {
            let own = rows.iter().filter(|case| case.labels.agent.as_deref() == Some(agent));
            cell(&own.map(|case| case.status).collect::<Vec<_>>())
        });
        lines.push(std::iter::once(title(rows[0])).chain(cells).collect());
    }
    lines
}

fn plain(text: &str) -> String {
    one_line(&printable(text))
}

/// The level, and the name without its matrix row.
fn title(case: &CaseResult) -> String {
    let labels = &case.labels;
    let row = labels.vars.names().next().map(|first| format!(" [{first}="));
    let cut = row.and_then(|row| labels.name.find(&row)).unwrap_or(labels.name.len());
    let level = labels.level.as_ref().map(|level| format!("{level} ")).unwrap_or_default();
    plain(&format!("{level}{}", &labels.name[..cut]))
}

/// The worst of the statuses, and how many have it if not all do.
fn cell(statuses: &[Status]) -> String {
    let words = [
        (Status::Fail, "FAIL"),
        (Status::Error, "ERROR"),
        (Status::Skip, "skip"),
        (Status::Pass, "pass"),
        (Status::Na, "n/a"),
    ];
    let Some((worst, word)) = words.iter().find(|(status, _)| statuses.contains(status)) else {
        return "-".to_owned();
    };
    match statuses.iter().filter(|status| *status == worst).count() {
        count if count == statuses.len() => (*word).to_owned(),
        count => format!("{word} {count}/{}", statuses.len()),
    }
}
