//! The least-privilege table: what each kind of token was granted, and what it needed.

use std::collections::BTreeMap;

use soundstage_core::audit::TokenUse;

use crate::columns::aligned;

type Levels = BTreeMap<String, String>;

/// A row for all the tokens that one App minted with the same grant. There are no lines if there are no tokens.
pub(crate) fn table<'a>(tokens: impl Iterator<Item = &'a TokenUse>) -> Vec<String> {
    let mut kinds: BTreeMap<(&str, &Levels), (usize, Levels, Levels)> = BTreeMap::new();
    for token in tokens.filter(|token| token.minted) {
        let (count, used, denied) = kinds.entry((&token.actor, &token.granted)).or_default();
        *count += 1;
        raise(used, &token.used);
        raise(denied, &token.denied);
    }
    if kinds.is_empty() {
        return Vec::new();
    }
    let mut rows =
        vec![["App", "tokens", "granted", "used", "more than needed", "denied"].map(str::to_owned)];
    for ((actor, granted), (count, used, denied)) in kinds {
        let spare = granted.iter().filter(|(name, level)| used.get(*name) != Some(level));
        rows.push([
            actor.to_owned(),
            count.to_string(),
            cell(granted.iter()),
            cell(used.iter()),
            cell(spare),
            cell(denied.iter()),
        ]);
    }
    aligned(&rows)
}

/// Keeps the higher level of each permission; `write` sorts after `read`.
fn raise(levels: &mut Levels, others: &Levels) {
    for (name, level) in others {
        let known = levels.entry(name.clone()).or_default();
        if *known < *level {
            known.clone_from(level);
        }
    }
}

/// Every token may read metadata, so that says nothing.
fn cell<'a>(levels: impl Iterator<Item = (&'a String, &'a String)>) -> String {
    let named: Vec<String> = levels
        .filter(|(name, _)| *name != "metadata")
        .map(|(name, level)| format!("{name}:{level}"))
        .collect();
    if named.is_empty() { "-".to_owned() } else { named.join(" ") }
}
