//! The files that a run leaves: its reports, and artifacts.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use globset::{GlobBuilder, GlobMatcher};
use soundstage_core::problem::Problem;
use walkdir::WalkDir;

/// How much of a log's end goes into a message.
const TAIL: u64 = 2000;

/// A file, a folder or a glob.
#[derive(Debug)]
pub(super) struct Pattern {
    /// The part before the first wildcard.
    start: PathBuf,
    rest: Option<GlobMatcher>,
    depth: usize,
}

impl Pattern {
    pub(super) fn new(flag: &str, text: &str) -> Result<Self, Problem> {
        let text = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
        let Some(wildcard) = text.find(['*', '?', '[', '{']) else {
            return Ok(Self { start: text.into(), rest: None, depth: usize::MAX });
        };
        let (start, rest) = text.split_at(text[..wildcard].rfind('/').map_or(0, |at| at + 1));
        let glob = GlobBuilder::new(rest).literal_separator(true).build();
        let glob = glob.map_err(|error| Problem::new(format!("{flag}: {error}")))?;
        let depth = if rest.contains("**") { usize::MAX } else { rest.split('/').count() };
        Ok(Self { start: start.into(), rest: Some(glob.compile_matcher()), depth })
    }

    /// The files that it names, seen from `folder`.
    pub(super) fn files(&self, folder: &Path) -> Vec<PathBuf> {
        let start = folder.join(&self.start);
        let is_wanted = |path: &Path| match (&self.rest, path.strip_prefix(&start)) {
            (Some(glob), Ok(inner)) => glob.is_match(inner),
            _ => true,
        };
        WalkDir::new(&start)
            .max_depth(self.depth)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| entry.file_name() != ".git")
            .flatten()
            .filter(|entry| entry.file_type().is_file() && is_wanted(entry.path()))
            .map(walkdir::DirEntry::into_path)
            .collect()
    }

    /// As [`Self::files`], but of a whole folder only what may be a report.
    pub(super) fn reports(&self, folder: &Path) -> Vec<PathBuf> {
        let mut files = self.files(folder);
        if self.rest.is_none() && folder.join(&self.start).is_dir() {
            let is_report = |end: &std::ffi::OsStr| end == "xml" || end == "json" || end == "tap";
            files.retain(|file| file.extension().is_some_and(is_report));
        }
        files
    }
}

/// Files that were there before a run, with their times.
#[derive(Debug, Default)]
pub(super) struct Stale(Vec<(PathBuf, Option<SystemTime>)>);

impl Stale {
    pub(super) fn note(files: Vec<PathBuf>) -> Self {
        Self(files.into_iter().map(|file| (file.clone(), modified(&file))).collect())
    }

    /// Removes those that lie in `root`. The others are not the gate's to remove, and are noted.
    pub(super) fn clear(mut files: Vec<PathBuf>, root: &Path) -> Self {
        files.retain(|file| {
            let is_ours = dunce::canonicalize(file).is_ok_and(|file| file.starts_with(root));
            !(is_ours && fs::remove_file(file).is_ok())
        });
        Self::note(files)
    }

    /// Those of `files` that were written since.
    pub(super) fn fresh(&self, mut files: Vec<PathBuf>) -> Vec<PathBuf> {
        files.retain(|file| !self.0.contains(&(file.clone(), modified(file))));
        files
    }
}

fn modified(file: &Path) -> Option<SystemTime> {
    fs::metadata(file).and_then(|metadata| metadata.modified()).ok()
}

/// Copies files into `evidence`, under their paths from `folder`.
pub(super) fn keep(files: &[PathBuf], folder: &Path, evidence: &Path) -> io::Result<()> {
    for file in files {
        let parts = file.strip_prefix(folder).unwrap_or(file).components();
        let inner: PathBuf = parts.filter(|part| matches!(part, Component::Normal(_))).collect();
        let copy = evidence.join(inner);
        fs::create_dir_all(copy.parent().unwrap_or(evidence))?;
        fs::copy(file, copy)?;
    }
    Ok(())
}

/// The last lines of a log.
pub(super) fn tail(log: &Path) -> String {
    let read = || {
        let mut file = fs::File::open(log)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL)))?;
        let mut bytes = Vec::new();
        file.take(TAIL).read_to_end(&mut bytes).map(|_| bytes)
    };
    String::from_utf8_lossy(&read().unwrap_or_default()).trim().to_owned()
}
