//! Deploy keys. They are kept and shown; git is served over HTTPS only, so none lets anybody in.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, DeployKeyId, Error, EventKind, Level, RepoEvent, RepoId, Result,
    SshPublicKey, World, names,
};

/// An SSH key for one repository.
#[derive(Debug, Clone)]
pub struct DeployKey {
    /// Its id.
    pub id: DeployKeyId,
    /// The repository that it opens.
    pub repo: RepoId,
    /// Its name.
    pub title: String,
    /// The public key.
    pub key: SshPublicKey,
    /// Whether it may not push.
    pub read_only: bool,
    /// Who added it.
    pub added_by: AccountId,
    /// When.
    pub created_at: Timestamp,
}

impl World {
    /// A repository's deploy keys, oldest first.
    pub fn deploy_keys(&self, actor: &Actor, repo: RepoId) -> Result<Vec<&DeployKey>> {
        self.administered_repo(actor, repo, Level::Read)?;
        Ok(self.db.deploy_keys.iter().filter(|key| key.repo == repo).collect())
    }

    /// The deploy key with this id.
    pub fn deploy_key_by_id(&self, actor: &Actor, id: DeployKeyId) -> Result<&DeployKey> {
        let key = self.find(id)?;
        self.administered_repo(actor, key.repo, Level::Read).map(|_| key)
    }

    /// Adds a deploy key. Without a title, it is named by the key's comment.
    pub fn create_deploy_key(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        title: Option<&str>,
        key: &str,
        read_only: bool,
    ) -> Result<DeployKeyId> {
        self.administered_repo(actor, repo, Level::Write)?;
        let key = SshPublicKey::parse(key)?;
        let title = title.filter(|title| !title.is_empty()).unwrap_or(&key.comment).to_owned();
        names::check_length("PublicKey", "title", &title, 255)?;
        if self.is_ssh_key_taken(&key, crate::SshPurpose::Authentication) {
            return Err(Error::custom("PublicKey", Some("key"), "key is already in use"));
        }
        let (added_by, created_at) = (actor.signed_in()?, self.now());
        let id = self.db.deploy_keys.insert(|id| DeployKey {
            id,
            repo,
            title,
            key,
            read_only,
            added_by,
            created_at,
        });
        self.emit(actor, repo, EventKind::Repo(RepoEvent::DeployKeyCreated(id))).map(|_| id)
    }

    /// Removes a deploy key.
    pub fn delete_deploy_key(&mut self, actor: &Actor, id: DeployKeyId) -> Result<()> {
        let repo = self.administered_repo(actor, self.find(id)?.repo, Level::Write)?.id;
        self.db.deploy_keys.delete(id);
        self.emit(actor, repo, EventKind::Repo(RepoEvent::DeployKeyDeleted(id))).map(drop)
    }

    /// Whether any repository has this key.
    pub(crate) fn is_deploy_key(&self, key: &SshPublicKey) -> bool {
        self.db.deploy_keys.iter().any(|it| it.key == *key && self.find(it.repo).is_ok())
    }
}
