//! The commands. Each one's flags are beside its code.

use clap::{Parser, Subcommand};
use clap_complete::Shell;

#[cfg(unix)]
use crate::check::Described;
#[cfg(unix)]
use crate::clean::CleanArguments;
#[cfg(unix)]
use crate::doctor::DoctorArguments;
use crate::examples;
use crate::gate::GateArguments;
use crate::init::InitArguments;
#[cfg(unix)]
use crate::report::ReportArguments;
use crate::repro::AttachmentArguments;
#[cfg(unix)]
use crate::scenario_arguments::{RunArguments, Scenarios};
#[cfg(unix)]
use crate::standalone::{ExecArguments, ServeArguments};

/// End-to-end tests of coding agents and GitHub bots, against a strict local GitHub
#[derive(Debug, Parser)]
#[command(name = "soundstage", version, max_term_width = 110, after_help = examples::OVERVIEW)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Run scenarios
    #[cfg(unix)]
    #[command(after_help = examples::RUN)]
    Run(Box<RunArguments>),
    /// Validate scenarios without running them
    #[cfg(unix)]
    #[command(after_help = examples::CHECK)]
    Check(Scenarios),
    /// Run one command beside a fresh local GitHub, and pass its exit code on
    #[cfg(unix)]
    #[command(after_help = examples::EXEC)]
    Exec(ExecArguments),
    /// Keep a local GitHub running on loopback
    #[cfg(unix)]
    #[command(after_help = examples::SERVE)]
    Serve(ServeArguments),
    /// Prove that a fix's test is red before the fix and green after it
    Gate(Box<GateArguments>),
    /// Download or read a reporter's archive, and unpack it as untrusted
    #[command(after_help = examples::ATTACHMENT)]
    Attachment(AttachmentArguments),
    /// Merge earlier results and render them again, failing if a shard or a case is missing
    #[cfg(unix)]
    #[command(after_help = examples::REPORT)]
    Report(ReportArguments),
    /// Remove what killed or kept runs have left, here and in a scratch repository
    #[cfg(unix)]
    #[command(after_help = examples::CLEAN)]
    Clean(CleanArguments),
    /// Write a first scenario, or a template's files, without replacing any
    #[command(after_help = examples::INIT)]
    Init(InitArguments),
    /// Say which programs, agents and isolation modes are available, and how to get the rest
    #[cfg(unix)]
    #[command(after_help = examples::DOCTOR)]
    Doctor(DoctorArguments),
    /// Print the JSON Schema of a scenario file or of a scorecard
    #[cfg(unix)]
    #[command(after_help = examples::SCHEMA)]
    Schema {
        /// Which file it describes
        #[arg(value_name = "FILE", default_value = "scenario")]
        of: Described,
    },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = examples::COMPLETIONS)]
    Completions {
        /// The shell that will load it
        shell: Shell,
    },
    #[cfg(not(unix))]
    #[command(external_subcommand)]
    Other(Vec<String>),
}
