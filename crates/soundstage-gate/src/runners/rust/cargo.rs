//! `cargo test`: unit tests, integration tests and examples in the documentation.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::command::{CargoLine, drop_flags, take_value, variables};
use super::diagnostics;
use super::libtest::{Listing, Said, listings};
use super::sources::Sources;
use super::workspace::{Binary, Target, Workspace};
use crate::formats::origin::pattern;
use crate::formats::thrown::plain;
use crate::formats::{Origin, read_text};
use crate::results::{Red, RedKind, Report, Status, TestResult};
use crate::runners::ending::last_words;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Cargo;

const VERBS: &[&[&str]] = &[&["test"], &["t"]];

static RUNNING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m) {5}Running (?:unittests )?(.+?) \((.+)\)$"));
static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.+?) - (.*?) ?\(line (\d+)\)$"));

impl Runner for Cargo {
    fn name(&self) -> &'static str {
        "cargo"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        let manifest = read_text(&folder.join("Cargo.toml")).ok()?;
        let all = manifest.contains("[workspace]").then_some("--workspace");
        Some(["cargo", "test"].into_iter().chain(all).map(str::to_owned).collect())
    }

    fn recognises(&self, command: &[String], _: &Path) -> bool {
        CargoLine::parse(command, VERBS).is_some()
    }

    fn describe(&self, run: &Run<'_>, command: &[String]) -> Option<Invocation> {
        Some(Workspace::question(CargoLine::parse(command, VERBS).as_ref(), variables(run)))
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let (line, env) = (CargoLine::parse(command, VERBS), variables(run));
        let Some(mut line) = line else { return Ok(Invocation { command: command.to_vec(), env }) };
        drop_flags(&mut line.flags, &["--no-fail-fast"]);
        take_value(&mut line.flags, "--message-format");
        drop_flags(&mut line.harness, &["-q", "--quiet", "--show-output"]);
        take_value(&mut line.harness, "--format");
        let command = line.with(&["--no-fail-fast", "--message-format=json-render-diagnostics"]);
        Ok(Invocation { command, env })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        let [stdout, stderr] =
            [&ended.stdout, &ended.stderr].map(|path| plain(&read_text(path).unwrap_or_default()));
        let workspace = Workspace::recall(run);
        let sources =
            Sources::new(Origin { root: run.root, test_files: run.test_files }, &workspace);
        let mut report =
            Report { tests: Vec::new(), troubles: workspace.stray(run).into_iter().collect() };
        if let Some(troubles) = diagnostics::troubles(diagnostics::before_tests(&stderr), &sources)
        {
            report.troubles.extend(troubles);
            return report;
        }
        let (programs, listings) = (programs(&stdout, &stderr, &workspace), listings(&stdout));
        let mut faults = Vec::new();
        match pair(&programs, &listings) {
            Some((pairs, examples)) => {
                for (program, listing) in pairs {
                    faults.extend(add_program(program, listing, &sources, &mut report));
                }
                if examples.iter().any(|listing| !listing.is_whole) {
                    faults.push("the documentation's examples ended part-way".to_owned());
                }
                add_examples(examples, &sources, &mut report);
            }
            None => {
                faults.push("cargo's output does not show which program ran which tests".to_owned())
            }
        }
        let has_red = report.tests.iter().any(|test| matches!(test.status, Status::Red(_)));
        if faults.is_empty() && !has_red && ended.code != Some(0) {
            faults.push("cargo test failed outside any test".to_owned());
        }
        report.troubles.extend(faults.iter().map(|why| last_words(RedKind::Crash, why, ended)));
        report
    }
}

/// A test program that cargo ran.
struct Program<'a> {
    id: String,
    binary: Option<Binary<'a>>,
    has_own_harness: bool,
    has_failed: bool,
}

#[derive(Deserialize)]
struct Artifact {
    target: Target,
    executable: PathBuf,
}

fn programs<'a>(stdout: &str, stderr: &str, workspace: &'a Workspace) -> Vec<Program<'a>> {
    let lines = stdout.lines().filter(|line| line.starts_with(r#"{"reason":"compiler-artifact""#));
    let artifacts: Vec<Artifact> =
        lines.filter_map(|line| serde_json::from_str(line).ok()).collect();
    let said_after = RUNNING.split(stderr).skip(1);
    let program = |(running, after): (regex::Captures<'_>, &str)| {
        let name = Path::new(&running[2]).file_name();
        let artifact = artifacts.iter().find(|artifact| artifact.executable.file_name() == name);
        let stem = name.unwrap_or_default().to_string_lossy();
        let stem = stem.rsplit_once('-').map_or(&*stem, |(stem, _hash)| stem);
        let mut fitting = workspace.binaries().filter(|Binary { target, .. }| {
            target.name.replace('-', "_") == stem
                && match artifact {
                    Some(artifact) => target.src_path == artifact.target.src_path,
                    None => target.src_path.ends_with(&running[1]),
                }
        });
        let binary = fitting.next().filter(|_| fitting.next().is_none());
        Program {
            id: binary.map_or_else(|| stem.to_owned(), |binary| binary.id()),
            binary,
            has_own_harness: binary.is_some_and(|binary| binary.has_own_harness()),
            has_failed: after.contains("error: test failed"),
        }
    };
    RUNNING.captures_iter(stderr).zip(said_after).map(program).collect()
}

type Pairs<'a> = Vec<(&'a Program<'a>, Option<&'a Listing<'a>>)>;

/// Cargo names each program on stderr and the program lists its tests on stdout, so only their
/// order joins them. The listings that are left over are those of the examples.
fn pair<'a>(
    programs: &'a [Program<'a>],
    listings: &'a [Listing<'a>],
) -> Option<(Pairs<'a>, &'a [Listing<'a>])> {
    let examples_in = |listing: &Listing<'_>| {
        listing.tests.iter().filter(|(name, _)| EXAMPLE.is_match(name)).count()
    };
    // A harness of the project's own may print a listing, or none.
    [false, true].into_iter().find_map(|own_harness_lists| {
        let mut rest = listings.iter();
        let mut pairs = Vec::new();
        for program in programs {
            let lists = own_harness_lists || !program.has_own_harness;
            let listing =
                if lists { Some(rest.next().filter(|next| examples_in(next) == 0)?) } else { None };
            pairs.push((program, listing));
        }
        let rest = rest.as_slice();
        rest.iter()
            .all(|listing| examples_in(listing) == listing.tests.len())
            .then_some((pairs, rest))
    })
}

/// Gives what went wrong outside the tests, if anything did.
fn add_program(
    program: &Program<'_>,
    listing: Option<&Listing<'_>>,
    sources: &Sources<'_>,
    report: &mut Report,
) -> Option<String> {
    let file_of = |name| program.binary.and_then(|binary| sources.file_of(binary, name));
    let Some(listing) = listing else {
        let message = "it has `harness = false`, and gives only an exit code".to_owned();
        let red = Red { kind: RedKind::TestError, message, detail: String::new() };
        let status = if program.has_failed { Status::Red(red) } else { Status::Pass };
        report.tests.push(TestResult { id: program.id.clone(), file: file_of(""), status });
        return None;
    };
    for &(name, said) in &listing.tests {
        let status = status(said, |output| sources.red(program.binary, output));
        report.tests.push(TestResult {
            id: format!("{}::{name}", program.id),
            file: file_of(name),
            status,
        });
    }
    let has_red = listing.tests.iter().any(|(_, said)| matches!(said, Said::Failed(_)));
    if !listing.is_whole {
        Some(format!("the tests of {} ended part-way", program.id))
    } else {
        (program.has_failed && !has_red).then(|| format!("{} failed after its tests", program.id))
    }
}

fn add_examples(listings: &[Listing<'_>], sources: &Sources<'_>, report: &mut Report) {
    let tests = listings.iter().flat_map(|listing| &listing.tests);
    let mut examples: Vec<_> = tests
        .filter_map(|&(name, said)| {
            let (_, [file, item, line]) = EXAMPLE.captures(name)?.extract();
            Some((file, item, line.parse::<usize>().ok()?, said))
        })
        .collect();
    examples.sort_by_key(|&(file, item, line, _)| (file, item, line));
    // The fix moves lines, so an example goes by its place among its item's, which both sides share.
    for of_item in examples.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        for (index, &(file, item, _, said)) in of_item.iter().enumerate() {
            let file = sources.relative(file);
            let place = format!("{} - {item}", file.as_deref().unwrap_or_default());
            let id = format!("{} (example {})", place.trim_end_matches([' ', '-']), index + 1);
            let status = status(said, |output| example_red(output, sources));
            report.tests.push(TestResult { id, file, status });
        }
    }
}

fn example_red(output: &str, sources: &Sources<'_>) -> Red {
    let errors = diagnostics::errors(output).map(|(_, red)| red);
    if output.contains("Couldn't compile the test")
        && let Some(red) = errors.min_by_key(|red| red.kind == RedKind::Symbol)
    {
        return red;
    }
    match output.lines().find(|line| line.contains(", but it's marked `")) {
        Some(line) => {
            Red { kind: RedKind::Assertion, message: line.to_owned(), detail: String::new() }
        }
        None => sources.example_red(output),
    }
}

fn status(said: Said<'_>, red: impl FnOnce(&str) -> Red) -> Status {
    match said {
        Said::Passed => Status::Pass,
        Said::Ignored => Status::Skip,
        Said::Failed(output) => Status::Red(red(output)),
    }
}
