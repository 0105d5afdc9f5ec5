use base64::prelude::*;
use crypto_box::PublicKey;
use crypto_box::aead::OsRng;
use serde_json::{Value, json};

use crate::support::{Client, GitHub, column, covers};

covers! {
    secrets_live_in_every_vault: [
        "actions/add-selected-repo-to-org-secret", "actions/create-or-update-environment-secret",
        "actions/create-or-update-org-secret", "actions/create-or-update-repo-secret",
        "actions/delete-environment-secret", "actions/delete-org-secret", "actions/delete-repo-secret",
        "actions/get-environment-public-key", "actions/get-environment-secret", "actions/get-org-public-key",
        "actions/get-org-secret", "actions/get-repo-public-key", "actions/get-repo-secret",
        "actions/list-environment-secrets", "actions/list-org-secrets", "actions/list-repo-organization-secrets",
        "actions/list-repo-secrets", "actions/list-selected-repos-for-org-secret",
        "actions/remove-selected-repo-from-org-secret", "actions/set-selected-repos-for-org-secret",
        "agents/add-selected-repo-to-org-secret", "agents/create-or-update-org-secret",
        "agents/create-or-update-repo-secret", "agents/delete-org-secret", "agents/delete-repo-secret",
        "agents/get-org-public-key", "agents/get-org-secret", "agents/get-repo-public-key", "agents/get-repo-secret",
        "agents/list-org-secrets", "agents/list-repo-organization-secrets", "agents/list-repo-secrets",
        "agents/list-selected-repos-for-org-secret", "agents/remove-selected-repo-from-org-secret",
        "agents/set-selected-repos-for-org-secret", "codespaces/add-repository-for-secret-for-authenticated-user",
        "codespaces/add-selected-repo-to-org-secret", "codespaces/create-or-update-org-secret",
        "codespaces/create-or-update-repo-secret", "codespaces/create-or-update-secret-for-authenticated-user",
        "codespaces/delete-org-secret", "codespaces/delete-repo-secret",
        "codespaces/delete-secret-for-authenticated-user", "codespaces/get-org-public-key", "codespaces/get-org-secret",
        "codespaces/get-public-key-for-authenticated-user", "codespaces/get-repo-public-key",
        "codespaces/get-repo-secret", "codespaces/get-secret-for-authenticated-user", "codespaces/list-org-secrets",
        "codespaces/list-repo-secrets", "codespaces/list-repositories-for-secret-for-authenticated-user",
        "codespaces/list-secrets-for-authenticated-user", "codespaces/list-selected-repos-for-org-secret",
        "codespaces/remove-repository-for-secret-for-authenticated-user",
        "codespaces/remove-selected-repo-from-org-secret",
        "codespaces/set-repositories-for-secret-for-authenticated-user", "codespaces/set-selected-repos-for-org-secret",
        "dependabot/add-selected-repo-to-org-secret", "dependabot/create-or-update-org-secret",
        "dependabot/create-or-update-repo-secret", "dependabot/delete-org-secret", "dependabot/delete-repo-secret",
        "dependabot/get-org-public-key", "dependabot/get-org-secret", "dependabot/get-repo-public-key",
        "dependabot/get-repo-secret", "dependabot/list-org-secrets", "dependabot/list-repo-secrets",
        "dependabot/list-selected-repos-for-org-secret", "dependabot/remove-selected-repo-from-org-secret",
        "dependabot/set-selected-repos-for-org-secret",
    ],
    variables_live_in_every_vault: [
        "actions/add-selected-repo-to-org-variable", "actions/create-environment-variable",
        "actions/create-org-variable", "actions/create-repo-variable", "actions/delete-environment-variable",
        "actions/delete-org-variable", "actions/delete-repo-variable", "actions/get-environment-variable",
        "actions/get-org-variable", "actions/get-repo-variable", "actions/list-environment-variables",
        "actions/list-org-variables", "actions/list-repo-organization-variables", "actions/list-repo-variables",
        "actions/list-selected-repos-for-org-variable", "actions/remove-selected-repo-from-org-variable",
        "actions/set-selected-repos-for-org-variable", "actions/update-environment-variable",
        "actions/update-org-variable", "actions/update-repo-variable", "agents/add-selected-repo-to-org-variable",
        "agents/create-org-variable", "agents/create-repo-variable", "agents/delete-org-variable",
        "agents/delete-repo-variable", "agents/get-org-variable", "agents/get-repo-variable",
        "agents/list-org-variables", "agents/list-repo-organization-variables", "agents/list-repo-variables",
        "agents/list-selected-repos-for-org-variable", "agents/remove-selected-repo-from-org-variable",
        "agents/set-selected-repos-for-org-variable", "agents/update-org-variable", "agents/update-repo-variable",
    ],
}

const REPO: &str = "/repos/acme/app/actions";
const STAGING: &str = "/repos/acme/app/environments/staging";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "mallory"],
        "orgs": {"acme": {"members": ["hubot"]}},
        "repos": {
            "acme/app": {"environments": {"staging": {}}, "collaborators": {"hubot": "write"}},
            "acme/secret": {"private": true},
            "octocat/own": {},
        },
    }))
}

/// The body that sets a secret under `base`.
fn sealed(client: &Client, base: &str, value: &str) -> Value {
    let key = client.get(&format!("{base}/secrets/public-key")).ok();
    let bytes = BASE64_STANDARD.decode(key["key"].as_str().unwrap()).unwrap();
    let boxed = PublicKey::from_slice(&bytes).unwrap().seal(&mut OsRng, value.as_bytes()).unwrap();
    json!({"key_id": key["key_id"], "encrypted_value": BASE64_STANDARD.encode(boxed), "visibility": "selected"})
}

/// Selects repositories for the entry at `url`, and leaves `acme/app` selected.
fn select(github: &GitHub, url: &str) {
    let [app, secret] =
        ["app", "secret"].map(|name| github.get(&format!("/repos/acme/{name}")).ok()["id"].take());
    let url = github.get(url).ok()["selected_repositories_url"].as_str().unwrap().to_owned();
    let selected = || column(&github.get(&url).ok()["repositories"], "name");
    github.put(&url, json!({"selected_repository_ids": [secret]})).is(204);
    github.put(&format!("{url}/{app}"), json!({})).is(204);
    assert_eq!(selected(), json!(["app", "secret"]));
    github.delete(&format!("{url}/{secret}")).is(204);
    github.put(&format!("{url}/7"), json!({})).is(404);
    assert_eq!(selected(), json!(["app"]));
}

/// Checks that the organisation's entry `name` reaches `acme/app` alone.
fn check_shared(github: &GitHub, consumer: &str, kind: &str, name: &str) {
    for (repo, names) in [("app", json!([name])), ("secret", json!([]))] {
        let shared = github.get(&format!("/repos/acme/{repo}/{consumer}/organization-{kind}")).ok();
        assert_eq!(column(&shared[kind], "name"), names);
    }
}

fn bases(consumers: &[&str]) -> Vec<String> {
    let both = |it| [format!("/repos/acme/app/{it}"), format!("/orgs/acme/{it}")];
    consumers.iter().flat_map(both).chain([STAGING.to_owned()]).collect()
}

fn secrets_live_in_every_vault() {
    let github = start();
    let mut bases = bases(&["actions", "agents", "codespaces", "dependabot"]);
    bases.push("/user/codespaces".into());
    for base in &bases {
        github.put(&format!("{base}/secrets/token"), sealed(&github, base, "one")).is(201);
        github.put(&format!("{base}/secrets/Token"), sealed(&github, base, "two")).is(204);
    }
    for base in &bases {
        let url = format!("{base}/secrets/TOKEN");
        assert_eq!(github.get(&url).ok().get("value"), None);
        let list = github.get(&format!("{base}/secrets")).ok();
        assert_eq!(column(&list["secrets"], "name"), json!(["TOKEN"]), "{base}");
        if !base.starts_with("/repos/") {
            select(&github, &url);
        }
        if let Some(consumer @ ("actions" | "agents")) = base.strip_prefix("/orgs/acme/") {
            check_shared(&github, consumer, "secrets", "TOKEN");
        }
        github.delete(&url).is(204);
        github.delete(&url).is(404);
    }
}

fn variables_live_in_every_vault() {
    let github = start();
    for base in bases(&["actions", "agents"]) {
        let (list, url) = (format!("{base}/variables"), format!("{base}/variables/REGION"));
        let new = json!({"name": "zone", "value": "eu", "visibility": "selected"});
        github.post(&list, new.clone()).is(201);
        github.post(&list, new).fails(409, "already exists");
        github.patch(&format!("{list}/ZONE"), json!({"name": "region"})).is(204);
        assert_eq!(github.get(&url).ok()["value"], "eu");
        github.patch(&url, json!({"value": "us"})).is(204);
        assert_eq!(column(&github.get(&list).ok()["variables"], "value"), json!(["us"]));
        if let Some(consumer) = base.strip_prefix("/orgs/acme/") {
            select(&github, &url);
            check_shared(&github, consumer, "variables", "REGION");
            github.patch(&url, json!({"visibility": "private"})).is(204);
            github.get(&format!("{url}/repositories")).is(409);
        }
        github.delete(&url).is(204);
        github.get(&url).is(404);
    }
}

#[test]
fn a_bad_box_or_name_is_refused_and_never_recorded() {
    let github = start();
    let (url, good) = (format!("{REPO}/secrets/A"), sealed(&github, REPO, "hunter2"));
    let elsewhere = sealed(&github, STAGING, "hunter2");
    github.put(&url, elsewhere.clone()).fails(422, "key_id");
    for value in [&elsewhere["encrypted_value"], &json!("hunter2"), &json!("")] {
        github
            .put(&url, json!({"key_id": good["key_id"], "encrypted_value": value}))
            .fails(422, "sealed box");
    }
    github.put(&url, json!({"value": "hunter2"})).fails(422, "encrypted_value");
    github.put(&url, sealed(&github, REPO, &"x".repeat(48 * 1024 + 1))).fails(422, "too large");
    for name in ["1A", "A-B", "github_a", "%C3%A9"] {
        github.put(&format!("{REPO}/secrets/{name}"), good.clone()).fails(422, "Secret names");
    }
    assert_eq!(github.get(&format!("{REPO}/secrets")).ok()["total_count"], 0);
    assert!(
        !serde_json::to_string(&github.server.audit(0).collect::<Vec<_>>())
            .unwrap()
            .contains("hunter2")
    );
}

#[test]
fn vaults_are_closed_to_those_without_the_role() {
    let github = start();
    let (hubot, mallory) = (github.user("hubot"), github.user("mallory"));
    hubot.get(&format!("{REPO}/secrets")).ok();
    hubot.get("/repos/acme/app/codespaces/secrets").is(403);
    hubot.get("/orgs/acme/actions/variables").is(403);
    mallory.get(&format!("{REPO}/variables")).is(403);
    mallory.get(&format!("{STAGING}/secrets/public-key")).is(403);
    mallory.get("/repos/acme/secret/actions/secrets").is(404);
    github.anonymous().get(&format!("{REPO}/secrets")).is(401);

    let foreign = github.get("/repos/octocat/own").ok()["id"].take();
    let new = json!({"name": "A", "value": "a", "visibility": "selected", "selected_repository_ids": [foreign]});
    github.post("/orgs/acme/actions/variables", new).fails(422, "cannot be selected");
}

#[test]
fn variables_come_in_short_pages_up_to_a_limit() {
    let variables: Value = (0..100).map(|index| (format!("V{index}"), "x")).collect();
    let github = GitHub::start(
        json!({"repos": {"acme/app": {"environments": {"staging": {"variables": variables}}}}}),
    );
    for (query, size) in [("", 10), ("per_page=100", 30)] {
        let page = github.get(&format!("{STAGING}/variables?{query}")).ok();
        assert_eq!(page["variables"].as_array().unwrap().len(), size);
        assert_eq!(page["total_count"], 100);
    }
    github
        .post(&format!("{STAGING}/variables"), json!({"name": "A", "value": "a"}))
        .fails(422, "limit");
}
