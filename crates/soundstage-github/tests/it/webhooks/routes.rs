//! The REST routes for webhooks and their deliveries.

use serde_json::json;

use super::delivery::signed_with;
use super::stage::{APP, Stage, has};
use crate::support::{column, covers};

covers! {
    a_hook_is_made_changed_and_deleted: [
        "repos/create-webhook", "repos/list-webhooks", "repos/get-webhook", "repos/update-webhook", "repos/delete-webhook",
    ],
    its_config_decides_the_body_and_the_signatures: [
        "repos/get-webhook-config-for-repo", "repos/update-webhook-config-for-repo", "repos/ping-webhook",
    ],
    a_test_sends_the_latest_push: ["repos/test-push-webhook"],
    deliveries_are_listed_and_sent_again: [
        "repos/list-webhook-deliveries", "repos/get-webhook-delivery", "repos/redeliver-webhook-delivery",
    ],
    an_app_mends_its_webhook_and_catches_up: [
        "apps/get-webhook-config-for-app", "apps/update-webhook-config-for-app",
        "apps/list-webhook-deliveries", "apps/get-webhook-delivery", "apps/redeliver-webhook-delivery",
    ],
}

const HOOKS: &str = "/repos/acme/app/hooks";

fn a_hook_is_made_changed_and_deleted() {
    let stage = Stage::hearing(&[]);
    let made = stage.post(HOOKS, json!({"config": {"url": stage.receiver.url("/repo")}})).is(201);
    has(
        &made,
        json!({"events": ["push"], "active": true, "config/content_type": "form", "last_response/status": "unused"}),
    );
    stage.sent_one(
        "ping",
        json!({"hook_id": made["id"], "hook/events": ["push"], "repository/name": "app"}),
    );
    let hook = format!("{HOOKS}/{}", made["id"]);
    has(
        &stage.get(&hook).ok(),
        json!({"last_response": {"code": 200, "status": "active", "message": "OK"}}),
    );
    assert_eq!(column(&stage.get(HOOKS).ok(), "id"), json!([made["id"]]));
    stage.get(&hook.replace("/app/", "/other/")).is(404);

    let change = json!({"add_events": ["label", "issues"], "remove_events": ["push"]});
    assert_eq!(stage.patch(&hook, change).ok()["events"], json!(["issues", "label"]));
    stage.open_issue("Heard");
    let [opened] = stage.sent(["issues.opened"]);
    assert_eq!(opened.get("installation"), None);
    stage.delete(&hook).is(204);
    stage.get(&hook).is(404);
    stage.open_issue("Unheard");
    stage.sent([]);
}

fn its_config_decides_the_body_and_the_signatures() {
    let stage = Stage::hearing(&[]);
    let hook = stage.add_hook(&stage.receiver.url("/repo"), &["push"]);
    let (config, ping) = (format!("{hook}/config"), || {
        stage.post(&format!("{hook}/pings"), json!({})).is(204);
        stage.received().remove(0)
    });
    let plain = ping();
    assert_eq!([plain.header("x-hub-signature"), plain.header("x-hub-signature-256")], [""; 2]);
    assert_eq!(plain.header("x-github-hook-installation-target-type"), "repository");
    assert_eq!(
        plain.header("x-github-hook-installation-target-id"),
        stage.get(APP).ok()["id"].to_string()
    );
    assert_eq!(format!("{HOOKS}/{}", plain.header("x-github-hook-id")), hook);

    stage.patch(&config, json!({"secret": "made-up", "content_type": "form"})).ok();
    has(
        &stage.get(&config).ok(),
        json!({"secret": "********", "url": stage.receiver.url("/repo")}),
    );
    let form = ping();
    assert_eq!(form.header("content-type"), "application/x-www-form-urlencoded");
    assert_eq!(signed_with(&form, "made-up"), [true; 2]);
    assert_eq!(form.payload()["hook"]["config"]["secret"], "********");

    stage.patch(&hook, json!({"config": {"url": stage.receiver.url("/repo")}})).ok();
    assert_eq!(ping().header("x-hub-signature-256"), "");
}

fn a_test_sends_the_latest_push() {
    let stage = Stage::hearing(&[]);
    for event in ["push", "issues"] {
        let hook = stage.add_hook(&stage.receiver.url("/repo"), &[event]);
        stage.post(&format!("{hook}/tests"), json!({})).is(204);
        if event == "push" {
            stage.sent_one("push", json!({"ref": "refs/heads/main", "after": stage.tip("main")}));
        }
    }
    stage.sent([]);
}

fn deliveries_are_listed_and_sent_again() {
    let stage = Stage::hearing(&["issues"]);
    let hook = stage.add_hook(&stage.receiver.url("/broken"), &["issues"]);
    let list = format!("{hook}/deliveries");
    stage.open_issue("Lost");
    let [to_app, lost] = stage.received().try_into().ok().unwrap();
    assert_eq!(to_app.header("x-github-delivery"), lost.header("x-github-delivery"));
    let page = stage.get(&format!("{list}?per_page=1"));
    has(
        &page.ok()[0],
        json!({"event": "issues", "action": "opened", "status_code": 500, "status": "Invalid HTTP Response: 500"}),
    );
    let last = stage.get(&page.link("next").unwrap());
    assert_eq!((column(&last.ok(), "event"), last.link("next")), (json!(["ping"]), None));
    stage.get(&format!("{list}?cursor=x")).is(400);

    let delivery = format!("{list}/{}", page.ok()[0]["id"]);
    let guid = lost.header("x-github-delivery");
    has(
        &stage.get(&delivery).ok(),
        json!({
            "guid": guid, "request/headers/X-GitHub-Event": "issues", "request/payload": lost.payload(), "response/payload": "Oops",
        }),
    );
    let of_the_app = stage.server.deliveries(0).into_iter().find(|it| it.app.is_some()).unwrap();
    stage.get(&format!("{list}/{}", of_the_app.seq)).is(404);

    stage.patch(&format!("{hook}/config"), json!({"url": stage.receiver.url("/mended")})).ok();
    stage.post(&format!("{delivery}/attempts"), json!({})).is(202);
    assert_eq!(stage.who_heard(), ["/mended issues.opened"]);
    has(&stage.get(&list).ok()[0], json!({"guid": guid, "redelivery": true, "status": "OK"}));
    assert_eq!(
        column(&stage.get(&format!("{list}?status=failure")).ok(), "status_code"),
        json!([500, 500])
    );
}

fn an_app_mends_its_webhook_and_catches_up() {
    let stage = Stage::hearing(&["issues"]);
    let cody = stage.bearer(&stage.jwt("cody"));
    has(
        &cody.get("/app/hook/config").ok(),
        json!({"url": stage.receiver.url("/cody"), "content_type": "json", "secret": "********"}),
    );
    stage.get("/app/hook/config").is(401);
    cody.patch("/app/hook/config", json!({"url": stage.receiver.url("/broken")})).ok();
    stage.open_issue("Lost");
    let lost = stage.received().remove(0);
    let listed = cody.get("/app/hook/deliveries").ok()[0].take();
    has(
        &listed,
        json!({
            "status_code": 500, "installation_id": lost.payload()["installation"]["id"], "repository_id": stage.get(APP).ok()["id"],
        }),
    );
    let delivery = format!("/app/hook/deliveries/{}", listed["id"]);
    has(&cody.get(&delivery).ok(), json!({"request/payload/issue/title": "Lost"}));

    cody.patch(
        "/app/hook/config",
        json!({"url": stage.receiver.url("/cody"), "secret": "rotated"}),
    )
    .ok();
    cody.post(&format!("{delivery}/attempts"), json!({})).is(202);
    let again = stage.received().remove(0);
    assert_eq!(again.header("x-github-delivery"), lost.header("x-github-delivery"));
    assert_eq!(signed_with(&again, "rotated"), [true; 2]);
}

#[test]
fn a_bad_hook_is_refused_and_only_admins_see_any() {
    let stage = Stage::hearing(&[]);
    let url = stage.receiver.url("/repo");
    let hook = stage.add_hook(&url, &["push"]);
    for (body, status, words) in [
        (json!({}), 422, "Config must contain URL"),
        (json!({"config": {"url": "ftp://a.invalid"}}), 422, "http or https"),
        (json!({"config": {"url": url}}), 422, "Hook already exists"),
        (json!({"config": {"url": url}, "name": "irc"}), 422, "name"),
        (json!({"config": {"url": url, "content_type": "xml"}}), 422, "xml is not a member"),
        (json!({"config": {"url": url}, "events": ["pushes"]}), 422, "not a valid event name"),
        (json!({"config": {"url": url}, "events": ["repository_dispatch"]}), 422, "not allowed"),
        (json!({"config": {"url": url}, "events": ["gollum"]}), 501, "gollum"),
    ] {
        stage.post(HOOKS, body).fails(status, words);
    }
    stage.user("hubot").get(HOOKS).is(404);
    stage.user("hubot").delete(&hook).is(404);
    stage.user("cody").get(HOOKS).fails(403, "not accessible by integration");
    stage.anonymous().get(HOOKS).is(401);
    assert_eq!(stage.get(HOOKS).ok().as_array().unwrap().len(), 1);
    stage.sent([]);
}
