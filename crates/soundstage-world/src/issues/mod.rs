//! Issues. A pull request is an issue too, for its number, title, state, labels, assignees and comments.

mod branches;
mod edit;
mod index;
mod issue;
mod list;
mod moderation;
mod relations;
mod removal;
mod templates;
mod timeline;
mod triage;
mod types;

pub use branches::*;
pub use edit::IssueUpdate;
pub(crate) use index::IssueIndex;
pub use issue::*;
pub use list::*;
pub use moderation::*;
pub use relations::*;
pub use templates::*;
pub use timeline::*;
pub use triage::ListChange;
pub(crate) use triage::{check_assignee_count, check_labels};
pub use types::*;
