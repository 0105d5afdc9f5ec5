use std::fs;
use std::path::Path;

use crate::support::{Project, modes, repository, run};

fn example(name: &str) -> String {
    repository().join("examples").join(name).display().to_string()
}

#[test]
fn the_first_examples_pass_with_their_control_runs() {
    Project::new().run(&[&example("quickstart"), &example("pull-request"), "--control"]).exits(0);
}

/// A test for each driver, so that they can run side by side.
macro_rules! follows_a_guide_to_a_pull_request_in_each_mode {
    ($($driver:ident),*) => {
        mod follows_a_guide_to_a_pull_request_in_each_mode {$(
            #[test]
            fn $driver() {
                super::opens_a_pull_request(stringify!($driver));
            }
        )*}
    };
}

follows_a_guide_to_a_pull_request_in_each_mode!(builtin, copilot, claude, codex, gemini, opencode);

fn opens_a_pull_request(driver: &str) {
    let (project, scenario) = (Project::new(), example("pull-request"));
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
    for mode in modes() {
        // One row of the matrix is enough, since `--agent` overrides its driver.
        let mut command = project.command(&["run", &scenario, "--var", "AGENT=builtin"]);
        command.args(["--agent", driver, "--isolation", mode, "--fail-on-skip"]);
        let ran = project.finish(command.env("SOUNDSTAGE_CACHE_DIR", &cache)).exits(0);
        assert_eq!(ran.cases("agent"), [driver]);
        let environment: serde_json::Value =
            serde_json::from_str(&project.read("soundstage-out/environment.json")).expect("JSON");
        assert_eq!(environment["isolation"], *mode);
        assert!(environment["agents"][driver].as_str().expect("a version").contains('.'));
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn a_broken_command_in_the_guide_is_named_by_its_line() {
    let read = |name: &str| fs::read_to_string(example("pull-request") + name).unwrap();
    let guide = read("/install.md").replace("git push --set-upstream", "git push --set-upstraem");
    let line = guide.lines().position(|line| line.contains("upstraem")).unwrap() + 1;
    let project = Project::with(&read("/template.scenario.yaml"));
    project.write("install.md", &guide);
    let ran = project.run(&[]).exits(1);
    assert_eq!(ran.cases("status"), ["fail", "fail"]);
    for reason in ran.cases("reason") {
        assert!(
            reason.starts_with(&format!("install.md:{line}: ")) && reason.contains("upstraem"),
            "{reason}"
        );
    }
}

#[test]
fn an_agent_that_only_says_done_fails() {
    let ran = run("
matrix: {AGENT: [builtin, copilot]}
agent: {driver: '${AGENT}'}
github: {repos: {acme/app: {}}}
workspace: acme/app
steps:
  - prompt: Open a pull request.
    script: [say: done]
    expect: {equals: done}
  - api: GET /repos/acme/app/pulls
    expect: {jq: length == 1}
")
    .exits(1);
    assert_eq!(ran.cases("status"), ["fail", "fail"]);
    assert_eq!(ran.steps("status"), ["pass", "fail"]);
}

#[test]
fn an_agent_gets_its_actors_token_and_no_other() {
    run(r#"
github: {users: [ann, bob], repos: {ann/app: {}}}
env: {SMUGGLED: 'x ${ANN_TOKEN}'}
steps:
  - prompt: Who are you?
    as: bob
    script:
      - shell: echo "$(gh api user --jq .login) ${ANN_TOKEN-none} ${SMUGGLED-none}"
        capture: {SEEN: {matches: .+}}
      - say: ${SEEN}
    expect: {equals: bob none none}
  - run: gh api user
  - audit: all
    expect: {jq: 'map([.actor, .source]) == [["bob", "agent"], ["ann", "step"]]'}
"#)
    .exits(0);
}

#[test]
fn a_missing_agent_is_an_error_with_a_hint() {
    let project = Project::with(
        "
env: {PATH: '${SCENARIO_DIR}'}
agent: {driver: copilot}
steps: [{prompt: Hello, script: [say: Hi]}]
",
    );
    std::os::unix::fs::symlink("/bin/bash", project.path("bash")).unwrap();
    project.run(&[]).exits(3).because(&["@github/copilot"]);
    project.run(&["--agent", "builtin"]).exits(0);
}

#[test]
fn a_prompt_can_come_from_a_file_with_variables() {
    let project = Project::with(
        "
env: {WHO: Ann}
steps: [{prompt: {file: prompt.md}, script: [say: Hi]}]
",
    );
    project.write("prompt.md", "\u{feff}Greet ${WHO}.\r\n");
    project.run(&[]).exits(0);
    assert_eq!(project.read("soundstage-out/evidence/a/1/steps/01/prompt.txt"), "Greet Ann.\n");
}
