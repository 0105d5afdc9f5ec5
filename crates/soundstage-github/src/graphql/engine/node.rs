//! Objects that have a global id.

use std::any::Any;
use std::rc::Rc;

use soundstage_world::World;

use super::{Arg, Error, Field, Object, Output, Registry, Resolved, ok};
use crate::render::node_id;

/// Finds the object with a key, if the caller may see it.
pub(super) type Finder = fn(&str, &Field) -> Option<Rc<dyn Object>>;

/// An object with an `id`, which is made of its type's name and its key, and equals REST's `node_id`.
pub(crate) trait Node: Object + Clone {
    /// What tells it from others of its type.
    fn key(&self, world: &World) -> String;

    /// The object with this key, if it exists and the caller may see it.
    fn find(key: &str, field: &Field) -> Option<Self>;
}

impl Registry {
    /// Gives `types` their `id`, and lets `node`, `nodes` and mutations find them by it.
    pub(crate) fn node<T: Node>(&mut self, types: &[&'static str]) {
        self.fields::<T>(types, &[("id", |node, field| ok(id_of(node, field.world)))]);
        for type_name in types {
            self.finders.insert(type_name, |key, field| Some(Rc::new(T::find(key, field)?)));
        }
    }
}

fn id_of(node: &impl Node, world: &World) -> String {
    node_id::encode(node.type_name(world), node.key(world))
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

    /// Like [`Self::node`], for a `T` that stands for several types of which only one will do.
    pub(crate) fn node_of_type<T: Node>(&self, type_name: &str, id: Arg) -> Result<T, Error> {
        self.node(id).ok().filter(|node: &T| node.type_name(self.world) == type_name).ok_or_else(|| {
            Error::unresolved(format_args!("{type_name} node with the global id of '{}'", id.text()))
        })
    }

    fn find_node(&self, id: Arg) -> Result<Rc<dyn Object>, Error> {
        let found = node_id::decode(id.text()).and_then(|(type_name, key)| {
            let object = self.registry.finders.get(&*type_name)?(&key, self)?;
            (object.type_name(self.world) == type_name).then_some(object)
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
