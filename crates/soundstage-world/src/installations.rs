//! An App's installation, and the tokens that are minted for it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use soundstage_core::audit::TokenKind;

use crate::apps::INSTALLATION_PREFIX;
use crate::{
    AccountId, Actor, AppId, Error, Id, InstallationEventId, InstallationId, Level, Permission,
    Permissions, Repo, RepoId, Result, Token, TokenId, World, random_secret,
};

const MAX_REPOSITORIES: usize = 500;

/// An App's access to every repository of the world.
#[derive(Debug, Clone)]
pub struct Installation {
    /// Its id.
    pub id: InstallationId,
    /// What is installed.
    pub app: AppId,
    /// The owner of the first repository; with no repository, the App's.
    pub account: AccountId,
    /// When the App suspended it, if it is suspended.
    pub suspended_at: Option<Timestamp>,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// One change to an installation.
#[derive(Debug, Clone)]
pub struct InstallationEvent {
    /// Its id. Later events have greater ids.
    pub id: InstallationEventId,
    /// Who caused it.
    pub actor: AccountId,
    /// What changed.
    pub installation: InstallationId,
    /// How.
    pub change: InstallationChange,
}

/// What can happen to an installation.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum InstallationChange {
    /// The App is uninstalled.
    Deleted,
    /// Its tokens stop working, and none can be minted.
    Suspended,
    /// They work again.
    Unsuspended,
}

/// How much less than the whole installation a new token is to reach.
#[derive(Debug, Clone, Default)]
pub struct TokenScope {
    /// Its permissions; all the App's if empty.
    pub permissions: Permissions,
    /// Repositories by name, without the owner.
    pub repository_names: Vec<String>,
    /// Repositories by id. With neither names nor ids, it is good for all.
    pub repository_ids: Vec<RepoId>,
}

impl Installation {
    pub(crate) fn check_active(&self) -> Result<()> {
        match self.suspended_at {
            Some(_) => Err(Error::Forbidden("This installation has been suspended".into())),
            None => Ok(()),
        }
    }
}

impl World {
    /// The installation of the App that shows its JWT, unless it was deleted.
    pub fn own_installation(&self, actor: &Actor) -> Result<&Installation> {
        self.find(self.authenticated_app(actor)?.installation)
    }

    /// The same, if it has this id.
    pub fn installation(&self, actor: &Actor, id: InstallationId) -> Result<&Installation> {
        Some(self.own_installation(actor)?).filter(|it| it.id == id).ok_or(Error::NotFound)
    }

    /// Deletes, suspends or unsuspends an installation. Asking for the state that it is in does nothing.
    pub fn change_installation(
        &mut self,
        actor: &Actor,
        id: InstallationId,
        change: InstallationChange,
    ) -> Result<()> {
        let is_suspended = self.installation(actor, id)?.suspended_at.is_some();
        let (actor, now) = (actor.signed_in()?, self.now());
        let installations = &mut self.db.installations;
        match (change, is_suspended) {
            (InstallationChange::Deleted, _) => installations.delete(id),
            (InstallationChange::Suspended, false) => installations[id].suspended_at = Some(now),
            (InstallationChange::Unsuspended, true) => installations[id].suspended_at = None,
            _ => return Ok(()),
        }
        installations[id].updated_at = now;
        let installation = id;
        self.db.installation_events.insert(|id| InstallationEvent {
            id,
            actor,
            installation,
            change,
        });
        Ok(())
    }

    /// The changes to installations after `last`, or all of them, oldest first.
    pub fn installation_events_after(
        &self,
        last: Option<InstallationEventId>,
    ) -> impl DoubleEndedIterator<Item = &InstallationEvent> {
        let first = last.map_or(InstallationEventId::FIRST, |last| last.0.saturating_add(1));
        self.db.installation_events.iter_from(InstallationEventId(first))
    }

    /// Mints a token that expires, for the part of the case that showed the JWT.
    pub fn mint_token(
        &mut self,
        actor: &Actor,
        id: InstallationId,
        scope: TokenScope,
    ) -> Result<TokenId> {
        let installation = self.installation(actor, id)?;
        installation.check_active()?;
        let app = &self[installation.app];
        let repositories = self.chosen_repositories(installation.account, &scope)?;
        let permissions = Some(narrowed(&app.permissions, scope.permissions)?);
        let end = self.now().as_second().saturating_add_unsigned(app.token_lifetime.as_secs());
        let expires_at = Some(Timestamp::from_second(end).unwrap_or(Timestamp::MAX));
        let source = self[actor.token.ok_or(Error::BadCredentials)?].source;
        let value = random_secret(INSTALLATION_PREFIX)?;
        let token = self.new_token(TokenKind::Installation, value, app.bot, source);
        Ok(self.add_token(Token { permissions, repositories, expires_at, ..token }).id)
    }

    /// Ends the installation token that the actor shows.
    pub fn revoke_token(&mut self, actor: &Actor) -> Result<()> {
        let id = self.shown_installation_token(actor)?.id;
        self.db.tokens[id].revoked = true;
        Ok(())
    }

    /// The installation token that the actor shows.
    pub fn shown_installation_token(&self, actor: &Actor) -> Result<&Token> {
        let token = &self[actor.token.ok_or(Error::Unauthenticated)?];
        if !matches!(token.kind, TokenKind::Installation | TokenKind::Workflow) {
            let message = "You must authenticate with an installation access token in order to \
                           use this endpoint.";
            return Err(Error::Forbidden(message.into()));
        }
        Ok(token)
    }

    /// The repositories that an installation token is good for, oldest first.
    pub fn token_repositories(&self, token: &Token) -> Vec<&Repo> {
        self.all_repos().filter(|repo| self.reaches(&token.actor(), repo.id)).collect()
    }

    pub(crate) fn install_apps(&mut self) {
        for app in Vec::from_iter(self.apps().map(|app| app.id)) {
            self.install_app(app);
        }
    }

    pub(crate) fn install_app(&mut self, app: AppId) {
        let account = self.all_repos().next().map_or(self[app].owner, |repo| repo.owner);
        let now = self.now();
        self.db.installations.insert(|id| Installation {
            id,
            app,
            account,
            suspended_at: None,
            created_at: now,
            updated_at: now,
        });
    }

    /// A name that several owners use means the repository of the installation's own account, or else the oldest.
    fn chosen_repositories(
        &self,
        account: AccountId,
        scope: &TokenScope,
    ) -> Result<Option<BTreeSet<RepoId>>> {
        let TokenScope { repository_names: names, repository_ids: ids, .. } = scope;
        if names.len() + ids.len() > MAX_REPOSITORIES {
            let message = format!("No more than {MAX_REPOSITORIES} repositories are allowed.");
            return Err(Error::Unprocessable(message));
        }
        let named = names.iter().map(|name| {
            let namesakes = self.all_repos().filter(|repo| repo.name.eq_ignore_ascii_case(name));
            namesakes.min_by_key(|repo| repo.owner != account)
        });
        let found = named.chain(ids.iter().map(|id| self.find(*id).ok()));
        let chosen: Option<BTreeSet<_>> = found.map(|repo| Some(repo?.id)).collect();
        let chosen = chosen.ok_or_else(|| {
            Error::unprocessable(
                "There is at least one repository that does not exist or is not accessible to the \
                 parent installation.",
            )
        })?;
        Ok(Some(chosen).filter(|chosen| !chosen.is_empty()))
    }
}

fn narrowed(granted: &Permissions, mut asked: Permissions) -> Result<Permissions> {
    if asked.is_empty() {
        return Ok(granted.clone());
    }
    if asked.keys().any(|area| !granted.contains_key(area)) {
        let message = "The permissions requested are not granted to this installation.";
        return Err(Error::unprocessable(message));
    }
    if asked.iter().any(|(area, level)| *level > granted[area] || !area.levels().contains(level)) {
        return Err(Error::unprocessable(
            "The level of access for permissions requested are not granted to this installation.",
        ));
    }
    asked.entry(Permission::Metadata).or_insert(Level::Read);
    Ok(asked)
}
