//! The command line: arguments in, exit code out.

mod arguments;
mod check;
mod exit;
mod run;
mod standalone;

use std::process::ExitCode;

use clap::Parser;

use crate::arguments::{Arguments, Command};
use crate::exit::Exit;

fn main() -> ExitCode {
    soundstage_runner::work_if_asked();
    let result = match Arguments::parse().command {
        Command::Run(arguments) => run::run(arguments),
        Command::Check(arguments) => check::check(&arguments),
        Command::Exec(arguments) => standalone::exec(arguments),
        Command::Serve(arguments) => standalone::serve(arguments),
        Command::Schema => check::schema(),
    };
    result.unwrap_or_else(|problems| Exit::refuse(&problems)).into()
}
