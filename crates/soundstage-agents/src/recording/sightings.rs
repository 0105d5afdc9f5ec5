//! Finds values that the model took from a tool's result and that will differ in a replay, such as a commit's hash.

use std::ops::Range;

use regex::Regex;
use serde_json::Value;
use soundstage_core::mask::Masker;
use soundstage_core::variables::{Variables, as_text};

use super::likeness::{Sort, changing, fixed, pattern};
use super::placeholders::SHORTEST;

/// How many bytes of its line before a value help to find it again.
const CONTEXT: usize = 40;

#[derive(Default)]
pub(super) struct Sightings<'a> {
    /// The results so far: the place of each one's call, its text, and the variables of its turn.
    results: Vec<(String, &'a str, &'a Variables)>,
    values: Variables,
    /// The place of a call, a variable's name, and the pattern that finds its value in that call's result.
    captures: Vec<(String, String, String)>,
}

impl<'a> Sightings<'a> {
    pub(super) fn note(&mut self, pointer: String, result: &'a str, variables: &'a Variables) {
        self.results.push((pointer, result, variables));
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
                let firm = places_of(variables, &text);
                let handles = changing(&text, &firm).into_iter().filter(|(_, sort)| sort.is_handle);
                // What a number or a word is shows only in the result, as in `session ID 4711`.
                let words = fixed("[0-9A-Za-z]+");
                let mut values: Vec<&str> = handles.map(|(range, _)| &text[range]).collect();
                values.extend(words.find_iter(&text).map(|word| word.as_str()));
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
        let found = self.results.iter().find_map(|(pointer, result, variables)| {
            Some((pointer.clone(), finder(value, result, variables, masker)?))
        });
        if let Some((pointer, pattern)) = found {
            let name = format!("SEEN_{}", self.captures.len() + 1);
            self.values.set(&name, value);
            self.captures.push((pointer, name, pattern));
        }
    }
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
