//! GitHub's nouns and rules, its seed format and git storage.
//!
//! [`World`] holds the state. Each resource has a module with its types and an `impl World` block of operations.
//! An operation takes the [`Actor`] who asks, checks permission with [`World::authorize`], validates all its input,
//! changes state and records an [`Event`]. Reads that take an actor hide what that actor may not see;
//! `world[id]` follows an id found in another row, with no check.
//!
//! To add a resource, declare its id and table with one line in `tables.rs`, and give it a module.

mod access;
mod accounts;
mod apps;
mod checks;
mod autolinks;
mod branches;
mod clock;
mod collaborators;
mod comments;
mod commits;
mod community;
mod contents;
mod deploy_keys;
mod error;
mod events;
mod forks;
mod git;
mod insight;
mod issues;
mod keys;
mod labels;
mod markdown;
mod milestones;
mod languages;
mod licenses;
mod names;
mod orgs;
mod profiles;
mod pulls;
mod reactions;
mod references;
mod refs;
mod repo_events;
mod repo_moves;
mod repo_settings;
mod repo_templates;
mod repos;
mod reviews;
mod rules;
mod search;
mod seed;
mod stars;
mod tables;
mod tokens;
mod topics;
mod world;

pub use access::*;
pub use accounts::*;
pub use apps::*;
pub use checks::*;
pub use autolinks::*;
pub use branches::*;
pub use comments::*;
pub use commits::*;
pub use community::*;
pub use contents::*;
pub use deploy_keys::*;
pub use error::*;
pub use events::*;
pub use forks::*;
pub use git::*;
pub use insight::*;
pub use issues::*;
pub use jiff::Timestamp;
pub use keys::*;
pub use labels::*;
pub use milestones::*;
pub use languages::*;
pub use licenses::*;
pub use orgs::*;
pub use profiles::Profile;
pub use markdown::*;
pub use pulls::*;
pub use reactions::*;
pub use refs::*;
pub use repo_events::*;
pub use repo_moves::*;
pub use repo_settings::*;
pub use repo_templates::*;
pub use repos::*;
pub use reviews::*;
pub use rules::*;
pub use search::*;
pub use seed::*;
pub use stars::*;
pub use tables::*;
pub use tokens::*;
pub use topics::*;
pub use world::World;
