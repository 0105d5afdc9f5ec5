//! Holds a push's objects apart until they are known to be sound.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;

use super::program;

/// An object folder that can read the repository's. Dropping it discards what it holds.
pub(super) struct Quarantine {
    repository: PathBuf,
    folder: TempDir,
}

impl Quarantine {
    pub(super) fn new(repository: &Path) -> io::Result<Quarantine> {
        let folder = TempDir::with_prefix_in("incoming-", repository)?;
        fs::create_dir(folder.path().join("pack"))?;
        fs::create_dir(folder.path().join("info"))?;
        fs::write(folder.path().join("info/alternates"), "../objects\n")?;
        Ok(Quarantine { repository: repository.to_owned(), folder })
    }

    /// Where the request may be kept while it arrives.
    pub(super) fn spool(&self) -> PathBuf {
        self.folder.path().join("request")
    }

    /// Moves a pack into the repository, or gives git's complaint about it.
    ///
    /// `--strict` checks each object, and that everything it points at is in the pack or the repository. As the
    /// repository takes objects in no other way from outside, whatever it holds is connected.
    pub(super) fn admit(&self, mut pack: impl Read) -> io::Result<Result<(), String>> {
        let mut header = [0; 12];
        if pack.read_exact(&mut header).is_err() {
            return Ok(Err("fatal: early EOF\n".to_owned()));
        }
        if header == *b"PACK\0\0\0\x02\0\0\0\0" {
            return Ok(Ok(()));
        }
        let log = self.folder.path().join("errors");
        let mut child = program::git(&self.repository)
            .args(["index-pack", "--stdin", "--fix-thin", "--strict"])
            .env("GIT_OBJECT_DIRECTORY", self.folder.path())
            .stderr(Stdio::from(fs::File::create(&log)?))
            .spawn()
            .map_err(program::not_started)?;
        if let Some(mut input) = child.stdin.take() {
            // If this breaks off, git has failed or is about to, and says why.
            let _ = io::copy(&mut header.chain(pack), &mut input);
        }
        if !child.wait()?.success() {
            return Ok(Err(String::from_utf8_lossy(&fs::read(log)?).into_owned()));
        }
        let mut files =
            fs::read_dir(self.folder.path().join("pack"))?.collect::<io::Result<Vec<_>>>()?;
        // A reader that finds the index must find its pack.
        files.sort_by_key(|file| {
            file.path().extension().is_some_and(|extension| extension == "idx")
        });
        for file in files {
            fs::rename(file.path(), self.repository.join("objects/pack").join(file.file_name()))?;
        }
        Ok(Ok(()))
    }
}
