//! Running the set-up and the tests in one checkout.

mod environment;
mod files;
mod modules;
mod process;
mod side;
mod source;

pub(crate) use self::side::{Bench, Ran, Side};
pub(crate) use self::source::Source;
