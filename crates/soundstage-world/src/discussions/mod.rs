//! Discussions, their categories and their comments.

mod category;
mod comments;
mod discussion;
mod votes;

pub use category::*;
pub use comments::*;
pub use discussion::*;
pub use votes::*;
