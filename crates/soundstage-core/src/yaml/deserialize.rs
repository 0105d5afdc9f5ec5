//! Reads serde types from the tree.
//!
//! serde stops at its first error. To report them all, a value that does not fit is noted and
//! replaced with a blank one, and a misspelt key is noted and read as the key that it is nearest to.

use std::cell::RefCell;
use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{Content, Node, unknown_key};
use crate::position::Position;
use crate::problem::{Problem, nearest, suggest};

/// Reads a value, which problems call `name`. A single value is accepted where a list is wanted.
pub fn deserialize<T: DeserializeOwned>(node: &Node, name: &str) -> Result<T, Vec<Problem>> {
    let problems = RefCell::default();
    let result = T::deserialize(Reader { node, key: name, problems: &problems });
    let mut problems: Vec<Problem> = problems.into_inner();
    match result {
        Ok(value) if problems.is_empty() => return Ok(value),
        Ok(_) => {}
        Err(error) => {
            let Error(last) = error.at(&node.at);
            // A blank that stands in for a bad value can be refused in its turn.
            if !problems.iter().any(|problem| problem.at == last.at) {
                problems.push(last);
            }
        }
    }
    Err(problems)
}

#[derive(Debug, thiserror::Error)]
#[error(transparent)]
struct Error(Problem);

impl Error {
    fn at(mut self, at: &Position) -> Self {
        self.0.at.get_or_insert_with(|| at.clone());
        self
    }
}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Problem::new(message.to_string()))
    }

    fn invalid_type(found: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        Self::invalid_value(found, wanted)
    }

    fn invalid_value(found: de::Unexpected<'_>, wanted: &dyn de::Expected) -> Self {
        let found = match found {
            de::Unexpected::Str(text) => format!("`{text}`"),
            de::Unexpected::Seq => "a list".to_owned(),
            de::Unexpected::Map => "a map".to_owned(),
            other => other.to_string(),
        };
        Self(Problem::new(format!("{found} does not fit here")).hint(format!("write {wanted}")))
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self(Problem::new(format!("unknown key `{key}`")).hint(suggest(key, known.iter().copied())))
    }

    fn missing_field(key: &'static str) -> Self {
        Self(Problem::new(format!("`{key}` is missing")).hint(format!("add `{key}: ...` here")))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: &'a Node,
    key: &'a str,
    problems: &'a RefCell<Vec<Problem>>,
}

impl<'a> Reader<'a> {
    fn note(self, problem: Problem) {
        self.problems.borrow_mut().push(problem);
    }

    fn parsed<T: Default>(self, wanted: &str, parse: impl Fn(&'a str) -> Option<T>) -> T {
        self.node.scalar().and_then(|scalar| parse(&scalar.text)).unwrap_or_else(|| {
            self.note(self.node.mismatch(self.key, wanted));
            T::default()
        })
    }

    /// Visits a map's entries, each under the name that `rename` gives it, if any.
    fn visit_entries<'de, V: Visitor<'de>>(
        self,
        visitor: V,
        rename: impl FnMut(&'a super::Entry) -> Option<&'a str>,
    ) -> Result<V::Value, Error> {
        if !matches!(self.node.content, Content::Map(_)) && !self.node.is_null() {
            self.note(self.node.mismatch(self.key, "a map"));
        }
        let entries = self.node.entries();
        let named: Vec<_> = entries.iter().map(rename).zip(entries).collect();
        let rest = named.into_iter().filter_map(|(name, entry)| {
            Some((&entry.key.at, Self { node: &entry.value, key: name?, ..self }))
        });
        visitor.visit_map(Entries { rest, value: self }).map_err(|error| error.at(&self.node.at))
    }
}

macro_rules! whole_numbers {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit(self.parsed("a whole number", |text| text.parse().ok()))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match &self.node.content {
            Content::Scalar(scalar) => visitor.visit_str(&scalar.text),
            Content::List(_) => self.deserialize_seq(visitor),
            Content::Map(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.parsed("true or false", |text| text.to_lowercase().parse().ok()))
    }

    whole_numbers! {
        deserialize_u8 visit_u8 deserialize_u16 visit_u16 deserialize_u32 visit_u32 deserialize_u64 visit_u64
        deserialize_i8 visit_i8 deserialize_i16 visit_i16 deserialize_i32 visit_i32 deserialize_i64 visit_i64
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_str(self.parsed("text", Some))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.node.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let mut items = self.node.items();
        if matches!(self.node.content, Content::Map(_)) {
            self.note(self.node.mismatch(self.key, "a list"));
            items = &[];
        }
        visitor.visit_seq(Items(items.iter().map(|node| Self { node, ..self })))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.visit_entries(visitor, |entry| Some(&entry.key.value))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        known: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut unused: Vec<&str> =
            known.iter().copied().filter(|key| self.node.get(key).is_none()).collect();
        self.visit_entries(visitor, |entry| {
            let key = entry.key.value.as_str();
            if known.contains(&key) {
                return Some(key);
            }
            self.note(unknown_key(&entry.key, known));
            let meant = nearest(key, unused.iter().copied())?;
            unused.retain(|key| *key != meant);
            Some(meant)
        })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        choices: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let mut choice = self.node.scalar().map_or("", |scalar| &scalar.text);
        if !choices.contains(&choice) {
            let problem = self.node.mismatch(self.key, &format!("one of {}", choices.join(", ")));
            self.note(problem.hint(suggest(choice, choices.iter().copied())));
            choice = choices.first().copied().unwrap_or_default();
        }
        visitor.visit_enum(StrDeserializer::new(choice))
    }

    serde::forward_to_deserialize_any! {
        f32 f64 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

struct Items<I>(I);

impl<'de, 'a, I: Iterator<Item = Reader<'a>>> SeqAccess<'de> for Items<I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let read =
            |item: Reader<'a>| seed.deserialize(item).map_err(|error| error.at(&item.node.at));
        self.0.next().map(read).transpose()
    }
}

struct Entries<'a, I> {
    rest: I,
    /// The value of the key that was read last.
    value: Reader<'a>,
}

impl<'de, 'a, I: Iterator<Item = (&'a Position, Reader<'a>)>> MapAccess<'de> for Entries<'a, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let Some((at, value)) = self.rest.next() else { return Ok(None) };
        self.value = value;
        seed.deserialize(StrDeserializer::<Error>::new(value.key))
            .map(Some)
            .map_err(|error| error.at(at))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        seed.deserialize(self.value).map_err(|error| error.at(&self.value.node.at))
    }
}
