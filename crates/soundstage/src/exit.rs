//! Exit codes.

use std::io::{self, Write};
use std::process::ExitCode;

use soundstage_core::escape::log_text;
use soundstage_core::problem::Problem;
use soundstage_gate::Verdict;
#[cfg(unix)]
use soundstage_report::Scorecard;

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    /// At least one case passed, and none failed or errored.
    Success,
    /// A case failed.
    #[cfg(unix)]
    Failed,
    /// Bad usage or a bad input file. Nothing was started.
    BadInput,
    /// No case failed, but one errored, or none ran.
    Unknown,
    /// This signal ended the run.
    Interrupted(u8),
    /// The exit code of the command that `exec` ran.
    #[cfg(unix)]
    PassedOn(u8),
    /// The gate's answer.
    Gate(Verdict),
}

impl Exit {
    #[cfg(unix)]
    pub(crate) fn of_run(scorecard: &Scorecard, fail_on_skip: bool) -> Self {
        let summary = scorecard.summary();
        if summary.fail > 0 || (fail_on_skip && summary.skip > 0) {
            Self::Failed
        } else if summary.error > 0 || summary.pass == 0 || !scorecard.is_whole() {
            Self::Unknown
        } else {
            Self::Success
        }
    }

    /// Says what went wrong after the cases, which spoils a success and nothing else.
    #[cfg(unix)]
    pub(crate) fn unless_known(self, reason: &str) -> Self {
        let unknown = Self::give_up(reason);
        if self == Self::Success { unknown } else { self }
    }

    /// Says what is wrong with the input.
    pub(crate) fn refuse(problems: &[Problem]) -> Self {
        let shown: Vec<String> =
            problems.iter().map(|problem| format!("error: {problem}")).collect();
        complain(&log_text(&shown.join("\n\n")));
        Self::BadInput
    }

    /// Says what kept a command from finding out.
    pub(crate) fn give_up(reason: &str) -> Self {
        complain(&format!("error: {reason}"));
        Self::Unknown
    }
}

/// Writes a line to stderr. A closed pipe is quiet.
pub(crate) fn complain(text: &str) {
    drop(writeln!(io::stderr(), "{text}"));
}

/// Writes a line to stdout. A closed pipe is quiet.
pub(crate) fn say(text: &str) {
    drop(writeln!(io::stdout(), "{text}"));
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success | Exit::Gate(Verdict::Proven | Verdict::NotApplicable) => 0,
            #[cfg(unix)]
            Exit::Failed => 1,
            Exit::BadInput => 2,
            Exit::Unknown => 3,
            Exit::Gate(Verdict::NotReproduced) => 10,
            Exit::Gate(Verdict::NotFixed) => 11,
            Exit::Gate(Verdict::Inconclusive) => 12,
            Exit::Interrupted(signal) => 128 + signal,
            #[cfg(unix)]
            Exit::PassedOn(code) => code,
        })
    }
}
