//! A bare repository and its refs.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::Once;

use git2::{ConfigLevel, ObjectType, Repository};

use crate::{Error, REF_PREFIXES, Result, branch_ref, names};

/// The id of a git object.
pub type Sha = git2::Oid;

/// Reads 40 hexadecimal digits.
pub fn parse_sha(text: &str) -> Option<Sha> {
    Sha::from_str(text).ok().filter(|_| text.len() == 40)
}

const CONFIG: &str = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n";

/// A bare repository. Its refs change only through the world's operations.
pub struct Git {
    pub(super) repo: Repository,
    /// The refs that were read since the last change to any. Most events look up the default branch.
    known: RefCell<HashMap<String, Sha>>,
}

/// A ref and the object that it points at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ref {
    /// Its full name.
    pub name: String,
    /// A commit, or for an annotated tag the tag object.
    pub target: Sha,
}

/// The kinds of git object.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ObjectKind {
    /// A commit.
    Commit,
    /// A folder.
    Tree,
    /// A file's bytes.
    Blob,
    /// An annotated tag.
    Tag,
}

/// Keeps the caller's git configuration, attributes and ignore rules away from libgit2.
pub(crate) fn isolate_libgit2() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: these change libgit2's global options, which must not be read meanwhile. Every path of this crate
        // that opens a repository passes through this `Once` first.
        // The calls fail only for an unknown level or when memory runs out.
        unsafe {
            for level in [ConfigLevel::System, ConfigLevel::Global, ConfigLevel::XDG] {
                let _ = git2::opts::set_search_path(level, "");
            }
            // A fixture may belong to another user. The check guards against hooks, which libgit2 never runs.
            let _ = git2::opts::set_verify_owner_validation(false);
        }
    });
}

impl Git {
    /// Writes the few files that a bare repository needs, which is much quicker than `git init`.
    pub(crate) fn create(folder: &Path, default_branch: &str) -> Result<Self> {
        isolate_libgit2();
        fs::create_dir_all(folder.join("objects/pack"))?;
        fs::create_dir_all(folder.join("refs"))?;
        fs::write(folder.join("config"), CONFIG)?;
        fs::write(folder.join("HEAD"), format!("ref: {}\n", branch_ref(default_branch)))?;
        Ok(Self { repo: Repository::open_bare(folder)?, known: RefCell::default() })
    }

    /// Its folder, for the `git` program.
    pub fn path(&self) -> &Path {
        self.repo.path()
    }

    /// The object that a ref, given by its full name, points at.
    pub fn target(&self, name: &str) -> Option<Sha> {
        if let Some(target) = self.known.borrow().get(name) {
            return Some(*target);
        }
        let target = names::is_ref(name).then(|| self.repo.refname_to_id(name).ok()).flatten()?;
        self.known.borrow_mut().insert(name.to_owned(), target);
        Some(target)
    }

    /// The tip of a branch.
    pub fn branch(&self, branch: &str) -> Option<Sha> {
        self.target(&branch_ref(branch))
    }

    /// The tip of a branch that has to exist.
    pub fn require_branch(&self, branch: &str) -> Result<Sha> {
        self.branch(branch).ok_or_else(|| Error::Missing("Branch not found".into()))
    }

    /// `stem`, or else the first of `stem-1`, `stem-2` and so on that no branch has.
    pub(crate) fn free_branch_name(&self, stem: &str) -> String {
        let numbered = (1..).map(|n| format!("{stem}-{n}"));
        let mut names = std::iter::once(stem.to_owned()).chain(numbered);
        names.find(|name| self.branch(name).is_none()).unwrap_or_default()
    }

    /// The refs whose full name starts with `prefix`, by name.
    pub fn refs(&self, prefix: &str) -> Result<Vec<Ref>> {
        let mut refs = Vec::new();
        for reference in self.repo.references()? {
            let reference = reference?;
            if let (Ok(name), Some(target)) = (reference.name(), reference.target())
                && name.starts_with(prefix)
            {
                refs.push(Ref { name: name.into(), target });
            }
        }
        refs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(refs)
    }

    /// The commit named by `HEAD`, a full ref, a branch, a tag or a SHA of at least four digits.
    /// Any of them may be followed by `^`, `^N` and `~N`.
    pub fn resolve(&self, revision: &str) -> Option<Sha> {
        let (name, ancestry) =
            revision.split_at(revision.find(['^', '~']).unwrap_or(revision.len()));
        let named = || REF_PREFIXES.iter().find_map(|at| self.target(&format!("{at}{name}")));
        let abbreviated =
            || self.repo.odb().ok()?.exists_prefix(Sha::from_str(name).ok()?, name.len()).ok();
        let start = match name {
            "HEAD" => self.repo.refname_to_id("HEAD").ok()?,
            _ => parse_sha(name).or_else(named).or_else(abbreviated)?,
        };
        if !ancestry.bytes().all(|byte| matches!(byte, b'^' | b'~' | b'0'..=b'9')) {
            return None;
        }
        Some(
            self.repo
                .revparse_single(&format!("{start}{ancestry}"))
                .ok()?
                .peel_to_commit()
                .ok()?
                .id(),
        )
    }

    /// Like [`Git::resolve`], with [`Error::NoSuchRef`] for none.
    pub fn require(&self, revision: &str) -> Result<Sha> {
        self.resolve(revision).ok_or_else(|| Error::NoSuchRef(revision.into()))
    }

    /// Fails with GitHub's 409 if nothing was pushed yet.
    pub fn require_commits(&self) -> Result<()> {
        self.resolve("HEAD")
            .map(drop)
            .ok_or_else(|| Error::Conflict("Git Repository is empty.".into()))
    }

    /// What kind of object this is; none if the repository lacks it.
    pub fn kind(&self, sha: Sha) -> Option<ObjectKind> {
        match self.repo.odb().ok()?.read_header(sha).ok()?.1 {
            ObjectType::Commit => Some(ObjectKind::Commit),
            ObjectType::Tree => Some(ObjectKind::Tree),
            ObjectType::Blob => Some(ObjectKind::Blob),
            ObjectType::Tag => Some(ObjectKind::Tag),
            ObjectType::Any => None,
        }
    }

    /// A ref that keeps `name` from being created, because one would be a folder of the other.
    pub(crate) fn clashing_ref(&self, name: &str) -> Option<String> {
        let mut folders = name.match_indices('/').map(|(end, _)| &name[..end]);
        let above = folders.find(|folder| self.target(folder).is_some()).map(String::from);
        above.or_else(|| {
            Some(
                self.repo
                    .references_glob(&format!("{name}/*"))
                    .ok()?
                    .next()?
                    .ok()?
                    .name()
                    .ok()?
                    .into(),
            )
        })
    }

    /// Points refs at objects, or with none deletes them. All are locked before any is written.
    pub(crate) fn write_refs<'a>(
        &self,
        refs: impl IntoIterator<Item = (&'a str, Option<Sha>)>,
    ) -> Result<()> {
        let mut transaction = self.repo.transaction()?;
        for (name, target) in refs {
            if target.is_none() && self.target(name).is_none() {
                continue;
            }
            transaction.lock_ref(name)?;
            match target {
                Some(target) => transaction.set_target(name, target, None, "")?,
                None => transaction.remove(name)?,
            }
        }
        self.known.borrow_mut().clear();
        Ok(transaction.commit()?)
    }

    pub(crate) fn set_default_branch(&self, branch: &str) -> Result<()> {
        self.repo.reference_symbolic("HEAD", &branch_ref(branch), true, "")?;
        Ok(())
    }
}

/// Tells an object that is not there, or is of another kind, from a failure of the storage.
pub(super) fn found<T>(lookup: Result<T, git2::Error>) -> Result<T> {
    lookup.map_err(|error| {
        if error.code() == git2::ErrorCode::NotFound { Error::NotFound } else { error.into() }
    })
}
