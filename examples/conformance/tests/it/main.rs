//! The example's tests. With `FLAW` set, this program is a faulty server instead, which those tests have Soundstage start.

mod faulty;
mod suite;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    match std::env::var(faulty::VARIABLE) {
        Ok(flaw) => faulty::run(&flaw),
        Err(_) => libtest_mimic::run(&Arguments::from_args(), suite::trials()).exit_code(),
    }
}
