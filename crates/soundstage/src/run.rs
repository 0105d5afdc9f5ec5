//! `soundstage run`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{env, path, thread};

use soundstage_core::escape::log_text;
use soundstage_core::model::ModelMode;
use soundstage_core::problem::Problem;
use soundstage_core::text::counted;
use soundstage_report::{Environment, Recorder, Results, Terminal};
use soundstage_runner::{Live, LiveError, RunOptions, Sweep, choose_isolation, runs_on_desktop};
use soundstage_scenario::Case;

use crate::exit::{Exit, complain};
use crate::report;
use crate::rerun::Failures;
use crate::scenario_arguments::{IsolationChoice, RunArguments};

pub(crate) fn run(mut arguments: RunArguments) -> Result<Exit, Vec<Problem>> {
    let failures = arguments.failed.then(|| Failures::recall(&mut arguments));
    let failures = failures.transpose().map_err(|problem| vec![problem])?;
    if failures.as_ref().is_some_and(Failures::is_empty) {
        complain("No case failed or errored in the last run, so none ran. Its results are kept.");
        return Ok(Exit::Unknown);
    }
    let mut cases = arguments.scenarios.load()?;
    failures.iter().try_for_each(|failures| failures.select(&mut cases))?;
    let found = cases.len();
    cases.retain(|case| is_selected(case, &arguments));
    if cases.is_empty() {
        complain(&format!("-k and --tag leave none of the {}.", counted(found, "case")));
    }
    let sweep = sweep(&arguments, &cases)?;
    let live = match connect(&arguments, &mut cases) {
        Ok(live) => live.map(Arc::new),
        Err(LiveError::Refused(problems)) => return Err(problems),
        Err(LiveError::Failed(reason)) => return Ok(Exit::give_up(&log_text(&reason))),
    };
    let options = options(&arguments, &cases, live.clone()).map_err(|problem| vec![problem])?;
    let out = Arc::clone(&options.out);

    let (mut recorder, mut environment) = (Recorder::default(), Environment::new());
    let mut terminal = Terminal::new(&arguments.out, arguments.verbose);
    let ended = soundstage_runner::run(cases, RunOptions { sweep, ..options }, |event| {
        recorder.record(event);
        environment.record(event);
        terminal.show(event, recorder.scorecard());
    });
    let released = live.map_or(Ok(()), |live| live.release());
    let signal = match ended {
        Ok(signal) => signal,
        Err(error) => return Ok(Exit::give_up(&format!("cannot start the run: {error}"))),
    };
    let results = Results::new(recorder.finish(), environment);
    let exit = report::publish(&results, &out, terminal, arguments.fail_on_skip);
    let exit = released.map_or_else(|reason| exit.unless_known(&log_text(&reason)), |()| exit);
    Ok(signal.map_or(exit, Exit::Interrupted))
}

fn sweep(arguments: &RunArguments, cases: &[Case]) -> Result<Option<Sweep>, Vec<Problem>> {
    if !arguments.sweep && arguments.disturb.is_none() {
        return Ok(None);
    }
    let unjudged = cases.iter().filter(|case| case.invariants.is_empty() && case.na.is_none());
    let mut files: Vec<_> = unjudged.map(|case| case.file.display().to_string()).collect();
    files.dedup();
    let refusal = |file| {
        Problem::new(format!("{file} has no `invariants`, so a sweep has nothing to judge it by"))
            .hint(
                "say under `invariants` what must hold whatever goes wrong, or leave the file out",
            )
    };
    let mut problems: Vec<Problem> = files.iter().map(refusal).collect();
    if arguments.github == "live" {
        let problem = Problem::new("the real GitHub cannot be made to misbehave");
        problems.push(problem.hint("sweep without --github live"));
    }
    if arguments.scenarios.model() == ModelMode::Record {
        let problem = Problem::new("a sweep would record the disturbed runs over the good one");
        problems.push(problem.hint("record first, then sweep"));
    }
    let sweep = Sweep { only: arguments.disturb.clone(), flags: arguments.case_flags() };
    if problems.is_empty() { Ok(Some(sweep)) } else { Err(problems) }
}

fn is_selected(case: &Case, arguments: &RunArguments) -> bool {
    let names = format!("{}\n{}", case.name, case.id).to_lowercase();
    let named = arguments.texts.is_empty()
        || arguments.texts.iter().any(|text| names.contains(&text.to_lowercase()));
    named && (arguments.tags.is_empty() || arguments.tags.iter().any(|tag| case.tags.contains(tag)))
}

fn connect(arguments: &RunArguments, cases: &mut [Case]) -> Result<Option<Live>, LiveError> {
    let Some(repo) = &arguments.repo else {
        return Ok(None);
    };
    if arguments.github != "live" {
        return Err(Problem::new("--repo is for the real GitHub").hint("add --github live").into());
    }
    if arguments.isolation == IsolationChoice::Namespace {
        let problem = Problem::new("namespace isolation has no way to the real GitHub");
        return Err(problem.hint("leave --isolation out").into());
    }
    Live::connect(repo, arguments.api_url.as_deref(), cases, complain).map(Some)
}

fn options(
    arguments: &RunArguments,
    cases: &[Case],
    live: Option<Arc<Live>>,
) -> Result<RunOptions, Problem> {
    let keep_by_variable = env::var("KEEP_STATE_ON_FAILURE")
        .is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
    let needs_proxy = || live.is_some() || cases.iter().any(runs_on_desktop);
    let isolation = match arguments.isolation {
        IsolationChoice::Auto if needs_proxy() => IsolationChoice::Proxy,
        chosen => chosen,
    };
    Ok(RunOptions {
        jobs: arguments
            .jobs
            .or_else(|| thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN),
        isolation: choose_isolation(isolation.mode())?,
        live,
        keep: arguments.keep || keep_by_variable,
        model: arguments.scenarios.model(),
        no_judge: arguments.no_judge,
        control: arguments.control,
        sweep: None,
        shard: arguments.shard,
        flags: arguments.flags(),
        cache: env::var_os("SOUNDSTAGE_CACHE_DIR").and_then(|folder| path::absolute(folder).ok()),
        out: Arc::new(report::open(&arguments.out, false)?),
    })
}
