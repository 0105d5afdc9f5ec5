//! `soundstage serve`: a local GitHub that runs until it is told to stop.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;

use soundstage_core::escape::shell_word;
use soundstage_core::problem::Problem;

use super::setup::{Standalone, cannot};
use crate::signals::Endings;

/// A line that only our own env file has.
const MARK: &str = "export SOUNDSTAGE_CONTROL_URL=";

/// Serves on loopback until a signal comes, and returns the signal's number. Port 0 is any free one.
pub fn serve(setup: Standalone, port: u16, env_file: Option<&Path>) -> Result<u8, Vec<Problem>> {
    if let Some(file) = env_file.filter(|file| !may_replace(file)) {
        let problem =
            Problem::new(format!("{} is in the way, and no server left it there", file.display()));
        return Err(vec![problem.hint("move it, or name another file with --env-file")]);
    }
    if let Some(file) = env_file.filter(|file| is_held(file)) {
        let problem = Problem::new(format!("another server is using {}", file.display()));
        return Err(vec![problem.hint("stop it, or name another file with --env-file")]);
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(cannot("start"))?;
    let mut endings =
        runtime.block_on(async { Endings::listen() }).map_err(cannot("listen for signals"))?;
    let started = setup.prepare()?.start(port, None, None)?;

    let control = started.github.control_env().map_err(cannot("make the control token"))?;
    let export =
        |(name, value): &(String, String)| format!("export {name}={}\n", shell_word(value));
    let exports: String = started.env.iter().chain(&control).map(export).collect();
    let write =
        |file| write_whole(file, &exports).map_err(cannot(format!("write {}", file.display())));
    let _held = env_file.map(write).transpose()?;
    // The address comes last, so whoever has read it has everything.
    let shown = if env_file.is_none() { exports.as_str() } else { "" };
    drop(writeln!(io::stdout(), "{shown}# Listening on {}", started.github.url()));

    let signal = runtime.block_on(endings.next());
    if let Some(file) =
        env_file.filter(|file| fs::read_to_string(file).is_ok_and(|text| text == exports))
    {
        drop(fs::remove_file(file));
    }
    started.finish();
    Ok(signal.number)
}

fn may_replace(file: &Path) -> bool {
    let is_ours = |text: String| text.trim().is_empty() || text.contains(MARK);
    file.symlink_metadata()
        .map_or(true, |found| found.is_file() && fs::read_to_string(file).is_ok_and(is_ours))
}

fn is_held(file: &Path) -> bool {
    File::open(file).is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}

/// Readers wait for the file to appear, so it appears whole. It holds tokens, so only its owner may read it.
/// It stays locked for as long as the result is kept.
fn write_whole(file: &Path, text: &str) -> io::Result<File> {
    let file = std::path::absolute(file)?;
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(&file))
        .map_err(|error| error.kind())?;
    // A file system without locks only loses the guard against a second server.
    drop(draft.as_file().try_lock());
    draft.write_all(text.as_bytes())?;
    draft.persist(file).map_err(Into::into)
}
