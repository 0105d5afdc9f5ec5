//! Finds values that the model took from a tool's result and that will differ in a replay, such as a commit's hash.

use std::ops::Range;

use regex::Regex;
use serde_json::Value;
use soundstage_core::mask::Masker;
use soundstage_core::variables::{Variables, as_text};

use super::likeness::{Sort, changing, pattern};
use super::placeholders::SHORTEST;

/// How many bytes of its line before a value help to find it again.
const CONTEXT: usize = 40;

#[derive(Default)]
pub(super) struct Sightings<'a> {
    results: Vec<Seen<'a>>,
    values: Variables,
    /// The place of a call, a variable's name, and the pattern that finds its value in that call's result.
    captures: Vec<(String, String, String)>,
}

/// A result that the model has read.
struct Seen<'a> {
    /// The place of its call in the recording.
    pointer: String,
    text: &'a str,
    variables: &'a Variables,
    handles: Vec<&'a str>,
}

impl<'a> Sightings<'a> {
    pub(super) fn note(&mut self, pointer: String, text: &'a str, variables: &'a Variables) {
        let handles = text.lines().flat_map(|line| handles(line, variables)).collect();
        self.results.push(Seen { pointer, text, variables, handles });
    }

    pub(super) fn values(&self) -> &Variables {
        &self.values
    }

    pub(super) fn into_captures(self) -> Vec<(String, String, String)> {
        self.captures
    }

    /// Makes a variable of each such value in what the model has said.
    pub(super) fn trace(&mut self, said: &Value, variables: &Variables, masker: &Masker) {
        match said {
            Value::Array(items) => items.iter().for_each(|it| self.trace(it, variables, masker)),
            Value::Object(entries) => {
                entries.values().for_each(|it| self.trace(it, variables, masker))
            }
            Value::String(_) | Value::Number(_) => {
                let text = as_text(said);
                let mut values: Vec<&str> =
                    text.lines().flat_map(|line| handles(line, variables)).collect();
                // What a number or a word is shows only in the result, as in `session ID 4711`.
                values.extend(text.split(|c: char| !c.is_ascii_alphanumeric()));
                values.retain(|value| value.len() >= SHORTEST);
                values.sort_unstable();
                values.dedup();
                values.into_iter().for_each(|value| self.find(value, masker));
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    fn find(&mut self, value: &str, masker: &Masker) {
        if self.values.texts().any(|(_, known)| known == value) {
            return;
        }
        let has_it = |seen: &&Seen<'_>| seen.handles.iter().any(|it| it.starts_with(value));
        let found = self.results.iter().filter(has_it).find_map(|seen| {
            Some((seen.pointer.clone(), finder(value, seen.text, seen.variables, masker)?))
        });
        if let Some((pointer, pattern)) = found {
            let name = format!("SEEN_{}", self.captures.len() + 1);
            self.values.set(&name, value);
            self.captures.push((pointer, name, pattern));
        }
    }
}

fn handles<'t>(line: &'t str, variables: &Variables) -> Vec<&'t str> {
    let found = changing(line, &places_of(variables, line)).into_iter();
    found.filter(|(_, sort)| sort.is_handle).map(|(range, _)| &line[range]).collect()
}

fn places_of(variables: &Variables, text: &str) -> Vec<Range<usize>> {
    let values = variables.texts().map(|(_, value)| value).filter(|value| value.len() >= SHORTEST);
    let places = values.flat_map(|value| {
        let starts = text.match_indices(&*value).map(|(start, _)| start..start + value.len());
        starts.collect::<Vec<_>>()
    });
    places.collect()
}

/// A pattern whose first match in `result` is `value`, and which suits another run's result too.
fn finder(value: &str, result: &str, variables: &Variables, masker: &Masker) -> Option<String> {
    let gives_it = |pattern: &String| {
        let regex = Regex::new(pattern).ok();
        regex.and_then(|regex| regex.captures(result)).is_some_and(|groups| groups[1] == *value)
    };
    let lines: Vec<&str> = result.lines().collect();
    lines.iter().enumerate().filter(|(_, line)| line.contains(value)).find_map(|(index, line)| {
        let firm = places_of(variables, line);
        let sorts = changing(line, &firm);
        let (range, group) = sorts
            .iter()
            .find_map(|(range, sort)| Some((range, group(value, &line[range.clone()], sort)?)))?;
        // The context stops short of anything that is this run's own, or a secret.
        let others =
            sorts.iter().map(|(other, _)| other).filter(|it| it.start + CONTEXT < range.start);
        let limits = firm.iter().chain(others).map(|it| it.end).filter(|end| *end <= range.start);
        let least = line.ceil_char_boundary(range.start.saturating_sub(CONTEXT));
        let start = limits.fold(least, usize::max);
        let context = &line[start..range.start];
        let context =
            if masker.text(line) == *line { pattern(context, &[]) } else { String::new() };
        let lead = if start == 0 && masker.text(line) == *line { "^" } else { "" };
        let plain = format!("(?m){lead}{context}{group}");
        // Among look-alikes, as in a log of commits, it goes by its rank.
        let rank = Regex::new(&plain).ok()?.captures_iter(result).position(|it| it[1] == *value);
        let unnamed = group.replacen('(', "(?:", 1);
        let ranked = rank.map(|rank| {
            format!("(?m)(?:{lead}{context}{unnamed}(?s:.*?)){{{rank}}}{lead}{context}{group}")
        });
        let by_line = format!(r"\A(?:.*\n){{{index}}}.*?{context}{group}");
        [Some(plain), ranked, Some(by_line)].into_iter().flatten().find(gives_it)
    })
}

/// The group that takes `value` from a `whole` of this sort. Models shorten hashes.
fn group(value: &str, whole: &str, sort: &Sort) -> Option<String> {
    let is_hash = value.len() >= 7 && whole.chars().all(|c| c.is_ascii_hexdigit());
    match whole.strip_prefix(value).filter(|_| sort.is_handle)? {
        "" if is_hash && sort.becomes.contains("a-f") => Some(r"([0-9a-f]{7,})\b".to_owned()),
        "" => Some(format!("({})", sort.becomes)),
        _ => is_hash.then(|| format!("([0-9a-f]{{{}}})", value.len())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What the captures for `said`, which followed the result `then`, find in the result `now`.
    fn found(then: &str, said: &str, now: &str) -> Vec<String> {
        let variables = Variables::from_iter([("UNIQUE", "k3x9a7q2m5z8")]);
        let mut sightings = Sightings::default();
        sightings.note(String::new(), then, &variables);
        sightings.trace(&said.into(), &variables, &Masker::default());
        let captures = sightings.into_captures().into_iter();
        captures
            .map(|(.., it)| Regex::new(&it).unwrap().captures(now).unwrap()[1].to_owned())
            .collect()
    }

    #[test]
    fn a_value_that_was_passed_on_is_found_again() {
        for (then, said, now, value) in [
            ("1a2b3c4 Two\n5d6e7f8 One", "git show 5d6e7f8", "aaaaaaa Two\nbbbbbbb One", "bbbbbbb"),
            ("commit 1a2b3c4d5e6f", "in 1a2b3c4", "commit fedcbafedcba", "fedcbaf"),
            ("running with session ID 4711", "stop 4711", "running with session ID 58112", "58112"),
            ("/tmp/tmp.Ab3dEfGh", "cd /tmp/tmp.Ab3dEfGh", "/tmp/tmp.zzzzzzzz", "zzzzzzzz"),
            ("k3x9a7q2m5z8: id 4711", "k3x9a7q2m5z8 4711", "other: id 9000", "9000"),
            ("made msg_a8Kd93kZp1", "get msg_a8Kd93kZp1", "made msg_bbbb", "bbbb"),
        ] {
            assert_eq!(found(then, said, now), [value], "{then}");
        }
        assert!(found("4711 files in main", "4711 files in main", "").is_empty());
    }
}
