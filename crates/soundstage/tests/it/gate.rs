use std::path::Path;

use nix::sys::signal::Signal;
use serde_json::{Value, json};

use crate::support::{Project, Ran, send};

pub(crate) const PROOF: &str = r#"echo 1..1
if [ "$(cat answer)" = 42 ]; then echo "ok 1 - answers"; else echo "not ok 1 - answers"; exit 1; fi"#;

pub(crate) fn shell(project: &Project, script: &str) {
    let script = format!(
        "git() {{ command git -c user.name=T -c user.email=t@example.com \"$@\"; }}; {script}"
    );
    project.finish(&mut project.command_of(Path::new("sh"), &["-ec", &script])).exits(0);
}

/// A repository in which `main` has the wrong answer, and the working tree has the right one.
fn fixed() -> Project {
    let project = Project::new();
    shell(
        &project,
        "git init -qb main; echo 41 >answer; git add .; git commit -qm Start; echo 42 >answer",
    );
    project
}

fn gate(project: &Project, args: &[&str]) -> Ran {
    project.finish(project.command(&["gate", "--base", "main", "--repeat", "1"]).args(args))
}

fn json(project: &Project, name: &str) -> Value {
    serde_json::from_str(&project.read(name)).expect("JSON")
}

#[test]
fn a_proof_goes_to_the_terminal_the_json_and_actions_with_both_sides_artifacts() {
    let project = fixed();
    project.write("tests/new.sh", &format!("cp answer shot.png\n{PROOF}"));
    project.write("../summary.md", "An earlier command's\n");
    let mut command = project.command(&["gate", "--base", "main", "--json", "../gate.json"]);
    command.args(["--out", "../out", "--artifacts", "*.png", "--", "sh", "tests/new.sh"]);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", project.path("../summary.md"));
    let ran = project.finish(&mut command).exits(0);
    for part in
        ["Taken as tests    tests/new.sh\n", "::notice title=Gate%3A PROVEN::", "\nPROVEN: "]
    {
        assert!(ran.stdout.contains(part), "{}", ran.stdout);
    }
    assert!(project.read("../summary.md").starts_with("An earlier command's\n\n## Gate: PROVEN\n"));
    let json = json(&project, "../gate.json");
    assert_eq!((&json["format"], &json["verdict"]), (&json!(1), &json!("PROVEN")));
    let fields = ["id", "base", "head", "red"].map(|field| &json["tests"][0][field]);
    assert_eq!(fields, ["answers", "fail", "pass", "assertion"]);
    let shot = |side| project.read(&format!("../out/run-1/tests/{side}/run-2/artifacts/shot.png"));
    assert_eq!([shot("base"), shot("head")], ["41\n", "42\n"]);
    assert!(project.leftovers().is_empty());
}

#[test]
fn each_verdict_has_its_exit_code_and_bad_usage_leaves_no_old_verdict() {
    let project = Project::new();
    project.write("red.tap", "1..1\nnot ok 1 - a\n");
    project.write("green.tap", "1..1\nok 1 - a\n");
    let judge = |base, head, json| {
        project.finish(&mut project.command(&["gate", "judge", base, head, "--json", json]))
    };
    for (base, head, code, verdict) in [
        ("green.tap", "green.tap", 10, "NOT_REPRODUCED"),
        ("red.tap", "red.tap", 11, "NOT_FIXED"),
        ("red.tap", "absent.tap", 12, "INCONCLUSIVE"),
        ("red.tap", "green.tap", 0, "PROVEN"),
    ] {
        judge(base, head, "gate.json").exits(code);
        assert_eq!(json(&project, "gate.json")["verdict"], verdict);
    }
    judge("red.tap", "green.tap", "./green.tap").exits(2);
    project.finish(&mut project.command(&["gate"])).exits(2);
    gate(&project, &["--json", "gate.json"]).exits(2);
    assert!(!project.path("gate.json").exists() && project.leftovers().is_empty());
}

#[test]
fn a_plan_that_is_a_scenario_is_run_by_this_program_wherever_it_lies() {
    let project = fixed();
    shell(&project, "echo bin >.git/info/exclude; mkdir bin");
    let program = project.path("bin/renamed");
    let built = env!("CARGO_BIN_EXE_soundstage");
    shell(&project, &format!("ln '{built}' bin/renamed || cp '{built}' bin/renamed"));
    let arguments = ["--base", "main", "--plans", "plans/*.yaml"];
    let gate =
        || project.finish(project.command_of(&program, &["gate", "--repeat=1"]).args(arguments));
    assert!(gate().exits(0).stdout.contains("NOT_APPLICABLE"));

    let plan = "plans/repro-issue-7.scenario.yaml";
    project
        .write(plan, "steps: [{run: 'cat \"$SCENARIO_DIR/../answer\"', expect: {equals: '42'}}]");
    assert!(gate().exits(0).stdout.contains("\nPROVEN: "));
    let listed = project.finish(project.command(&["gate", "plans"]).args(arguments)).exits(0);
    let row = |os| json!({"plan": plan, "name": "repro-issue-7", "issue": 7, "os": os});
    let matrices =
        json!({"regression": [], "repro": [row("ubuntu-latest"), row("windows-latest")]});
    assert_eq!(listed.stdout, format!("{matrices}\n"));

    project.write("repro-issue-8.scenario.yaml", "");
    assert!(gate().exits(2).stderr.contains("repro-issue-8.scenario.yaml"));
}

#[test]
fn a_signal_ends_the_tests_and_removes_the_checkouts() {
    let project = fixed();
    project.write("tests/new.sh", "exec 3>\"$PIPE\"; echo started >&3; sleep 600");
    let mut pipe = project.pipe("../pipe");
    let mut command = project.command(&["gate", "--base", "main", "--json", "../gate.json"]);
    command
        .args(["--out", "../out", "--", "sh", "tests/new.sh"])
        .env("PIPE", project.path("../pipe"));
    let child = command.spawn().unwrap();
    let mut reader = pipe.await_line();
    send(&child, Signal::SIGTERM);
    project.wait(child).exits(143);
    std::io::copy(&mut reader, &mut std::io::sink()).unwrap();
    assert!(!pipe.drain().0);
    assert!(project.leftovers().is_empty() && !project.path("../gate.json").exists());
}
