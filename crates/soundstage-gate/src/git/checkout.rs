//! A checkout that is a repository of its own, since builds and tests ask git for versions and files.

use std::fs;
use std::path::Path;

use soundstage_core::problem::Problem;

use super::command::{Git, path_of};
use super::repository::{Oid, Repository, borrow_objects, submodules};
use crate::scratch::cannot_write;

const SHA256_DIGITS: usize = 64;

impl Repository {
    /// Checks `commit` out into `folder`, with the submodules that the user has checked out.
    pub(crate) fn check_out(&self, commit: &Oid, folder: &Path) -> Result<(), Problem> {
        fs::create_dir_all(folder).map_err(cannot_write(folder))?;
        let hash = if commit.0.len() == SHA256_DIGITS { "sha256" } else { "sha1" };
        Git::new(folder)
            .env("GIT_DEFAULT_REF_FORMAT", "files")
            .args(["init", "--quiet", "--template=", &format!("--object-format={hash}")])
            .bytes()?;
        let git_dir = folder.join(".git");
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/tags", "refs/remotes"];
        let refs = self.git().args(refs).bytes()?;
        let shallow = self.common_dir.join("shallow");
        borrow_objects(&git_dir.join("objects"), &self.store.join("objects"))
            .and_then(|()| fs::write(git_dir.join("packed-refs"), refs))
            .and_then(|()| fs::write(git_dir.join("HEAD"), format!("{}\n", commit.0)))
            .and_then(|()| match shallow.exists() {
                true => fs::copy(&shallow, git_dir.join("shallow")).map(drop),
                false => Ok(()),
            })
            .map_err(cannot_write(&git_dir))?;

        // The user's repository writes the files: it knows their filters, and where a partial clone gets more.
        Git::new(folder)
            .env("GIT_DIR", &self.git_dir)
            .env("GIT_WORK_TREE", folder)
            .env("GIT_INDEX_FILE", git_dir.join("index"))
            .env("GIT_OBJECT_DIRECTORY", self.store.join("objects"))
            .args(["-c", "core.sparseCheckout=false", "read-tree", "--reset", "-u", &commit.0])
            .bytes()?;

        let listing = Git::new(folder).args(["ls-files", "--stage", "-z"]).bytes()?;
        for (path, commit) in submodules(&listing) {
            let Some(inner) = self.submodule(path)? else { continue };
            let path = path_of(path);
            if inner.commit(&commit.0).is_err() {
                let path = path.display();
                return Err(Problem::new(format!("the submodule {path} lacks {}", commit.0))
                    .hint(format!("run `git fetch origin {}` in {path}", commit.0)));
            }
            inner.check_out(&commit, &folder.join(path))?;
        }
        Ok(())
    }
}
