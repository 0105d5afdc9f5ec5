//! Whose code a path in a report is.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// The checkout that a report came from.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Origin<'a> {
    pub(crate) root: &'a Path,
    /// The files that were taken as tests and fixtures, from `root` with `/`.
    pub(crate) test_files: &'a BTreeSet<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Owner {
    Product,
    Test,
    /// A dependency, or the language's own library.
    Foreign,
}

impl Origin<'_> {
    /// `path` from the root with `/`, unless it lies outside. A relative one starts at the root.
    pub(crate) fn relative(&self, path: &str) -> Option<String> {
        let path = slashed(path);
        let inside = if is_absolute(&path) {
            let below = |root: &Path| {
                let root = slashed(&root.to_string_lossy());
                path.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/')
            };
            below(self.root).or_else(|| below(&self.root.canonicalize().ok()?))?
        } else {
            &path
        };
        let mut parts = Vec::new();
        for part in inside.split('/') {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()?),
                _ => parts.push(part),
            }
        }
        Some(parts.join("/"))
    }

    /// `text` without the root's path, which differs between the sides.
    pub(crate) fn unrooted(&self, text: &str) -> String {
        let roots = self.root.canonicalize().into_iter().chain([self.root.to_owned()]);
        roots.fold(text.to_owned(), |text, root| {
            let root = root.to_string_lossy();
            text.replace(root.trim_start_matches(r"\\?\"), ".")
        })
    }
}

/// Without an origin, only the path's own spelling can tell.
pub(crate) fn owner(path: &str, origin: Option<&Origin<'_>>) -> Owner {
    static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(^|/)(node_modules|vendor|\.yarn|pkg/mod)/|^node:|^internal/.*\.js$")
    });
    static TEST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?x) (^|/)(tests?|specs?|e2e|__tests__|__mocks__|(__)?fixtures(__)?|testdata|test-?(util|helper)s?)/
            | (^|[/._-])(test|spec)\.\w+$ | (^|/)(test[-_.]|setupTests\.|(jest|vitest)\.)[^/]*$",
        )
    });
    let path = match origin.map(|origin| origin.relative(path)) {
        Some(Some(path)) => path,
        Some(None) => return Owner::Foreign,
        None => slashed(path),
    };
    if FOREIGN.is_match(&path) {
        Owner::Foreign
    } else if origin.is_some_and(|origin| origin.test_files.contains(&path)) || TEST.is_match(&path)
    {
        Owner::Test
    } else {
        Owner::Product
    }
}

/// Compiles a pattern that is written in the source.
pub(crate) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// On any system, since a report may come from another.
pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/' | b'\\', ..])
}

/// One spelling for a path or a `file:` URL.
fn slashed(path: &str) -> String {
    let path = match path.strip_prefix("file://") {
        Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned(),
        None => path.trim_start_matches(r"\\?\").replace('\\', "/"),
    };
    match path.as_bytes() {
        [b'/', _, b':', b'/', ..] => path[1..].to_owned(),
        _ => path,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_whose_a_path_is() {
        let test_files = BTreeSet::from(["src/check.js".to_owned()]);
        let origin = Origin { root: Path::new(r"C:\tests\a b"), test_files: &test_files };
        for (path, expected) in [
            (r"C:\tests\a b\src\latest.js", Owner::Product),
            ("file:///C:/tests/a%20b/src/check.js", Owner::Test),
            ("src/a.test.ts", Owner::Test),
            ("lib/../test/helper.js", Owner::Test),
            ("C:/tests/a b/node_modules/x/index.js", Owner::Foreign),
            ("C:/tests/a bc/index.js", Owner::Foreign),
            ("../index.js", Owner::Foreign),
            ("node:fs", Owner::Foreign),
        ] {
            assert_eq!(owner(path, Some(&origin)), expected, "{path}");
        }
    }
}
