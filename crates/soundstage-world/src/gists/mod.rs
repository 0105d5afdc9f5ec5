//! Gists: small git repositories without folders.

mod comments;
mod edit;
mod gist;

pub use comments::*;
pub use edit::*;
pub use gist::*;
