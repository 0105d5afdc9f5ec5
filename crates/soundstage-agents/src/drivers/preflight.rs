//! Checks that an agent's program starts, once a run.

use std::ffi::OsString;
use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use soundstage_core::failure::Failure;
use soundstage_process::{Command, Exit, Limit, Stop, tail, which};

use super::launch::environment;
use super::program::Program;
use crate::agent::{interrupted, variable};
use crate::{Setup, files};

/// A blocking wait for the lock could not be called off.
const RETRY: Duration = Duration::from_millis(25);

/// Where a known agent is, and its version. `cache` is its own.
pub(super) async fn installed(
    program: &dyn Program,
    setup: &Setup,
    cache: &Path,
    limit: &Limit,
) -> Result<(PathBuf, String), Failure> {
    let file = locate(program.name(), program.install(), &setup.env)?;
    let command = Command {
        program: file.clone().into(),
        args: vec!["--version".into()],
        env: environment(&setup.env, program.env(cache)),
        cwd: setup.folder.clone(),
        stdout: setup.folder.join("version.stdout"),
        stderr: setup.folder.join("version.stderr"),
    };
    let line = version(&command, cache, program.install(), limit).await?;
    Ok((file, version_in(&line).to_owned()))
}

/// Finds a program on the PATH of `env`. `install` is the command that installs it.
pub(super) fn locate(
    name: &str,
    install: &str,
    env: &[(OsString, OsString)],
) -> Result<PathBuf, Failure> {
    which(name, variable(env, "PATH")).ok_or_else(|| {
        Failure::setup(format!("`{name}` is not on PATH: install it with `{install}`"))
    })
}

/// The first line that `command` prints, which asks a program for its version.
///
/// Cases take turns, because a program's first start may unpack it into the `cache` that they
/// share. The first leaves the answer there for the rest.
pub(super) async fn version(
    command: &Command,
    cache: &Path,
    install: &str,
    limit: &Limit,
) -> Result<String, Failure> {
    let mut hasher = DefaultHasher::new();
    command.program.hash(&mut hasher);
    let record = files::make_folder(cache)?.join(format!("version-{:016x}", hasher.finish()));
    let name = command.program.to_string_lossy();
    let stopped = |stop| match stop {
        Stop::Cancelled => interrupted(),
        Stop::TimedOut => Failure::setup(format!("timed out waiting for `{name} --version`")),
    };
    let _lock = tokio::select! {
        lock = lock(cache) => lock?,
        stop = limit.reached() => return Err(stopped(stop)),
    };
    let known = files::output(&record);
    if !known.is_empty() {
        return Ok(known);
    }
    let broken = |why: &str| Failure::setup(format!("{why}: install it again with `{install}`"));
    let exit = command.run(limit).await.map_err(|error| broken(&error.to_string()))?;
    let stdout = files::output(&command.stdout);
    match (exit, stdout.trim().lines().next()) {
        (Exit::Stopped(stop), _) => Err(stopped(stop)),
        (Exit::Code(0), Some(line)) => files::write(&record, line).map(|()| line.to_owned()),
        _ => Err(broken(&format!("`{name} --version` {exit} and gave no version"))
            .seen(&(tail(&command.stderr, 20) + "\n" + &stdout))),
    }
}

/// The number in a line such as `GitHub Copilot CLI 1.0.102.`, or else the line.
pub(super) fn version_in(line: &str) -> &str {
    let number =
        line.split_whitespace().find(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    number.map_or(line, |number| number.trim_end_matches('.'))
}

pub(super) async fn lock(cache: &Path) -> Result<File, Failure> {
    let path = cache.join("lock");
    let cannot = |error| files::cannot("lock", &path, &error);
    let file = File::create(&path).map_err(cannot)?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(RETRY).await,
            Err(TryLockError::Error(error)) => return Err(cannot(error)),
        }
    }
}
