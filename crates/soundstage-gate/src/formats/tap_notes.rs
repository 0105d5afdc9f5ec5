//! What TAP says about a test beyond `ok` and `not ok`.

use std::sync::LazyLock;

use regex::Regex;

use super::origin::{Origin, pattern};
use super::thrown::Thrown;
use crate::results::{Red, RedKind};

#[derive(Default)]
pub(super) struct Notes {
    /// The block of diagnostics, without its margin.
    pub(super) yaml: String,
    /// The comments and loose lines that follow the test.
    pub(super) after: String,
}

impl Notes {
    /// A top-level value as text. Producers write YAML that parsers refuse, so this is lenient.
    pub(super) fn field(&self, key: &str) -> Option<String> {
        let mut lines = self.yaml.lines();
        let value = lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(':'))?.trim();
        if matches!(value, "" | "|" | "|-" | "|+" | ">" | ">-") {
            let block = lines.take_while(|line| line.is_empty() || line.starts_with(' '));
            return Some(block.map(str::trim).collect::<Vec<_>>().join("\n"));
        }
        let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        Some(unquoted('\'').or(unquoted('"')).unwrap_or(value).to_owned())
    }

    pub(super) fn is_suite(&self) -> bool {
        self.field("type").as_deref() == Some("suite")
    }

    /// The file that defines the test.
    pub(super) fn file(&self) -> Option<String> {
        static PLACE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?m)^\s*(?:location|file|fileName): ['"]?(.+?)(?::\d+:\d+)?['"]?$|\(in test file (.+), line \d+\)"#,
            )
        });
        let place = PLACE.captures(&self.yaml).or_else(|| PLACE.captures(&self.after))?;
        Some(place.get(1).or(place.get(2))?.as_str().to_owned())
    }

    /// Why the test is `not ok`. `inherited` is the first red among its subtests.
    pub(super) fn red(&self, inherited: Option<Red>, origin: Option<&Origin<'_>>) -> Red {
        let field = |key| self.field(key).unwrap_or_default();
        let message = self.field("message").or_else(|| self.field("error")).unwrap_or_default();
        let mut thrown =
            Thrown { name: field("name"), code: field("code"), message, stack: field("stack") };
        match (field("failureType").as_str(), inherited) {
            ("" | "subtestsFailed", Some(inherited)) => return inherited,
            ("", None) => {}
            ("testTimeoutFailure", _) => return thrown.red(RedKind::Timeout),
            ("testCodeFailure" | "uncaughtException" | "unhandledRejection", _) => {
                return thrown.in_test(origin);
            }
            _ => return thrown.red(RedKind::Setup),
        }
        let text = if self.yaml.is_empty() { &self.after } else { &self.yaml };
        if thrown.name.is_empty() {
            thrown.name = field("type");
        }
        // tape gives every failed check an operator, and the stack of an error that it made itself.
        let is_check = self.field("operator").is_some_and(|operator| operator != "error");
        if thrown.name.ends_with("Error") {
            return thrown.in_test(origin);
        }
        if let Some(printed) = Thrown::printed_in(text).filter(|_| !is_check) {
            return printed.in_test(origin);
        }
        if thrown.message.is_empty() {
            thrown.message =
                if text.trim().is_empty() { "not ok".to_owned() } else { text.clone() };
        }
        static NO_COMMAND: LazyLock<Regex> =
            LazyLock::new(|| pattern("command not found|failed with status 127"));
        static TIMEOUT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)failed due to timeout|^expired: |^signal: SIGALRM"));
        static HOOK: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"from function `(setup|teardown)(_file|_suite)?'"));
        thrown.name = "AssertionError".to_owned();
        let red = match text {
            text if HOOK.is_match(text) => thrown.red(RedKind::Setup),
            text if TIMEOUT.is_match(text) => thrown.red(RedKind::Timeout),
            text if NO_COMMAND.is_match(text) => thrown.red(RedKind::Symbol),
            _ => thrown.in_test(origin),
        };
        Red { detail: text.clone(), ..red }
    }
}
