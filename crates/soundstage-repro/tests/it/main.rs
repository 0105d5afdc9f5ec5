//! Unpacks archives and writes kits, in temporary folders.

mod archives;
mod kit;
