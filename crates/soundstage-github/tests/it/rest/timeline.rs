use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    an_issue_remembers_what_happened: ["issues/list-events", "issues/list-events-for-repo", "issues/get-event", "issues/list-events-for-timeline"],
    a_lock_keeps_readers_out: ["issues/lock", "issues/unlock"],
    one_comment_is_pinned: ["issues/pin-comment", "issues/unpin-comment"],
}

const ISSUE: &str = "/repos/acme/app/issues/1";
const PULL: &str = "/repos/acme/app/pulls/3";

fn start() -> GitHub {
    GitHub::start(
        json!({"users": ["octocat", "hubot", "eve"], "repos": {"acme/other": {}, "acme/app": {
            "collaborators": {"hubot": "write"},
            "milestones": ["v1"],
            "issues": [{"title": "One", "comments": [{"body": "a", "author": "eve"}, {"body": "b"}]}, {"title": "Two", "milestone": "v2"}],
            "branches": {"fix": {"files": {"a": "a\n"}}},
            "pulls": [{"title": "Fix", "head": "fix", "body": "Fixes #1"}],
        }}}),
    )
}

fn comments(github: &GitHub) -> Value {
    github.get(&format!("{ISSUE}/comments")).ok()
}

fn an_issue_remembers_what_happened() {
    let github = start();
    assert_eq!(github.get("/repos/acme/app/issues/2").ok()["milestone"]["number"], 2);
    github.patch(ISSUE, json!({"title": "Uno", "body": "Text", "labels": ["bug"], "assignees": ["hubot"], "milestone": 1, "type": "Bug"})).ok();
    github.delete(comments(&github)[1]["url"].as_str().unwrap()).is(204);
    github.put(&format!("{PULL}/merge"), json!({})).ok();

    let changes = [
        "renamed",
        "labeled",
        "assigned",
        "milestoned",
        "issue_type_added",
        "comment_deleted",
        "closed",
    ];
    let events = github.get(&format!("{ISSUE}/events")).ok();
    assert_eq!(column(&events, "event"), json!(changes));
    assert_eq!(events[0]["rename"], json!({"from": "One", "to": "Uno"}));
    let url = events[1]["url"].as_str().unwrap();
    assert_eq!(github.get(url).ok()["label"]["name"], "bug");
    github.get(&url.replace("/app/", "/other/")).is(404);
    let latest = github.get("/repos/acme/app/issues/events").ok();
    assert_eq!(
        column(&latest, "event").as_array().unwrap()[..4],
        ["referenced", "closed", "closed", "merged"]
    );
    let timeline = github.get(&format!("{ISSUE}/timeline?exclude={}", changes.join(","))).ok();
    assert_eq!(column(&timeline, "event"), json!(["commented", "cross-referenced"]));
    assert_eq!(timeline[1]["source"]["issue"]["number"], 3);

    let items = github.app(
        "issue(number: 1) { timelineItems(last: 9, itemTypes: [CLOSED_EVENT, LABELED_EVENT, CROSS_REFERENCED_EVENT]) { totalCount nodes {
            ... on CrossReferencedEvent { source { ... on PullRequest { number } } isCrossRepository }
            ... on LabeledEvent { id label { name } actor { login } }
            ... on ClosedEvent { stateReason closer { __typename } } } } }",
    );
    let nodes = json!([
        {"source": {"number": 3}, "isCrossRepository": false},
        {"id": events[1]["node_id"], "label": {"name": "bug"}, "actor": {"login": "octocat"}},
        {"stateReason": "COMPLETED", "closer": {"__typename": "PullRequest"}},
    ]);
    assert_eq!(items["issue"]["timelineItems"], json!({"totalCount": 3, "nodes": nodes}));
}

#[test]
fn a_pull_request_shows_its_commits_where_they_were_pushed() {
    let github = start();
    github.post(&format!("{PULL}/requested_reviewers"), json!({"reviewers": ["hubot"]})).is(201);
    let review = github
        .user("hubot")
        .post(&format!("{PULL}/reviews"), json!({"event": "REQUEST_CHANGES", "body": "No"}))
        .ok();
    github
        .put(
            "/repos/acme/app/contents/b",
            json!({"message": "Add b", "content": "Yg==", "branch": "fix"}),
        )
        .is(201);
    github
        .put(&format!("{PULL}/reviews/{}/dismissals", review["id"]), json!({"message": "Done"}))
        .ok();
    let timeline = github.get("/repos/acme/app/issues/3/timeline").ok();
    assert_eq!(
        column(&timeline, "event"),
        json!(["committed", "review_requested", "reviewed", "committed", "review_dismissed"])
    );
    assert_eq!([&timeline[2]["state"], &timeline[3]["message"]], ["dismissed", "Add b"]);

    let items = github.app(
        "pullRequest(number: 3) { timelineItems(first: 3, skip: 1) { totalCount filteredCount pageCount nodes { __typename } } }",
    );
    let items = &items["pullRequest"]["timelineItems"];
    assert_eq!([&items["totalCount"], &items["filteredCount"], &items["pageCount"]], [5, 4, 3]);
    assert_eq!(
        column(&items["nodes"], "__typename"),
        json!(["ReviewRequestedEvent", "PullRequestReview", "PullRequestCommit"])
    );

    github.mutate(
        "minimizeComment",
        json!({"subjectId": review["node_id"], "classifier": "OUTDATED"}),
        "clientMutationId",
    );
    let reviews =
        github.app("pullRequest(number: 3) { reviews(first: 1) { nodes { minimizedReason } } }");
    assert_eq!(reviews["pullRequest"]["reviews"]["nodes"][0]["minimizedReason"], "outdated");
}

fn a_lock_keeps_readers_out() {
    let github = start();
    let (eve, lock) = (github.user("eve"), format!("{ISSUE}/lock"));
    let comment =
        |login| github.user(login).post(&format!("{ISSUE}/comments"), json!({"body": "More"}));
    eve.put(&lock, json!({})).is(403);
    github.put(&lock, json!({"lock_reason": "bored"})).is(422);
    github.put(&lock, json!({"lock_reason": "too heated"})).is(204);
    assert_eq!(github.get(ISSUE).ok()["active_lock_reason"], "too heated");
    comment("eve").fails(403, "issue is locked");
    eve.post(&format!("{ISSUE}/reactions"), json!({"content": "-1"})).is(403);
    comment("hubot").is(201);
    github.delete(&lock).is(204);
    comment("eve").is(201);

    github.send("PUT", "/repos/acme/app/issues/3/lock", "").is(204);
    eve.post(&format!("{PULL}/reviews"), json!({"event": "COMMENT", "body": "Hm"}))
        .fails(403, "locked");
}

fn one_comment_is_pinned() {
    let github = start();
    let pin = |place: usize| format!("{}/pin", comments(&github)[place]["url"].as_str().unwrap());
    github.user("eve").put(&pin(0), json!({})).is(403);
    github.put(&pin(0), json!({})).ok();
    assert_eq!(github.put(&pin(1), json!({})).ok()["pin"]["pinned_by"]["login"], "octocat");
    assert_eq!(github.get(ISSUE).ok()["pinned_comment"]["body"], "b");
    let issue = github.app("issue(number: 1) { pinnedIssueComment { issueComment { body } } }");
    assert_eq!(issue["issue"]["pinnedIssueComment"]["issueComment"]["body"], "b");
    github.delete(&pin(1)).is(204);
    assert_eq!(column(&comments(&github), "pin"), json!([null, null]));
}

#[test]
fn a_comment_can_be_hidden_and_keeps_its_versions() {
    let github = start();
    let comment = &comments(&github)[1];
    let hide = json!({"subjectId": comment["node_id"], "classifier": "OFF_TOPIC"});
    assert_eq!(github.user("eve").refused("minimizeComment", hide.clone())["type"], "FORBIDDEN");
    github.mutate("minimizeComment", hide, "minimizedComment { isMinimized }");
    assert_eq!(comments(&github)[1]["minimized"], json!({"reason": "off-topic"}));
    let shown = github.mutate(
        "unminimizeComment",
        json!({"subjectId": comment["node_id"]}),
        "unminimizedComment { isMinimized }",
    );
    assert_eq!(shown["unminimizedComment"]["isMinimized"], false);

    github.user("hubot").patch(comment["url"].as_str().unwrap(), json!({"body": "c"})).ok();
    let last = github.app("issue(number: 1) { comments(last: 1) { nodes { userContentEdits(first: 9) { nodes { diff editor { login } } } } } }");
    let versions = &last["issue"]["comments"]["nodes"][0]["userContentEdits"]["nodes"];
    assert_eq!(
        [column(versions, "diff"), column(versions, "editor/login")],
        [json!(["c", "b"]), json!(["hubot", "octocat"])]
    );
}

#[test]
fn a_comment_on_a_pull_request_has_an_issue() {
    let github = start();
    github.put(&format!("{PULL}/merge"), json!({})).ok();
    let input = json!({"subjectId": github.get(PULL).ok()["node_id"], "body": "Thanks"});
    let added = github.mutate(
        "addComment",
        input,
        "commentEdge { node { issue { __typename number state } } }",
    );
    assert_eq!(
        added["commentEdge"]["node"]["issue"],
        json!({"__typename": "Issue", "number": 3, "state": "CLOSED"})
    );
}

#[test]
fn a_refused_update_of_a_pull_request_changes_nothing() {
    let github = start();
    let input = json!({
        "pullRequestId": github.get(PULL).ok()["node_id"],
        "title": "Changed",
        "assigneeIds": [github.get("/users/eve").ok()["node_id"]],
    });
    assert_eq!(github.refused("updatePullRequest", input)["type"], "UNPROCESSABLE");
    assert_eq!(github.get(PULL).ok()["title"], "Fix");
}

#[test]
fn events_name_what_they_are_about() {
    let github = start();
    let id = |path| github.get(path).ok()["node_id"].take();
    let (one, two) = (id(ISSUE), id("/repos/acme/app/issues/2"));
    for (name, input) in [
        (
            "addSubIssue",
            json!({"issueId": one, "subIssueUrl": "https://github.com/acme/app/issues/2"}),
        ),
        ("addBlockedBy", json!({"issueId": one, "blockingIssueId": two})),
        ("lockLockable", json!({"lockableId": one, "lockReason": "SPAM"})),
        ("closeIssue", json!({"issueId": one, "duplicateIssueId": two})),
        ("unmarkIssueAsDuplicate", json!({"duplicateId": one, "canonicalId": two})),
        ("transferIssue", json!({"issueId": one, "repositoryId": id("/repos/acme/other")})),
    ] {
        github.mutate(name, input, "clientMutationId");
    }
    let query = "query($id: ID!) { node(id: $id) { ... on Issue { timelineItems(last: 7) { nodes {
        ... on SubIssueAddedEvent { subIssue { number } }
        ... on BlockedByAddedEvent { blockingIssue { number } }
        ... on LockedEvent { lockReason }
        ... on MarkedAsDuplicateEvent { canonical { ... on Issue { title } } }
        ... on ClosedEvent { stateReason }
        ... on UnmarkedAsDuplicateEvent { isCrossRepository }
        ... on TransferredEvent { fromRepository { name } } } } } } }";
    assert_eq!(
        github.data(query, json!({"id": one}))["node"]["timelineItems"]["nodes"],
        json!([
            {"subIssue": {"number": 2}},
            {"blockingIssue": {"number": 2}},
            {"lockReason": "SPAM"},
            {"canonical": {"title": "Two"}},
            {"stateReason": "DUPLICATE"},
            {"isCrossRepository": true},
            {"fromRepository": {"name": "app"}},
        ])
    );
    let events = github.get("/repos/acme/other/issues/1/timeline").ok();
    assert_eq!(events[3]["sub_issue"]["title"], "Two");
}
