//! Names as parts of URLs.

use std::fmt::Display;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// What the URLs of pages and clones start with, however the API was reached.
pub(crate) const WEB: &str = "https://github.com";

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const PATH: &AsciiSet = &SEGMENT.remove(b'/');

/// The page that explains a licence.
pub(crate) fn license_page(license: &soundstage_world::License) -> String {
    format!("http://choosealicense.com/licenses/{}/", license.key)
}

/// Text as one segment of a path, or as a query's value.
pub(crate) fn segment(text: &str) -> impl Display {
    utf8_percent_encode(text, SEGMENT)
}

/// A file's path or a ref's name, with its slashes kept.
pub(crate) fn path(text: &str) -> impl Display {
    utf8_percent_encode(text, PATH)
}
