use serde_json::json;

use super::world;
use crate::support::{Shell, column};

/// Every field that gh offers for a sub-command's `--json`, but for the classic projects that GitHub refuses.
fn json_fields(gh: &Shell, command: &str) -> String {
    let refusal = gh.sh(&format!("gh pr {command} --json")).stderr;
    let fields: Vec<_> = refusal
        .lines()
        .filter_map(|line| line.strip_prefix("  "))
        .filter(|it| *it != "projectCards")
        .collect();
    assert!(fields.contains(&"reviews"), "{refusal}");
    fields.join(",")
}

#[test]
fn create_is_as_strict_as_github() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh pr create --head feature -t T -b B").fails("already exists");
    gh.sh("gh pr create --head nowhere -t T -b B").fails("Head ref must be a branch");
    gh.sh("gh pr create --head main --base feature -t T -b B")
        .fails("No commits between feature and main");
}

#[test]
fn create_a_draft_with_labels_and_assignees() {
    let github = world::start();
    let clone = github.shell("hubot").checkout("acme/app");
    clone
        .sh("git checkout -qb b && git commit -q --allow-empty -m 'Add b' && git push -qu origin b")
        .ok();
    clone
        .terminal()
        .sh("gh pr create --fill --draft --label bug --assignee @me")
        .says(&["acme/app/pull/4"]);
    let pull = github.get("/repos/acme/app/pulls/4").ok();
    assert_eq!(json!([pull["title"], pull["draft"]]), json!(["Add b", true]));
    assert_eq!(column(&pull["labels"], "name"), json!(["bug"]));
    assert_eq!(column(&pull["assignees"], "login"), json!(["hubot"]));
}

#[test]
fn view_and_diff() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh pr view 3").says(&["title:\tAdd a", "state:\tOPEN", "additions:\t1"]);
    gh.terminal()
        .sh("gh pr view feature")
        .says(&["wants to merge 1 commit into main from feature"]);
    gh.sh("gh pr view 1").fails("Could not resolve to a PullRequest with the number of 1.");
    gh.sh("gh pr diff 3").says(&["+++ b/a.txt", "+a"]);

    let all = json_fields(&gh, "view");
    let pull = gh.sh(&format!("gh pr view 3 --json {all}")).json();
    let rest = github.get("/repos/acme/app/pulls/3").ok();
    assert_eq!([&pull["id"], &pull["commits"][0]["oid"]], [&rest["node_id"], &rest["head"]["sha"]]);
    assert_eq!([&pull["mergeable"], &pull["mergeStateStatus"]], ["MERGEABLE", "CLEAN"]);
    assert_eq!(column(&pull["files"], "path"), json!(["a.txt"]));
    assert_eq!(column(&pull["closingIssuesReferences"], "number"), json!([2]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn list() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh pr list --head feature --base main").says(&["3\tAdd a\tfeature\tOPEN"]);
    gh.terminal().sh("gh pr list").says(&["Showing 1 of 1 open pull request in acme/app"]);
    for flags in ["--head other", "--base feature", "--state merged"] {
        assert_eq!(gh.sh(&format!("gh pr list {flags}")).ok(), "");
    }
}

#[test]
fn comment_and_edit() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh pr comment 3 --body Nice")
        .says(&["https://github.com/acme/app/pull/3#issuecomment-"]);
    gh.sh("gh pr edit 3 --title 'Add A' --body Better --add-label docs --add-assignee hubot").ok();
    let pull = github.get("/repos/acme/app/pulls/3").ok();
    assert_eq!(
        json!([pull["title"], pull["body"], pull["comments"]]),
        json!(["Add A", "Better", 1])
    );
    assert_eq!(column(&pull["labels"], "name"), json!(["docs"]));
    assert_eq!(column(&pull["assignees"], "login"), json!(["hubot"]));
}

#[test]
fn ready_close_and_reopen() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    for (command, state, draft) in [
        ("ready --undo", "open", true),
        ("ready", "open", false),
        ("close", "closed", false),
        ("reopen", "open", false),
    ] {
        gh.sh(&format!("gh pr {command} 3")).ok();
        let pull = github.get("/repos/acme/app/pulls/3").ok();
        assert_eq!(json!([pull["state"], pull["draft"]]), json!([state, draft]), "{command}");
    }
    gh.sh("gh pr close 3 --delete-branch").ok();
    github.get("/repos/acme/app/branches/feature").is(404);
    gh.sh("gh pr reopen 3").fails("Could not open the pull request");
}

#[test]
fn checkout() {
    let github = world::start();
    let clone = github.shell("octocat").checkout("acme/app");
    assert_eq!(
        clone.sh("gh pr checkout 3 >&2 && git branch --show-current && cat a.txt").ok(),
        "feature\na"
    );
}

#[test]
fn list_and_status_give_every_json_field() {
    let github = world::start();
    github.user("hubot").post("/repos/acme/app/pulls/3/reviews", json!({"event": "APPROVE"})).ok();
    github
        .post("/repos/acme/app/pulls/3/requested_reviewers", json!({"reviewers": ["mallory"]}))
        .is(201);
    let clone = github.shell("octocat").checkout("acme/app");
    clone.sh("git checkout -q feature").ok();
    let list = clone.sh(&format!("gh pr list -L 5 --json {}", json_fields(&clone, "list"))).json();
    let status = clone.sh(&format!("gh pr status --json {}", json_fields(&clone, "status"))).json();
    for pull in [&list[0], &status["currentBranch"], &status["createdBy"][0]] {
        assert_eq!(column(&pull["latestReviews"], "state"), json!(["APPROVED"]));
        assert_eq!(column(&pull["reviewRequests"], "login"), json!(["mallory"]));
    }
    clone.terminal().sh("gh pr status --conflict-status").says(&[
        "#3",
        "Add a",
        "No merge conflicts",
    ]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn list_filters_by_search() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh pr edit 3 --add-label bug --add-assignee hubot && gh pr ready 3 --undo").ok();
    gh.sh("gh pr list --author @me --assignee hubot --label bug --draft --search Add")
        .says(&["3\tAdd a"]);
    for flags in ["--author hubot", "--app dependabot", "--label docs", "--draft=false"] {
        assert_eq!(gh.sh(&format!("gh pr list {flags}")).ok(), "", "{flags}");
    }
}

#[test]
fn create_takes_its_text_from_commits_and_edit_changes_the_rest() {
    let github = world::start();
    github.post("/repos/acme/app/milestones", json!({"title": "v1"})).is(201);
    let clone = github.shell("octocat").checkout("acme/app");
    clone.sh("git checkout -qb b && for n in One Two; do git commit -q --allow-empty -m $n -m \"Why $n\"; done && git push -qu origin b").ok();
    clone.sh("gh pr create --fill-verbose --dry-run --reviewer hubot").says(&["Why Two", "hubot"]);
    github.get("/repos/acme/app/pulls/4").is(404);
    clone.sh("gh pr create --fill-first --milestone v1").ok();
    let view = || {
        clone.sh("gh pr view --json title,body,milestone,baseRefName -q '[.title, (.body | rtrimstr(\"\\n\")), .milestone.title, .baseRefName]'").json()
    };
    assert_eq!(view(), json!(["One", "Why One", "v1", "main"]));
    clone.sh("gh pr edit --remove-milestone --base feature").ok();
    assert_eq!(view(), json!(["One", "Why One", null, "feature"]));

    clone.sh("gh pr comment --edit-last --create-if-none -b A && gh pr comment --edit-last -b B && gh pr close 4 -c Bye").ok();
    clone.sh("gh pr reopen 4 -c Back && gh pr comment 4 --delete-last --yes").ok();
    assert_eq!(
        column(&github.get("/repos/acme/app/issues/4/comments").ok(), "body"),
        json!(["B", "Bye"])
    );
    clone.sh("gh pr diff 3 --patch").says(&["Subject: [PATCH]"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
