//! `soundstage run`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::{env, path, thread};

use soundstage_core::problem::Problem;
use soundstage_core::text::counted;
use soundstage_report::{Environment, OutDir, Scorecard, Terminal};
use soundstage_runner::{RunOptions, choose_isolation};
use soundstage_scenario::Case;

use crate::exit::{Exit, complain};
use crate::scenario_arguments::RunArguments;

pub(crate) fn run(arguments: RunArguments) -> Result<Exit, Vec<Problem>> {
    let mut cases = arguments.scenarios.load()?;
    let found = cases.len();
    cases.retain(|case| is_selected(case, &arguments));
    if cases.is_empty() {
        complain(&format!("-k and --tag leave none of the {}.", counted(found, "case")));
    }
    let options = options(&arguments).map_err(|problem| vec![problem])?;
    let out = Arc::clone(&options.out);

    let (mut scorecard, mut environment) = (Scorecard::default(), Environment::new());
    let mut terminal = Terminal::new(&arguments.out, arguments.verbose);
    let ended = soundstage_runner::run(cases, options, |event| {
        scorecard.record(event);
        environment.record(event);
        terminal.show(event, &scorecard);
    });
    let signal = match ended {
        Ok(signal) => signal,
        Err(error) => return Ok(Exit::give_up(&format!("cannot start the run: {error}"))),
    };
    let written = out.write_results(&scorecard, &environment);
    terminal.finish(&scorecard);
    let mut exit = Exit::of_run(scorecard.summary(), arguments.fail_on_skip);
    if let Err(error) = written {
        let unknown = Exit::give_up(&format!(
            "cannot write the results to {}: {error}",
            arguments.out.display()
        ));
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

fn options(arguments: &RunArguments) -> Result<RunOptions, Problem> {
    let keep_by_variable = env::var("KEEP_STATE_ON_FAILURE")
        .is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true"));
    let waiting =
        || complain(&format!("Waiting for another run to finish with {}", arguments.out.display()));
    Ok(RunOptions {
        jobs: arguments
            .jobs
            .or_else(|| thread::available_parallelism().ok())
            .unwrap_or(NonZeroUsize::MIN),
        isolation: choose_isolation(arguments.isolation.mode())?,
        keep: arguments.keep || keep_by_variable,
        cache: env::var_os("SOUNDSTAGE_CACHE_DIR").and_then(|folder| path::absolute(folder).ok()),
        out: Arc::new(OutDir::open(&arguments.out, waiting)?),
    })
}
