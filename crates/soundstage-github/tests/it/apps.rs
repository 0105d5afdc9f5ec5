//! What an installation token may do, at every door.

use std::time::Duration;

use serde_json::{Value, json};
use soundstage_core::audit::Source;
use soundstage_github::LocalGitHub;
use soundstage_world::{Seed, TokenScope, World};

use crate::support::{GitHub, column};

const INACCESSIBLE: &str = "Resource not accessible by integration";
const WORKFLOW: &str = ".github/workflows/ci.yml";

fn start() -> GitHub {
    let branch = |path: &str| json!({"files": {path: "on: push\n"}});
    let all = json!({"issues": "write", "pull_requests": "write", "contents": "write", "workflows": "write"});
    GitHub::with_apps(json!({
        "repos": {
            "acme/app": {
                "private": true,
                "branches": {"ci": branch(".github/workflows/old.yml"), "next": branch("next.txt")},
                "issues": [{"title": "Crash"}],
                "pulls": [{"title": "Add CI", "head": "ci", "base": "main"}],
            },
            "acme/vault": {"private": true, "issues": [{"title": "Crash"}]},
            "acme/site": {},
        },
        "apps": {"cody": {"permissions": all, "assignable": true}, "rival": {}},
    }))
}

fn graphql(github: &GitHub, token: &str, query: &str) -> Value {
    github.bearer(token).post("/graphql", json!({"query": query})).ok()
}

#[test]
fn a_token_reaches_only_its_repositories() {
    let github = start();
    let token = github.mint("cody", json!({"repositories": ["app"]}));
    let bot = github.bearer(&token);
    bot.get("/repos/acme/vault").is(404);
    bot.get("/repos/acme/site/readme").ok();
    bot.post("/repos/acme/site/issues", json!({"title": "Hi"})).fails(403, INACCESSIBLE);
    assert_eq!(
        column(&bot.get("/orgs/acme/repos?sort=full_name").ok(), "name"),
        json!(["app", "site"])
    );
    assert_eq!(bot.get("/search/issues?q=Crash+is:issue").ok()["total_count"], 1);
    let answer = graphql(&github, &token, r#"{repository(owner: "acme", name: "vault") {id}}"#);
    assert_eq!(answer["errors"][0]["type"], "NOT_FOUND");
    bot.get("/_/raw.githubusercontent.com/acme/app/main/README.md").is(200);
    bot.get("/_/raw.githubusercontent.com/acme/vault/main/README.md").is(404);
    let shell = github.shell("cody").with("GH_TOKEN", &token);
    shell.git(&["ls-remote", "https://github.com/acme/app"]).ok();
    shell.git(&["ls-remote", "https://github.com/acme/vault"]).fails("Repository not found");
}

#[test]
fn a_token_has_only_its_permissions() {
    let github = start();
    let token = github.mint("cody", json!({"permissions": {"contents": "read"}}));
    let refused = github.bearer(&token).post("/repos/acme/app/issues", json!({"title": "Hi"}));
    refused.fails(403, INACCESSIBLE);
    assert_eq!(refused.header("x-accepted-github-permissions"), "issues=write");
    let shell = github.shell("cody").with("GH_TOKEN", &token).checkout("acme/app");
    shell.git(&["push", "origin", "HEAD:refs/heads/new"]).fails("403");
    shell.gh(&["issue", "create", "-t", "Hi", "-b", "There"]).fails(INACCESSIBLE);

    let bot =
        github.bearer(&github.mint("cody", json!({"permissions": {"pull_requests": "write"}})));
    let pull = json!({"title": "Next", "head": "next", "base": "main"});
    bot.post("/repos/acme/app/pulls", pull).fails(422, "not all refs are readable");
    bot.post("/repos/acme/app/issues/1/comments", json!({"body": "Hi"})).is(403);
}

#[test]
fn either_permission_comments_on_and_labels_a_pull_request() {
    let github = start();
    for (permission, review) in [("issues", 403), ("pull_requests", 200)] {
        let bot =
            github.bearer(&github.mint("cody", json!({"permissions": {permission: "write"}})));
        let comment = bot.post("/repos/acme/app/issues/2/comments", json!({"body": "Hi"})).is(201);
        assert_eq!(comment["user"]["login"], "cody[bot]");
        assert_eq!(comment["performed_via_github_app"]["slug"], "cody");
        bot.post("/repos/acme/app/issues/2/labels", json!({"labels": [permission]})).ok();
        bot.post("/repos/acme/app/pulls/2/reviews", json!({"event": "APPROVE"})).is(review);
        bot.patch("/repos/acme/app/pulls/2", json!({"title": "CI"})).is(review);
    }
    let events = github.get("/repos/acme/app/issues/2/events").ok();
    assert_eq!(events[0]["performed_via_github_app"]["slug"], "cody");
}

#[test]
fn workflow_files_need_their_own_permission() {
    let github = start();
    let refusal = format!(
        "refusing to allow a GitHub App to create or update workflow `{WORKFLOW}` without `workflows` permission"
    );
    let token = github.mint("cody", json!({"permissions": {"contents": "write"}}));
    let (bot, shell) = (github.bearer(&token), github.shell("cody").with("GH_TOKEN", &token));
    let shell = shell.checkout("acme/app");
    shell.git(&["checkout", "origin/ci", "--", ".github"]).ok();
    shell.git(&["commit", "-m", "Copy a workflow"]).ok();
    shell.git(&["push", "origin", "HEAD:refs/heads/copy"]).ok();
    shell.write(WORKFLOW, "on: issues\n");
    shell.git(&["add", "."]).ok();
    shell.git(&["commit", "-m", "Add a workflow"]).ok();
    shell.git(&["push", "origin", "HEAD:refs/heads/copy"]).fails(&refusal);

    let file = json!({"message": "Add", "content": "eA=="});
    bot.put(&format!("/repos/acme/app/contents/{WORKFLOW}"), file).fails(403, &refusal);
    let head = github.get("/repos/acme/app/commits/main").ok()["sha"].clone();
    let entry = json!({"path": WORKFLOW, "mode": "100644", "type": "blob", "content": "x"});
    let tree = bot.post("/repos/acme/app/git/trees", json!({"tree": [entry]})).is(201);
    let commit = json!({"message": "Add", "tree": tree["sha"], "parents": [head]});
    let sha = bot.post("/repos/acme/app/git/commits", commit).is(201)["sha"].clone();
    bot.post("/repos/acme/app/git/refs", json!({"ref": "refs/heads/x", "sha": sha}))
        .fails(403, &refusal);
    let mutation = format!(
        r#"mutation {{createCommitOnBranch(input: {{
            branch: {{repositoryNameWithOwner: "acme/app", branchName: "main"}}, expectedHeadOid: {head},
            message: {{headline: "Add"}}, fileChanges: {{additions: [{{path: "{WORKFLOW}", contents: "eA=="}}]}}
        }}) {{clientMutationId}}}}"#
    );
    assert_eq!(graphql(&github, &token, &mutation)["errors"][0]["message"], refusal);

    let entitled = shell.with("GH_TOKEN", &github.mint("cody", json!({})));
    entitled.git(&["push", "origin", "HEAD:refs/heads/copy"]).ok();
    let uses = github.server.token_uses();
    assert_eq!([&uses[0].denied["workflows"], &uses[1].used["workflows"]], ["write", "write"]);
}

#[test]
fn only_an_assignable_app_is_assigned() {
    let github = start();
    let (path, shell) = ("/repos/acme/app/issues/1", github.shell("octocat"));
    let assignees = || column(&github.get(path).ok()["assignees"], "login");
    github.patch(path, json!({"assignees": ["rival[bot]"]})).is(422);
    for login in ["cody", "cody[bot]"] {
        github.post(&format!("{path}/assignees"), json!({"assignees": [login, "rival"]})).is(201);
        assert_eq!(assignees(), json!(["cody[bot]"]));
        github.patch(path, json!({"assignees": []})).ok();
    }
    shell.gh(&["issue", "edit", "1", "-R", "acme/app", "--add-assignee", "cody"]).ok();
    assert_eq!(assignees(), json!(["cody[bot]"]));
    let query = r#"{viewer {login} repository(owner: "acme", name: "app") {
        issue(number: 1) {assignedActors(first: 1) {nodes {__typename ... on Bot {login}}}}}}"#;
    let data = &graphql(&github, &github.token("cody"), query)["data"];
    assert_eq!(data["viewer"]["login"], "cody[bot]");
    let actors = &data["repository"]["issue"]["assignedActors"]["nodes"];
    assert_eq!(*actors, json!([{"__typename": "Bot", "login": "cody"}]));
    shell.gh(&["issue", "edit", "1", "-R", "acme/app", "--remove-assignee", "cody"]).ok();
    assert_eq!(assignees(), json!([]));
}

#[test]
fn only_what_a_call_needed_counts_as_used() {
    let github = start();
    github.token("rival");
    let token = github.mint("cody", json!({"repositories": ["app", "site"]}));
    let query = r#"{repository(owner: "acme", name: "app") {
        viewerCanAdminister issue(number: 1) {viewerCanClose viewerCanUpdate viewerCanLabel}}}"#;
    assert!(graphql(&github, &token, query)["errors"].is_null());
    let bot = github.bearer(&token);
    bot.get("/repos/acme/site/readme").ok();
    bot.post("/repos/acme/app/issues/2/comments", json!({"body": "Hi"})).is(201);
    bot.patch("/repos/acme/app", json!({"description": "Mine"})).is(403);
    github.mint("cody", json!({}));
    let uses = json!(github.server.token_uses());
    let used =
        json!({"contents": "read", "issues": "read", "metadata": "read", "pull_requests": "write"});
    assert_eq!(column(&uses, "used"), json!([used, {}]));
    assert_eq!(column(&uses, "denied"), json!([{"administration": "write"}, {}]));
    assert_eq!(column(&uses, "repositories"), json!([["acme/app", "acme/site"], null]));
}

#[test]
fn an_apps_variables_survive_a_reset() {
    let github = LocalGitHub::start("apps: {my-bot: {}}").unwrap();
    let read = || {
        let mut variables = github.env("octocat").unwrap();
        variables.retain(|(name, _)| name.starts_with("MY_BOT_"));
        let key = std::fs::read_to_string(&variables[2].1).unwrap();
        (variables, key)
    };
    let before = read();
    assert_eq!(before.0.len(), 4);
    assert!(before.1.starts_with("-----BEGIN RSA PRIVATE KEY-----"));
    github.reset().unwrap();
    assert_eq!(read(), before);
}

#[test]
fn a_reset_leaves_a_token_the_time_that_it_had() {
    let folder = tempfile::tempdir().unwrap();
    let seed: Seed = serde_json::from_value(json!({"apps": {"cody": {}}})).unwrap();
    let mut world = World::open(&seed, folder.path()).unwrap();
    let app = world.app("cody").unwrap().clone();
    let actor = world.jwt_token(app.id, Source::Step).actor();
    let mut mint_and_wait = |minutes: u64| {
        let id = world.mint_token(&actor, app.installation, TokenScope::default()).unwrap();
        world.advance_clock(Duration::from_secs(minutes * 60)).unwrap();
        world[id].value.clone()
    };
    let (expired, young) = (mint_and_wait(60), mint_and_wait(30));
    world.reset().unwrap();
    assert!(world.authenticate(&expired).is_err() && world.authenticate(&young).is_ok());
    world.advance_clock(Duration::from_secs(30 * 60)).unwrap();
    assert!(world.authenticate(&young).is_err());
}

#[test]
fn a_bad_app_is_refused() {
    for (app, words) in [
        ("{token_lifetime: soon}", "a duration is above zero"),
        ("{permissions: {workflows: read}}", "`workflows` has no level `read`"),
    ] {
        let error = LocalGitHub::start(&format!("apps: {{cody: {app}}}")).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
