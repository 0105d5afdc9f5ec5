//! The release archive, the action and this repository's own workflows.

use std::path::Path;

use crate::support::{Project, repository};

#[test]
fn actionlint_accepts_the_workflows_and_the_documented_use_of_the_action() {
    let project = Project::new();
    let page = std::fs::read_to_string(repository().join("docs/install.md")).unwrap();
    let steps = page.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let steps = steps.replace("OWNER/soundstage@v0.1.0", "./").replace('\n', "\n    ");
    project.write(
        ".github/workflows/use.yml",
        &format!("on: push\njobs:\n  use:\n    runs-on: ubuntu-latest\n    steps:\n    {steps}"),
    );
    let lint = r#"git init --quiet; cp "$0/action.yml" .; cp "$0"/.github/workflows/* .github/workflows
        actionlint -shellcheck shellcheck"#;
    let mut bash = project.command_of(Path::new("bash"), &["-ec", lint]);
    project.finish(bash.arg(repository())).exits(0);
}

#[test]
fn the_action_installs_the_archive_from_a_release_and_runs_it() {
    let scenario = repository().join("crates/soundstage/tests/release/action.scenario.yaml");
    let checkout = format!("CHECKOUT={}", repository().display());
    let binary = concat!("BINARY=", env!("CARGO_BIN_EXE_soundstage"));
    let system = if cfg!(target_os = "linux") { "unknown-linux-gnu" } else { "apple-darwin" };
    let target = format!("TARGET={}-{system}", std::env::consts::ARCH);
    let args = [scenario.to_str().unwrap(), "--var", &checkout, "--var", binary, "--var", &target];
    Project::new().run(&args).exits(0);
}
