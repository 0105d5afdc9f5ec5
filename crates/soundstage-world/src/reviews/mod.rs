//! Reviews of pull requests: verdicts, threads on the diff, and who is asked for one.

mod code_owners;
mod comments;
mod hunks;
mod placement;
mod requests;
mod review;
mod standing;
mod threads;

pub use code_owners::{CodeOwnersError, OwnedFile};
pub use comments::*;
pub use placement::{Anchor, Line, Place, Side, Span};
pub use requests::*;
pub use review::*;
pub use threads::*;
