//! What a resolver gives back.

use std::any::Any;
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::Value;
use soundstage_world::{Sha, World};

use super::Error;

/// The result of every resolver.
pub(crate) type Resolved = Result<Output, Error>;

/// A Rust value that stands for a GraphQL object. Its fields come from the registry.
pub(crate) trait Object: Any {
    /// The concrete type's name in the schema.
    fn type_name(&self, world: &World) -> &'static str;
}

/// A field's value, before the selection under it is applied.
#[derive(Clone)]
pub(crate) enum Output {
    /// A scalar, an enum's value or null.
    Leaf(Value),
    List(Vec<Output>),
    Object(Rc<dyn Object>),
    /// An object shown as another type that it has the fields of, such as a pull request as an `Issue`.
    Viewed(&'static str, Rc<dyn Object>),
    /// An object whose fields are all at hand. Its type is the one that the schema gives the field.
    Record(Vec<(&'static str, Output)>),
    /// An item that failed, in a list whose other items stand.
    Failed(Error),
}

impl Output {
    pub(crate) const NULL: Self = Self::Leaf(Value::Null);

    pub(crate) fn record<const N: usize>(fields: [(&'static str, Self); N]) -> Self {
        Self::Record(fields.into())
    }

    /// Adds a field to a record, such as a connection.
    pub(crate) fn with(mut self, name: &'static str, value: impl Into<Self>) -> Self {
        if let Self::Record(fields) = &mut self {
            fields.push((name, value.into()));
        }
        self
    }

    pub(crate) fn list<T: Into<Self>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

/// A resolver's success.
pub(crate) fn ok(value: impl Into<Output>) -> Resolved {
    Ok(value.into())
}

/// A mutation's payload with one field. `clientMutationId` is added to every payload.
pub(crate) fn payload(name: &'static str, value: impl Into<Output>) -> Resolved {
    Ok(Output::record([(name, value.into())]))
}

impl<T: Object> From<T> for Output {
    fn from(object: T) -> Self {
        Self::Object(Rc::new(object))
    }
}

impl<T: Into<Self>> From<Option<T>> for Output {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::NULL, Into::into)
    }
}

impl From<&String> for Output {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<Timestamp> for Output {
    fn from(time: Timestamp) -> Self {
        time.strftime("%Y-%m-%dT%H:%M:%SZ").to_string().into()
    }
}

impl From<Sha> for Output {
    fn from(sha: Sha) -> Self {
        sha.to_string().into()
    }
}

macro_rules! leaves {
    ($($scalar:ty),*) => {$(
        impl From<$scalar> for Output {
            fn from(value: $scalar) -> Self {
                Self::Leaf(value.into())
            }
        }
    )*};
}

leaves!(bool, i32, i64, u32, u64, usize, f64, &str, String);
