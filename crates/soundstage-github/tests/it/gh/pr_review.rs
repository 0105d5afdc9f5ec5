use serde_json::json;

use super::world;
use crate::support::column;

#[test]
fn review() {
    let github = world::start();
    let as_user = |login| github.shell(login).with("GH_REPO", "acme/app");
    let (author, hubot) = (as_user("octocat"), as_user("hubot"));
    author.sh("gh pr review 3 --approve").fails("Can not approve your own pull request");
    hubot.sh("gh pr review 3 --comment -b Hm && echo Not yet | gh pr review 3 --request-changes -F -").ok();
    author.terminal().sh("gh pr view 3 --comments").says(&["Changes requested", "Not yet"]);
    hubot.sh("gh pr review 3 --approve").ok();
    author.sh("gh pr view 3").says(&["reviewers:\thubot (Approved)"]);
    let pull = author.sh("gh pr view 3 --json reviews,latestReviews,headRefOid").json();
    assert_eq!(
        column(&pull["reviews"], "state"),
        json!(["COMMENTED", "CHANGES_REQUESTED", "APPROVED"])
    );
    assert_eq!(column(&pull["latestReviews"], "state"), json!(["APPROVED"]));
    assert_eq!(pull["reviews"][0]["commit"]["oid"], pull["headRefOid"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn reviewers_are_named_on_create_and_edit() {
    let github = world::start();
    github.post("/orgs/acme/teams", json!({"name": "core", "privacy": "closed"})).is(201);
    github.put("/orgs/acme/teams/core/repos/acme/app", json!({})).is(204);
    let clone = github.shell("octocat").checkout("acme/app");
    clone
        .sh("git checkout -qb b && git commit -q --allow-empty -m B && git push -qu origin b")
        .ok();
    let asked = || {
        clone
            .sh("gh pr view --json reviewRequests -q '[.reviewRequests[] | .login // .slug]'")
            .json()
    };
    clone.sh("gh pr create --fill --reviewer hubot,acme/core").ok();
    assert_eq!(asked(), json!(["hubot", "acme/core"]));
    github.shell("hubot").sh("gh pr status -R acme/app --json number -q .needsReview").says(&["4"]);
    clone.sh("gh pr edit --add-reviewer mallory --remove-reviewer hubot,acme/core").ok();
    assert_eq!(asked(), json!(["mallory"]));
    clone.sh("gh pr edit --add-reviewer nobody").fails("nobody");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn update_branch() {
    let github = world::start();
    let clone = github.shell("octocat").checkout("acme/app");
    clone.sh("gh pr update-branch 3").says(&["already up-to-date"]);
    for (flag, history) in [("", "2"), ("--rebase", "1")] {
        clone.sh("echo x >> news && git add news && git commit -qm News && git push -q").ok();
        clone.sh(&format!("gh pr update-branch 3 {flag}")).says(&["PR branch updated"]);
        let ahead = "git fetch -q && git merge-base --is-ancestor main origin/feature && git rev-list --count main..origin/feature";
        assert_eq!(clone.sh(ahead).ok(), history);
    }
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn revert() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    github.put("/repos/acme/app/pulls/3/merge", json!({"merge_method": "squash"})).ok();
    github.shell("mallory").sh("gh pr revert 3 -R acme/app").fails("permissions");
    gh.sh("gh pr revert 3").says(&["acme/app/pull/4"]);
    gh.sh("gh pr revert 3 --draft --title Undo --body Broke").ok();
    assert_eq!(
        gh.sh("gh pr list --json title,body,headRefName,isDraft").json(),
        json!([
            {"title": "Undo", "body": "Broke", "headRefName": "revert-3-feature-1", "isDraft": true},
            {"title": "Revert \"Add a\"", "body": "Reverts acme/app#3", "headRefName": "revert-3-feature", "isDraft": false},
        ])
    );
    github.put("/repos/acme/app/pulls/4/merge", json!({})).ok();
    github.get("/repos/acme/app/contents/a.txt").is(404);
    gh.sh("gh pr revert 3").fails("may have already been reverted");
}
