//! GitHub Apps. Each is installed on every repository, and acts through its bot account.

use std::collections::BTreeMap;

use jiff::Timestamp;
use soundstage_core::audit::Source;

use crate::{
    AccountId, AccountKind, Actor, AppId, AppSeed, Error, Level, Permission, Result, Token, World,
    random_secret,
};

/// What the value of an installation's token starts with.
pub(crate) const INSTALLATION_PREFIX: &str = "ghs_";

/// A GitHub App.
#[derive(Debug, Clone)]
pub struct App {
    /// Its id.
    pub id: AppId,
    /// Its name, which is also its slug.
    pub name: String,
    /// The account `NAME[bot]`, which what it does is credited to.
    pub bot: AccountId,
    /// Who registered it.
    pub owner: AccountId,
    /// What its installations may do.
    pub permissions: BTreeMap<Permission, Level>,
    /// When it was registered.
    pub created_at: Timestamp,
}

impl App {
    /// Whether it was granted the right to change an area.
    pub fn may_write(&self, permission: Permission) -> bool {
        self.permissions.get(&permission) == Some(&Level::Write)
    }
}

impl World {
    /// Every App, oldest first.
    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.db.apps.iter()
    }

    /// The App with this name, in any case.
    pub fn app(&self, name: &str) -> Result<&App> {
        self.apps().find(|app| app.name.eq_ignore_ascii_case(name)).ok_or(Error::NotFound)
    }

    /// The App whose bot this account is.
    pub fn app_of(&self, account: AccountId) -> Option<&App> {
        self.apps().find(|app| app.bot == account)
    }

    /// The App that an actor is.
    pub fn acting_app(&self, actor: &Actor) -> Option<&App> {
        self.app_of(actor.account?)
    }

    /// The actor's account, for an operation that only a person may use.
    pub fn acting_user(&self, actor: &Actor) -> Result<AccountId> {
        match self.acting_app(actor) {
            Some(_) => Err(Error::Forbidden("Resource not accessible by integration".into())),
            None => actor.signed_in(),
        }
    }

    /// The token that `source` uses to act as an App, with all its permissions. It is minted on first use.
    pub fn installation_token(&mut self, app: AppId, source: Source) -> Result<&Token> {
        let App { bot, permissions, .. } = self.find(app)?.clone();
        let existing = self.tokens().find(|token| token.account == bot && token.source == source);
        if let Some(id) = existing.map(|token| token.id) {
            return Ok(&self[id]);
        }
        Ok(self.add_token(random_secret(INSTALLATION_PREFIX)?, bot, source, Some(permissions)))
    }

    /// The token that `source` uses to act as a user or an App of the seed.
    pub fn actor_token(&mut self, name: &str, source: Source) -> Result<&Token> {
        match self.app(name).map(|app| app.id) {
            Ok(app) => self.installation_token(app, source),
            Err(_) => self.user_token(name, source),
        }
    }

    pub(crate) fn plant_app(&mut self, name: &str, seed: &AppSeed) -> Result<()> {
        let owner = self.account(self.seed.default_user())?.id;
        let bot = self.create_account(&format!("{name}[bot]"), AccountKind::Bot)?;
        let mut permissions = seed.permissions.clone();
        permissions.entry(Permission::Metadata).or_insert(Level::Read);
        let (name, created_at) = (name.to_owned(), self.now());
        self.db.apps.insert(|id| App { id, name, bot, owner, permissions, created_at });
        Ok(())
    }
}
