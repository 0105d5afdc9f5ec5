use serde_json::json;

use super::world;
use crate::support::column;

#[test]
fn ssh_keys() {
    let github = world::start();
    let gh = github.shell("octocat");
    gh.write("id.pub", include_str!("../keys/ed25519.pub"));
    gh.sh("gh ssh-key add id.pub --title Laptop; gh ssh-key add id.pub --type signing").ok();
    gh.terminal().sh("gh ssh-key add id.pub").says(&["already exists"]);
    github
        .shell("hubot")
        .stdin(include_str!("../keys/ed25519.pub"))
        .sh("gh ssh-key add -")
        .fails("already in use");
    for gh in [gh.terminal(), gh.clone()] {
        gh.sh("gh ssh-key list").says(&["Laptop", "authentication", "ed25519@laptop", "signing"]);
    }
    gh.sh(&format!("gh ssh-key delete {} --yes", github.get("/user/keys").ok()[0]["id"])).ok();
    assert_eq!(github.get("/user/keys").ok(), json!([]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn gpg_keys() {
    let github = world::start();
    let gh = github.shell("octocat").stdin(include_str!("../keys/octocat.asc"));
    gh.sh("gh gpg-key add - --title Laptop").ok();
    assert_eq!(column(&github.get("/user/gpg_keys").ok(), "name"), json!(["Laptop"]));
    gh.sh("gh gpg-key add -").fails("already exists");
    gh.stdin("not a key").sh("gh gpg-key add -").fails("armored");
    for gh in [gh.terminal(), gh.clone()] {
        gh.sh("gh gpg-key list").says(&["B73BD0574A4FF625", "octocat@users", "2090-01-01"]);
    }
    gh.sh("gh gpg-key delete B73BD0574A4FF625 --yes").ok();
    assert_eq!(github.get("/user/gpg_keys").ok(), json!([]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
