//! GitHub Apps. Each is installed on every repository, and acts through its bot account.

use std::time::Duration;

use jiff::Timestamp;
use soundstage_core::audit::{Source, TokenKind};
use soundstage_core::duration::Period;

use crate::{
    Account, AccountId, AccountKind, Actor, AppId, AppSeed, Error, Id, InstallationId, Level,
    Permission, Permissions, Result, Token, World, random_secret,
};

const TOKEN_LIFETIME: Duration = Duration::from_secs(3600);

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
    pub permissions: Permissions,
    /// Its one installation, which may have been deleted.
    pub installation: InstallationId,
    /// The key with which its webhooks are signed.
    pub webhook_secret: String,
    /// How long a token that it mints lasts.
    pub token_lifetime: Duration,
    /// Whether its bot can be an assignee.
    pub assignable: bool,
    /// When it was registered.
    pub created_at: Timestamp,
}

impl App {
    /// Whether it was granted the right to change an area.
    pub fn may_write(&self, permission: Permission) -> bool {
        self.permissions.get(&permission) >= Some(&Level::Write)
    }

    /// The other name by which a JWT may give its issuer.
    pub fn client_id(&self) -> String {
        format!("Iv23li{:014}", self.id.0)
    }
}

impl AppSeed {
    /// How long a minted token lasts, or what is wrong with `token_lifetime`.
    pub(crate) fn lifetime(&self) -> Result<Duration, String> {
        let Some(text) = &self.token_lifetime else { return Ok(TOKEN_LIFETIME) };
        let Period(lifetime) = text.parse()?;
        if lifetime.as_secs() == 0 {
            return Err("GitHub's clock counts whole seconds, so the least is 1s".into());
        }
        Ok(lifetime)
    }
}

impl World {
    /// The seed's Apps, oldest first.
    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.db.apps.iter().filter(|app| Some(app.id) != self.actions.app)
    }

    /// The App with this name, in any case.
    pub fn app(&self, name: &str) -> Result<&App> {
        self.apps().find(|app| app.name.eq_ignore_ascii_case(name)).ok_or(Error::NotFound)
    }

    /// The account with this login, where a bot's may lack its `[bot]`.
    pub fn user_or_bot(&self, login: &str) -> Result<&Account> {
        self.app(login).map(|app| &self[app.bot]).or_else(|_| self.account(login))
    }

    /// The App whose bot this account is.
    pub fn app_of(&self, account: AccountId) -> Option<&App> {
        self.db.apps.iter().find(|app| app.bot == account)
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

    /// The token that `source` uses to act as an App, with all its permissions. It is minted on first use and never expires.
    pub fn installation_token(&mut self, app: AppId, source: Source) -> Result<&Token> {
        let App { bot, permissions, .. } = self.find(app)?.clone();
        if let Some(id) = self.standing_token(bot, TokenKind::Installation, source) {
            return Ok(&self[id]);
        }
        let value = random_secret(INSTALLATION_PREFIX)?;
        let token = self.new_token(TokenKind::Installation, value, bot, source);
        Ok(self.add_token(Token { permissions: Some(permissions), ..token }))
    }

    /// Stands for every JWT of an App that `source` shows. It has no value and no permission.
    pub fn jwt_token(&mut self, app: AppId, source: Source) -> &Token {
        let bot = self[app].bot;
        if let Some(id) = self.standing_token(bot, TokenKind::App, source) {
            return &self[id];
        }
        let token = self.new_token(TokenKind::App, String::new(), bot, source);
        self.add_token(Token { permissions: Some(Permissions::new()), ..token })
    }

    /// The App that an actor has proved to be, by a JWT.
    pub fn authenticated_app(&self, actor: &Actor) -> Result<&App> {
        let by_jwt = actor.token.is_some_and(|token| self[token].kind == TokenKind::App);
        self.acting_app(actor).filter(|_| by_jwt).ok_or(Error::BadCredentials)
    }

    /// The token that `source` uses to act as a user or an App of the seed.
    pub fn actor_token(&mut self, name: &str, source: Source) -> Result<&Token> {
        match self.app(name).map(|app| app.id) {
            Ok(app) => self.installation_token(app, source),
            Err(_) => self.user_token(name, source),
        }
    }

    pub(crate) fn plant_app(&mut self, name: &str, seed: &AppSeed) -> Result<AppId> {
        let owner = self.account(self.seed.default_user())?.id;
        let bot = self.create_account(&format!("{name}[bot]"), AccountKind::Bot)?;
        let mut permissions = seed.permissions.clone();
        permissions.entry(Permission::Metadata).or_insert(Level::Read);
        let id = self.db.apps.next_id();
        let app = App {
            id,
            name: name.to_owned(),
            bot,
            owner,
            permissions,
            // The Apps are installed in this order, once the repositories exist.
            installation: InstallationId(InstallationId::FIRST + (id.0 - AppId::FIRST)),
            webhook_secret: random_secret("")?,
            token_lifetime: seed.lifetime().map_err(Error::Unprocessable)?,
            assignable: seed.assignable,
            created_at: self.now(),
        };
        self.db.apps.insert(|_| app);
        self.plant_app_hook(id, seed);
        Ok(id)
    }

    /// Running programs hold the secrets of `old`, which has the same seed.
    pub(crate) fn inherit_webhook_secrets(&mut self, old: &World) {
        for app in old.apps() {
            self.db.apps[app.id].webhook_secret.clone_from(&app.webhook_secret);
        }
    }
}
