//! Webhooks and their deliveries.

use soundstage_world::{Hook, RepoId};

use super::View;
use crate::json::{Json, NULL, object};
use crate::webhooks::{Attempt, Outcome};

impl View<'_> {
    /// A repository's webhook, with the outcome of its latest delivery.
    pub(crate) fn hook(self, repo: RepoId, hook: &Hook, latest: Option<&Outcome>) -> Json {
        let url = format!("{}/hooks/{}", self.repo_urls(repo).0, hook.id);
        let status = match latest {
            None => "unused",
            Some(outcome) if outcome.is_success() => "active",
            Some(Outcome { answer: Ok(_), .. }) => "misconfigured",
            Some(_) => "connection_error",
        };
        let code = latest.and_then(|it| it.answer.as_ref().ok()).map(|response| response.status);
        object! {
            "type": "Repository",
            "id": hook.id,
            "name": "web",
            "active": hook.settings.active,
            "events": hook.settings.events,
            "config": self.hook_config(hook),
            "updated_at": hook.updated_at,
            "created_at": hook.created_at,
            "url": url,
            "test_url": format_args!("{url}/test"),
            "ping_url": format_args!("{url}/pings"),
            "deliveries_url": format_args!("{url}/deliveries"),
            "last_response": object! { "code": code, "status": status, "message": latest.map(summary) },
        }
    }

    pub(crate) fn hook_config(self, hook: &Hook) -> Json {
        let config = &hook.settings.config;
        let mut json = object! {
            "content_type": config.content_type,
            "insecure_ssl": if config.insecure_ssl { "1" } else { "0" },
            "url": config.url,
        };
        json.insert_some("secret", self.world.hook_secret(hook).map(|_| "********"));
        json
    }
}

impl Attempt {
    /// A delivery as an item of a list.
    pub(crate) fn listed(&self, outcome: &Outcome) -> Json {
        object! {
            "id": self.seq,
            "guid": self.message.guid,
            "delivered_at": self.to.at,
            "redelivery": self.redelivery,
            "duration": (outcome.duration.as_secs_f64() * 100.0).round() / 100.0,
            "status": summary(outcome),
            "status_code": outcome.answer.as_ref().map_or(0, |response| response.status),
            "event": self.message.event,
            "action": self.message.action,
            "installation_id": self.to.installation,
            "repository_id": self.message.repo,
            "throttled_at": NULL,
        }
    }

    /// A delivery with its request and its answer.
    pub(crate) fn in_full(&self, outcome: &Outcome) -> Json {
        let response = outcome.answer.as_ref().ok();
        object! {
            ..self.listed(outcome),
            "url": self.to.url,
            "request": object! { "headers": self.headers, "payload": self.message.json() },
            "response": object! { "headers": response.map(|it| &it.headers), "payload": response.map(|it| &it.body) },
        }
    }
}

fn summary(outcome: &Outcome) -> String {
    match &outcome.answer {
        Ok(_) if outcome.is_success() => "OK".to_owned(),
        Ok(response) => format!("Invalid HTTP Response: {}", response.status),
        Err(failure) => failure.to_string(),
    }
}
