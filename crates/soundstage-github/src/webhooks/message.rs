//! What is sent, to whom, and the request that carries it.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use bytes::Bytes;
use ring::hmac;
use serde_json::Value;
use soundstage_world::{
    Hook, HookContentType, HookId, HookOwner, InstallationId, RepoId, Timestamp, World,
};

/// What a redelivery keeps.
pub(crate) struct Message {
    pub(crate) guid: String,
    pub(crate) event: String,
    pub(crate) action: Option<String>,
    pub(crate) repo: Option<RepoId>,
    /// JSON.
    pub(crate) payload: Bytes,
    pub(crate) content_type: HookContentType,
    pub(crate) origin: Origin,
}

/// Where a message's payload came from.
pub(crate) enum Origin {
    Event,
    /// From an event, had this error not prevented it.
    Unrendered(String),
    HandWritten {
        signed: bool,
    },
}

/// A webhook as it was when a delivery was queued.
#[derive(Clone)]
pub(crate) struct Recipient {
    pub(crate) hook: HookId,
    pub(crate) url: String,
    pub(crate) app: Option<String>,
    pub(crate) installation: Option<InstallationId>,
    /// The time on GitHub's clock.
    pub(crate) at: Timestamp,
    owner: HookOwner,
    secret: Option<String>,
}

impl Recipient {
    pub(crate) fn of(world: &World, hook: &Hook) -> Recipient {
        let app = match hook.owner {
            HookOwner::App(app) => Some(&world[app]),
            HookOwner::Repo(_) => None,
        };
        Recipient {
            hook: hook.id,
            url: hook.settings.config.url.clone(),
            app: app.map(|app| app.name.clone()),
            installation: app.map(|app| app.installation),
            at: world.now(),
            owner: hook.owner,
            secret: world.hook_secret(hook).map(str::to_owned),
        }
    }
}

impl Message {
    pub(crate) fn hand_written(hook: &Hook, event: &str, payload: &Value, signed: bool) -> Message {
        Message {
            guid: new_guid(),
            event: event.to_owned(),
            action: payload["action"].as_str().map(str::to_owned),
            repo: payload["repository"]["id"].as_u64().map(RepoId),
            payload: payload.to_string().into(),
            content_type: hook.settings.config.content_type,
            origin: Origin::HandWritten { signed },
        }
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_slice(&self.payload).unwrap_or_default()
    }

    pub(super) fn body(&self) -> Bytes {
        match self.content_type {
            HookContentType::Json => self.payload.clone(),
            HookContentType::Form => {
                let parts = form_urlencoded::byte_serialize(&self.payload);
                ["payload="].into_iter().chain(parts).collect::<String>().into()
            }
        }
    }

    /// GitHub's headers, spelled as GitHub spells them.
    pub(super) fn headers(&self, to: &Recipient) -> BTreeMap<&'static str, String> {
        let (target_type, target) = match to.owner {
            HookOwner::App(app) => ("integration", app.to_string()),
            HookOwner::Repo(repo) => ("repository", repo.to_string()),
        };
        let content_type = match self.content_type {
            HookContentType::Json => "application/json",
            HookContentType::Form => "application/x-www-form-urlencoded",
        };
        let mut headers = BTreeMap::from([
            ("Accept", "*/*".to_owned()),
            ("Content-Type", content_type.to_owned()),
            ("User-Agent", "GitHub-Hookshot/soundstage".to_owned()),
            ("X-GitHub-Delivery", self.guid.clone()),
            ("X-GitHub-Event", self.event.clone()),
            ("X-GitHub-Hook-ID", to.hook.to_string()),
            ("X-GitHub-Hook-Installation-Target-ID", target),
            ("X-GitHub-Hook-Installation-Target-Type", target_type.to_owned()),
        ]);
        let secret = match self.origin {
            // Any other key would do. This one is the same on a redelivery.
            Origin::HandWritten { signed: false } => Some(&self.guid),
            _ => to.secret.as_ref(),
        };
        if let Some(secret) = secret {
            let body = self.body();
            let sha1 = signature(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret, &body);
            let sha256 = signature(hmac::HMAC_SHA256, secret, &body);
            headers.insert("X-Hub-Signature", format!("sha1={sha1}"));
            headers.insert("X-Hub-Signature-256", format!("sha256={sha256}"));
        }
        headers
    }
}

fn signature(algorithm: hmac::Algorithm, secret: &str, body: &[u8]) -> String {
    let tag = hmac::sign(&hmac::Key::new(algorithm, secret.as_bytes()), body);
    hex::encode(tag)
}

/// A version 4 UUID. It must be unique, not secret, so the hasher's random keys are a source that cannot fail.
pub(super) fn new_guid() -> String {
    let keys = RandomState::new();
    let hex = format!("{:016x}{:016x}", keys.hash_one(0), keys.hash_one(1));
    format!("{}-{}-4{}-8{}-{}", &hex[..8], &hex[8..12], &hex[13..16], &hex[17..20], &hex[20..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_the_example_in_githubs_documentation() {
        assert_eq!(
            signature(hmac::HMAC_SHA256, "It's a Secret to Everybody", b"Hello, World!"),
            "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
        );
    }
}
