//! The `acp`, `command` and `vscode` drivers, through the binary.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;
use soundstage_process::free_port;

use crate::support::{Project, Ran, repository};

/// A project whose scenario finds the agents' stand-ins in `$STAND_INS`.
fn project(scenario: &str) -> Project {
    let folder = repository().join("crates/soundstage-agents/tests/stand_ins");
    let env = serde_json::json!({"STAND_INS": folder, "PYTHONDONTWRITEBYTECODE": "1"});
    Project::with(&format!("env: {env}\n{scenario}"))
}

const NOTES: &str = r#"mcp: {notes: {command: 'python3 "$STAND_INS/notes_server.py"'}}"#;

#[test]
fn the_install_example_passes_with_an_acp_agent() {
    let project = Project::new();
    let mut copy = Command::new("cp");
    copy.arg("-R").arg(repository().join("examples/install/.")).arg(project.path(""));
    assert!(copy.status().expect("cp starts").success());
    let ran = project.run(&["--agent", "acp", "--agent-command", "copilot --acp"]).exits(0);
    assert_eq!(ran.cases("agent"), ["acp"]);
    assert!(project.read("soundstage-out/environment.json").contains("Copilot"));
}

/// The capture makes the second turn start the agent again and load the session.
fn plays_two_turns(command: &str) {
    let steps = r#"
steps:
  - prompt: Begin.
    timeout: 10m
    script:
      - write: {path: word, text: hello}
      - tool: notes.shout
        args: {text: first}
        capture: {LOUD: {matches: '\w+'}}
      - say: It said ${LOUD}.
    capture: {SAID: {matches: '^It said (\w+)\.$'}}
  - prompt: Go on.
    timeout: 10m
    script:
      - shell: test "$SAID $(cat word)" = 'FIRST hello'
      - tool: notes.shout
        args: {text: second}
    expect: {equals: ''}
  - calls: all
    expect: {jq: 'map(.arguments.text) == ["first", "second"]'}
  - usage: last
    expect: {jq: '.input_tokens > 0 and .output_tokens > 0'}
"#;
    let agent = format!("agent: {{driver: acp, command: {command}, {NOTES}}}");
    project(&format!("timeout: 20m\n{agent}{steps}")).run(&[]).exits(0);
}

#[test]
fn copilot_over_acp() {
    plays_two_turns("copilot --acp");
}

#[test]
fn gemini_over_acp() {
    plays_two_turns("gemini --acp");
}

#[test]
fn opencode_over_acp() {
    plays_two_turns("opencode acp");
}

#[test]
fn an_acp_agent_reaches_a_server_over_stdio_and_works_in_each_prompts_folder() {
    let steps = r#"
steps:
  - prompt: shout hello
    expect: {equals: HELLO}
  - run: mkdir sub
  - prompt: run pwd
    cwd: sub
    session: below
    expect: {matches: '/sub$'}
  - prompt: run pwd
    cwd: sub
"#;
    let agent = r#"command: 'python3 "$STAND_INS/acp_agent.py"', args: [load]"#;
    let ran = project(&format!("agent: {{driver: acp, {agent}, {NOTES}}}{steps}")).run(&[]);
    assert_eq!(ran.cases("status"), ["na"], "{}", ran.stdout);
    assert_eq!(ran.steps("status")[..3], ["pass"; 3]);
    ran.because(&["keeps the folder that it began in"]);
}

#[test]
fn a_program_reaches_a_server_by_either_file_and_its_exit_code_is_the_steps() {
    let steps = r#"
steps:
  - prompt: |
      import json, os, sys
      sys.path.append(os.environ["STAND_INS"])
      from mcp_client import Client
      for name in "AGENT_MCP_CONFIG", "AGENT_MCP_STDIO_CONFIG":
          server = json.load(open(os.environ[name]))["mcpServers"]["notes"]
          print(Client(server).call("shout", {"text": next(iter(server))}))
      sys.exit(3)
    expect: {exit: 3, equals: "TYPE\nCOMMAND"}
  - calls: all
    expect: {jq: 'length == 2'}
  - prompt: exit(4)
"#;
    let ran = project(&format!("agent: {{driver: command, command: python3, {NOTES}}}{steps}"));
    ran.run(&[]).exits(1).because(&["exited with code 4"]);
}

/// A project that uses a window, whose `code` is the stand-in.
fn desk(more: &str) -> Project {
    let project = project(&format!(
        r#"
requires: {{commands: [code], env: [SOUNDSTAGE_VSCODE]}}
agent: {{driver: vscode, {NOTES}}}
matrix: {{WORD: [one, two]}}
{more}
steps:
  - run: test ! -e left && touch left && test "$PWD" = "$WORKSPACE"
  - prompt: notes.shout(${{WORD}})
    until: any(.arguments.text == $WORD)
  - calls: all
    expect: {{jq: 'length == 1'}}
"#
    ));
    project.write("bin/code", "#!/bin/sh\nexec python3 -B \"$CODE\" \"$@\"\n");
    fs::set_permissions(project.path("bin/code"), Permissions::from_mode(0o755)).expect("a mode");
    project
}

fn run_at(desk: &Project, opt_in: &str) -> Ran {
    run_with(desk, opt_in, &[])
}

fn run_with(desk: &Project, opt_in: &str, args: &[&str]) -> Ran {
    let port = free_port().expect("a port");
    let path = format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").expect("PATH"));
    let mut command = desk.command(&["run", "-j", "2"]);
    command.args(args);
    command.env("PATH", path).env("SOUNDSTAGE_VSCODE_PORT", port.number().to_string());
    // Only the caller's own environment has this, so `code` must be given that.
    command
        .env("CODE", repository().join("crates/soundstage-agents/tests/stand_ins/vscode_cli.py"));
    desk.finish(command.envs((!opt_in.is_empty()).then_some(("SOUNDSTAGE_VSCODE", opt_in))))
}

#[test]
fn vscode_starts_nothing_unless_asked_and_then_keeps_its_workspace() {
    let desk = desk("");
    let (log, workspace) = (desk.root().join("code.log"), desk.root().join("soundstage-vscode"));
    for off in ["", "0", "false"] {
        assert_eq!(run_at(&desk, off).exits(3).cases("status"), ["skip"; 2]);
    }
    assert!(!log.exists() && !workspace.exists());

    assert_eq!(run_at(&desk, "1").exits(0).cases("status"), ["pass"; 2]);
    assert!(log.exists() && workspace.join("left").exists());
    let environment: Value =
        serde_json::from_str(&desk.read("soundstage-out/environment.json")).expect("JSON");
    for version in [r#""vscode":"1.200.1""#, r#"copilot-chat":"0.50.2""#, r#""notes":"4.5.6""#] {
        assert!(environment.to_string().contains(version), "{environment:#}");
    }
}

#[test]
fn vscode_refuses_a_github_block() {
    let desk = desk("github: {repos: {acme/app: {}}}");
    let ran = run_at(&desk, "1").exits(2);
    assert!(ran.stderr.contains("`github`"), "{}", ran.stderr);
    assert!(!desk.root().join("code.log").exists());
}

#[test]
fn vscode_does_not_empty_a_workspace_that_holds_the_scenario_or_the_results() {
    let desk = desk("");
    run_at(&desk, "1").exits(0);
    let workspace = desk.root().join("soundstage-vscode");
    let (scenario, out) = (workspace.join("mine.scenario.yaml"), workspace.join("out"));
    fs::copy(desk.path("a.scenario.yaml"), &scenario).unwrap();
    for args in [&[scenario.to_str().unwrap()][..], &["--out", out.to_str().unwrap()]] {
        let stdout = run_with(&desk, "1", args).exits(3).stdout;
        assert!(stdout.contains("which is emptied before each case"), "{stdout}");
        assert!(scenario.exists());
    }
}
