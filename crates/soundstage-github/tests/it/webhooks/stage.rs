//! A local GitHub whose webhooks go to a receiver.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::path::Path;

use serde_json::{Value, json};
use soundstage_github::harness::Options;

use super::receiver::{Received, Receiver};
use crate::support::{GitHub, webhook_schema};

pub(super) const APP: &str = "/repos/acme/app";

/// When it is dropped, every payload that GitHub made is checked against its published schema.
pub(super) struct Stage {
    github: GitHub,
    pub(super) receiver: Receiver,
}

impl Stage {
    /// The App `cody` asks for `events`, and has the permissions for any but those about checks.
    pub(super) fn hearing(events: &[&str]) -> Stage {
        let permissions = json!({
            "issues": "write", "pull_requests": "write", "contents": "write", "statuses": "write", "deployments": "read",
        });
        Stage::with_apps(json!({"cody": {"permissions": permissions, "events": events}}))
    }

    /// Each App's webhook is at `/NAME`. `acme/app` has the issue 1, and hubot's pull request (2) from `feature`.
    pub(super) fn with_apps(apps: Value) -> Stage {
        Stage::start(Receiver::start(), apps, Options::default())
    }

    pub(super) fn start(receiver: Receiver, mut apps: Value, options: Options) -> Stage {
        for (name, app) in apps.as_object_mut().unwrap() {
            app["webhook"] = receiver.url(&format!("/{name}")).into();
        }
        let seed = json!({
            "users": ["octocat", "hubot", "alice"],
            "orgs": {"acme": {"teams": {"Core": {"members": ["alice"], "repos": {"app": "write"}}}}},
            "apps": apps,
            "repos": {"acme/other": {}, "octocat/own": {}, "acme/app": {
                "files": {"README.md": "# app\n", "old.txt": "old\n"},
                "branches": {"feature": {"files": {"a.txt": "a\n"}}, "next": {"files": {"b.txt": "b\n"}}, "stable": {}},
                "collaborators": {"hubot": "write", "alice": "write"},
                "labels": ["bug"],
                "milestones": ["v1"],
                "issues": [{"title": "Crash", "body": "Boom", "comments": [{"body": "Seen"}]}],
                "pulls": [{"title": "Add a", "head": "feature", "author": "hubot"}],
            }},
        });
        let key_folder = Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("app-keys"));
        Stage { github: GitHub::start_with(seed, Options { key_folder, ..options }), receiver }
    }

    /// What has arrived since the last call, once nothing more is on its way.
    pub(super) fn received(&self) -> Vec<Received> {
        self.runtime.block_on(self.server.settle());
        self.receiver.take()
    }

    /// The payloads that have arrived, after checking that they are exactly these, in this order.
    #[track_caller]
    pub(super) fn sent<const N: usize>(&self, names: [&str; N]) -> [Value; N] {
        let received = self.received();
        assert_eq!(received.iter().map(Received::name).collect::<Vec<_>>(), names);
        std::array::from_fn(|index| received[index].payload())
    }

    /// Checks that one webhook has arrived, and that its payload has these members.
    #[track_caller]
    pub(super) fn sent_one(&self, name: &str, members: Value) {
        let [payload] = self.sent([name]);
        has(&payload, members);
    }

    /// Each arrival as `PATH NAME`.
    pub(super) fn who_heard(&self) -> Vec<String> {
        self.received().iter().map(|it| format!("{} {}", it.0.uri(), it.name())).collect()
    }

    /// Gives `acme/app` a webhook that takes JSON, and returns its URL in the API. Its ping is thrown away.
    pub(super) fn add_hook(&self, url: &str, events: &[&str]) -> String {
        let hook = json!({"config": {"url": url, "content_type": "json"}, "events": events});
        let hook = self.post(&format!("{APP}/hooks"), hook).is(201);
        self.received();
        format!("{APP}/hooks/{}", hook["id"])
    }

    pub(super) fn open_issue(&self, title: &str) -> Value {
        self.post(&format!("{APP}/issues"), json!({"title": title})).is(201)
    }

    pub(super) fn node_id(&self, path: &str) -> Value {
        self.get(path).ok()["node_id"].take()
    }
}

impl Deref for Stage {
    type Target = GitHub;

    fn deref(&self) -> &GitHub {
        &self.github
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if std::thread::panicking() {
            return;
        }
        self.runtime.block_on(self.server.settle());
        let deliveries = self.server.deliveries(0);
        let made = deliveries.iter().filter(|it| !it.hand_written);
        let faults: BTreeSet<_> =
            made.flat_map(|it| webhook_schema::faults(&it.event, &it.payload)).collect();
        assert!(faults.is_empty(), "payloads break GitHub's schemas: {faults:#?}");
    }
}

/// Checks some of an object's members; `issue/title` reaches inside.
#[track_caller]
pub(super) fn has(object: &Value, members: Value) {
    for (path, expected) in members.as_object().unwrap() {
        assert_eq!(object.pointer(&format!("/{path}")), Some(expected), "{path}");
    }
}

/// Takes out the times, in which two worlds differ.
pub(super) fn timeless(payload: Value) -> Value {
    match payload {
        Value::Object(members) => {
            let kept = members.into_iter().filter(|(name, _)| !name.ends_with("_at"));
            kept.map(|(name, value)| (name, timeless(value))).collect()
        }
        Value::Array(items) => items.into_iter().map(timeless).collect(),
        other => other,
    }
}
