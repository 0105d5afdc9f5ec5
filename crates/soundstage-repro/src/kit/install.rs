//! Writes the kit into a repository, around whatever is there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use soundstage_core::problem::Problem;

use super::project::Project;
use super::texts;

const SKILL: &str = ".github/skills/repro/SKILL.md";
const INSTRUCTIONS: &str = ".github/copilot-instructions.md";
const SETUP: &str = ".github/workflows/copilot-setup-steps.yml";
const GATE: &str = ".github/workflows/repro-gate.yml";

/// What `init` did.
#[derive(Debug, Clone)]
pub struct Installed {
    /// The repository's root, from which the paths below start.
    pub root: PathBuf,
    /// The language and the test runner that the kit was fitted to.
    pub fitted_to: String,
    /// New files.
    pub written: Vec<String>,
    /// Files that were there, and are unchanged.
    pub kept: Vec<String>,
    /// What is left for a person to do.
    pub next: Vec<String>,
}

/// Writes each of the kit's files that the repository around `folder` lacks.
pub fn install_kit(folder: &Path) -> Result<Installed, Problem> {
    let root = root_of(folder);
    let project = Project::detect(root);
    let files = [
        (".github/ISSUE_TEMPLATE/bug_report.yml", texts::form(&project)),
        (".github/ISSUE_TEMPLATE/config.yml", texts::FORM_CONFIG.to_owned()),
        (SKILL, texts::skill(&project)),
        (INSTRUCTIONS, texts::ROUTING.to_owned()),
        (SETUP, texts::setup_workflow(&project)),
        (GATE, texts::gate_workflow(&project)),
    ];
    let (written, kept) = add_missing(root, files)?;
    let ui = if project.has_ui { ", and a display for UI tests" } else { "" };
    let fitted_to = format!("{}{ui}", project.name);
    Ok(Installed { root: root.to_owned(), fitted_to, written, kept, next: next(root) })
}

/// The repository around a folder, or else the folder.
pub(super) fn root_of(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

/// Returns the names of the files that were written, and of those that were there.
pub(super) fn add_missing(
    root: &Path,
    files: impl IntoIterator<Item = (impl AsRef<str>, String)>,
) -> Result<(Vec<String>, Vec<String>), Problem> {
    let (mut written, mut kept) = (Vec::new(), Vec::new());
    for (name, text) in files {
        let name = name.as_ref();
        let spellings = [name.to_owned(), name.replace(".yml", ".yaml")];
        match spellings.into_iter().find(|name| root.join(name).symlink_metadata().is_ok()) {
            Some(found) => kept.push(found),
            None => {
                create(&root.join(name), &text).map_err(|error| {
                    Problem::new(format!("cannot write {name}: {error}"))
                        .hint("run this again once that is mended; it adds only what is missing")
                })?;
                written.push(name.to_owned());
            }
        }
    }
    Ok((written, kept))
}

fn read(root: &Path, name: &str) -> Option<String> {
    let found =
        fs::read(root.join(name)).or_else(|_| fs::read(root.join(name.replace(".yml", ".yaml"))));
    found.ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// What to do about workflows that do not yet name a release of Soundstage.
pub(super) fn unset_release(root: &Path, workflows: [&str; 2]) -> Option<String> {
    let is_unset = |text: String| {
        text.contains("SOUNDSTAGE_REPOSITORY: ''") || text.contains("SOUNDSTAGE_VERSION: ''")
    };
    let unset: Vec<&str> =
        workflows.into_iter().filter(|name| read(root, name).is_some_and(is_unset)).collect();
    (!unset.is_empty()).then(|| {
        format!(
            "Fill in SOUNDSTAGE_REPOSITORY and SOUNDSTAGE_VERSION in {}. Until then the workflows fail.",
            unset.join(" and ")
        )
    })
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let written = File::create_new(path)?.write_all(text.as_bytes());
    // Half a file would be kept by the next run.
    written.inspect_err(|_| drop(fs::remove_file(path)))
}

/// Goes by what the files hold now, so that a second run lists only what is still to do.
fn next(root: &Path) -> Vec<String> {
    let read = |name: &str| read(root, name);
    let mut next = Vec::from_iter(unset_release(root, [GATE, SETUP]));
    if read(SETUP).is_some_and(|text| !text.to_lowercase().contains("soundstage")) {
        next.push(format!(
            "Copy the step \"Install Soundstage\" and its two settings from {GATE} to {SETUP}, and check out with `fetch-depth: 0` there."
        ));
    }
    let unrouted: Vec<&str> = [INSTRUCTIONS, "AGENTS.md", "CLAUDE.md"]
        .into_iter()
        .filter(|name| read(name).is_some_and(|text| !text.contains(SKILL)))
        .collect();
    if !unrouted.is_empty() {
        next.push(format!("Add this to {}:\n\n{}", unrouted.join(" and "), texts::ROUTING));
    }
    next.push("Make \"Repro gate\" a required check, and have a code owner review changes under .github/.".into());
    next
}
