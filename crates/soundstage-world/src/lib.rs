//! GitHub's nouns and rules, its seed format and git storage.

mod access;
mod names;
mod seed;

pub use access::*;
pub use seed::*;
