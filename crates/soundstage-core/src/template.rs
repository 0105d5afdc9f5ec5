//! Strings in which `${NAME}` stands for a variable.

mod room;

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::room::Room;
use crate::position::Spanned;
use crate::problem::{Problem, nearest};
use crate::text::shorten;
use crate::variables::{Variables, as_text, is_name};

/// Text with variables in it. `$${` is a literal `${`, and `${{ ... }}` is left alone.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Template(Vec<Part>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Part {
    Text(String),
    Variable(String),
}

impl Template {
    /// Splits text at its variables. The problem has no position yet.
    pub fn parse(source: &str) -> Result<Self, Problem> {
        let mut parts = Vec::new();
        let mut text = String::new();
        let mut rest = source;
        while let Some((before, after)) = rest.split_once("${") {
            if before.ends_with('$') {
                text.push_str(before);
                text.push('{');
                rest = after;
            } else if after.starts_with('{') {
                let end = after.find("}}").map_or(0, |close| close + 2);
                text.push_str(&rest[..before.len() + 2 + end]);
                rest = &after[end..];
            } else {
                let (name, after) = after
                    .split_once('}')
                    .filter(|(name, _)| is_name(name))
                    .ok_or_else(|| malformed(after))?;
                text.push_str(before);
                if !text.is_empty() {
                    parts.push(Part::Text(std::mem::take(&mut text)));
                }
                parts.push(Part::Variable(name.to_owned()));
                rest = after;
            }
        }
        text.push_str(rest);
        if !text.is_empty() {
            parts.push(Part::Text(text));
        }
        Ok(Self(parts))
    }

    /// Text that is never rewritten.
    pub fn literal(text: impl Into<String>) -> Self {
        Self(vec![Part::Text(text.into())])
    }

    /// The variables that it names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Variable(name) => Some(name.as_str()),
            Part::Text(_) => None,
        })
    }

    /// The text with each variable replaced, once. The problem has no position yet.
    pub fn render(&self, variables: &Variables) -> Result<String, Problem> {
        self.text(variables, &mut Room::default())
    }

    fn text(&self, variables: &Variables, room: &mut Room) -> Result<String, Problem> {
        let mut text = String::new();
        for part in &self.0 {
            match part {
                Part::Text(literal) => text.push_str(literal),
                Part::Variable(name) => text.push_str(&as_text(look_up(name, variables, room)?)),
            }
        }
        Ok(text)
    }

    /// Like [`Self::render`], but a template that is only `${NAME}` keeps the variable's type.
    pub fn render_value(&self, variables: &Variables) -> Result<Value, Problem> {
        self.value(variables, &mut Room::default())
    }

    fn value(&self, variables: &Variables, room: &mut Room) -> Result<Value, Problem> {
        match self.0.as_slice() {
            [Part::Variable(name)] => look_up(name, variables, room).cloned(),
            _ => self.text(variables, room).map(Value::String),
        }
    }
}

/// Shows the variables by name, for a label.
impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Text(text) => f.write_str(text),
            Part::Variable(name) => write!(f, "${{{name}}}"),
        })
    }
}

impl Spanned<Template> {
    /// The text with each variable replaced.
    pub fn render(&self, variables: &Variables) -> Result<String, Problem> {
        self.value.render(variables).map_err(|problem| problem.at(&self.at))
    }
}

fn look_up<'a>(
    name: &str,
    variables: &'a Variables,
    room: &mut Room,
) -> Result<&'a Value, Problem> {
    let value = variables.get(name).ok_or_else(|| unknown_variable(name, variables.names()))?;
    room.take(value)?;
    Ok(value)
}

fn malformed(after: &str) -> Problem {
    let shown = after.split_inclusive(['}', '\n']).next().unwrap_or_default().trim_end();
    Problem::new(format!("`${{{}` is not a variable", shorten(shown, 40))).hint(
        "a variable reads ${NAME}, with letters, digits and `_`; write `$${` for a literal `${`",
    )
}

/// The problem of a name that is not among the `known` ones. It has no position yet.
pub fn unknown_variable<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Problem {
    let hint = match nearest(name, known) {
        Some(near) => format!("did you mean `{near}`?"),
        None => "set it with `env`, `matrix`, `each`, `pass_env`, --var or an earlier `capture`"
            .to_owned(),
    };
    Problem::new(format!("unknown variable `{name}`")).hint(hint)
}

/// JSON whose strings and keys are templates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum JsonTemplate {
    /// A value with no variable in it.
    Fixed(Value),
    /// A string, or whatever the variable holds when it is only `${NAME}`.
    Text(Spanned<Template>),
    /// A list.
    List(Vec<JsonTemplate>),
    /// A map.
    Map(Vec<(Spanned<Template>, JsonTemplate)>),
}

impl JsonTemplate {
    /// The value with each variable replaced.
    pub fn render(&self, variables: &Variables) -> Result<Value, Problem> {
        self.value(variables, &mut Room::default())
    }

    fn value(&self, variables: &Variables, room: &mut Room) -> Result<Value, Problem> {
        match self {
            Self::Fixed(value) => Ok(value.clone()),
            Self::Text(text) => {
                text.value.value(variables, room).map_err(|problem| problem.at(&text.at))
            }
            Self::List(items) => items.iter().map(|item| item.value(variables, room)).collect(),
            Self::Map(entries) => entries
                .iter()
                .map(|(key, value)| {
                    let name = key.value.text(variables, room).map_err(|it| it.at(&key.at))?;
                    Ok((name, value.value(variables, room)?))
                })
                .collect(),
        }
    }
}

/// A number, duration or choice that a variable may fill.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Setting<T> {
    /// The value as it was written.
    pub text: Spanned<Template>,
    #[serde(skip)]
    kind: PhantomData<T>,
}

impl<T: FromStr<Err: fmt::Display>> Setting<T> {
    /// A setting that is read when its variables are known.
    pub fn new(text: Spanned<Template>) -> Self {
        Self { text, kind: PhantomData }
    }

    /// The value, given the variables.
    pub fn resolve(&self, variables: &Variables) -> Result<T, Problem> {
        let text = self.text.render(variables)?;
        text.trim().parse().map_err(|error: T::Err| {
            Problem::new(format!("`{}` does not fit here", shorten(&text, 80)))
                .at(&self.text.at)
                .hint(error.to_string())
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn render(text: &str) -> Result<Value, Problem> {
        let variables = Variables::from_iter([("N", json!(7)), ("SLY", json!("${N}"))]);
        Template::parse(text)?.render_value(&variables)
    }

    #[test]
    fn replaces_once_and_leaves_the_rest_alone() {
        for (text, rendered) in [
            ("${N}", json!(7)),
            ("#${N}${N}", json!("#77")),
            ("a ${SLY}", json!("a ${N}")),
            ("$${N} $N $", json!("${N} $N $")),
            ("${{ format('${N}') }} ${N}", json!("${{ format('${N}') }} 7")),
            ("${{ open", json!("${{ open")),
            ("", json!("")),
        ] {
            assert_eq!(render(text).unwrap(), rendered, "{text}");
        }
    }

    #[test]
    fn refuses_unknown_and_malformed_names() {
        assert_eq!(render("${SLI}").unwrap_err().hint.as_deref(), Some("did you mean `SLY`?"));
        for text in ["${N", "${}", "${N:-1}", "${1}"] {
            assert!(render(text).unwrap_err().title.ends_with("is not a variable"), "{text}");
        }
    }
}
