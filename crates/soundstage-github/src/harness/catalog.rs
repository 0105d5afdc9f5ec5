//! The operations that GitHub has, and those that are served.

use crate::api::operations::{OPERATIONS, Operation};
use crate::api::router;
use crate::rest::RESOURCES;
use crate::web;

/// Every id that an audit entry's `operation` can hold, served or not.
pub fn operation_ids() -> impl Iterator<Item = &'static str> {
    let ours = ["git/fetch", "git/push", crate::oauth::OPERATION]
        .into_iter()
        .chain(web::OPERATIONS.iter().copied());
    OPERATIONS.iter().map(|operation| operation.id).chain(ours).chain(crate::graphql::operations())
}

/// The REST operations that are served, sorted by id.
pub fn served_operations() -> impl Iterator<Item = &'static Operation> {
    OPERATIONS.iter().filter(|operation| {
        RESOURCES.iter().copied().flatten().any(|route| route.id == operation.id)
    })
}

/// The REST operation that GitHub has at this method and path.
pub fn operation_at(method: &str, path: &str) -> Option<&'static Operation> {
    router::find(method, path).map(|found| found.operation)
}
