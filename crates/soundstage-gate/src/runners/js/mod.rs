//! jest, vitest and node:test. Each is given a small reporter, and all three write the same records.

mod jest;
mod node;
mod project;
mod records;
mod vitest;

pub(super) use self::jest::Jest;
pub(super) use self::node::Node;
pub(super) use self::vitest::Vitest;
