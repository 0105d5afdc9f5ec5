//! The vocabulary that Soundstage's crates share. Nothing here does I/O.

pub mod audit;
pub mod capture;
pub mod conclusion;
pub mod delivery;
pub mod duration;
pub mod escape;
pub mod event;
pub mod failure;
pub mod fault;
pub mod guide;
pub mod jq;
pub mod mask;
pub mod matchers;
pub mod model;
mod pattern;
pub mod position;
pub mod problem;
pub mod script;
pub mod sweep;
pub mod template;
pub mod text;
pub mod timeline;
pub mod variables;
pub mod yaml;
