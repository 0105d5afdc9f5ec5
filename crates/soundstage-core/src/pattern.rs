//! Users' regular expressions, with bounds on their size and time.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use regex::{Error, Regex, RegexBuilder};

use crate::problem::Problem;
use crate::text::shorten;

const LONGEST: usize = 256 << 10;
const LARGEST_COMPILED: usize = 10 << 20;
/// A search takes time in proportion to the compiled size times the text's length, which can be hours.
const LONGEST_SEARCH: Duration = Duration::from_secs(10);

/// Compiles a regular expression in which `^` and `$` match at each line. The problem has no position yet.
pub fn regex(pattern: &str) -> Result<Regex, Problem> {
    let bad = |reason: &str| {
        Problem::new(format!("bad regular expression `{}`: {reason}", shorten(pattern, 80)))
    };
    if pattern.len() > LONGEST {
        return Err(
            bad(&format!("it is over {} KB", LONGEST >> 10)).hint("use `contains` for plain text")
        );
    }
    let mut builder = RegexBuilder::new(pattern);
    builder.multi_line(true).crlf(true).size_limit(LARGEST_COMPILED).build().map_err(|error| {
        if matches!(error, Error::CompiledTooBig(_)) {
            return bad(&format!("it compiles to over {} MB", LARGEST_COMPILED >> 20))
                .hint("use smaller counts in { }, or a narrow class such as [a-z] in place of \\w");
        }
        let error = error.to_string();
        bad(error.lines().last().unwrap_or_default().trim_start_matches("error: "))
            .hint("put a backslash before a literal ( [ { . * + or ?; there is no look-around and no back-reference")
    })
}

/// What `look` finds in `text` with the compiled pattern. The problem has no position yet.
pub(crate) fn search<T: Send + 'static>(
    pattern: &str,
    text: &str,
    look: fn(&Regex, &str) -> T,
) -> Result<T, Problem> {
    let (regex, text) = (regex(pattern)?, text.to_owned());
    let (sender, found) = mpsc::channel();
    // A search cannot be stopped, so a slow one is left to end with the case's process.
    thread::Builder::new()
        .spawn(move || drop(sender.send(look(&regex, &text))))
        .map_err(|error| Problem::new(format!("cannot start a thread for a search: {error}")))?;
    found.recv_timeout(LONGEST_SEARCH).map_err(|_| {
        let (pattern, seconds) = (shorten(pattern, 80), LONGEST_SEARCH.as_secs());
        Problem::new(format!("the search for `{pattern}` ran for more than {seconds}s"))
            .hint("use smaller counts in { }, or have the step print less")
    })
}
