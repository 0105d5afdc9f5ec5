//! Public keys: their formats, and those that users keep on their accounts.

mod reader;
mod ssh;

pub use ssh::*;
