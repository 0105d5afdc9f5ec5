//! Matching results by id, across runs and sides.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::outcome::Seen;
use crate::results::{Red, Report, Status};

/// One test, or all that share its id and file.
#[derive(Debug)]
pub(super) struct Row<'a> {
    pub(super) id: &'a str,
    pub(super) file: Option<&'a str>,
    pub(super) base: Tally<'a>,
    pub(super) head: Tally<'a>,
    pub(super) original: Tally<'a>,
}

/// All runs of a row on one side.
#[derive(Debug)]
pub(super) struct Tally<'a> {
    pub(super) seen: Seen,
    /// The red that proves least.
    pub(super) red: Option<&'a Red>,
    /// Its results in the run that has most: more than one if the id is not unique.
    pub(super) results: Vec<Seen>,
}

impl<'a> Tally<'a> {
    fn new(runs: &[Vec<&'a Status>]) -> Self {
        let each: Vec<Vec<Seen>> =
            runs.iter().map(|run| run.iter().map(|status| seen(status)).collect()).collect();
        let results = each.iter().max_by_key(|run| run.len()).cloned().unwrap_or_default();
        let worst = [Seen::Flaky, Seen::Fail, Seen::Pass, Seen::Skip];
        let is_steady =
            each.iter().all(|run| worst.iter().all(|&it| count(run, it) == count(&results, it)));
        let worst = worst.into_iter().find(|it| results.contains(it)).unwrap_or(Seen::Missing);
        let reds = runs.iter().flatten().filter_map(|status| match status {
            Status::Red(red) | Status::Flaky(red) => Some(red),
            Status::Pass | Status::Skip => None,
        });
        let red = reds.min_by_key(|red| red.kind.is_true_red());
        Self { seen: if is_steady { worst } else { Seen::Flaky }, red, results }
    }

    pub(super) fn count(&self, seen: Seen) -> usize {
        count(&self.results, seen)
    }

    /// Whether any run names it. If none does, its red is that of a file or a build.
    pub(super) fn is_reported(&self) -> bool {
        !self.results.is_empty()
    }

    /// How many of its results are not skips.
    pub(super) fn ran(&self) -> usize {
        self.results.len() - self.count(Seen::Skip)
    }
}

fn count(results: &[Seen], seen: Seen) -> usize {
    results.iter().filter(|&&result| result == seen).count()
}

fn seen(status: &Status) -> Seen {
    match status {
        Status::Pass => Seen::Pass,
        Status::Skip => Seen::Skip,
        Status::Flaky(_) => Seen::Flaky,
        Status::Red(_) => Seen::Fail,
    }
}

/// A row for each test, in the order of the ids.
pub(super) fn rows<'a>(
    base: &'a [Report],
    head: &'a [Report],
    original: Option<&'a Report>,
) -> Vec<Row<'a>> {
    let runs: Vec<&Report> = base.iter().chain(head).chain(original).collect();
    // Some reports give a file only for a red test, so the file tells tests apart only where it must.
    let (mut files, mut shared) = (HashMap::new(), HashSet::new());
    for test in runs.iter().flat_map(|run| &run.tests) {
        if let Some(file) = test.file.as_deref()
            && *files.entry(test.id.as_str()).or_insert(file) != file
        {
            shared.insert(test.id.as_str());
        }
    }
    let mut table: BTreeMap<(&str, Option<&str>), Vec<Vec<&Status>>> = BTreeMap::new();
    for (number, run) in runs.iter().enumerate() {
        for test in &run.tests {
            let id = test.id.as_str();
            let file =
                if shared.contains(id) { test.file.as_deref() } else { files.get(id).copied() };
            let row = table.entry((id, file)).or_insert_with(|| vec![Vec::new(); runs.len()]);
            row[number].push(&test.status);
        }
    }
    let row = |((id, file), runs): ((&'a str, _), Vec<Vec<&'a Status>>)| {
        let (on_base, rest) = runs.split_at(base.len());
        let (on_head, on_original) = rest.split_at(head.len());
        let [base, head, original] = [on_base, on_head, on_original].map(Tally::new);
        Row { id, file, base, head, original }
    };
    table.into_iter().map(row).collect()
}
