//! VS Code's chat, in the caller's own window.

mod desktop;

pub use desktop::{DESKTOP_OPT_IN, Desktop};
