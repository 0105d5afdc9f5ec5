//! MCP servers in a scenario, from the file to the verdict.

use crate::support::{Project, Ran, repository};

fn run(agent: &str, steps: &str) -> Ran {
    let server = repository().join("crates/soundstage-agents/tests/mcp/quirky.mjs");
    let servers = r#"mcp: {odd: {command: 'node "$SERVER"'}}"#;
    let project = Project::with(&format!("agent: {{{agent}, {servers}}}\nsteps:{steps}"));
    project.run(&["--var", &format!("SERVER={}", server.display())])
}

#[test]
fn steps_and_turns_share_a_server_until_it_restarts() {
    let steps = "
  - tool: odd.count
  - prompt: Count.
    script:
      - tool: odd.count
        capture: {COUNT: {jq: .count}}
      - say: It is ${COUNT}.
    expect: {equals: It is 2.}
  - restart: odd
  - tool: odd.count
    expect: {jq: .count == 1}
  - tool: odd.refuse
    expect: {exit: 1, contains: 'no, thanks'}
  - calls: all
    expect: {jq: 'map(.result.structuredContent.count) == [2]'}";
    run("driver: builtin", steps).exits(0);
}

#[test]
fn a_server_that_dies_is_an_error_and_one_that_hangs_is_named() {
    run("driver: builtin", " [{prompt: Go., script: [tool: odd.crash]}]")
        .exits(3)
        .because(&["the MCP server `odd` exited with code 3", "out of luck"]);
    run("driver: builtin", " [{prompt: Go., script: [tool: odd.hang], timeout: 1s}]")
        .exits(1)
        .because(&["hang"]);
}

/// The drivers choose streamable HTTP, so this is where a real agent uses the other two.
#[test]
fn a_real_agent_reaches_the_tap_by_stdio_and_by_legacy_sse() {
    let steps = r#"
  - phase: By ${SIDE}
    each: [{SIDE: stdio, COUNT: 1}, {SIDE: sse, COUNT: 2}]
    steps:
      - prompt: Count.
        script:
          - tool: odd.count
            capture: {SEEN: {jq: .count}}
          - say: It is ${SEEN}.
        expect: {contains: 'It is ${COUNT}.'}"#;
    let command = r#"
        cp "$AGENT_MCP_STDIO_CONFIG" stdio.json;
        sed -e 's|"http"|"sse"|' -e 's|/mcp"|/sse"|' "$AGENT_MCP_CONFIG" >sse.json;
        claude -p --allowedTools mcp__odd --strict-mcp-config --mcp-config "$SIDE.json""#;
    run(&format!("driver: command, command: {}", serde_json::json!(command)), steps).exits(0);
}

#[test]
fn a_tool_compared_with_its_servers_name_is_refused() {
    for step in [
        r#"{calls: all, expect: {jq: 'all(.tool != "odd.count")'}}"#,
        r#"{prompt: Go., script: [say: Done], until: 'all(.tool != "odd.count")'}"#,
    ] {
        let ran = run("driver: '${DRIVER}'", &format!(" [{step}]\nenv: {{DRIVER: builtin}}"));
        let stderr = ran.exits(2).stderr;
        assert!(stderr.contains(r#".server == "odd" and .tool == "count""#), "{stderr}");
    }
    run("driver: builtin", r#" [{calls: all, expect: {jq: 'all(.tool != "files.read")'}}]"#)
        .exits(0);
}

#[test]
fn a_server_out_of_reach_is_not_blamed_on_the_agent() {
    let project = Project::with(
        "
services: {web: {run: 'echo up; sleep 600', ready: {log: up}}}
agent: {driver: claude, mcp: {notes: {url: 'http://127.0.0.1:${WEB_PORT}/mcp'}}}
steps: [{prompt: Go., script: [tool: notes.list]}]",
    );
    project.run(&[]).exits(3).because(&["could not connect to the MCP server `notes`", "refused"]);
}
