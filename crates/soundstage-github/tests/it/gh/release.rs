use serde_json::json;

use super::world;
use crate::support::{GitHub, Shell, column};

fn start() -> (GitHub, Shell) {
    let github = world::start();
    let gh = github.shell("octocat").checkout("acme/app");
    gh.write("app.zip", b"PK\0\xff");
    gh.write("sums.txt", "one");
    (github, gh)
}

/// Every `--json` field of a command, as gh lists them.
fn fields(gh: &Shell, command: &str) -> String {
    let listed = gh.sh(&format!("gh release {command} --json")).stderr;
    Vec::from_iter(listed.lines().skip(1).map(str::trim)).join(",")
}

#[test]
fn create_view_and_list() {
    let (github, gh) = start();
    let created = gh.sh(
        "gh release create v1 'app.zip#The app' sums.txt -t One -n Notes --latest --target feature",
    );
    assert_eq!(created.ok(), "https://github.com/acme/app/releases/tag/v1");
    gh.sh("gh release create v1 app.zip -n Again").fails("already exists");
    gh.sh("gh release create v2-rc --prerelease -n ''").ok();
    gh.sh("gh release create v3 --draft -n ''").says(&["/releases/tag/untagged-"]);
    gh.sh("gh release create v0 --latest=false -n ''").ok();

    let seen = gh.sh(&format!("gh release view --json {}", fields(&gh, "view"))).json();
    assert_eq!(
        [&seen["tagName"], &seen["targetCommitish"], &seen["body"]],
        ["v1", "feature", "Notes"]
    );
    assert!(
        seen["uploadUrl"]
            .as_str()
            .unwrap()
            .starts_with("https://uploads.github.com/repos/acme/app/")
    );
    assert!(column(&seen["assets"], "label").as_array().unwrap().contains(&json!("The app")));
    gh.sh("gh release view v3").says(&["draft:\ttrue"]);
    gh.terminal().sh("gh release view v1").says(&["octocat released this", "app.zip", "sha256:"]);

    let listed = gh.sh(&format!("gh release list --json {}", fields(&gh, "list"))).json();
    assert_eq!(listed.as_array().unwrap().len(), 4);
    let full = gh.sh("gh release list --exclude-drafts --exclude-pre-releases -O asc --json tagName,isLatest").json();
    assert_eq!(full.as_array().unwrap().len(), 2);
    assert!(full.as_array().unwrap().contains(&json!({"tagName": "v1", "isLatest": true})));
    gh.terminal().sh("gh release list").says(&["Latest", "Draft", "Pre-release"]);
    assert!(!github.shell("mallory").sh("gh release list -R acme/app").ok().contains("v3"));
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn notes_and_checks_on_creation() {
    let (github, gh) = start();
    let body = |tag: &str| gh.sh(&format!("gh release view {tag} --json body --jq .body")).ok();
    gh.sh("gh release create v1 --verify-tag -n ''").fails("doesn't exist in the repo");
    gh.sh("git tag -a v1 -m Annotated && git push -q origin v1").ok();
    gh.sh("gh release create v1 --verify-tag --notes-from-tag --fail-on-no-commits").ok();
    assert_eq!(body("v1").trim(), "Annotated");
    gh.sh("gh release create v2 --fail-on-no-commits -n ''").fails("no new commits");

    github.put("/repos/acme/app/pulls/3/merge", json!({})).ok();
    gh.sh("gh release create v2 --fail-on-no-commits --generate-notes").ok();
    assert!(body("v2").contains("* Add a by @octocat") && body("v2").ends_with("v1...v2"));
    gh.sh("gh release create v3 --generate-notes --notes-start-tag v1").ok();
    assert!(body("v3").contains("* Add a by @octocat") && body("v3").ends_with("v1...v3"));
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn edit_and_delete() {
    let (github, gh) = start();
    gh.sh("gh release create v1 --draft -n Old").ok();
    gh.stdin("New")
        .sh("gh release edit v1 --tag v2 --target feature -t Two -F - --draft=false --prerelease")
        .ok();
    gh.sh("gh release edit v2 --prerelease=false --latest --verify-tag --tag v2").ok();
    let latest = github.get("/repos/acme/app/releases/latest").ok();
    assert_eq!([&latest["tag_name"], &latest["name"], &latest["body"]], ["v2", "Two", "New"]);
    gh.sh("gh release verify v2").fails("no attestations");
    gh.sh("gh release verify-asset v2 app.zip").fails("no attestations");

    gh.sh("git fetch -q --tags && gh release delete v2 --yes --cleanup-tag").ok();
    assert_eq!(github.get("/repos/acme/app/releases").ok(), json!([]));
    assert_eq!(github.get("/repos/acme/app/tags").ok(), json!([]));
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn upload_and_download_in_a_private_repository() {
    let (github, gh) = start();
    github.patch("/repos/acme/app", json!({"private": true})).ok();
    gh.sh("gh release create v1.0 -n '' && gh release upload v1.0 app.zip sums.txt").ok();
    gh.write("sums.txt", "two");
    gh.sh("gh release upload v1.0 sums.txt").fails("already exists");
    gh.sh("gh release upload v1.0 sums.txt --clobber").ok();
    assert_eq!(gh.sh("gh release download -p '*.txt' -O -").ok(), "two");
    gh.sh("gh release download v1.0 -D out && cmp app.zip out/app.zip").ok();
    let listing = gh.sh("gh release download v1.0 --archive tar.gz && tar -tzf app-1.0.tar.gz");
    assert_eq!(listing.ok(), "app-1.0/\napp-1.0/README.md");

    let lasting = github.get("https://github.com/acme/app/releases/latest/download/app.zip");
    assert_eq!(
        lasting.header("location"),
        "https://github.com/acme/app/releases/download/v1.0/app.zip"
    );
    gh.sh("gh release delete-asset v1.0 app.zip --yes").ok();
    github.get(lasting.header("location")).is(404);
    assert!(github.server.unimplemented().is_empty());
}

#[test]
fn publishing_starts_a_discussion() {
    let (github, gh) = start();
    let create = "gh release create v1 app.zip -t One -n Notes --discussion-category General";
    gh.sh(create).fails("Discussion could not be created");
    assert_eq!(github.get("/repos/acme/app/tags").ok(), json!([]));
    github.patch("/repos/acme/app", json!({"has_discussions": true})).ok();
    gh.sh(create).ok();
    gh.sh("gh release edit v1 --discussion-category Ideas && gh release create v2 --draft -n ''")
        .ok();
    gh.sh("gh release edit v2 --draft=false --discussion-category Ideas").ok();

    let seen = github.app("discussions(first: 5) { nodes { title url category { name } } }");
    let discussions = seen["discussions"]["nodes"].as_array().unwrap();
    assert_eq!(discussions.len(), 2);
    let url = &github.get("/repos/acme/app/releases/tags/v1").ok()["discussion_url"];
    assert!(
        discussions.contains(&json!({"title": "One", "url": url, "category": {"name": "General"}}))
    );
    assert!(github.server.unimplemented().is_empty());
}
