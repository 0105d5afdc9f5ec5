//! The REST routes, a file for each resource.
//!
//! To add a resource, write a file with a `ROUTES` table and name it here. Each operation then needs a test that
//! declares it with `covers!`, under `tests/it/rest`.

mod assignees;
mod branches;
mod checks;
mod collaborators;
mod comments;
mod commits;
mod contents;
mod forks;
mod issues;
mod labels;
mod markdown;
mod meta;
mod orgs;
mod protection;
mod pulls;
mod reactions;
mod rate_limit;
mod refs;
mod repo_lists;
mod repos;
mod review_comments;
mod review_requests;
mod reviews;
mod rulesets;
mod search;
mod statuses;
mod users;

pub(crate) const RESOURCES: &[&[crate::api::Route]] = &[
    assignees::ROUTES,
    branches::ROUTES,
    checks::ROUTES,
    collaborators::ROUTES,
    comments::ROUTES,
    commits::ROUTES,
    contents::ROUTES,
    forks::ROUTES,
    issues::ROUTES,
    labels::ROUTES,
    markdown::ROUTES,
    meta::ROUTES,
    orgs::ROUTES,
    protection::ROUTES,
    pulls::ROUTES,
    reactions::ROUTES,
    rate_limit::ROUTES,
    refs::ROUTES,
    repo_lists::ROUTES,
    repos::ROUTES,
    review_comments::ROUTES,
    review_requests::ROUTES,
    reviews::ROUTES,
    rulesets::ROUTES,
    search::ROUTES,
    statuses::ROUTES,
    users::ROUTES,
];
