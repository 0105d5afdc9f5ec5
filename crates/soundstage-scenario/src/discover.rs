//! Finds and reads input files.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use soundstage_core::problem::{Problem, nearest};
use soundstage_core::text::decode;
use soundstage_core::yaml::LARGEST_FILE;

/// How the name of a scenario file in a folder ends.
pub(crate) const ENDINGS: [&str; 2] = [".scenario.yaml", ".scenario.yml"];

/// The files that `paths` stand for, each once.
pub(crate) fn scenario_files(paths: &[PathBuf], problems: &mut Vec<Problem>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = (files.len(), problems.len());
        walk(path, &mut HashSet::new(), &mut files, problems);
        if before == (files.len(), problems.len()) {
            let title = format!("there is no scenario in `{}`", path.display());
            problems.push(
                Problem::new(title).hint("name them NAME.scenario.yaml, or give a file's path"),
            );
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(fs::canonicalize(file).unwrap_or_else(|_| file.clone())));
    // `a`, `./a` and `.` must give a case the same id.
    let tidy =
        |file: &PathBuf| file.components().filter(|part| *part != Component::CurDir).collect();
    files.iter().map(tidy).collect()
}

fn walk(
    folder: &Path,
    visited: &mut HashSet<PathBuf>,
    files: &mut Vec<PathBuf>,
    problems: &mut Vec<Problem>,
) {
    if fs::canonicalize(folder).is_ok_and(|real| !visited.insert(real)) {
        return;
    }
    let paths = match list(folder) {
        Ok(paths) => paths,
        Err(error) => return problems.push(unreadable("folder", folder, &error)),
    };
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || name == "node_modules" || name == "target" {
            continue;
        }
        if path.is_dir() {
            let leads_up = fs::canonicalize(&path)
                .is_ok_and(|real| visited.iter().any(|seen| seen.starts_with(&real)));
            if !(path.is_symlink() && leads_up) {
                walk(&path, visited, files, problems);
            }
        } else if ENDINGS.iter().any(|ending| name.ends_with(ending)) {
            files.push(path);
        }
    }
}

fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The folder that holds a file, `.` for a bare name.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The text of a file, which a problem calls a `kind`. The problem has a position only if it is inside the file.
pub(crate) fn read_text(kind: &str, file: &Path) -> Result<String, Problem> {
    let mut bytes = Vec::new();
    fs::File::open(file)
        .and_then(|opened| opened.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(kind, file, &error))?;
    if bytes.len() > LARGEST_FILE {
        let title = format!("the {kind} `{}` is over {} MB", file.display(), LARGEST_FILE >> 20);
        return Err(Problem::new(title).hint("keep large contents in files of their own"));
    }
    decode(file, &bytes)
}

pub(crate) fn unreadable(kind: &str, path: &Path, error: &io::Error) -> Problem {
    if error.kind() != io::ErrorKind::NotFound {
        return Problem::new(format!(
            "cannot read the {kind} `{}`: {}",
            path.display(),
            error.kind()
        ));
    }
    let problem = Problem::new(format!("the {kind} `{}` does not exist", path.display()));
    let siblings = list(folder_of(path)).unwrap_or_default();
    let names = siblings.iter().filter_map(|sibling| sibling.file_name()?.to_str());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match nearest(&name, names.filter(|sibling| *sibling != name)) {
        Some(near) => problem.hint(format!("did you mean `{near}`?")),
        None => problem,
    }
}
