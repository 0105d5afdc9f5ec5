//! VS Code's chat, in the caller's own window.

mod desktop;
mod driver;

pub use desktop::{DESKTOP_OPT_IN, Desktop};
pub(super) use driver::DRIVER;
