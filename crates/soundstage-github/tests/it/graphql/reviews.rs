use serde_json::{Value, json};

use crate::support::{Client, GitHub, column};

/// Gives the id of `octocat`'s pull request, which adds three lines as `a.txt`.
fn start() -> (GitHub, Value) {
    let github = GitHub::start(json!({
        "users": ["octocat", "hubot", "mallory"],
        "repos": {"acme/app": {
            "branches": {"a": {"files": {"a.txt": "1\n2\n3\n"}}},
            "collaborators": {"hubot": "write", "mallory": "read"},
            "pulls": [{"title": "A", "head": "a"}],
        }},
    }));
    let id = pull(&github, "id")["id"].take();
    (github, id)
}

fn pull(client: &Client, selection: &str) -> Value {
    client.app(&format!("pullRequest(number: 1) {{ {selection} }}"))["pullRequest"].take()
}

fn threads(client: &Client) -> Value {
    let selection = "reviewThreads(first: 9) { nodes { id line startLine subjectType isResolved isOutdated \
        resolvedBy { login } comments(first: 9) { nodes { id body state replyTo { body } } } } }";
    pull(client, selection)["reviewThreads"]["nodes"].take()
}

#[test]
fn threads_are_drafted_answered_and_resolved() {
    let (github, id) = start();
    let hubot = github.user("hubot");
    let on = |line: i64| json!({"pullRequestId": id, "path": "a.txt", "startLine": 1, "line": line, "body": "Why?"});
    assert_eq!(
        hubot.refused("addPullRequestReviewThread", on(4))["message"],
        "Line could not be resolved"
    );
    let thread =
        &hubot.mutate("addPullRequestReviewThread", on(2), "thread { id }")["thread"]["id"];
    let file = json!({"pullRequestId": id, "path": "a.txt", "subjectType": "FILE", "body": "Name"});
    hubot.mutate("addPullRequestReviewThread", file, "clientMutationId");
    let legacy = json!({"pullRequestId": id, "path": "a.txt", "position": 3, "body": "Last"});
    let last =
        &hubot.mutate("addPullRequestReviewComment", legacy, "comment { id }")["comment"]["id"];
    assert_eq!(column(&threads(&hubot), "line"), json!([2, 1, 3]));
    assert_eq!(threads(&github), json!([]));
    hubot.mutate(
        "submitPullRequestReview",
        json!({"pullRequestId": id, "event": "COMMENT"}),
        "clientMutationId",
    );

    let reply = json!({"pullRequestReviewThreadId": thread, "body": "So"});
    let reply =
        &github.mutate("addPullRequestReviewThreadReply", reply, "comment { id }")["comment"]["id"];
    let edit = json!({"pullRequestReviewCommentId": reply, "body": "Because"});
    github.mutate("updatePullRequestReviewComment", edit, "clientMutationId");
    hubot.mutate("deletePullRequestReviewComment", json!({"id": last}), "clientMutationId");
    let target = json!({"threadId": thread});
    assert_eq!(
        github.user("mallory").refused("resolveReviewThread", target.clone())["type"],
        "FORBIDDEN"
    );
    let reasoned = json!({"threadId": thread, "resolutionReason": "WONT_FIX"});
    let resolved = github.mutate("resolveReviewThread", reasoned, "thread { resolutionReason }");
    assert_eq!(resolved["thread"]["resolutionReason"], "WONT_FIX");

    let all = threads(&hubot);
    assert_eq!(column(&all, "subjectType"), json!(["LINE", "FILE"]));
    assert_eq!(column(&all, "resolvedBy/login"), json!(["octocat", null]));
    assert_eq!(
        all[0]["comments"]["nodes"][1],
        json!({"id": reply, "body": "Because", "state": "SUBMITTED", "replyTo": {"body": "Why?"}})
    );
    assert_eq!(github.get("/repos/acme/app/pulls/1/comments").ok()[2]["node_id"], *reply);
    let reopened = hubot.mutate("unresolveReviewThread", target, "thread { isResolved }");
    assert_eq!(reopened["thread"]["isResolved"], false);
}

#[test]
fn a_verdict_stands_through_comments_until_it_is_dismissed() {
    let (github, id) = start();
    let review = |login, event: Value| {
        let threads = json!([{"path": "a.txt", "line": 1, "body": "Here"}]);
        let input = json!({"pullRequestId": id, "event": event, "threads": threads});
        github.user(login).mutate("addPullRequestReview", input, "pullRequestReview { id }")["pullRequestReview"]["id"].take()
    };
    let states = |field: &str| {
        column(
            &pull(&github, &format!("it: {field} {{ nodes {{ state }} }}"))["it"]["nodes"],
            "state",
        )
    };
    let refusal = review("hubot", json!("REQUEST_CHANGES"));
    review("mallory", json!("APPROVE"));
    review("hubot", json!("COMMENT"));
    let draft = json!({"pullRequestReviewId": review("hubot", Value::Null)});
    assert_eq!(states("latestReviews(first: 9)"), json!(["APPROVED", "COMMENTED"]));
    assert_eq!(
        states("latestOpinionatedReviews(first: 9)"),
        json!(["CHANGES_REQUESTED", "APPROVED"])
    );
    assert_eq!(
        states("latestOpinionatedReviews(first: 9, writersOnly: true)"),
        json!(["CHANGES_REQUESTED"])
    );
    assert_eq!(
        states(r#"reviews(first: 9, author: "hubot", states: COMMENTED)"#),
        json!(["COMMENTED"])
    );
    github.user("hubot").mutate("deletePullRequestReview", draft, "clientMutationId");
    assert_eq!(threads(&github.user("hubot")).as_array().unwrap().len(), 3);

    let edit = json!({"pullRequestReviewId": refusal, "body": "Edited"});
    assert_eq!(
        github.mutate("updatePullRequestReview", edit, "it: pullRequestReview { body }")["it"]["body"],
        "Edited"
    );
    github.mutate(
        "dismissPullRequestReview",
        json!({"pullRequestReviewId": refusal, "message": "Done"}),
        "clientMutationId",
    );
    assert_eq!(states("latestOpinionatedReviews(first: 9)"), json!(["APPROVED"]));

    let mallory = &github.get("/users/mallory").ok()["node_id"];
    github.mutate(
        "requestReviews",
        json!({"pullRequestId": id, "userIds": [mallory]}),
        "clientMutationId",
    );
    assert_eq!(states("latestReviews(first: 9)"), json!(["COMMENTED"]));
}

#[test]
fn reviews_and_their_comments_can_be_hidden() {
    let (github, _) = start();
    let review =
        json!({"event": "COMMENT", "comments": [{"path": "a.txt", "line": 1, "body": "Old"}]});
    let review = github.user("hubot").post("/repos/acme/app/pulls/1/reviews", review).ok();
    for id in [&review["node_id"], &threads(&github)[0]["comments"]["nodes"][0]["id"]] {
        let input = json!({"subjectId": id, "classifier": "OUTDATED"});
        assert_eq!(
            github.user("mallory").refused("minimizeComment", input.clone())["type"],
            "FORBIDDEN"
        );
        let hidden =
            github.mutate("minimizeComment", input, "it: minimizedComment { minimizedReason }");
        assert_eq!(hidden["it"]["minimizedReason"], "outdated");
        let shown = github.mutate(
            "unminimizeComment",
            json!({"subjectId": id}),
            "it: unminimizedComment { isMinimized }",
        );
        assert_eq!(shown["it"]["isMinimized"], false);
    }
}
