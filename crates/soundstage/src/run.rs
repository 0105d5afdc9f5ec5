//! `soundstage run`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{env, path, thread};

use soundstage_core::escape::log_text;
use soundstage_core::problem::Problem;
use soundstage_core::text::counted;
use soundstage_report::{Environment, OutDir, Scorecard, Terminal};
use soundstage_runner::{Live, LiveError, RunOptions, choose_isolation, runs_on_desktop};
use soundstage_scenario::Case;

use crate::exit::{Exit, complain};
use crate::scenario_arguments::{IsolationChoice, RunArguments};

pub(crate) fn run(arguments: RunArguments) -> Result<Exit, Vec<Problem>> {
    let mut cases = arguments.scenarios.load()?;
    let found = cases.len();
    cases.retain(|case| is_selected(case, &arguments));
    if cases.is_empty() {
        complain(&format!("-k and --tag leave none of the {}.", counted(found, "case")));
    }
    let live = match connect(&arguments, &mut cases) {
        Ok(live) => live.map(Arc::new),
        Err(LiveError::Refused(problems)) => return Err(problems),
        Err(LiveError::Failed(reason)) => return Ok(Exit::give_up(&log_text(&reason))),
    };
    let options = options(&arguments, &cases, live.clone()).map_err(|problem| vec![problem])?;
    let out = Arc::clone(&options.out);

    let (mut scorecard, mut environment) = (Scorecard::default(), Environment::new());
    let mut terminal = Terminal::new(&arguments.out, arguments.verbose);
    let ended = soundstage_runner::run(cases, options, |event| {
        scorecard.record(event);
        environment.record(event);
        terminal.show(event, &scorecard);
    });
    let released = live.map_or(Ok(()), |live| live.release());
    let signal = match ended {
        Ok(signal) => signal,
        Err(error) => return Ok(Exit::give_up(&format!("cannot start the run: {error}"))),
    };
    let written = out.write_results(&scorecard, &environment);
    terminal.finish(&scorecard);
    let mut exit = Exit::of_run(scorecard.summary(), arguments.fail_on_skip);
    let unwritten = written.map_err(|error| {
        format!("cannot write the results to {}: {error}", arguments.out.display())
    });
    for reason in unwritten.err().into_iter().chain(released.err()) {
        let unknown = Exit::give_up(&log_text(&reason));
        exit = if exit == Exit::Success { unknown } else { exit };
    }
    Ok(signal.map_or(exit, Exit::Interrupted))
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
    let waiting =
        || complain(&format!("Waiting for another run to finish with {}", arguments.out.display()));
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
        cache: env::var_os("SOUNDSTAGE_CACHE_DIR").and_then(|folder| path::absolute(folder).ok()),
        out: Arc::new(OutDir::open(&arguments.out, waiting)?),
    })
}
