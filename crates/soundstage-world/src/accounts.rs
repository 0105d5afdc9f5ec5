//! Users, organisations and bots.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use crate::{AccountId, Error, FieldCode, Identity, OrgPolicy, Profile, Result, World, names};

const NOREPLY: &str = "@users.noreply.github.com";

/// A user, an organisation or a bot.
#[derive(Debug, Clone)]
pub struct Account {
    /// Its id.
    pub id: AccountId,
    /// Its name in URLs. A bot's ends in `[bot]`.
    pub login: String,
    /// What it is.
    pub kind: AccountKind,
    /// An organisation's members; empty for other kinds.
    pub members: BTreeMap<AccountId, OrgRole>,
    /// The members who show that they belong.
    pub public_members: BTreeSet<AccountId>,
    /// What an organisation lets its members do.
    pub policy: OrgPolicy,
    /// What it says about itself.
    pub profile: Profile,
    /// The addresses that a user added, none of them verified. The primary one is [`Account::email`].
    pub emails: Vec<String>,
    /// The accounts that a user follows.
    pub following: BTreeSet<AccountId>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When its profile or policy last changed.
    pub updated_at: Timestamp,
    /// The number of its newest project.
    pub(crate) last_project: u64,
}

impl Account {
    /// The address that ties commits to this account.
    pub fn email(&self) -> String {
        format!("{}+{}{NOREPLY}", self.id, self.login)
    }

    /// Whether an address is known to be this account's: [`Account::email`], with or without its `ID+`.
    pub fn is_verified_email(&self, address: &str) -> bool {
        let own = [self.email(), format!("{}{NOREPLY}", self.login)];
        own.iter().any(|own| own.eq_ignore_ascii_case(address))
    }
}

/// What an account is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AccountKind {
    /// A person.
    User,
    /// A group that owns repositories.
    Organization,
    /// The face of an App.
    Bot,
}

impl AccountKind {
    /// REST's `type` and GraphQL's `__typename`.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "User",
            Self::Organization => "Organization",
            Self::Bot => "Bot",
        }
    }
}

/// A member's standing in an organisation.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum OrgRole {
    /// Has what the organisation's [`OrgPolicy`] and their teams give.
    Member,
    /// Administers every repository.
    #[serde(rename = "admin")]
    Owner,
}

impl World {
    /// Adds an account. No API does this on GitHub, so there is no actor.
    pub fn create_account(&mut self, login: &str, kind: AccountKind) -> Result<AccountId> {
        let stem = if kind == AccountKind::Bot { login.strip_suffix("[bot]") } else { Some(login) };
        if !stem.is_some_and(names::is_login) {
            return Err(Error::field("User", "login", FieldCode::Invalid));
        }
        if self.account(login).is_ok() {
            return Err(Error::field("User", "login", FieldCode::AlreadyExists));
        }
        let created_at = self.now();
        let id = self.db.accounts.insert(|id| Account {
            id,
            last_project: 0,
            login: login.into(),
            kind,
            members: BTreeMap::new(),
            public_members: BTreeSet::new(),
            policy: OrgPolicy::default(),
            profile: Profile::default(),
            emails: Vec::new(),
            following: BTreeSet::new(),
            created_at,
            updated_at: created_at,
        });
        self.logins.insert(login.to_ascii_lowercase(), id);
        self.add_default_issue_types(id);
        Ok(id)
    }

    /// Adds an organisation with one owner.
    pub fn create_organization(&mut self, login: &str, owner: AccountId) -> Result<AccountId> {
        let id = self.create_account(login, AccountKind::Organization)?;
        self.db.accounts[id].members.insert(owner, OrgRole::Owner);
        Ok(id)
    }

    /// The account with this login, in any case.
    pub fn account(&self, login: &str) -> Result<&Account> {
        self.logins.get(&login.to_ascii_lowercase()).map(|id| &self[*id]).ok_or(Error::NotFound)
    }

    /// The organisation with this login.
    pub fn organization(&self, login: &str) -> Result<&Account> {
        self.account(login)
            .ok()
            .filter(|account| account.kind == AccountKind::Organization)
            .ok_or(Error::NotFound)
    }

    /// Every account, oldest first.
    pub fn accounts(&self) -> impl DoubleEndedIterator<Item = &Account> {
        self.db.accounts.iter()
    }

    /// The organisations that a user belongs to.
    pub fn organizations_of(&self, user: AccountId) -> impl DoubleEndedIterator<Item = &Account> {
        self.accounts().filter(move |account| account.members.contains_key(&user))
    }

    /// The account that a commit's address belongs to: `LOGIN@users.noreply.github.com`, with or without `ID+`.
    pub fn account_by_email(&self, email: &str) -> Option<&Account> {
        self.account(email.strip_suffix(NOREPLY)?.rsplit('+').next()?).ok()
    }

    /// How an account signs a commit made at this moment.
    pub fn identity(&self, account: AccountId) -> Identity {
        Identity {
            name: self[account].login.clone(),
            email: self[account].email(),
            date: self.now(),
        }
    }

    /// The committer of the commits that GitHub makes on someone's behalf.
    pub(crate) fn github_identity(&self) -> Identity {
        Identity { name: "GitHub".into(), email: "noreply@github.com".into(), date: self.now() }
    }
}
