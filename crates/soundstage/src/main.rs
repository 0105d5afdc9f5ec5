//! The command line: arguments in, exit code out.

mod actions;
mod arguments;
#[cfg(unix)]
mod check;
#[cfg(unix)]
mod clean;
mod completions;
#[cfg(unix)]
mod doctor;
mod examples;
mod exit;
mod gate;
mod init;
mod interruption;
#[cfg(unix)]
mod report;
mod repro;
#[cfg(unix)]
mod rerun;
#[cfg(unix)]
mod run;
#[cfg(unix)]
mod scenario_arguments;
#[cfg(unix)]
mod standalone;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::exit::Exit;

fn main() -> ExitCode {
    #[cfg(unix)]
    soundstage_runner::work_if_asked();
    let result = match Arguments::parse().command {
        #[cfg(unix)]
        Command::Run(arguments) => run::run(*arguments),
        #[cfg(unix)]
        Command::Check(arguments) => check::check(&arguments),
        #[cfg(unix)]
        Command::Exec(arguments) => standalone::exec(arguments),
        #[cfg(unix)]
        Command::Serve(arguments) => standalone::serve(arguments),
        #[cfg(unix)]
        Command::Clean(arguments) => clean::clean(&arguments),
        Command::Gate(arguments) => gate::gate(*arguments).map_err(|problem| vec![problem]),
        Command::Attachment(arguments) => {
            repro::attachment(&arguments).map_err(|problem| vec![problem])
        }
        Command::Init(arguments) => init::init(&arguments).map_err(|problem| vec![problem]),
        #[cfg(unix)]
        Command::Doctor(arguments) => Ok(doctor::doctor(&arguments)),
        Command::Completions { shell } => Ok(completions::completions(shell)),
        #[cfg(unix)]
        Command::Report(arguments) => report::report(&arguments),
        #[cfg(unix)]
        Command::Schema { of } => check::schema(of),
        #[cfg(not(unix))]
        Command::Other(words) => Err(vec![
            soundstage_core::problem::Problem::new(format!(
                "`{}` is not a command on Windows, which has `gate`, `attachment`, `init` and `completions`",
                words.first().map_or("", String::as_str)
            ))
            .hint("use WSL for the others"),
        ]),
    };
    result.unwrap_or_else(|problems| Exit::refuse(&problems)).into()
}
