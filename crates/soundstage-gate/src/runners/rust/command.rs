//! Cargo's command lines, and the variables that both runners need.

use std::ffi::{OsStr, OsString};

use crate::runners::Run;

/// A command, cut at the places where flags are taken out and put in.
pub(super) struct CargoLine {
    /// Up to `cargo` and its `+toolchain`.
    pub(super) cargo: Vec<String>,
    /// From there up to the subcommand's last word.
    verb: Vec<String>,
    pub(super) flags: Vec<String>,
    /// What follows `--`.
    pub(super) harness: Vec<String>,
}

const LAUNCHERS: &[&str] = &["rustup", "env", "xvfb-run"];

impl CargoLine {
    /// None unless the command is `cargo` with one of `verbs`.
    pub(super) fn parse(command: &[String], verbs: &[&[&str]]) -> Option<Self> {
        let stem = |word: &'_ String| {
            word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe").to_owned()
        };
        let mut at = 1 + command.iter().position(|word| stem(word) == "cargo")?;
        if at > 1 && !LAUNCHERS.contains(&stem(&command[0]).as_str()) {
            return None;
        }
        at += usize::from(command.get(at)?.starts_with('+'));
        let (cargo, rest) = command.split_at(at);
        let mut at = 0;
        while rest.get(at)?.starts_with('-') {
            at += if matches!(&*rest[at], "--config" | "--color" | "-Z" | "-C") { 2 } else { 1 };
        }
        let verb = verbs.iter().find(|verb| rest[at..].iter().take(verb.len()).eq(verb.iter()))?;
        let (verb, rest) = rest.split_at(at + verb.len());
        let mut parts = rest.splitn(2, |word| word == "--");
        let mut part = || parts.next().unwrap_or_default().to_vec();
        let mut line =
            Self { cargo: cargo.to_vec(), verb: verb.to_vec(), flags: part(), harness: part() };
        for words in [&mut line.verb, &mut line.flags] {
            drop_flags(words, &["-q", "--quiet", "-v", "-vv", "--verbose"]);
            take_value(words, "--color");
            // Each side has a build folder of its own, which this flag would override.
            take_value(words, "--target-dir");
        }
        drop_flags(&mut line.harness, &["--nocapture", "--no-capture"]);
        Some(line)
    }

    pub(super) fn with(self, ours: &[&str]) -> Vec<String> {
        let ours = ours.iter().map(|&word| word.to_owned()).collect();
        let dashes = if self.harness.is_empty() { vec![] } else { vec!["--".to_owned()] };
        [self.cargo, self.verb, ours, self.flags, dashes, self.harness].concat()
    }
}

pub(super) fn drop_flags(words: &mut Vec<String>, flags: &[&str]) {
    words.retain(|word| !flags.contains(&word.as_str()));
}

/// Removes `flag VALUE` and `flag=VALUE`, and gives the last value.
pub(super) fn take_value(words: &mut Vec<String>, flag: &str) -> Option<String> {
    let (mut value, mut rest) = (None, std::mem::take(words).into_iter());
    while let Some(word) = rest.next() {
        match word.strip_prefix(flag) {
            Some("") => value = rest.next(),
            Some(joined) if joined.starts_with('=') => value = Some(joined[1..].to_owned()),
            _ => words.push(word),
        }
    }
    value
}

pub(super) fn variables(run: &Run<'_>) -> Vec<(String, OsString)> {
    let mut variables: Vec<(&str, OsString)> = vec![
        ("CARGO_TERM_COLOR", "never".into()),
        ("CARGO_TERM_QUIET", "false".into()),
        ("CARGO_TERM_VERBOSE", "false".into()),
        ("RUST_TEST_NOCAPTURE", "0".into()),
    ];
    // A backtrace tells who called a library that panicked. Errors' own texts stay as they were.
    if run.env.get(OsStr::new("RUST_BACKTRACE")).is_none_or(|value| value == "0") {
        variables.push(("RUST_BACKTRACE", "1".into()));
        if !run.env.contains_key(OsStr::new("RUST_LIB_BACKTRACE")) {
            variables.push(("RUST_LIB_BACKTRACE", "0".into()));
        }
    }
    variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

#[cfg(test)]
mod tests {
    use super::CargoLine;

    #[test]
    fn flags_go_where_cargo_reads_them() {
        for (line, expected) in [
            ("cargo t", Some("cargo t OURS")),
            (
                "cargo +1.95 -q --config a=1 test -p x",
                Some("cargo +1.95 --config a=1 test OURS -p x"),
            ),
            (
                "cargo test --target-dir=t --color always a -- --nocapture b",
                Some("cargo test OURS a -- b"),
            ),
            ("rustup run stable cargo.exe test", Some("rustup run stable cargo.exe test OURS")),
            ("cargo run test", None),
            ("echo cargo test", None),
            ("cargo --config", None),
        ] {
            let command: Vec<_> = line.split(' ').map(str::to_owned).collect();
            let parsed = CargoLine::parse(&command, &[&["test"], &["t"]]);
            assert_eq!(parsed.map(|line| line.with(&["OURS"]).join(" ")).as_deref(), expected);
        }
    }
}
