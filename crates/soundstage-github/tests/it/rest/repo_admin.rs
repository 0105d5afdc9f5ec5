use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    a_former_name_redirects: [
        "repos/transfer",
        "repos/list-public",
    ],
    a_template_gives_its_files_without_history: [
        "repos/create-using-template",
    ],
    topics_are_replaced: [
        "repos/get-all-topics",
        "repos/replace-all-topics",
    ],
    a_deploy_key_is_used_once: [
        "repos/list-deploy-keys",
        "repos/get-deploy-key",
        "repos/create-deploy-key",
        "repos/delete-deploy-key",
    ],
    autolinks_may_not_overlap: [
        "repos/list-autolinks",
        "repos/get-autolink",
        "repos/create-autolink",
        "repos/delete-autolink",
    ],
    security_features_are_switched: [
        "repos/check-vulnerability-alerts",
        "repos/enable-vulnerability-alerts",
        "repos/disable-vulnerability-alerts",
        "repos/check-automated-security-fixes",
        "repos/enable-automated-security-fixes",
        "repos/disable-automated-security-fixes",
        "repos/check-private-vulnerability-reporting",
        "repos/enable-private-vulnerability-reporting",
        "repos/disable-private-vulnerability-reporting",
    ],
    a_dispatch_has_limits: [
        "repos/create-dispatch-event",
    ],
}

const KEY: &str =
    "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcHBwcH";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "eve"],
        "repos": {
            "acme/app": {"topics": ["CLI"], "branches": {"next": {"files": {"a": "a"}}}, "collaborators": {"hubot": "maintain"}},
            "acme/secret": {"private": true},
            "octocat/notes": {"issues": [{"title": "One"}]},
        },
    }))
}

fn a_former_name_redirects() {
    let github = start();
    github
        .patch("/repos/acme/app", json!({"name": "SECRET", "has_wiki": false}))
        .fails(422, "already exists");
    assert_eq!(github.get("/repos/acme/app").ok()["has_wiki"], true);
    let id = github.patch("/repos/octocat/notes", json!({"name": "my diary"})).ok()["id"].take();
    let transfer = |to| github.post("/repos/octocat/my-diary/transfer", json!({"new_owner": to}));
    transfer("eve").is(501);
    transfer("nobody").is(422);
    transfer("acme").is(202);

    let moved = github.get("/repos/octocat/notes/issues?state=all");
    moved.is(301);
    assert!(moved.header("location").ends_with(&format!("/repositories/{id}/issues?state=all")));
    assert_eq!(column(&github.get(moved.header("location")).ok(), "title"), json!(["One"]));
    github.post("/repos/octocat/my-diary/issues", json!({"title": "Two"})).is(307);
    github.shell("eve").checkout("octocat/notes");
    let named =
        github.data(r#"{repository(owner: "octocat", name: "notes") {nameWithOwner}}"#, json!({}));
    assert_eq!(named["repository"]["nameWithOwner"], "acme/my-diary");
    assert_eq!(
        column(&github.get("/repositories").ok(), "full_name"),
        json!(["acme/app", "acme/my-diary"])
    );

    github.patch("/repos/acme/secret", json!({"name": "hidden"})).ok();
    github.user("eve").get("/repos/acme/secret").is(404);
    github.post("/user/repos", json!({"name": "notes"})).is(201);
    assert_ne!(github.get("/repos/octocat/notes").ok()["id"], id);
}

#[test]
fn settings_follow_githubs_rules() {
    let github = start();
    let (hubot, app) = (github.user("hubot"), "/repos/acme/app");
    assert_eq!(hubot.patch(app, json!({"allow_auto_merge": true})).ok()["allow_auto_merge"], true);
    hubot.patch(app, json!({"private": true})).is(403);
    hubot.patch(app, json!({"name": "mine"})).is(403);
    github.patch(app, json!({"squash_merge_commit_message": "BLANK"})).fails(422, "combination");
    github.patch(app, json!({"merge_commit_title": "PR_TITLE"})).fails(422, "combination");
    github.patch(app, json!({"allow_forking": false})).fails(422, "org-owned private");
    github.patch(app, json!({"visibility": "internal"})).fails(422, "enterprise");
    github.patch(app, json!({"has_pull_requests": false})).is(501);

    github.patch(app, json!({"archived": true})).ok();
    for refused in [
        github.patch(app, json!({"name": "old"})),
        github.put("/repos/acme/app/topics", json!({"names": []})),
        github.post("/repos/acme/app/keys", json!({"key": KEY})),
        github.post("/repos/acme/app/merges", json!({"base": "main", "head": "next"})),
    ] {
        refused.fails(403, "archived");
    }
    github.put("/user/starred/acme/app", json!({})).is(204);
    github.post("/repos/acme/app/forks", json!({})).is(202);
}

fn a_template_gives_its_files_without_history() {
    let github = start();
    let eve = github.user("eve");
    let generate = |body| eve.post("/repos/acme/app/generate", body);
    generate(json!({"name": "copy"})).fails(422, "not a template");
    github.patch("/repos/acme/app", json!({"is_template": true})).ok();
    generate(json!({"name": "copy", "owner": "acme"})).is(403);
    let copy = generate(json!({"name": "copy", "include_all_branches": true})).is(201);
    assert_eq!(copy["template_repository"]["full_name"], "acme/app");
    let history = eve.get("/repos/eve/copy/commits?sha=next").ok();
    assert_eq!(column(&history, "commit/message"), json!(["Initialize next"]));
    eve.get("/repos/eve/copy/contents/a?ref=next").ok();
}

fn topics_are_replaced() {
    let github = start();
    let path = "/repos/acme/app/topics";
    assert_eq!(github.get(path).ok()["names"], json!(["cli"]));
    github.user("hubot").put(path, json!({"names": ["Rust", "api", "rust"]})).ok();
    github.put(path, json!({"names": ["no spaces"]})).is(422);
    github.put(path, json!({"names": Vec::from_iter((0..21).map(|n| n.to_string()))})).is(422);
    github.user("eve").put(path, json!({"names": []})).is(403);
    assert_eq!(github.get("/repos/acme/app").ok()["topics"], json!(["api", "rust"]));
}

fn a_deploy_key_is_used_once() {
    let github = start();
    let keys = "/repos/acme/app/keys";
    let key = github.post(keys, json!({"key": format!("{KEY} ci"), "read_only": true})).is(201);
    assert_eq!([&key["key"], &key["title"]], [KEY, "ci"]);
    github.post("/repos/acme/secret/keys", json!({"key": KEY})).fails(422, "already in use");
    github.post(keys, json!({"key": "nonsense"})).fails(422, "key is invalid");
    github.user("hubot").get(keys).is(404);
    github.delete(&format!("/repos/acme/secret/keys/{}", key["id"])).is(404);
    let one = format!("{keys}/{}", key["id"]);
    assert_eq!(github.get(&one).ok(), key);
    assert_eq!(
        github.app("deployKeys(first: 5) {nodes {readOnly}}")["deployKeys"]["nodes"],
        json!([{"readOnly": true}])
    );
    github.delete(&one).is(204);
    assert_eq!(github.get(keys).ok(), json!([]));
}

fn autolinks_may_not_overlap() {
    let github = start();
    let links = "/repos/acme/app/autolinks";
    let create =
        |prefix, url| github.post(links, json!({"key_prefix": prefix, "url_template": url}));
    let link = create("JIRA-", "https://example.com/<num>").is(201);
    create("jira", "https://example.com/<num>").fails(422, "already_exists");
    create("T-", "https://example.com/").fails(422, "<num>");
    github.user("hubot").get(links).is(404);
    let one = format!("{links}/{}", link["id"]);
    assert_eq!(github.get(&one).ok()["is_alphanumeric"], true);
    github.delete(&one).is(204);
    assert_eq!(github.get(links).ok(), json!([]));
}

fn security_features_are_switched() {
    let github = start();
    let [alerts, fixes, reports] =
        ["vulnerability-alerts", "automated-security-fixes", "private-vulnerability-reporting"]
            .map(|name| format!("/repos/acme/app/{name}"));
    github.put(&fixes, json!({})).fails(422, "alerts must be enabled");
    github.user("hubot").put(&alerts, json!({})).is(404);
    github.put(&alerts, json!({})).is(204);
    github.get(&alerts).is(204);
    for path in [&fixes, &reports] {
        github.put(path, json!({})).is(204);
        assert_eq!(github.get(path).ok()["enabled"], true);
        github.delete(path).is(204);
        assert_eq!(github.get(path).ok()["enabled"], false);
    }
    github.delete(&alerts).is(204);
    github.get(&alerts).is(404);
}

fn a_dispatch_has_limits() {
    let github = start();
    let path = "/repos/acme/app/dispatches";
    github.post(path, json!({"event_type": "deploy", "client_payload": {"to": "live"}})).is(204);
    github.post(path, json!({"event_type": "x".repeat(101)})).fails(422, "100 characters");
    let crowded = serde_json::Map::from_iter((0..11).map(|n| (n.to_string(), json!(n))));
    github
        .post(path, json!({"event_type": "x", "client_payload": crowded}))
        .fails(422, "10 properties");
    github.user("eve").post(path, json!({"event_type": "deploy"})).is(404);
}
