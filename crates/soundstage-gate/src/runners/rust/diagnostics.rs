//! The compiler's errors, as cargo prints them.

use std::sync::LazyLock;

use regex::Regex;

use super::sources::Sources;
use crate::formats::origin::pattern;
use crate::results::{Red, RedKind, Trouble};

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(error(?:\[(E\d+)\])?: .*)\n(?: .*\n)*? *--> (.+):\d+:\d+(?:\n.+)*")
});

/// No such name, module, type, member, field or variant; a private one; another count of arguments.
const MISSING: &[&str] = &[
    "E0026", "E0061", "E0405", "E0407", "E0412", "E0422", "E0423", "E0425", "E0432", "E0433",
    "E0531", "E0559", "E0560", "E0576", "E0599", "E0603", "E0609", "E0616", "E0624",
];

/// Each error's file, as the compiler spells it, and its red.
pub(super) fn errors(output: &str) -> impl Iterator<Item = (&str, Red)> {
    ERROR.captures_iter(output).filter_map(|error| {
        let is_missing = match error.get(2) {
            Some(code) => MISSING.contains(&code.as_str()),
            None => error[1].contains("cannot find"),
        };
        let kind = if is_missing { RedKind::Symbol } else { RedKind::Build };
        let red = Red { kind, message: error[1].to_owned(), detail: error[0].to_owned() };
        Some((error.get(3)?.as_str(), red))
    })
}

/// A trouble for each file that did not compile. None if the build went well.
pub(super) fn troubles(stderr: &str, sources: &Sources<'_>) -> Option<Vec<Trouble>> {
    let gave_up = stderr.lines().find(|line| line.starts_with("error: could not compile"))?;
    let mut troubles: Vec<Trouble> = Vec::new();
    for (file, red) in errors(stderr) {
        let file = sources.relative(file);
        match troubles.iter_mut().find(|trouble| trouble.file == file) {
            // A file only lacks a symbol if that is all that is wrong with it.
            Some(known) if known.red.kind == RedKind::Symbol && red.kind == RedKind::Build => {
                known.red = red
            }
            Some(_) => {}
            None => troubles.push(Trouble { file, red }),
        }
    }
    if troubles.is_empty() {
        let red =
            Red { kind: RedKind::Build, message: gave_up.to_owned(), detail: stderr.to_owned() };
        troubles.push(Trouble { file: None, red });
    }
    Some(troubles)
}

/// What cargo printed before it ran any test. Tests may print a compiler's errors too.
pub(super) fn before_tests(stderr: &str) -> &str {
    stderr.split_once("    Finished ").map_or(stderr, |(before, _)| before)
}
