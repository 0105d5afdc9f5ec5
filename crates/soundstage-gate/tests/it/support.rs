//! Small repositories for the gate to work on.

use std::cell::Cell;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use soundstage_gate::{Accept, Comparison, Finding, Settings, Verdict, compare};
use tempfile::TempDir;

/// A repository whose branch `main` is the base. The change is made on the branch `fix`.
pub(crate) struct Repo {
    home: TempDir,
    root: PathBuf,
    gates: Cell<usize>,
}

impl Repo {
    /// Commits `files` as the base.
    pub(crate) fn new(files: &[(&str, &str)]) -> Self {
        let home = TempDir::new().expect("a scratch folder");
        let root = dunce::canonicalize(home.path()).expect("its path").join("project");
        fs::create_dir(&root).expect("the repository's folder");
        let repo = Self { home, root, gates: Cell::new(0) };
        repo.git(&["init", "--quiet", "--initial-branch=main"]);
        repo.write(files).commit();
        repo.git(&["checkout", "--quiet", "-b", "fix"]);
        repo
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// A path beside the repository, which goes away with it.
    pub(crate) fn beside(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Writes files, and leaves them uncommitted.
    pub(crate) fn write(&self, files: &[(&str, &str)]) -> &Self {
        for (path, text) in files {
            let path = self.root.join(path);
            fs::create_dir_all(path.parent().expect("a parent")).expect("the file's folder");
            fs::write(path, text).expect("the file");
        }
        self
    }

    pub(crate) fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).expect("the file to remove");
        self
    }

    pub(crate) fn commit(&self) -> &Self {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", "A step"]);
        self
    }

    /// Runs git, which must succeed, and gives what it printed.
    pub(crate) fn git(&self, arguments: &[&str]) -> String {
        let output = Command::new("git")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(["-c", "maintenance.auto=false"])
            .args(arguments)
            .current_dir(&self.root)
            .env("GIT_CONFIG_GLOBAL", self.beside("no-config"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("GIT_DIR")
            .env_remove("GIT_INDEX_FILE")
            .output()
            .expect("git");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// The working tree against `main`, once a side. An empty command is detected.
    pub(crate) fn settings(&self, command: &[&str]) -> Settings {
        self.gates.set(self.gates.get() + 1);
        let evidence = self.beside(&format!("evidence-{}", self.gates.get()));
        fs::create_dir(&evidence).expect("the folder for evidence");
        Settings {
            folder: self.root.clone(),
            base: "main".to_owned(),
            head: None,
            setup: None,
            command: command.iter().map(|&word| word.to_owned()).collect(),
            runner: None,
            report: None,
            repeat: NonZeroUsize::MIN,
            timeout: Duration::from_secs(300),
            tests: Vec::new(),
            not_tests: Vec::new(),
            reproductions: Vec::new(),
            artifacts: Vec::new(),
            plan: None,
            accept: Accept::default(),
            evidence,
            stop: Arc::default(),
        }
    }

    /// Runs the gate with [`Self::settings`], which must give `verdict`.
    #[track_caller]
    pub(crate) fn gate(&self, command: &[&str], verdict: Verdict) -> Comparison {
        gate(&self.settings(command), verdict)
    }
}

/// Runs the gate, which must give `verdict`. If it does not, both sides' logs are shown.
#[track_caller]
pub(crate) fn gate(settings: &Settings, verdict: Verdict) -> Comparison {
    let comparison = compare(settings, &mut |_| {}).expect("a comparison");
    assert_eq!(comparison.outcome.verdict, verdict, "{comparison:#?}{}", logs(&settings.evidence));
    comparison
}

/// The first test whose id holds `text`.
#[track_caller]
pub(crate) fn finding<'a>(comparison: &'a Comparison, text: &str) -> &'a Finding {
    let found = comparison.outcome.tests.iter().find(|test| test.id.contains(text));
    found.unwrap_or_else(|| panic!("no test has `{text}` in its id: {comparison:#?}"))
}

fn logs(evidence: &Path) -> String {
    let mut all = String::new();
    for entry in walkdir::WalkDir::new(evidence).sort_by_file_name().into_iter().flatten() {
        if entry.path().extension().is_some_and(|extension| extension == "log") {
            let text = fs::read_to_string(entry.path()).unwrap_or_default();
            all += &format!("\n--- {}\n{text}", entry.path().display());
        }
    }
    all
}

/// Runs each script in `tests/`, and prints TAP. In them, `is NAME GOT WANTED` is one test.
pub(crate) const HARNESS: (&str, &str) = (
    "harness.sh",
    r#". ./product.sh
n=0 code=0
is() { n=$((n + 1)); if [ "$2" = "$3" ]; then echo "ok $n - $1"; else echo "not ok $n - $1"; code=1; fi; }
skip() { n=$((n + 1)); echo "ok $n - $1 # SKIP"; }
for file in tests/*.sh; do if [ -f "$file" ]; then . "./$file"; fi; done
echo "1..$n"
exit $code
"#,
);
pub(crate) const TAP: &[&str] = &["sh", "harness.sh"];
pub(crate) const BUG: (&str, &str) = ("product.sh", "add() { echo $(($1 - $2)); }\n");
pub(crate) const FIX: (&str, &str) = ("product.sh", "add() { echo $(($1 + $2)); }\n");
pub(crate) const OLD_TEST: (&str, &str) = ("tests/old.sh", "is keeps_zero $(add 1 0) 1\n");
pub(crate) const NEW_TEST: (&str, &str) = ("tests/new.sh", "is adds_two $(add 1 2) 3\n");

impl Repo {
    /// A shell project with a bug that [`OLD_TEST`] misses. `more` adds files, or replaces them.
    pub(crate) fn buggy(more: &[(&str, &str)]) -> Self {
        Self::new(&[&[HARNESS, BUG, OLD_TEST], more].concat())
    }
}

#[track_caller]
pub(crate) fn says(comparison: &Comparison, text: &str) {
    assert!(comparison.outcome.reason.contains(text), "no `{text}` in {comparison:#?}");
}
