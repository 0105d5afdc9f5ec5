//! The state of one local GitHub.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::clock::Clock;
use crate::{AccountId, Error, Id, RepoId, Result, Seed, Tables, TokenId};

/// Everything that one local GitHub knows. It is `Send` and not `Sync`: share it behind a mutex.
#[derive(Default)]
pub struct World {
    pub(crate) db: Tables,
    pub(crate) clock: Clock,
    /// Holds a bare repository for each repository and gist, and a file for each asset and attachment.
    pub(crate) folder: PathBuf,
    /// The key with which download links are signed.
    pub(crate) link_secret: String,
    /// Accounts by lower-case login.
    pub(crate) logins: HashMap<String, AccountId>,
    /// Repositories by owner and lower-case name.
    pub(crate) repo_names: HashMap<(AccountId, String), RepoId>,
    /// The names that repositories had before a rename or a transfer, likewise.
    pub(crate) former_repo_names: HashMap<(AccountId, String), RepoId>,
    pub(crate) thread_marks: HashMap<(AccountId, crate::IssueId), crate::ThreadMarks>,
    pub(crate) token_values: HashMap<String, TokenId>,
    pub(crate) needs: crate::privilege::Needs,
    /// The reactions to each thing, oldest first.
    pub(crate) reactions: HashMap<crate::Reactable, Vec<crate::ReactionId>>,
    /// The pull requests that wait to merge by themselves.
    pub(crate) auto_merges: std::collections::BTreeMap<crate::PullId, crate::AutoMerge>,
    /// The Apps that get no check suite by a push to a repository.
    pub(crate) manual_suites: std::collections::HashSet<(RepoId, crate::AppId)>,
    /// Why each hidden comment is hidden.
    pub(crate) hidden: HashMap<crate::Reactable, crate::HideReason>,
    pub(crate) vaults: HashMap<crate::Vault, crate::VaultContents>,
    pub(crate) actions: crate::Actions,
    pub(crate) laziness: Option<crate::Laziness>,
    pub(crate) search_lag: Option<crate::SearchLag>,
    /// While the seed is planted, permission is not checked and events are marked as seeded.
    pub(crate) seeding: bool,
    pub(crate) seed: Seed,
}

impl World {
    /// Builds the world that `seed` describes. Its git repositories go in `folder/repos`, which must not exist.
    ///
    /// Call [`Seed::resolve_paths`] first, or relative paths start from the current folder.
    pub fn open(seed: &Seed, folder: impl AsRef<Path>) -> Result<Self> {
        if let Some(problem) = seed.check(Path::new("")).first() {
            return Err(Error::Unprocessable(problem.to_string()));
        }
        fs::create_dir_all(&folder)?;
        let folder = std::path::absolute(folder)?.join("repos");
        fs::create_dir(&folder)?;
        let mut world = Self { folder, seed: seed.clone(), ..Self::default() };
        world.link_secret = crate::random_secret("")?;
        world.plant_attachments()?;
        world.plant()?;
        Ok(world)
    }

    /// Returns to the seeded state. The seeded users' tokens stay valid, since running programs hold them.
    ///
    /// The seed's folders are read again. If that fails, the world is left as it was.
    pub fn reset(&mut self) -> Result<()> {
        let retired = self.folder.with_extension("retired");
        fs::rename(&self.folder, &retired)?;
        let fresh = Self::open(&self.seed, self.folder.parent().unwrap_or(&self.folder));
        let mut fresh = match fresh {
            Ok(fresh) => fresh,
            Err(error) => {
                if self.folder.exists() {
                    fs::remove_dir_all(&self.folder)?;
                }
                fs::rename(&retired, &self.folder)?;
                return Err(error);
            }
        };
        fresh.inherit_webhook_secrets(self);
        fresh.inherit_tokens(self);
        *self = fresh;
        Ok(fs::remove_dir_all(retired)?)
    }

    /// The seed that the world was built from.
    pub fn seed(&self) -> &Seed {
        &self.seed
    }

    /// The row of an id that a client sent, unless it was deleted or never existed. No permission is checked.
    pub fn find<I: Id>(&self, id: I) -> Result<&I::Row> {
        id.find(self).ok_or(Error::NotFound)
    }
}
