//! Shell text and where it is written.

use std::ops::RangeInclusive;

use soundstage_core::guide::{Block, command_lines};
use soundstage_core::position::{Position, Spanned};
use soundstage_core::text::shorten;

/// The most characters of a command that a message quotes.
const QUOTED: usize = 200;

/// Words that show a command to be a question, whose "no" is no failure.
const ASKS: &[&str] = &[
    "if", "elif", "while", "until", "!", "[", "[[", "test", "grep", "cmp", "diff", "command",
    "type", "which", "hash", "pgrep",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// A `shell` item of the script.
    Item,
    /// A block of a guide.
    Guide,
}

pub(super) struct Source {
    pub origin: Origin,
    /// Its first line.
    pub at: Position,
    pub text: String,
    /// The text with each line at its number in the user's file, so that bash's numbers are theirs.
    pub aligned: String,
}

impl Source {
    pub(super) fn of_item(text: &Spanned<String>) -> Self {
        let aligned = "\n".repeat(text.at.line.saturating_sub(1)) + &text.value;
        Self { origin: Origin::Item, at: text.at.clone(), text: text.value.clone(), aligned }
    }

    pub(super) fn of_block(block: &Block) -> Self {
        let mut aligned = String::new();
        let mut next = 1;
        for (&number, line) in block.lines.iter().zip(block.text.split_inclusive('\n')) {
            aligned.push_str(&"\n".repeat(number.saturating_sub(next)));
            aligned.push_str(line);
            next = number + 1;
        }
        Self { origin: Origin::Guide, at: block.at.clone(), text: block.text.clone(), aligned }
    }

    /// Where the command that holds `line` starts, and its text on one line.
    pub(super) fn command(&self, line: usize) -> (Position, String) {
        let last = self.aligned.trim_end().lines().count();
        let range =
            command_lines(&self.aligned, line.min(last).max(self.at.line).saturating_sub(1));
        let lines = self.aligned.lines().take(range.end).skip(range.start);
        let words: Vec<&str> = lines.map(|line| line.trim_end_matches('\\').trim()).collect();
        let at = Position::new(self.at.file.clone(), range.start + 1);
        (at, shorten(&words.join(" "), QUOTED).into_owned())
    }

    /// The lines, counting from 1, of each `a && b` that must succeed as a whole: it has no fallback and tests nothing.
    pub(super) fn chains(&self) -> Vec<RangeInclusive<usize>> {
        let joins = self.aligned.lines().enumerate().filter(|(_, line)| line.contains("&&"));
        let mut chains: Vec<_> =
            joins.map(|(index, _)| command_lines(&self.aligned, index)).collect();
        chains.dedup();
        chains.retain(|lines| {
            let mut words = self
                .aligned
                .lines()
                .take(lines.end)
                .skip(lines.start)
                .flat_map(str::split_whitespace);
            !words.any(|word| ASKS.contains(&word) || word.contains("||") || word.starts_with("(("))
        });
        chains.into_iter().map(|lines| lines.start + 1..=lines.end).collect()
    }

    /// Whether the command at `line` starts a new shell in place of this one, with commands left after it.
    pub(super) fn abandons_the_rest(&self, line: usize) -> bool {
        let (_, command) = self.command(line);
        let program = command
            .rsplit_once("exec ")
            .and_then(|(_, rest)| rest.split_whitespace().find(|word| !word.starts_with('-')));
        let is_shell = |program: &str| {
            program.contains("SHELL")
                || ["sh", "bash", "zsh"].contains(&program.rsplit('/').next().unwrap_or(program))
        };
        let is_command = |line: &str| {
            !line.starts_with('#') && !["", "fi", "done", "esac", ";;", "}"].contains(&line)
        };
        program.is_some_and(is_shell)
            && self
                .aligned
                .lines()
                .skip(command_lines(&self.aligned, line.saturating_sub(1)).end)
                .map(str::trim)
                .any(is_command)
    }

    /// What it is, for the end of a sentence.
    pub(super) fn whole(&self) -> String {
        let noun = match self.origin {
            Origin::Item => "`shell` item",
            Origin::Guide => "block",
        };
        format!("the {noun} that starts at line {}", self.at.line)
    }
}
