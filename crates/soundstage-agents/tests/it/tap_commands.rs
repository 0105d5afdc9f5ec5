//! The tap in front of a server that is a command, and the tap's own door.

use std::sync::Arc;
use std::time::Duration;

use http_body_util::BodyExt;
use serde_json::{Value, json};
use soundstage_agents::outside::Loopback;
use soundstage_agents::{Tap, TapSetup};
use soundstage_core::failure::Kind;
use soundstage_process::free_port;

use crate::stage::{Stage, is_alive};
use crate::tap_bench::{Bench, assert_has, command, messages, setup, stateless};

const QUIRKY: &str = r#"node "$QUIRKY""#;

#[tokio::test]
async fn turns_and_steps_share_one_process_which_ends_with_the_tap() {
    let bench = Bench::of_command(QUIRKY).await.unwrap();
    assert_eq!(bench.step("count", json!({})).await.unwrap().output(), r#"{"count":1}"#);
    let (older, welcome) = bench.connect("2024-11-05").await;
    assert_eq!(welcome["result"]["protocolVersion"], "2024-11-05");
    assert_eq!(older.call("count").await["result"]["structuredContent"]["count"], 2);

    let mark = bench.tap.mark();
    let probe = bench.stranger().ask("server/discover", stateless(json!({}))).await;
    assert_eq!(probe["error"]["code"], -32601);
    let (newer, welcome) = bench.connect("2025-11-25").await;
    assert_eq!(welcome["result"]["protocolVersion"], "2025-06-18");
    let page = newer.ask("tools/list", json!({})).await;
    let page = newer.ask("tools/list", json!({"cursor": page["result"]["nextCursor"]})).await;
    assert_eq!(page["result"]["tools"][0]["name"], "two");
    for tool in ["count", "refuse", "nothing", "noisy"] {
        newer.call(tool).await;
    }
    let calls = bench.tap.calls(mark);
    let errors: Vec<_> = calls.iter().map(|call| call.error.as_deref()).collect();
    assert_eq!(errors, [None, Some("no, thanks"), Some("no such tool"), None]);
    assert_eq!([calls[0].output(), calls[3].output()], [r#"{"count":3}"#, "half: \u{FFFD}"]);
    assert_has(bench.stage.read("mcp/it.log"), "[stdout] a log line");

    // No client here can answer these, so the tap does.
    let roots = bench.step("ask", json!({"method": "roots/list"})).await.unwrap();
    assert_has(roots.output(), "/work\"");
    let params = json!({"name": "ask", "arguments": {"method": "sampling/createMessage"}});
    assert_has(newer.ask("tools/call", params).await, "does not support sampling");

    assert_has(newer.call("huge").await, "limit of 16 MiB");
    let child = bench.step("child", json!({})).await.unwrap().output();
    assert!(is_alive(&child));
    bench.tap.end().await;
    assert!(!is_alive(&child));
    let evidence = bench.stage.read("mcp/calls.jsonl");
    let lines: Vec<Value> = evidence.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    assert_eq!((lines.len(), &lines[0]["caller"]), (10, &json!("step")));
    assert_eq!(lines[2], json!(calls[0]));
}

#[tokio::test]
async fn a_session_outlasts_a_stop_and_a_death_is_reported() {
    let bench = Bench::of_command(QUIRKY).await.unwrap();
    let (tap, limit, client) = (&bench.tap, &bench.stage.limit, bench.client().await);
    client.call("count").await;
    assert_has(tap.start_again("it", limit).await.unwrap_err(), "is already running");
    assert_has(tap.stop("other").await.unwrap_err(), "there is no MCP server `other`");
    tap.stop("it").await.unwrap();
    assert_has(client.call("count").await, "`it` was stopped");
    assert_eq!(tap.check(), Ok(()));
    tap.start_again("it", limit).await.unwrap();
    assert_eq!(client.call("count").await["result"]["structuredContent"]["count"], 1);

    assert_has(client.call("crash").await, "`it` exited with code 3");
    let death = tap.check().unwrap_err();
    assert_eq!((death.kind, death.seen.as_deref()), (Kind::Setup, Some("out of luck")));
    assert_eq!(bench.step("count", json!({})).await, Err(death));
}

#[tokio::test]
async fn a_server_that_does_not_start_is_a_setup_failure() {
    let failure = Bench::of_command("echo Usage; no-such-server").await.err().unwrap();
    assert_eq!(failure.kind, Kind::Setup);
    for part in ["`it` did not start: it exited with code 127", "[stdout] Usage", "not found"] {
        assert_has(&failure, part);
    }
    let stage = Stage::new("builtin");
    let mute = setup(&stage, command("sleep 600"), Arc::new(Loopback));
    let failure = Tap::start(mute, &stage.limit.within(Duration::ZERO)).await.unwrap_err();
    assert_eq!(failure.kind, Kind::Setup);
    assert_has(failure, "did not answer `initialize`");
}

#[tokio::test]
async fn a_silent_agent_is_told_from_a_stuck_one() {
    let mut bench = Bench::of_command(QUIRKY).await.unwrap();
    let tap = bench.tap.clone();
    bench.step("count", json!({})).await.unwrap();
    assert_has(tap.activity(0), "silent: it never connected");
    let client = bench.client().await;
    assert_has(tap.activity(0), "silent: it connected, but called no MCP tool");
    assert_eq!(tap.connections("it", 0), 1);
    client.call("count").await;
    assert_has(tap.activity(0), "stuck after 1 MCP call: the last, `it.count`, was answered");
    let mark = tap.mark();
    assert_has(tap.activity(mark), "silent: it sent nothing");

    let params = json!({"name": "hang", "arguments": {"note": "this one"}});
    let mut hanging = client.begin("tools/call", params).await;
    // The server's log message shows that the call has reached it.
    while !hanging.frame().await.unwrap().unwrap().into_data().unwrap().starts_with(b"event") {}
    assert_has(tap.activity(mark), "stuck in `it.hang`");
    assert_eq!((tap.calls(mark).len(), tap.calls_begun(mark).len()), (0, 1));
    client.notify("notifications/cancelled", json!({"requestId": "mine"})).await;
    tap.wait_for_call(mark).await;
    assert_eq!(bench.step("cancelled", json!({})).await.unwrap().output(), "this one");

    bench.stage.limit = bench.stage.limit.within(Duration::ZERO);
    assert_eq!(bench.step("hang", json!({})).await.unwrap_err().kind, Kind::Timeout);
}

#[tokio::test]
async fn a_server_without_a_handshake_is_reached_statelessly() {
    let bench = Bench::of_command(r#"QUIRKY_VERSION=7 node "$QUIRKY" stateless"#).await.unwrap();
    assert_eq!(bench.tap.versions()[0].1.as_deref(), Some("7"));
    assert_eq!(bench.step("count", json!({})).await.unwrap().error, None);
    let client = bench.stranger();
    let counted = client.ask("tools/call", stateless(json!({"name": "count"}))).await;
    assert_eq!(counted["result"]["structuredContent"]["count"], 2);
    let heard = messages(client.begin("subscriptions/listen", stateless(json!({}))).await).await;
    let named = json!({"_meta": {"io.modelcontextprotocol/subscriptionId": "mine"}});
    assert_eq!([&heard[0]["params"], &heard[1]["result"]], [&named; 2]);

    let mark = bench.tap.mark();
    drop(client.begin("tools/call", stateless(json!({"name": "hang", "arguments": {}}))).await);
    bench.tap.wait_for_call(mark).await;
    assert_eq!(bench.tap.calls(mark)[0].error.as_deref(), Some("cancelled"));
}

#[tokio::test]
async fn the_door_refuses_what_it_should() {
    let (stage, port) = (Stage::new("builtin"), free_port().unwrap());
    let port = port.number();
    let fixed = TapSetup { port: Some(port), ..setup(&stage, command(QUIRKY), Arc::new(Loopback)) };
    let bench = Bench { tap: Tap::start(fixed.clone(), &stage.limit).await.unwrap(), stage };
    assert_eq!(bench.tap.endpoints()[0].http, format!("http://127.0.0.1:{port}/it/mcp"));
    let second = Tap::start(fixed.clone(), &bench.stage.limit).await;
    assert_has(second.unwrap_err(), &format!("port {port}, which the MCP tap must use, is taken"));

    let (client, stranger) = (bench.client().await, bench.stranger());
    let count = r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"count"}}"#;
    for origin in ["https://site.example", "http://localhost.site.example", "null"] {
        assert_eq!(client.post(count, &[("origin", origin)]).await.status(), 403);
    }
    assert_eq!(client.post("{", &[]).await.status(), 400);
    assert_eq!(stranger.post(count, &[]).await.status(), 400);
    assert_eq!(stranger.post(count, &[("mcp-session-id", "old")]).await.status(), 404);
    assert_eq!(bench.tap.calls_begun(0), []);
    let batch = format!("[{count},{}]", count.replace(":1,", ":2,"));
    let replies = client.post(&batch, &[("origin", "http://localhost:3000")]).await;
    assert_eq!(messages(replies).await.len(), 2);

    bench.tap.end().await;
    bench.stage.await_free(port).await;
    Tap::start(fixed, &bench.stage.limit).await.unwrap().end().await;
}
