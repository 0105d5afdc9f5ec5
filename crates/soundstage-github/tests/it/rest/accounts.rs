use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    the_root_lists_entry_points: ["meta/root"],
    the_api_describes_itself: ["meta/get", "meta/get-all-versions", "meta/get-zen"],
    users_are_found: ["users/get-authenticated", "users/get-by-username", "users/get-by-id", "users/list"],
    an_owner_that_is_no_user_is_an_organisation: ["orgs/get"],
}

fn start() -> GitHub {
    GitHub::start(
        json!({"users": ["octocat", "mallory"], "repos": {"acme/app": {}, "acme/secret": {"private": true}}}),
    )
}

fn the_root_lists_entry_points() {
    let github = start();
    let root = github.get("/").ok();
    assert_eq!(github.get(root["current_user_url"].as_str().unwrap()).ok()["login"], "octocat");
    assert_eq!(
        github.get("/").header("x-oauth-scopes"),
        github.get("/api/v3").header("x-oauth-scopes")
    );
}

fn users_are_found() {
    let github = start();
    let mallory = github.user("mallory").get("/user").ok();
    assert_eq!(mallory["login"], "mallory");
    assert_eq!(github.get("/users/MALLORY").ok()["id"], mallory["id"]);
    assert_eq!(github.get(&format!("/user/{}", mallory["id"])).ok()["login"], "mallory");
    github.get("/users/nobody").fails(404, "Not Found");
    github.anonymous().get("/user").fails(401, "Requires authentication");

    let first = github.get("/users?per_page=1");
    assert_eq!(column(&first.ok(), "login"), json!(["octocat"]));
    assert_eq!(column(&github.get(&first.link("next").unwrap()).ok(), "login"), json!(["mallory"]));
}

fn an_owner_that_is_no_user_is_an_organisation() {
    let github = start();
    assert_eq!(github.get("/orgs/acme").ok()["public_repos"], 1);
    assert_eq!(github.get("/users/acme").ok()["type"], "Organization");
    github.get("/orgs/octocat").fails(404, "Not Found");
}

fn the_api_describes_itself() {
    let github = start();
    assert_eq!(github.get("/meta").ok()["hooks"], json!(["127.0.0.1/32"]));
    for version in github.get("/versions").ok().as_array().unwrap() {
        github.with("x-github-api-version", version.as_str().unwrap()).get("/user").ok();
    }
    assert!(github.anonymous().get("/zen").header("content-type").starts_with("text/plain"));
}

#[test]
fn a_request_needs_a_user_agent() {
    let github = start();
    github.with("user-agent", "").get("/user").ok();
    let curl =
        github.shell("octocat").run("curl", &["-sH", "User-Agent:", "https://api.github.com/zen"]);
    assert_eq!(curl.json()["status"], "403");
}
