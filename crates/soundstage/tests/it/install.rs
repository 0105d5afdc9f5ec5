//! examples/install, whole and with faults planted in its product.

use std::process::Command;

use crate::support::{Project, Ran, repository};

/// A copy of the example.
fn example() -> Project {
    let project = Project::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(repository().join("examples/install/.")).arg(project.path(""));
    assert!(copy.status().expect("cp starts").success());
    project
}

/// With the tools' own Python, since a version manager's shim would be much of the time.
fn run(project: &Project, args: &[&str]) -> Ran {
    let (tools, rest) = (repository().join(".tools"), std::env::var("PATH").unwrap_or_default());
    let path = format!("{0}/bin:{0}/python/bin:{rest}", tools.display());
    project.finish(project.command(&["run"]).args(args).env("PATH", path))
}

/// Runs the example with one text of the product replaced.
fn plant(file: &str, sound: &str, broken: &str) -> Ran {
    let (project, file) = (example(), format!("gh-climb/{file}"));
    let text = project.read(&file);
    assert_eq!(text.matches(sound).count(), 1, "`{sound}` in {file}");
    project.write(&file, &text.replace(sound, broken));
    run(&project, &[])
}

/// That step is the only one to fail, so the teardown has passed.
#[track_caller]
fn fails_at(ran: Ran, phase: &str, step: &str) -> Ran {
    let ran = ran.exits(1);
    let steps = ran.attempt()["steps"].as_array().expect("steps");
    let failed: Vec<_> =
        steps.iter().filter(|it| it["status"] == "fail" || it["status"] == "error").collect();
    assert_eq!(failed.len(), 1, "{}", ran.stdout);
    assert_eq!(failed[0]["name"], step, "{}", ran.stdout);
    let failed_in = failed[0]["phases"][0].as_str().expect("a phase");
    assert!(failed_in.starts_with(phase), "{}", ran.stdout);
    ran
}

#[test]
fn it_passes_with_iterations_both_accepted_and_rejected() {
    let ran = run(&example(), &["--control"]).exits(0);
    let shown = ran.steps("shown");
    let outcomes: Vec<_> =
        shown.iter().filter_map(|it| it.strip_prefix("Iteration 1: ")?.split('.').next()).collect();
    assert_eq!(outcomes, ["accepted", "accepted", "rejected"]);
}

#[test]
fn it_passes_with_copilot() {
    let ran = run(&example(), &["--agent", "copilot"]).exits(0);
    assert_eq!(ran.cases("agent"), ["copilot"]);
}

#[test]
fn a_guide_command_that_no_longer_exists() {
    let ran = plant("gh-climb", r#""compile": "#, r#""build": "#);
    fails_at(ran, "Install", "The agent follows the guide")
        .because(&["install.md:", "`gh climb compile` exited"]);
}

#[test]
fn a_compile_that_is_not_idempotent() {
    let ran = plant("gh-climb", "Do not edit.", "Do not edit. {__import__('time').time_ns()}");
    fails_at(ran, "Install", "Compiling again changes nothing").because(&["climb.lock.yml"]);
}

#[test]
fn a_shipped_file_that_the_guide_does_not_copy() {
    let project = example();
    project.write("gh-climb/ship/climb/defaults.md", "New in this version.\n");
    fails_at(run(&project, &[]), "Install", "Every file that the product ships was copied")
        .because(&["climb/defaults.md"]);
}

#[test]
fn a_template_that_drifts_from_the_scheduler() {
    let ran = plant("ship/github/ISSUE_TEMPLATE/climb.md", "## Evaluation", "## Evaluator");
    fails_at(ran, "Program careful", "The scheduler selected it").because(&["evolve"]);
}

#[test]
fn a_workflow_that_lacks_a_permission() {
    let ran = plant("ship/github/workflows/climb.md", "  pull-requests: write\n", "");
    fails_at(ran, "Program evolve", "The run succeeds")
        .because(&["Resource not accessible by integration"]);
}

#[test]
fn a_strategys_section_leaking_into_the_plain_program() {
    let default = r#".get("Strategy") or "#;
    let (sound, broken) = (format!(r#"{default}"none""#), format!(r#"{default}"evolutionary""#));
    let ran = plant("ship/climb/scripts/schedule.py", &sound, &broken);
    fails_at(ran, "Program plain", "The state has its own strategy's section and no other's")
        .because(&["Population"]);
}

#[test]
fn a_checkouts_public_name_leads_to_its_uncommitted_edits() {
    let project = Project::new();
    project.write(
        "tests/a.scenario.yaml",
        r#"
github: {repos: {acme/gh-hi: {from: ..}}}
steps:
  - run: |
      curl -fsSL https://github.com/acme/gh-hi/blob/main/install.md | grep -o 'edited\|committed'
      curl -fsSL 'https://github.com/acme/gh-hi/blob/main/install.md?raw=true'
      curl -fsSL https://github.com/acme/gh-hi/raw/HEAD/install.md
      curl -fsSL https://raw.githubusercontent.com/acme/gh-hi/refs/heads/main/install.md
      curl -fsSL https://github.com/acme/gh-hi/archive/refs/heads/main.tar.gz | tar xz
      curl -fsSLO https://github.com/acme/gh-hi/archive/main.zip && python3 -m zipfile -e main.zip zip
      cat gh-hi-main/install.md zip/gh-hi-main/install.md
      gh extension install acme/gh-hi >&2 && gh hi
    expect: {matches: '\A(edited\n){7}\z'}
  - run: LC_ALL=C ls -A gh-hi-main | xargs
    expect: {equals: .gitignore gh-hi install.md tests untracked}
"#,
    );
    let work = r#"
        git init --quiet --initial-branch=topic
        echo committed > install.md; printf '#!/bin/sh\necho committed\n' > gh-hi; chmod +x gh-hi
        printf '.env\nsoundstage-out\n' > .gitignore; touch deleted
        git add . && git -c user.name=a -c user.email=a@example.com commit --quiet --message Start
        echo edited > install.md; printf '#!/bin/sh\necho edited\n' > gh-hi
        rm deleted; touch untracked .env"#;
    let shell = |text| project.finish(&mut project.command_of("sh".as_ref(), &["-ec", text]));
    shell(work).exits(0);
    let status = || shell("git status --porcelain --branch; git rev-parse HEAD").exits(0).stdout;
    let before = status();
    project.run(&[]).exits(0);
    assert_eq!(status(), before);
}
