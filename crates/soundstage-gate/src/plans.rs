//! Repro plans: which files of a change they are, and where each one runs.

use std::path::Path;
use std::str::FromStr;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde_json::{Value, json};
use soundstage_core::problem::Problem;

use crate::git::Repository;
use crate::scratch::Scratch;

const PREFIX: &str = "repro-issue-";

/// An operating system that a plan can be for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum System {
    /// Also any other Unix.
    Linux,
    /// Not WSL, which is Linux.
    Windows,
    /// Apple's.
    MacOs,
}

impl System {
    const ALL: [Self; 3] = [Self::Linux, Self::Windows, Self::MacOs];

    /// The one that this program runs on.
    pub const HERE: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::MacOs,
        _ => Self::Linux,
    };

    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::MacOs => "macos",
        }
    }

    fn runner_label(self) -> &'static str {
        match self {
            Self::Linux => "ubuntu-latest",
            Self::Windows => "windows-latest",
            Self::MacOs => "macos-latest",
        }
    }
}

impl FromStr for System {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = |system: &Self| text == system.suffix() || text == system.runner_label();
        Self::ALL.into_iter().find(named).ok_or("choose from: linux, windows, macos")
    }
}

/// A file named `repro-issue-<n>[-<system>]`, with any extension.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Plan {
    /// From the repository's root.
    pub(crate) path: String,
    pub(crate) name: String,
    pub(crate) issue: u64,
    /// None is every system.
    pub(crate) system: Option<System>,
}

impl Plan {
    fn named(path: &str) -> Option<Self> {
        let name = name_of(path);
        let rest = name.strip_prefix(PREFIX)?;
        let (number, system) = match rest.split_once('-') {
            Some((number, suffix)) => {
                (number, Some(System::ALL.into_iter().find(|system| system.suffix() == suffix)?))
            }
            None => (rest, None),
        };
        let issue = number.parse().ok().filter(|_| !number.starts_with('+'))?;
        Some(Self { path: path.to_owned(), name: name.to_owned(), issue, system })
    }
}

/// A file's name without its extensions. Go makes `_test` a part of those.
fn name_of(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    let file = file.strip_suffix("_test.go").unwrap_or(file);
    file.split('.').find(|part| !part.is_empty()).unwrap_or(file)
}

/// A runner names its bytecode and its snapshots after the test file.
fn is_derived(path: &str) -> bool {
    [".pyc", ".snap", ".ambr"].iter().any(|extension| path.ends_with(extension))
}

/// The repro plans that a change adds or edits.
#[derive(Debug)]
pub struct Plans {
    globs: GlobSet,
    /// Where the user stands, from the repository's root: empty, or ending in `/`.
    pub(crate) prefix: String,
    pub(crate) repro: Vec<Plan>,
    /// About files that seem meant as plans, and are not named as such.
    pub notes: Vec<String>,
}

impl Plans {
    /// Looks through the change from the merge base of `base` to `head`, or to the working tree.
    pub fn find(
        folder: &Path,
        base: &str,
        head: Option<&str>,
        globs: &[String],
    ) -> Result<Self, Problem> {
        let scratch = Scratch::new()?;
        let prefix = Repository::open(folder, &scratch.join("store"))?.prefix;
        Self::among(&crate::changed_files(folder, base, head)?, prefix, globs)
    }

    fn among(changed: &[String], prefix: String, globs: &[String]) -> Result<Self, Problem> {
        let mut plans =
            Self { globs: compile(globs)?, prefix, repro: Vec::new(), notes: Vec::new() };
        for path in changed.iter().filter(|path| !is_derived(path)) {
            match Plan::named(path) {
                Some(plan) if plans.matches(path) => plans.repro.push(plan),
                Some(_) => {
                    return Err(Problem::new(format!(
                        "{path} is named as a repro plan, but --plans {} does not match it",
                        globs.join(" --plans ")
                    ))
                    .hint("move it to where the glob looks, or widen the glob; if it is a fixture, give it another name"));
                }
                None if name_of(path).to_lowercase().replace('_', "-").starts_with(PREFIX) => {
                    plans.notes.push(format!(
                        "{path} is not gated, because a plan is named repro-issue-<n>[-linux|-windows|-macos]."
                    ));
                }
                None => {}
            }
        }
        plans.repro.sort_by(|one, other| (one.issue, &one.path).cmp(&(other.issue, &other.path)));
        Ok(plans)
    }

    /// A glob may start from the repository's root, or from where the user stands.
    fn matches(&self, path: &str) -> bool {
        let local = path.strip_prefix(&self.prefix).unwrap_or(path);
        !is_derived(path) && (self.globs.is_match(path) || self.globs.is_match(local))
    }

    /// Two lists, each fit to be a workflow's `matrix.include`. A plan without a suffix has a row for each of `systems`.
    pub fn matrices(
        &self,
        folder: &Path,
        head: Option<&str>,
        systems: &[System],
    ) -> Result<Value, Problem> {
        let scratch = Scratch::new()?;
        let repository = Repository::open(folder, &scratch.join("store"))?;
        let span = repository.span(head.unwrap_or("HEAD"), head)?;
        Ok(self.matrices_of(&repository.paths(&span.head)?, systems))
    }

    fn matrices_of(&self, files: &[String], systems: &[System]) -> Value {
        let labels = |named: Option<System>| {
            let wanted = move |system: &System| match named {
                Some(named) => named == *system,
                None => systems.contains(system),
            };
            System::ALL.into_iter().filter(wanted).map(System::runner_label)
        };
        let merged = files.iter().filter(|path| {
            self.matches(path) && !self.repro.iter().any(|plan| plan.path == **path)
        });
        let regression = merged.flat_map(|path| {
            labels(Plan::named(path).and_then(|plan| plan.system))
                .map(move |os| json!({"plan": path, "name": name_of(path), "os": os}))
        });
        let repro = self.repro.iter().flat_map(|plan| {
            labels(plan.system).map(
                move |os| json!({"plan": plan.path, "name": plan.name, "issue": plan.issue, "os": os}),
            )
        });
        json!({"regression": regression.collect::<Value>(), "repro": repro.collect::<Value>()})
    }
}

fn compile(globs: &[String]) -> Result<GlobSet, Problem> {
    let invalid = |error| Problem::new(format!("--plans: {error}"));
    let mut set = GlobSetBuilder::new();
    for glob in globs {
        let glob = GlobBuilder::new(glob.trim_start_matches("./")).literal_separator(true).build();
        set.add(glob.map_err(invalid)?);
    }
    set.build().map_err(invalid)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(list: &[&str]) -> Vec<String> {
        list.iter().map(|text| text.to_string()).collect()
    }

    fn among(changed: &[&str], glob: &str) -> Result<Plans, Problem> {
        Plans::among(&texts(changed), "app/".into(), &texts(&[glob]))
    }

    #[test]
    fn a_name_gives_the_issue_and_the_system() {
        let read = |path| Plan::named(path).map(|plan| (plan.issue, plan.system));
        assert_eq!(read("a.b/repro-issue-7.scenario.yaml"), Some((7, None)));
        assert_eq!(read("repro-issue-12-macos_test.go"), Some((12, Some(System::MacOs))));
        for path in
            ["repro-issue-7/a.txt", "repro-issue-.py", "repro-issue-7-bsd.py", "my-repro-issue-7"]
        {
            assert_eq!(read(path), None, "{path}");
        }
    }

    #[test]
    fn a_plan_that_the_glob_misses_is_refused_and_a_misspelt_one_is_noted() {
        let problem = among(&["plans/deep/repro-issue-1.py"], "plans/*.py").unwrap_err();
        assert!(problem.title.starts_with("plans/deep/repro-issue-1.py"), "{problem}");
        let changed = ["app/plans/repro-issue-1.py", "plans/repro_issue_2.py", "plans/smoke.py"];
        let plans = among(&changed, "./plans/*.py").unwrap();
        assert_eq!((plans.repro.len(), plans.notes.len()), (1, 1));
        let derived =
            ["p/__pycache__/repro-issue-1.cpython-312.pyc", "p/repro-issue-1.test.js.snap"];
        assert_eq!(among(&derived, "p/*").unwrap().repro, []);
        assert!(among(&[], "plans/[").is_err());
    }

    #[test]
    fn the_changes_plans_are_gated_and_all_others_are_regression_tests() {
        let changed = ["p/repro-issue-9.sh", "p/repro-issue-10-macos.sh", "p/smoke.sh"];
        let files = texts(&[&changed[..], &["p/repro-issue-1-windows.sh", "README.md"]].concat());
        let plans = among(&changed, "p/*").unwrap();
        assert_eq!(
            plans.matrices_of(&files, &[System::Linux]),
            json!({
                "regression": [
                    {"plan": "p/smoke.sh", "name": "smoke", "os": "ubuntu-latest"},
                    {"plan": "p/repro-issue-1-windows.sh", "name": "repro-issue-1-windows", "os": "windows-latest"},
                ],
                "repro": [
                    {"plan": "p/repro-issue-9.sh", "name": "repro-issue-9", "issue": 9, "os": "ubuntu-latest"},
                    {"plan": "p/repro-issue-10-macos.sh", "name": "repro-issue-10-macos", "issue": 10, "os": "macos-latest"},
                ],
            })
        );
    }
}
