//! The user's repository, read and never written: new objects and indexes go to a private store.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use soundstage_core::problem::Problem;

use super::command::{Git, path_of, records};
use crate::scratch::cannot_write;

const SUBMODULE: &str = "160000";
/// A longer file is data, and is not read as source text.
const LONGEST_TEXT: usize = 2 << 20;

/// The name of a git object.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Oid(pub(crate) String);

/// What a tree holds at one path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) mode: String,
    pub(crate) id: Oid,
}

impl Entry {
    /// Whether it is neither a link nor a submodule.
    pub(crate) fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// A path at which two trees differ. A rename is two of these.
#[derive(Debug, Clone)]
pub(crate) struct Difference {
    pub(crate) path: String,
    /// The path as git has it, which need not be UTF-8.
    pub(crate) raw_path: Vec<u8>,
    pub(crate) before: Option<Entry>,
    pub(crate) after: Option<Entry>,
}

#[derive(Debug)]
pub(crate) struct Repository {
    pub(crate) root: PathBuf,
    /// From `root` to where the user stands: empty, or ending in `/`.
    pub(crate) prefix: String,
    pub(super) git_dir: PathBuf,
    /// What all worktrees of the repository share.
    pub(super) common_dir: PathBuf,
    pub(super) store: PathBuf,
}

impl Repository {
    /// Opens the repository that holds `folder`. Submodules share their parent's `store`.
    pub(crate) fn open(folder: &Path, store: &Path) -> Result<Self, Problem> {
        if !folder.is_dir() {
            return Err(Problem::new(format!("{} is not a folder", folder.display())));
        }
        let asked = ["--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--show-prefix"];
        let output =
            Git::new(folder).args(["rev-parse"]).args(asked).bytes().map_err(|problem| {
                match problem.hint {
                    Some(_) => problem,
                    None => problem.hint("run the gate in a git checkout"),
                }
            })?;
        let mut lines = output.split(|&byte| byte == b'\n');
        let mut next_path = || {
            let path = folder.join(path_of(lines.next().unwrap_or_default()));
            dunce::canonicalize(&path)
                .map_err(|error| Problem::new(format!("cannot read {}: {error}", path.display())))
        };
        let (root, git_dir, common_dir) = (next_path()?, next_path()?, next_path()?);
        let prefix = String::from_utf8_lossy(lines.next().unwrap_or_default()).into_owned();
        borrow_objects(&store.join("objects"), &common_dir.join("objects"))
            // In case the folder for temporary files lies in the checkout.
            .and_then(|()| fs::write(store.join(".gitignore"), "*\n"))
            .map_err(cannot_write(store))?;
        Ok(Self { root, prefix, git_dir, common_dir, store: store.to_owned() })
    }

    pub(super) fn git(&self) -> Git {
        Git::new(&self.root).env("GIT_OBJECT_DIRECTORY", self.store.join("objects"))
    }

    /// A commit of all that `git add --all` would take, on top of `parent`.
    pub(super) fn snapshot(&self, parent: &Oid) -> Result<Oid, Problem> {
        let folder = tempfile::tempdir_in(&self.store).map_err(cannot_write(&self.store))?;
        let index = folder.path().join("index");
        let git = || self.git().env("GIT_INDEX_FILE", &index);
        let users_index = self.git_dir.join("index");
        if users_index.exists() {
            copy_index(&users_index, &index).map_err(cannot_write(&index))?;
        }
        git().args(["add", "--all", "--sparse"]).bytes()?;
        let mut lines = Vec::new();
        for (path, _) in submodules(&git().args(["ls-files", "--stage", "-z"]).bytes()?) {
            if let Some(inner) = self.submodule(path)? {
                let id = inner.snapshot(&inner.commit("HEAD")?)?;
                index_line(&mut lines, path, &Entry { mode: SUBMODULE.to_owned(), id });
            }
        }
        if !lines.is_empty() {
            git().args(["update-index", "-z", "--index-info"]).input(lines).bytes()?;
        }
        self.commit_index(&index, parent, "Uncommitted work")
    }

    /// The submodule at `path`, if the user has it checked out.
    pub(super) fn submodule(&self, path: &[u8]) -> Result<Option<Self>, Problem> {
        let folder = self.root.join(path_of(path));
        folder.join(".git").exists().then(|| Self::open(&folder, &self.store)).transpose()
    }

    /// A commit on top of `parent` in which each path holds its entry, or nothing.
    pub(crate) fn amend(
        &self,
        parent: &Oid,
        entries: &[(&[u8], Option<Entry>)],
    ) -> Result<Oid, Problem> {
        if entries.is_empty() {
            return Ok(parent.clone());
        }
        let folder = tempfile::tempdir_in(&self.store).map_err(cannot_write(&self.store))?;
        let index = folder.path().join("index");
        let git = || self.git().env("GIT_INDEX_FILE", &index);
        let nothing = Entry { mode: "0".to_owned(), id: Oid("0".repeat(parent.0.len())) };
        let mut lines = Vec::new();
        for (path, entry) in entries {
            index_line(&mut lines, path, entry.as_ref().unwrap_or(&nothing));
        }
        git().args(["read-tree", &parent.0]).bytes()?;
        git().args(["update-index", "-z", "--index-info"]).input(lines).bytes()?;
        self.commit_index(&index, parent, "The change's tests")
    }

    /// Gives `parent` itself if the index holds nothing new.
    fn commit_index(&self, index: &Path, parent: &Oid, message: &str) -> Result<Oid, Problem> {
        // A partial clone may lack files that no side needs.
        let write_tree = ["write-tree", "--missing-ok"];
        let tree = self.git().env("GIT_INDEX_FILE", index).args(write_tree).line()?;
        if tree == self.git().args(["rev-parse", &format!("{}^{{tree}}", parent.0)]).line()? {
            return Ok(parent.clone());
        }
        let mut git = self.git();
        for who in ["AUTHOR", "COMMITTER"] {
            git = git.env(&format!("GIT_{who}_NAME"), "Soundstage");
            git = git.env(&format!("GIT_{who}_EMAIL"), "gate@soundstage.invalid");
        }
        let arguments = ["commit-tree", "--no-gpg-sign", "-p", &parent.0, "-m", message, &tree];
        git.args(arguments).line().map(Oid)
    }

    pub(crate) fn differences(&self, from: &Oid, to: &Oid) -> Result<Vec<Difference>, Problem> {
        let options = ["-r", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none"];
        let output = self.git().args(["diff-tree"]).args(options).args([&from.0, &to.0]).bytes()?;
        let mut records = records(&output);
        let mut differences = Vec::new();
        while let (Some(head), Some(path)) = (records.next(), records.next()) {
            let head = String::from_utf8_lossy(head);
            let fields: Vec<&str> = head.trim_start_matches(':').split(' ').collect();
            let [old_mode, new_mode, old, new, _] = fields[..] else {
                return Err(Problem::new(format!("cannot read `{head}` in git's diff")));
            };
            let entry = |mode: &str, id: &str| {
                (mode != "000000").then(|| Entry { mode: mode.to_owned(), id: Oid(id.to_owned()) })
            };
            differences.push(Difference {
                path: String::from_utf8_lossy(path).into_owned(),
                raw_path: path.to_owned(),
                before: entry(old_mode, old),
                after: entry(new_mode, new),
            });
        }
        Ok(differences)
    }

    /// The text of each of `paths` that `commit` has.
    pub(crate) fn texts_at(
        &self,
        commit: &Oid,
        paths: &BTreeSet<String>,
    ) -> Result<HashMap<String, String>, Problem> {
        let paths: Vec<_> = paths.iter().filter(|path| !path.contains('\n')).collect();
        if paths.is_empty() {
            return Ok(HashMap::new());
        }
        let asked: String = paths.iter().flat_map(|path| [&commit.0, ":", path, "\n"]).collect();
        let answers = self
            .git()
            .args(["cat-file", "--batch-check=%(objecttype) %(objectname)"])
            .input(asked)
            .line()?;
        let files: Vec<_> = paths
            .into_iter()
            .zip(answers.lines())
            .filter_map(|(path, answer)| {
                let id = Oid(answer.strip_prefix("blob ")?.to_owned());
                Some((path, Entry { mode: "100644".to_owned(), id }))
            })
            .collect();
        let texts = self.texts(files.iter().map(|(_, entry)| entry))?;
        let text =
            |(path, entry): (&String, Entry)| Some((path.clone(), texts.get(&entry.id)?.clone()));
        Ok(files.into_iter().filter_map(text).collect())
    }

    /// The contents of those files that are UTF-8 text.
    pub(crate) fn texts<'a>(
        &self,
        files: impl Iterator<Item = &'a Entry>,
    ) -> Result<HashMap<Oid, String>, Problem> {
        let mut texts = HashMap::new();
        let mut asked = String::new();
        for file in files.filter(|entry| entry.is_file()) {
            let _ = writeln!(asked, "{}", file.id.0);
        }
        if asked.is_empty() {
            return Ok(texts);
        }
        let sizes = ["cat-file", "--batch-check=%(objectname) %(objectsize)"];
        let sizes = self.git().args(sizes).input(asked).line()?;
        let wanted: Vec<(&str, usize)> = sizes
            .lines()
            .filter_map(|line| line.split_once(' '))
            .filter_map(|(id, size)| Some((id, size.parse().ok()?)))
            .filter(|(_, size)| *size <= LONGEST_TEXT)
            .collect();
        let asked: String = wanted.iter().flat_map(|(id, _)| [id, "\n"]).collect();
        let output = self.git().args(["cat-file", "--batch=%(objectname)"]).input(asked).bytes()?;
        let mut at = 0;
        for (id, size) in wanted {
            at += id.len() + 1;
            if let Some(Ok(text)) = output.get(at..at + size).map(str::from_utf8) {
                texts.insert(Oid(id.to_owned()), text.to_owned());
            }
            at += size + 1;
        }
        Ok(texts)
    }

    pub(crate) fn store_text(&self, text: &str) -> Result<Oid, Problem> {
        self.git().args(["hash-object", "-w", "--stdin"]).input(text).line().map(Oid)
    }
}

/// Lets the object folder `borrower` read all that `lender` holds.
pub(super) fn borrow_objects(borrower: &Path, lender: &Path) -> io::Result<()> {
    fs::create_dir_all(borrower.join("info"))?;
    let list = borrower.join("info/alternates");
    let line = [lender.as_os_str().as_encoded_bytes(), b"\n"].concat();
    File::options().create(true).append(true).open(list)?.write_all(&line)
}

/// Keeps the time: by it git knows which files may have changed just as the index was written.
fn copy_index(from: &Path, to: &Path) -> io::Result<()> {
    let mut from = File::open(from)?;
    let mut to = File::create(to)?;
    io::copy(&mut from, &mut to)?;
    to.set_modified(from.metadata()?.modified()?)
}

fn index_line(lines: &mut Vec<u8>, path: &[u8], entry: &Entry) {
    lines.extend(format!("{} {}\t", entry.mode, entry.id.0).bytes());
    lines.extend(path);
    lines.push(0);
}

/// The paths and commits of the submodules in the output of `ls-files --stage -z`.
pub(super) fn submodules(listing: &[u8]) -> impl Iterator<Item = (&[u8], Oid)> {
    records(listing).filter(|record| record.starts_with(SUBMODULE.as_bytes())).filter_map(
        |record| {
            let id = record.split(|&byte| byte == b' ').nth(1)?;
            let path = record.splitn(2, |&byte| byte == b'\t').nth(1)?;
            Some((path, Oid(String::from_utf8_lossy(id).into_owned())))
        },
    )
}
