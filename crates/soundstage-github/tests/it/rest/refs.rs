use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    branches_are_listed: ["repos/list-branches", "repos/get-branch"],
    refs_are_found_by_name_and_prefix: ["git/get-ref", "git/list-matching-refs"],
    refs_move_forward_unless_forced: ["git/create-ref", "git/update-ref", "git/delete-ref"],
}

fn start() -> GitHub {
    GitHub::start(
        json!({"repos": {"acme/app": {"branches": {"fix/a": {"files": {"a": "a"}}, "fix/b": {}}}}}),
    )
}

fn branches_are_listed() {
    let github = start();
    assert_eq!(
        column(&github.get("/repos/acme/app/branches").ok(), "name"),
        json!(["fix/a", "fix/b", "main"])
    );
    let branch = github.get("/repos/acme/app/branches/fix/a").ok();
    assert_eq!(
        branch["commit"]["parents"][0]["sha"],
        github.get("/repos/acme/app/branches/main").ok()["commit"]["sha"]
    );
    github.get("/repos/acme/app/branches/fix").fails(404, "Branch not found");
}

fn refs_are_found_by_name_and_prefix() {
    let github = start();
    let get = |path: &str| github.get(&format!("/repos/acme/app/git/{path}"));
    let found = get("ref/heads/fix/a").ok();
    assert_eq!(found["ref"], "refs/heads/fix/a");
    assert_eq!(get("ref/heads%2Ffix%2Fa").ok(), found);
    assert_eq!(github.get(found["url"].as_str().unwrap()).ok(), found);
    get("ref/heads/fix").is(404);
    assert_eq!(
        column(&get("matching-refs/heads/fi").ok(), "ref"),
        json!(["refs/heads/fix/a", "refs/heads/fix/b"])
    );
    assert_eq!(get("matching-refs/tags").ok(), json!([]));
    assert_eq!(get("refs/heads/fix").ok(), get("matching-refs/heads/fix").ok());
    get("refs/tags").is(404);
}

fn refs_move_forward_unless_forced() {
    let github = start();
    let sha = |branch: &str| {
        github.get(&format!("/repos/acme/app/git/ref/heads/{branch}")).ok()["object"]["sha"].take()
    };
    let create = |name: &str| {
        github.post("/repos/acme/app/git/refs", json!({"ref": name, "sha": sha("main")}))
    };
    create("refs/heads/new").is(201);
    create("refs/heads/new").fails(422, "Reference already exists");
    create("refs/heads/refs/heads/new").fails(422, "starting with 'refs/' are not allowed");
    for name in ["new", "refs/heads/../../config", "refs/heads/a b", "refs/heads/\0"] {
        create(name).is(422);
    }

    let new = "/repos/acme/app/git/refs/heads/new";
    assert_eq!(github.patch(new, json!({"sha": sha("fix/a")})).ok()["object"]["sha"], sha("fix/a"));
    github.patch(new, json!({"sha": sha("main")})).fails(422, "not a fast forward");
    github.patch(new, json!({"sha": "1".repeat(40)})).is(422);
    github.patch(new, json!({"sha": "short"})).is(422);
    github.patch(new, json!({"sha": sha("main"), "force": true})).ok();
    assert_eq!(sha("new"), sha("main"));
    github.delete(new).is(204);
    github.delete(new).fails(422, "Reference does not exist");
}
