//! `--sweep` and `--disturb`.

use std::path::Path;

use crate::bots::{self, IDLE, OPEN};
use crate::support::{Project, Ran, modes};

const ONCE: &str = "invariants:
- {api: GET /repos/acme/app/issues/1/comments, expect: {jq: length <= 1}}";

fn with<'a>(ran: &'a Ran, verdict: &str) -> Vec<&'a str> {
    let runs = ran.scorecard["cases"][0]["sweep"].as_array().expect("a sweep");
    runs.iter()
        .filter(|run| run["verdict"] == verdict)
        .filter_map(|it| it["disturbance"].as_str())
        .collect()
}

fn agent(shell: &str) -> Project {
    Project::with(&format!(
        r#"
github: {{repos: {{acme/app: {{issues: [title: Crash]}}}}}}
matrix: {{N: [1, 10]}}
steps:
- run: gh api repos/acme/app
- prompt: Comment
  script: [shell: '{shell}', say: Done]
{ONCE}"#
    ))
}

#[test]
fn a_bot_meets_every_disturbance_and_only_the_invariants_decide() {
    let waits =
        "- {api: GET /repos/acme/app/issues/1/comments, within: 9m, expect: {jq: length == 1}}";
    let project = bots::project(IDLE, &[OPEN, waits, ONCE]);
    let ran = project.run(&["--sweep"]).exits(1).because(&["1 of 12 disturbances broke"]);
    assert_eq!(with(&ran, "broke"), ["twice:greeter:issues.opened:1"]);
    let comments: Vec<_> = with(&ran, "survived")
        .into_iter()
        .filter_map(|name| name.strip_suffix(":greeter[bot]:issues/create-comment:1"))
        .collect();
    assert_eq!(comments, ["500", "rate-limit", "422", "lost-answer", "kill"]);
    assert_eq!(ran.scorecard["cases"][0]["sweep"][1]["attempt"]["steps"][1]["status"], "fail");
    assert_eq!(
        std::fs::read_dir(project.path("soundstage-out/evidence/a/sweep")).unwrap().count(),
        1
    );
    assert_eq!(project.leftovers(), Vec::<std::path::PathBuf>::new());
}

#[test]
fn only_the_service_that_wrote_is_killed_and_it_never_hears_the_answer() {
    for mode in modes() {
        let project = bots::project(IDLE, &[OPEN, ONCE]);
        let bystander =
            "services:\n  other: {run: echo up; exec sleep 600, ready: {log: up}, quiet: 1ms}";
        project.write(
            "a.scenario.yaml",
            &project.read("a.scenario.yaml").replace("services:", bystander),
        );
        let kill = "kill:greeter[bot]:issues/create-comment:1";
        project.run(&["--disturb", kill, "--isolation", mode]).exits(0);
        let read = |name| {
            project.read(&format!("soundstage-out/evidence/a/sweep/001-kill-greeter-bot-issues-create-comment-1/{name}"))
        };
        assert_eq!(
            (read("services/bot.log"), read("services/other.log")),
            ("listening\nlistening\n".into(), "up\n".into())
        );
        assert!(read("audit.jsonl").contains("service killed; the write landed"));
    }
}

#[test]
fn a_finding_prints_the_command_that_replays_it() {
    let project = agent(
        r#"post() { gh api repos/acme/app/issues/1/comments -f body="$TEXT"; }; post || post"#,
    );
    let ran = project.run(&["--sweep", "-k", "N=1]", "--var", "TEXT=it's $me"]).exits(1);
    let lost = "lost-answer:octocat:issues/create-comment:1";
    assert_eq!((with(&ran, "broke"), with(&ran, "survived").len()), (vec![lost], 3));
    let replay =
        ran.stdout.lines().find_map(|line| line.trim().strip_prefix("replay: soundstage")).unwrap();
    let script = format!("\"$0\" {replay}");
    let mut shell =
        project.command_of(Path::new("sh"), &["-c", &script, env!("CARGO_BIN_EXE_soundstage")]);
    let again = project.finish(&mut shell).exits(1);
    assert_eq!((again.cases("id"), with(&again, "broke")), (ran.cases("id"), vec![lost]));
    assert_eq!(again.scorecard["cases"][0]["vars"]["TEXT"], "it's $me");
    assert_eq!(with(&project.run(&["--failed"]).exits(1), "broke"), [lost]);
}

#[test]
fn a_disturbance_that_never_fires_is_not_survived() {
    let project = agent(r#"gh api user; if mkdir "$SCENARIO_DIR/seen"; then gh api meta; fi"#);
    let ran = project.run(&["--sweep", "-k", "N=1]"]).exits(0);
    assert_eq!(
        with(&ran, "not_fired"),
        ["500:octocat:meta/get:1", "rate-limit:octocat:meta/get:1"]
    );
    assert!(ran.stdout.contains("sweep: 2 survived, 2 never fired"), "{}", ran.stdout);
    let misspelt = ["--disturb", "500:octocat:users/get-authenticate:1", "-k", "N=1]"];
    project.run(&misspelt).exits(3).because(&["never fired", "users/get-authenticated:1"]);
    agent("true").run(&["--sweep"]).exits(3).because(&["nothing to disturb"]);
}

#[test]
fn a_case_must_have_invariants_and_pass() {
    let project = Project::with(r#"steps: [run: touch "$SCENARIO_DIR/started"]"#);
    assert!(
        project.run(&["--sweep"]).exits(2).stderr.contains("a.scenario.yaml has no `invariants`")
    );
    assert!(!project.path("started").exists());
    assert_eq!(agent("gh api user; false").run(&["--sweep"]).exits(1).cases("sweep"), ["null"; 2]);
    agent("true").run(&["--disturb", "503:a:b:1"]).exits(2);
}

#[test]
fn an_invariant_waits_in_full_for_a_service_with_no_probe() {
    let refused = ["--disturb", "500:greeter[bot]:issues/create-comment:1"];
    let run = |service, within: &str| {
        let greeted = format!(
            "invariants:
- {{api: GET /repos/acme/app/issues/1/comments, within: {within}, expect: {{jq: length == 1}}}}"
        );
        bots::project(service, &[OPEN, &greeted]).run(&refused).exits(1)
    };
    run(IDLE, "9m").because(&["once the stage had settled"]);
    run("quiet: 300ms", "5s").because(&["still so after 5s", "give it an `idle` probe"]);
}

#[test]
fn an_invariant_that_lacks_a_capture_is_told_where_the_steps_ended() {
    let steps = "- settle: true
- {api: GET /repos/acme/app/issues/1/comments, capture: {ID: {jq: '.[0].id'}}}
invariants: [api: 'GET /repos/acme/app/issues/comments/${ID}']";
    let ran = bots::project(IDLE, &[OPEN, steps])
        .run(&["--disturb", "500:greeter[bot]:issues/create-comment:1"]);
    ran.exits(3).because(&["the steps ended at a.scenario.yaml:13"]);
}
