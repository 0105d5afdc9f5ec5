//! From the reports of both sides to a verdict. Nothing here does I/O.

mod decide;
mod evidence;
mod reason;
mod rules;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use self::decide::decide;
pub(crate) use self::evidence::{Evidence, Scope};
