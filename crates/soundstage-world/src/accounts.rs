//! Users, organisations and bots.

use std::collections::BTreeMap;

use jiff::Timestamp;

use crate::{AccountId, Actor, Error, FieldCode, Identity, Result, World, names};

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
    /// When it was made.
    pub created_at: Timestamp,
}

impl Account {
    /// The address that ties commits to this account.
    pub fn email(&self) -> String {
        format!("{}+{}{NOREPLY}", self.id, self.login)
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
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OrgRole {
    /// Reads every repository, and may create new ones.
    Member,
    /// Administers every repository.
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
        let members = BTreeMap::new();
        let id = self.db.accounts.insert(|id| Account {
            id,
            login: login.into(),
            kind,
            members,
            created_at,
        });
        self.logins.insert(login.to_ascii_lowercase(), id);
        Ok(id)
    }

    /// Adds an organisation with one owner.
    pub fn create_organization(&mut self, login: &str, owner: AccountId) -> Result<AccountId> {
        let id = self.create_account(login, AccountKind::Organization)?;
        self.db.accounts[id].members.insert(owner, OrgRole::Owner);
        Ok(id)
    }

    /// Makes a user a member of an organisation that the actor owns, or changes their standing.
    pub fn set_member(
        &mut self,
        actor: &Actor,
        org: AccountId,
        user: AccountId,
        role: OrgRole,
    ) -> Result<()> {
        if self.find(org)?.members.get(&actor.signed_in()?) != Some(&OrgRole::Owner) {
            return Err(Error::Forbidden(
                "You must be an admin to add or update an organization membership.".into(),
            ));
        }
        if self.find(user)?.kind != AccountKind::User {
            return Err(Error::NotFound);
        }
        self.db.accounts[org].members.insert(user, role);
        Ok(())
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
