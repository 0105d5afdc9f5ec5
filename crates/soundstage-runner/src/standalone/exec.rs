//! `soundstage exec`: one command beside a fresh local GitHub.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Write};
use std::process::Command;

use soundstage_core::problem::Problem;
use soundstage_github::harness::HOSTS;
use soundstage_process::{Foreground, Isolation, enter_attached};

use super::relay;
use super::setup::{Standalone, cannot};

/// Runs the command and returns its exit code. Call it before any thread is started.
///
/// With `control` the command also gets the control API's token.
pub fn exec(
    setup: Standalone,
    isolation: Isolation,
    control: bool,
    program: &OsStr,
    args: &[OsString],
) -> Result<u8, Vec<Problem>> {
    let prepared = setup.prepare()?;
    let folder = prepared.scratch.path();
    let needs_way_out = isolation == Isolation::Namespace && prepared.allows_hosts();
    let dial = needs_way_out
        .then(|| relay::start(folder))
        .transpose()
        .map_err(cannot("reach outside hosts"))?;
    let entered = enter_attached(isolation, HOSTS, folder).map_err(|error| {
        vec![
            Problem::new(format!("{isolation} isolation is not available here: {error}"))
                .hint("use --isolation proxy"),
        ]
    })?;
    let foreground = Foreground::catch().map_err(cannot("listen for signals"))?;
    let started = prepared.start(0, entered.https, dial)?;

    let mut command = Command::new(program);
    command.args(args);
    let control_env = started.github.control_env().map_err(cannot("make the control token"))?;
    let control_env = control_env
        .into_iter()
        .map(|(name, value)| (name, if control { value } else { String::new() }));
    for (name, value) in started.env.iter().cloned().chain(control_env) {
        if value.is_empty() {
            command.env_remove(name)
        } else {
            command.env(name, value)
        };
    }
    // The codes of a command that could not be run are the shell's.
    let code = foreground.run(&mut command).map_or_else(
        |error| {
            drop(writeln!(io::stderr(), "error: cannot run `{}`: {error}", program.display()));
            if error.kind() == ErrorKind::NotFound { 127 } else { 126 }
        },
        |exit| exit.code() as u8,
    );
    let complete = started.finish();
    Ok(if code == 0 && !complete { 3 } else { code })
}
