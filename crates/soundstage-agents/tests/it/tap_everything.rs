//! The official SDK's clients and its reference server, with the tap between them on every pair of transports.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use bytes::Bytes;
use http::header::HOST;
use http::{HeaderValue, Request, Uri};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;
use soundstage_agents::outside::{Outside, Sending, send_over};
use soundstage_agents::{McpSource, Tap, bridge};
use soundstage_process::{Command, Tree};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::UnixStream;

use crate::stage::Stage;
use crate::tap_bench::{Bench, assert_has, in_crate, setup};

/// Given a port, the server listens on every address. So it is given a socket file in place of
/// one, and a network namespace where those are permitted.
const SERVE: &str = r#"
    rm -f "$PORT"
    if unshare -rn true; then exec unshare -rn mcp-server-everything "$0"; fi
    exec mcp-server-everything "$0""#;

#[derive(Debug)]
struct SocketFile(PathBuf);

impl Outside for SocketFile {
    fn send(&self, mut request: Request<Bytes>) -> Sending<'_> {
        *request.uri_mut() = Uri::from(request.uri().path_and_query().unwrap().clone());
        request.headers_mut().insert(HOST, HeaderValue::from_static("localhost"));
        Box::pin(async move { send_over(UnixStream::connect(&self.0).await?, request).await })
    }
}

#[tokio::test]
async fn every_client_reaches_a_server_on_stdio() {
    let bench = Bench::of_command("mcp-server-everything stdio").await.unwrap();
    let restart = async {
        bench.tap.stop("it").await.unwrap();
        bench.tap.start_again("it", &bench.stage.limit).await.unwrap();
    };
    use_from_every_side(&bench, restart).await;
}

#[tokio::test]
async fn every_client_reaches_a_server_on_streamable_http() {
    use_over_http("streamableHttp", "http://localhost/mcp").await;
}

#[tokio::test]
async fn every_client_reaches_a_server_on_legacy_sse() {
    use_over_http("sse", "http://localhost/sse").await;
}

async fn use_over_http(transport: &str, url: &str) {
    let stage = Stage::new("builtin");
    let source = McpSource::Url { url: url.to_owned(), headers: Vec::new() };
    let outside = Arc::new(SocketFile(stage.path("socket")));
    let tap = Tap::start(setup(&stage, source, outside), &stage.limit).await.unwrap();
    let bench = Bench { tap, stage };
    let first = serve(&bench.stage, transport, "first.log").await;
    let mut second = None;
    let restart = async {
        first.kill().await;
        assert_has(bench.step("echo", json!({})).await.unwrap_err(), "cannot be reached");
        second = Some(serve(&bench.stage, transport, "second.log").await);
    };
    use_from_every_side(&bench, restart).await;
}

async fn serve(stage: &Stage, transport: &str, log: &str) -> Tree {
    let port = ("PORT".into(), stage.path("socket").into());
    let command = Command {
        program: "bash".into(),
        args: ["-c", SERVE, transport].map(Into::into).to_vec(),
        env: stage.setup.env.iter().cloned().chain([port]).collect(),
        cwd: stage.path("work"),
        stdout: stage.path(log),
        stderr: stage.path(log),
    };
    let tree = command.spawn().unwrap();
    while !stage.read(log).contains(" on port ") {
        tokio::select! {
            () = tree.output_grew() => {}
            exit = tree.wait_within(&stage.limit) => panic!("the server {exit}: {}", stage.read(log)),
        }
    }
    tree
}

async fn use_from_every_side(bench: &Bench, restart: impl Future<Output = ()>) {
    let endpoint = bench.tap.endpoints().remove(0);
    assert_eq!(endpoint.stdio, ["bridge", &endpoint.http]);
    let mut clients = tokio::process::Command::new("node");
    clients.args([in_crate("tests/mcp/clients.mjs"), in_crate("../../.tools/npm/node_modules")]);
    clients.args([&endpoint.http, &endpoint.sse]).env_clear().envs(bench.stage.setup.env.clone());
    clients.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut clients = clients.spawn().unwrap();
    let (input, output) = (clients.stdout.take().unwrap(), clients.stdin.take().unwrap());
    tokio::spawn(async move { bridge(&endpoint.http, input, output).await });
    let mut stderr = BufReader::new(clients.stderr.take().unwrap());
    let mut said = String::new();
    let play = async {
        stderr.read_line(&mut said).await.unwrap();
        if said == "restart\n" {
            // A cancellation is a notification, so it may still be on its way.
            while let mark = bench.tap.mark()
                && bench.tap.calls(0).len() < 12
            {
                bench.tap.wait_for_call(mark).await;
            }
            restart.await;
            kill(Pid::from_raw(clients.id().unwrap().cast_signed()), Signal::SIGUSR2).unwrap();
        }
        stderr.read_to_string(&mut said).await.unwrap();
        clients.wait().await.unwrap().success()
    };
    let passed = tokio::select! {
        passed = play => passed,
        _ = bench.stage.limit.reached() => false,
    };
    assert!(passed, "{said}\n{}", bench.tap.activity(0));

    let sum = bench.step("get-sum", json!({"a": 2, "b": 40})).await.unwrap();
    assert_eq!(sum.output(), "The sum of 2 and 40 is 42.");
    let calls = bench.tap.calls(0);
    let errors: Vec<_> =
        calls.iter().filter_map(|it| Some((&*it.tool, it.error.as_deref()?))).collect();
    assert_eq!(errors, [("trigger-long-running-operation", "cancelled"); 3]);
    let echoes: Vec<_> =
        calls.iter().filter(|it| it.tool == "echo").map(|it| it.output()).collect();
    assert_eq!(echoes[3..], ["Echo: http", "Echo: sse", "Echo: stdio"]);
    assert_eq!(bench.tap.versions(), [("it".to_owned(), Some("2.0.0".to_owned()))]);
    bench.tap.end().await;
}
