use serde_json::json;

use crate::support::{GitHub, Shell, column};

fn start() -> (GitHub, Shell) {
    let github = GitHub::start(
        json!({"repos": {"acme/app": {"environments": {"live": {}}}, "acme/site": {}}}),
    );
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    (github, gh)
}

/// Every field that a command's `--json` takes, as gh lists them.
fn fields(gh: &Shell, command: &str) -> String {
    let help = gh.sh(&format!("{command} --json")).stderr;
    help.lines().skip(1).map(str::trim).collect::<Vec<_>>().join(",")
}

#[test]
fn secrets_in_every_scope() {
    let (github, gh) = start();
    let all = fields(&gh, "gh secret list");
    let mut scopes = vec![
        ("--env live".to_owned(), "/repos/acme/app/environments/live".to_owned()),
        ("--user".to_owned(), "/user/codespaces".to_owned()),
    ];
    for app in ["actions", "agents", "codespaces", "dependabot"] {
        scopes.push((format!("--app {app}"), format!("/repos/acme/app/{app}")));
        scopes.push((format!("--app {app} --org acme"), format!("/orgs/acme/{app}")));
    }
    for (scope, base) in scopes {
        gh.stdin("hunter2").sh(&format!("gh secret set token {scope}")).ok();
        github.get(&format!("{base}/secrets/TOKEN")).ok();
        let listed = gh.sh(&format!("gh secret list {scope} --json {all}")).json();
        assert_eq!(column(&listed, "name"), json!(["TOKEN"]));
        gh.sh(&format!("gh secret delete TOKEN {scope}")).ok();
        github.get(&format!("{base}/secrets/TOKEN")).is(404);
    }
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn secret_flags() {
    let (github, gh) = start();
    gh.write(".env", "ONE=1\nTWO=2\n");
    gh.sh("gh secret set --env-file .env").ok();
    gh.sh("gh secret set GITHUB_X --body x").fails("must not start with GITHUB_");
    let key_id = github.get("/repos/acme/app/actions/secrets/public-key").ok()["key_id"].take();
    let sealed = gh.sh("gh secret set THREE --body 3 --no-store").ok();
    github
        .put(
            "/repos/acme/app/actions/secrets/THREE",
            json!({"key_id": key_id, "encrypted_value": sealed}),
        )
        .is(201);
    assert_eq!(gh.sh("gh secret list | cut -f1").ok(), "ONE\nTHREE\nTWO");

    gh.sh("gh secret set A -b a -o acme --visibility all
           gh secret set B -b b -o acme --repos app,site
           gh secret set C -b c -o acme --no-repos-selected
           gh secret set D -b d -o acme --app dependabot --repos app
           gh secret set E -b e --user --repos acme/app")
        .ok();
    let reach =
        "--json visibility,numSelectedRepos --jq '[.[] | [.visibility, .numSelectedRepos]]'";
    let listed = |scope: &str| gh.sh(&format!("gh secret list {scope} {reach}")).json();
    assert_eq!(listed("-o acme"), json!([["all", 0], ["selected", 2], ["selected", 0]]));
    assert_eq!(listed("-o acme --app dependabot"), json!([["selected", 1]]));
    assert_eq!(listed("--user"), json!([["selected", 1]]));
    gh.terminal()
        .sh("gh secret list -o acme")
        .says(&["all repositories", "2 selected repositories"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn variables_in_every_scope() {
    let (github, gh) = start();
    let all = fields(&gh, "gh variable list");
    gh.write(".env", "ZONE=a\n");
    for scope in ["", "--env live", "--org acme"] {
        gh.sh(&format!(
            "gh variable set --env-file .env {scope}; gh variable set ZONE --body eu {scope}"
        ))
        .ok();
        assert_eq!(gh.sh(&format!("gh variable get ZONE {scope}")).ok(), "eu");
        let one = gh.sh(&format!("gh variable get ZONE {scope} --json {all}")).json();
        assert_eq!(gh.sh(&format!("gh variable list {scope} --json {all}")).json(), json!([one]));
        gh.sh(&format!("gh variable delete ZONE {scope}")).ok();
        gh.sh(&format!("gh variable get ZONE {scope}")).fails("not found");
    }
    gh.sh("gh variable set A -b a -o acme --repos app; gh variable set B -b b -o acme -v all").ok();
    gh.terminal()
        .sh("gh variable list -o acme")
        .says(&["1 selected repository", "all repositories"]);
    gh.sh("gh variable set A -b a -o acme").ok();
    assert_eq!(gh.sh("gh variable list -o acme | cut -f1,4").ok(), "A\tPRIVATE\nB\tALL");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
