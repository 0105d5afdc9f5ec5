//! Secrets and variables, which differ only in how a value is written and whether it can be read back.

mod audience;
mod secrets;
mod variables;
mod vault;

pub use audience::*;
pub use secrets::*;
pub use variables::*;
pub use vault::*;
