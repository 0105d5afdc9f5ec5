//! The tap in front of a server that has a URL, which is a function here.

use std::sync::Arc;
use std::{fmt, io};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use parking_lot::Mutex;
use serde_json::{Value, json};
use soundstage_agents::McpSource;
use soundstage_agents::outside::{Loopback, Outside, Sending};
use soundstage_core::failure::Kind;

use crate::tap_bench::{Bench, assert_has, stateless};

type Reply = io::Result<Response<String>>;
type Handler = dyn Fn(&Request<Value>) -> Reply + Send + Sync;

struct Mock {
    handler: Box<Handler>,
    seen: Mutex<Vec<Request<Value>>>,
}

impl fmt::Debug for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.seen.fmt(f)
    }
}

impl Outside for Mock {
    fn send(&self, request: Request<Bytes>) -> Sending<'_> {
        let request = request.map(|body| serde_json::from_slice(&body).unwrap_or_default());
        let reply = (self.handler)(&request);
        self.seen.lock().push(request);
        let body = |text| Full::from(text).map_err(io::Error::other).boxed();
        Box::pin(async move { Ok(reply?.map(body)) })
    }
}

impl Mock {
    fn with_method(&self, method: &str) -> Vec<Request<Value>> {
        self.seen.lock().iter().filter(|it| it.body()["method"] == method).cloned().collect()
    }
}

async fn start(
    handler: impl Fn(&Request<Value>) -> Reply + Send + Sync + 'static,
) -> (Bench, Arc<Mock>) {
    let mock = Arc::new(Mock { handler: Box::new(handler), seen: Mutex::default() });
    let headers = vec![("Authorization".to_owned(), "Bearer made-up".to_owned())];
    let source = McpSource::Url { url: "http://server.test/mcp".to_owned(), headers };
    (Bench::new(source, Arc::clone(&mock) as _).await.unwrap(), mock)
}

fn reply(status: u16, header: (&str, &str), body: impl ToString) -> Reply {
    Ok(Response::builder()
        .status(status)
        .header(header.0, header.1)
        .body(body.to_string())
        .unwrap())
}

fn status(status: u16, body: &str) -> Reply {
    reply(status, ("content-type", "text/plain"), body)
}

fn events(text: &str) -> Reply {
    reply(200, ("content-type", "text/event-stream"), text)
}

fn answer(request: &Request<Value>, result: Value) -> Reply {
    let response = json!({"jsonrpc": "2.0", "id": request.body()["id"], "result": result});
    reply(200, ("mcp-session-id", "s"), response)
}

fn ordinary(request: &Request<Value>) -> Reply {
    match request.body().get("id") {
        Some(_) => answer(request, json!({"protocolVersion": "2025-06-18"})),
        None => status(if request.method() == "POST" { 202 } else { 405 }, ""),
    }
}

#[tokio::test]
async fn a_call_that_may_have_landed_is_never_sent_again() {
    let (bench, mock) = start(|request| match request.body()["params"]["name"].as_str() {
        Some("reset") => Err(io::ErrorKind::ConnectionReset.into()),
        Some("cut") => events("data: {\"jsonrpc\""),
        Some("proxy") => status(502, "<h1>\n  Down</h1>"),
        Some("bad") => status(400, "Bad arguments"),
        Some("html") => status(200, "<html>"),
        _ => ordinary(request),
    })
    .await;
    let client = bench.client().await;
    let tools = [
        ("reset", "did not answer at http://server.test/mcp"),
        ("cut", "hung up without answering"),
        ("proxy", "answered 502 Bad Gateway <h1> Down</h1>"),
        ("bad", "answered 400 Bad Request Bad arguments"),
        ("html", "sent `<html>`, which is not JSON"),
    ];
    for (tool, why) in tools {
        assert_has(&client.call(tool).await["error"]["message"], why);
        assert_has(bench.tap.calls(0).pop().unwrap().error.unwrap(), why);
    }
    let (calls, greetings) = (mock.with_method("tools/call"), mock.with_method("initialize"));
    assert_eq!((calls.len(), greetings.len()), (tools.len(), 1));
    let sent = ["authorization", "mcp-session-id", "mcp-protocol-version"];
    assert_eq!(sent.map(|name| &calls[0].headers()[name]), ["Bearer made-up", "s", "2025-06-18"]);
    bench.tap.end().await;
    assert_eq!(mock.seen.lock().last().unwrap().method(), "DELETE");
}

#[tokio::test]
async fn a_stream_that_the_server_closes_early_is_resumed() {
    let (bench, mock) = start(|request| match request.headers().get("last-event-id") {
        Some(id) => {
            let id = id.to_str().unwrap();
            events(&format!("data: {{\"id\":{id},\"result\":{{\"structuredContent\":[1]}}}}\n\n"))
        }
        None if request.body()["method"] == "tools/call" => {
            events(&format!("id: {}\nretry: 0\ndata:\n\n", request.body()["id"]))
        }
        None => ordinary(request),
    })
    .await;
    assert_eq!(bench.step("slow", json!({})).await.unwrap().output(), "[1]");
    assert_eq!(mock.with_method("tools/call").len(), 1);
}

#[tokio::test]
async fn a_redirect_is_followed_only_within_the_origin() {
    let (bench, mock) = start(|request| match request.uri().path() {
        "/mcp" => reply(307, ("location", "/mcp/"), ""),
        _ if request.body()["params"]["name"] == "away" => {
            reply(307, ("location", "http://other.test/"), "")
        }
        _ => ordinary(request),
    })
    .await;
    assert_eq!(bench.step("here", json!({})).await.unwrap().error, None);
    assert_has(bench.step("away", json!({})).await.unwrap_err(), "outside its own origin");
    assert!(mock.seen.lock().iter().all(|request| request.uri().host() == Some("server.test")));
}

#[tokio::test]
async fn a_stateless_request_gets_the_headers_that_its_body_calls_for() {
    let (bench, mock) = start(|request| match request.body()["method"].as_str() {
        Some("initialize") | None => status(400, "Unsupported protocol version"),
        _ => {
            let schema = json!({"properties": {"city": {"x-mcp-header": "City"}}});
            answer(request, json!({"tools": [{"name": "go", "inputSchema": schema}]}))
        }
    })
    .await;
    bench.step("go", json!({"city": "Köln"})).await.unwrap();
    let params = stateless(json!({"name": "go", "arguments": {"city": "Köln"}}));
    bench.stranger().ask("tools/call", params).await;
    let names = ["mcp-protocol-version", "mcp-method", "mcp-name", "mcp-param-city"];
    let calls = mock.with_method("tools/call");
    let sent: Vec<_> = calls.iter().map(|call| names.map(|name| &call.headers()[name])).collect();
    assert_eq!(sent, [["2026-07-28", "tools/call", "go", "=?base64?S8O2bG4=?="]; 2]);
}

#[tokio::test]
async fn a_server_that_cannot_be_used_is_named_with_the_reason() {
    let (bench, mock) = start(|_| status(401, "Wrong key")).await;
    assert!(mock.seen.lock().is_empty());
    let failure = bench.step("any", json!({})).await.unwrap_err();
    assert_eq!(failure.kind, Kind::Setup);
    assert_eq!(failure.message, "the MCP server `it` answered 401 Unauthorized Wrong key");
    bench.client().await;
    assert_has(
        bench.tap.activity(0),
        "silent: its `initialize` failed: the MCP server `it` answered 401",
    );
    assert_eq!(bench.tap.connections("it", 0), 0);
    assert_has(bench.tap.stop("it").await.unwrap_err(), "has a URL");

    for (url, value, why) in
        [("localhost:1", "", "needs an http"), ("http://a.test", "a\nb", "`key`")]
    {
        let headers = vec![("key".to_owned(), value.to_owned())];
        let source = McpSource::Url { url: url.to_owned(), headers };
        assert_has(Bench::new(source, Arc::new(Loopback)).await.err().unwrap(), why);
    }
}
