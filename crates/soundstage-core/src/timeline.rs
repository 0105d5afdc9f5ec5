//! What happened in an attempt, as `timeline.jsonl` tells it.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::{counted, shorten};

/// Of a lane with more than twice as many moments, this many are kept of each end.
pub const LANE_END: usize = 500;
/// In characters.
pub const LONGEST_DETAIL: usize = 4000;
const LONGEST_TITLE: usize = 160;

/// Whose doing a moment is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lane {
    /// The agent's messages and tool calls, and those of served models.
    Agent,
    /// Calls to the local GitHub.
    Github,
    /// Deliveries.
    Webhook,
    /// Runs and their jobs.
    Workflow,
    /// What services printed.
    Service,
}

/// One line of the timeline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// When it began, in Unix milliseconds on the real clock.
    pub time_ms: u64,
    /// How long it took.
    pub duration_ms: u64,
    /// Whose doing it is.
    pub lane: Lane,
    /// Its row within the lane.
    pub track: String,
    /// One line.
    pub title: String,
    /// May be empty.
    pub detail: String,
    /// Whether something went wrong in it.
    pub bad: bool,
}

impl Moment {
    /// Every cut is marked with `…`, by which the masker knows half a secret.
    pub fn new(time_ms: u64, lane: Lane, track: &str, title: &str, detail: &str) -> Self {
        Self {
            time_ms,
            duration_ms: 0,
            lane,
            track: headline(track),
            title: headline(title),
            detail: shorten(detail, LONGEST_DETAIL).into_owned(),
            bad: false,
        }
    }
}

/// The start of a text's first line that is not blank.
pub fn headline(text: &str) -> String {
    let text = text.trim();
    let line = text.lines().next().unwrap_or_default();
    let start: String = line.chars().take(LONGEST_TITLE).collect();
    if start.len() == text.len() { start } else { start + "…" }
}

/// JSON as a detail.
pub fn laid_out(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ => format!("{value:#}"),
    }
}

/// A moment for each of the first and last [`LANE_END`] items, and one that counts those between.
pub fn both_ends<T>(
    mut items: impl ExactSizeIterator<Item = T>,
    noun: &str,
    moment: impl Fn(T) -> Moment,
) -> Vec<Moment> {
    let between = items.len().saturating_sub(2 * LANE_END);
    let mut moments: Vec<_> = items.by_ref().take(LANE_END).map(&moment).collect();
    if between > 0
        && let Some(Moment { time_ms, lane, track, .. }) = items.next().map(&moment)
    {
        let title = format!("{} left out", counted(between, noun));
        moments.push(Moment::new(time_ms, lane, &track, &title, ""));
    }
    moments.extend(items.skip(between.saturating_sub(1)).map(&moment));
    moments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_lane_keeps_both_ends_and_counts_the_rest() {
        let times: Vec<u64> = (0..1003).collect();
        let lane =
            both_ends(times.iter(), "call", |time| Moment::new(*time, Lane::Github, "", "", ""));
        let middle: Vec<_> = lane[499..502].iter().map(|it| (it.time_ms, &*it.title)).collect();
        assert_eq!(middle, [(499, ""), (500, "3 calls left out"), (503, "")]);
        assert_eq!((lane.len(), lane[1000].time_ms), (1001, 1002));
    }

    #[test]
    fn a_headline_marks_its_cut() {
        assert_eq!(["\n one\n", "one\ntwo"].map(headline), ["one", "one…"]);
        assert_eq!(headline(&"é".repeat(161)), "é".repeat(160) + "…");
    }
}
