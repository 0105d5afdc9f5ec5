//! Matching text by whole words, whatever their case, their endings and the punctuation between them.

use rust_stemmers::{Algorithm, Stemmer};

/// Words that must follow one another.
pub(super) struct Phrase {
    stems: Vec<String>,
    lower: String,
    stemmer: Stemmer,
}

impl Phrase {
    /// None for text that has no word.
    pub(super) fn new(text: &str) -> Option<Self> {
        let (lower, stemmer) = (text.to_lowercase(), Stemmer::create(Algorithm::English));
        let stems: Vec<_> = words(&lower).map(|word| stemmer.stem(word).into_owned()).collect();
        (!stems.is_empty()).then_some(Self { stems, lower, stemmer })
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        // Stemming is slow and keeps a word's first letter, which so rules out most words.
        let same = |(word, stem): (&&str, &String)| {
            word.as_bytes().first() == stem.as_bytes().first() && self.stemmer.stem(word) == *stem
        };
        let text = text.to_lowercase();
        let words: Vec<_> = words(&text).collect();
        words.windows(self.stems.len()).any(|window| window.iter().zip(&self.stems).all(same))
    }

    /// For names, which also match by any part.
    pub(super) fn is_part_of(&self, name: &str) -> bool {
        name.to_lowercase().contains(&self.lower) || self.is_in(name)
    }
}

/// Scripts that are written without spaces count each character as a word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|run| !run.is_empty());
    runs.flat_map(|run| run.split_inclusive(|c| matches!(c, '\u{3040}'..='\u{9fff}')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_whole_and_in_order() {
        let finds =
            |phrase| Phrase::new(phrase).unwrap().is_in("[Bug] It CRASHES on start-up: 起動失敗");
        assert!(finds("crashing") && finds("on start up") && finds("bug:") && finds("失敗"));
        assert!(!finds("cras") && !finds("start on") && !finds("it on"));
        assert!(Phrase::new("--").is_none());
    }
}
