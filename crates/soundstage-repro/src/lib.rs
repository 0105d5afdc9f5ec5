//! What a coding agent needs to reproduce a reported bug: the kit's files, and the reporter's project.

mod attachment;
mod kit;

pub use crate::attachment::{Attachment, Limits, Unpacked};
pub use crate::kit::{Installed, Sample, install_kit, install_sample, install_starter};
