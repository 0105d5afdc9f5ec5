//! What a JavaScript project's files say about its tests.

use std::fs;
use std::path::{Path, PathBuf};

use crate::runners::launch::package;
use crate::runners::{Run, Runner};

/// The `test` script if it ends in `runner`; or else the runner itself, unless the script is another's.
pub(super) fn detect(runner: &dyn Runner, folder: &Path) -> Option<Vec<String>> {
    let runners: [&dyn Runner; 3] = [&super::Jest, &super::Vitest, &super::Node];
    match test_script(folder) {
        Some(script) if runner.recognises(&script, folder) => Some(script),
        Some(script) if runners.iter().any(|other| other.recognises(&script, folder)) => None,
        _ => by_dependency(folder, runner.name()),
    }
}

/// The command that runs the `test` script, with the package manager whose lock file is there.
pub(super) fn test_script(folder: &Path) -> Option<Vec<String>> {
    package(folder)["scripts"]["test"].as_str()?;
    let locked = |file| folder.ancestors().any(|folder| folder.join(file).is_file());
    let managers =
        [("package-lock.json", "npm"), ("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn")];
    let manager =
        managers.iter().find(|(file, _)| locked(file)).map_or("npm", |(_, manager)| manager);
    Some(vec![manager.to_owned(), "test".to_owned()])
}

/// The command for `tool`, if the project depends on it or configures it.
fn by_dependency(folder: &Path, tool: &str) -> Option<Vec<String>> {
    let package = package(folder);
    let named = [&package, &package["devDependencies"], &package["dependencies"]];
    let configured =
        ["js", "cjs", "mjs", "ts", "mts", "json"].map(|end| format!("{tool}.config.{end}"));
    (named.iter().any(|map| map.get(tool).is_some())
        || configured.iter().any(|file| folder.join(file).is_file()))
    .then(|| ["npx", "--no-install", tool].map(str::to_owned).into())
}

/// A package in this side's `node_modules` that is a link to source in the user's own checkout.
pub(super) fn link_to_original(run: &Run<'_>) -> Option<PathBuf> {
    let (original, root) = (run.original.canonicalize().ok()?, run.root.canonicalize().ok()?);
    let entries = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    let folders = run.folder.ancestors().take_while(|folder| folder.starts_with(run.root));
    folders
        .flat_map(|folder| entries(folder.join("node_modules")))
        .flat_map(|entry| match entry.file_name().as_encoded_bytes() {
            [b'@', ..] => entries(entry.path()).collect(),
            _ => vec![entry],
        })
        .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()))
        .filter_map(|entry| entry.path().canonicalize().ok())
        .find(|target| {
            let is_source = |path: &Path| !path.iter().any(|part| part == "node_modules");
            !target.starts_with(&root) && target.strip_prefix(&original).is_ok_and(is_source)
        })
}
