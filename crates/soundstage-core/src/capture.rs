//! Taking a variable from an output.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::failure::Failure;
use crate::jq::Jq;
use crate::matchers::run_jq;
use crate::pattern::search;
use crate::position::Spanned;
use crate::template::Template;
use crate::variables::{Variables, as_text};

/// The most bytes that a variable may hold: Linux starts no program with a longer one in its environment.
const LONGEST: usize = 128 * 1024 - 512;

/// A variable and where its value comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Capture {
    /// The variable's name.
    pub name: String,
    /// How to find its value.
    pub by: Extractor,
}

/// A way to find a value in an output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Extractor {
    /// The first value that the program yields.
    Jq(Spanned<Jq>),
    /// The first group of the first match, or the whole match when there is no group.
    Matches(Spanned<Template>),
}

impl Capture {
    fn take(&self, output: &str, variables: &Variables) -> Result<Value, Failure> {
        let (value, at, how) = match &self.by {
            Extractor::Jq(program) => {
                let first = run_jq(program, output, variables)?.into_iter().next();
                (first, &program.at, format!("jq `{}`", program.value.0.trim()))
            }
            Extractor::Matches(pattern) => {
                let text = pattern.render(variables)?;
                let found = search(&text, output, |regex, output| {
                    let groups = regex.captures(output)?;
                    Some(groups.get(usize::from(groups.len() > 1))?.as_str().into())
                });
                (
                    found.map_err(|problem| problem.at(&pattern.at))?,
                    &pattern.at,
                    format!("`{text}`"),
                )
            }
        };
        let fault = match value {
            None => "nothing",
            Some(Value::Null) => "null",
            Some(value) => match as_text(&value) {
                text if text.is_empty() => "an empty string",
                text if text.contains('\0') => {
                    "a NUL character, which no environment variable can hold"
                }
                text if text.len() > LONGEST => {
                    "more than an environment variable can hold (128 KB)"
                }
                _ => return Ok(value),
            },
        };
        Err(Failure::assertion(format!(
            "expected to capture {}, but {how} finds {fault}",
            self.name
        ))
        .at(at)
        .seen(output))
    }
}

/// Takes each capture from `output`. A later one can use an earlier one.
pub fn capture_all(
    captures: &[Capture],
    output: &str,
    variables: &Variables,
) -> Result<Variables, Failure> {
    let mut visible = variables.clone();
    let mut taken = Variables::default();
    for capture in captures {
        let value = capture.take(output, &visible)?;
        visible.set(&capture.name, value.clone());
        taken.set(&capture.name, value);
    }
    Ok(taken)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;

    use super::*;
    use crate::position::Position;

    fn take(by: &str, output: &str) -> Result<Value, Failure> {
        let at = Position::new(Path::new("s.yaml"), 1);
        let by = match by.strip_prefix("jq ") {
            Some(program) => Extractor::Jq(Spanned { value: Jq(program.to_owned()), at }),
            None => Extractor::Matches(Spanned { value: Template::literal(by), at }),
        };
        Capture { name: "X".to_owned(), by }.take(output, &Variables::default())
    }

    #[test]
    fn jq_keeps_the_type_and_a_regex_gives_a_string() {
        assert_eq!(take("jq .[]", "[12, 13]"), Ok(json!(12)));
        assert_eq!(take(r"#(\d+)", "see #12, #13"), Ok(json!("12")));
        assert_eq!(take(r"#\d+", "see #12"), Ok(json!("#12")));
    }

    #[test]
    fn capturing_nothing_fails() {
        for (by, output) in [
            ("jq .[]", "[]"),
            ("jq .a", "{}"),
            ("jq .", "\"\""),
            ("x(y)?", "x"),
            ("z", "x"),
            (".+", "a\0"),
        ] {
            assert!(take(by, output).is_err(), "{by}");
        }
    }
}
