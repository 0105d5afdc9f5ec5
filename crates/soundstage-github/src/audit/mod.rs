//! The audit trail: one entry for each call, with no token's value in it.

mod ledger;
mod redact;
mod trail;

pub use ledger::Calls;
pub(crate) use trail::Trail;
