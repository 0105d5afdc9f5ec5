use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    threads_tell_who_is_involved: [
        "activity/list-notifications-for-authenticated-user",
        "activity/list-repo-notifications-for-authenticated-user",
        "activity/mark-notifications-as-read",
        "activity/mark-repo-notifications-as-read",
        "activity/get-thread",
        "activity/mark-thread-as-read",
        "activity/mark-thread-as-done",
    ],
    a_thread_can_be_muted: [
        "activity/get-thread-subscription-for-authenticated-user",
        "activity/set-thread-subscription",
        "activity/delete-thread-subscription",
    ],
    feeds_show_what_the_reader_may_see: [
        "activity/list-public-events",
        "activity/list-repo-events",
        "activity/list-public-events-for-repo-network",
        "activity/list-public-org-events",
        "activity/list-org-events-for-authenticated-user",
        "activity/list-events-for-authenticated-user",
        "activity/list-public-events-for-user",
        "activity/list-received-events-for-user",
        "activity/list-received-public-events-for-user",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "eve"],
        "repos": {
            "acme/app": {
                "branches": {"feature": {"files": {"a.txt": "a\n"}}},
                "collaborators": {"hubot": "write"},
                "issues": [{"title": "Named", "body": "cc @hubot"}, {"title": "Given", "assignees": ["hubot"]}],
                "pulls": [{"title": "Add a", "head": "feature"}],
            },
            "acme/vault": {"private": true, "issues": [{"title": "Secret", "body": "@hubot"}]},
        },
    }))
}

fn comment(github: &GitHub, number: u64, body: &str) -> serde_json::Value {
    github.post(&format!("/repos/acme/app/issues/{number}/comments"), json!({"body": body})).is(201)
}

fn threads_tell_who_is_involved() {
    let github = start();
    let hubot = github.user("hubot");
    github
        .post("/repos/acme/app/pulls/3/requested_reviewers", json!({"reviewers": ["hubot"]}))
        .is(201);
    let reasons = |path: &str| column(&hubot.get(path).ok(), "reason");
    assert_eq!(reasons("/notifications"), json!(["review_requested", "assign", "mention"]));
    assert_eq!(github.get("/notifications").ok(), json!([]));

    let thread = hubot.get("/notifications").ok()[2]["url"].as_str().unwrap().to_owned();
    hubot.patch(&thread, json!({})).is(205);
    assert_eq!(hubot.get(&thread).ok()["unread"], false);
    github.user("eve").get(&thread).is(404);
    let url = comment(&github, 1, "More")["url"].take();
    let again = hubot.get(&thread).ok();
    assert_eq!((&again["unread"], &again["subject"]["latest_comment_url"]), (&json!(true), &url));

    hubot.delete(&thread).is(204);
    hubot.put("/notifications", json!({"last_read_at": "2001-01-01T00:00:00Z"})).is(205);
    assert_eq!(reasons("/repos/acme/app/notifications"), json!(["review_requested", "assign"]));
    hubot.put("/repos/acme/app/notifications", json!({})).is(205);
    assert_eq!(reasons("/notifications"), json!([]));
    assert_eq!(reasons("/notifications?all=true"), json!(["review_requested", "assign"]));

    hubot.put("/repos/acme/app/subscription", json!({"subscribed": true})).ok();
    github.post("/repos/acme/app/issues", json!({"title": "News"})).is(201);
    assert_eq!(reasons("/notifications"), json!(["subscribed"]));
    assert_eq!(reasons("/notifications?participating=true"), json!([]));
    github.anonymous().get("/notifications").is(401);
}

fn a_thread_can_be_muted() {
    let github = start();
    let hubot = github.user("hubot");
    let url = hubot.get("/notifications").ok()[0]["subscription_url"].as_str().unwrap().to_owned();
    assert_eq!(hubot.get(&url).ok()["reason"], "assign");
    hubot.put("/notifications", json!({})).is(205);
    let hears = |body| {
        comment(&github, 2, body);
        hubot.get("/notifications").ok() != json!([])
    };
    assert_eq!(hubot.put(&url, json!({"ignored": true})).ok()["ignored"], true);
    assert!(!hears("@hubot"));
    hubot.delete(&url).is(204);
    hubot.get(&url).is(404);
    assert!(!hears("Anyone?"));
    assert!(hears("@hubot"));
}

fn feeds_show_what_the_reader_may_see() {
    let github = start();
    let eve = github.user("eve");
    eve.put("/repos/acme/app/subscription", json!({"subscribed": true})).ok();
    github.put("/repos/acme/app/contents/b", json!({"message": "B", "content": ""})).is(201);
    let line = json!([{"path": "a.txt", "line": 1, "body": "Why?"}]);
    github
        .post("/repos/acme/app/pulls/3/reviews", json!({"event": "COMMENT", "comments": line}))
        .ok();
    comment(&github, 1, "Seen");
    github.post("/repos/acme/app/releases", json!({"tag_name": "v1"})).is(201);
    github.post("/repos/acme/app/commits/main/comments", json!({"body": "Nice"})).is(201);
    eve.put("/user/starred/acme/app", json!({})).is(204);
    eve.post("/repos/acme/app/forks", json!({})).is(202);
    github.post("/repos/acme/vault/issues", json!({"title": "Hidden"})).is(201);

    let kinds = column(&eve.get("/repos/acme/app/events").ok(), "type").to_string();
    for kind in [
        "CommitComment",
        "Release",
        "Watch",
        "Fork",
        "IssueComment",
        "Issues",
        "PullRequest",
        "PullRequestReview",
        "PullRequestReviewComment",
        "Push",
        "Create",
    ] {
        assert!(kinds.contains(&format!("\"{kind}Event\"")), "{kind} is not in {kinds}");
    }
    for path in ["/users/octocat/events", "/users/octocat/events/orgs/acme"] {
        assert_eq!(github.get(path).ok()[0]["payload"]["issue"]["title"], "Hidden");
    }
    for path in [
        "/events",
        "/networks/acme/app/events",
        "/orgs/acme/events",
        "/users/octocat/events/public",
        "/users/eve/received_events",
        "/users/eve/received_events/public",
    ] {
        let events = github.get(path).ok().to_string();
        assert!(events.contains("Seen") && !events.contains("vault"), "{path}");
    }
    assert!(!eve.get("/users/octocat/events").text().contains("vault"));
    eve.get("/users/octocat/events/orgs/acme").is(404);
    assert_eq!(github.get("/users/hubot/received_events").ok(), json!([]));
}
