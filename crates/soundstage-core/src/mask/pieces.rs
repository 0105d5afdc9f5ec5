//! Finds what is left of a secret after a text was shortened, or its base64 was wrapped.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::spelling::SHORTEST_BASE64;

/// How far on either side of a piece the text decides about it.
pub(super) const CONTEXT: usize = 48;

/// What stands where a text was cut. The last is for a cut through a character.
const CUT_MARKS: [&str; 3] = ["…", "[...]", "\u{FFFD}"];

/// Shorter pieces cannot be told from other text.
const SHORTEST: usize = 3;

/// So much of a secret's base64 is no accident, wherever it stands.
const TELLING_BASE64: usize = 12;

#[derive(Debug, Clone)]
pub(super) struct Pieces {
    /// Each with whether it is base64.
    forms: Vec<(String, bool)>,
    /// The forms and offsets at which these bytes stand.
    places: HashMap<[u8; SHORTEST], Vec<(usize, usize)>>,
    /// By two bytes, whether any of those keys starts so. It spares most bytes of a log the hashing.
    openings: Vec<bool>,
}

impl Pieces {
    pub(super) fn new(forms: BTreeSet<(String, bool)>) -> Self {
        let (mut places, mut openings) = (HashMap::<_, Vec<_>>::new(), vec![false; 1 << 16]);
        for (index, (form, _)) in forms.iter().enumerate() {
            for (offset, key) in form.as_bytes().array_windows().enumerate() {
                places.entry(*key).or_default().push((index, offset));
                openings[opening(key)] = true;
            }
        }
        Self { forms: forms.into_iter().collect(), places, openings }
    }

    /// They may overlap.
    pub(super) fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (start, key) in text.array_windows().enumerate() {
            if !self.openings[opening(key)] {
                continue;
            }
            for &(index, offset) in self.places.get(key).into_iter().flatten() {
                let (form, is_base64) = &self.forms[index];
                let (lost_start, form) = form.as_bytes().split_at(offset);
                // Such a piece has been looked at, from an earlier start.
                if offset > 0 && text[..start].last() == lost_start.last() {
                    continue;
                }
                let length = form.iter().zip(&text[start..]).take_while(|(a, b)| a == b).count();
                let (at, lost_end) = (start..start + length, &form[length..]);
                let piece = Piece { text, at, lost_start, lost_end };
                found.extend(if *is_base64 { piece.as_wrapped() } else { piece.as_cut() });
            }
        }
        found
    }
}

fn opening(key: &[u8; SHORTEST]) -> usize {
    usize::from(key[0]) << 8 | usize::from(key[1])
}

/// A stretch of a text that is also in a secret, and what the secret has on either side of it.
struct Piece<'a> {
    text: &'a [u8],
    at: Range<usize>,
    lost_start: &'a [u8],
    lost_end: &'a [u8],
}

impl Piece<'_> {
    /// Secrets hold everyday text, such as `https://`, so only a mark of a cut makes a piece of that.
    fn as_cut(&self) -> Option<Range<usize>> {
        let (before, after) = (&self.text[..self.at.start], &self.text[self.at.end..]);
        let marks = || CUT_MARKS.iter().map(|mark| mark.as_bytes());
        let starts = self.lost_start.is_empty() || marks().any(|mark| before.ends_with(mark));
        (starts && (self.lost_end.is_empty() || marks().any(|mark| after.starts_with(mark))))
            .then(|| self.at.clone())
    }

    /// A diff's sign, a time or an indent may stand at the start of each line.
    fn as_wrapped(&self) -> Option<Range<usize>> {
        let Range { mut start, mut end } = self.at;
        let before = &self.text[start.saturating_sub(CONTEXT)..start];
        let after = &self.text[end..self.text.len().min(end + CONTEXT)];
        let starts_a_word =
            before.ends_with(b"\\n") || !before.last().is_some_and(u8::is_ascii_alphanumeric);
        let ends_a_word = !after.first().is_some_and(u8::is_ascii_alphanumeric);
        let is_an_end = (self.lost_start.is_empty() && (ends_a_word || self.lost_end.is_empty()))
            || (self.lost_end.is_empty() && starts_a_word);
        if !is_an_end && self.at.len() < TELLING_BASE64 {
            return None;
        }
        // What is too short to be found by itself is looked for across the break.
        let is_break = |byte: &u8| b"\r\n\\".contains(byte);
        let is_stub = |lost: &[u8]| (1..SHORTEST_BASE64).contains(&lost.len());
        if is_stub(self.lost_start) {
            let mut stubs = before.windows(self.lost_start.len() + 1);
            let stub = stubs
                .rposition(|it| it.starts_with(self.lost_start) && is_break(&it[it.len() - 1]));
            start -= stub.map_or(0, |stub| before.len() - stub);
        }
        if is_stub(self.lost_end) && after.first().is_some_and(is_break) {
            let stub = after.windows(self.lost_end.len()).position(|it| it == self.lost_end);
            end += stub.map_or(0, |stub| stub + self.lost_end.len());
        }
        (end - start >= SHORTEST_BASE64).then_some(start..end)
    }
}
