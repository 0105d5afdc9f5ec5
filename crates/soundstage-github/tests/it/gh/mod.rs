//! The real gh, one module for each of its command groups.

mod actions;
mod api;
mod auth;
mod discussion;
mod extension;
mod gist;
mod issue;
mod issue_planning;
mod keys;
mod label;
mod pr;
mod pr_checks;
mod pr_fork;
mod pr_merge;
mod pr_merge_rules;
mod pr_review;
mod project;
mod release;
mod repo;
mod repo_admin;
mod ruleset;
mod search;
mod secret;
mod world;
