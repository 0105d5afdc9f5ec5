//! Objects that have a global id.

use std::any::Any;
use std::rc::Rc;

use soundstage_world::World;

use super::{Arg, Error, Field, Object, Output, Registry, Resolved, ok};
use crate::node_id::{self, node_id};

/// A type whose objects have ids.
pub(super) struct NodeType {
    type_name: &'static str,
    pub(super) prefix: &'static str,
    find: fn(&str, &Field) -> Option<Rc<dyn Object>>,
}

/// An object with an `id`, which is made of its type's prefix and its key, and equals REST's `node_id`.
pub(crate) trait Node: Object + Clone {
    /// What tells it from others of its type.
    fn key(&self, world: &World) -> String;

    /// The object with this key, if it exists and the caller may see it.
    fn find(key: &str, field: &Field) -> Option<Self>;
}

impl Registry {
    /// Gives each type an `id` with its prefix, and lets `node`, `nodes` and mutations find it by that.
    pub(crate) fn node<T: Node>(&mut self, types_and_prefixes: &[(&'static str, &'static str)]) {
        for &(type_name, prefix) in types_and_prefixes {
            let find =
                |key: &str, field: &Field| Some(Rc::new(T::find(key, field)?) as Rc<dyn Object>);
            self.nodes.push(NodeType { type_name, prefix, find });
            self.fields::<T>(&[type_name], &[("id", |node, field| field.id(node))]);
        }
    }
}

impl Field<'_> {
    /// The object of any type that `id` names.
    pub(crate) fn any_node(&self, id: Arg) -> Resolved {
        self.find_node(id).map(Output::Object)
    }

    /// The `T` that `id` names.
    pub(crate) fn node<T: Node>(&self, id: Arg) -> Result<T, Error> {
        let object: Rc<dyn Any> = self.find_node(id)?;
        object.downcast_ref().cloned().ok_or_else(|| Error::no_node(id))
    }

    /// Like [`Self::node`], for an id that may be left out.
    pub(crate) fn optional_node<T: Node>(&self, id: Arg) -> Result<Option<T>, Error> {
        id.str().map(|_| self.node(id)).transpose()
    }

    /// Like [`Self::node`], for a `T` that stands for several types of which only one will do.
    pub(crate) fn node_of_type<T: Node>(&self, type_name: &str, id: Arg) -> Result<T, Error> {
        self.node(id).ok().filter(|node: &T| node.type_name(self.world) == type_name).ok_or_else(
            || {
                Error::unresolved(format_args!(
                    "{type_name} node with the global id of '{}'",
                    id.text()
                ))
            },
        )
    }

    fn id(&self, node: &impl Node) -> Resolved {
        let type_name = node.type_name(self.world);
        let kind = self.registry.nodes.iter().find(|kind| kind.type_name == type_name);
        ok(kind.map(|kind| node_id(kind.prefix, node.key(self.world))))
    }

    fn find_node(&self, id: Arg) -> Result<Rc<dyn Object>, Error> {
        let found = node_id::parse(id.text()).and_then(|(prefix, key)| {
            let kind = self.registry.nodes.iter().find(|kind| kind.prefix == prefix)?;
            let object = (kind.find)(&key, self)?;
            (object.type_name(self.world) == kind.type_name).then_some(object)
        });
        found.ok_or_else(|| Error::no_node(id))
    }
}

impl Error {
    /// `id` names nothing that the caller may see, or nothing that fits here.
    pub(crate) fn no_node(id: Arg) -> Self {
        Self::unresolved(format_args!("a node with the global id of '{}'", id.text()))
    }
}
