//! The Rust test that docs/test-suites.md quotes.

#[tokio::test]
async fn an_issue_is_filed() -> Result<(), Box<dyn std::error::Error>> {
    let github = soundstage_github::LocalGitHub::start("repos: {acme/app: {}}")?;
    let client = octocrab::Octocrab::builder()
        .base_uri(github.api_url())?
        .personal_token(github.token("octocat")?)
        .build()?;
    client.issues("acme", "app").create("Crash").send().await?;

    assert_eq!(github.state()?["repos"]["acme/app"]["issues"][0]["title"], "Crash");
    assert!(github.unimplemented().is_empty());
    Ok(())
}
