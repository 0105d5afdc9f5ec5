//! The REST routes, a file for each resource.
//!
//! To add a resource, write a file with a `ROUTES` table and name it here. Each operation then needs a test that
//! declares it with `covers!`, under `tests/it/rest`.

mod assignees;
mod branches;
mod collaborators;
mod comments;
mod commits;
mod contents;
mod forks;
mod issues;
mod labels;
mod meta;
mod orgs;
mod pulls;
mod refs;
mod repo_lists;
mod repos;
mod search;
mod users;

pub(crate) const RESOURCES: &[&[crate::api::Route]] = &[
    assignees::ROUTES,
    branches::ROUTES,
    collaborators::ROUTES,
    comments::ROUTES,
    commits::ROUTES,
    contents::ROUTES,
    forks::ROUTES,
    issues::ROUTES,
    labels::ROUTES,
    meta::ROUTES,
    orgs::ROUTES,
    pulls::ROUTES,
    refs::ROUTES,
    repo_lists::ROUTES,
    repos::ROUTES,
    search::ROUTES,
    users::ROUTES,
];
