//! Keeping secrets out of what is shown and stored.

use base64::prelude::*;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::bytes::Regex;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const MASK: &str = "***";

/// Replaces secrets by `***`: whole and line by line, as they are and as JSON, URLs and base64 spell them.
#[derive(Debug, Clone, Default)]
pub struct Masker {
    pattern: Option<Regex>,
    /// Longest first.
    forms: Vec<String>,
}

impl Masker {
    /// A masker for these values. Blank ones are ignored.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a str>) -> Result<Self, regex::Error> {
        let mut forms = Vec::new();
        for secret in secrets.into_iter().map(str::trim).filter(|secret| !secret.is_empty()) {
            // A short line of a longer secret, such as a closing brace, gives nothing away.
            for text in secret.lines().map(str::trim).filter(|line| line.len() >= 8).chain([secret])
            {
                forms.extend(spellings(text));
            }
        }
        // The first alternative that matches wins, and one secret may begin with another.
        forms.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        forms.dedup();
        if forms.is_empty() {
            return Ok(Self::default());
        }
        let alternatives: Vec<String> = forms.iter().map(|form| regex::escape(form)).collect();
        Ok(Self { pattern: Some(Regex::new(&alternatives.join("|"))?), forms })
    }

    /// The text without its secrets, nor the start of one that shortening cut off.
    pub fn text(&self, text: &str) -> String {
        let whole = self.drain(&mut text.as_bytes().to_vec(), true);
        let mut masked = String::with_capacity(whole.len());
        for piece in String::from_utf8_lossy(&whole).split_inclusive('…') {
            match piece.strip_suffix('…').and_then(|cut| self.without_unfinished_secret(cut)) {
                Some(rest) => masked.extend([rest, MASK, "…"]),
                None => masked.push_str(piece),
            }
        }
        masked
    }

    fn without_unfinished_secret<'a>(&self, text: &'a str) -> Option<&'a str> {
        let starts = self
            .forms
            .iter()
            .flat_map(|form| form.char_indices().skip(3).map(|(end, _)| &form[..end]));
        starts.filter_map(|start| text.strip_suffix(start)).min_by_key(|rest| rest.len())
    }

    /// Masks a stream: takes from `pending` what can be passed on, and leaves what may be the start of a secret.
    /// At the stream's `end` it takes everything.
    pub fn drain(&self, pending: &mut Vec<u8>, end: bool) -> Vec<u8> {
        let (Some(pattern), Some(longest)) = (&self.pattern, self.forms.first()) else {
            return std::mem::take(pending);
        };
        let safe = if end { pending.len() } else { pending.len().saturating_sub(longest.len()) };
        let mut masked = Vec::with_capacity(safe);
        let mut taken = 0;
        for secret in pattern.find_iter(pending).take_while(|secret| secret.start() < safe) {
            masked.extend_from_slice(&pending[taken..secret.start()]);
            masked.extend_from_slice(MASK.as_bytes());
            taken = secret.end();
        }
        masked.extend_from_slice(&pending[taken..safe.max(taken)]);
        pending.drain(..safe.max(taken));
        masked
    }
}

fn spellings(secret: &str) -> Vec<String> {
    let escaped = |text: &str| {
        let json = serde_json::Value::from(text).to_string();
        json[1..json.len() - 1].to_owned()
    };
    let in_url = utf8_percent_encode(secret, RESERVED).to_string();
    let mut forms = vec![
        secret.to_owned(),
        escaped(secret),
        escaped(&escaped(secret)),
        in_url.replace("%20", "+"),
        in_url,
    ];
    // Within a longer text the secret starts at any of three offsets, and its edges mix with its neighbours.
    for offset in 0..3_usize {
        let encoded = BASE64_STANDARD.encode([&vec![0; offset], secret.as_bytes()].concat());
        let own = encoded.get((offset * 8).div_ceil(6)..(offset + secret.len()) * 8 / 6);
        // A shorter run would turn up by chance.
        forms.extend(
            own.filter(|own| own.len() >= 8)
                .into_iter()
                .flat_map(|own| [own.to_owned(), own.replace('+', "-").replace('/', "_")]),
        );
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_plain_and_json_spellings() {
        let masker = Masker::new(["s3cret", "s3cret\"too", " "]).unwrap();
        assert_eq!(masker.text(r#"s3cret s3cret"too "s3cret\"too""#), r#"*** *** "***""#);
        assert_eq!(masker.text("cut at s3cre… and at s…"), "cut at ***… and at s…");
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
}
