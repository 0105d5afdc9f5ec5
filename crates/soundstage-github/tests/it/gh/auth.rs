use serde_json::json;

use crate::support::GitHub;

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot"],
        "orgs": {"umbrella": {"members": ["hubot"]}},
        "repos": {"acme/app": {"private": true}},
    }))
}

#[test]
fn login_switch_and_logout() {
    let github = start();
    let gh = github.anonymous_shell();
    gh.sh("gh auth status").fails("not logged in");
    gh.stdin("gho_unknown").sh("gh auth login --with-token").fails("Bad credentials");
    for login in ["octocat", "hubot"] {
        gh.stdin(&github.token(login)).sh("gh auth login --with-token --insecure-storage").ok();
    }
    gh.terminal().sh("gh auth status").says(&[
        "account octocat",
        "account hubot",
        "'workflow'",
        "'project'",
    ]);
    gh.sh("gh auth status --active --show-token").says(&[&github.token("hubot")]);
    let hosts =
        gh.sh("gh auth status --json hosts --jq '[.hosts[][] | [.login, .state, .active]]'");
    assert_eq!(hosts.json(), json!([["hubot", "success", true], ["octocat", "success", false]]));

    gh.sh("gh auth switch --user octocat").ok();
    assert_eq!(gh.sh("gh auth token").ok(), github.token("octocat"));
    gh.sh("gh auth logout --user octocat").ok();
    assert_eq!(gh.sh("gh api user --jq .login").ok(), "hubot");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn setup_git_lets_git_clone_a_private_repository() {
    let github = start();
    let gh = github.anonymous_shell();
    gh.stdin(&github.token("octocat")).sh("gh auth login --with-token --insecure-storage").ok();
    gh.sh("git clone https://github.com/acme/app.git").fails("could not read Username");
    gh.sh("gh auth setup-git").ok();
    assert!(gh.checkout("acme/app").dir.join("README.md").exists());
}

#[test]
fn browser_login_fails_at_once_as_a_gap() {
    let github = start();
    let gh = github.anonymous_shell().with("GH_BROWSER", "true");
    gh.sh("gh auth login --web --hostname github.com").fails("501");
    gh.stdin(&github.token("octocat")).sh("gh auth login --with-token --insecure-storage").ok();
    gh.sh("gh auth refresh --hostname github.com --scopes project").fails("501");
    assert_eq!(github.server.unimplemented(), ["web/oauth"]);
}

#[test]
fn org_list() {
    let github = start();
    assert_eq!(github.shell("hubot").sh("gh org list").ok(), "umbrella");
    let gh = github.shell("octocat");
    assert_eq!(gh.sh("gh org list").ok(), "umbrella\nacme");
    gh.terminal().sh("gh org list --limit 1").says(&["1 of 2 organizations"]);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
