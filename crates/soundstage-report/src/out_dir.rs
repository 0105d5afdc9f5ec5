//! The output folder. It may hold other people's files, so a ledger lists ours, and only those are ever replaced.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};

use soundstage_core::problem::Problem;

use crate::results::ENVIRONMENT;
use crate::scorecard::FILE as SCORECARD;

const LEDGER: &str = ".soundstage-files";
const MEMO: &str = ".soundstage-versions";
const EVIDENCE: &str = "evidence";

/// The folder that `--out` names, held against other runs.
#[derive(Debug)]
pub struct OutDir {
    root: PathBuf,
    ledger: File,
    /// The files of an earlier run that are still there. With none, all that is there is taken for that run's.
    earlier: Option<Vec<PathBuf>>,
    memo: String,
}

impl OutDir {
    /// Makes the folder and removes an earlier run's files from it. If another run holds it, calls `waiting` and waits.
    ///
    /// With `in_place`, the earlier run's files stay.
    pub fn open(root: &Path, in_place: bool, waiting: impl FnOnce()) -> Result<Self, Problem> {
        let unusable = |error: io::Error| {
            Problem::new(format!("cannot write results to {}: {error}", root.display()))
                .hint("name another folder with --out")
        };
        fs::create_dir_all(root).map_err(unusable)?;
        let mut ledger = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(root.join(LEDGER))
            .map_err(unusable)?;
        // A file system without locks is still a good place for results.
        if let Err(TryLockError::WouldBlock) = ledger.try_lock() {
            waiting();
            ledger.lock().map_err(unusable)?;
        }
        let mut listed = String::new();
        ledger.read_to_string(&mut listed).map_err(unusable)?;
        let ours: Vec<&Path> = listed.lines().map(Path::new).collect();
        let memo = fs::read_to_string(root.join(MEMO)).unwrap_or_default();
        if in_place {
            // An uploaded artifact loses its hidden files, and with them the ledger.
            let earlier = Some(ours.into_iter().map(Path::to_owned).collect::<Vec<_>>());
            let earlier = earlier.filter(|files| !files.is_empty());
            return Ok(Self { root: root.to_owned(), ledger, earlier, memo });
        }
        for name in [SCORECARD, ENVIRONMENT] {
            let path = root.join(name);
            if path.symlink_metadata().is_ok() && !ours.contains(&Path::new(name)) {
                return Err(Problem::new(format!(
                    "{} is in the way, and no run left it there",
                    path.display()
                ))
                .hint("move it, or name another folder with --out"));
            }
        }
        for file in ours {
            remove(root, file).map_err(unusable)?;
        }
        ledger.set_len(0).map_err(unusable)?;
        Ok(Self { root: root.to_owned(), ledger, earlier: Some(Vec::new()), memo })
    }

    /// Where it is.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What the last run left for this one.
    pub fn memo(&self) -> &str {
        &self.memo
    }

    /// Leaves something for the next run.
    pub fn leave_memo(&self, text: &str) -> io::Result<()> {
        self.write_new(Path::new(MEMO), |to| to.write_all(text.as_bytes()))
    }

    /// Makes a new folder for a case's evidence, and returns its path within the output folder.
    pub fn case_folder(&self, case_id: &str) -> io::Result<PathBuf> {
        fs::create_dir_all(self.root.join(EVIDENCE))?;
        let slug = slug(case_id);
        let mut name = slug.clone();
        let mut copy = 1;
        loop {
            let folder = Path::new(EVIDENCE).join(name);
            match fs::create_dir(self.root.join(&folder)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => copy += 1,
                made => return made.map(|()| folder),
            }
            name = format!("{slug}-{copy}");
        }
    }

    /// Writes a new file, which the next run will remove. One that cannot be written whole is removed at once.
    pub fn write_new(
        &self,
        file: &Path,
        write: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        let mut created = File::create_new(path)?;
        let written = self.claim(file).and_then(|()| write(&mut created));
        written.or_else(|error| remove(&self.root, file).and(Err(error)))
    }

    /// Whether a file of this name is there that no run wrote. Ask before writing it.
    pub(crate) fn is_in_the_way(&self, name: &str) -> bool {
        let is_foreign = |files: &Vec<PathBuf>| !files.iter().any(|file| file == name);
        self.root.join(name).symlink_metadata().is_ok()
            && self.earlier.as_ref().is_some_and(is_foreign)
    }

    /// Writes a file whole or not at all.
    pub(crate) fn write_whole(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let draft = format!(".{name}.{}.part", std::process::id());
        self.write_new(Path::new(&draft), |file| {
            let mut writer = BufWriter::new(file);
            write(&mut writer)?;
            writer.flush()?;
            self.claim(Path::new(name))?;
            fs::rename(self.root.join(&draft), self.root.join(name))
        })
    }

    fn claim(&self, file: &Path) -> io::Result<()> {
        (&self.ledger).write_all(format!("{}\n", file.display()).as_bytes())
    }
}

/// Removes one of our files, and the folders that this leaves empty.
fn remove(root: &Path, file: &Path) -> io::Result<()> {
    let folders = || file.ancestors().skip(1).filter(|folder| !folder.as_os_str().is_empty());
    // The ledger is a file that anyone can edit, and a folder may have become a link since.
    let inside = file.components().all(|part| matches!(part, Component::Normal(_)))
        && !folders().any(|folder| root.join(folder).is_symlink());
    if inside && root.join(file).symlink_metadata().is_ok_and(|found| found.is_file()) {
        fs::remove_file(root.join(file))?;
        folders().take_while(|folder| fs::remove_dir(root.join(folder)).is_ok()).for_each(drop);
    }
    Ok(())
}

/// A short, portable folder name that still tells which case it is.
fn slug(case_id: &str) -> String {
    let id = case_id.replace(".scenario.yaml", "").replace(".scenario.yml", "");
    let (file, row) = id.split_once('[').unwrap_or((&id, ""));
    let name = format!("{}-{row}", file.rsplit('/').next().unwrap_or(file));
    let words: Vec<&str> = name
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    if words.is_empty() { "case".to_owned() } else { words.join("-").chars().take(60).collect() }
}
