//! A local GitHub with no scenario, for a test suite in any language.

pub(crate) mod exec;
pub(crate) mod relay;
pub(crate) mod serve;
pub(crate) mod setup;
