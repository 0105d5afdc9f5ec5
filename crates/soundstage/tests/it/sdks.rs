//! Each SDK takes an issue to a merged pull request: as if on github.com in namespace mode, and by base URL in proxy mode.

use std::env;

use octocrab::models::{IssueState, StatusState};
use octocrab::params::pulls::MergeMethod;
use octocrab::params::repos::Reference;
use octocrab::{Octocrab, models};

use crate::support::{Project, modes, repository};

/// `command` is shell text that finds the base URL, if there is one, in `$BASE`.
fn completes_the_flow(command: &str) {
    let project = Project::new();
    project.write(
        "world.yaml",
        "repos: {acme/app: {private: true, issues: [{title: Old, times: 70}]}}",
    );
    for mode in modes() {
        let base = if *mode == "proxy" { "$GITHUB_API_URL" } else { "" };
        let script = format!(
            "export BASE={base}; {command} >&2
            gh api repos/acme/app/issues/71 --jq .state; gh api repos/acme/app/pulls/72 --jq .merged
            gh api repos/acme/app/branches --jq '.[].name'; curl -s -u x:$GH_TOKEN https://raw.githubusercontent.com/acme/app/main/docs/hello.txt"
        );
        let mut exec = project.command(&[
            "exec",
            "--world",
            "world.yaml",
            "--isolation",
            mode,
            "--",
            "bash",
            "-ec",
            &script,
        ]);
        let ran = project
            .finish(
                exec.env("ROOT", repository()).env("TESTS", env::current_exe().expect("a path")),
            )
            .exits(0);
        assert_eq!(ran.stdout, "closed\ntrue\nmain\nhello\n");
        assert!(!ran.stderr.contains("soundstage: "), "{}", ran.stderr);
    }
}

#[test]
fn octokit() {
    completes_the_flow(r#"node "$ROOT/crates/soundstage/tests/sdks/octokit.mjs" $BASE"#);
}

#[test]
fn pygithub() {
    completes_the_flow(
        r#""$ROOT/.tools/python/bin/python" "$ROOT/crates/soundstage/tests/sdks/pygithub.py" $BASE"#,
    );
}

/// This test starts itself again beside a local GitHub, and is then the client.
#[test]
fn octocrab() {
    match env::var("BASE").ok().filter(|_| env::var_os("TESTS").is_some()) {
        Some(base) => octocrab_flow(&base).unwrap(),
        None => completes_the_flow(r#""$TESTS" --exact sdks::octocrab"#),
    }
}

#[tokio::main]
async fn octocrab_flow(base: &str) -> Result<(), Box<dyn std::error::Error>> {
    let builder = Octocrab::builder().personal_token(env::var("GH_TOKEN")?);
    let github = if base.is_empty() { builder } else { builder.base_uri(base)? }.build()?;
    let (issues, repo, pulls) =
        (github.issues("acme", "app"), github.repos("acme", "app"), github.pulls("acme", "app"));

    assert_eq!(repo.get().await?.default_branch.as_deref(), Some("main"));
    assert_eq!(github.all_pages(issues.list().send().await?).await?.len(), 70);
    let issue = issues.create("Add a greeting").labels(vec!["wish".to_owned()]).send().await?;
    let models::repos::Object::Commit { sha, .. } =
        repo.get_ref(&Reference::Branch("main".into())).await?.object
    else {
        return Err("main is no commit".into());
    };
    let branch = Reference::Branch("add/greeting".into());
    repo.create_ref(&branch, sha).await?;
    repo.create_file("docs/hello.txt", "Greet", "hello\n").branch("add/greeting").send().await?;
    let pull = pulls
        .create("Greet", "add/greeting", "main")
        .body(format!("Closes #{}", issue.number))
        .send()
        .await?;
    assert!(pulls.get_diff(pull.number).await?.contains("\n+hello\n"));
    issues.create_comment(pull.number, "Ready.").await?;
    repo.create_status(pull.head.sha, StatusState::Success).context("ci".to_owned()).send().await?;
    assert!(pulls.merge(pull.number).method(MergeMethod::Squash).send().await?.merged);
    repo.delete_ref(&branch).await?;
    assert_eq!(issues.get(issue.number).await?.state, IssueState::Closed);
    Ok(())
}
