//! The reasons not to start a case.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use soundstage_agents::{DESKTOP_OPT_IN, Desktop};
use soundstage_core::event::{Outcome, Status};
use soundstage_core::failure::Failure;
use soundstage_process::{Isolation, which};
use soundstage_scenario::Case;

use crate::load::driver_of;

/// Whether the case's agent works in the user's own window.
pub(super) fn is_on_desktop(case: &Case) -> bool {
    driver_of(case).is_some_and(|driver| driver.on_desktop)
}

/// Whether the case will use the user's own window, which it can reach only with proxy isolation.
pub fn runs_on_desktop(case: &Case) -> bool {
    is_on_desktop(case) && excuse(case, Isolation::Proxy).is_none()
}

/// The caller's environment, if the case is on the desktop and its workspace holds nothing that the run needs.
pub(super) fn desktop_env(
    case: &Case,
    out: &Path,
) -> Result<Option<Vec<(OsString, OsString)>>, Failure> {
    if !is_on_desktop(case) {
        return Ok(None);
    }
    let caller_env: Vec<_> = env::vars_os().collect();
    let folders = [
        ("the scenario", case.folder.as_path()),
        ("the current folder", Path::new(".")),
        ("the output folder", out),
    ];
    Desktop::spare(&caller_env, &folders)?;
    Ok(Some(caller_env))
}

/// The outcome of a case that does not apply, or that needs what this machine lacks.
pub(super) fn excuse(case: &Case, isolation: Isolation) -> Option<Outcome> {
    if let Some(reason) = &case.na {
        return Some(Outcome::new(Status::Na, Some(reason.clone())));
    }
    let requires = &case.requires;
    let path = env::var_os("PATH").unwrap_or_default();
    let systems = requires
        .os
        .iter()
        .filter(|systems| !systems.iter().any(|system| system == env::consts::OS))
        .map(|systems| {
            format!("it needs {}, and this is {}", systems.join(" or "), env::consts::OS)
        });
    let commands = requires
        .commands
        .iter()
        .filter(|command| which(command, &path).is_none())
        .map(|command| format!("the command `{command}` is not on PATH"));
    let variables = requires
        .env
        .iter()
        .filter(|name| env::var_os(name).is_none_or(|value| value.is_empty()))
        .map(|name| format!("the variable {name} is not set"));
    let tmp = (case.private_tmp && isolation != Isolation::Namespace)
        .then(|| format!("`private_tmp` needs namespace isolation, and this run has {isolation}"));
    let mut unmet: Vec<String> = systems.chain(commands).chain(variables).chain(tmp).collect();
    let is_off = |value: String| !value.is_empty() && !Desktop::is_allowed_by(&value);
    if is_on_desktop(case) && env::var(DESKTOP_OPT_IN).is_ok_and(is_off) {
        unmet.push(format!("the variable {DESKTOP_OPT_IN} turns the driver off"));
    }
    if unmet.is_empty() && isolation == Isolation::Namespace && is_on_desktop(case) {
        unmet.push("namespace isolation has no way to your desktop".to_owned());
    }
    (!unmet.is_empty()).then(|| Outcome::new(Status::Skip, Some(unmet.join("; "))))
}
