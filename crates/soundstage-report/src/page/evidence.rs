//! Reads an attempt's timeline and ending. The folder may have come from anywhere, so nothing in it is trusted.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const TIMELINE: &str = "timeline.jsonl";
const ENDING: &str = "ending.json";

/// How many bytes of one file are read.
const FILE_LIMIT: u64 = 16_000_000;

/// The files of one attempt that the page shows.
pub(super) struct Evidence {
    timeline: Option<PathBuf>,
    ending: Option<PathBuf>,
}

impl Evidence {
    /// Finds only plain files that are within `root` once every link is followed.
    pub(super) fn find(root: &Path, folder: Option<&str>) -> Self {
        let within = |name: &str| {
            let root = root.canonicalize().ok()?;
            let path = root.join(folder?).join(name).canonicalize().ok()?;
            (path.starts_with(&root) && path.is_file()).then_some(path)
        };
        Self { timeline: within(TIMELINE), ending: within(ENDING) }
    }

    /// How many bytes `details` would read.
    pub(super) fn size(&self) -> u64 {
        let files = self.timeline.iter().chain(&self.ending);
        files.filter_map(|path| path.metadata().ok()).map(|found| found.len().min(FILE_LIMIT)).sum()
    }

    /// The attempt with its timeline and ending, and a note for each file that is damaged or too long.
    pub(super) fn details(&self, attempt: &Value) -> Value {
        let mut notes = Vec::new();
        let mut events = Vec::new();
        if let Some(Err(error)) = self.timeline.as_ref().map(|path| read_events(path, &mut events))
        {
            notes.push(format!("{TIMELINE} could not be read in full: {error}"));
        }
        let ending = self.ending.as_deref().map(read_ending).transpose().unwrap_or_else(|error| {
            notes.push(format!("{ENDING} could not be read: {error}"));
            None
        });
        json!({"attempt": attempt, "events": events, "ending": ending, "notes": notes})
    }
}

/// Keeps the events that come before a fault.
fn read_events(path: &Path, events: &mut Vec<Value>) -> io::Result<()> {
    let (bytes, whole) = read(path)?;
    let parsed = serde_json::Deserializer::from_slice(&bytes)
        .into_iter()
        .try_for_each(|event| event.map(|event| events.push(event)));
    whole.and(parsed.map_err(io::Error::from))
}

fn read_ending(path: &Path) -> io::Result<Value> {
    let (bytes, whole) = read(path)?;
    whole?;
    Ok(serde_json::from_slice(&bytes)?)
}

/// The start of a file, and whether that is all of it.
fn read(path: &Path) -> io::Result<(Vec<u8>, io::Result<()>)> {
    let mut bytes = Vec::new();
    let whole = match File::open(path)?.take(FILE_LIMIT + 1).read_to_end(&mut bytes)? as u64 {
        0..=FILE_LIMIT => Ok(()),
        _ => Err(io::Error::other(format!("it is over {} MB", FILE_LIMIT / 1_000_000))),
    };
    Ok((bytes, whole))
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn nothing_outside_the_output_folder_is_read() {
        let scratch = tempfile::tempdir().unwrap();
        let (root, outside) = (scratch.path().join("out"), scratch.path().join("private"));
        for folder in [&root.join("own"), &outside] {
            fs::create_dir_all(folder).unwrap();
            fs::write(folder.join(ENDING), "1").unwrap();
        }
        symlink(&outside, root.join("folder")).unwrap();
        symlink(outside.join(ENDING), root.join(ENDING)).unwrap();
        let ending = |at| Evidence::find(&root, Some(at)).details(&Value::Null)["ending"].clone();
        assert_eq!(ending("own"), 1);
        for folder in ["../private", outside.to_str().unwrap(), "folder", "."] {
            assert_eq!(ending(folder), Value::Null, "{folder}");
        }
    }

    #[test]
    fn a_damaged_file_is_told_of_and_its_good_start_is_kept() {
        let root = tempfile::tempdir().unwrap();
        fs::write(root.path().join(TIMELINE), "{\"title\": \"a\"}\n{\"tit").unwrap();
        File::create(root.path().join(ENDING)).unwrap().set_len(FILE_LIMIT + 1).unwrap();
        let details = Evidence::find(root.path(), Some(".")).details(&Value::Null);
        assert_eq!(details["events"], json!([{"title": "a"}]));
        assert!(details["notes"][0].as_str().unwrap().contains("line 2"), "{details}");
        assert_eq!(details["notes"][1], "ending.json could not be read: it is over 16 MB");
    }
}
