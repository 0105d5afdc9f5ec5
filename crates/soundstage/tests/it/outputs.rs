use std::fs::{self, File};
use std::io::Read;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::Project;

fn every_file(folder: &Path) -> String {
    let read = |path: &Path| {
        if path.is_dir() { every_file(path) } else { fs::read_to_string(path).expect("text") }
    };
    fs::read_dir(folder)
        .expect("a folder")
        .map(|entry| read(&entry.expect("an entry").path()))
        .collect()
}

#[test]
fn the_scorecard_has_the_documented_shape() {
    let ran = Project::with(
        "
name: Sums
level: L1
matrix: {N: [1, 2]}
steps: [{name: Compare, run: echo 1, expect: {jq: . == $N}}]
",
    )
    .run(&[])
    .exits(1);
    assert_eq!(ran.scorecard["format"], 1);
    assert_eq!(
        ran.scorecard["summary"],
        json!({"pass": 1, "fail": 1, "error": 0, "skip": 0, "na": 0})
    );
    let case = &ran.scorecard["cases"][1];
    let fields =
        ["id", "name", "file", "vars", "agent", "level", "status"].map(|field| &case[field]);
    assert_eq!(
        json!(fields),
        json!(["a.scenario.yaml[N=2]", "Sums [N=2]", "a.scenario.yaml", {"N": 2}, null, "L1", "fail"])
    );
    let step = &case["attempts"][0]["steps"][0];
    assert_eq!(
        json!([step["name"], step["status"], step["kind"]]),
        json!(["Compare", "fail", "assertion"])
    );
    assert_eq!(step["message"], case["reason"]);
    assert!(case["duration_ms"].is_u64() && case["attempts"][0]["duration_ms"].is_u64());
    assert!(ran.stdout.contains("evidence: soundstage-out/evidence/a-N-2/1"), "{}", ran.stdout);
}

#[test]
fn the_environment_names_the_tools_and_the_commit() {
    let project = Project::with("steps: [run: 'true']");
    let script = "git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm A && git rev-parse HEAD";
    let sha =
        project.finish(&mut project.command_of("sh".as_ref(), &["-c", script])).exits(0).stdout;
    project.run(&[]).exits(0);
    let environment: Value =
        serde_json::from_str(&project.read("soundstage-out/environment.json")).unwrap();
    assert_eq!(json!([environment["commit"], environment["dirty"]]), json!([sha.trim(), false]));
    assert_eq!(
        json!([environment["os"], environment["model"]]),
        json!([std::env::consts::OS, "script"])
    );
    assert!(environment["tools"]["gh"].as_str().unwrap().starts_with("gh version 2."));
}

#[test]
fn a_tool_is_asked_for_its_version_again_only_when_it_has_changed() {
    let project = Project::with("steps: [run: 'true']");
    let version = || {
        let mut run = project.command(&["run"]);
        let path = format!("{}:/usr/bin:/bin", project.path("bin").display());
        project.finish(run.env("PATH", path)).exits(0);
        let environment = project.read("soundstage-out/environment.json");
        serde_json::from_str::<Value>(&environment).unwrap()["tools"]["gh"].to_string()
    };
    let install = |program: &str| {
        let script =
            format!("mkdir -p bin && rm -f bin/gh && cp \"$(command -v {program})\" bin/gh");
        project.finish(&mut project.command_of("sh".as_ref(), &["-c", &script])).exits(0);
    };
    install("bash");
    assert!(version().contains("bash"));
    let memo = "soundstage-out/.soundstage-versions";
    project.write(memo, &project.read(memo).replace("GNU bash", "remembered"));
    assert!(version().contains("remembered"));
    install("gh");
    assert!(version().contains("gh version"));
}

#[test]
fn passed_values_reach_the_case_and_no_output() {
    let project = Project::with(
        r#"
pass_env: [KEY]
github: {repos: {acme/app: {}}}
services: {leaky: {run: echo "$KEY"; exec sleep 600, ready: {log: hunter}}}
steps:
  - api: POST /repos/acme/app/issues
    body: {title: '${KEY}'}
  - name: Show ${KEY}
    run: echo "key is $KEY"
    expect: {lacks: '${KEY}'}
"#,
    );
    let ran = project
        .finish(project.command(&["run", "-v"]).env("KEY", "hunter2\"quoted"))
        .exits(1)
        .because(&["key is ***"]);
    let everything = every_file(&project.path("soundstage-out")) + &ran.stdout + &ran.stderr;
    assert!(!everything.contains("hunter2"), "{everything}");
}

#[test]
fn out_replaces_only_what_a_run_wrote() {
    let project = Project::with("matrix: {N: [1, 2]}\nsteps: [run: echo hello]");
    project.write("soundstage-out/evidence/a-N-2/1/audit.jsonl", "mine");
    project.run(&[]).exits(0);
    project.write("soundstage-out/evidence/a-N-1/1/notes.txt", "mine");
    project.write(
        "soundstage-out/.soundstage-files",
        &(project.read("soundstage-out/.soundstage-files") + "../a.scenario.yaml\n"),
    );
    project.run(&["-k", "N=2"]).exits(0);
    assert!(project.path("a.scenario.yaml").exists());
    assert_eq!(every_file(&project.path("soundstage-out/evidence/a-N-1")), "mine");
    assert_eq!(every_file(&project.path("soundstage-out/evidence/a-N-2")), "mine");

    project.write("other/scorecard.json", "golf");
    assert!(project.run(&["--out", "other"]).exits(2).stderr.contains("in the way"));
    assert_eq!(project.read("other/scorecard.json"), "golf");
}

/// Everything that a command writes to a terminal.
fn on_a_terminal(mut command: Command) -> String {
    let terminal = nix::pty::openpty(None, None).expect("a terminal");
    let mut child =
        command.env("TERM", "xterm").stdout(terminal.slave).spawn().expect("soundstage starts");
    drop(command);
    let mut shown = Vec::new();
    // A terminal ends with an error rather than an end of file.
    drop(File::from(terminal.master).read_to_end(&mut shown));
    child.wait().expect("soundstage ends");
    String::from_utf8_lossy(&shown).into_owned()
}

#[test]
fn only_a_terminal_gets_progress_and_colour_and_a_case_cannot_steer_it() {
    let project = Project::with("steps:\n- run: printf '\\033[2J\\n::error::x'; exit 1");
    let (red, progress) = ("\x1b[31m", "1/1 ");
    let live = on_a_terminal(project.command(&["run"]));
    assert!(live.contains(red) && live.contains(progress) && !live.contains("\x1b[2J"), "{live:?}");
    let mut without_colour = project.command(&["run"]);
    without_colour.env("NO_COLOR", "1");
    let plain = on_a_terminal(without_colour);
    assert!(plain.contains("FAIL") && !plain.contains(red), "{plain:?}");
    let piped = project.run(&[]).stdout;
    assert!(
        !piped.contains('\x1b') && !piped.lines().any(|line| line.trim_start().starts_with("::")),
        "{piped:?}"
    );
}

#[test]
fn a_closed_pipe_does_not_stop_the_run() {
    let project = Project::with("steps: [run: 'true']");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = project.finish(project.command(&["run"]).stdout(writer)).exits(0);
    assert_eq!((ran.cases("status"), ran.stderr.as_str()), (vec!["pass".to_owned()], ""));
}
