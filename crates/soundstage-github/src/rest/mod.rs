//! The REST routes, a file for each resource.
//!
//! To add a resource, write a file with a `ROUTES` table and name it here. Each operation then needs a test that
//! declares it with `covers!`, under `tests/it/rest`.

mod actions_settings;
mod activity;
mod apps;
mod artifacts;
mod assignees;
mod autolinks;
mod branches;
mod caches;
mod checks;
mod collaborators;
mod comments;
mod commit_comments;
mod commits;
mod contents;
mod deploy_keys;
mod deployments;
mod environments;
mod forks;
mod gists;
mod git_data;
mod hooks;
mod invitations;
mod issue_lists;
mod issue_relations;
mod issue_types;
mod issues;
mod jobs;
mod labels;
mod licenses;
mod markdown;
mod merges;
mod meta;
mod milestones;
mod notifications;
mod org_members;
mod orgs;
mod profiles;
mod protection;
mod pulls;
mod rate_limit;
mod reactions;
mod refs;
mod releases;
mod repo_insights;
mod repo_lists;
mod repo_security;
mod repos;
mod review_comments;
mod review_requests;
mod reviews;
mod rulesets;
mod runs;
mod search;
mod secrets;
mod stars;
mod statuses;
mod tags;
mod teams;
mod timeline;
mod user_keys;
mod users;
mod variables;
mod vaults;
mod workflows;

pub(crate) use issues::follow_transfer;

pub(crate) const RESOURCES: &[&[crate::api::Route]] = &[
    actions_settings::ROUTES,
    activity::ROUTES,
    apps::ROUTES,
    artifacts::ROUTES,
    assignees::ROUTES,
    autolinks::ROUTES,
    branches::ROUTES,
    caches::ROUTES,
    checks::ROUTES,
    collaborators::ROUTES,
    comments::ROUTES,
    commit_comments::ROUTES,
    commits::ROUTES,
    contents::ROUTES,
    deploy_keys::ROUTES,
    deployments::ROUTES,
    forks::ROUTES,
    issue_lists::ROUTES,
    issue_relations::ROUTES,
    issue_types::ROUTES,
    gists::ROUTES,
    hooks::ROUTES,
    git_data::ROUTES,
    environments::ROUTES,
    invitations::ROUTES,
    issues::ROUTES,
    jobs::ROUTES,
    labels::ROUTES,
    markdown::ROUTES,
    licenses::ROUTES,
    merges::ROUTES,
    meta::ROUTES,
    milestones::ROUTES,
    notifications::ROUTES,
    orgs::ROUTES,
    protection::ROUTES,
    org_members::ROUTES,
    profiles::ROUTES,
    pulls::ROUTES,
    reactions::ROUTES,
    rate_limit::ROUTES,
    refs::ROUTES,
    repo_insights::ROUTES,
    releases::ROUTES,
    repo_lists::ROUTES,
    repo_security::ROUTES,
    repos::ROUTES,
    review_comments::ROUTES,
    review_requests::ROUTES,
    reviews::ROUTES,
    rulesets::ROUTES,
    runs::ROUTES,
    search::ROUTES,
    statuses::ROUTES,
    stars::ROUTES,
    timeline::ROUTES,
    tags::ROUTES,
    secrets::ROUTES,
    teams::ROUTES,
    user_keys::ROUTES,
    users::ROUTES,
    variables::ROUTES,
    workflows::ROUTES,
];
