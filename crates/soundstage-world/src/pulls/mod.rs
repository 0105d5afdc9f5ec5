//! Pull requests.

mod changes;
mod edit;
mod follow;
mod merge;
mod pull;

pub use changes::PullStats;
pub use edit::PullUpdate;
pub use merge::*;
pub use pull::*;
