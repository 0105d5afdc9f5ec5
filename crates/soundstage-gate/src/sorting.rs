//! Which changed files are tests and fixtures, going by their names.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use regex::Regex;
use soundstage_core::problem::Problem;

use crate::formats::places::is_script;
use crate::settings::Settings;

/// All that lies in a folder of such a name is a test or a fixture.
const FOLDERS: &str = "test tests __tests__ __test__ testdata test-data test_data testfixtures \
    test-fixtures test_fixtures test-resources fixtures __fixtures__ __mocks__ __snapshots__ snapshots \
    __image_snapshots__ e2e e2e-tests cypress integration-tests integration_tests unit-tests unit_tests \
    unittests test-plans testsuite test-utils testutil testutils";

/// A folder of such a name holds what a test compares with.
const EXPECTATIONS: &str = "golden goldens golden-files golden_files goldenfiles expected expected-output \
    expected_output expected-outputs expected_outputs expected-results expected_results baselines";

const SOURCE_EXTENSIONS: &str = "py pyi pyx rs go js jsx mjs cjs ts tsx mts cts vue svelte astro java kt kts \
    scala groovy clj cljs c h cc cpp cxx hh hpp m mm cs fs vb swift rb php pl pm lua r jl dart ex exs erl \
    hs ml elm zig nim cr d f90 s asm cu sol sh bash zsh ksh fish ps1 psm1 bat cmd awk tcl el vim lisp scm sql";

static FILE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?x-u)
          ^(conftest|tests?)\.py$ | ^tests\.rs$ | ^tests?\.([cm]?[jt]sx?|sh)$
        | ^test_[[:ascii:]]+\.(py|rb|c|cc|cpp|sh|lua|R|ipynb)$ | ^test-[[:ascii:]]+\.([cm]?[jt]s|sh|R)$
        | _(unit)?tests?\.(py|go|rs|rb|c|cc|cpp|exs|dart|sh|lua|clj|zig|[cm]?[jt]sx?)$ | _spec\.(rb|lua)$
        | [.-](test|spec|e2e|cy|test-d)\.[cm]?[jt]sx?$ | \.test\.\w+$
        | (Tests?|TestCase|[a-z0-9]IT)\.(java|kt|scala|groovy|cs|fs|php|swift)$
        | \.(snap|ambr|golden|bats|t|feature)$ | ^setupTests\.[jt]sx?$ | ^(jest|vitest)\.setup\.[cm]?[jt]s$
        | ^repro-issue-\d",
    )
    .expect("a valid pattern")
});

/// The globs of one flag. One with no `/` matches at any depth, and a folder stands for all in it.
#[derive(Debug)]
pub(crate) struct Globs(GlobSet);

impl Globs {
    pub(crate) fn new(flag: &str, globs: &[String]) -> Result<Self, Problem> {
        let refuse = |error: globset::Error| Problem::new(format!("{flag}: {error}"));
        let mut set = GlobSetBuilder::new();
        for glob in globs {
            let depth = if glob.trim_end_matches('/').contains('/') { "" } else { "**/" };
            let glob = glob.trim_start_matches("./").trim_end_matches('/');
            for inside in ["", "/**"] {
                let glob = format!("{depth}{glob}{inside}");
                set.add(GlobBuilder::new(&glob).literal_separator(true).build().map_err(refuse)?);
            }
        }
        set.build().map(Self).map_err(refuse)
    }

    pub(crate) fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

#[derive(Debug)]
pub(crate) struct Sorter<'a> {
    tests: Globs,
    not_tests: Globs,
    settings: &'a Settings,
    /// From the repository's root to where the user stands.
    prefix: &'a str,
}

impl<'a> Sorter<'a> {
    pub(crate) fn new(settings: &'a Settings, prefix: &'a str) -> Result<Self, Problem> {
        let tests = Globs::new("--tests", &settings.tests)?;
        let not_tests = Globs::new("--not-tests", &settings.not_tests)?;
        Ok(Self { tests, not_tests, settings, prefix })
    }

    /// Whether the user says that it is a test, if they say anything.
    pub(crate) fn told(&self, path: &str) -> Option<bool> {
        let matches = |globs: &Globs| globs.matches(path) || globs.matches(self.local(path));
        if self.settings.plan.as_deref() == Some(path) {
            Some(true)
        } else if matches(&self.not_tests) {
            Some(false)
        } else {
            matches(&self.tests).then_some(true)
        }
    }

    pub(crate) fn guess(&self, path: &str, added: bool) -> bool {
        let name = file_name(path).to_lowercase();
        let is_script = added || ["test", "check", "repro"].iter().any(|word| name.contains(word));
        // A project that itself lies in `fixtures/` is not all fixture.
        looks_like_a_test(self.local(path)) || (is_script && self.is_in_command(path))
    }

    pub(crate) fn is_in_command(&self, path: &str) -> bool {
        let is_break = |letter: char| letter.is_whitespace() || "'\";&|=:".contains(letter);
        let words = self.settings.command.iter();
        words
            .flat_map(|word| word.split(is_break).chain([word.as_str()]))
            .any(|word| word.trim_start_matches("./") == self.local(path))
    }

    fn local<'p>(&self, path: &'p str) -> &'p str {
        path.strip_prefix(self.prefix).unwrap_or(path)
    }
}

pub(crate) fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn looks_like_a_test(path: &str) -> bool {
    let mut parts: Vec<&str> = path.split('/').collect();
    let name = parts.pop().unwrap_or_default();
    let mut parent = "";
    for folder in parts {
        // Maven and Gradle: a package named `test` in `src/main` is still the product.
        if parent == "src" && folder == "main" && !name.contains(".test.") && !is_script(name) {
            return false;
        }
        let is_source_set = parent == "src" && (folder == "it" || folder.ends_with("Test"));
        let is_spec =
            matches!(folder, "spec" | "specs") && (is_script(name) || name.ends_with(".rb"));
        // Products have modules of these names too.
        let is_module = matches!(folder, "fixtures" | "snapshots")
            && (parent == "src" || folder == "snapshots")
            && [".rs", ".go", ".py", ".ts", ".js"].iter().any(|end| name.ends_with(end));
        let is_known = FOLDERS.split(' ').any(|known| known.eq_ignore_ascii_case(folder));
        let is_suite = [".Tests", ".Test", "-snapshots"].iter().any(|end| folder.ends_with(end));
        let is_expected = EXPECTATIONS.split(' ').any(|word| folder.eq_ignore_ascii_case(word))
            && !(is_source(name) && path.split('/').any(|part| part == "src"));
        if (is_known && !is_module) || is_expected || is_source_set || is_spec || is_suite {
            return true;
        }
        parent = folder;
    }
    FILE_NAME.is_match(name) || is_expected_output(name)
}

/// Whether `folder`, which ends in `/`, holds only tests and fixtures.
pub(crate) fn is_test_folder(folder: &str) -> bool {
    looks_like_a_test(folder)
}

fn is_expected_output(name: &str) -> bool {
    let lower = name.to_lowercase();
    let is_marked = lower.starts_with("expected")
        || lower.split(['.', '-', '_']).any(|word| matches!(word, "expected" | "golden"))
        || lower.contains(".approved.")
        || lower.contains(".verified.");
    // `expected.hpp` is a library, and `out.expected.js` is what a compiler should write.
    is_marked && (!is_source(name) || lower.contains(".expected.") || lower.contains(".golden."))
}

pub(crate) fn is_source(path: &str) -> bool {
    file_name(path).rsplit_once('.').is_some_and(|(_, extension)| {
        SOURCE_EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_tests_of_many_languages() {
        let paths = "tests/a.py src/pkg/test_a.py pkg/a_test.py conftest.py app/tests.py a/b_test.go \
            a/testdata/in.txt src/a.test.ts src/a.spec.jsx src/__tests__/a.js src/__snapshots__/a.js.snap \
            test/fixtures/p/package.json crates/a/tests/it/main.rs src/parse/tests.rs src/snapshots/a.snap \
            src/test/java/A.java src/androidTest/A.kt lib/ATest.java App.Tests/A.cs spec/a_spec.rb \
            spec/support/a.rb src/main/menu.test.ts plans/repro-issue-7.yaml t/basic.t fixtures/a.json \
            goldens/a.js expected/a.txt expectedOutput.json a.expected.js a.approved.txt";
        for path in paths.split(' ') {
            assert!(looks_like_a_test(path), "{path}");
        }
    }

    #[test]
    fn leaves_the_product_alone() {
        let paths = "src/latest.py contest.go src/attest.rs src/Latest.java src/lib.rs Cargo.toml \
            src/main/java/org/test/Runner.java src/main/java/AbTest.java spec/openapi.yaml package.json \
            src/snapshots/store.rs src/fixtures/league.ts src/testing.py src/test.rs src/AUDIT.java \
            include/expected.hpp src/golden/ratio.rs unexpected.json golden-path/app.py";
        for path in paths.split(' ') {
            assert!(!looks_like_a_test(path), "{path}");
        }
    }

    #[test]
    fn globs_take_names_folders_and_paths() {
        let globs = ["*.csv", "qa/", "./checks/*.sh"].map(str::to_owned);
        let globs = Globs::new("--tests", &globs).unwrap();
        assert!(["a/b.csv", "qa/a/b", "checks/a.sh"].iter().all(|path| globs.matches(path)));
        assert!(!["a.csv.gz", "aqa/b", "checks/a/b.sh"].iter().any(|path| globs.matches(path)));
    }
}
