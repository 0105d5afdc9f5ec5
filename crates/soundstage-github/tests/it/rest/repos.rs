use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    a_private_repository_is_hidden: ["repos/get"],
    repositories_are_created: ["repos/create-for-authenticated-user", "repos/create-in-org"],
    lists_hold_what_the_caller_may_see: ["repos/list-for-org", "repos/list-for-user", "repos/list-for-authenticated-user"],
    only_an_admin_edits_and_deletes: ["repos/update", "repos/delete"],
    collaborators_come_and_go: [
        "repos/list-collaborators",
        "repos/check-collaborator",
        "repos/add-collaborator",
        "repos/remove-collaborator",
        "repos/get-collaborator-permission-level",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "mallory", "eve"],
        "repos": {
            "acme/app": {"description": "An app", "collaborators": {"mallory": "write"}},
            "acme/secret": {"private": true},
            "octocat/notes": {},
        },
    }))
}

fn a_private_repository_is_hidden() {
    let github = start();
    let repo = github.get("/repos/ACME/secret").ok();
    assert_eq!(repo["clone_url"], "https://github.com/acme/secret.git");
    assert_eq!(repo["permissions"]["admin"], true);
    let by_id = format!("/repositories/{}", repo["id"]);
    assert_eq!(github.get(&by_id).ok(), repo);
    for outsider in [github.user("mallory"), github.anonymous()] {
        outsider.get("/repos/acme/secret").fails(404, "Not Found");
        outsider.get(&format!("{by_id}/issues")).fails(404, "Not Found");
    }
}

fn repositories_are_created() {
    let github = start();
    let repo = github
        .post("/user/repos", json!({"name": "new", "private": true, "has_issues": false}))
        .is(201);
    assert_eq!([&repo["full_name"], &repo["visibility"]], ["octocat/new", "private"]);
    assert_eq!(repo["has_issues"], false);
    github.get("/repos/octocat/new/commits").fails(409, "Git Repository is empty");
    github.post("/user/repos", json!({"name": "NEW"})).fails(422, "already exists");

    github.post("/orgs/acme/repos", json!({"name": "tool", "auto_init": true})).is(201);
    assert_eq!(github.get("/repos/acme/tool/readme").ok()["name"], "README.md");
    github.user("eve").post("/orgs/acme/repos", json!({"name": "mine"})).is(403);
    github
        .post("/user/repos", json!({"name": "x", "custom_properties": {"a": "b"}}))
        .fails(501, "custom_properties");
}

fn lists_hold_what_the_caller_may_see() {
    let github = start();
    let names = |login: &str, path: &str| column(&github.user(login).get(path).ok(), "name");
    assert_eq!(names("octocat", "/orgs/acme/repos"), json!(["secret", "app"]));
    assert_eq!(names("octocat", "/orgs/acme/repos?type=private"), json!(["secret"]));
    assert_eq!(names("eve", "/orgs/acme/repos"), json!(["app"]));
    assert_eq!(names("octocat", "/users/acme/repos"), json!(["app"]));
    assert_eq!(names("eve", "/users/mallory/repos?type=member"), json!(["app"]));
    assert_eq!(names("octocat", "/user/repos"), json!(["app", "secret", "notes"]));
    assert_eq!(names("octocat", "/user/repos?affiliation=owner"), json!(["notes"]));
    assert_eq!(names("mallory", "/user/repos"), json!(["app"]));
    github.get("/user/repos?type=owner&visibility=public").is(422);
}

fn only_an_admin_edits_and_deletes() {
    let github = start();
    assert_eq!(
        github.patch("/repos/acme/app", json!({"allow_squash_merge": false})).ok()["description"],
        "An app"
    );
    let repo = github.patch("/repos/acme/app", json!({"description": null})).ok();
    assert_eq!([&repo["description"], &repo["allow_squash_merge"]], [&json!(null), &json!(false)]);
    github.patch("/repos/acme/app", json!({"default_branch": "nope"})).is(422);

    github.user("mallory").delete("/repos/acme/app").is(403);
    github.delete("/repos/acme/app").is(204);
    github.get("/repos/acme/app").is(404);
}

fn collaborators_come_and_go() {
    let github = start();
    let eve = "/repos/acme/secret/collaborators/eve";
    github.get(eve).is(404);
    assert_eq!(github.get(&format!("{eve}/permission")).ok()["permission"], "none");

    let invitation = github.put(eve, json!({"permission": "pull"})).is(201);
    github.user("eve").patch(invitation["url"].as_str().unwrap(), json!({})).is(204);
    github.put(eve, json!({"permission": "triage"})).is(204);
    github.get(eve).is(204);
    let level = github.get(&format!("{eve}/permission")).ok();
    assert_eq!([&level["permission"], &level["role_name"]], ["read", "triage"]);
    let logins = |query: &str| {
        column(&github.get(&format!("/repos/acme/secret/collaborators?{query}")).ok(), "login")
    };
    assert_eq!(logins(""), json!(["octocat", "eve"]));
    assert_eq!(logins("permission=admin"), json!(["octocat"]));
    assert_eq!(logins("affiliation=outside"), json!(["eve"]));
    github.user("eve").get("/repos/acme/secret/collaborators").is(403);
    github.put(eve, json!({"permission": "king"})).is(422);

    github.delete(eve).is(204);
    github.user("eve").get("/repos/acme/secret").is(404);
}
