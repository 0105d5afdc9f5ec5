use serde_json::json;

use super::world;

#[test]
fn from_a_clone_to_a_merged_pull_request() {
    let github = world::start();
    let clone = github.shell("octocat").checkout("acme/app");
    clone.sh("git checkout -qb fix && echo b > b.txt && git add . && git commit -qm Fix && git push -qu origin fix").ok();
    let url = clone.sh("gh pr create --title 'Fix the crash' --body 'Closes #1'").ok();
    assert_eq!(url, "https://github.com/acme/app/pull/4");
    assert_eq!(clone.sh("gh pr view --json url").json(), json!({"url": url}));
    clone.sh("gh pr merge 4 --squash --delete-branch").ok();

    assert_eq!(clone.sh("git branch --show-current && cat b.txt").ok(), "main\nb");
    assert_eq!(github.get("/repos/acme/app/issues/1").ok()["state"], "closed");
    github.get("/repos/acme/app/branches/fix").is(404);
    let merged = clone.sh("gh pr view 4 --json state,mergedBy,mergeCommit").json();
    assert_eq!([&merged["state"], &merged["mergedBy"]["login"]], ["MERGED", "octocat"]);
    assert_eq!(merged["mergeCommit"]["oid"], clone.sh("git rev-parse HEAD").ok());
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn each_method_makes_its_own_history() {
    for (flags, parents, message) in [
        ("--merge", 2, "Merge pull request #3 from acme/feature\n\nAdd a"),
        ("--squash --subject Subject --body Body", 1, "Subject\n\nBody"),
        ("--rebase", 1, ""),
    ] {
        let github = world::start();
        let original =
            github.get("/repos/acme/app/commits/feature").ok()["commit"]["message"].clone();
        let gh = github.shell("octocat").terminal();
        gh.sh(&format!("gh pr merge 3 -R acme/app {flags}")).says(&["pull request acme/app#3"]);
        let tip = github.get("/repos/acme/app/commits/main").ok();
        assert_eq!(tip["parents"].as_array().unwrap().len(), parents, "{flags}");
        assert_eq!(
            tip["commit"]["message"],
            if message.is_empty() { original } else { json!(message) }
        );
        github.get("/repos/acme/app/contents/a.txt").ok();
    }
}

#[test]
fn refusals() {
    let github = world::start();
    let clone = github.shell("octocat").checkout("acme/app");
    github
        .shell("mallory")
        .sh("gh pr merge 3 -R acme/app --merge")
        .fails("correct permissions to execute `MergePullRequest`");
    clone
        .sh("gh pr merge 3 --merge --match-head-commit $(git rev-parse main)")
        .fails("Head branch was modified");
    clone.sh("gh pr ready 3 --undo && gh pr merge 3 --merge").fails("still a draft");
    clone.sh("gh pr ready 3 && echo other > a.txt && git add . && git commit -qm Clash && git push -q").ok();
    clone.sh("gh pr merge 3 --merge").fails("the merge commit cannot be cleanly created");
    assert_eq!(github.get("/repos/acme/app/pulls/3").ok()["merged"], false);
}
