use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    issues_and_comments_take_reactions: [
        "reactions/list-for-issue", "reactions/create-for-issue", "reactions/delete-for-issue",
        "reactions/list-for-issue-comment", "reactions/create-for-issue-comment", "reactions/delete-for-issue-comment",
    ],
}

fn start() -> GitHub {
    let app = json!({
        "issues": [{"title": "One", "comments": [{"body": "a"}]}],
        "branches": {"fix": {"files": {"a": "a\n"}}},
        "pulls": [{"title": "Two", "head": "fix"}],
    });
    GitHub::start(
        json!({"users": ["octocat", "eve"], "repos": {"acme/app": app, "acme/other": {}}}),
    )
}

/// Reacts to `subject` through both APIs, and takes the reactions back.
fn exercise(github: &GitHub, subject: &Value) {
    let (url, eve) = (subject["url"].as_str().unwrap(), github.user("eve"));
    let list = format!("{url}/reactions");
    let heart = eve.post(&list, json!({"content": "heart"})).is(201);
    assert_eq!(eve.post(&list, json!({"content": "heart"})).ok()["id"], heart["id"]);
    eve.post(&list, json!({"content": "shrug"})).is(422);
    github.get(&list.replace("/app/", "/other/")).is(404);

    let input = json!({"subjectId": subject["node_id"], "content": "THUMBS_UP"});
    let selection = "subject { reactionGroups { viewerHasReacted users { totalCount } } }";
    let groups =
        &github.mutate("addReaction", input.clone(), selection)["subject"]["reactionGroups"];
    assert_eq!(column(groups, "users/totalCount"), json!([1, 0, 0, 0, 0, 1, 0, 0]));
    assert_eq!([&groups[0]["viewerHasReacted"], &groups[5]["viewerHasReacted"]], [true, false]);
    let rollup = &github.get(url).ok()["reactions"];
    assert_eq!([&rollup["total_count"], &rollup["+1"], &rollup["eyes"]], [2, 1, 0]);
    assert_eq!(
        column(&github.get(&format!("{list}?content=heart")).ok(), "user/login"),
        json!(["eve"])
    );

    github.delete(&format!("{list}/{}", heart["id"])).is(403);
    eve.delete(&format!("{list}/{}", heart["id"])).is(204);
    github.mutate("removeReaction", input, "reaction { content }");
    assert_eq!(github.get(&list).ok(), json!([]));
}

fn issues_and_comments_take_reactions() {
    let github = start();
    exercise(&github, &github.get("/repos/acme/app/issues/1").ok());
    exercise(&github, &github.get("/repos/acme/app/issues/2").ok());
    exercise(&github, &github.get("/repos/acme/app/issues/1/comments").ok()[0]);
}
