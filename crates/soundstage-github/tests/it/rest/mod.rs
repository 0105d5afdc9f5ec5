//! The REST API, a module for each resource.

mod accounts;
mod actions;
mod activity;
mod apps;
mod archives;
mod checks;
mod comments;
mod commits;
mod contents;
mod deployments;
mod environments;
mod forks;
mod gists;
mod git_data;
mod issues;
mod labels;
mod markdown;
mod orgs;
mod planning;
mod profiles;
mod protection;
mod pull_branches;
mod pulls;
mod rate_limit;
mod reactions;
mod refs;
mod releases;
mod repo_admin;
mod repo_facts;
mod repos;
mod review_requests;
mod reviews;
mod rulesets;
mod search;
mod teams;
mod timeline;
mod user_keys;
mod vaults;

/// The operations that each module declares with `covers!`.
pub(crate) const COVERED: &[&[&str]] = &[
    accounts::COVERED,
    actions::COVERED,
    apps::COVERED,
    archives::COVERED,
    activity::COVERED,
    checks::COVERED,
    comments::COVERED,
    commits::COVERED,
    contents::COVERED,
    deployments::COVERED,
    forks::COVERED,
    gists::COVERED,
    git_data::COVERED,
    issues::COVERED,
    labels::COVERED,
    markdown::COVERED,
    planning::COVERED,
    protection::COVERED,
    environments::COVERED,
    orgs::COVERED,
    profiles::COVERED,
    pull_branches::COVERED,
    pulls::COVERED,
    reactions::COVERED,
    rate_limit::COVERED,
    refs::COVERED,
    repo_admin::COVERED,
    repo_facts::COVERED,
    releases::COVERED,
    repos::COVERED,
    review_requests::COVERED,
    reviews::COVERED,
    timeline::COVERED,
    search::COVERED,
    rulesets::COVERED,
    teams::COVERED,
    user_keys::COVERED,
    vaults::COVERED,
    crate::webhooks::COVERED,
];
