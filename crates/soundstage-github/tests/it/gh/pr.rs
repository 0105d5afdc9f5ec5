use serde_json::json;

use super::world;
use crate::support::column;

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

    let all = "additions,assignees,author,autoMergeRequest,baseRefName,baseRefOid,body,changedFiles,closed,\
        closedAt,closingIssuesReferences,comments,commits,createdAt,deletions,files,fullDatabaseId,\
        headRefName,headRefOid,headRepository,headRepositoryOwner,id,isCrossRepository,isDraft,labels,\
        latestReviews,maintainerCanModify,mergeCommit,mergeStateStatus,mergeable,mergedAt,mergedBy,\
        milestone,number,potentialMergeCommit,projectItems,reactionGroups,reviewDecision,reviewRequests,\
        reviews,state,statusCheckRollup,title,updatedAt,url";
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
