//! The files that `soundstage init repro` writes.

mod install;
mod project;
mod texts;

pub use self::install::{Installed, install_kit};
