//! The real gh, one module for each of its command groups.

mod api;
mod extension;
mod gist;
mod discussion;
mod issue;
mod issue_planning;
mod auth;
mod keys;
mod label;
mod pr;
mod pr_checks;
mod pr_fork;
mod pr_merge;
mod pr_merge_rules;
mod pr_review;
mod release;
mod project;
mod repo;
mod repo_admin;
mod search;
mod ruleset;
mod secret;
mod world;
