//! Projects: tables of issues, pull requests and drafts, owned by a user or an organisation.

mod fields;
mod items;
mod project;

pub use fields::*;
pub use items::*;
pub use project::*;
