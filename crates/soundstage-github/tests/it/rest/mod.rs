//! The REST API, a module for each resource.

mod accounts;
mod archives;
mod activity;
mod checks;
mod comments;
mod commits;
mod contents;
mod deployments;
mod forks;
mod gists;
mod git_data;
mod issues;
mod labels;
mod markdown;
mod planning;
mod protection;
mod environments;
mod orgs;
mod profiles;
mod pull_branches;
mod pulls;
mod reactions;
mod rate_limit;
mod refs;
mod repo_admin;
mod repo_facts;
mod releases;
mod repos;
mod review_requests;
mod reviews;
mod timeline;
mod search;
mod rulesets;
mod teams;
mod user_keys;
mod vaults;

/// The operations that each module declares with `covers!`.
pub(crate) const COVERED: &[&[&str]] = &[
    accounts::COVERED,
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
];
