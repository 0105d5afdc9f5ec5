//! Public keys: their formats, and those that users keep on their accounts.

mod gpg;
mod reader;
mod ssh;
mod user_keys;

pub use gpg::*;
pub use ssh::*;
pub use user_keys::*;
