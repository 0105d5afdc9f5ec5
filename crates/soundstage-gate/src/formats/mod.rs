//! The formats in which test runners report.

pub(crate) mod any;
mod autotest;
pub(crate) mod go_json;
mod go_output;
pub(crate) mod junit;
mod junit_red;
pub(crate) mod junit_xml;
pub(crate) mod origin;
pub(crate) mod places;
#[cfg(test)]
mod properties;
pub(crate) mod python_error;
pub(crate) mod rust_panic;
pub(crate) mod scorecard;
pub(crate) mod tap;
mod tap_notes;
#[cfg(test)]
mod tests;
pub(crate) mod thrown;

pub(crate) use self::any::{read_file, read_text};
pub(crate) use self::origin::Origin;
