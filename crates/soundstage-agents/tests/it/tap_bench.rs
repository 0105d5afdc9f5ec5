//! A tap in front of one server named `it`, and a bare client to play the agent.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::BodyExt;
use serde_json::{Value, json};
use soundstage_agents::outside::{Body, Loopback, Outside};
use soundstage_agents::{Caller, McpCall, McpServer, McpSource, Tap, TapSetup};
use soundstage_core::failure::Failure;
use soundstage_core::script::ToolRequest;

use crate::stage::Stage;

pub(crate) struct Bench {
    pub tap: Tap,
    pub stage: Stage,
}

/// One session over streamable HTTP.
pub(crate) struct Client {
    url: String,
    session: Option<String>,
}

pub(crate) fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) fn command(run: &str) -> McpSource {
    let env = vec![("QUIRKY".into(), in_crate("tests/mcp/quirky.mjs").into())];
    McpSource::Command { run: run.to_owned(), env }
}

pub(crate) fn setup(stage: &Stage, source: McpSource, outside: Arc<dyn Outside>) -> TapSetup {
    TapSetup {
        servers: vec![McpServer { name: "it".to_owned(), source }],
        env: stage.setup.env.clone(),
        cwd: stage.path("work"),
        folder: stage.path("tap"),
        evidence: stage.path("mcp"),
        port: None,
        outside,
        bridge: vec!["bridge".into()],
    }
}

impl Bench {
    pub(crate) async fn new(source: McpSource, outside: Arc<dyn Outside>) -> Result<Self, Failure> {
        let stage = Stage::new("builtin");
        Ok(Self { tap: Tap::start(setup(&stage, source, outside), &stage.limit).await?, stage })
    }

    pub(crate) async fn of_command(run: &str) -> Result<Self, Failure> {
        Self::new(command(run), Arc::new(Loopback)).await
    }

    /// A `tool` step.
    pub(crate) async fn step(&self, tool: &str, args: Value) -> Result<McpCall, Failure> {
        let args = serde_json::from_value(args).unwrap();
        let request = ToolRequest { server: "it".to_owned(), tool: tool.to_owned(), args };
        self.tap.call(&request, Caller::Step, &self.stage.limit).await
    }

    /// A client that has made no handshake.
    pub(crate) fn stranger(&self) -> Client {
        Client { url: self.tap.endpoints().remove(0).http, session: None }
    }

    /// A client, and the response to its `initialize`.
    pub(crate) async fn connect(&self, revision: &str) -> (Client, Value) {
        let mut client = self.stranger();
        let params = json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": {}});
        let response = client.post(&request("initialize", params).to_string(), &[]).await;
        client.session = Some(response.headers()["mcp-session-id"].to_str().unwrap().to_owned());
        let welcome = messages(response).await.pop().unwrap();
        client.notify("notifications/initialized", json!({})).await;
        (client, welcome)
    }

    pub(crate) async fn client(&self) -> Client {
        self.connect("2025-06-18").await.0
    }
}

impl Client {
    pub(crate) async fn post(&self, body: &str, headers: &[(&str, &str)]) -> Response<Body> {
        let mut request = Request::post(&self.url).header("accept", "text/event-stream");
        let session = self.session.as_deref().map(|id| ("mcp-session-id", id));
        for &(name, value) in headers.iter().chain(&session) {
            request = request.header(name, value);
        }
        Loopback.send(request.body(Bytes::from(body.to_owned())).unwrap()).await.unwrap()
    }

    pub(crate) async fn notify(&self, method: &str, params: Value) {
        let message = json!({"jsonrpc": "2.0", "method": method, "params": params});
        assert_eq!(self.post(&message.to_string(), &[]).await.status(), 202);
    }

    /// Sends a request, and does not wait for its response.
    pub(crate) async fn begin(&self, method: &str, params: Value) -> Response<Body> {
        self.post(&request(method, params).to_string(), &[]).await
    }

    pub(crate) async fn ask(&self, method: &str, params: Value) -> Value {
        let response = messages(self.begin(method, params).await).await.pop().unwrap();
        assert_eq!(response["id"], "mine");
        response
    }

    pub(crate) async fn call(&self, tool: &str) -> Value {
        self.ask("tools/call", json!({"name": tool, "arguments": {}})).await
    }
}

fn request(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": "mine", "method": method, "params": params})
}

/// `params` for a request of the stateless revision.
pub(crate) fn stateless(mut params: Value) -> Value {
    params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28"});
    params
}

pub(crate) async fn messages(response: Response<Body>) -> Vec<Value> {
    let body = response.into_body().collect().await.unwrap().to_bytes();
    let data = str::from_utf8(&body).unwrap().lines().filter_map(|it| it.strip_prefix("data: "));
    data.map(|data| serde_json::from_str(data).unwrap()).collect()
}

#[track_caller]
pub(crate) fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "no `{part}` in: {}", text.to_string());
}
