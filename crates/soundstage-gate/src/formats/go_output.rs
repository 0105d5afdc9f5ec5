//! What kind of red the text of Go's compiler, runtime and tests shows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::origin::{Origin, Owner, owner, pattern};
use crate::results::{Red, RedKind, Trouble};

/// A panic or a fatal error, which ends a package's tests.
pub(super) struct Crash {
    pub(super) heading: String,
    pub(super) red: Red,
    /// The stack of the goroutine that it struck.
    stack: String,
}

impl Crash {
    /// Whether it struck the goroutine of this test function, or of one of its subtests.
    pub(super) fn is_in(&self, function: &str) -> bool {
        self.stack.contains("testing.tRunner")
            && ['(', '.'].iter().any(|next| self.stack.contains(&format!(".{function}{next}")))
    }
}

pub(super) fn crash(output: &str, origin: Option<&Origin<'_>>) -> Option<Crash> {
    static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^(panic|fatal error): .*"));
    static FRAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\t(.+\.go):\d+"));
    let heading = HEADING.find_iter(output).last()?;
    let detail = &output[heading.start()..];
    let stack = detail.split_once("\ngoroutine ")?.1.split("\n\n").next().unwrap_or_default();
    let files = || FRAME.captures_iter(stack).filter_map(|frame| Some(frame.get(1)?.as_str()));
    let library = files().find_map(|file| file.strip_suffix("testing/testing.go"));
    let thrower = files()
        .filter(|file| match library {
            // Under -trimpath, only a module's path starts with a host's name.
            Some("") => {
                file.split('/').next().is_some_and(|first| first.contains('.'))
                    && !file.contains('@')
            }
            Some(library) => !file.starts_with(library),
            None => true,
        })
        .map(|file| owner(file, origin))
        .find(|owner| *owner != Owner::Foreign);
    let heading = heading.as_str().to_owned();
    let kind = match thrower {
        _ if heading.starts_with("panic: test timed out") => RedKind::Timeout,
        _ if heading.contains("os.Exit(0)") || heading.contains("out of memory") => RedKind::Crash,
        Some(Owner::Product) => RedKind::Exception,
        _ => RedKind::TestError,
    };
    let message = heading.split(" [recovered").next().unwrap_or_default().to_owned();
    Some(Crash {
        heading,
        red: Red { kind, message, detail: detail.to_owned() },
        stack: stack.to_owned(),
    })
}

/// A test that failed by `t.Error`, `t.Fatal` or their like.
pub(super) fn failure(output: &str) -> Red {
    let said = output.lines().map(str::trim);
    let said = said
        .filter(|line| !line.is_empty() && !line.starts_with("=== ") && !line.starts_with("--- "));
    let said: Vec<_> = said.collect();
    let message = if said.is_empty() {
        "the test failed".to_owned()
    } else {
        said[..said.len().min(6)].join("\n")
    };
    let is_cleanup = said.first().is_some_and(|line| line.contains("TempDir RemoveAll cleanup"));
    let kind = if is_cleanup { RedKind::Setup } else { RedKind::Assertion };
    Red { kind, message, detail: output.to_owned() }
}

/// One trouble for each file that the compiler names, or else one for the run.
pub(super) fn build_troubles(output: &str) -> Vec<Trouble> {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^(?:vet: )?(\S.*?\.go):\d+:\d+: (.*)"));
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"^undefined: | undefined \(type |^unknown field |^(too many|not enough) arguments in call",
        )
    });
    static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "no required module provides|is not in (std|GOROOT)|cannot find (package|module)|missing go.sum entry",
        )
    });
    let mut files = BTreeMap::<String, Red>::new();
    for error in ERROR.captures_iter(output).filter(|error| &error[2] != "too many errors") {
        let kind = match &error[2] {
            text if IMPORT.is_match(text) => RedKind::Import,
            text if SYMBOL.is_match(text) && error[1].ends_with("_test.go") => RedKind::Symbol,
            _ => RedKind::Build,
        };
        // An error of any other sort is not explained by the missing name.
        if files
            .get(&error[1])
            .is_none_or(|red| red.kind != RedKind::Build && kind == RedKind::Build)
        {
            files.insert(
                error[1].to_owned(),
                Red { kind, message: error[0].to_owned(), detail: output.to_owned() },
            );
        }
    }
    if files.is_empty() {
        let first = output.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
        let message = first.unwrap_or("a package did not build").to_owned();
        let red = Red { kind: RedKind::Setup, message, detail: output.to_owned() };
        return vec![Trouble { file: None, red }];
    }
    files.into_iter().map(|(file, red)| Trouble { file: Some(file), red }).collect()
}
