//! What the terminal shows below the cases: what the local GitHub lacked, what tokens needed, the agents side by side,
//! and what has changed.

use std::collections::BTreeMap;

use soundstage_core::escape::one_line;
use soundstage_core::model::ModelMode;
use soundstage_core::text::counted;

use crate::columns::aligned;
use crate::scorecard::Scorecard;
use crate::{grid, privilege, words};

/// Each holds a run's text as it is.
pub(crate) fn paragraphs(scorecard: &Scorecard) -> Vec<String> {
    let attempts = || scorecard.cases.iter().flat_map(|case| &case.attempts);
    let mut paragraphs = Vec::new();
    let mut add = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            paragraphs.push(format!("{title}{}", lines.join("\n")));
        }
    };
    add("Called, but not implemented by the local GitHub:\n", lacking(scorecard));
    add("Least privilege:\n", privilege::table(attempts().flat_map(|attempt| &attempt.tokens)));
    add("", aligned(&grid::rows(&scorecard.cases)));
    for (title, ids) in scorecard.changes.iter().flat_map(|changes| changes.lists()) {
        add(&format!("{title}:\n"), ids.iter().map(|id| format!("  {}", one_line(id))).collect());
    }
    paragraphs.extend(scorecard.changes.iter().filter_map(|changes| changes.sameness()));
    let unjudged = attempts().flat_map(|it| &it.steps).flat_map(|step| &step.judged).count();
    if scorecard.no_judge && unjudged > 0 {
        paragraphs.push(format!("--no-judge left out {}.", counted(unjudged, "check")));
    }
    // A script costs nothing, so its one run's count would only be noise.
    if scorecard.model != ModelMode::Script || scorecard.cases.iter().any(|it| it.rate.is_some()) {
        paragraphs.extend(scorecard.usage.iter().map(|spent| format!("Usage: {spent}")));
    }
    paragraphs.extend(words::missing_shards(scorecard));
    paragraphs
}

fn lacking(scorecard: &Scorecard) -> Vec<String> {
    let mut cases: BTreeMap<&str, usize> = BTreeMap::new();
    for case in &scorecard.cases {
        let mut names: Vec<_> = case.trials().flat_map(|trial| &trial.unimplemented).collect();
        names.sort();
        names.dedup();
        names.into_iter().for_each(|name| *cases.entry(name).or_default() += 1);
    }
    let line = |(name, count)| format!("  {} ({})", one_line(name), counted(count, "case"));
    cases.into_iter().map(line).collect()
}
