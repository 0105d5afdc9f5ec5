//! The files of a commit.

use soundstage_core::problem::Problem;

use super::command::records;
use super::repository::{Oid, Repository};

impl Repository {
    /// Every path in `commit`, from the repository's root.
    pub(crate) fn paths(&self, commit: &Oid) -> Result<Vec<String>, Problem> {
        let listing = self.git().args(["ls-tree", "-r", "-z", "--name-only", &commit.0]).bytes()?;
        Ok(records(&listing).map(|path| String::from_utf8_lossy(path).into_owned()).collect())
    }
}
