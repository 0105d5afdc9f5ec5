//! Gives an expression its value.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use super::syntax::Expression;
use super::values::{compare, is_truthy, member, text_of};

/// What expressions may read at one place of a workflow.
#[derive(Clone, Default)]
pub(in crate::actions) struct Contexts {
    /// By lower-case name.
    pub(in crate::actions) values: Map<String, Value>,
    pub(in crate::actions) standing: Standing,
}

/// What the status functions answer.
#[derive(Debug, Clone, Copy, Default)]
pub(in crate::actions) struct Standing {
    pub(in crate::actions) success: bool,
    pub(in crate::actions) failure: bool,
    pub(in crate::actions) cancelled: bool,
}

impl Contexts {
    pub(in crate::actions) fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.values.insert(name.to_owned(), value.into());
        self
    }

    pub(super) fn evaluate(&self, expression: &Expression) -> Result<Value, String> {
        match expression {
            Expression::Literal(value) => Ok(value.clone()),
            Expression::Context(name) => {
                self.values.get(name).cloned().ok_or(format!("Unrecognized named-value: '{name}'"))
            }
            Expression::Not(inner) => Ok((!is_truthy(&self.evaluate(inner)?)).into()),
            Expression::Path(start, keys) => self.path(&self.evaluate(start)?, keys),
            Expression::Call(name, arguments) => {
                let arguments = arguments.iter().map(|argument| self.evaluate(argument));
                self.call(name, &arguments.collect::<Result<Vec<_>, _>>()?)
            }
            Expression::Chain(first, rest) => {
                rest.iter().try_fold(self.evaluate(first)?, |left, (operator, right)| {
                    self.apply(left, operator, right)
                })
            }
        }
    }

    fn apply(&self, left: Value, operator: &str, right: &Expression) -> Result<Value, String> {
        if matches!(operator, "&&" | "||") {
            let is_decided = is_truthy(&left) == (operator == "||");
            return if is_decided { Ok(left) } else { self.evaluate(right) };
        }
        let order = compare(&left, &self.evaluate(right)?);
        Ok(Value::Bool(match operator {
            "==" => order.is_some_and(Ordering::is_eq),
            "!=" => order.is_none_or(Ordering::is_ne),
            "<" => order.is_some_and(Ordering::is_lt),
            "<=" => order.is_some_and(Ordering::is_le),
            ">" => order.is_some_and(Ordering::is_gt),
            _ => order.is_some_and(Ordering::is_ge),
        }))
    }

    /// After a `*`, each further key applies to every value that was found.
    fn path(&self, start: &Value, keys: &[Option<Expression>]) -> Result<Value, String> {
        let mut found = vec![start];
        for key in keys {
            let key = key.as_ref().map(|key| self.evaluate(key)).transpose()?;
            let inside = found.into_iter().flat_map(|value| match (&key, value) {
                (Some(key), _) => Vec::from_iter(member(value, key)),
                (None, Value::Array(items)) => items.iter().collect(),
                (None, Value::Object(members)) => members.values().collect(),
                (None, _) => Vec::new(),
            });
            found = inside.collect();
        }
        let mut found = found.into_iter().cloned();
        let is_filtered = keys.iter().any(Option::is_none);
        Ok(if is_filtered { found.collect() } else { found.next().unwrap_or_default() })
    }

    fn call(&self, name: &str, arguments: &[Value]) -> Result<Value, String> {
        let folded = |value| text_of(value).to_uppercase();
        Ok(match (name, arguments) {
            ("always", _) => true.into(),
            ("success", _) => self.standing.success.into(),
            ("failure", _) => self.standing.failure.into(),
            ("cancelled", _) => self.standing.cancelled.into(),
            ("contains", [Value::Array(items), item]) => {
                items.iter().any(|it| compare(it, item) == Some(Ordering::Equal)).into()
            }
            ("contains", [text, part]) => folded(text).contains(&folded(part)).into(),
            ("startswith", [text, part]) => folded(text).starts_with(&folded(part)).into(),
            ("endswith", [text, part]) => folded(text).ends_with(&folded(part)).into(),
            ("join", [Value::Array(items), between @ ..]) => {
                let between = between.first().map_or(",".to_owned(), text_of);
                Vec::from_iter(items.iter().map(text_of)).join(&between).into()
            }
            ("join", [one, ..]) => text_of(one).into(),
            ("tojson", [value]) => format!("{value:#}").into(),
            ("fromjson", [text]) => serde_json::from_str(&text_of(text))
                .map_err(|error| format!("Error parsing fromJson: {error}"))?,
            ("format", [pattern, values @ ..]) => format(&text_of(pattern), values)?.into(),
            ("case", [pairs @ .., otherwise]) => {
                let chosen = pairs.as_chunks().0.iter().find(|[when, _]| is_truthy(when));
                chosen.map_or(otherwise, |[_, then]| then).clone()
            }
            _ => return Err(format!("Unrecognized function: '{name}'")),
        })
    }
}

fn format(pattern: &str, values: &[Value]) -> Result<String, String> {
    let (mut text, mut rest) = (String::new(), pattern);
    while let Some(place) = rest.find(['{', '}']) {
        text.push_str(&rest[..place]);
        let (brace, after) = rest[place..].split_at(1);
        if let Some(after) = after.strip_prefix(brace) {
            text.push_str(brace);
            rest = after;
            continue;
        }
        let filled = after
            .split_once('}')
            .filter(|_| brace == "{")
            .and_then(|(number, after)| Some((values.get(number.parse::<usize>().ok()?)?, after)));
        let (value, after) = filled.ok_or(format!("The format string is invalid: {pattern}"))?;
        text.push_str(&text_of(value));
        rest = after;
    }
    Ok(text + rest)
}
