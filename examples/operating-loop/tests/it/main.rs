//! The example's tests. With `FLAW` set, this program is a faulty bot instead, which those tests have Soundstage start.

mod faulty;
mod runtime;
mod scenarios;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    if let Ok(flaw) = std::env::var(faulty::VARIABLE) {
        eprintln!("{:?}", faulty::run(&flaw));
        return ExitCode::FAILURE;
    }
    let trials = scenarios::trials().into_iter().chain(runtime::trials()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
