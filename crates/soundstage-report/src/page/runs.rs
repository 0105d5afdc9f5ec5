//! Splits a scorecard into an index, which the page reads as it opens, and runs, which it reads when one is asked for.

use serde_json::{Map, Value};

/// How many characters of a reason the index holds. The whole of it is in the run's details.
const REASON_LIMIT: usize = 2000;

/// An attempt, a control or a run of a sweep.
pub(super) struct Run<'a> {
    /// The id of the element that holds it. The script's `runsOf` makes the same ones.
    pub(super) id: String,
    pub(super) attempt: &'a Value,
}

/// The scorecard without its steps.
pub(super) fn index(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(index).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter_map(|(key, value)| {
                let value = match (key.as_str(), value) {
                    ("steps" | "tokens", _) => return None,
                    // Its keys are the user's.
                    ("vars", _) => value.clone(),
                    ("reason", Value::String(reason)) => clipped(reason).into(),
                    _ => index(value),
                };
                Some((key.clone(), value))
            });
            kept.collect::<Map<_, _>>().into()
        }
        _ => value.clone(),
    }
}

fn clipped(reason: &str) -> String {
    match reason.char_indices().nth(REASON_LIMIT) {
        Some((end, _)) => format!("{}…", &reason[..end]),
        None => reason.to_owned(),
    }
}

/// What went wrong, then the attempts that passed, then the controls and sweeps that found nothing.
pub(super) fn most_wanted_first(scorecard: &Value) -> Vec<Run<'_>> {
    let mut ranked = Vec::new();
    for (place, case) in numbered(&scorecard["cases"], 0) {
        let mut add = |rank: u8, name: String, attempt| {
            ranked.push((rank, Run { id: format!("case-{place}-{name}"), attempt }));
        };
        for (number, attempt) in numbered(&case["attempts"], 1) {
            add(u8::from(attempt["status"] == "pass"), format!("attempt-{number}"), attempt);
        }
        let control = &case["control"];
        let rank = if control["status"] == "pass" { 2 } else { 0 };
        add(rank, "control".to_owned(), &control["attempt"]);
        for (number, run) in numbered(&case["sweep"], 1) {
            let rank = if run["verdict"] == "broke" || run["verdict"] == "error" { 0 } else { 2 };
            add(rank, format!("sweep-{number}"), &run["attempt"]);
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, run)| run).filter(|run| run.attempt.is_object()).collect()
}

fn numbered(list: &Value, first: usize) -> impl Iterator<Item = (usize, &Value)> {
    (first..).zip(list.as_array().into_iter().flatten())
}
