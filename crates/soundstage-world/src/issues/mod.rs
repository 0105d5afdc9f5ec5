//! Issues. A pull request is an issue too, for its number, title, state, labels, assignees and comments.

mod edit;
mod index;
mod issue;
mod list;
mod triage;

pub use edit::IssueUpdate;
pub(crate) use index::IssueIndex;
pub use issue::*;
pub use list::*;
pub use triage::ListChange;
pub(crate) use triage::{check_assignee_count, check_labels};
