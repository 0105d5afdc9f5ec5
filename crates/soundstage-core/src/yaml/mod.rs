//! YAML as a tree that remembers where, and how, each value was written.

mod deserialize;
mod keys;
mod node;
mod parse;
mod syntax;

pub use deserialize::deserialize;
pub use keys::unknown_key;
pub use node::{Content, Entry, Node, Scalar};
pub use parse::{LARGEST_FILE, parse};
