//! `soundstage gate`, `gate judge` and `gate plans`.

use std::env;
use std::fs;
use std::io::{self, IsTerminal};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, Subcommand, ValueEnum};
use soundstage_core::duration::Period;
use soundstage_core::escape::log_text;
use soundstage_core::problem::Problem;
use soundstage_gate::{Accept, Decision, JsonFile, PlanChoice, Plans, Progress, Settings, System};

use crate::exit::{Exit, complain, say};
use crate::interruption::Interruption;
use crate::{actions, examples};

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true)]
#[command(disable_help_subcommand = true, subcommand_value_name = "ACTION")]
#[command(after_help = examples::GATE)]
pub(crate) struct GateArguments {
    #[command(subcommand)]
    action: Option<Action>,
    /// Where the change will be merged. The base is the merge base of this and the head
    #[arg(long, value_name = "REV", required = true)]
    base: Option<String>,
    /// The change [default: the working tree, uncommitted work included]
    #[arg(long, value_name = "REV")]
    head: Option<String>,
    /// Shell text that runs once on each side, before its tests
    #[arg(long, value_name = "CMD")]
    setup: Option<String>,
    /// How many times each side runs
    #[arg(long, value_name = "N", default_value = "2")]
    repeat: NonZeroUsize,
    /// For each run of the set-up or the tests
    #[arg(long, value_name = "DURATION", default_value = "30m")]
    timeout: Period,
    /// The test runner, for a command that hides it
    #[arg(long, value_name = "NAME")]
    runner: Option<String>,
    /// Where the command leaves its report, as a path or a glob
    #[arg(long, value_name = "PATH")]
    report: Option<String>,
    /// Take these changed files as tests or fixtures. Repeatable
    #[arg(long, value_name = "GLOB")]
    tests: Vec<String>,
    /// Take these changed files as part of the fix. Repeatable
    #[arg(long, value_name = "GLOB")]
    not_tests: Vec<String>,
    /// Let a test whose id holds TEXT be the proof, although the change left it alone. Repeatable
    #[arg(long, value_name = "TEXT")]
    repro: Vec<String>,
    /// Gate only the repro-issue-<n> files here that the change adds or edits, one at a time. Repeatable
    #[arg(long, value_name = "GLOB")]
    plans: Vec<String>,
    /// Gate only this one of those plans
    #[arg(long, value_name = "PLAN", requires = "plans")]
    only: Option<String>,
    /// Keep these files of each run, such as screenshots. Repeatable
    #[arg(long, value_name = "GLOB")]
    artifacts: Vec<String>,
    /// Keep the logs and artifacts in a new folder here [default: the temp folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
    /// The test command [default: detected]. With --plans, the plan is in $PLAN and replaces an argument {plan}
    #[arg(value_name = "COMMAND", last = true)]
    command: Vec<String>,
}

#[derive(Debug, Subcommand)]
enum Action {
    /// Give the verdict on two reports that exist
    #[command(after_help = examples::GATE_JUDGE)]
    Judge {
        /// JUnit XML, TAP, go test JSON, vscode-autotest's results.json or a scorecard, from before the fix
        base_report: PathBuf,
        /// The same from after the fix
        head_report: PathBuf,
        #[command(flatten)]
        judging: Judging,
    },
    /// Print the regression plans and the change's repro plans, as JSON for a workflow's matrices
    #[command(after_help = examples::GATE_PLANS)]
    Plans {
        /// Where the change will be merged
        #[arg(long, value_name = "REV")]
        base: String,
        /// The change [default: the working tree, uncommitted work included]
        #[arg(long, value_name = "REV")]
        head: Option<String>,
        /// Where plans are kept. Repeatable
        #[arg(long, value_name = "GLOB", required = true)]
        plans: Vec<String>,
        /// Where a plan without a suffix runs: linux, windows or macos. Repeatable
        #[arg(long, value_name = "SYSTEM", default_values = ["linux", "windows"])]
        os: Vec<System>,
    },
}

#[derive(Debug, Args)]
struct Judging {
    /// Let this count, instead of being inconclusive. Repeatable
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    accept: Vec<Doubt>,
    /// Write the verdict and every test here, as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Doubt {
    RemovedTests,
    BuildError,
    ImportError,
    MissingSymbol,
    ExitCode,
}

impl Judging {
    fn accept(&self) -> Accept {
        Accept {
            removed_tests: self.accept.contains(&Doubt::RemovedTests),
            build_error: self.accept.contains(&Doubt::BuildError),
            import_error: self.accept.contains(&Doubt::ImportError),
            missing_symbol: self.accept.contains(&Doubt::MissingSymbol),
            exit_code: self.accept.contains(&Doubt::ExitCode),
        }
    }

    fn json_file(&self) -> Result<Option<JsonFile>, Problem> {
        self.json.as_deref().map(JsonFile::claim).transpose()
    }
}

pub(crate) fn gate(mut arguments: GateArguments) -> Result<Exit, Problem> {
    match arguments.action.take() {
        None => compare(arguments),
        Some(Action::Judge { base_report, head_report, judging }) => {
            let place = judging.json.as_ref().and_then(|json| fs::canonicalize(json).ok());
            let reports = [&base_report, &head_report].map(|report| fs::canonicalize(report).ok());
            if place.is_some() && reports.contains(&place) {
                return Err(Problem::new("--json would replace one of the reports"));
            }
            let json = judging.json_file()?;
            let outcome = soundstage_gate::judge(&base_report, &head_report, judging.accept())?;
            Ok(publish(&outcome.into(), json))
        }
        Some(Action::Plans { base, head, plans, os }) => {
            let folder = current_folder()?;
            let plans = Plans::find(&folder, &base, head.as_deref(), &plans)?;
            plans.notes.iter().for_each(|note| complain(&log_text(&format!("Note: {note}"))));
            say(&plans.matrices(&folder, head.as_deref(), &os)?.to_string());
            Ok(Exit::Success)
        }
    }
}

fn compare(arguments: GateArguments) -> Result<Exit, Problem> {
    let interruption = Interruption::listen()?;
    let json = arguments.judging.json_file()?;
    let plans = (!arguments.plans.is_empty()).then(|| PlanChoice {
        globs: arguments.plans,
        only: arguments.only,
        system: System::HERE,
        soundstage: env::current_exe().unwrap_or_else(|_| "soundstage".into()),
    });
    let settings = Settings {
        folder: current_folder()?,
        base: arguments.base.unwrap_or_default(),
        head: arguments.head,
        setup: arguments.setup,
        command: arguments.command,
        runner: arguments.runner,
        report: arguments.report,
        repeat: arguments.repeat,
        timeout: arguments.timeout.0,
        tests: arguments.tests,
        not_tests: arguments.not_tests,
        reproductions: arguments.repro,
        artifacts: arguments.artifacts,
        plan: None,
        accept: arguments.judging.accept(),
        evidence: PathBuf::new(),
        stop: Arc::clone(&interruption.stop),
    };
    let decision =
        soundstage_gate::decide(&settings, plans.as_ref(), arguments.out.as_deref(), &mut show);
    match interruption.exit() {
        Some(exit) => Ok(exit),
        None => Ok(publish(&decision?, json)),
    }
}

fn show(plan: Option<&str>, progress: Progress<'_>) {
    if let Progress::Doing(step) = progress {
        let plan = plan.map(|plan| format!("{plan}: ")).unwrap_or_default();
        complain(&log_text(&format!("{plan}{step}")));
    }
}

fn publish(decision: &Decision, json: Option<JsonFile>) -> Exit {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
    actions::publish(|| decision.annotations(), || decision.job_summary());
    let colour = io::stdout().is_terminal()
        && variable("TERM").is_some_and(|term| term != "dumb")
        && variable("NO_COLOR").is_none();
    say(&decision.table(colour));
    match json.map_or(Ok(()), |file| file.write(decision)) {
        Ok(()) => Exit::Gate(decision.verdict),
        Err(problem) => Exit::give_up(&problem.to_string()),
    }
}

pub(crate) fn current_folder() -> Result<PathBuf, Problem> {
    env::current_dir()
        .map_err(|error| Problem::new(format!("cannot find the current folder: {error}")))
}
