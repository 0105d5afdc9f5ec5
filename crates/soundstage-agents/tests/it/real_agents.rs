//! The real agents, offline. Each turn takes seconds, so each checks several things.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;
use soundstage_agents::{Agent, Entry};
use soundstage_core::failure::Kind;
use soundstage_core::model::{TurnUsage, Usage};
use soundstage_core::script::ScriptItem;

use crate::stage::{Stage, captured, line, say, shell, tool, write};

const TOKEN: &str = "ghs_0123456789abcdefghijklmnopqrstuvwxyz";

/// The size of the first prompt, which makes its session stand out in what later turns use.
const PROMPT_TOKENS: u64 = 40_000;

macro_rules! for_each_agent {
    ($($driver:ident writes with $tool:literal),*) => {$(
        mod $driver {
            #[tokio::test]
            async fn plays_every_item_and_keeps_sessions_and_their_usage_apart() {
                super::three_turns(stringify!($driver), $tool).await;
            }

            #[tokio::test]
            async fn keeps_a_background_job_until_a_timeout_ends_the_whole_tree() {
                super::hung_turn(stringify!($driver)).await;
            }
        }
    )*};
}

for_each_agent! {
    copilot writes with "create",
    claude writes with "Write",
    codex writes with "apply_patch",
    gemini writes with "write_file",
    opencode writes with "write"
}

/// Every kind of text, into every kind of place. The player compares each file with its text.
fn writes(stage: &Stage) -> Vec<ScriptItem> {
    stage.put_program("work/old.sh", "\u{feff}old\r\nlines\r\n");
    vec![
        write("a/b/it's new", "é \"${WHO}\" $& \\n\nEND\n*** End Patch"),
        write("old.sh", "echo $& $1\n\n"),
        write("old.sh", "mixed \r\nends\n"),
        write("c/crlf", "one\r\ntwo\r\n"),
        write("empty", ""),
        write("old.sh", ""),
    ]
}

/// Sets what a case would, and returns the proxy, which nothing should call.
fn furnish(stage: &mut Stage) -> TcpListener {
    let helper = "helper = \"!f() { echo username=x; echo password=$GH_TOKEN; }; f\"";
    stage.put("gitconfig", &format!("[user]\nname = ann\n[credential]\n{helper}\n"));
    stage.put("ca.pem", &rcgen::generate_simple_self_signed([]).unwrap().cert.pem());
    stage.put_program("bin/ls", "#!/bin/sh\necho ours\n");
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    proxy.set_nonblocking(true).unwrap();
    for name in ["HTTP_PROXY", "HTTPS_PROXY"] {
        stage.set(name, format!("http://{}", proxy.local_addr().unwrap()));
    }
    stage.set("GIT_CONFIG_SYSTEM", stage.path("gitconfig"));
    stage.set("GH_TOKEN", TOKEN);
    stage.set("GITHUB_SHA", "abc");
    stage.set("SSL_CERT_FILE", stage.path("ca.pem"));
    proxy
}

/// Shortens the default timeouts that are minutes long, so that two seconds outlast them.
fn hurry(stage: &mut Stage) {
    stage.set("BASH_DEFAULT_TIMEOUT_MS", "500");
    stage.set("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", "500");
    fs::create_dir(stage.path("home/.gemini")).unwrap();
    let settings = json!({"tools": {"shell": {"inactivityTimeout": 1}}, "ui": {"hideTips": true}});
    stage.put("home/.gemini/settings.json", &settings.to_string());
}

async fn three_turns(driver: &str, file_tool: &str) {
    let mut stage = Stage::real(driver);
    let tap = stage.add_server().await;
    let proxy = furnish(&mut stage);
    hurry(&mut stage);
    let guide = stage.guide(&[
        "mkdir sub\ncd sub\nls\nsleep 2\necho ${HTTPS_PROXY%:*} ${SSL_CERT_FILE##*/} $GITHUB_SHA",
        "git credential fill <<E | grep password\nurl=https://github.com\nE\necho ${PWD##*/} $(git config user.name)",
    ]);
    let mut script =
        vec![say("Starting"), captured(guide), shell("printf %s \"$OUT\" >out; seq 20000")];
    script.extend(writes(&stage));
    script.extend([
        captured(tool("all-in_1.echo", json!({"message": "é \"${WHO}\"\n<2>"}))),
        write("echoed", "${OUT}"),
        tool("all-in_1.get-structured-content", json!({"location": "Chicago"})),
        shell("true\ngti status"),
        shell("touch never"),
    ]);
    let prompt = format!("--help {}", "long ".repeat(PROMPT_TOKENS as usize * 4 / 5));
    let mut agent = stage.start().await;
    let failure = stage.turn(&mut agent, "main", &prompt, &script).await.unwrap_err();
    assert_eq!((failure.kind, line(&failure)), (Kind::NotFound, 11), "{failure}");
    let expected = format!("ours\nhttp://127.0.0.1 ca.pem abc\npassword={TOKEN}\nsub ann\n");
    assert_eq!(stage.read("work/out"), expected);
    assert_eq!(stage.read("work/echoed"), "Echo: é \"world\"\n<2>");
    assert_eq!(stage.read("work/c/crlf"), "one\r\ntwo\r\n");
    assert_ne!(stage.path("work/old.sh").metadata().unwrap().permissions().mode() & 0o100, 0);
    assert!(!stage.path("work/never").exists());
    assert!(stage.read("home/.gemini/settings.json").contains("hideTips"));
    assert_eq!(tap.calls(0).len(), 2);
    assert!(wrote_with(&agent, file_tool));

    let other = stage.turn(&mut agent, "other", "Two.", &[]).await.unwrap();
    let resumed = stage.turn(&mut agent, "main", "Three.", &[say("Hi,\n${WHO}")]).await.unwrap();
    assert_eq!([other.message, resumed.message], ["", "Hi,\nworld"]);
    let [first, other, resumed] = [0, 1, 2].map(|turn| usage(&agent, turn).input_tokens);
    // The first turn sent its prompt with each of many requests, and the third with one.
    assert!(other + PROMPT_TOKENS <= resumed && resumed < first / 5, "{first} {other} {resumed}");
    assert!(usage(&agent, 2).output_tokens < 10);

    assert!(agent.versions()[0].2.as_ref().unwrap().starts_with(|c: char| c.is_ascii_digit()));
    assert_eq!(proxy.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    tap.end().await;
}

/// Whether the first file was written by that tool, which for Codex is a command.
fn wrote_with(agent: &Agent, file_tool: &str) -> bool {
    agent.turns()[0].transcript.iter().any(|entry| {
        let Entry::ToolCall { name, arguments, .. } = entry else { return false };
        let command = arguments["cmd"].as_str().unwrap_or(name);
        command.starts_with(file_tool) && arguments.to_string().contains("it's new")
    })
}

fn usage(agent: &Agent, turn: usize) -> Usage {
    match &agent.turns()[turn].usage {
        TurnUsage::Known(usage) if usage.output_tokens > 0 && usage.cost_usd.is_none() => *usage,
        other => panic!("turn {turn} used {other:?}"),
    }
}

async fn hung_turn(driver: &str) {
    let mut stage = Stage::real(driver);
    // Codex ends a command's process group along with the command.
    let start = format!("{}sleep 600 &\njob=$!", if driver == "codex" { "set -m; " } else { "" });
    let guide = stage.guide(&[&start, "ps -p $job\nsh -c \"echo $job >pid; sleep 600\""]);
    let failure = stage.time_out(&[guide]).await;
    assert_eq!((failure.kind, line(&failure)), (Kind::Timeout, 8), "{failure}");
}

#[tokio::test]
async fn a_command_may_outlast_the_first_wait() {
    let outlast = async |driver, tools: [&str; 2]| {
        let stage = Stage::real(driver);
        let reply = stage.play(&[captured(shell("sleep 40; printf late")), say("${OUT}")]).await;
        assert_eq!(reply.unwrap().message, "late");
        assert_eq!(stage.transcript("tool_call", "name")[..2], tools);
    };
    tokio::join!(
        outlast("copilot", ["bash", "read_bash"]),
        outlast("codex", ["exec_command", "write_stdin"]),
    );
}

#[tokio::test]
async fn the_models_name_may_change_the_file_tools() {
    for (driver, model, file_tool) in
        [("claude", "claude-sonnet-4-5", "Write"), ("opencode", "gpt-5", "apply_patch")]
    {
        let mut stage = Stage::real(driver);
        stage.setup.model = Some(model.to_owned());
        let mut agent = stage.start().await;
        stage.turn(&mut agent, "main", "Go.", &writes(&stage)).await.unwrap();
        assert!(wrote_with(&agent, file_tool));
    }
}

#[tokio::test]
async fn an_agents_permission_rules_see_the_real_command() {
    for (driver, rule) in
        [("copilot", "--deny-tool=shell(touch)"), ("claude", "--disallowedTools=Bash(touch:*)")]
    {
        let mut stage = Stage::real(driver);
        stage.setup.args = vec![rule.to_owned()];
        let failure = stage.play(&[shell("true"), stage.guide(&["touch file"])]).await.unwrap_err();
        assert_eq!(failure.message, "the agent did not run the block that starts at line 2");
        assert!(failure.seen.unwrap().contains("denied"));
        assert!(!stage.path("work/file").exists());
    }
}

#[tokio::test]
async fn a_server_that_the_agent_leaves_out_fails_the_turn() {
    let mut stage = Stage::real("copilot");
    let tap = stage.add_server().await;
    stage.setup.args = vec!["--disable-mcp-server=all-in_1".to_owned()];
    let failure = stage.play(&[say("All is well")]).await.unwrap_err();
    assert_eq!(failure.message, "copilot never connected to the MCP server `all-in_1`");
    tap.end().await;
}

#[tokio::test]
async fn an_agent_that_another_driver_starts_is_configured_and_known_by_its_tools() {
    for (command, file_tool) in [
        ("claude --print --allowedTools=Bash,Read,Write", "Write"),
        ("codex exec --skip-git-repo-check -", "apply_patch"),
    ] {
        let mut stage = Stage::real("command");
        stage.setup.command = Some(command.to_owned());
        let mut agent = stage.start().await;
        stage.turn(&mut agent, "main", "Go.", &writes(&stage)).await.unwrap();
        assert!(wrote_with(&agent, file_tool));
    }
}

#[tokio::test]
async fn a_stopped_server_does_not_keep_codex_from_its_turn() {
    let mut stage = Stage::real("codex");
    let tap = stage.add_server().await;
    tap.stop("all-in_1").await.unwrap();
    assert_eq!(stage.play(&[say("Still here")]).await.unwrap().message, "Still here");
    tap.end().await;
}
