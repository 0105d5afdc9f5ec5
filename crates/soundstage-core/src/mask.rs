//! Keeping secrets out of what is shown and stored.

mod pieces;
mod spelling;

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Range;

use regex::bytes::{NoExpand, Regex, RegexBuilder};
use serde_json::Value;

use pieces::{CONTEXT, Pieces};

const MASK: &str = "***";

/// A string of this many bytes may have been cut off with no mark, as the answer to a webhook is.
const LONG: usize = 1024;

/// Replaces secrets by `***`: whole and line by line, as they are and as JSON, URLs and base64 spell them.
#[derive(Debug, Clone, Default)]
pub struct Masker(Option<Secrets>);

#[derive(Debug, Clone)]
struct Secrets {
    whole: Regex,
    pieces: Pieces,
    /// The strings within secrets that are JSON.
    members: BTreeSet<String>,
    /// The most bytes that one secret can take.
    longest: usize,
}

impl Masker {
    /// A masker for these values. Blank ones are ignored.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Result<Self, regex::Error> {
        let (mut texts, mut members) = (BTreeSet::new(), BTreeSet::new());
        for secret in secrets.into_iter().map(str::trim).filter(|secret| !secret.is_empty()) {
            let lines = secret.lines().map(str::trim).filter(|line| tells_something(line));
            texts.extend(lines.chain([secret]).map(str::to_owned));
            let json = serde_json::from_str(secret).unwrap_or_default();
            let within = spelling::members(&json).into_iter().filter(|it| tells_something(it));
            members.extend(within.map(str::to_owned));
        }
        // Only in their quotes, as some are everyday words.
        texts.extend(members.iter().map(|member| Value::from(member.as_str()).to_string()));
        let (mut patterns, mut forms) = (Vec::new(), BTreeSet::new());
        for text in &texts {
            let (pattern, longest) = spelling::however_escaped(text);
            patterns.push((Reverse(text.len()), pattern, longest));
            let usual = spelling::usual(text);
            forms.extend(usual.iter().map(|form| (form.clone(), false)));
            // A file that is sent in base64 is often JSON.
            let [plain, in_json, ..] = &usual;
            for form in [plain, in_json].into_iter().flat_map(|it| spelling::in_base64(it)) {
                patterns.push((Reverse(form.len()), regex::escape(&form), form.len()));
                forms.insert((form, true));
            }
        }
        // The first alternative that matches wins, and one secret may begin with another.
        patterns.sort();
        patterns.dedup();
        let Some(longest) = patterns.iter().map(|(.., longest)| *longest).max() else {
            return Ok(Self::default());
        };
        let alternatives: Vec<&str> = patterns.iter().map(|(_, it, _)| it.as_str()).collect();
        let whole = RegexBuilder::new(&alternatives.join("|")).size_limit(1 << 28).build()?;
        Ok(Self(Some(Secrets { whole, pieces: Pieces::new(forms), members, longest })))
    }

    /// Whether it has nothing to mask.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// The text without its secrets, nor the pieces that shortening or wrapping left of one.
    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.drain(&mut text.into(), true)).into_owned()
    }

    /// The same for a string that was read out of JSON.
    pub fn json_string(&self, text: &str) -> String {
        if self.0.as_ref().is_some_and(|secrets| secrets.members.contains(text)) {
            return MASK.to_owned();
        }
        if text.len() < LONG {
            return self.text(text);
        }
        let masked = self.text(&format!("{text}…"));
        masked.strip_suffix('…').unwrap_or(&masked).to_owned()
    }

    /// Masks whole secrets only, for a text that is played back and so must lose nothing to a guess.
    pub fn whole_secrets(&self, text: &str) -> String {
        let masked = self.0.as_ref().map_or(Cow::from(text.as_bytes()), |secrets| {
            secrets.whole.replace_all(text.as_bytes(), NoExpand(MASK.as_bytes()))
        });
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// Masks a stream: takes from `pending` what can be passed on, and leaves what may be the start of a secret.
    /// At the stream's `end` it takes everything.
    pub fn drain(&self, pending: &mut Vec<u8>, end: bool) -> Vec<u8> {
        let Some(secrets) = &self.0 else {
            return std::mem::take(pending);
        };
        let held = if end { 0 } else { secrets.longest + 3 * CONTEXT };
        let Some(safe @ 1..) = pending.len().checked_sub(held) else {
            return Vec::new();
        };
        let mut masked = Vec::with_capacity(safe);
        let mut taken = 0;
        for secret in secrets.find(pending) {
            // One just after `safe` is taken too, as it may be known only by what stands before it.
            if secret.start >= taken.max(safe + CONTEXT) {
                break;
            }
            if secret.start >= taken {
                masked.extend_from_slice(&pending[taken..secret.start]);
                masked.extend_from_slice(MASK.as_bytes());
            }
            taken = taken.max(secret.end);
        }
        masked.extend_from_slice(&pending[taken..safe.max(taken)]);
        pending.drain(..safe.max(taken));
        masked
    }
}

impl Secrets {
    /// By their starts. They may overlap.
    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.pieces.find(text);
        found.extend(self.whole.find_iter(text).map(|secret| secret.range()));
        found.sort_by_key(|secret| secret.start);
        found
    }
}

/// A part of a longer secret such as a closing brace gives nothing away.
fn tells_something(part: &str) -> bool {
    part.len() >= 8
        || (part.len() >= 4 && part.chars().filter(|it| it.is_alphanumeric()).count() >= 3)
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;

    use super::*;

    #[test]
    fn masks_plain_and_json_spellings() {
        let masker = Masker::new(["s3cret", "s3cret\"too", " "]).unwrap();
        assert_eq!(masker.text(r#"s3cret s3cret"too "s3cret\"too""#), r#"*** *** "***""#);
        assert_eq!(masker.text("cut at s3cre… and at s…"), "cut at ***… and at s…");
    }

    #[test]
    fn masks_json_within_json() {
        let mut text = "pa\"ss\\wo\nrd".to_owned();
        let masker = Masker::new([text.as_str()]).unwrap();
        for _ in 0..4 {
            text = Value::from(text).to_string();
            assert_eq!(masker.text(&text).replace(['"', '\\'], ""), MASK, "{text}");
        }
    }

    #[test]
    fn masks_json_that_is_then_encoded() {
        let masker = Masker::new(["made\"up-secret"]).unwrap();
        assert_eq!(masker.text("%22made%5C%22up-secret%22"), "%22***%22");
        let masked = masker.text(&BASE64_STANDARD.encode(r#"{"k":"made\"up-secret"}"#));
        assert!(masked.contains(MASK) && masked.len() < 18, "{masked}");
    }

    #[test]
    fn masks_url_and_base64_spellings() {
        let masker = Masker::new(["sk-made/up+key"]).unwrap();
        assert_eq!(masker.text("?k=sk-made%2Fup%2Bkey&"), "?k=***&");
        for user in ["", "a:", "bob:"] {
            let masked = masker.text(&BASE64_STANDARD.encode(format!("{user}sk-made/up+key")));
            assert!(masked.contains("***") && masked.len() < 14, "{masked}");
        }
    }

    #[test]
    fn masks_a_secret_that_is_split_between_reads() {
        let masker = Masker::new(["s3cret"]).unwrap();
        for size in 1..12 {
            let (mut pending, mut masked) = (Vec::new(), Vec::new());
            for chunk in b"a s3cret, s3crets3cret s3c".chunks(size) {
                pending.extend_from_slice(chunk);
                masked.extend(masker.drain(&mut pending, false));
            }
            masked.extend(masker.drain(&mut pending, true));
            assert_eq!(masked, b"a ***, ****** s3c");
        }
    }

    #[test]
    fn masks_each_encoders_escapes() {
        let masker = Masker::new(["a/b <é>*'c"]).unwrap();
        for spelt in [
            r"a\/b \u003c\u00e9\u003e*'c",
            r"a/b <\\u00E9>*'c",
            "a/b%20%3C%C3%A9%3E%2A%27c",
            "a%2fb+%3c%c3%a9%3e*'c",
            "a%252Fb%2520%253C%25C3%25A9%253E*%2527c",
            r"a/b\ \<é\>\*\'c",
        ] {
            assert_eq!(masker.text(&format!("({spelt})")), "(***)", "{spelt}");
        }
    }

    #[test]
    fn masks_what_a_cut_leaves_and_not_what_only_looks_alike() {
        let masker = Masker::new(["correct horse battery", "battery staple"]).unwrap();
        assert_eq!(masker.text("…ttery, correct [...] battery"), "…***, ***[...]***");
        assert_eq!(masker.text("correct horse battery staple"), "***");
        assert_eq!(masker.text("a correct horse, a battery"), "a correct horse, a battery");
        let long = ".".repeat(LONG);
        assert_eq!(masker.json_string(&format!("{long}correct ho")), long + "***");
    }

    #[test]
    fn masks_the_lines_and_members_of_a_secret() {
        let masker = Masker::new(["alice\nhunter2\n}", r#"{"id":"k-17","n":"a"}"#]).unwrap();
        assert_eq!(masker.text("+alice\n+hunter2\n+}"), "+***\n+***\n+}");
        assert_eq!(masker.text(r#"{"n": "a", "id": "k-17"}"#), r#"{"n": "a", "id": ***}"#);
        assert_eq!(masker.json_string("k-17"), "***");
    }

    #[test]
    fn masks_base64_wherever_it_is_wrapped_and_however_it_is_read() {
        let long = "made-up-0123456789-abcdefghijklmnopqrstuvwxyz-ABCDEFGHIJKLMNOPQRSTUVWXYZ-key";
        for (secret, width, gap) in [(long, 64, "\n+"), (long, 76, "\\n"), ("12345", 64, "\r\n")] {
            let masker = Masker::new([secret]).unwrap();
            for lead in 0..60 {
                let encoded = BASE64_STANDARD.encode([&vec![0; lead], secret.as_bytes()].concat());
                let lines: Vec<_> = encoded.as_bytes().chunks(width).collect();
                let wrapped = lines.join(gap.as_bytes());
                let masked = masker.text(str::from_utf8(&wrapped).unwrap());
                // Zeros are `A`s, and a character at each edge is shared with what is beside the secret.
                let left = masked.replace(gap, "").replace(['A', '*', '=', '\\'], "");
                assert!(left.len() <= 2, "{masked}");

                let (mut pending, mut streamed) = (Vec::new(), Vec::new());
                for chunk in [&wrapped[..], &[b' '; 300]].concat().chunks(7) {
                    pending.extend_from_slice(chunk);
                    streamed.extend(masker.drain(&mut pending, false));
                }
                streamed.extend(masker.drain(&mut pending, true));
                assert_eq!(String::from_utf8_lossy(&streamed).trim_end(), masked.trim_end());
            }
        }
    }
}
