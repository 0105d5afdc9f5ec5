//! The `acp` driver, with a stand-in that has no model. The real agents are tested through the binary.

use serde_json::json;
use soundstage_agents::Agent;
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};

use crate::props::PATIENCE;
use crate::stage::{Stage, is_alive, say};

fn stage(capabilities: &[&str]) -> Stage {
    let mut stage = Stage::new("acp");
    stage.install("agent", "acp_agent");
    stage.setup.command = Some("agent".to_owned());
    stage.setup.args = capabilities.iter().map(|it| (*it).to_owned()).collect();
    stage
}

async fn ask(stage: &Stage, agent: &mut Agent, session: &str, prompt: &str) -> String {
    stage.turn(agent, session, prompt, &[]).await.unwrap().message
}

async fn failure(stage: &Stage, agent: &mut Agent, prompt: &str) -> Failure {
    stage.turn(agent, "main", prompt, &[]).await.unwrap_err()
}

#[track_caller]
fn is(failure: &Failure, kind: Kind, parts: &[&str]) {
    assert_eq!(failure.kind, kind, "{failure}");
    assert!(parts.iter().all(|part| failure.to_string().contains(part)), "{failure}");
}

#[tokio::test]
async fn its_updates_make_the_transcript_and_its_answer_the_usage() {
    let stage = stage(&[]);
    let mut agent = stage.start().await;
    assert_eq!(ask(&stage, &mut agent, "main", "run echo héllo").await, "héllo");
    let transcript = json!([
        {"type": "prompt", "text": "run echo héllo"},
        {"type": "message", "text": "Running it."},
        {"type": "tool_call", "id": "t1", "name": "shell", "arguments": {"command": "echo héllo"}},
        {"type": "tool_result", "id": "t1", "text": "héllo"},
        {"type": "message", "text": "héllo"},
    ]);
    assert_eq!(json!(agent.turns()[0].transcript), transcript);
    assert_eq!(agent.versions(), [(Role::Agent, "stand-in".into(), Some("7.8.9".into()))]);

    for (total, input, output) in [(0, 0, 0), (12, 10, 2), (115, 10, 2)] {
        let usage = json!({
            "totalTokens": total, "inputTokens": input, "outputTokens": output, "thoughtTokens": 3,
        });
        ask(&stage, &mut agent, "main", &format!("answer {}", json!({"usage": usage}))).await;
    }
    let usage: Vec<_> = agent.turns().iter().map(|turn| json!(turn.usage)).collect();
    assert!(usage[..2].iter().all(|it| it["not_available"].is_string()), "{usage:?}");
    assert_eq!(usage[2], json!({"input_tokens": 10, "output_tokens": 2, "cost_usd": null}));
    assert_eq!(usage[3], json!({"input_tokens": 110, "output_tokens": 5, "cost_usd": null}));
    assert_eq!(stage.read("evidence/agent.stdout").lines().count(), 1);
}

#[tokio::test]
async fn a_session_follows_its_turns_into_a_new_environment() {
    for capability in ["load", "resume"] {
        let mut stage = stage(&[capability]);
        let mut agent = stage.start().await;
        let job = ask(&stage, &mut agent, "main", "run sleep 600 >/dev/null & echo $!").await;
        let first = ask(&stage, &mut agent, "main", "run echo $PPID").await;
        assert_eq!(ask(&stage, &mut agent, "other", "run echo $PPID").await, first);

        stage.set("TOKEN", "another's");
        assert_eq!(ask(&stage, &mut agent, "main", "recall").await, "run run");
        assert_eq!(stage.transcript("message", "text"), ["run run"]);
        assert_eq!(ask(&stage, &mut agent, "other", "recall").await, "run");
        assert_eq!(ask(&stage, &mut agent, "main", "run echo $TOKEN").await, "another's");
        assert!(!is_alive(&first) && is_alive(&job));

        let second = ask(&stage, &mut agent, "main", "run echo $PPID").await;
        agent.end(true).await.unwrap();
        assert!(!is_alive(&second) && !is_alive(&job));
    }
}

#[tokio::test]
async fn an_agent_that_cannot_load_keeps_a_process_for_each_environment() {
    let mut stage = stage(&[]);
    let mut agent = stage.start().await;
    ask(&stage, &mut agent, "main", "answer {}").await;
    stage.set("TOKEN", "secret");
    let refused = failure(&stage, &mut agent, "recall").await;
    is(&refused, Kind::NotApplicable, &["a new process for TOKEN and", "`session` of its own"]);
    assert_eq!(ask(&stage, &mut agent, "other", "run echo $TOKEN").await, "secret");
    stage.setup.env.pop();
    assert_eq!(ask(&stage, &mut agent, "main", "recall").await, "answer");

    failure(&stage, &mut agent, "die now").await;
    is(&failure(&stage, &mut agent, "recall").await, Kind::Setup, &["its process has ended"]);
}

#[tokio::test]
async fn a_hung_turn_is_ended_with_its_tree_and_the_session_goes_on() {
    let mut stage = stage(&["load"]);
    let mut agent = stage.start().await;
    for seconds in PATIENCE {
        stage.allow(300);
        ask(&stage, &mut agent, "main", "recall").await;
        stage.allow(seconds);
        let hung = failure(&stage, &mut agent, "run echo $$ >pid; exec sleep 600").await;
        is(&hung, Kind::Timeout, &["timed out before it answered `session/prompt`"]);
        if stage.path("work/pid").exists() {
            break;
        }
    }
    assert!(!is_alive(stage.read("work/pid").trim()));
    assert_eq!(stage.transcript("tool_call", "name"), ["shell"]);
    stage.allow(300);
    assert!(ask(&stage, &mut agent, "main", "recall").await.ends_with("recall run"));
}

#[tokio::test]
async fn what_goes_wrong_is_told_with_the_agents_last_lines() {
    let stage = stage(&["load"]);
    let mut agent = stage.start().await;
    for (prompt, kind, parts) in [
        ("die out of cheese", Kind::Setup, ["exited with code 1 before", "out of cheese"]),
        ("junk {\"level\": 1}\n", Kind::Setup, ["other than JSON-RPC", "{\"level\": 1}"]),
        ("junk Continue? [y/n]", Kind::Setup, ["other than JSON-RPC", "Continue?"]),
        ("dance", Kind::Setup, ["answered `session/prompt` with an error", "no verb dance"]),
        (r#"answer {"stopReason": "refusal"}"#, Kind::Assertion, ["gave up", "refusal"]),
        (r#"answer {"stopReason": 1}"#, Kind::Setup, ["`session/prompt`", "cannot use"]),
    ] {
        is(&failure(&stage, &mut agent, prompt).await, kind, &parts);
    }
    let unplayed = stage.turn(&mut agent, "main", "recall", &[say("Done.")]).await.unwrap_err();
    is(&unplayed, Kind::Setup, &["without asking the model", "die junk junk dance"]);
}

#[tokio::test]
async fn a_command_that_is_no_acp_agent_comes_with_a_hint() {
    let answer =
        |result| format!(r#"read -r; echo '{{"jsonrpc": "2.0", "id": 1, {result}}}'; cat"#);
    let mut stage = stage(&[]);
    for (command, seconds, parts) in [
        ("no-such-agent --acp".to_owned(), 300, ["install it", "no-such-agent: command not found"]),
        ("echo 'Usage: agent'".to_owned(), 300, ["in its ACP mode", "Usage: agent"]),
        ("sleep 600".to_owned(), 1, ["in its ACP mode", "timed out"]),
        (answer(r#""result": {"protocolVersion": 9}"#), 300, ["`initialize`", "version 9"]),
        (answer(r#""error": {"code": -32000, "message": "Log in"}"#), 300, ["sign-in", "Log in"]),
    ] {
        stage.setup.command = Some(command);
        stage.allow(seconds);
        is(&stage.play(&[]).await.unwrap_err(), Kind::Setup, &parts);
    }
}

#[tokio::test]
async fn servers_come_by_the_best_transport_that_it_takes() {
    let mut stage = stage(&[]);
    let endpoint = stage.tap_notes(None).await.endpoints().remove(0);
    for (takes, given) in [
        (&["sse", "http"][..], format!("http {}", endpoint.http)),
        (&["sse"], format!("sse {}", endpoint.sse)),
        (&[], "stdio ".to_owned()),
    ] {
        stage.setup.args = takes.iter().map(|it| (*it).to_owned()).collect();
        stage.setup.folder = stage.path(&format!("agent-{}", takes.len()));
        assert_eq!(ask(&stage, &mut stage.start().await, "main", "transport").await, given);
    }
}
