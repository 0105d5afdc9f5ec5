//! The `tool` item, played by the builtin driver.

use serde_json::json;
use soundstage_core::failure::Kind;
use soundstage_core::model::TurnUsage;

use crate::stage::{LINE, Stage, captured, line, say, tool};

#[tokio::test]
async fn a_tool_is_called_at_the_tap_and_its_failures_are_told_apart() {
    let mut stage = Stage::new("builtin");
    let echo = || tool("all-in_1.echo", json!({"message": "${WHO}"}));
    let failure = stage.play(&[echo()]).await.unwrap_err();
    assert!(failure.message.ends_with("`all-in_1`: add it to `agent.mcp`"), "{failure}");

    let tap = stage.add_server().await;
    let mut agent = stage.start().await;
    let reply = stage.turn(&mut agent, "main", "Go.", &[captured(echo()), say("${OUT}")]).await;
    assert_eq!(reply.unwrap().message, "Echo: world");
    assert_eq!(stage.transcript("tool_call", "name"), ["all-in_1.echo"]);
    assert_eq!(tap.calls(0)[0].arguments, json!({"message": "world"}));
    assert!(matches!(agent.turns()[0].usage, TurnUsage::Unknown { .. }));

    for (name, args, kind, message) in [
        ("all-in_2.echo", json!({}), Kind::Setup, "did you mean `all-in_1`?"),
        ("all-in_1.echo", json!({}), Kind::Assertion, "`all-in_1.echo` answered with an error"),
        (
            "all-in_1.trigger-long-running-operation",
            json!({"duration": 600}),
            Kind::Timeout,
            "the agent was stuck",
        ),
    ] {
        stage.allow(if kind == Kind::Timeout { 5 } else { 300 });
        let failure = stage.turn(&mut agent, "main", "Go.", &[tool(name, args)]).await.unwrap_err();
        assert_eq!((failure.kind, line(&failure)), (kind, LINE), "{failure}");
        assert!(failure.message.contains(message), "{failure}");
    }
    assert_eq!(agent.turns().len(), 4);
    tap.end().await;
}
