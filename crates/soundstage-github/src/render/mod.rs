//! The world's nouns as the JSON of GitHub's REST API and webhooks. Each file adds methods to [`View`].

mod accounts;
mod actions;
mod activity;
mod apps;
mod checks;
mod commit_comments;
mod commits;
mod contents;
mod deployments;
mod environments;
mod gists;
mod git_data;
mod hooks;
mod issues;
mod keys;
mod markdown;
mod memberships;
mod planning;
pub(crate) mod protection;
mod pulls;
mod reactions;
mod releases;
mod repos;
mod reviews;
mod rulesets;
mod teams;
mod timeline;
mod vaults;
mod view;

pub(crate) use repos::SECURITY_AND_ANALYSIS;
pub(crate) use timeline::{entry_name, is_issue_event};
pub(crate) use view::View;
