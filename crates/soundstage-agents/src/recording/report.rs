//! A tool's result, without what the agent wraps around it.

use std::sync::LazyLock;

use regex::Regex;

use super::likeness::fixed;
use crate::model::ToolResult;

/// How Copilot, Claude Code, Codex and Gemini give a command's exit code.
static EXIT: LazyLock<Regex> = LazyLock::new(|| {
    fixed(r"^(?:<[^<>]*with exit code|Exit code|Process exited with code|Exit Code:) (-?[0-9]+)>?$")
});

/// Lines that are about the call rather than from it.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    fixed(concat!(
        r"^(?:<[^<>]*shellId[^<>]*>|</?untrusted_context[^<>]*>|Process running with session ID [0-9]+|Output:",
        r"|(?:Chunk ID|Wall time|Original token count|Process Group PGID|Background PIDs):? .*)$",
    ))
});

static REMINDER: LazyLock<Regex> =
    LazyLock::new(|| fixed(r"(?s)<system-reminder>.*?</system-reminder>"));

#[derive(Default)]
pub(super) struct Report {
    /// The agent's whole text.
    pub raw: String,
    /// Those that the tool gave, apart from blank ones.
    pub lines: Vec<String>,
    pub exit: i64,
    /// Whether the agent called it an error, with no exit code to say so.
    pub error: bool,
}

impl Report {
    /// Adds a result. A command that outlasts a wait has several.
    pub(super) fn add(&mut self, result: &ToolResult) {
        self.raw.extend([&result.text, "\n"]);
        for line in REMINDER.replace_all(&result.text, "").split(['\n', '\r']).map(str::trim_end) {
            if let Some(code) = EXIT.captures(line) {
                self.exit = code[1].parse().unwrap_or(1);
            } else if !line.is_empty() && !FRAME.is_match(line) {
                self.lines.push(line.strip_prefix("Output: ").unwrap_or(line).to_owned());
            }
        }
        self.error = result.failed && self.exit == 0;
    }
}
