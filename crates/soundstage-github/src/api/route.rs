//! The declaration of a REST route.

use soundstage_world::World;

use super::{Answer, Call};

/// Translates one call to and from the world's operations. GitHub's rules belong in the world, not here.
pub(crate) type Handler = fn(&mut World, &Call) -> Answer;

pub(crate) struct Route {
    pub(crate) id: &'static str,
    pub(crate) handler: Handler,
}

/// Serves the operation with this OpenAPI id, at the method and path that GitHub gives it.
pub(crate) const fn route(id: &'static str, handler: Handler) -> Route {
    Route { id, handler }
}
