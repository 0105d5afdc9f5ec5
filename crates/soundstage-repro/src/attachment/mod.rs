//! A reporter's archive, which anyone may have made.

mod archive;
mod download;
mod staging;

pub use self::archive::{Attachment, Limits};
pub use self::staging::Unpacked;
