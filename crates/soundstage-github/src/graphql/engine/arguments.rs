//! Reading arguments, and noticing the ones that nothing read.

use std::cell::RefCell;
use std::collections::HashSet;

use apollo_compiler::Node;
use apollo_compiler::ast::InputValueDefinition;
use jiff::Timestamp;
use serde_json::Value;

use super::coercion;
use super::schema::BARE;

/// The values that a resolver has looked at, by address.
#[derive(Default)]
pub(super) struct Reads(RefCell<HashSet<*const Value>>);

/// An argument, or a part of one. The schema has vouched for its type, so a reader gives none only
/// when it is null or left out.
#[derive(Clone, Copy)]
pub(crate) struct Arg<'a> {
    value: Option<&'a Value>,
    reads: &'a Reads,
}

impl<'a> Arg<'a> {
    pub(super) fn new(value: Option<&'a Value>, reads: &'a Reads) -> Self {
        reads.0.borrow_mut().extend(value.map(std::ptr::from_ref));
        Self { value, reads }
    }

    /// A field of an input object.
    pub(crate) fn get(self, name: &str) -> Self {
        Self::new(self.value.and_then(|value| value.get(name)), self.reads)
    }

    /// Whether it was given at all, if only as null.
    pub(crate) fn is_given(self) -> bool {
        self.value.is_some()
    }

    /// A string, an id or an enum's value.
    pub(crate) fn str(self) -> Option<&'a str> {
        self.value?.as_str()
    }

    /// Like [`Self::str`], for an argument that the schema requires or gives a default.
    pub(crate) fn text(self) -> &'a str {
        self.str().unwrap_or_default()
    }

    pub(crate) fn string(self) -> Option<String> {
        self.str().map(str::to_owned)
    }

    pub(crate) fn int(self) -> Option<i64> {
        self.value?.as_i64()
    }

    pub(crate) fn float(self) -> Option<f64> {
        self.value?.as_f64()
    }

    pub(crate) fn bool(self) -> Option<bool> {
        self.value?.as_bool()
    }

    /// Whether it was given as true.
    pub(crate) fn flag(self) -> bool {
        self.bool() == Some(true)
    }

    pub(crate) fn time(self) -> Option<Timestamp> {
        coercion::parse_time(self.str()?)
    }

    pub(crate) fn list(self) -> Option<Vec<Self>> {
        let items = self.value?.as_array()?;
        Some(items.iter().map(|item| Self { value: Some(item), ..self }).collect())
    }

    pub(crate) fn strs(self) -> Option<Vec<&'a str>> {
        Some(self.list()?.into_iter().filter_map(Self::str).collect())
    }
}

impl Reads {
    /// The path of the first value under `values` that asks for something and that nothing read.
    pub(super) fn first_unread(
        &self,
        definitions: &mut dyn Iterator<Item = &Node<InputValueDefinition>>,
        values: &Value,
    ) -> Option<String> {
        for definition in definitions {
            let name = definition.name.as_str();
            let Some(value) = values.get(name) else { continue };
            if asks_nothing(value) || coercion::default(definition).as_ref() == Some(value) {
                continue;
            }
            if !self.0.borrow().contains(&std::ptr::from_ref(value)) {
                return Some(name.to_owned());
            }
            let Some(input) = BARE.get_input_object(definition.ty.inner_named_type()) else {
                continue;
            };
            for item in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
                let mut fields = input.fields.values().map(|field| &field.node);
                if let Some(inner) = self.first_unread(&mut fields, item) {
                    return Some(format!("{name}.{inner}"));
                }
            }
        }
        None
    }
}

fn asks_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
