//! Who gets which token.
//!
//! A user has a token for each source, so that the audit trail can tell a step's call from an agent's or a service's.
//! The case's variables hold the steps' tokens, which are exchanged on the way to anyone else.

use std::path::PathBuf;

use soundstage_core::audit::Source;
use soundstage_core::failure::Failure;
use soundstage_core::problem::suggest;
use soundstage_core::variables::{Variables, as_text, given_name};
use soundstage_world::Seed;

use super::github::GitHub;
use super::stage::cannot;

pub(super) struct Credentials {
    github: GitHub,
    /// Where git's configuration files go.
    folder: PathBuf,
    /// The name and token for steps of each user, and then of each App. The first is the default actor.
    actors: Vec<(String, String)>,
    /// How many of them are users.
    users: usize,
    /// Each App's ids, key and webhook secret.
    apps: Variables,
}

impl Credentials {
    pub(super) fn new(github: &GitHub, seed: &Seed, folder: PathBuf) -> Result<Self, Failure> {
        let (users, apps) = (seed.users(), seed.apps.keys().map(String::as_str));
        let token = |login: &str| Ok((login.to_owned(), github.token(login, Source::Step)?));
        let app_env = github.local().map(|local| local.app_env()).transpose();
        Ok(Self {
            github: github.clone(),
            folder,
            users: users.len(),
            apps: app_env.map_err(cannot("make the Apps' keys"))?.into_iter().flatten().collect(),
            actors: users.into_iter().chain(apps).map(token).collect::<Result<_, Failure>>()?,
        })
    }

    pub(super) fn default_user(&self) -> &str {
        self.actors.first().map_or("", |(login, _)| login)
    }

    /// A user's or an App's name, as the world spells it, and token.
    pub(super) fn user(&self, login: &str) -> Result<(&str, &str), Failure> {
        let found = self.actors.iter().find(|(known, _)| known.eq_ignore_ascii_case(login));
        found.map(|(login, token)| (login.as_str(), token.as_str())).ok_or_else(|| {
            let hint = suggest(login, self.actors.iter().map(|(login, _)| login.as_str()));
            Failure::setup(format!("unknown user `{login}`: {hint}"))
        })
    }

    /// `GH_TOKEN`, `GITHUB_TOKEN`, each `<USER>_TOKEN`, and the Apps' variables.
    pub(super) fn variables(&self) -> Variables {
        let users = self.actors.iter().take(self.users);
        let users = users.map(|(login, token)| (given_name(login, "TOKEN"), token.as_str()));
        let actor = self.actors.first().into_iter();
        let actor = actor.flat_map(|(_, token)| {
            ["GH_TOKEN", "GITHUB_TOKEN"].map(|name| (name.to_owned(), token.as_str()))
        });
        let mut variables: Variables = users.chain(actor).collect();
        variables.set_all(&self.apps);
        variables
    }

    /// The variables that an agent, a job or a service may see. One that holds a token is left out, unless the token is the
    /// `actor`'s or the variable is among those `named` for this holder. Only a service sees the Apps' secrets.
    pub(super) fn hand_over(
        &self,
        variables: &Variables,
        named: &Variables,
        actor: Option<&str>,
        source: Source,
    ) -> Result<Variables, Failure> {
        let mut handed = Variables::default();
        for (name, value) in variables.iter() {
            let mut text = as_text(value).into_owned();
            let held: Vec<_> =
                self.actors.iter().filter(|(_, token)| text.contains(token)).collect();
            if source != Source::Service
                && named.get(name).is_none()
                && self.holds_app_secret(&text)
            {
                continue;
            }
            if held.is_empty() {
                handed.set(name, value.clone());
            } else if named.get(name).is_some()
                || held.iter().all(|(login, _)| Some(login.as_str()) == actor)
            {
                for (login, token) in held {
                    text = text.replace(token, &self.github.token(login, source)?);
                }
                handed.set(name, text);
            }
        }
        Ok(handed)
    }

    fn holds_app_secret(&self, text: &str) -> bool {
        self.apps.texts().any(|(name, secret)| !name.ends_with("_ID") && text.contains(&*secret))
    }

    /// The first user whose token these variables hold.
    pub(super) fn owner(&self, variables: &Variables) -> Option<&str> {
        let held = |token: &str| variables.texts().any(|(_, text)| text.contains(token));
        self.actors.iter().find(|(_, token)| held(token)).map(|(login, _)| login.as_str())
    }

    /// The variables that make gh and git act as a user.
    pub(super) fn sign_in(
        &self,
        login: &str,
        source: Source,
    ) -> Result<Vec<(String, String)>, Failure> {
        self.github.user_env(&self.folder, login, source)
    }
}
