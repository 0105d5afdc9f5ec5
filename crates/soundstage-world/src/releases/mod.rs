//! Releases, their assets and their generated notes.

mod assets;
mod discussion;
mod edit;
mod notes;
mod release;

pub use assets::*;
pub use edit::*;
pub use notes::*;
pub use release::*;
