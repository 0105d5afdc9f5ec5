//! The tree.

use serde_json::{Number, Value};

use crate::position::{Position, Spanned};
use crate::problem::Problem;
use crate::text::shorten;
use crate::variables::as_text;

/// A value and where it was written. Aliases and merge keys are already expanded.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Node {
    /// Where it starts.
    pub at: Position,
    /// What it holds.
    pub content: Content,
}

/// The three forms of a value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Content {
    /// Text, a number, a truth value or nothing.
    Scalar(Scalar),
    /// A list.
    List(Vec<Node>),
    /// A map, whose keys are distinct.
    Map(Vec<Entry>),
}

/// A key of a map with its value.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    /// The key.
    pub key: Spanned<String>,
    /// The value.
    pub value: Node,
}

/// A single value. It keeps its spelling, so `1.10` is intact wherever text is wanted.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Scalar {
    /// The text, without its quotes.
    pub text: String,
    /// Whether it had no quotes, and so may be something other than a string.
    pub plain: bool,
}

impl Scalar {
    /// Its value by YAML 1.2's core schema, except that a number which JSON would respell (`007`, `1.10`) stays text.
    pub fn value(&self) -> Value {
        match self.text.as_str() {
            text if !self.plain => text.into(),
            "" | "~" | "null" | "Null" | "NULL" => Value::Null,
            "true" | "True" | "TRUE" => true.into(),
            "false" | "False" | "FALSE" => false.into(),
            text => match text.parse::<Number>() {
                Ok(number) if number.to_string() == text => number.into(),
                _ => text.into(),
            },
        }
    }
}

impl Node {
    /// The tree of a JSON value, all of it placed at one position.
    pub fn from_json(value: &Value, at: &Position) -> Self {
        let entry = |(key, value): (&String, &Value)| Entry {
            key: Spanned { value: key.clone(), at: at.clone() },
            value: Self::from_json(value, at),
        };
        let content = match value {
            Value::Array(items) => {
                Content::List(items.iter().map(|item| Self::from_json(item, at)).collect())
            }
            Value::Object(entries) => Content::Map(entries.iter().map(entry).collect()),
            Value::Null => Content::Scalar(Scalar { text: String::new(), plain: true }),
            _ => Content::Scalar(Scalar { text: as_text(value).into(), plain: !value.is_string() }),
        };
        Self { at: at.clone(), content }
    }

    /// The scalar, if it is one.
    pub fn scalar(&self) -> Option<&Scalar> {
        match &self.content {
            Content::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// Roughly the bytes of memory that it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>()
            + match &self.content {
                Content::Scalar(scalar) => scalar.text.len(),
                Content::List(items) => items.iter().map(Self::size).sum(),
                Content::Map(entries) => entries
                    .iter()
                    .map(|it| size_of_val(&it.key) + it.key.value.len() + it.value.size())
                    .sum(),
            }
    }

    /// Whether it is `null`, `~` or left empty.
    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(|scalar| scalar.plain && scalar.value().is_null())
    }

    /// A map's entries; none for any other value.
    pub fn entries(&self) -> &[Entry] {
        match &self.content {
            Content::Map(entries) => entries,
            _ => &[],
        }
    }

    /// A list's items. Any other value stands for a list of one, and null for an empty list.
    pub fn items(&self) -> &[Self] {
        match &self.content {
            Content::List(items) => items,
            _ if self.is_null() => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// The value of a map's key.
    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key.value == key).map(|entry| &entry.value)
    }

    /// The place that a path of keys and list indexes leads to, or the last one on the way that exists.
    pub fn locate(&self, path: &[String]) -> &Position {
        let Some((first, rest)) = path.split_first() else { return &self.at };
        if let Some(entry) = self.entries().iter().find(|entry| entry.key.value == *first) {
            let is_collection = entry.value.scalar().is_none();
            return if rest.is_empty() && is_collection {
                &entry.key.at
            } else {
                entry.value.locate(rest)
            };
        }
        let item = first.parse().ok().and_then(|index: usize| self.items().get(index));
        item.map_or(&self.at, |item| item.locate(rest))
    }

    /// The problem of finding this value under `key`, where `wanted` belongs.
    pub fn mismatch(&self, key: &str, wanted: &str) -> Problem {
        let found = match &self.content {
            Content::Scalar(scalar) if scalar.text.is_empty() => "nothing".to_owned(),
            Content::Scalar(scalar) => format!("`{}`", shorten(scalar.text.trim(), 60)),
            Content::List(_) => "a list".to_owned(),
            Content::Map(_) => "a map".to_owned(),
        };
        let hint = match &self.content {
            Content::Scalar(scalar) if scalar.text.is_empty() => {
                "give it a value, indented further than the key if it is on the next line"
                    .to_owned()
            }
            Content::List(_) | Content::Map(_) if wanted == "text" => {
                "put quotes around text that starts with `[` or `{`, or that holds `: `".to_owned()
            }
            _ if wanted.starts_with("a map") => {
                "a map is `key: value` lines, with a space after each colon, or {key: value}"
                    .to_owned()
            }
            _ if wanted.starts_with("a list") => {
                "a list is lines that start with `- `, or [one, two]".to_owned()
            }
            _ => format!("write {wanted}"),
        };
        Problem::new(format!("expected {wanted} for `{key}`, found {found}"))
            .at(&self.at)
            .hint(hint)
    }
}
