//! The files that `soundstage init` writes.

mod install;
mod project;
mod sample;
mod starter;
mod texts;

pub use self::install::{Installed, install_kit};
pub use self::sample::{Sample, install_sample};
pub use self::starter::install_starter;
