//! What kind of red a JavaScript error is.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::origin::{Origin, Owner, owner, pattern};
use crate::results::{Red, RedKind};

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "Cannot find (module|package) |MODULE_NOT_FOUND|Failed to (load url|resolve (import|entry))\
         |Could not locate module|ERR_PACKAGE_(PATH_NOT_EXPORTED|IMPORT_NOT_DEFINED)",
    )
});
static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        "is not (a function|a constructor|defined)|does not provide an export named|Named export .* not found\
         |does not exist in the provided object|Class extends value undefined|received value must be a function",
    )
});

/// A value that was thrown. Any part may be empty.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Thrown {
    pub(crate) name: String,
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) stack: String,
}

impl Thrown {
    /// As the failure of a test's own body.
    pub(crate) fn in_test(&self, origin: Option<&Origin<'_>>) -> Red {
        static TIMEOUT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"^(thrown: ")?(Exceeded timeout of|[Tt]est timed out|Timeout of \d+ms exceeded)"#,
            )
        });
        let message = plain(&self.message);
        let by_product = thrower(&plain(&self.stack), origin) == Some(Owner::Product);
        let kind = if TIMEOUT.is_match(&message) {
            RedKind::Timeout
        } else if IMPORT.is_match(&message) || IMPORT.is_match(&self.code) {
            RedKind::Import
        } else if is_unwritten_snapshot(&message) {
            RedKind::TestError
        } else if self.is_assertion() {
            // `toThrow` and its like catch the error of calling what is not there, and quote it.
            let line = |at: usize| message[..at].rsplit('\n').next().unwrap_or_default();
            let is_expected =
                |at| ["Expected", "- "].iter().any(|start| line(at).starts_with(start));
            match SYMBOL.find_iter(&message).filter(|quoted| !is_expected(quoted.start())).last() {
                Some(quoted)
                    if thrower(&message[quoted.end()..], origin) != Some(Owner::Product) =>
                {
                    RedKind::Symbol
                }
                _ => RedKind::Assertion,
            }
        } else if by_product {
            RedKind::Exception
        } else if SYMBOL.is_match(&message) {
            RedKind::Symbol
        } else {
            RedKind::TestError
        };
        self.red(kind)
    }

    /// As what kept a file from loading. No test ran, so it is never true red.
    pub(crate) fn in_loading(&self) -> Red {
        static NO_SUCH_NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\bTS(2304|2305|2339|2551|2554|2614|2724)\b"));
        static BUILD: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"SyntaxError|Transform failed|Parse (failure|error)|Failed to parse|RollupError|\bTS\d{4}\b",
            )
        });
        let text = plain(&format!("{} {} {}", self.name, self.code, self.message));
        self.red(if IMPORT.is_match(&text) || text.contains("TS2307") {
            RedKind::Import
        } else if SYMBOL.is_match(&text) || NO_SUCH_NAME.is_match(&text) {
            RedKind::Symbol
        } else if BUILD.is_match(&text) {
            RedKind::Build
        } else {
            RedKind::Setup
        })
    }

    pub(crate) fn red(&self, kind: RedKind) -> Red {
        let message = plain(&self.message);
        let lines = message.lines().map(str::trim_end).filter(|line| !line.is_empty());
        let mut short = lines.take(6).collect::<Vec<_>>().join("\n");
        if !matches!(self.name.as_str(), "" | "Error")
            && !self.is_assertion()
            && !short.starts_with(&self.name)
        {
            short = format!("{}: {short}", self.name);
        }
        let stack = plain(&self.stack);
        let detail = if stack.contains(&message) { stack } else { format!("{message}\n{stack}") };
        Red { kind, message: short, detail }
    }

    /// The error that Node printed as it died, or that a producer of TAP quoted.
    pub(crate) fn printed_in(text: &str) -> Option<Self> {
        static HEADING: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^[ \t]*(\w*(?:Error|Exception))(?: \[(\w+)\])?: (.*)"));
        let found = HEADING.captures(text)?;
        let part = |index| found.get(index).map_or("", |part| part.as_str()).to_owned();
        let stack = text[found.get(0)?.start()..].to_owned();
        Some(Self { name: part(1), code: part(2), message: part(3), stack })
    }

    fn is_assertion(&self) -> bool {
        self.code == "ERR_ASSERTION"
            || self.name.ends_with("AssertionError")
            || matches!(self.name.as_str(), "AssertError" | "TestingLibraryElementError")
    }
}

/// It fails whatever the product does.
fn is_unwritten_snapshot(message: &str) -> bool {
    message.contains("snapshot was not written")
}

/// Whose the innermost frame is, libraries aside.
fn thrower(stack: &str, origin: Option<&Origin<'_>>) -> Option<Owner> {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^[ \t]*(?:at (?:async )?)?(?:[^(\n]* \((.+):\d+:\d+\)|(.+):\d+:\d+)(?: \{)?$")
    });
    // A message may end like a frame. Where frames are marked, only those count.
    let marked = stack.lines().any(|line| line.trim_start().starts_with("at "));
    FRAME
        .captures_iter(stack)
        .filter(|frame| !marked || frame[0].trim_start().starts_with("at "))
        .filter_map(|frame| Some(frame.get(1).or(frame.get(2))?.as_str()))
        .filter(|path| !path.contains('<'))
        .map(|path| owner(path.split('?').next().unwrap_or(path), origin))
        .find(|owner| *owner != Owner::Foreign)
}

/// Without colours.
pub(crate) fn plain(text: &str) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*m"));
    COLOUR.replace_all(text, "").into_owned()
}
