//! `--json`.

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::{self, Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use soundstage_core::problem::Problem;
use tempfile::NamedTempFile;

use crate::decision::{Decision, Part};

const FORMAT: u32 = 1;

impl Decision {
    pub(super) fn json(&self) -> Value {
        let tests = self.parts.iter().flat_map(|part| {
            part.outcome().tests.iter().map(|test| {
                let (base, head) = (test.base_red.as_ref(), test.head_red.as_ref());
                json!({
                    "id": test.id,
                    "base": test.base,
                    "head": test.head,
                    "red": base.map(|red| red.kind),
                    "message": base.map(|red| &red.message),
                    "head_red": head.map(|red| red.kind),
                    "head_message": head.map(|red| &red.message),
                    "role": test.role,
                    "file": test.file,
                    "plan": part.plan(),
                })
            })
        });
        let comparisons = self.parts.iter().filter_map(|part| match part {
            Part::Judged(_) => None,
            Part::Compared { plan, comparison, evidence } => Some(json!({
                "plan": plan,
                "verdict": comparison.outcome.verdict,
                "reason": comparison.outcome.reason,
                "base": comparison.base,
                "head": comparison.head,
                "command": comparison.command,
                "runner": comparison.runner,
                "checkout_ms": comparison.checkout_time.as_millis(),
                "files": comparison.files,
                "evidence": evidence.to_string_lossy(),
            })),
        });
        json!({
            "format": FORMAT,
            "verdict": self.verdict,
            "reason": self.reason,
            "tests": tests.collect::<Value>(),
            "comparisons": comparisons.collect::<Value>(),
            "notes": self.notes,
        })
    }
}

/// The place for `--json`, known to be writable before any test runs.
#[derive(Debug)]
pub struct JsonFile(PathBuf);

impl JsonFile {
    /// Removes an earlier verdict from there, so that a run which ends without one cannot be read as that.
    pub fn claim(path: &Path) -> Result<Self, Problem> {
        let claim = || {
            if path.is_dir() {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if is_stream(path) {
                return Ok(Self(path.to_owned()));
            }
            let file = Self(fs::canonicalize(path).or_else(|_| path::absolute(path))?);
            file.draft()?;
            if is_verdict(&file.0) {
                fs::remove_file(&file.0)?;
            }
            Ok(file)
        };
        claim().map_err(unwritable(path))
    }

    /// Writes it whole, or not at all.
    pub fn write(&self, decision: &Decision) -> Result<(), Problem> {
        let text = format!("{:#}\n", decision.json());
        let write = || {
            if is_stream(&self.0) {
                return File::options().append(true).open(&self.0)?.write_all(text.as_bytes());
            }
            let mut draft = self.draft()?;
            draft.write_all(text.as_bytes())?;
            draft.persist(&self.0).map(drop).map_err(|failed| failed.error)
        };
        write().map_err(unwritable(&self.0))
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.0.parent().unwrap_or(&self.0);
        fs::create_dir_all(folder)?;
        // Made by hand, to get the permissions of any other new file.
        tempfile::Builder::new().prefix(".gate-").make_in(folder, |path| File::create_new(path))
    }
}

/// A pipe or a device must be written to, not replaced. `/dev/stdout` may lead to a plain file.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|stream| path.starts_with(stream))
        || path.metadata().is_ok_and(|found| !found.is_file())
}

fn is_verdict(path: &Path) -> bool {
    #[derive(Deserialize)]
    struct Earlier {
        format: u32,
        verdict: String,
    }
    let earlier = File::open(path).map(|file| serde_json::from_reader(BufReader::new(file)));
    matches!(earlier, Ok(Ok(Earlier { format: FORMAT, verdict })) if !verdict.is_empty())
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Problem {
    move |error| Problem::new(format!("cannot write --json to {}: {error}", path.display()))
}
