//! `report.html`: one file that holds the results, and the script that shows them.

mod document;
mod evidence;
mod runs;

pub(crate) use document::write;
