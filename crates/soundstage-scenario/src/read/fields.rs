//! Maps and lists.

use std::cell::RefCell;

use soundstage_core::position::Position;
use soundstage_core::problem::{Problem, nearest};
use soundstage_core::yaml::{self, Content, Node};

use crate::format::Shape;

/// A value to read, with the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    pub(super) key: &'a str,
    pub(super) key_at: &'a Position,
    pub(super) node: &'a Node,
    pub(super) problems: &'a RefCell<Vec<Problem>>,
}

/// The known keys of a map.
pub(super) struct Fields<'a> {
    fields: Vec<Field<'a>>,
}

impl<'a> Field<'a> {
    pub(super) fn note(self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    /// Notes a fault of the key.
    pub(super) fn refuse(self, title: impl Into<String>, hint: impl Into<String>) {
        self.note(Problem::new(title).at(self.key_at).hint(hint));
    }

    pub(super) fn mismatch(self, wanted: &str) {
        self.note(self.node.mismatch(self.key, wanted));
    }

    pub(super) fn is_map(self) -> bool {
        matches!(self.node.content, Content::Map(_))
    }

    /// Refuses an empty list or map, which would let a case pass without testing anything.
    pub(super) fn filled(self) -> Self {
        let is_empty = if self.is_map() {
            self.node.entries().is_empty()
        } else {
            self.node.items().is_empty()
        };
        if is_empty {
            let hint = "that would test nothing: fill it in, indented further than the key";
            self.refuse(format!("`{}` is empty", self.key), hint);
        }
        self
    }

    /// The entries of a map whose keys the user chooses.
    pub(super) fn entries(self) -> impl Iterator<Item = Self> {
        if !self.is_map() && !self.node.is_null() {
            self.mismatch("a map");
        }
        self.node.entries().iter().map(move |entry| Self {
            key: &entry.key.value,
            key_at: &entry.key.at,
            node: &entry.value,
            ..self
        })
    }

    /// The items of a list, or a lone value as the only one.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        self.node.items().iter().map(move |node| Self { node, key_at: &node.at, ..self })
    }

    /// The items of a list that must be written as one.
    pub(super) fn list(self) -> impl Iterator<Item = Self> {
        let fits = matches!(self.node.content, Content::List(_)) || self.node.is_null();
        if !fits {
            self.mismatch("a list");
        }
        self.items().filter(move |item| fits || item.is_map())
    }

    /// A map of this shape. A misspelt key is read as the one that it is nearest to, so it is reported once.
    pub(super) fn fields(self, shape: &Shape) -> Fields<'a> {
        let known: Vec<&'static str> = shape.keys.iter().map(|(key, ..)| *key).collect();
        let entries = self.node.entries();
        let mut found = Fields { fields: Vec::new() };
        let mut is_understood = self.is_map() || self.node.is_null();
        for (field, entry) in self.entries().zip(entries) {
            if known.contains(&field.key) {
                found.fields.push(field);
                continue;
            }
            is_understood = false;
            let problem = yaml::unknown_key(&entry.key, &known);
            let meant = nearest(field.key, known.iter().copied()).filter(|key| {
                !field.node.is_null() && self.node.get(key).is_none() && found.get(key).is_none()
            });
            // `{contains: a, b}` has a key `b` with no value.
            let follows_comma = field.node.is_null()
                && !field.key.contains(':')
                && found.iter().any(|other| other.node.at.line == field.key_at.line);
            if follows_comma {
                self.note(problem.hint("a comma ends a value inside { }: put the text in quotes"));
            } else {
                self.note(problem);
            }
            found.fields.extend(meant.map(|key| Field { key, ..field }));
        }
        for group in shape.needs {
            self.need_one(&found, group, is_understood);
        }
        found
    }

    fn need_one(self, found: &Fields<'a>, group: &[&str], is_understood: bool) {
        let mut present = found.iter().filter(|field| group.contains(&field.key));
        match (present.next(), present.next(), group) {
            (Some(first), Some(second), _) => second.refuse(
                format!("`{}` and `{}` cannot go together", first.key, second.key),
                "keep one here; in a list, start the other with its own `- `",
            ),
            (None, _, [key]) if is_understood => {
                self.refuse(format!("`{key}` is missing"), format!("add `{key}: ...`"));
            }
            (None, ..) if is_understood => self.refuse(
                "this does not say what to do",
                format!("add one of: {}", group.join(", ")),
            ),
            _ => {}
        }
    }
}

impl<'a> Fields<'a> {
    pub(super) fn iter(&self) -> impl Iterator<Item = Field<'a>> {
        self.fields.iter().copied()
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'a>> {
        self.one_of(&[key])
    }

    pub(super) fn one_of(&self, keys: &[&str]) -> Option<Field<'a>> {
        self.iter().find(|field| keys.contains(&field.key))
    }

    /// Reads a key that may be absent or at fault.
    pub(super) fn read<T>(
        &self,
        key: &str,
        read: impl FnOnce(Field<'a>) -> Option<T>,
    ) -> Option<T> {
        self.get(key).and_then(read)
    }

    /// Reads a key that is empty when it is absent.
    pub(super) fn all<T: Default>(&self, key: &str, read: impl FnOnce(Field<'a>) -> T) -> T {
        self.get(key).map(read).unwrap_or_default()
    }
}
