//! `go test`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;

use super::ending::{last_words, unexplained_exit};
use super::launch::Launch;
use super::{Ended, Invocation, Run, Runner};
use crate::formats::origin::pattern;
use crate::formats::{go_json, read_text};
use crate::results::{Red, RedKind, Report, Trouble};

pub(super) struct Go;

impl Runner for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        folder.join("go.mod").is_file().then(|| ["go", "test", "./..."].map(str::to_owned).into())
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        let launch = Launch::of(command, folder);
        let verb = if launch.args.first().is_some_and(|first| first == "-C") { 2 } else { 0 };
        launch.program == "go" && launch.args.get(verb).is_some_and(|verb| verb == "test")
    }

    /// The build cache is keyed by content, so the sides can share it. `-count` turns off the cache of results.
    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let mut flags = vec!["-json", "-failfast=false"];
        let mut env = Vec::new();
        // An interrupted go leaves its work folder behind.
        if !run.env.contains_key(OsStr::new("GOTMPDIR")) {
            env.push(("GOTMPDIR".to_owned(), run.scratch.into()));
        }
        let (own, for_tests) = command
            .split_at(command.iter().position(|word| word == "-args").unwrap_or(command.len()));
        let launch = Launch::of(own, run.folder);
        if !launch.has("-count") {
            flags.push("-count=1");
        }
        let command = if self.recognises(command, run.folder) {
            [launch.with(flags), for_tests.to_vec()].concat()
        } else {
            let theirs = run
                .env
                .get(OsStr::new("GOFLAGS"))
                .map(|flags| flags.to_string_lossy())
                .unwrap_or_default();
            env.push(("GOFLAGS".to_owned(), format!("{theirs} {}", flags.join(" ")).into()));
            command.to_vec()
        };
        Ok(Invocation { command, env })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        let origin = run.origin();
        let text = [&ended.stdout, &ended.stderr]
            .map(|path| read_text(path).unwrap_or_default())
            .join("\n");
        let Some(go_json::Events { mut report, panicked }) = go_json::read(&text, Some(&origin))
        else {
            let trouble = last_words(RedKind::Setup, "go test reported nothing", ended);
            return Report { tests: Vec::new(), troubles: vec![trouble] };
        };
        let mut files = Files { run, modules: modules(run), packages: BTreeMap::new() };
        for test in &mut report.tests {
            test.file = files.of(&test.id);
        }
        for trouble in &mut report.troubles {
            trouble.file = trouble.file.take().and_then(|file| compiled_file(run, &file));
        }
        let cut_off: Vec<_> = panicked.iter().flat_map(|id| files.cut_off(id, &report)).collect();
        report.troubles.extend(cut_off);
        unexplained_exit("go test", ended, report)
    }
}

/// The compiler names a file from where go runs, which `-C` or a script may have changed.
fn compiled_file(run: &Run<'_>, spelled: &str) -> Option<String> {
    let direct = run.folder.join(spelled);
    if direct.is_file() {
        return run.origin().relative(&direct.to_string_lossy());
    }
    let end = format!("/{}", spelled.replace('\\', "/").trim_start_matches("./"));
    run.test_files.iter().find(|file| file.ends_with(&end)).cloned()
}

/// The folders, by import path, of the modules around the command and around the change's tests.
fn modules(run: &Run<'_>) -> BTreeMap<String, PathBuf> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?m)^\s*module\s+"?([^\s"]+)"#));
    let starts: Vec<_> = run
        .test_files
        .iter()
        .map(|file| run.root.join(file))
        .chain([run.folder.to_owned()])
        .collect();
    let folders: BTreeSet<_> = starts.iter().flat_map(|start| start.ancestors()).collect();
    let module = |folder: &Path| {
        let text = fs::read_to_string(folder.join("go.mod")).ok()?;
        Some((MODULE.captures(&text)?[1].to_owned(), folder.to_owned()))
    };
    folders.into_iter().filter(|folder| folder.starts_with(run.root)).filter_map(module).collect()
}

/// Finds the file of a test, which Go does not report.
struct Files<'a> {
    run: &'a Run<'a>,
    modules: BTreeMap<String, PathBuf>,
    /// By package, then by function. None where two files have the function, under different build tags.
    packages: BTreeMap<String, BTreeMap<String, Option<String>>>,
}

impl Files<'_> {
    fn of(&mut self, id: &str) -> Option<String> {
        let (package, name) = id.split_once(' ')?;
        if !self.packages.contains_key(package) {
            self.packages.insert(package.to_owned(), self.functions(package));
        }
        self.packages[package].get(name.split('/').next()?)?.clone()
    }

    /// A trouble for each file whose tests never ran, because a test that the change left alone panicked.
    fn cut_off(&mut self, panicked: &str, report: &Report) -> Vec<Trouble> {
        if self.of(panicked).is_some_and(|file| self.run.test_files.contains(&file)) {
            return Vec::new();
        }
        let package = panicked.split(' ').next().unwrap_or_default();
        let ran: BTreeSet<_> = report.tests.iter().map(|test| &test.id).collect();
        let functions = self.packages.get(package).into_iter().flatten();
        let unrun = functions.filter(|(name, _)| {
            name.starts_with("Test")
                && *name != "TestMain"
                && !ran.contains(&format!("{package} {name}"))
        });
        let files: BTreeSet<_> = unrun.filter_map(|(_, file)| file.clone()).collect();
        let message =
            format!("{panicked} panicked before this file's tests ran; leave it out with -skip");
        let red = Red::new(RedKind::Crash, message);
        files.into_iter().map(|file| Trouble { file: Some(file), red: red.clone() }).collect()
    }

    fn functions(&self, package: &str) -> BTreeMap<String, Option<String>> {
        static FUNCTION: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"(?m)^func ((?:Test|Example|Fuzz)\w*)\("));
        let folder = self.modules.iter().rev().find_map(|(module, folder)| {
            Some(folder.join(Path::new(package).strip_prefix(module).ok()?))
        });
        let entries = fs::read_dir(folder.as_deref().unwrap_or(self.run.folder))
            .into_iter()
            .flatten()
            .flatten();
        let mut functions = BTreeMap::new();
        if folder.is_none() && package != "command-line-arguments" {
            return functions;
        }
        for path in entries
            .map(|entry| entry.path())
            .filter(|path| path.to_string_lossy().ends_with("_test.go"))
        {
            let file = self.run.origin().relative(&path.to_string_lossy());
            for function in FUNCTION.captures_iter(&read_text(&path).unwrap_or_default()) {
                functions
                    .entry(function[1].to_owned())
                    .and_modify(|file| *file = None)
                    .or_insert(file.clone());
            }
        }
        functions
    }
}
