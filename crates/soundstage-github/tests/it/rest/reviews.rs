use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_review_is_drafted_submitted_and_dismissed: [
        "pulls/create-review", "pulls/list-reviews", "pulls/get-review", "pulls/update-review", "pulls/submit-review",
        "pulls/dismiss-review", "pulls/delete-pending-review", "pulls/list-comments-for-review",
    ],
    comments_are_written_answered_and_deleted: [
        "pulls/create-review-comment", "pulls/create-reply-for-review-comment", "pulls/get-review-comment",
        "pulls/list-review-comments", "pulls/list-review-comments-for-repo", "pulls/update-review-comment",
        "pulls/delete-review-comment",
    ],
    a_comment_takes_reactions: [
        "reactions/create-for-pull-request-review-comment", "reactions/list-for-pull-request-review-comment",
        "reactions/delete-for-pull-request-comment",
    ],
}

const PULL: &str = "/repos/acme/app/pulls/1";
const REVIEWS: &str = "/repos/acme/app/pulls/1/reviews";
const COMMENTS: &str = "/repos/acme/app/pulls/1/comments";

/// `octocat`'s pull request 1 changes lines 5 and 25 of thirty, so its hunks show 2 to 8 and 22 to 28.
fn start() -> GitHub {
    let text: String = (1..=30).map(|number| format!("line {number}\n")).collect();
    let changed = text.replace("line 5\n", "five\n").replace("line 25\n", "twenty-five\n");
    GitHub::start(json!({
        "users": ["octocat", "hubot", "mallory"],
        "repos": {"acme/other": {}, "acme/app": {
            "files": {"a.txt": text, "same.txt": "same\n"},
            "branches": {"fix": {"files": {"a.txt": changed}}, "b": {"files": {"b": "b\n"}}},
            "collaborators": {"hubot": "write", "mallory": "read"},
            "pulls": [{"title": "Fix", "head": "fix"}, {"title": "B", "head": "b"}],
        }},
    }))
}

/// A comment on `a.txt` at the head, with the members of `place`.
fn comment(github: &GitHub, mut place: Value) -> Value {
    let defaults =
        json!({"body": "Hm", "path": "a.txt", "commit_id": github.get(PULL).ok()["head"]["sha"]});
    for (key, value) in defaults.as_object().unwrap() {
        place.as_object_mut().unwrap().entry(key).or_insert(value.clone());
    }
    place
}

fn a_review_is_drafted_submitted_and_dismissed() {
    let github = start();
    let hubot = github.user("hubot");
    let draft = json!({"comments": [{"path": "a.txt", "line": 5, "body": "Why?"}]});
    let begin = || format!("{REVIEWS}/{}", hubot.post(REVIEWS, draft.clone()).ok()["id"]);
    let review = begin();
    hubot.post(REVIEWS, draft.clone()).fails(422, "one pending review");
    hubot.post(COMMENTS, comment(&github, json!({"line": 5}))).fails(422, "one pending review");
    assert_eq!(column(&hubot.get(REVIEWS).ok(), "state"), json!(["PENDING"]));
    assert_eq!([github.get(REVIEWS).ok(), github.get(COMMENTS).ok()], [json!([]), json!([])]);
    github.get(&review).is(404);
    hubot.delete(&review).ok();
    hubot.get(&review).is(404);

    let review = begin();
    let verdict = json!({"event": "REQUEST_CHANGES", "body": "No"});
    assert_eq!(
        hubot.post(&format!("{review}/events"), verdict.clone()).ok()["state"],
        "CHANGES_REQUESTED"
    );
    hubot.post(&format!("{review}/events"), verdict).fails(422, "non-pending");
    hubot.delete(&review).fails(422, "Can not delete a non-pending");
    assert_eq!(column(&github.get(&format!("{review}/comments")).ok(), "body"), json!(["Why?"]));
    hubot.put(&review, json!({"body": "Not yet"})).ok();
    assert_eq!(github.get(&review).ok()["body"], "Not yet");
    github.get(&review.replace("pulls/1", "pulls/2")).is(404);

    let (dismissal, message) = (format!("{review}/dismissals"), json!({"message": "Done"}));
    github.user("mallory").put(&review, json!({"body": "Yes"})).is(404);
    github.user("mallory").put(&dismissal, message.clone()).is(404);
    assert_eq!(github.put(&dismissal, message.clone()).ok()["state"], "DISMISSED");
    github.put(&dismissal, message).fails(422, "Can not dismiss a dismissed");
}

#[test]
fn a_refused_review_leaves_nothing() {
    let github = start();
    let hubot = github.user("hubot");
    github
        .post(REVIEWS, json!({"event": "APPROVE"}))
        .fails(422, "Can not approve your own pull request");
    github
        .post(REVIEWS, json!({"event": "REQUEST_CHANGES", "body": "No"}))
        .fails(422, "Can not request changes");
    let with = |bad| json!({"event": "COMMENT", "comments": [comment(&github, json!({"line": 5})), comment(&github, bad)]});
    for (review, words) in [
        (with(json!({"line": 15})), "Line could not be resolved"),
        (with(json!({"line": 1, "path": "same.txt"})), "Path could not be resolved"),
        (with(json!({"position": 99})), "Position could not be resolved"),
        (with(json!({"start_line": 6, "line": 5})), "must precede"),
        (with(json!({"start_line": 5, "line": 25})), "same hunk"),
        (with(json!({"line": -1})), "is not an integer"),
        (with(json!({})), "wasn't supplied"),
        (with(json!({"line": 5, "body": "x".repeat(65_537)})), "body is too long"),
        (json!({"body": "x".repeat(65_537)}), "body is too long (maximum is 65536 characters)"),
        (json!({"comments": [7]}), "is not an object"),
        (json!({"event": "REQUEST_CHANGES"}), "leave a comment"),
        (json!({"event": "APPROVED"}), "is not a member of"),
        (json!({"commit_id": "1".repeat(40)}), "not part of the pull request"),
    ] {
        hubot.post(REVIEWS, review).fails(422, words);
    }
    assert_eq!([hubot.get(REVIEWS).ok(), hubot.get(COMMENTS).ok()], [json!([]), json!([])]);
    github.anonymous().post(REVIEWS, json!({"event": "APPROVE"})).is(401);
}

fn comments_are_written_answered_and_deleted() {
    let github = start();
    let hubot = github.user("hubot");
    let write = |place| hubot.post(COMMENTS, comment(&github, place));
    let first = write(json!({"line": 5, "side": "LEFT"})).is(201);
    assert!(first["diff_hunk"].as_str().unwrap().ends_with("\n line 2\n line 3\n line 4\n-line 5"));
    write(json!({"position": 14})).is(201);
    write(json!({"start_line": 3, "line": 6})).is(201);
    write(json!({"subject_type": "file"})).is(201);
    write(json!({"line": 15})).fails(422, "pull_request_review_thread.line");
    let all = github.get(COMMENTS).ok();
    assert_eq!(column(&all, "line"), json!([5, 25, 6, 1]));
    assert_eq!(column(&all, "position"), json!([4, 14, 6, 1]));
    assert_eq!(column(&all, "start_line"), json!([null, null, 3, null]));
    assert_eq!(column(&all, "subject_type"), json!(["line", "line", "line", "file"]));
    assert_eq!(column(&github.get(REVIEWS).ok(), "state"), json!(vec!["COMMENTED"; 4]));

    let replies = format!("{COMMENTS}/{}/replies", first["id"]);
    let reply = github.post(&replies, json!({"body": "Because"})).is(201);
    let last = hubot.post(COMMENTS, json!({"body": "Fine", "in_reply_to": reply["id"]})).is(201);
    assert_eq!([&last["in_reply_to_id"], &last["side"]], [&first["id"], &first["side"]]);
    github.post(&replies.replace("pulls/1", "pulls/2"), json!({"body": "Lost"})).is(404);
    assert_eq!(github.get(PULL).ok()["review_comments"], 6);

    let url = format!("/repos/acme/app/pulls/comments/{}", last["id"]);
    github.user("mallory").patch(&url, json!({"body": "Mine"})).is(404);
    github.get(&url.replace("/app/", "/other/")).is(404);
    hubot.patch(&url, json!({"body": "Good"})).ok();
    assert_eq!(github.get(&url).ok()["body"], "Good");
    hubot.delete(&url).is(204);
    let newest =
        github.get("/repos/acme/app/pulls/comments?sort=created&direction=desc&per_page=1");
    assert_eq!(column(&newest.ok(), "body"), json!(["Because"]));
}

#[test]
fn comments_follow_their_lines_or_become_outdated() {
    let github = start();
    let old = comment(&github, json!({"line": 24}));
    for place in [
        json!({"line": 5}),
        json!({"line": 25}),
        json!({"line": 25, "side": "LEFT"}),
        json!({"start_line": 4, "line": 6}),
    ] {
        github.post(COMMENTS, comment(&github, place)).is(201);
    }
    let clone = github.shell("octocat").checkout("acme/app");
    let push = |change: &str| {
        let script =
            format!("git checkout -q fix && {change} && git commit -qam More && git push -q");
        clone.run("bash", &["-euc", &script]).ok();
    };
    push("(echo top; sed 's/^five$/FIVE/' a.txt) > new && mv new a.txt");
    github.post(COMMENTS, old.clone()).is(201);
    let all = github.get(COMMENTS).ok();
    assert_eq!(column(&all, "line"), json!([null, 26, 25, null, 25]));
    assert_eq!(column(&all, "original_line"), json!([5, 25, 25, 6, 24]));
    assert_eq!([&all[0]["commit_id"], &all[1]["original_commit_id"]], [&old["commit_id"]; 2]);
    assert_eq!(all[1]["commit_id"], github.get(PULL).ok()["head"]["sha"]);

    push("git mv a.txt moved.txt");
    let moved = &github.get(COMMENTS).ok()[1];
    assert_eq!(json!([moved["path"], moved["line"]]), json!(["moved.txt", 26]));
}

fn a_comment_takes_reactions() {
    let github = start();
    let id = &github.post(COMMENTS, comment(&github, json!({"line": 5}))).is(201)["id"];
    let url = format!("/repos/acme/app/pulls/comments/{id}/reactions");
    let reaction = github.post(&url, json!({"content": "eyes"})).is(201);
    assert_eq!(github.get(COMMENTS).ok()[0]["reactions"]["eyes"], 1);
    github.delete(&format!("{url}/{}", reaction["id"])).is(204);
    assert_eq!(github.get(&url).ok(), json!([]));
}
