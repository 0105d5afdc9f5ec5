//! A hidden folder that takes an archive's entries. They move into place only once all have been accepted.
//!
//! Only plain files and folders are ever made in it, so no path can lead out of it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use soundstage_core::escape::one_line;
use soundstage_core::problem::Problem;
use soundstage_core::text::shorten;
use tempfile::TempDir;

use super::archive::{Limits, damaged, too_large};

const DEEPEST: usize = 100;

/// What came out of an archive.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Unpacked {
    /// How many files were written.
    pub files: usize,
    /// Their size together.
    pub bytes: u64,
    /// How many links were left out.
    pub links: usize,
    /// Whether a `.git` was left out. git would run what its hooks and its configuration name.
    pub git: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Kind {
    /// With the size that the archive claims.
    File(u64),
    Folder,
    Link,
    /// A device or a pipe.
    Special,
}

pub(super) struct Staging<'a> {
    /// Declared before `made`, so that it is removed first.
    folder: TempDir,
    made: Made,
    into: &'a Path,
    limits: Limits,
    stop: &'a AtomicBool,
    entries: usize,
    folders: usize,
    unpacked: Unpacked,
}

/// Folders that were made to hold the result, innermost first. Each goes again if it stays empty.
struct Made(Vec<PathBuf>);

impl Drop for Made {
    fn drop(&mut self) {
        self.0.iter().for_each(|folder| drop(fs::remove_dir(folder)));
    }
}

impl<'a> Staging<'a> {
    pub(super) fn new(
        into: &'a Path,
        limits: Limits,
        stop: &'a AtomicBool,
    ) -> Result<Self, Problem> {
        let missing = into.ancestors().take_while(|folder| folder.symlink_metadata().is_err());
        let made = Made(missing.map(Path::to_owned).collect());
        let folder = fs::create_dir_all(into)
            .and_then(|()| tempfile::Builder::new().prefix(".unpacking-").tempdir_in(into))
            .map_err(unwritable(into))?;
        let unpacked = Unpacked::default();
        Ok(Self { folder, made, into, limits, stop, entries: 0, folders: 0, unpacked })
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        kind: Kind,
        data: &mut dyn Read,
    ) -> Result<(), Problem> {
        self.entries += 1;
        self.check_count()?;
        let parts = parts(name).map_err(|why| refusal(name, why))?;
        let (folders, size) = match (kind, parts.split_last()) {
            (Kind::Link, _) if self.limits.skip_links => {
                self.unpacked.links += 1;
                return Ok(());
            }
            (Kind::Link, _) => {
                return Err(refusal(name, "is a link").hint("--skip-links unpacks the rest"));
            }
            (Kind::Special, _) => return Err(refusal(name, "is neither a file nor a folder")),
            _ if parts.iter().any(|part| is_git(part)) => {
                self.unpacked.git = true;
                return Ok(());
            }
            (Kind::Folder, _) => (&parts[..], None),
            (Kind::File(size), Some((_, folders))) => (folders, Some(size)),
            (Kind::File(_), None) => return Err(refusal(name, "is a file without a name")),
        };
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AlreadyExists => refusal(name, "is there twice"),
            _ => refusal(name, &format!("cannot be written: {error}")),
        };
        let mut path = self.folder.path().to_owned();
        for folder in folders {
            path.push(folder);
            if !path.is_dir() {
                self.folders += 1;
                self.check_count()?;
                fs::create_dir(&path).map_err(failed)?;
            }
        }
        if let (Some(size), Some(last)) = (size, parts.last()) {
            self.unpacked.files += 1;
            self.check_count()?;
            let file = File::create_new(path.join(last)).map_err(failed)?;
            if self.copy(data, file)? != size {
                return Err(damaged(format!("`{}` is not whole", quoted(name))));
            }
        }
        Ok(())
    }

    fn check_count(&self) -> Result<(), Problem> {
        if self.entries.max(self.unpacked.files + self.folders) > self.limits.files {
            let title =
                format!("the archive holds more than {} files and folders", self.limits.files);
            return Err(Problem::new(title).hint(
                "ask the reporter to leave out dependencies and build output, or raise --max-files",
            ));
        }
        Ok(())
    }

    /// Counts the bytes as they come, because the sizes in an archive may be lies.
    fn copy(&mut self, data: &mut dyn Read, mut file: File) -> Result<u64, Problem> {
        let before = self.unpacked.bytes;
        let mut buffer = [0; 32 * 1024];
        while !self.stop.load(Ordering::SeqCst) {
            let read = data.read(&mut buffer).map_err(damaged)?;
            if read == 0 {
                return Ok(self.unpacked.bytes - before);
            }
            self.unpacked.bytes += read as u64;
            if self.unpacked.bytes > self.limits.bytes {
                return Err(too_large(self.limits.bytes));
            }
            file.write_all(&buffer[..read]).map_err(unwritable(self.into))?;
        }
        Err(Problem::new("interrupted"))
    }

    pub(super) fn finish(self) -> Result<Unpacked, Problem> {
        if self.unpacked.files == 0 {
            return Err(Problem::new("the archive holds no files"));
        }
        let names: Vec<_> = fs::read_dir(self.folder.path())
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
            .map_err(unwritable(self.into))?;
        let mut places = names.iter().map(|name| self.into.join(name));
        if let Some(taken) = places.find(|place| place.symlink_metadata().is_ok()) {
            return Err(Problem::new(format!("{} already exists", taken.display()))
                .hint("nothing is ever replaced; name a new folder with --into"));
        }
        for name in names {
            fs::rename(self.folder.path().join(&name), self.into.join(&name))
                .map_err(unwritable(self.into))?;
        }
        drop((self.folder, self.made));
        Ok(self.unpacked)
    }
}

/// The folders and the file that a name stands for. Some Windows programs write `\` between them.
fn parts(name: &str) -> Result<Vec<&str>, &'static str> {
    let parts: Vec<&str> =
        name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let has_drive = matches!(name.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    if name.starts_with(['/', '\\']) || has_drive || parts.contains(&"..") {
        Err("would land outside the folder")
    } else if name.contains(char::is_control) {
        Err("has a control character in its name")
    } else if parts.len() > DEEPEST {
        Err("is nested too deeply")
    } else if cfg!(windows) && parts.iter().any(|part| is_special_on_windows(part)) {
        Err("has a name that means something else on Windows")
    } else {
        Ok(parts)
    }
}

/// A drive, a stream, a device, or a name that Windows would trim.
fn is_special_on_windows(part: &str) -> bool {
    let stem = part.split('.').next().unwrap_or(part).trim_end().to_lowercase();
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    part.contains(':')
        || part.ends_with(['.', ' '])
        || matches!(&*stem, "con" | "prn" | "aux" | "nul" | "conin$" | "conout$")
        || port.is_some_and(|port| port.chars().count() == 1 && port.starts_with(char::is_numeric))
}

/// Also by its short name on Windows, and in any case.
fn is_git(part: &str) -> bool {
    part.eq_ignore_ascii_case(".git") || part.eq_ignore_ascii_case("git~1")
}

fn quoted(name: &str) -> String {
    one_line(&shorten(name, 200))
}

fn refusal(name: &str, why: &str) -> Problem {
    Problem::new(format!("the archive is refused: `{}` {why}", quoted(name)))
}

fn unwritable(into: &Path) -> impl Fn(io::Error) -> Problem {
    move |error| Problem::new(format!("cannot write to {}: {error}", into.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_the_names_that_windows_treats_apart() {
        for name in ["NUL", "com1.txt", "a:b", "d:", "trailing.", ".. "] {
            assert!(is_special_on_windows(name), "{name}");
        }
        for name in ["null.rs", "com10", "console.log", ".gitignore"] {
            assert!(!is_special_on_windows(name), "{name}");
        }
    }
}
