//! Maven, through the reports of Surefire and Failsafe.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{fs, io};

use regex::Regex;

use super::ending::{last_words, unexplained_exit};
use super::launch::Launch;
use super::{Ended, Invocation, Run, Runner};
use crate::formats::origin::pattern;
use crate::formats::thrown::plain;
use crate::formats::{junit, read_text};
use crate::results::{Red, RedKind, Report, Status, Trouble};

const FLAGS: &[&str] = &[
    "--batch-mode",
    "--fail-at-end",
    "-Dmaven.test.failure.ignore=true",
    "-Dsurefire.skipAfterFailureCount=0",
    // The whole stack shows who threw, and whether a hook called it.
    "-DtrimStackTrace=false",
    "-Dmaven.build.cache.enabled=false",
];

pub(super) struct Maven;

impl Runner for Maven {
    fn name(&self) -> &'static str {
        "maven"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        let (file, wrapper) =
            if cfg!(windows) { ("mvnw.cmd", r".\mvnw.cmd") } else { ("mvnw", "./mvnw") };
        let program = if folder.join(file).is_file() { wrapper } else { "mvn" };
        folder.join("pom.xml").is_file().then(|| vec![program.to_owned(), "test".to_owned()])
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        matches!(Launch::of(command, folder).program.as_str(), "mvn" | "mvnw" | "mvnd")
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        // Surefire leaves the last run's reports in place, and no property moves them.
        reports(&modules(run.root)).iter().try_for_each(fs::remove_file)?;
        let launch = Launch::of(command, run.folder);
        let mut flags = FLAGS.to_vec();
        // Otherwise a sibling module comes from the local repository, which both sides share.
        if launch.has("-pl") || launch.has("--projects") {
            flags.extend([
                "--also-make",
                "-Dsurefire.failIfNoSpecifiedTests=false",
                "-DfailIfNoTests=false",
            ]);
        }
        Ok(Invocation { command: launch.with(flags), env: Vec::new() })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        let origin = run.origin();
        let modules = modules(run.root);
        let mut report = Report::default();
        for path in reports(&modules) {
            let text = read_text(&path).unwrap_or_default();
            // A class that only holds nested classes has a report with no test.
            if text.contains("<testcase") || !text.contains("</testsuite>") {
                let found = junit::read(&text, Some(&origin));
                report.tests.extend(found.tests);
                report.troubles.extend(found.troubles);
            }
        }
        for test in &mut report.tests {
            if let Status::Red(red) = &mut test.status {
                red.kind = reconsidered(red, &modules);
            }
        }
        let log = plain(&read_text(&ended.stdout).unwrap_or_default());
        report.troubles.extend(compile_errors(&log, run));
        // With failures ignored, Maven succeeds although its JVM died.
        for (words, kind) in [
            ("The forked VM terminated without properly saying goodbye", RedKind::Crash),
            ("There was an error in the forked process", RedKind::Crash),
            ("There was a timeout", RedKind::Timeout),
        ] {
            if log.lines().any(|line| {
                line.starts_with(words) || (line.starts_with("[ERROR]") && line.contains(words))
            }) {
                report.troubles.push(Trouble::of_run(kind, words));
            }
        }
        // Failed tests do not explain a failed build, since Maven was told to ignore them.
        let failure =
            log.lines().find_map(|line| line.strip_prefix("[ERROR] Failed to execute goal "));
        if let Some(goal) =
            failure.filter(|goal| report.troubles.is_empty() && !goal.contains("test failures"))
        {
            report.troubles.push(last_words(
                RedKind::Setup,
                &format!("Maven failed at {goal}"),
                ended,
            ));
        }
        unexplained_exit("Maven", ended, report)
    }
}

/// The folders at or below `root` that have a `pom.xml`.
fn modules(root: &Path) -> Vec<PathBuf> {
    let (mut found, mut waiting) = (Vec::new(), vec![root.to_owned()]);
    while let Some(folder) = waiting.pop() {
        let is_module = folder.join("pom.xml").is_file();
        for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let holds_none = name.starts_with('.')
                || name == "node_modules"
                || (is_module && matches!(name.as_str(), "src" | "target"));
            if !holds_none && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                waiting.push(entry.path());
            }
        }
        found.extend(is_module.then_some(folder));
    }
    found.sort();
    found
}

fn reports(modules: &[PathBuf]) -> Vec<PathBuf> {
    let folders = modules.iter().flat_map(|module| {
        ["target/surefire-reports", "target/failsafe-reports"].map(|folder| module.join(folder))
    });
    let entries = folders.flat_map(fs::read_dir).flatten().flatten();
    let is_report = |name: &str| name.starts_with("TEST-") && name.ends_with(".xml");
    let entries = entries.filter(|entry| is_report(&entry.file_name().to_string_lossy()));
    let mut found: Vec<_> = entries.map(|entry| entry.path()).collect();
    found.sort();
    found
}

/// The report's reader goes by names. Maven's layout says for sure whose a class is.
fn reconsidered(red: &Red, modules: &[PathBuf]) -> RedKind {
    static FRAME: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\s*at (?:\S*/)?((?:\w+\.)*)[\w$]+\.[^.(\s]+\((\w+\.(java|kt|scala|groovy))")
    });
    static HOOK: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"\.Run(Befores|Afters)\.invokeMethod"));
    if HOOK.is_match(&red.detail) {
        return RedKind::Setup;
    }
    if !matches!(red.kind, RedKind::Exception | RedKind::TestError) {
        return red.kind;
    }
    let thrower = FRAME.captures_iter(&red.detail).find_map(|frame| {
        let file = format!("{}{}", frame[1].replace('.', "/"), &frame[2]);
        let is_in = |sources: &str| {
            let language = if &frame[3] == "kt" { "kotlin" } else { &frame[3] };
            let mut folders = modules
                .iter()
                .flat_map(|module| ["java", language].map(|name| module.join(sources).join(name)));
            folders.any(|folder| folder.join(&file).is_file())
        };
        [("src/test", RedKind::TestError), ("src/main", RedKind::Exception)]
            .into_iter()
            .find(|(sources, _)| is_in(sources))
    });
    thrower.map_or(red.kind, |(_, kind)| kind)
}

/// One trouble for each file that javac names.
fn compile_errors(log: &str, run: &Run<'_>) -> Vec<Trouble> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?m)^\[ERROR\] (.+\.java):\[\d+(?:,\d+)?\] (?:error: )?(.*)((?:\n  .*)*)")
    });
    static SYMBOL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            "^cannot find symbol|cannot be applied to given types|^no suitable (method|constructor)",
        )
    });
    let origin = run.origin();
    let mut files = BTreeMap::<Option<String>, Red>::new();
    for error in ERROR.captures_iter(log) {
        let file = origin.relative(&error[1]);
        let in_test = file.as_ref().is_some_and(|file| run.test_files.contains(file));
        let kind = match &error[2] {
            text if in_test && text.starts_with("package ") && text.ends_with("does not exist") => {
                RedKind::Import
            }
            text if in_test && SYMBOL.is_match(text) => RedKind::Symbol,
            _ => RedKind::Build,
        };
        if files.get(&file).is_none_or(|red| red.kind != RedKind::Build && kind == RedKind::Build) {
            let message = format!("{}{}", &error[2], &error[3]);
            files.insert(file, Red { kind, message, detail: error[0].to_owned() });
        }
    }
    files.into_iter().map(|(file, red)| Trouble { file, red }).collect()
}
