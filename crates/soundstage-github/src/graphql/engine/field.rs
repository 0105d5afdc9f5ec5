//! The field being resolved: all that a resolver is given besides its object.

use std::cell::{Cell, RefCell};

use apollo_compiler::executable;
use serde_json::Value;
use soundstage_world::{Actor, World};

use super::arguments::Reads;
use super::coercion::Values;
use super::{Arg, Cost, Error, Registry};
use crate::api::rate::Meter;

/// One field or mutation of a request.
pub(crate) struct Field<'a> {
    pub(crate) world: &'a World,
    pub(crate) actor: &'a Actor,
    pub(crate) meter: &'a Meter,
    pub(super) registry: &'a Registry,
    /// What the whole request costs.
    pub(crate) cost: Cost,
    pub(crate) parent: &'a str,
    pub(super) selection: &'a executable::Field,
    /// Whether a connection's `nodes` or `edges` are selected under it.
    pub(super) wants_items: bool,
    pub(super) arguments: Value,
    pub(super) reads: Reads,
    pub(super) arguments_are_moot: Cell<bool>,
    pub(super) audited: RefCell<Values>,
    pub(super) twin: Cell<Option<&'static str>>,
}

impl Field<'_> {
    pub(crate) fn name(&self) -> &str {
        &self.selection.name
    }

    /// `Type.field`.
    pub(super) fn coordinate(&self) -> String {
        format!("{}.{}", self.parent, self.name())
    }

    /// An argument. One that the caller gave and the resolver never asked for is reported as unimplemented.
    pub(crate) fn arg(&self, name: &str) -> Arg<'_> {
        Arg::new(self.arguments.get(name), &self.reads)
    }

    /// A field of a mutation's `input`.
    pub(crate) fn input(&self, name: &str) -> Arg<'_> {
        self.arg("input").get(name)
    }

    /// Declares that no argument could change the answer, as when there is nothing to filter or sort.
    pub(crate) fn ignore_arguments(&self) {
        self.arguments_are_moot.set(true);
    }

    /// Adds to a mutation's audited body a key that its REST twin is sent, so that one check covers both.
    pub(crate) fn audit(&self, key: &str, value: impl Into<Value>) {
        self.audited.borrow_mut().insert(key.to_owned(), value.into());
    }

    /// Audits a mutation as another operation than the one it was registered with.
    pub(crate) fn audit_as(&self, operation: &'static str) {
        self.twin.set(Some(operation));
    }

    /// Fails if the caller gave an argument that has not been read.
    pub(super) fn refuse_unread(&self) -> Result<(), Error> {
        if self.arguments_are_moot.get() {
            return Ok(());
        }
        let mut definitions = self.selection.definition.arguments.iter();
        match self.reads.first_unread(&mut definitions, &self.arguments) {
            Some(path) => Err(self.unsupported(&path)),
            None => Ok(()),
        }
    }

    /// The error for an argument, or one value of it, that the local GitHub cannot honour.
    pub(crate) fn unsupported(&self, argument: &str) -> Error {
        Error::unimplemented(format!("{}({argument})", self.coordinate()))
    }

    /// The error for a field that the local GitHub cannot answer.
    pub(crate) fn unimplemented(&self) -> Error {
        Error::unimplemented(self.coordinate())
    }
}
