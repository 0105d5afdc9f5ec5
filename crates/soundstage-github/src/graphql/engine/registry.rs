//! The table of every field and mutation that has a resolver.

use std::any::Any;
use std::collections::HashMap;
use std::ops::Index;

use soundstage_world::{Actor, Id, World};

use super::node::NodeType;
use super::{Error, ErrorKind, Field, Object, Resolved};

/// A field's name and its resolver, which is given the object that the field is asked of.
pub(crate) type Row<T> = (&'static str, fn(&T, &Field) -> Resolved);

type Resolver = Box<dyn Fn(&dyn Any, &Field) -> Resolved + Send + Sync>;

/// What a mutation's resolver gives back once it has read its input. The change is made only if no
/// input was left unread, so a request that is partly unimplemented changes nothing.
pub(crate) type Planned = Result<Change, Error>;

type Change = Box<dyn FnOnce(&mut World, &Actor) -> Resolved>;

/// Plans a call to the world, which yields the mutation's payload.
pub(crate) fn change(apply: impl FnOnce(&mut World, &Actor) -> Resolved + 'static) -> Planned {
    Ok(Box::new(apply))
}

/// A mutation's resolver, and how the audit trail records it.
pub(super) struct Mutation {
    pub(super) operation: &'static str,
    pub(super) status: u16,
    pub(super) run: fn(&Field) -> Planned,
}

/// Resolvers by type and field. Any resource may add fields to any type.
#[derive(Default)]
pub(crate) struct Registry {
    fields: HashMap<&'static str, HashMap<&'static str, Resolver>>,
    mutations: HashMap<&'static str, Mutation>,
    pub(super) nodes: Vec<NodeType>,
    /// The ids under which mutations are audited.
    pub(crate) operations: Vec<&'static str>,
    duplicates: Vec<String>,
}

impl Registry {
    /// Gives each of `types`, whose objects are `T`s, the fields in `rows`.
    pub(crate) fn fields<T: Object>(&mut self, types: &[&'static str], rows: &[Row<T>]) {
        self.view::<T, T>(types, |object, _| Some(object), rows);
    }

    /// Like [`Self::fields`], for objects that are ids of the world. The resolvers are given the id's row.
    pub(crate) fn rows<I: Id + Object>(&mut self, types: &[&'static str], rows: &[Row<I::Row>])
    where
        World: Index<I, Output = I::Row>,
    {
        self.view::<I, I::Row>(types, |id, world| Some(&world[*id]), rows);
    }

    /// Like [`Self::fields`], but the resolvers are given what `view` makes of the object.
    pub(crate) fn view<O: Object, T: 'static>(
        &mut self,
        types: &[&'static str],
        view: for<'a> fn(&'a O, &'a World) -> Option<&'a T>,
        rows: &[Row<T>],
    ) {
        for type_name in types {
            for &(name, resolve) in rows {
                let resolver = move |object: &dyn Any, field: &Field| {
                    let viewed = object.downcast_ref().and_then(|object| view(object, field.world));
                    resolve(viewed.ok_or_else(|| mismatch(field))?, field)
                };
                self.insert(type_name, name, Box::new(resolver));
            }
        }
    }

    /// Gives each of `types` fields whose value does not depend on the object.
    pub(crate) fn uniform(
        &mut self,
        types: &[&'static str],
        names: &[&'static str],
        resolve: fn(&Field) -> Resolved,
    ) {
        for type_name in types {
            for name in names {
                self.insert(type_name, name, Box::new(move |_, field| resolve(field)));
            }
        }
    }

    /// Adds a mutation, audited as its REST twin: that OpenAPI `operation` id, and its `status` on success.
    pub(crate) fn mutation(
        &mut self,
        name: &'static str,
        operation: &'static str,
        status: u16,
        run: fn(&Field) -> Planned,
    ) {
        self.operations.push(operation);
        if self.mutations.insert(name, Mutation { operation, status, run }).is_some() {
            self.duplicates.push(format!("Mutation.{name}"));
        }
    }

    fn insert(&mut self, type_name: &'static str, name: &'static str, resolver: Resolver) {
        if self.fields.entry(type_name).or_default().insert(name, resolver).is_some() {
            self.duplicates.push(format!("{type_name}.{name}"));
        }
    }

    pub(super) fn resolve(&self, object: &dyn Object, field: &Field) -> Resolved {
        match self.fields.get(field.parent).and_then(|fields| fields.get(field.name())) {
            Some(resolver) => resolver(object, field),
            None => Err(field.unimplemented()),
        }
    }

    pub(super) fn find_mutation(&self, name: &str) -> Option<&Mutation> {
        self.mutations.get(name)
    }

    /// The fields that were registered twice, or that the schema lacks.
    #[cfg(test)]
    pub(crate) fn mistakes(&self) -> Vec<String> {
        let fields =
            self.fields.iter().flat_map(|(on, names)| names.keys().map(|name| (*on, *name)));
        let shared = self.nodes.iter().filter(|kind| {
            self.nodes.iter().filter(|other| other.prefix == kind.prefix).count() > 1
        });
        fields
            .chain(self.mutations.keys().map(|name| ("Mutation", *name)))
            .filter(|(on, name)| super::schema::BARE.type_field(on, name).is_err())
            .map(|(on, name)| format!("{on}.{name} is not in the schema"))
            .chain(self.duplicates.iter().map(|name| format!("{name} is registered twice")))
            .chain(shared.map(|kind| format!("the id prefix {} is shared", kind.prefix)))
            .collect()
    }
}

fn mismatch(field: &Field) -> Error {
    let message = format!("{} is registered for another Rust type.", field.coordinate());
    Error::new(ErrorKind::Internal, message)
}
