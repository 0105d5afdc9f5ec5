//! What jobs keep for later runs.

use std::fs;
use std::path::PathBuf;

use jiff::{SignedDuration, Timestamp};

use crate::{
    Actor, CacheId, Error, MANAGE_ACTIONS, Need, Permission, RepoId, Result, World, branch_ref,
};

/// A cache that nobody has used for so long is evicted.
const LONGEST_IDLE: SignedDuration = SignedDuration::from_hours(7 * 24);

const LONGEST_KEY: usize = 512;
const MOST_KEYS: usize = 10;

/// An archive that never changes, known by its ref, key and version.
#[derive(Debug, Clone)]
pub struct Cache {
    /// Its id.
    pub id: CacheId,
    /// Its repository.
    pub repo: RepoId,
    /// The `GITHUB_REF` of the run that saved it.
    pub reference: String,
    /// The workflow's name for it.
    pub key: String,
    /// A hash of the paths that it holds.
    pub version: String,
    /// In bytes.
    pub size: usize,
    /// When it was saved.
    pub created_at: Timestamp,
    /// When it was last saved or found.
    pub accessed_at: Timestamp,
}

impl World {
    /// A repository's caches, oldest first, or those of one ref. A branch's short name will do.
    pub fn caches(&self, actor: &Actor, repo: RepoId, of: Option<&str>) -> Result<Vec<&Cache>> {
        self.authorize(actor, repo, Need::read(Permission::Actions))?;
        let is_of =
            |it: &&Cache| of.is_none_or(|of| it.reference == of || it.reference == branch_ref(of));
        Ok(self.kept_caches(repo).filter(is_of).collect())
    }

    /// Deletes the caches that `picks` takes among those, and gives their ids. There must be one.
    pub fn delete_caches(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        of: Option<&str>,
        picks: impl Fn(&Cache) -> bool,
    ) -> Result<Vec<CacheId>> {
        self.authorize(actor, repo, MANAGE_ACTIONS)?;
        let picked = self.caches(actor, repo, of)?.into_iter().filter(|it| picks(it));
        let ids: Vec<_> = picked.map(|it| it.id).collect();
        for &id in &ids {
            self.db.caches.delete(id);
            fs::remove_file(self.cache_file(id))?;
        }
        if ids.is_empty() { Err(Error::NotFound) } else { Ok(ids) }
    }

    /// Saves a cache under the ref of the calling job's run.
    pub fn save_cache(
        &mut self,
        actor: &Actor,
        key: &str,
        version: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let run = &self[self.calling_job(actor)?.run];
        let (repo, reference, now) = (run.repo, run.cause.reference.clone(), self.now());
        check_keys(&[key])?;
        let is_same =
            |it: &Cache| it.reference == reference && it.key == key && it.version == version;
        if self.kept_caches(repo).any(is_same) {
            return Err(Error::Conflict(format!(
                "Unable to reserve cache with key {key}, another job may be creating this cache."
            )));
        }
        fs::write(self.cache_file(self.db.caches.next_id()), bytes)?;
        let (key, version, size) = (key.to_owned(), version.to_owned(), bytes.len());
        self.db.caches.insert(|id| Cache {
            id,
            repo,
            reference,
            key,
            version,
            size,
            created_at: now,
            accessed_at: now,
        });
        Ok(())
    }

    /// The best cache for the calling job, with its file.
    ///
    /// The run's own ref is searched first, then a pull request's base, then the default branch. In each, the keys are
    /// tried in order: as a whole key, and then as the start of the newest.
    pub fn restore_cache(
        &mut self,
        actor: &Actor,
        keys: &[&str],
        version: &str,
    ) -> Result<Option<(&Cache, PathBuf)>> {
        let run = &self[self.calling_job(actor)?.run];
        check_keys(keys)?;
        let pull = run.cause.pull.filter(|_| run.cause.reference.starts_with("refs/pull/"));
        let scopes = [
            Some(run.cause.reference.clone()),
            pull.map(|pull| branch_ref(&self[pull].base.branch)),
            Some(branch_ref(&self[run.repo].settings.default_branch)),
        ];
        let found = scopes.iter().flatten().find_map(|scope| {
            let fits = |it: &&Cache| it.reference == *scope && it.version == version;
            let newest_first = || self.kept_caches(run.repo).rev().filter(fits);
            keys.iter().find_map(|key| {
                let whole = newest_first().find(|it| it.key == *key);
                whole.or_else(|| newest_first().find(|it| it.key.starts_with(key))).map(|it| it.id)
            })
        });
        let Some(id) = found else { return Ok(None) };
        self.db.caches[id].accessed_at = self.now();
        Ok(Some((&self[id], self.cache_file(id))))
    }

    fn kept_caches(&self, repo: RepoId) -> impl DoubleEndedIterator<Item = &Cache> {
        let now = self.now();
        let is_kept = move |it: &&Cache| now.duration_since(it.accessed_at) <= LONGEST_IDLE;
        self.db.caches.iter().filter(move |it| it.repo == repo).filter(is_kept)
    }

    fn cache_file(&self, id: CacheId) -> PathBuf {
        self.folder.join(format!("{id}.cache"))
    }
}

fn check_keys(keys: &[&str]) -> Result<()> {
    let flaw = |key: &&str| match key.chars().count() {
        0 => Some("a key cannot be empty.".to_owned()),
        length if length > LONGEST_KEY => {
            Some(format!("{key} cannot be larger than {LONGEST_KEY} characters."))
        }
        _ => key.contains(',').then(|| format!("{key} cannot contain commas.")),
    };
    let too_many =
        (keys.len() > MOST_KEYS).then(|| format!("Keys are limited to a maximum of {MOST_KEYS}."));
    match too_many.or_else(|| keys.iter().find_map(flaw)) {
        Some(why) => Err(Error::BadRequest(format!("Key Validation Error: {why}"))),
        None => Ok(()),
    }
}
