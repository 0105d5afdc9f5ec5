use serde_json::json;

use super::world;

#[test]
fn view() {
    let github = world::start();
    let gh = github.shell("mallory");
    gh.sh("gh repo view acme/app").says(&[
        "name:\tacme/app",
        "description:\tThe app",
        "# Hello app",
    ]);
    gh.terminal().sh("gh repo view acme/app").says(&["The app", "Hello app"]);
    let viewed =
        gh.sh("gh repo view acme/app --json defaultBranchRef,viewerPermission,issues,isEmpty");
    let expected = json!({
        "defaultBranchRef": {"name": "main"}, "viewerPermission": "READ", "issues": {"totalCount": 2}, "isEmpty": false,
    });
    assert_eq!(viewed.json(), expected);
    gh.sh("gh repo view acme/nope")
        .fails("Could not resolve to a Repository with the name 'acme/nope'.");
}

#[test]
fn clone() {
    let github = world::start();
    assert_eq!(
        github.shell("octocat").sh("gh repo clone acme/app && cat app/README.md").ok(),
        "# Hello app"
    );
}

#[test]
fn create_and_list() {
    let github = world::start();
    let gh = github.shell("octocat");
    assert_eq!(
        gh.sh("gh repo create mine --private -d Secret").ok(),
        "https://github.com/octocat/mine"
    );
    gh.sh("gh repo create mine --private").fails("already exists");
    gh.sh("git init -q -b main lib && cd lib && git commit -q --allow-empty -m First
           gh repo create acme/lib --public --source . --push")
        .ok();
    assert_eq!(github.get("/repos/acme/lib/commits/main").ok()["commit"]["message"], "First");

    gh.sh("gh repo list").says(&["octocat/mine\tSecret\tprivate"]);
    gh.terminal().sh("gh repo list acme").says(&[
        "2 of 2 repositories in @acme",
        "acme/app",
        "acme/lib",
    ]);
    assert_eq!(gh.sh("gh repo list --visibility public").ok(), "");
    assert_eq!(github.shell("mallory").sh("gh repo list octocat").ok(), "");
}
