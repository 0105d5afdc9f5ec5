use serde_json::json;

use super::world;
use crate::support::{GitHub, Shell};

/// `mallory`'s clone of her fork, from whose branch `fix` she has opened pull request 4 with `flags`.
fn contribute(github: &GitHub, flags: &str) -> Shell {
    github.user("mallory").post("/repos/acme/app/forks", json!({})).is(202);
    let clone = github.shell("mallory").checkout("mallory/app");
    clone
        .sh("git remote add upstream https://github.com/acme/app.git && git fetch -q upstream")
        .ok();
    clone.sh("git checkout -qb fix && echo b > b.txt && git add . && git commit -qm Fix && git push -qu origin fix").ok();
    clone.sh(&format!("gh pr create --fill -R acme/app {flags}")).says(&["acme/app/pull/4"]);
    clone
}

#[test]
fn a_maintainer_checks_out_amends_and_merges() {
    let github = world::start();
    let fork = contribute(&github, "");
    let pull = fork
        .sh("gh pr view --json isCrossRepository,maintainerCanModify,headRepositoryOwner")
        .json();
    assert_eq!([&pull["isCrossRepository"], &pull["maintainerCanModify"]], [true, true]);
    assert_eq!(pull["headRepositoryOwner"]["login"], "mallory");

    let clone = github.shell("hubot").checkout("acme/app");
    clone
        .sh("gh pr checkout 4 && echo c > c.txt && git add . && git commit -qm More && git push -q")
        .ok();
    assert_eq!(clone.sh("gh pr diff mallory:fix --name-only").ok(), "b.txt\nc.txt");
    for refspec in ["HEAD:main", ":fix"] {
        clone
            .sh(&format!("git push https://github.com/mallory/app.git {refspec}"))
            .fails("permission denied");
    }
    clone.sh("git checkout -q main && git commit -q --allow-empty -m News && git push -q && gh pr update-branch 4 --rebase").ok();
    github.put("/repos/acme/app/pulls/4/merge", json!({})).ok();
    assert_eq!(clone.sh("git pull -q && cat c.txt").ok(), "c");
    clone.sh("git push -f https://github.com/mallory/app.git HEAD:fix").fails("denied to hubot");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn without_maintainer_edits_only_the_author_pushes() {
    let github = world::start();
    let fork = contribute(&github, "--head mallory:fix --no-maintainer-edit");
    let clone = github.shell("hubot").checkout("acme/app");
    clone.sh("gh pr checkout 4 --branch theirs && git commit -q --allow-empty -m More").ok();
    clone.sh("git push https://github.com/mallory/app.git HEAD:fix").fails("denied to hubot");
    github.patch("/repos/acme/app/pulls/4", json!({"maintainer_can_modify": true})).is(422);

    let head =
        fork.sh("git commit -q --amend -m Better && git push -qf && git rev-parse HEAD").ok();
    for flags in ["--branch theirs --force", "--detach"] {
        assert_eq!(
            clone.sh(&format!("gh pr checkout 4 {flags} >&2 && git rev-parse HEAD")).ok(),
            head
        );
    }
    github.user("mallory").delete("/repos/mallory/app").is(204);
    clone.terminal().sh("gh pr view 4").says(&["Closed"]);
    assert_eq!(clone.sh("gh pr checkout 4 --branch late >&2 && git rev-parse HEAD").ok(), head);
}
