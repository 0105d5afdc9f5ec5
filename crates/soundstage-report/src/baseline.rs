//! What has changed since an earlier run.

use std::collections::HashMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use soundstage_core::event::Status;

use crate::scorecard::{CaseResult, Scorecard};

/// The ids of the cases whose status differs from the baseline's. An error counts as a failure.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Changes {
    /// The baseline's folder.
    baseline: String,
    /// They fail now, and did not or were not there.
    newly_failing: Vec<String>,
    /// They pass now, and failed.
    newly_passing: Vec<String>,
    /// They came to a verdict, and are now skipped or not applicable.
    newly_skipped: Vec<String>,
    /// They are no longer there.
    vanished: Vec<String>,
}

impl Scorecard {
    /// Notes how this differs from the results that were read from `folder`.
    pub fn compare(&mut self, baseline: &Self, folder: &Path) {
        let mut changes = Changes { baseline: folder.display().to_string(), ..Changes::default() };
        let (earlier, later) = (by_id(baseline), by_id(self));
        for case in &self.cases {
            let was = counterpart(case, &later, &earlier).map(|it| it.status);
            let was_wrong = was.is_some_and(Status::went_wrong);
            let list = match case.status {
                Status::Fail | Status::Error if !was_wrong => &mut changes.newly_failing,
                Status::Pass if was_wrong => &mut changes.newly_passing,
                Status::Skip | Status::Na if was_wrong || was == Some(Status::Pass) => {
                    &mut changes.newly_skipped
                }
                _ => continue,
            };
            list.push(case.labels.id.clone());
        }
        let gone = baseline.cases.iter().filter(|it| counterpart(it, &earlier, &later).is_none());
        changes.vanished = gone.map(|case| case.labels.id.clone()).collect();
        self.changes = Some(changes);
    }
}

type ById<'a> = HashMap<&'a str, Vec<&'a CaseResult>>;

fn by_id(scorecard: &Scorecard) -> ById<'_> {
    let mut cases = ById::new();
    scorecard.cases.iter().for_each(|case| cases.entry(&case.labels.id).or_default().push(case));
    cases
}

/// The agent tells cases apart only where merged runs share an id, so that one agent's run can be another's baseline.
fn counterpart<'a>(case: &CaseResult, own: &ById, others: &ById<'a>) -> Option<&'a CaseResult> {
    let id = case.labels.id.as_str();
    match (&own.get(id)?[..], &others.get(id)?[..]) {
        ([_], [only]) => Some(only),
        (_, several) => several.iter().copied().find(|it| it.labels.agent == case.labels.agent),
    }
}

impl Changes {
    /// Those that are not empty, each with its title.
    pub(crate) fn lists(&self) -> impl Iterator<Item = (&'static str, &Vec<String>)> {
        let lists = [
            ("Newly failing", &self.newly_failing),
            ("Newly passing", &self.newly_passing),
            ("Newly skipped", &self.newly_skipped),
            ("Vanished", &self.vanished),
        ];
        lists.into_iter().filter(|(_, ids)| !ids.is_empty())
    }

    /// What to say if nothing has changed.
    pub(crate) fn sameness(&self) -> Option<String> {
        self.lists().next().is_none().then(|| format!("No change since {}.", self.baseline))
    }
}
