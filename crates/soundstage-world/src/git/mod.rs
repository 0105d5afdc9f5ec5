//! Git storage: bare repositories, read and written in process. It knows nothing of permissions or pull requests.

mod clone;
mod copy;
mod diff;
mod history;
mod objects;
mod special;
mod storage;
mod submodules;
mod tree;

pub use diff::*;
pub use history::*;
pub use objects::*;
pub use storage::*;
pub use submodules::*;
pub use tree::*;
