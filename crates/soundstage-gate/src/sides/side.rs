//! One side's set-up and runs, each of which ends in a report.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use soundstage_core::duration::Period;
use soundstage_core::problem::Problem;

use super::environment::{Twins, cargo_target};
use super::files::{Pattern, Stale, keep, tail};
use super::modules;
use super::process::{End, Tree};
use super::source::Source;
use crate::formats::{self, Origin};
use crate::git::Repository;
use crate::outcome::{ChangedFile, Progress};
use crate::overlay::complains_of_absence;
use crate::results::{Red, RedKind, Report, Status, Trouble};
use crate::runners::{Ended, Invocation, PYTHON, Run};
use crate::scratch::{cannot_write, remove};
use crate::settings::Settings;

const STDOUT: &str = "stdout.log";

/// What all sides of a comparison share.
pub(crate) struct Bench<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) repository: &'a Repository,
    pub(crate) changed: &'a [ChangedFile],
    pub(crate) test_files: &'a BTreeSet<String>,
    pub(crate) source: Source<'a>,
    pub(crate) command: &'a [String],
}

#[derive(Debug)]
pub(crate) struct Side<'a> {
    /// In messages, and for its folder of evidence.
    pub(crate) name: &'a str,
    /// Its checkout.
    pub(crate) root: &'a Path,
    /// Its own folder for all else.
    pub(crate) home: &'a Path,
    pub(crate) repeat: NonZeroUsize,
}

/// What one run gave.
#[derive(Debug)]
pub(crate) enum Ran {
    /// With the name of the runner or the format, if one was read.
    Report(Report, Option<&'static str>),
    /// An exit code, and the end of the output.
    ExitCode(i32, String),
}

/// Why a step gave nothing to read.
enum Halt {
    /// It is the side's result.
    Trouble(Red),
    /// It ends the comparison.
    Problem(Problem),
}

impl From<Problem> for Halt {
    fn from(problem: Problem) -> Self {
        Self::Problem(problem)
    }
}

struct Session<'a> {
    bench: &'a Bench<'a>,
    side: &'a Side<'a>,
    twins: Twins<'a>,
    folder: PathBuf,
    variables: BTreeMap<OsString, OsString>,
}

impl Bench<'_> {
    /// Has `check_out` make the side's checkout anew. Only what cargo built is kept, which saves
    /// building all dependencies again; cargo sees that every file is newer.
    pub(crate) fn renew(
        &self,
        side: &Side<'_>,
        check_out: impl FnOnce() -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let target = cargo_target(side.root, &side.root.join(&self.repository.prefix));
        let aside = side.home.join("target");
        let is_kept =
            target.join(".rustc_info.json").exists() && fs::rename(&target, &aside).is_ok();
        remove(side.root).map_err(cannot_write(side.root))?;
        check_out()?;
        if is_kept {
            // If the checkout has something in that place, cargo builds from the start.
            let _ = fs::rename(&aside, &target);
        }
        Ok(())
    }

    /// Stops at the first run that leaves nothing to read, since more of them would change no verdict.
    pub(crate) fn run(
        &self,
        side: &Side<'_>,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Vec<Ran>, Problem> {
        let Repository { root: original, prefix, .. } = self.repository;
        let folder: PathBuf = side.root.join(prefix).components().collect();
        fs::create_dir_all(&folder).map_err(cannot_write(&folder))?;
        if self.settings.setup.is_none() {
            modules::lend(original, side.root, prefix, self.changed);
        }
        let twins = Twins { original, root: side.root, changed: self.changed };
        let mut variables = twins.variables(std::env::vars_os(), &folder);
        if let Some(plan) = &self.settings.plan {
            let path =
                plan.strip_prefix(prefix).map_or_else(|| side.root.join(plan), PathBuf::from);
            variables.insert("PLAN".into(), path.into());
        }
        let mut runs = Vec::new();
        match (Session { bench: self, side, twins, folder, variables }).all(&mut runs, progress) {
            Ok(()) => {}
            Err(Halt::Trouble(red)) => runs.push(Ran::Report(Report::troubled(red), None)),
            Err(Halt::Problem(problem)) => return Err(problem),
        }
        Ok(runs)
    }
}

impl Session<'_> {
    fn all(&self, runs: &mut Vec<Ran>, progress: &mut dyn FnMut(Progress<'_>)) -> Result<(), Halt> {
        let Side { name, repeat, .. } = self.side;
        let evidence = self.bench.settings.evidence.join(name);
        let evidence = std::path::absolute(&evidence).map_err(cannot_write(&evidence))?;
        // A server that the set-up starts lives as long as the side does.
        let mut _services = None;
        if let Some(script) = &self.bench.settings.setup {
            progress(Progress::Doing(&format!("{name}: set-up")));
            _services = Some(self.set_up(script, &evidence.join("setup"))?);
        }
        for number in 1..=repeat.get() {
            progress(Progress::Doing(&format!("{name}: run {number} of {repeat}")));
            let evidence = evidence.join(format!("run-{number}"));
            let before = Stale::note(self.artifacts()?);
            let ran = self.test(&format!("{name}-{number}"), &evidence);
            keep(&before.fresh(self.artifacts()?), &self.folder, &evidence.join("artifacts"))
                .map_err(cannot_write(&evidence))?;
            runs.push(ran?);
        }
        Ok(())
    }

    fn artifacts(&self) -> Result<Vec<PathBuf>, Problem> {
        let mut files = Vec::new();
        for glob in &self.bench.settings.artifacts {
            files.extend(
                Pattern::new("--artifacts", &self.twins.argument(glob))?.files(&self.folder),
            );
        }
        Ok(files)
    }

    fn set_up(&self, script: &str, evidence: &Path) -> Result<Tree, Halt> {
        let (tree, ended) = self.execute("`--setup`", shell(script), evidence)?;
        if ended.code == Some(0) {
            return Ok(tree);
        }
        Err(trouble(RedKind::Setup, format!("`--setup` {}", how(&ended)), &ended))
    }

    fn test(&self, label: &str, evidence: &Path) -> Result<Ran, Halt> {
        let (scratch, build) = (self.side.home.join(label), self.side.home.join("build"));
        for folder in [&scratch, &build] {
            fs::create_dir_all(folder).map_err(cannot_write(folder))?;
        }
        let description = scratch.join("description");
        let run = Run {
            root: self.side.root,
            folder: &self.folder,
            scratch: &scratch,
            description: &description.join(STDOUT),
            build: &build,
            original: self.twins.original,
            test_files: self.bench.test_files,
            env: &self.variables,
        };
        let origin = Origin { root: run.root, test_files: run.test_files };
        let command = self.command();
        let (mut report, name, ended) = match self.bench.source {
            Source::Runner(runner) => {
                if let Some(question) = runner.describe(&run, &command) {
                    match self.invoke(question, &description) {
                        // A script may bring the program that is not on PATH.
                        Err(Halt::Trouble(red)) if red.kind == RedKind::Setup => {}
                        asked => drop(asked?),
                    }
                }
                let invocation = runner.prepare(&run, &command).map_err(|error| {
                    let message = format!("cannot prepare {}: {error}", runner.name());
                    Halt::Trouble(Red::new(RedKind::Setup, message))
                })?;
                let ended = self.invoke(invocation, evidence)?;
                (runner.read(&run, &ended), runner.name(), ended)
            }
            Source::Report(text) => {
                let pattern = Pattern::new("--report", &self.twins.argument(text))?;
                let stale = Stale::clear(pattern.reports(&self.folder), self.side.root);
                let ended = self.invoke(self.as_given(&run, command)?, evidence)?;
                let files = stale.fresh(pattern.reports(&self.folder));
                keep(&files, &self.folder, &evidence.join("reports"))
                    .map_err(cannot_write(evidence))?;
                let (report, name) = read_reports(&files, &origin, text, &ended)?;
                (report, name, ended)
            }
            Source::Output => {
                let ended = self.invoke(self.as_given(&run, command)?, evidence)?;
                let stdout = formats::read_text(&ended.stdout).unwrap_or_default();
                match formats::tap::read(&stdout, Some(&origin)) {
                    Some(report) => (report, "TAP", ended),
                    None => return exit_code(&ended),
                }
            }
        };
        if name == "TAP" {
            add_complaints(&mut report, &ended);
        }
        let is_red = report.tests.iter().any(|test| matches!(test.status, Status::Red(_)));
        let is_explained = !report.troubles.is_empty() || (is_red && ended.code.is_some());
        if ended.code != Some(0) && !is_explained && !report.tests.is_empty() {
            let message =
                format!("the test command {}, and its report does not say why", how(&ended));
            let red = Red { kind: RedKind::Crash, message, detail: output(&ended) };
            report.troubles.push(Trouble { file: None, red });
        }
        Ok(Ran::Report(report, Some(name)))
    }

    /// A command that hides its runner may still import Python code from an editable install.
    fn as_given(&self, run: &Run<'_>, command: Vec<String>) -> Result<Invocation, Problem> {
        let mut env = Vec::new();
        if self.bench.changed.iter().any(|file| file.path.ends_with(".py")) {
            env = PYTHON.prepare(run, &command).map_err(cannot_write(run.scratch))?.env;
            // With no runner named, the probe only leads imports to this side.
            env.retain(|(name, _)| name != "SOUNDSTAGE_PROBE_RUNNER");
        }
        Ok(Invocation { command, env })
    }

    fn command(&self) -> Vec<String> {
        let mut command: Vec<String> =
            self.bench.command.iter().map(|word| self.twins.argument(word)).collect();
        // No checkout holds `.venv/bin/pytest`, so the user's is meant.
        if let Some(program) = command.first_mut().filter(|it| !self.folder.join(it).exists()) {
            let users = self.twins.original.join(&self.bench.repository.prefix).join(&program);
            let environment = users.ancestors().nth(2);
            if users.exists() && environment.is_some_and(|it| it.join("pyvenv.cfg").exists()) {
                *program = users.display().to_string();
            }
        }
        command
    }

    fn invoke(&self, invocation: Invocation, evidence: &Path) -> Result<Ended, Halt> {
        let Some((program, arguments)) = invocation.command.split_first() else {
            return Err(Problem::new("the test command is empty").into());
        };
        // Windows finds `npm.cmd` only this way, and no system promises where `./run` is looked for.
        let path = invocation.env.iter().find(|(name, _)| name == "PATH").map(|(_, path)| path);
        let path = path.or_else(|| self.variables.get(OsStr::new("PATH")));
        let found = which::which_in(program, path, &self.folder);
        let mut command = Command::new(found.unwrap_or_else(|_| program.into()));
        command.args(arguments).envs(invocation.env);
        let (_, ended) = self.execute(&format!("`{program}`"), command, evidence)?;
        // A crash may be told only there, so a log that cannot be read gives no verdict.
        let is_too_long =
            |log: &PathBuf| log.metadata().is_ok_and(|it| it.len() > formats::any::LARGEST);
        if is_too_long(&ended.stdout) || is_too_long(&ended.stderr) {
            let message = format!("`{program}` printed over {} MB", formats::any::LARGEST >> 20);
            return Err(trouble(RedKind::Crash, message, &ended));
        }
        Ok(ended)
    }

    fn execute(
        &self,
        what: &str,
        mut command: Command,
        evidence: &Path,
    ) -> Result<(Tree, Ended), Halt> {
        let Settings { timeout, stop, .. } = self.bench.settings;
        fs::create_dir_all(evidence).map_err(cannot_write(evidence))?;
        let (stdout, stderr) = (evidence.join(STDOUT), evidence.join("stderr.log"));
        let log = |path: &Path| File::create(path).map_err(cannot_write(path));
        let own: Vec<(OsString, OsString)> = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.into(), value?.into())))
            .collect();
        command.env_clear().envs(&self.variables).envs(own).current_dir(&self.folder);
        command.stdin(Stdio::null()).stdout(log(&stdout)?).stderr(log(&stderr)?);
        let cannot_run =
            |error| Halt::Trouble(Red::new(RedKind::Setup, format!("cannot run {what}: {error}")));
        let mut tree = Tree::start(command).map_err(cannot_run)?;
        let ended = Ended { code: None, stdout, stderr };
        match tree.wait(*timeout, stop).map_err(cannot_run)? {
            End::Exited(code) => Ok((tree, Ended { code, ..ended })),
            End::TimedOut => {
                let message = format!("{what} did not end within {}", Period(*timeout));
                Err(trouble(RedKind::Timeout, message, &ended))
            }
            End::Stopped => Err(Problem::new("the gate was interrupted").into()),
        }
    }
}

/// A shell says on stderr that a command is missing, and its TAP says only `not ok`. Nothing tells which
/// test such a line belongs to, so each red gets it.
fn add_complaints(report: &mut Report, ended: &Ended) {
    const MOST_COMPLAINTS: usize = 200;
    let logs =
        [&ended.stderr, &ended.stdout].map(|log| formats::read_text(log).unwrap_or_default());
    // With `2>&1` they are among the test points, whose own names and notes are no complaints.
    let is_tap =
        |line: &&str| ["ok", "not ok", "#", " "].iter().any(|start| line.starts_with(start));
    let lines = logs[0].lines().chain(logs[1].lines().filter(|line| !is_tap(line)));
    let complaints: BTreeSet<&str> = lines.filter(|line| complains_of_absence(line)).collect();
    for test in &mut report.tests {
        if let Status::Red(red) = &mut test.status {
            red.detail
                .extend(complaints.iter().take(MOST_COMPLAINTS).flat_map(|line| ["\n", line]));
        }
    }
}

fn read_reports(
    files: &[PathBuf],
    origin: &Origin<'_>,
    pattern: &str,
    ended: &Ended,
) -> Result<(Report, &'static str), Halt> {
    let (mut all, mut format) = (Report::default(), None);
    for file in files {
        let (report, name) = formats::read_file(file, Some(origin))
            .map_err(|problem| trouble(RedKind::Crash, problem.title, ended))?;
        all.tests.extend(report.tests);
        all.troubles.extend(report.troubles);
        format = Some(name);
    }
    let message = || format!("the test command {} and wrote no report at {pattern}", how(ended));
    Ok((all, format.ok_or_else(|| trouble(RedKind::Crash, message(), ended))?))
}

/// Shells exit with 126 or 127 if they cannot start a program, and with more if a signal ended it.
fn exit_code(ended: &Ended) -> Result<Ran, Halt> {
    let kind = match ended.code {
        Some(code @ (0..=125 | 255)) => return Ok(Ran::ExitCode(code, output(ended))),
        Some(126 | 127 | 9009) => RedKind::Setup,
        _ => RedKind::Crash,
    };
    Err(trouble(kind, format!("the test command {}", how(ended)), ended))
}

fn trouble(kind: RedKind, message: String, ended: &Ended) -> Halt {
    Halt::Trouble(Red { kind, message, detail: output(ended) })
}

fn output(ended: &Ended) -> String {
    format!("{}\n{}", tail(&ended.stdout), tail(&ended.stderr)).trim().to_owned()
}

fn how(ended: &Ended) -> String {
    ended.code.map_or("was ended by a signal".to_owned(), |code| format!("exited with {code}"))
}

#[cfg(not(windows))]
fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script]);
    command
}

#[cfg(windows)]
fn shell(script: &str) -> Command {
    use std::os::windows::process::CommandExt;

    let mut command = Command::new("cmd");
    command.args(["/d", "/s", "/c"]).raw_arg(format!("\"{script}\""));
    command
}
