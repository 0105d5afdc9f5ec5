//! The commands. Each one's flags are beside its code.

use clap::{Parser, Subcommand};

#[cfg(unix)]
use crate::check::Described;
#[cfg(unix)]
use crate::clean::CleanArguments;
use crate::gate::GateArguments;
#[cfg(unix)]
use crate::report::ReportArguments;
use crate::repro::{AttachmentArguments, InitArguments};
#[cfg(unix)]
use crate::scenario_arguments::{RunArguments, Scenarios};
#[cfg(unix)]
use crate::standalone::{ExecArguments, ServeArguments};

/// End-to-end tests of coding agents and GitHub bots, against a strict local GitHub
#[derive(Debug, Parser)]
#[command(name = "soundstage", version, max_term_width = 110)]
#[cfg_attr(not(unix), command(after_help = "The commands for scenarios need WSL."))]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Run scenarios
    #[cfg(unix)]
    Run(RunArguments),
    /// Validate scenarios without running them
    #[cfg(unix)]
    Check(Scenarios),
    /// Run one command beside a fresh local GitHub, and pass its exit code on
    #[cfg(unix)]
    Exec(ExecArguments),
    /// Keep a local GitHub running on loopback
    #[cfg(unix)]
    Serve(ServeArguments),
    /// Prove that a fix's test is red before the fix and green after it
    Gate(Box<GateArguments>),
    /// Download or read a reporter's archive, and unpack it as untrusted
    Attachment(AttachmentArguments),
    /// Merge earlier results and render them again, failing if a shard or a case is missing
    #[cfg(unix)]
    Report(ReportArguments),
    /// Remove what killed or kept runs have left, here and in a scratch repository
    #[cfg(unix)]
    Clean(CleanArguments),
    /// Add a template's files to this repository, without replacing any
    Init(InitArguments),
    /// Print the JSON Schema of a scenario file or of a scorecard
    #[cfg(unix)]
    Schema {
        /// Which file it describes
        #[arg(value_name = "FILE", default_value = "scenario")]
        of: Described,
    },
    #[cfg(not(unix))]
    #[command(external_subcommand)]
    Other(Vec<String>),
}
