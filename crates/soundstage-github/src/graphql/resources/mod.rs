//! A file for each resource. Its `register` adds fields to any type, its own or another's, and its mutations.

mod absent;
mod accounts;
mod actions;
mod apps;
mod assignees;
mod check_mutations;
mod checks;
mod comments;
mod commit_comments;
mod commits;
mod deployments;
mod discussion_comments;
mod discussions;
mod enums;
mod gists;
mod git_data;
mod git_objects;
mod hiding;
mod interfaces;
mod issue_lists;
mod issue_mutations;
mod issue_relations;
mod issue_templates;
mod issue_types;
mod issues;
mod labels;
mod linked_branches;
mod merging;
mod milestones;
mod moderation;
mod profiles;
mod project_fields;
mod project_items;
mod project_values;
mod projects;
mod protection;
mod pull_mutations;
mod pulls;
mod reactions;
mod refs;
mod releases;
mod repo_insights;
mod repo_mutations;
mod repos;
mod resource;
mod review_mutations;
mod review_requests;
mod review_threads;
mod reviews;
mod root;
mod rulesets;
mod search;
mod stars;
mod statuses;
mod teams;
mod timeline;
mod trees;

pub(super) use root::Query;

pub(super) const ALL: &[fn(&mut super::engine::Registry)] = &[
    absent::register,
    accounts::register,
    actions::register,
    apps::register,
    assignees::register,
    check_mutations::register,
    checks::register,
    comments::register,
    commit_comments::register,
    commits::register,
    deployments::register,
    gists::register,
    git_data::register,
    discussion_comments::register,
    discussions::register,
    git_objects::register,
    hiding::register,
    issue_lists::register,
    issue_mutations::register,
    issue_relations::register,
    issue_templates::register,
    issue_types::register,
    issues::register,
    labels::register,
    merging::register,
    protection::register,
    linked_branches::register,
    milestones::register,
    moderation::register,
    project_fields::register,
    project_items::register,
    project_values::register,
    projects::register,
    profiles::register,
    pull_mutations::register,
    pulls::register,
    reactions::register,
    refs::register,
    repo_insights::register,
    repo_mutations::register,
    releases::register,
    repos::register,
    resource::register,
    review_mutations::register,
    review_requests::register,
    review_threads::register,
    reviews::register,
    root::register,
    rulesets::register,
    stars::register,
    teams::register,
    search::register,
    statuses::register,
    timeline::register,
    trees::register,
];
