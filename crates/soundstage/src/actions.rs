//! What a command leaves for GitHub Actions, when it runs there.

use std::env;
use std::fs::File;
use std::io::Write;

use crate::exit::{complain, say};

/// Prints the workflow commands, and adds to the job summary.
pub(crate) fn publish(annotations: impl FnOnce() -> Vec<String>, summary: impl FnOnce() -> String) {
    if env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
        annotations().iter().for_each(|line| say(line));
    }
    if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) {
        let file = File::options().append(true).create(true).open(path);
        if let Err(error) = file.and_then(|mut file| file.write_all(summary().as_bytes())) {
            complain(&format!("Cannot write the job summary: {error}"));
        }
    }
}
