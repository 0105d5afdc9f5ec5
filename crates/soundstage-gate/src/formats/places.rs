//! Whose code a frame of one test's stack is in.

use std::sync::LazyLock;

use regex::Regex;

use super::origin::{Origin, Owner, is_absolute, owner, pattern};

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Places<'a> {
    pub(crate) origin: Option<&'a Origin<'a>>,
    /// The file of the test that failed, which is a test whatever its name.
    pub(crate) own_file: Option<&'a str>,
}

static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^<|/(site-packages|dist-packages|lib/python[\d.]+|\.cargo/(registry|git)|rustc|rustlib)/",
    )
});
static TEST: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"[/_](conftest|tests|test_?(util|helper)s?)\.(py|rs)$"));

impl Places<'_> {
    /// `path` from the checkout's root with `/`, unless it is an absolute path to somewhere else.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        match self.origin {
            Some(origin) => origin.relative(path),
            None => (!is_absolute(path)).then(|| path.replace('\\', "/")),
        }
    }

    pub(crate) fn of(&self, path: &str) -> Owner {
        let spelt = self.relative(path).unwrap_or_else(|| path.replace('\\', "/"));
        let rooted = format!("/{spelt}");
        if FOREIGN.is_match(&spelt) || FOREIGN.is_match(&rooted) {
            return Owner::Foreign;
        }
        // Runners give paths from their own folder, which may be below the root.
        let same = |file: &str| {
            rooted.ends_with(&format!("/{file}")) || (!is_absolute(path) && file.ends_with(&rooted))
        };
        let is_test = || {
            self.own_file.is_some_and(same)
                || self.origin.is_some_and(|origin| origin.test_files.iter().any(|file| same(file)))
                || TEST.is_match(&rooted)
        };
        match owner(path, self.origin) {
            Owner::Product if is_test() => Owner::Test,
            owner => owner,
        }
    }
}

/// Whether it is JavaScript or TypeScript.
pub(crate) fn is_script(name: &str) -> bool {
    [".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"]
        .iter()
        .any(|end| name.ends_with(end))
}
