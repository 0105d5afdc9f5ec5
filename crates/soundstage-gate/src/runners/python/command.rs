//! Command lines that start Python.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use crate::runners::{Run, Runner};

/// Programs that run the rest of their command line in some environment.
const LAUNCHERS: &[&str] = &[
    "uv",
    "uvx",
    "poetry",
    "pdm",
    "pipenv",
    "pipx",
    "hatch",
    "rye",
    "pixi",
    "conda",
    "mamba",
    "micromamba",
    "coverage",
    "env",
    "xvfb-run",
];

fn stem(word: &str) -> &str {
    word.rsplit(['/', '\\']).next().unwrap_or(word).trim_end_matches(".exe")
}

fn is_python(word: &str) -> bool {
    let name = stem(word).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    matches!(name, "python" | "pypy" | "py")
}

/// Whether `command` runs one of the modules or programs in `names`.
pub(super) fn runs(command: &[String], names: &[&str]) -> bool {
    let Some(first) = command.first() else { return false };
    let reach =
        if is_python(first) || LAUNCHERS.contains(&stem(first)) { command.len() } else { 1 };
    (0..reach).any(|at| {
        let before = at.checked_sub(1).map_or("", |at| command[at].as_str());
        let word = command[at].strip_prefix("-m").unwrap_or(stem(&command[at]));
        names.contains(&word) && !matches!(before, "--with" | "--group" | "--extra")
    })
}

/// The Python file that `command` runs as a program.
pub(super) fn script(command: &[String]) -> Option<&String> {
    let at = command.iter().position(|word| word.ends_with(".py"))?;
    let (before, script) = (&command[..at], &command[at]);
    let is_run =
        before.first().is_none_or(|first| is_python(first) || LAUNCHERS.contains(&stem(first)));
    (is_run && !before.iter().any(|word| word.starts_with("-m"))).then_some(script)
}

const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// `python -m ..`, through the tool that keeps the project's environment.
pub(super) fn for_module(folder: &Path, arguments: &[&str]) -> Vec<String> {
    let python: &[&str] = if folder.join("uv.lock").is_file() {
        &["uv", "run", "python"]
    } else if folder.join("poetry.lock").is_file() {
        &["poetry", "run", "python"]
    } else {
        &[PYTHON]
    };
    [python, &["-m"], arguments].concat().into_iter().map(str::to_owned).collect()
}

/// Gives a detected command the Python that `--setup` made, or else the one in the user's checkout.
/// Detection sees only a clean checkout, which has neither.
pub(super) fn with_own_python(
    runner: &dyn Runner,
    run: &Run<'_>,
    command: &[String],
) -> Vec<String> {
    let mut command = command.to_vec();
    if command.first().is_none_or(|program| program != PYTHON)
        || runner.detect(run.folder).as_ref() != Some(&command)
    {
        return command;
    }
    let users = run.original.join(run.folder.strip_prefix(run.root).unwrap_or(Path::new("")));
    let is_activated = run.env.contains_key(OsStr::new("VIRTUAL_ENV"));
    let folders = [run.folder, run.root, &users, run.original];
    let inside = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let own = folders[..if is_activated { 2 } else { 4 }]
        .iter()
        .flat_map(|folder| [".venv", "venv"].map(|name| folder.join(name).join(inside)))
        .find(|python| python.is_file());
    if let Some(python) = own {
        command[0] = python.to_string_lossy().into_owned();
    }
    command
}

/// The text of some test files at the top of `folder`, or a few levels below it.
pub(super) fn sample_tests(folder: &Path) -> Vec<String> {
    let (mut texts, mut level) = (Vec::new(), vec![folder.to_owned()]);
    for _ in 0..4 {
        let entries = std::mem::take(&mut level).into_iter().filter_map(|at| fs::read_dir(at).ok());
        for entry in entries.flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_test = name.starts_with("test") || name.ends_with("_test.py");
            if name.ends_with(".py") && is_test && texts.len() < 50 {
                texts.extend(fs::read_to_string(entry.path()));
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir())
                && !name.starts_with('.')
                && !matches!(&*name, "node_modules" | "target" | "venv" | "vendor" | "build")
            {
                level.push(entry.path());
            }
        }
        if !texts.is_empty() {
            break;
        }
    }
    texts
}

/// Whether every test in a file is one that unittest would find.
pub(super) fn is_unittest(text: &str) -> bool {
    text.contains("unittest")
        && text.contains("TestCase")
        && !text.contains("pytest")
        && !text.lines().any(|line| line.starts_with("def test"))
}

/// Scripts with tests of their own do not make a project a Python one.
pub(super) fn is_other_project(folder: &Path) -> bool {
    let has = |names: &[&str]| names.iter().any(|name| folder.join(name).is_file());
    has(&["Cargo.toml", "package.json", "go.mod", "pom.xml"])
        && !has(&["pyproject.toml", "setup.py", "setup.cfg"])
}

#[cfg(test)]
mod tests {
    #[test]
    fn pytest_is_known_behind_launchers() {
        for (line, expected) in [
            ("pytest -x", true),
            (r".venv\Scripts\pytest.exe", true),
            ("/usr/bin/python3.12 -W error -m pytest", true),
            ("py -3 -mpytest", true),
            ("uv run --frozen pytest", true),
            ("poetry run coverage run -m pytest", true),
            ("uv run --with pytest python check.py", false),
            ("cargo test pytest", false),
            ("python -m unittest", false),
        ] {
            let command: Vec<_> = line.split(' ').map(str::to_owned).collect();
            assert_eq!(super::runs(&command, &["pytest"]), expected, "{line}");
        }
    }
}
