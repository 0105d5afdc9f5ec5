//! What an output's text must be like.

use regex::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::Failure;
use crate::jq::{Jq, JqError};
pub use crate::pattern::regex;
use crate::pattern::search;
use crate::position::Spanned;
use crate::template::Template;
use crate::text::shorten;
use crate::variables::Variables;

/// One check of a text.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Matcher {
    /// It is this, a final newline aside.
    Equals(Spanned<Template>),
    /// It holds this.
    Contains(Spanned<Template>),
    /// It does not hold this.
    Lacks(Spanned<Template>),
    /// This regular expression finds something in it.
    Matches(Spanned<Template>),
    /// It is JSON for which this yields at least one value, and only `true`.
    Jq(Spanned<Jq>),
}

impl Matcher {
    /// Judges `output`, which a failure calls `subject`.
    pub fn check(&self, subject: &str, output: &str, variables: &Variables) -> Result<(), Failure> {
        let (template, verb) = match self {
            Self::Jq(program) => return check_jq(program, subject, output, variables),
            Self::Equals(template) => (template, "equal"),
            Self::Contains(template) => (template, "contain"),
            Self::Lacks(template) => (template, "lack"),
            Self::Matches(template) => (template, "match"),
        };
        let wanted = template.render(variables)?;
        let holds = match self {
            Self::Equals(_) => without_final_newline(output) == without_final_newline(&wanted),
            Self::Matches(_) => search(&wanted, output, Regex::is_match)
                .map_err(|problem| problem.at(&template.at))?,
            Self::Lacks(_) => !output.contains(&wanted),
            _ => output.contains(&wanted),
        };
        if holds {
            return Ok(());
        }
        let seen = match self {
            // Quoting shows a difference in white space.
            Self::Equals(_) => format!("{:?}", without_final_newline(output)),
            Self::Lacks(_) => around(output, &wanted).to_owned(),
            _ => output.to_owned(),
        };
        let wanted = if matches!(self, Self::Matches(_)) {
            format!("`{wanted}`")
        } else {
            format!("{wanted:?}")
        };
        Err(Failure::assertion(format!("expected {subject} to {verb} {wanted}"))
            .at(&template.at)
            .seen(&seen))
    }
}

fn check_jq(
    program: &Spanned<Jq>,
    subject: &str,
    output: &str,
    variables: &Variables,
) -> Result<(), Failure> {
    let values = run_jq(program, output, variables)?;
    let instead = match values.iter().find(|value| **value != Value::Bool(true)) {
        Some(value) => shorten(&value.to_string(), 200).into_owned(),
        None if values.is_empty() => "nothing".to_owned(),
        None => return Ok(()),
    };
    let text = program.value.0.trim();
    let mut message =
        format!("expected jq `{text}` to be true of {subject}, but it yields {instead}");
    if let Some(left) = left_side(text, output, variables) {
        message.push_str(&format!(" (the left side is {})", shorten(&left.to_string(), 300)));
    }
    Err(Failure::assertion(message).at(&program.at).seen(output))
}

/// The value that a program of the form `LEFT == RIGHT` compares, which says more than `false` does.
fn left_side(program: &str, output: &str, variables: &Variables) -> Option<Value> {
    let mut comparisons = [" == ", " != ", " <= ", " >= ", " < ", " > "]
        .iter()
        .flat_map(|operator| program.match_indices(operator))
        .map(|(start, _)| Jq(program[..start].to_owned()))
        // A cut inside brackets or a string leaves no program.
        .filter(|left| left.check(variables.names()).is_ok());
    let left = comparisons.next().filter(|_| comparisons.next().is_none())?;
    let mut values = left.run(output, variables).ok()?;
    values.pop().filter(|value| values.is_empty() && !value.is_boolean())
}

/// All that a program yields for an output, or the failure that names the program and its line.
pub fn run_jq(
    program: &Spanned<Jq>,
    output: &str,
    variables: &Variables,
) -> Result<Vec<Value>, Failure> {
    program.value.run(output, variables).map_err(|error| {
        let failure = match error {
            JqError::Program(problem) => Failure::from(problem),
            JqError::Input(reason) => {
                Failure::assertion(format!("jq `{}` failed: {reason}", program.value.0.trim()))
                    .seen(output)
            }
        };
        failure.at(&program.at)
    })
}

fn without_final_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}

/// The output from a little before `found`, so that shortening does not hide it.
/// It is cut between words, as half a secret could not be masked.
fn around<'a>(output: &'a str, found: &str) -> &'a str {
    let early =
        output.floor_char_boundary(output.find(found).unwrap_or_default().saturating_sub(200));
    &output[output[..early].rfind([' ', '\n', '"']).unwrap_or_default()..]
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::position::Position;

    fn spanned<T>(value: T) -> Spanned<T> {
        Spanned { value, at: Position::new(Path::new("s.yaml"), 4) }
    }

    fn text(text: &str) -> Spanned<Template> {
        spanned(Template::parse(text).unwrap())
    }

    fn jq(program: &str) -> Matcher {
        Matcher::Jq(spanned(Jq(program.to_owned())))
    }

    fn check(matcher: &Matcher, output: &str) -> Result<(), Failure> {
        matcher.check("stdout", output, &Variables::from_iter([("WHO", "ann")]))
    }

    #[test]
    fn each_matcher_holds_and_fails() {
        for (matcher, good, bad) in [
            (Matcher::Equals(text("hi ${WHO}")), "hi ann\n", "hi ann\n\n"),
            (Matcher::Contains(text("${WHO}")), "joanna", "bob"),
            (Matcher::Lacks(text("${WHO}")), "bob", "joanna"),
            (Matcher::Matches(text(r"^\d+$")), "a\r\n12\r\n", "a12\n"),
            (jq(".[] > 0"), "[1, 2]", "[1, 0]"),
            (jq(".[] > 0"), "[1]", "[]"),
            (jq(".a"), r#"{"a": true}"#, r#"{"a": "true"}"#),
            (jq("true"), "0", ""),
        ] {
            assert_eq!(check(&matcher, good), Ok(()), "{matcher:?}");
            assert!(check(&matcher, bad).is_err(), "{matcher:?}");
        }
    }

    #[test]
    fn a_failed_comparison_shows_its_left_side() {
        assert_eq!(
            check(&jq("map(select(. == 1)) | length == 2"), "[1, 3]").unwrap_err().to_string(),
            "s.yaml:4: expected jq `map(select(. == 1)) | length == 2` to be true of stdout, \
             but it yields false (the left side is 1)\nseen: [1, 3]"
        );
    }
}
