use serde_json::json;

use super::world;
use crate::support::column;

#[test]
fn create() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    let url =
        gh.sh("gh issue create --title Slow --body Very --label bug --assignee @me,hubot").ok();
    assert_eq!(url, "https://github.com/acme/app/issues/4");
    let issue = github.get("/repos/acme/app/issues/4").ok();
    assert_eq!([&issue["title"], &issue["body"]], ["Slow", "Very"]);
    assert_eq!(column(&issue["labels"], "name"), json!(["bug"]));
    assert_eq!(issue["assignees"].as_array().unwrap().len(), 2);
    gh.sh("gh issue create --title T --body B --label nope").fails("'nope' not found");
}

#[test]
fn list_and_status() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    let numbers =
        |flags| gh.sh(&format!("gh issue list {flags} --json number --jq 'map(.number)'")).json();
    assert_eq!(numbers(""), json!([2, 1]));
    assert_eq!(numbers("--author hubot"), json!([1]));
    assert_eq!(numbers("--assignee @me"), json!([2]));
    assert_eq!(numbers("--mention octocat"), json!([1]));
    assert_eq!(numbers("--state closed"), json!([]));
    gh.sh("gh issue list").says(&["1\tOPEN\tCrash\tbug"]);
    gh.terminal().sh("gh issue list").says(&["Showing 2 of 2 open issues in acme/app"]);

    let status = gh.sh("gh issue status --json number").json();
    let (crash, typo) = (json!([{"number": 1}]), json!([{"number": 2}]));
    assert_eq!(status, json!({"assigned": typo, "createdBy": typo, "mentioned": crash}));
    gh.terminal().sh("gh issue status").says(&["Issues assigned to you", "Typo"]);
}

#[test]
fn view() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh issue view 1").says(&["title:\tCrash", "labels:\tbug", "comments:\t1", "It broke"]);
    gh.sh("gh issue view 1 --comments").says(&["author:\toctocat", "Seen"]);
    gh.terminal().sh("gh issue view 1").says(&["Crash acme/app#1", "hubot", "Seen"]);
    gh.sh("gh issue view 9")
        .fails("Could not resolve to an issue or pull request with the number of 9.");

    let all = "assignees,author,blockedBy,blocking,body,closed,closedAt,closedByPullRequestsReferences,\
        comments,createdAt,id,isPinned,issueType,labels,milestone,number,parent,projectItems,\
        reactionGroups,state,stateReason,subIssues,subIssuesSummary,title,updatedAt,url";
    let issue = gh.sh(&format!("gh issue view 2 --json {all}")).json();
    assert_eq!(issue["id"], github.get("/repos/acme/app/issues/2").ok()["node_id"]);
    assert_eq!(column(&issue["closedByPullRequestsReferences"], "number"), json!([3]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn comment() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    let bodies = || column(&github.get("/repos/acme/app/issues/1/comments").ok(), "body");
    gh.sh("gh issue comment 1 --body Looking")
        .says(&["https://github.com/acme/app/issues/1#issuecomment-"]);
    assert_eq!(bodies(), json!(["Seen", "Looking"]));
    gh.sh("gh issue comment 1 --edit-last --body Found").ok();
    assert_eq!(bodies(), json!(["Seen", "Found"]));
    gh.sh("gh issue comment 1 --delete-last --yes").ok();
    assert_eq!(bodies(), json!(["Seen"]));
}

#[test]
fn edit() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    gh.sh("gh issue edit 1 --title Hang --body Stuck --add-label docs --remove-label bug --add-assignee hubot").ok();
    gh.sh("gh issue edit 2 --remove-assignee @me").ok();
    let issue = github.get("/repos/acme/app/issues/1").ok();
    assert_eq!([&issue["title"], &issue["body"]], ["Hang", "Stuck"]);
    assert_eq!(column(&issue["labels"], "name"), json!(["docs"]));
    assert_eq!(column(&issue["assignees"], "login"), json!(["hubot"]));
    assert_eq!(github.get("/repos/acme/app/issues/2").ok()["assignees"], json!([]));
}

#[test]
fn close_and_reopen() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    let state = || {
        let issue = github.get("/repos/acme/app/issues/1").ok();
        json!([issue["state"], issue["state_reason"], issue["comments"]])
    };
    github
        .shell("mallory")
        .sh("gh issue close 1 -R acme/app")
        .fails("mallory does not have the correct permissions");
    gh.sh("gh issue close 1 --reason 'not planned' --comment Sorry")
        .says(&["Closed issue acme/app#1"]);
    assert_eq!(state(), json!(["closed", "not_planned", 2]));
    gh.terminal().sh("gh issue reopen 1").says(&["Reopened issue acme/app#1"]);
    assert_eq!(state(), json!(["open", "reopened", 2]));
}
