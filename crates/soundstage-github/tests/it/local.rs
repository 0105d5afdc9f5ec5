//! The public Rust API.

use std::net::TcpStream;
use std::path::Path;
use std::process::Command;

use soundstage_github::LocalGitHub;

fn gh(github: &LocalGitHub, login: &str, args: &[&str]) -> bool {
    let gh = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../.tools/bin/gh");
    Command::new(gh)
        .args(args)
        .env_clear()
        .envs(github.env(login).unwrap())
        .output()
        .unwrap()
        .status
        .success()
}

#[test]
fn a_test_acts_looks_and_resets() {
    let github = LocalGitHub::start(
        "{users: [ann, bob], repos: {ann/app: {issues: [{title: Old, times: 100}]}}}",
    )
    .unwrap();
    let issues =
        || github.state().unwrap()["repos"]["ann/app"]["issues"].as_array().unwrap().clone();
    let token = github.token("bob").unwrap();
    assert!(gh(&github, "bob", &["issue", "create", "-R", "ann/app", "-t", "New", "-b", ""]));
    assert!(!gh(&github, "bob", &["api", "/user/codespaces"]));
    assert_eq!(issues()[100]["user"]["login"], "bob");
    assert!(github.audit().iter().any(|call| call["operation"] == "issues/create"));
    assert_eq!(github.unimplemented(), ["codespaces/list-for-authenticated-user"]);

    github.reset().unwrap();
    assert_eq!((issues().len(), github.audit().len(), github.unimplemented().len()), (100, 0, 0));
    assert_eq!(github.token("bob").unwrap(), token);
    assert!(gh(&github, "bob", &["api", "/user"]));
}

#[tokio::test]
async fn it_starts_and_stops_inside_a_runtime_and_leaves_nothing() {
    let github = LocalGitHub::start("{}").unwrap();
    let (_, file) = github
        .env("octocat")
        .unwrap()
        .into_iter()
        .find(|(name, _)| name == "SSL_CERT_FILE")
        .unwrap();
    let mut connection =
        TcpStream::connect(github.api_url().trim_start_matches("http://")).unwrap();
    drop(github);
    assert!(!Path::new(&file).exists());
    assert_eq!(std::io::Read::read(&mut connection, &mut [0]).unwrap_or_default(), 0);
}

#[test]
fn a_bad_world_or_login_is_explained() {
    let error = LocalGitHub::start("repos:\n  acme/app: {privat: true}").unwrap_err().to_string();
    assert!(error.contains("world:2") && error.contains("did you mean `private`?"), "{error}");
    assert!(
        LocalGitHub::start_from_file("nowhere.yaml")
            .unwrap_err()
            .to_string()
            .contains("nowhere.yaml")
    );
    assert!(
        LocalGitHub::start("{}")
            .unwrap()
            .token("nobody")
            .unwrap_err()
            .to_string()
            .contains("`nobody`")
    );
}

#[test]
fn the_rate_limit_can_be_lifted() {
    for (limited, status) in [(true, 403), (false, 200)] {
        let github = crate::support::GitHub::start(serde_json::json!({"rate_limit": limited}));
        (0..60).for_each(|_| drop(github.anonymous().get("/users/octocat").ok()));
        github.anonymous().get("/users/octocat").is(status);
    }
}
