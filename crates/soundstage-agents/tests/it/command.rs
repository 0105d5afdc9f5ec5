//! The `command` driver's contract.

use serde_json::json;
use soundstage_core::event::Role;
use soundstage_core::failure::Kind;

use crate::stage::{Stage, captured, say, shell};

fn stage(command: &str) -> Stage {
    let mut stage = Stage::new("command");
    stage.install("own-agent", "own_agent");
    stage.setup.command = Some(command.to_owned());
    stage
}

#[tokio::test]
async fn a_program_with_no_model_gets_a_prompt_arguments_and_sessions() {
    let mut stage = stage(
        r#"cmp - "$AGENT_PROMPT_FILE"; cat "$AGENT_PROMPT_FILE" >>"$AGENT_SESSION_DIR/log"
           printf '%s|' "$AGENT_SESSION" "$@" "$(cat "$AGENT_SESSION_DIR/log")"; echo oh >&2; exit 127"#,
    );
    stage.setup.args = vec!["$(a) 'b'".to_owned()];
    let mut agent = stage.start().await;
    for (session, prompt, message) in [
        ("main", "-1", "main|$(a) 'b'|-1|"),
        ("../x", "2", "../x|$(a) 'b'|2|"),
        ("main", "3", "main|$(a) 'b'|-13|"),
    ] {
        let reply = stage.turn(&mut agent, session, prompt, &[]).await.unwrap();
        assert_eq!((&*reply.message, reply.exit, &*reply.stderr), (message, 127, "oh\n"));
        assert_eq!(stage.transcript("message", "text"), [message]);
    }
    assert!(
        json!(agent.turns()[0].usage)["not_available"].to_string().contains("AGENT_USAGE_FILE")
    );
    assert_eq!(agent.versions(), [(Role::Agent, "command".into(), None)]);
}

#[tokio::test]
async fn it_may_report_usage_a_transcript_and_a_version() {
    let stage = stage("bash");
    let mut agent = stage.start().await;
    let entry = json!({"type": "tool_call", "id": "1", "name": "ls", "arguments": {}});
    let usage = json!({"input_tokens": 5, "output_tokens": 2, "cost_usd": 0.5});
    let reports = format!(
        r#"echo '[{entry}]' >"$AGENT_TRANSCRIPT_FILE"; echo '{usage}' >"$AGENT_USAGE_FILE"
           echo 2.1 >"$AGENT_VERSION_FILE""#
    );
    stage.turn(&mut agent, "main", &reports, &[]).await.unwrap();
    assert_eq!(json!(agent.turns()[0].transcript[1..]), json!([entry]));
    assert_eq!(json!(agent.turns()[0].usage), usage);

    let zero = r#"echo '{"input_tokens": 0, "output_tokens": 0}' >"$AGENT_USAGE_FILE""#;
    stage.turn(&mut agent, "main", zero, &[]).await.unwrap();
    assert!(json!(agent.turns()[1].usage)["not_available"].is_string());
    assert_eq!(agent.versions(), [(Role::Agent, "command".into(), Some("2.1".into()))]);

    for (report, why) in [
        (r#"echo '{"tokens": 1}' >"$AGENT_USAGE_FILE""#, "$AGENT_USAGE_FILE: unknown field"),
        (r#"echo '[{"type": "song"}]' >"$AGENT_TRANSCRIPT_FILE""#, "unknown variant `song`"),
        (r#"mkfifo "$AGENT_USAGE_FILE""#, "$AGENT_USAGE_FILE is not a file"),
    ] {
        let failure = stage.turn(&mut agent, "main", report, &[]).await.unwrap_err();
        assert!(failure.kind == Kind::Setup && failure.message.contains(why), "{failure}");
    }
}

#[tokio::test]
async fn a_program_that_calls_our_model_plays_the_script() {
    let stage = stage("own-agent; exit 4");
    let mut agent = stage.start().await;
    let script = [captured(shell("printf made | tee file")), say("It is ${OUT}.")];
    let reply = stage.turn(&mut agent, "main", "Go.", &script).await.unwrap();
    assert_eq!((&*reply.message, reply.exit), ("It is made.\n", 4));
    assert_eq!(stage.read("work/file"), "made");
    assert_eq!(stage.transcript("tool_call", "name"), ["run_command"]);
    assert_eq!(stage.transcript("message", "text"), ["It is made."]);
    assert!(json!(agent.turns()[0].usage)["input_tokens"].as_u64().unwrap() > 0);

    let stage = self::stage("own-agent --chat");
    assert_eq!(stage.play(&[say("Hello.")]).await.unwrap().message, "Hello.\n");
}

#[tokio::test]
async fn a_script_that_is_not_played_never_passes() {
    let (work, failing) = ([shell("true")], [shell("exit 9")]);
    for (command, script, kind, why) in [
        ("echo Done.", &work[..], Kind::Setup, "without asking the model"),
        ("own-agent --chat", &work, Kind::Setup, "without asking the model"),
        ("own-agent --lazy", &work, Kind::Assertion, "before the script's end"),
        ("own-agent", &failing, Kind::Assertion, "exited with code 9"),
        ("own-agent", &[], Kind::Setup, "has no `script`"),
        ("no-such-agent", &[], Kind::Setup, "install it"),
        ("./no-such-agent", &work, Kind::Setup, "install it"),
    ] {
        let failure = stage(command).play(script).await.unwrap_err();
        assert!(failure.kind == kind && failure.message.contains(why), "{command}: {failure}");
    }
}

#[tokio::test]
async fn a_hung_program_is_ended_with_its_tree() {
    let failure = stage("echo waiting >&2; sleep 600 & echo $! >pid; wait").time_out(&[]).await;
    assert_eq!(failure.to_string(), "the program timed out\nseen: waiting");
}
