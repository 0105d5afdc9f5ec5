//! The numbers that seeded issues and pull requests get.

use std::ops::Range;

use crate::RepoSeed;

/// The greatest `number` and `times`. Numbers must stay well within GraphQL's 32-bit integers.
pub(super) const MAX_NUMBER: u64 = 1_000_000_000;
pub(super) const MAX_TIMES: u64 = 1_000_000;

/// An item of `issues` or `pulls`, by its index.
#[derive(Debug, Clone, Copy)]
pub(super) enum Item {
    Issue(usize),
    Pull(usize),
}

/// Each item with its numbers, lowest first. One without a `number` follows the highest number before it in the file,
/// passing over those that later items ask for.
pub(super) fn assign(repo: &RepoSeed) -> Vec<(Item, Range<u64>)> {
    let issues = repo
        .issues
        .iter()
        .enumerate()
        .map(|(at, it)| (Item::Issue(at), it.number, it.times.unwrap_or(1)));
    let pulls = repo.pulls.iter().enumerate().map(|(at, it)| (Item::Pull(at), it.number, 1));
    let items: Vec<_> = issues.chain(pulls).collect();
    let span = |first: u64, count: u64| first..first.saturating_add(count);
    let asked: Vec<_> =
        items.iter().filter_map(|(_, number, count)| Some(span((*number)?, *count))).collect();

    let mut next = 1;
    let mut assigned = Vec::new();
    for (item, number, count) in items {
        let mut numbers = span(number.unwrap_or(next), count);
        while let Some(taken) =
            asked.iter().find(|taken| number.is_none() && overlap(taken, &numbers))
        {
            numbers = span(taken.end, count);
        }
        next = next.max(numbers.end);
        assigned.push((item, numbers));
    }
    assigned.sort_by_key(|(_, numbers)| numbers.start);
    assigned
}

pub(super) fn overlap(one: &Range<u64>, other: &Range<u64>) -> bool {
    one.start < other.end && other.start < one.end
}
