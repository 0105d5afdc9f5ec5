//! `run --failed`: the cases that went wrong last time, played as they were then.

use clap::Parser;
use soundstage_core::escape::{log_text, tidy_shell_word};
use soundstage_core::event::CaseLabels;
use soundstage_core::problem::Problem;
use soundstage_report::Scorecard;
use soundstage_scenario::Case;

use crate::exit::complain;
use crate::scenario_arguments::RunArguments;

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Earlier {
    #[command(flatten)]
    arguments: RunArguments,
}

/// The cases that failed or errored in the results in `--out`.
pub(crate) struct Failures(Vec<CaseLabels>);

impl Failures {
    /// Fills in what `arguments` leaves open from that run: a failure under one agent, or in a sweep, says nothing
    /// about a plain run.
    pub(crate) fn recall(arguments: &mut RunArguments) -> Result<Self, Problem> {
        let last = Scorecard::read(&arguments.out)
            .map_err(|problem| problem.hint("--failed goes by the last run with the same --out"))?;
        // A secret's value has to be given again.
        let flags = last.flags().iter().filter(|flag| !flag.contains("***"));
        let earlier = Earlier::try_parse_from(flags).map_err(|error| {
            Problem::new(format!("the last run's flags cannot be used again: {}", error.kind()))
        })?;
        // It is never inherited, as it writes to the real GitHub.
        if earlier.arguments.repo.is_some() && arguments.repo.is_none() {
            let problem = Problem::new("the last run was on the real GitHub");
            return Err(problem.hint("give --github live and --repo again"));
        }
        let failures: Vec<CaseLabels> = last.failures().cloned().collect();
        let given = arguments.flags();
        arguments.inherit(earlier.arguments, failures.iter().map(|case| case.file.clone()));
        let flags = arguments.flags();
        let added: Vec<_> =
            flags.iter().filter(|it| !given.contains(it)).map(|it| tidy_shell_word(it)).collect();
        if !added.is_empty() && !failures.is_empty() {
            complain(&log_text(&format!("As in the last run: {}", added.join(" "))));
        }
        Ok(Self(failures))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A failure whose scenario no longer has it must not pass for mended.
    pub(crate) fn select(&self, cases: &mut Vec<Case>) -> Result<(), Vec<Problem>> {
        let is_lost = |failed: &&CaseLabels| {
            cases.iter().any(|case| case.file == failed.file)
                && cases.iter().all(|case| case.id != failed.id)
        };
        let lost = self.0.iter().filter(is_lost).map(|failed| {
            Problem::new(format!("the case {} failed last time, and is not there now", failed.id))
                .hint("give the same --var, or run without --failed")
        });
        let problems: Vec<Problem> = lost.collect();
        cases.retain(|case| self.0.iter().any(|failed| failed.id == case.id));
        match (problems.is_empty(), cases.is_empty()) {
            (true, false) => Ok(()),
            (true, true) => Err(vec![
                Problem::new("none of the last run's failures is under these paths")
                    .hint("leave the paths out, or write them as in that run"),
            ]),
            (false, _) => Err(problems),
        }
    }
}
