//! A whole comparison, from two revisions to a verdict.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use soundstage_core::problem::Problem;

use crate::change::Change;
use crate::formats;
use crate::git::{Oid, Repository};
use crate::outcome::{Comparison, Outcome, Progress, Verdict};
use crate::plan_ties::{PlanCommand, PlanTies};
use crate::results::{Red, RedKind, Report, Status, TestResult};
use crate::scratch::Scratch;
use crate::settings::{Accept, Settings};
use crate::sides::{Bench, Ran, Side, Source};
use crate::sorting::{Sorter, is_test_folder};
use crate::verdict::{Evidence, Scope, decide};

const EXIT_CODE: &str = "exit code";
const NO_SOURCE: &str = "No file taken as the fix is source code: if one is a test's input or its expected \
    output, name it with `--tests`.";

/// Runs the tests on the base, with the change's tests laid over it, and on the head.
///
/// The base also runs once as it was, which shows the tests that the change removes, skips or leaves
/// alone. Setting [`Settings::stop`] ends the comparison with an error.
pub fn compare(
    settings: &Settings,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Comparison, Problem> {
    compare_job(settings, false, progress)
}

/// `is_filled` says that the gate wrote the plan into the command.
pub(crate) fn compare_job(
    settings: &Settings,
    is_filled: bool,
    progress: &mut dyn FnMut(Progress<'_>),
) -> Result<Comparison, Problem> {
    Source::check(settings)?;
    let scratch = Scratch::new()?;
    let repository = Repository::open(&settings.folder, &scratch.join("store"))?;
    let sorter = Sorter::new(settings, &repository.prefix)?;
    let span = repository.span(&settings.base, settings.head.as_deref())?;
    let Change { files, overlay, fix, overlaid } = Change::sort(&repository, &span, &sorter)?;
    progress(Progress::Sorted(&files));
    let checkouts = Stopwatch::default();
    let comparison = |command, runner: &str, outcome| Comparison {
        base: span.base.0.clone(),
        head: settings.head.as_ref().map(|_| span.head.0.clone()),
        command,
        runner: runner.to_owned(),
        files: files.clone(),
        checkout_time: checkouts.0.get(),
        outcome,
    };
    if files.is_empty() {
        let reason = format!(
            "Nothing ran, because the head does not differ from `{}`. Give `--base` a revision from before the fix.",
            settings.base
        );
        let outcome = Outcome { verdict: Verdict::Inconclusive, reason, tests: Vec::new() };
        return Ok(comparison(settings.command.clone(), "none", outcome));
    }

    // Both checkouts are named like the user's, since tools take a project's name from its folder.
    let name = repository.root.file_name().unwrap_or("checkout".as_ref());
    let (base_home, head_home) = (scratch.join("1"), scratch.join("2"));
    let root = |home: &Path| home.join("w").join(name);
    let (base_root, head_root) = (root(&base_home), root(&head_home));
    let check_out = |commit: &Oid, root: &Path| match settings.stop.load(Ordering::Relaxed) {
        true => Err(Problem::new("the gate was interrupted")),
        false => repository.check_out(commit, root),
    };
    progress(Progress::Doing("checking out both sides"));
    checkouts.time(|| check_out(&span.head, &head_root))?;
    let (source, command) = Source::choose(settings, &head_root.join(&repository.prefix))?;
    checkouts.time(|| check_out(&overlaid, &base_root))?;

    let test_files: BTreeSet<String> = overlay.files.keys().cloned().collect();
    let bench = Bench {
        settings,
        repository: &repository,
        changed: &files,
        test_files: &test_files,
        source,
        command: &command,
    };
    // One side after the other, each right after its set-up: both may install into one environment.
    let base_side =
        Side { name: "base", root: &base_root, home: &base_home, repeat: settings.repeat };
    let base = bench.run(&base_side, progress)?;
    let head = bench
        .run(&Side { name: "head", root: &head_root, home: &head_home, ..base_side }, progress)?;
    let format = head.iter().chain(&base).find_map(|ran| match ran {
        Ran::Report(_, format) => *format,
        Ran::ExitCode(..) => None,
    });
    let by_exit_code = format.is_none() && matches!(source, Source::Output);
    let reports = |runs: Vec<Ran>| -> Vec<Report> {
        runs.into_iter().map(|ran| report(ran, by_exit_code)).collect()
    };
    let (mut base, head) = (reports(base), reports(head));
    fix.weaken(&mut base, &overlay);
    let plan = settings.plan.as_deref().map(|path| {
        let folder = &head_root.join(&repository.prefix);
        let command = PlanCommand { words: &command, is_filled, root: &head_root, folder };
        PlanTies::find(path, command, &base, &head)
    });

    // In the base's place, and with its build folders: the product's code is the same.
    let mut run_once = |name, commit: &Oid| {
        checkouts.time(|| bench.renew(&base_side, || check_out(commit, &base_root)))?;
        bench.run(&Side { name, repeat: NonZeroUsize::MIN, ..base_side }, progress).map(reports)
    };
    let mut original = None;
    let scope = if by_exit_code {
        Scope::ExitCode(&overlay)
    } else if settings.plan.is_some() {
        Scope::Plan(&overlay)
    } else {
        if !overlay.files.is_empty() && head.iter().any(|run| !run.tests.is_empty()) {
            original = run_once("original", &span.base)?.pop();
        }
        Scope::Change(&overlay)
    };
    let evidence = Evidence {
        base: &base,
        head: &head,
        original: original.as_ref(),
        scope,
        plan: plan.as_ref(),
        test_folder: Some(repository.prefix.as_str()).filter(|folder| is_test_folder(folder)),
        reproductions: &settings.reproductions,
        accept: settings.accept,
    };
    let mut outcome = decide(&evidence);
    if evidence.needs_another_run(&outcome) {
        let mut again = run_once("base-again", &overlaid)?;
        fix.weaken(&mut again, &overlay);
        outcome = decide(&Evidence { base: &[base.clone(), again].concat(), ..evidence });
    }
    if outcome.verdict == Verdict::Proven && !fix.has_source() {
        outcome.reason = format!("{} {NO_SOURCE}", outcome.reason);
    }
    let runner = match source {
        Source::Runner(runner) => runner.name(),
        Source::Report(_) => format.unwrap_or("report"),
        Source::Output => format.unwrap_or(EXIT_CODE),
    };
    checkouts.time(|| drop(scratch));
    Ok(comparison(command, runner, outcome))
}

/// Adds up the time of some pieces of work.
#[derive(Default)]
struct Stopwatch(Cell<Duration>);

impl Stopwatch {
    fn time<T>(&self, work: impl FnOnce() -> T) -> T {
        let (started, result) = (Instant::now(), work());
        self.0.update(|total| total + started.elapsed());
        result
    }
}

/// An exit code counts as one test, unless another run shows that the command can do better.
fn report(ran: Ran, by_exit_code: bool) -> Report {
    let (code, detail) = match ran {
        Ran::Report(report, _) => return report,
        Ran::ExitCode(code, detail) => (code, detail),
    };
    let message = format!("the test command exited with {code}");
    if !by_exit_code {
        let message = format!("{message} and printed no results");
        return Report::troubled(Red { kind: RedKind::Crash, message, detail });
    }
    let status = match code {
        0 => Status::Pass,
        _ => Status::Red(Red { kind: RedKind::Assertion, message, detail }),
    };
    let test = TestResult { id: EXIT_CODE.to_owned(), file: None, status };
    Report { tests: vec![test], troubles: Vec::new() }
}

/// Gives the verdict on two reports that exist already. There is no diff to tell whose a test is,
/// so any test can be the proof, and any red on the head is [`Verdict::NotFixed`].
pub fn judge(base_report: &Path, head_report: &Path, accept: Accept) -> Result<Outcome, Problem> {
    let (base, head) = ([read(base_report)?], [read(head_report)?]);
    let scope = Scope::Reports;
    Ok(decide(&Evidence {
        base: &base,
        head: &head,
        original: None,
        scope,
        plan: None,
        test_folder: None,
        reproductions: &[],
        accept,
    }))
}

/// A run that died leaves no report or an empty file, which is a finding and not a slip of the user's.
fn read(path: &Path) -> Result<Report, Problem> {
    let lack = match std::fs::metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => "missing",
        Ok(metadata) if metadata.is_file() && metadata.len() == 0 => "empty",
        _ => return Ok(formats::read_file(path, None)?.0),
    };
    Ok(Report::troubled(Red::new(
        RedKind::Crash,
        format!("the report {} is {lack}", path.display()),
    )))
}
