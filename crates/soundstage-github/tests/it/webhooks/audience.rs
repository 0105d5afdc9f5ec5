//! Who hears what.

use serde_json::{Value, json};
use soundstage_github::LocalGitHub;

use super::stage::{APP, Stage, has};

#[test]
fn seeding_reading_and_refused_writes_send_nothing() {
    let stage = Stage::hearing(&[
        "issues",
        "issue_comment",
        "pull_request",
        "push",
        "create",
        "label",
        "milestone",
    ]);
    stage.get(&format!("{APP}/pulls/2")).ok();
    stage.post(&format!("{APP}/issues"), json!({"title": ""})).is(422);
    stage.anonymous().post(&format!("{APP}/issues"), json!({"title": "Hi"})).is(401);
    stage.sent([]);
    assert_eq!(stage.server.last_delivery_seq(), 0);
    stage.open_issue("Heard");
    stage.sent(["issues.opened"]);
}

#[test]
fn each_hears_the_events_and_repositories_that_it_asked_for() {
    let app = |events: Value| json!({"permissions": {"issues": "read"}, "events": events});
    let stage = Stage::with_apps(json!({
        "comments": app(json!(["issue_comment"])), "issues": app(json!(["issues"])), "nothing": app(json!([])),
    }));
    stage.add_hook(&stage.receiver.url("/all"), &["*"]);
    stage.add_hook(&stage.receiver.url("/pushes"), &["push"]);
    let paused = stage.add_hook(&stage.receiver.url("/paused"), &["issues"]);
    stage.patch(&paused, json!({"active": false})).ok();

    stage.open_issue("Here");
    assert_eq!(stage.who_heard(), ["/issues issues.opened", "/all issues.opened"]);
    stage.post("/repos/acme/other/issues", json!({"title": "There"})).is(201);
    assert_eq!(stage.who_heard(), ["/issues issues.opened"]);
    stage.post(&format!("{APP}/issues/1/comments"), json!({"body": "Hi"})).is(201);
    assert_eq!(
        stage.who_heard(),
        ["/comments issue_comment.created", "/all issue_comment.created"]
    );
}

#[test]
fn an_app_cannot_ask_for_what_it_would_never_hear() {
    let hooked = "webhook: 'http://bot.invalid/'";
    for (app, words) in [
        (
            format!("{hooked}, events: [push], permissions: {{issues: write}}"),
            "lacks the permission for `push`",
        ),
        (format!("{hooked}, events: [gollum]"), "never sends `gollum`"),
        (format!("{hooked}, events: [installation]"), "cannot ask for `installation`"),
        (format!("{hooked}, events: [lable]"), "unknown event `lable`"),
        ("events: [label]".to_owned(), "nowhere to go"),
        ("webhook: 'https://bot.invalid/'".to_owned(), "not an http:// URL"),
    ] {
        let refusal =
            LocalGitHub::start(&format!("apps: {{cody: {{{app}}}}}")).err().unwrap().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

#[test]
fn an_app_hears_of_its_installation_and_nothing_while_it_is_gone() {
    let stage = Stage::hearing(&["issues"]);
    let (cody, installation) = (stage.bearer(&stage.jwt("cody")), stage.installation_path("cody"));
    let id = cody.get(&installation).ok()["id"].take();
    cody.put(&format!("{installation}/suspended"), json!({})).is(204);
    stage.open_issue("Unheard");
    let [suspended] = stage.sent(["installation.suspend"]);
    has(&suspended, json!({"installation/id": id, "installation/events": ["issues"]}));
    assert!(suspended["installation"]["suspended_at"].is_string());

    cody.delete(&format!("{installation}/suspended")).is(204);
    stage.open_issue("Heard");
    let [resumed, opened] = stage.sent(["installation.unsuspend", "issues.opened"]);
    has(&resumed, json!({"installation/suspended_at": null}));
    has(&opened, json!({"installation/id": id}));

    cody.delete(&installation).is(204);
    stage.open_issue("Unheard");
    let [deleted] = stage.sent(["installation.deleted"]);
    assert_eq!(deleted["repositories"].as_array().unwrap().len(), 3);
}
