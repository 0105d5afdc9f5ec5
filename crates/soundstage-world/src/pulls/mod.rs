//! Pull requests.

mod auto_merge;
mod changes;
mod edit;
mod follow;
mod forks;
mod laziness;
mod merge;
mod pull;
mod revert;
mod update_branch;

pub use auto_merge::*;
pub use changes::PullStats;
pub use edit::PullUpdate;
pub(crate) use laziness::Laziness;
pub use merge::*;
pub use pull::*;
pub use revert::NewRevert;
pub use update_branch::UpdateMethod;
