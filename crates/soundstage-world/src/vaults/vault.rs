//! The places that hold secrets and variables, and the rules that they share.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{
    AccountId, Actor, Audience, EnvironmentId, Error, Level, Need, OrgRole, Permission, RepoId,
    Result, Role, World,
};

const MAX_VALUE_BYTES: usize = 48 * 1024;

/// One set of named values.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Vault {
    /// Whose they are.
    pub holder: VaultHolder,
    /// Who reads them.
    pub consumer: Consumer,
    /// What they are.
    pub kind: VaultKind,
}

/// Whose secrets or variables a vault holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VaultHolder {
    /// A repository's.
    Repo(RepoId),
    /// An environment's.
    Environment(EnvironmentId),
    /// An organisation's, shared with some of its repositories.
    Org(AccountId),
    /// A user's, for their codespaces.
    User(AccountId),
}

/// The part of GitHub that reads a vault.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Consumer {
    /// Workflows.
    Actions,
    /// Coding agents.
    Agents,
    /// Codespaces.
    Codespaces,
    /// Dependabot.
    Dependabot,
}

impl Consumer {
    /// Its name in URLs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Actions => "actions",
            Self::Agents => "agents",
            Self::Codespaces => "codespaces",
            Self::Dependabot => "dependabot",
        }
    }
}

/// Whether values can be read back.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum VaultKind {
    /// Written sealed, and never shown.
    Secrets,
    /// Plain text.
    Variables,
}

impl VaultKind {
    /// Its name in URLs and lists.
    pub fn name(self) -> &'static str {
        match self {
            Self::Secrets => "secrets",
            Self::Variables => "variables",
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Secrets => "Secret",
            Self::Variables => "Variable",
        }
    }

    /// Gives a name as GitHub stores it, if the name and its value are acceptable.
    pub(crate) fn check(self, name: &str, value: &[u8]) -> Result<String> {
        let (noun, name) = (self.noun(), name.to_ascii_uppercase());
        let complaint = if !name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            "names can only contain alphanumeric characters ([a-z], [A-Z], [0-9]) or underscores (_). \
             Spaces are not allowed. Must start with a letter ([a-z], [A-Z]) or underscores (_)."
        } else if name.starts_with("GITHUB_") {
            "names must not start with GITHUB_."
        } else if value.len() > MAX_VALUE_BYTES {
            "value is too large. The limit is 48 KB."
        } else if value.is_empty() && self == Self::Variables {
            "value cannot be empty."
        } else {
            return Ok(name);
        };
        Err(Error::Unprocessable(format!("{noun} {complaint}")))
    }
}

/// A secret or a variable. It has no `Debug`, so that its value stays out of logs.
#[derive(Clone)]
pub struct VaultEntry {
    /// Its name, in upper case.
    pub name: String,
    /// The repositories that may use it, if it is an organisation's or a user's.
    pub audience: Audience,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
    /// Its text, if it is a variable.
    pub text: Option<String>,
    /// Its opened value, if it is a secret. Only [`World::values_for`] gives it out.
    pub(super) secret: Vec<u8>,
}

/// What a vault holds.
#[derive(Default)]
pub(crate) struct VaultContents {
    pub(super) entries: BTreeMap<String, VaultEntry>,
    /// The private half of the key that secrets are sealed for. It is made on first use.
    pub(super) key: Option<crypto_box::SecretKey>,
}

impl Vault {
    /// The most entries that it may hold.
    pub(crate) fn capacity(self) -> usize {
        match (self.holder, self.kind) {
            (VaultHolder::Org(_), _) => 1000,
            (VaultHolder::Repo(_), VaultKind::Variables) => 500,
            _ => 100,
        }
    }

    fn permission(self) -> Permission {
        match (self.holder, self.kind, self.consumer) {
            (VaultHolder::Environment(_), ..) => Permission::Environments,
            (VaultHolder::User(_), ..) => Permission::CodespacesUserSecrets,
            (VaultHolder::Org(_), VaultKind::Secrets, _) => Permission::OrganizationSecrets,
            (VaultHolder::Org(_), VaultKind::Variables, _) => Permission::OrganizationVariables,
            (VaultHolder::Repo(_), VaultKind::Variables, _) => Permission::Variables,
            (VaultHolder::Repo(_), _, Consumer::Codespaces) => Permission::CodespacesSecrets,
            (VaultHolder::Repo(_), _, Consumer::Dependabot) => Permission::DependabotSecrets,
            (VaultHolder::Repo(_), ..) => Permission::Secrets,
        }
    }
}

impl World {
    /// A vault's entries, by name.
    pub fn vault_entries(&self, actor: &Actor, vault: Vault) -> Result<Vec<&VaultEntry>> {
        self.authorize_vault(actor, vault, Level::Read)?;
        Ok(self.entries_in(vault).collect())
    }

    /// The entry with this name, in any case.
    pub fn vault_entry(&self, actor: &Actor, vault: Vault, name: &str) -> Result<&VaultEntry> {
        self.authorize_vault(actor, vault, Level::Read)?;
        self.entry_in(vault, name).ok_or(Error::NotFound)
    }

    /// Deletes a secret or a variable.
    pub fn delete_vault_entry(&mut self, actor: &Actor, vault: Vault, name: &str) -> Result<()> {
        self.authorize_vault(actor, vault, Level::Write)?;
        self.take_entry(vault, name).map(drop).ok_or(Error::NotFound)
    }

    /// What a job in a repository is given, secrets opened: an environment's values over the repository's,
    /// and those over the ones that its organisation shares. No permission is checked, and no API shows this.
    pub fn values_for(
        &self,
        repo: RepoId,
        environment: Option<EnvironmentId>,
        consumer: Consumer,
        kind: VaultKind,
    ) -> BTreeMap<&str, &[u8]> {
        let own = [Some(VaultHolder::Repo(repo)), environment.map(VaultHolder::Environment)];
        let own = own.into_iter().flatten().map(|holder| Vault { holder, consumer, kind });
        self.shared_with(repo, consumer, kind)
            .chain(own.flat_map(|vault| self.entries_in(vault)))
            .map(|it| (it.name.as_str(), it.text.as_ref().map_or(&it.secret[..], String::as_bytes)))
            .collect()
    }

    pub(super) fn entries_in(&self, vault: Vault) -> impl Iterator<Item = &VaultEntry> {
        self.vaults.get(&vault).into_iter().flat_map(|contents| contents.entries.values())
    }

    pub(super) fn entry_in(&self, vault: Vault, name: &str) -> Option<&VaultEntry> {
        self.vaults.get(&vault)?.entries.get(&name.to_ascii_uppercase())
    }

    pub(super) fn take_entry(&mut self, vault: Vault, name: &str) -> Option<VaultEntry> {
        self.vaults.get_mut(&vault)?.entries.remove(&name.to_ascii_uppercase())
    }

    /// Creates or replaces an entry, and tells whether it is new. Without `audience`, it keeps its own.
    pub(crate) fn store(
        &mut self,
        vault: Vault,
        name: &str,
        value: Vec<u8>,
        audience: Option<Audience>,
    ) -> Result<bool> {
        let (name, now) = (vault.kind.check(name, &value)?, self.now());
        let capacity = vault.capacity();
        let entries = &mut self.vaults.entry(vault).or_default().entries;
        let is_new = !entries.contains_key(&name);
        if is_new && entries.len() >= capacity {
            let kind = vault.kind.name();
            return Err(Error::Unprocessable(format!(
                "The limit of {capacity} {kind} is reached."
            )));
        }
        let entry = entries.entry(name.clone()).or_insert_with(|| VaultEntry {
            name,
            audience: Audience::default(),
            created_at: now,
            updated_at: now,
            text: None,
            secret: Vec::new(),
        });
        match vault.kind {
            VaultKind::Secrets => entry.secret = value,
            VaultKind::Variables => entry.text = Some(String::from_utf8_lossy(&value).into_owned()),
        }
        if let Some(audience) = audience {
            entry.audience = audience;
        }
        entry.updated_at = now;
        Ok(is_new)
    }

    pub(super) fn authorize_vault(&self, actor: &Actor, vault: Vault, level: Level) -> Result<()> {
        let (account, permission) = (actor.signed_in()?, vault.permission());
        let repo = match vault.holder {
            VaultHolder::Repo(repo) => repo,
            VaultHolder::Environment(environment) => self.find(environment)?.repo,
            VaultHolder::Org(org) => {
                return self.authorize_org(actor, org, OrgRole::Owner, (permission, level));
            }
            VaultHolder::User(user) if user == account => {
                return self.own_account(actor, permission, level).map(drop);
            }
            VaultHolder::User(_) => return Err(Error::NotFound),
        };
        let role = if vault.consumer == Consumer::Codespaces { Role::Admin } else { Role::Write };
        self.authorize(actor, repo, Need { role, permission, level }).map_err(|error| match error {
            Error::Denied(Role::Write) => Error::Forbidden(format!(
                "You must have repository write permissions or have the repository {} fine-grained permission.",
                vault.kind.name()
            )),
            other => other,
        })?;
        // Unlike its code, these are not open to every token when the repository is public.
        self.authorize_token(actor, permission, level)
    }
}
