//! The webhooks of Apps and repositories.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{HookEvent, NEVER_SENT};
use crate::{
    Actor, AppId, AppSeed, Error, EventKind, HookId, Level, Need, Permission, RepoId, Result, Role,
    World,
};

/// Stands for every event.
const WILDCARD: &str = "*";

/// How many of a repository's webhooks may ask for one event.
const MAX_HOOKS: usize = 20;

/// A webhook.
#[derive(Debug, Clone)]
pub struct Hook {
    /// Its id.
    pub id: HookId,
    /// Whose it is.
    pub owner: HookOwner,
    /// What it is sent, and how.
    pub settings: HookSettings,
    /// When it was made.
    pub created_at: Timestamp,
    /// When it last changed.
    pub updated_at: Timestamp,
}

/// Whose a webhook is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookOwner {
    /// An App's, which hears of every repository that it is installed on.
    App(AppId),
    /// A repository's.
    Repo(RepoId),
}

/// What a webhook is sent, and how.
#[derive(Debug, Clone)]
pub struct HookSettings {
    /// How it is sent.
    pub config: HookConfig,
    /// The names of the events that it asks for.
    pub events: Vec<String>,
    /// Whether events are sent at all.
    pub active: bool,
}

/// Where and how deliveries are sent.
#[derive(Debug, Clone, Default)]
pub struct HookConfig {
    /// Where.
    pub url: String,
    /// The form of their bodies.
    pub content_type: HookContentType,
    /// The key of their signatures. Read it with [`World::hook_secret`].
    pub secret: Option<String>,
    /// Whether the receiver's certificate goes unchecked.
    pub insecure_ssl: bool,
}

/// The form of a delivery's body.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HookContentType {
    /// A form, whose field `payload` holds the JSON.
    #[default]
    Form,
    /// The JSON itself.
    Json,
}

/// What somebody asked to have sent to one of a repository's webhooks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum HookTrial {
    /// A `ping`.
    Ping,
    /// The latest `push`.
    Push,
}

impl HookSettings {
    /// Whether it asks for this event, by name or by `*`.
    pub fn asks_for(&self, event: HookEvent) -> bool {
        self.events.iter().any(|name| name == WILDCARD || name == event.name())
    }
}

fn refusal(message: impl Into<String>) -> Error {
    Error::custom("Hook", None, message.into())
}

/// Whether the text is an `http` or `https` URL with a host.
pub(crate) fn is_hook_url(url: &str) -> bool {
    let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
    rest.is_some_and(|rest| rest.starts_with(|first| !"/:?#".contains(first)))
        && !url.contains(|it: char| it.is_whitespace() || it.is_control())
}

fn check_config(config: &HookConfig) -> Result<()> {
    match config.url.as_str() {
        "" => Err(refusal("Config must contain URL")),
        url if !is_hook_url(url) => Err(refusal("Config url must be an http or https URL")),
        _ => Ok(()),
    }
}

fn check_repo_event(name: &str) -> Result<()> {
    match HookEvent::named(name) {
        Some(HookEvent::RepositoryDispatch) => {
            Err(refusal(format!("These events are not allowed for this hook: {name}")))
        }
        None if NEVER_SENT.split(' ').any(|it| it == name) => {
            Err(Error::Unimplemented(format!("the `{name}` webhook")))
        }
        None if name != WILDCARD => Err(refusal(format!("{name} is not a valid event name"))),
        _ => Ok(()),
    }
}

impl World {
    /// Whether there is any webhook.
    pub fn has_hooks(&self) -> bool {
        self.db.hooks.iter().next().is_some()
    }

    /// The webhooks that are told of an event in a repository, oldest first.
    pub fn subscribers(&self, repo: RepoId, event: HookEvent) -> impl Iterator<Item = &Hook> {
        let is_check = matches!(event, HookEvent::CheckRun | HookEvent::CheckSuite);
        self.db.hooks.iter().filter(move |hook| {
            let asks = hook.settings.active && hook.settings.asks_for(event);
            match hook.owner {
                HookOwner::Repo(id) => id == repo && asks && event != HookEvent::RepositoryDispatch,
                HookOwner::App(app) => {
                    let app = &self[app];
                    self.find(app.installation).is_ok_and(|it| it.suspended_at.is_none())
                        && (asks || (is_check && app.may_write(Permission::Checks)))
                }
            }
        })
    }

    /// The key with which a webhook's deliveries are signed.
    pub fn hook_secret<'a>(&'a self, hook: &'a Hook) -> Option<&'a str> {
        let given = match hook.owner {
            HookOwner::App(app) => Some(self[app].webhook_secret.as_str()),
            HookOwner::Repo(_) => None,
        };
        hook.settings.config.secret.as_deref().or(given).filter(|secret| !secret.is_empty())
    }

    /// An App's webhook.
    pub fn app_hook(&self, app: AppId) -> Result<&Hook> {
        self.hooks_of(HookOwner::App(app)).next().ok_or(Error::NotFound)
    }

    /// The names of the events that an App asks for.
    pub fn app_events(&self, app: AppId) -> &[String] {
        self.app_hook(app).map_or(&[], |hook| &hook.settings.events)
    }

    /// Changes where and how deliveries are sent to the App that shows its JWT.
    pub fn configure_app_hook(&mut self, actor: &Actor, config: HookConfig) -> Result<()> {
        let app = self.authenticated_app(actor)?.id;
        check_config(&config)?;
        let Hook { id, settings, .. } = self.app_hook(app)?.clone();
        self.write_hook(id, HookSettings { config, ..settings });
        Ok(())
    }

    /// A repository's webhooks, oldest first, for an admin who reads or changes them.
    pub fn repo_hooks(&self, actor: &Actor, repo: RepoId, level: Level) -> Result<Vec<&Hook>> {
        actor.signed_in()?;
        let need = Need { role: Role::Admin, permission: Permission::RepositoryHooks, level };
        match self.authorize(actor, repo, need) {
            Err(Error::Denied(_)) => Err(Error::NotFound),
            other => other.map(|_| self.hooks_of(HookOwner::Repo(repo)).collect()),
        }
    }

    /// One of those.
    pub fn repo_hook(
        &self,
        actor: &Actor,
        repo: RepoId,
        id: HookId,
        level: Level,
    ) -> Result<&Hook> {
        let hooks = self.repo_hooks(actor, repo, level)?;
        hooks.into_iter().find(|hook| hook.id == id).ok_or(Error::NotFound)
    }

    /// Gives a repository a webhook, and pings it if it is active.
    pub fn create_hook(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        settings: HookSettings,
    ) -> Result<HookId> {
        check_settings(&settings, &self.repo_hooks(actor, repo, Level::Write)?)?;
        let active = settings.active;
        let id = self.insert_hook(HookOwner::Repo(repo), settings);
        if active {
            self.emit(actor, repo, EventKind::HookTried(id, HookTrial::Ping))?;
        }
        Ok(id)
    }

    /// Replaces the settings of a repository's webhook.
    pub fn update_hook(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        id: HookId,
        settings: HookSettings,
    ) -> Result<()> {
        self.repo_hook(actor, repo, id, Level::Write)?;
        let others = self.hooks_of(HookOwner::Repo(repo)).filter(|hook| hook.id != id);
        check_settings(&settings, &others.collect::<Vec<_>>())?;
        self.write_hook(id, settings);
        Ok(())
    }

    /// Deletes a repository's webhook.
    pub fn delete_hook(&mut self, actor: &Actor, repo: RepoId, id: HookId) -> Result<()> {
        self.repo_hook(actor, repo, id, Level::Write)?;
        self.db.hooks.delete(id);
        Ok(())
    }

    /// Has a ping sent to a repository's webhook, or the latest push if it asks for pushes.
    pub fn try_hook(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        id: HookId,
        trial: HookTrial,
    ) -> Result<()> {
        let hook = self.repo_hook(actor, repo, id, Level::Read)?;
        if trial == HookTrial::Ping || hook.settings.asks_for(HookEvent::Push) {
            self.emit(actor, repo, EventKind::HookTried(id, trial))?;
        }
        Ok(())
    }

    pub(crate) fn plant_app_hook(&mut self, app: AppId, seed: &AppSeed) {
        let Some(url) = seed.webhook.clone() else { return };
        let config = HookConfig { url, content_type: HookContentType::Json, ..Default::default() };
        let settings = HookSettings { config, events: seed.events.clone(), active: true };
        self.insert_hook(HookOwner::App(app), settings);
    }

    fn hooks_of(&self, owner: HookOwner) -> impl Iterator<Item = &Hook> {
        self.db.hooks.iter().filter(move |hook| hook.owner == owner)
    }

    fn insert_hook(&mut self, owner: HookOwner, settings: HookSettings) -> HookId {
        let (now, settings) = (self.now(), tidy(settings));
        self.db.hooks.insert(|id| Hook { id, owner, settings, created_at: now, updated_at: now })
    }

    fn write_hook(&mut self, id: HookId, settings: HookSettings) {
        self.db.hooks[id].updated_at = self.now();
        self.db.hooks[id].settings = tidy(settings);
    }
}

fn tidy(mut settings: HookSettings) -> HookSettings {
    settings.events.sort();
    settings.events.dedup();
    settings
}

/// Webhooks may share a URL only if they share no event.
fn check_settings(settings: &HookSettings, others: &[&Hook]) -> Result<()> {
    check_config(&settings.config)?;
    settings.events.iter().try_for_each(|name| check_repo_event(name))?;
    for event in HookEvent::ALL.iter().copied().filter(|event| settings.asks_for(*event)) {
        let rivals = || others.iter().filter(|other| other.settings.asks_for(event));
        if rivals().any(|other| other.settings.config.url == settings.config.url) {
            return Err(refusal("Hook already exists on this repository"));
        }
        if rivals().count() >= MAX_HOOKS {
            let name = event.name();
            return Err(refusal(format!(
                "The \"{name}\" event cannot have more than {MAX_HOOKS} hooks"
            )));
        }
    }
    Ok(())
}
