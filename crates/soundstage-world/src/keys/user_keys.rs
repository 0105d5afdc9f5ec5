//! The SSH and GPG keys that users keep on their accounts.

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Error, FieldCode, GpgCertificate, GpgKeyId, GpgSubkeyId, Level, Permission,
    Result, SshKeyId, SshPublicKey, World, names,
};

/// A user's SSH key.
#[derive(Debug, Clone)]
pub struct SshKey {
    /// Its id.
    pub id: SshKeyId,
    /// Whose it is.
    pub user: AccountId,
    /// What it is for.
    pub purpose: SshPurpose,
    /// Its name.
    pub title: String,
    /// The key.
    pub key: SshPublicKey,
    /// When it was added.
    pub created_at: Timestamp,
}

/// What an SSH key is for. One key can be added once for each.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SshPurpose {
    /// Signing in.
    Authentication,
    /// Signing commits.
    Signing,
}

impl SshPurpose {
    /// What a token needs to manage such keys.
    pub fn permission(self) -> Permission {
        match self {
            Self::Authentication => Permission::GitSshKeys,
            Self::Signing => Permission::SshSigningKeys,
        }
    }
}

/// A user's GPG key.
#[derive(Debug, Clone)]
pub struct GpgKey {
    /// Its id.
    pub id: GpgKeyId,
    /// Whose it is.
    pub user: AccountId,
    /// Its name.
    pub name: Option<String>,
    /// The text that was sent.
    pub armored: String,
    /// What that text holds.
    pub certificate: GpgCertificate,
    /// The id of each of the certificate's subkeys.
    pub subkey_ids: Vec<GpgSubkeyId>,
}

/// What gives a subkey an id of its own. Its facts are in its [`GpgKey`]'s certificate.
#[derive(Debug, Clone)]
pub struct GpgSubkey;

impl World {
    /// A user's SSH keys, which are public, oldest first.
    pub fn ssh_keys(&self, user: AccountId, purpose: SshPurpose) -> impl Iterator<Item = &SshKey> {
        self.db.ssh_keys.iter().filter(move |key| key.user == user && key.purpose == purpose)
    }

    /// Whether any user, or any repository as a deploy key, has this key for this purpose.
    pub(crate) fn is_ssh_key_taken(&self, key: &SshPublicKey, purpose: SshPurpose) -> bool {
        self.db.ssh_keys.iter().any(|taken| taken.purpose == purpose && taken.key == *key)
            || (purpose == SshPurpose::Authentication && self.is_deploy_key(key))
    }

    /// Adds an SSH key to the actor's account. Without a title it takes the key's comment.
    pub fn add_ssh_key(
        &mut self,
        actor: &Actor,
        purpose: SshPurpose,
        title: Option<&str>,
        text: &str,
    ) -> Result<SshKeyId> {
        let user = self.own_account(actor, purpose.permission(), Level::Write)?.id;
        let key = SshPublicKey::parse(text)?;
        let title = title.filter(|title| !title.is_empty()).unwrap_or(&key.comment).to_owned();
        names::check_length("PublicKey", "title", &title, 255)?;
        if self.is_ssh_key_taken(&key, purpose) {
            return Err(Error::custom("PublicKey", Some("key"), "key is already in use"));
        }
        let created_at = self.now();
        Ok(self.db.ssh_keys.insert(|id| SshKey { id, user, purpose, title, key, created_at }))
    }

    /// Deletes one of the actor's SSH keys.
    pub fn delete_ssh_key(
        &mut self,
        actor: &Actor,
        purpose: SshPurpose,
        id: SshKeyId,
    ) -> Result<()> {
        let user = self.own_account(actor, purpose.permission(), Level::Write)?.id;
        self.ssh_keys(user, purpose).find(|key| key.id == id).ok_or(Error::NotFound)?;
        self.db.ssh_keys.delete(id);
        Ok(())
    }

    /// A user's GPG keys, which are public, oldest first.
    pub fn gpg_keys(&self, user: AccountId) -> impl Iterator<Item = &GpgKey> {
        self.db.gpg_keys.iter().filter(move |key| key.user == user)
    }

    /// Adds a GPG key to the actor's account.
    pub fn add_gpg_key(
        &mut self,
        actor: &Actor,
        name: Option<String>,
        armored: String,
    ) -> Result<GpgKeyId> {
        let user = self.own_account(actor, Permission::GpgKeys, Level::Write)?.id;
        names::check_length("GpgKey", "name", name.as_deref().unwrap_or_default(), 255)?;
        let certificate = GpgCertificate::parse(&armored)
            .ok_or_else(|| Error::field("GpgKey", "armored_public_key", FieldCode::Invalid))?;
        if self.gpg_keys(user).any(|it| it.certificate.primary.key_id == certificate.primary.key_id)
        {
            return Err(Error::custom("GpgKey", Some("key_id"), "key_id already exists"));
        }
        let subkeys = certificate.subkeys.iter();
        let subkey_ids = subkeys.map(|_| self.db.gpg_subkeys.insert(|_| GpgSubkey)).collect();
        Ok(self.db.gpg_keys.insert(|id| GpgKey {
            id,
            user,
            name,
            armored,
            certificate,
            subkey_ids,
        }))
    }

    /// Deletes one of the actor's GPG keys.
    pub fn delete_gpg_key(&mut self, actor: &Actor, id: GpgKeyId) -> Result<()> {
        let user = self.own_account(actor, Permission::GpgKeys, Level::Write)?.id;
        self.gpg_keys(user).find(|key| key.id == id).ok_or(Error::NotFound)?;
        self.db.gpg_keys.delete(id);
        Ok(())
    }
}
