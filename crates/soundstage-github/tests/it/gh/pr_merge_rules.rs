use serde_json::{Value, json};

use crate::support::GitHub;

const MERGE: &str = "gh pr merge 1 -R acme/app";
const PULL: &str = "/repos/acme/app/pulls/1";

fn waiting() -> GitHub {
    let github = GitHub::guarded(json!({"main": {"checks": ["ci"], "approvals": 1}}));
    let settings = json!({"allow_auto_merge": true, "delete_branch_on_merge": true});
    github.patch("/repos/acme/app", settings).ok();
    github
        .shell("hubot")
        .terminal()
        .sh(&format!("{MERGE} --auto --squash -t Subject -b Body"))
        .says(&["will be automatically merged"]);
    github
}

#[test]
fn only_an_admin_merges_past_the_rules() {
    let github = GitHub::guarded(json!({"main": {"approvals": 1}}));
    let (admin, hubot) = (github.shell("octocat"), github.shell("hubot"));
    admin.sh(&format!("{MERGE} --merge")).fails("the base branch policy prohibits the merge");
    admin
        .sh(&format!("{MERGE} --merge --auto"))
        .fails("Auto merge is not allowed for this repository");
    hubot.sh(&format!("{MERGE} --merge --admin")).fails("At least 1 approving review is required");
    admin
        .sh(&format!("{MERGE} --merge --admin -A other@example.com"))
        .fails("Invalid email address");
    let (email, head) = ("octocat@users.noreply.github.com", github.tip("feature"));
    admin
        .stdin("Read")
        .sh(&format!("{MERGE} --merge --admin -A {email} -F - --match-head-commit {head}"))
        .ok();
    let commit = github.get("/repos/acme/app/commits/main").ok()["commit"].take();
    assert_eq!(commit["author"]["email"], email);
    assert!(commit["message"].as_str().unwrap().ends_with("\n\nRead"));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn auto_merge_waits_for_whatever_comes_last() {
    let endings: [fn(&GitHub); 3] = [
        |github| drop(github.review_as("alice", "APPROVE")),
        |github| drop(github.delete("/repos/acme/app/branches/main/protection").is(204)),
        |github| drop(github.shell("alice").sh("gh pr review 1 -R acme/app --approve").ok()),
    ];
    for end in endings {
        let github = waiting();
        github.report("ci", "success");
        let pull = github.get(PULL).ok();
        assert_eq!([&pull["state"], &pull["auto_merge"]["commit_title"]], ["open", "Subject"]);
        end(&github);
        assert_eq!(github.get(PULL).ok()["merged_by"]["login"], "hubot");
        assert_eq!(
            github.get("/repos/acme/app/commits/main").ok()["commit"]["message"],
            "Subject\n\nBody"
        );
        github.get("/repos/acme/app/branches/feature").is(404);
    }
}

#[test]
fn auto_merge_is_called_off() {
    for command in [
        "gh pr merge 1 --disable-auto",
        "gh pr close 1 && gh pr reopen 1",
        "gh pr ready 1 --undo && gh pr ready 1",
        "gh pr edit 1 --base release/1",
    ] {
        let github = waiting();
        let gh = github.shell("hubot").with("GH_REPO", "acme/app");
        let request =
            || gh.sh("gh pr view 1 --json autoMergeRequest").json()["autoMergeRequest"].take();
        assert_eq!(request()["mergeMethod"], "SQUASH");
        gh.sh(command).ok();
        assert_eq!(request(), Value::Null, "{command}");
        github.report("ci", "success");
        github.review_as("alice", "APPROVE");
        assert_eq!(github.get(PULL).ok()["merged"], false, "{command}");
        assert_eq!(github.server.unimplemented(), [""; 0]);
    }
}
