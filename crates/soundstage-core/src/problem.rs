//! What is wrong with an input, found before anything starts.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::position::Position;
use crate::text::{printable, shorten};

/// The most characters of an offending line that are shown.
const QUOTED: usize = 200;

/// One fault in a file or an argument.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Problem {
    /// What is wrong, in one line.
    pub title: String,
    /// Where.
    pub at: Option<Position>,
    /// The offending line of the file.
    pub text: Option<Box<str>>,
    /// What to do about it.
    pub hint: Option<Box<str>>,
}

impl Problem {
    /// A problem with no place and no hint yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), at: None, text: None, hint: None }
    }

    /// Says where it is.
    #[must_use]
    pub fn at(self, at: &Position) -> Self {
        Self { at: Some(at.clone()), ..self }
    }

    /// Says what to do about it.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into().into()), ..self }
    }

    /// Takes the offending line from the text of the file that the problem points into, unless it has one.
    #[must_use]
    pub fn quoting(mut self, source: &str) -> Self {
        if let (Some(at), None) = (&self.at, &self.text) {
            self.text = source.lines().nth(at.line.saturating_sub(1)).map(Into::into);
        }
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.title))?;
        if let Some(at) = &self.at {
            write!(f, "\n  --> {at}:{}", at.column)?;
            if let Some(text) = &self.text {
                let number = at.line.to_string();
                write!(
                    f,
                    "\n  {number} | {}",
                    printable(&shorten(&text.replace('\t', " "), QUOTED))
                )?;
                if at.column <= QUOTED {
                    write!(
                        f,
                        "\n  {:gutter$} | {:>column$}",
                        "",
                        "^",
                        gutter = number.len(),
                        column = at.column
                    )?;
                }
            }
        }
        match &self.hint {
            Some(hint) => write!(f, "\n  hint: {}", printable(hint)),
            None => Ok(()),
        }
    }
}

impl std::error::Error for Problem {}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let allowed = (word.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

/// A hint for an unknown word: its near spelling, or else the choices.
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    let candidates: Vec<&str> = candidates.into_iter().collect();
    match nearest(word, candidates.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if candidates.is_empty() => "there are none to choose from".to_owned(),
        None => shorten(&format!("choose from: {}", candidates.join(", ")), 400).into_owned(),
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn shows_the_line_with_a_caret() {
        let at = Position { column: 3, ..Position::new(Path::new("a.yaml"), 2) };
        let problem = Problem::new("unknown key `rn`").at(&at).hint(suggest("rn", ["api", "run"]));
        assert_eq!(
            problem.quoting("steps:\n- rn: ls\n").to_string(),
            "unknown key `rn`\n  --> a.yaml:2:3\n  2 | - rn: ls\n    |   ^\n  hint: did you mean `run`?"
        );
    }

    #[test]
    fn lists_the_choices_when_none_is_near() {
        assert_eq!(suggest("banana", ["api", "run"]), "choose from: api, run");
    }
}
