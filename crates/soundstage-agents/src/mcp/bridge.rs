//! Lets an agent reach the tap over stdio: it starts this as if it were the server.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method, Response};
use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinSet};

use super::message::{self, CANCELLED, INTERNAL_ERROR, LARGEST, PARSE_ERROR, Shape};
use super::upstream::{Events, Remote, SESSION, text_of};
use crate::outside::{Body, Loopback};

/// How long open requests may still be answered after the input has ended.
const GRACE: Duration = Duration::from_secs(5);

struct Bridge {
    tap: Remote,
    /// The session's, once there is one.
    headers: HeaderMap,
    output: mpsc::Sender<Value>,
    requests: JoinSet<()>,
    /// The stateless requests, which are cancelled by hanging up, by their ids as JSON.
    stateless: HashMap<String, AbortHandle>,
    standing: JoinSet<()>,
}

/// Relays between this process's standard streams and the tap's `url`, until the input ends.
pub async fn bridge_stdio(url: &str) -> io::Result<()> {
    bridge(url, tokio::io::stdin(), tokio::io::stdout()).await
}

/// [`bridge_stdio`], over any streams.
pub async fn bridge(
    url: &str,
    input: impl AsyncRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let tap = Remote::new(url, &[], Arc::new(Loopback)).map_err(about_tap)?;
    let (sender, mut messages) = mpsc::channel::<Value>(1);
    let bridge = Bridge {
        tap,
        headers: HeaderMap::new(),
        output: sender,
        requests: JoinSet::new(),
        stateless: HashMap::new(),
        standing: JoinSet::new(),
    };
    let writing = async {
        while let Some(message) = messages.recv().await {
            output.write_all(format!("{message}\n").as_bytes()).await?;
            output.flush().await?;
        }
        Ok(())
    };
    tokio::try_join!(bridge.run(BufReader::new(input)), writing).map(drop)
}

fn about_tap(what: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the MCP tap {what}"))
}

impl Bridge {
    async fn run(mut self, mut input: BufReader<impl AsyncRead + Unpin>) -> io::Result<()> {
        loop {
            let (mut line, mut limited) = (Vec::new(), (&mut input).take(LARGEST as u64 + 1));
            let length = tokio::select! {
                length = limited.read_until(b'\n', &mut line) => length?,
                Some(_) = self.standing.join_next() => return Err(about_tap("has ended")),
            };
            if length == 0 {
                break;
            } else if length > LARGEST {
                return Err(io::Error::other(format!("a message {}", message::too_large())));
            }
            match message::parse(&String::from_utf8_lossy(&line)) {
                Ok(messages) => {
                    for message in messages {
                        self.post(message).await?;
                    }
                }
                Err(_) if line.trim_ascii().is_empty() => {}
                Err(why) => {
                    let why = format!("the line {why}");
                    drop(self.output.send(message::refusal(&Value::Null, PARSE_ERROR, &why)).await);
                }
            }
        }
        let answered = async { while self.requests.join_next().await.is_some() {} };
        drop(tokio::time::timeout(GRACE, answered).await);
        drop(self.send(Method::DELETE, Bytes::new()).await);
        Ok(())
    }

    async fn post(&mut self, message: Value) -> io::Result<()> {
        while self.requests.try_join_next().is_some() {}
        self.stateless.retain(|_, request| !request.is_finished());
        if message::method(&message) == CANCELLED
            && let Some(request) = self.stateless.get(&message["params"]["requestId"].to_string())
        {
            request.abort();
            return Ok(());
        }
        let response = self.send(Method::POST, message.to_string().into()).await?;
        if message::shape(&message) != Some(Shape::Request) {
            return Ok(());
        }
        if !Events::are_in(&response) {
            let refusal = serde_json::from_str(&text_of(response).await.map_err(about_tap)?);
            let why = message::error_in(&refusal.unwrap_or_default());
            let why = why.as_deref().unwrap_or("this is not the address of a tap");
            drop(self.output.send(message::refusal(&message["id"], INTERNAL_ERROR, why)).await);
        } else if let Some(session) = response.headers().get(SESSION) {
            self.headers.insert(SESSION, session.clone());
            // Nothing may overtake the handshake.
            pass_on(response, self.output.clone()).await;
            let standing = self.send(Method::GET, Bytes::new()).await?;
            self.standing = JoinSet::new();
            self.standing.spawn(pass_on(standing, self.output.clone()));
        } else {
            let request = self.requests.spawn(pass_on(response, self.output.clone()));
            if message::stateless_revision(&message).is_some() {
                self.stateless.insert(message["id"].to_string(), request);
            }
        }
        Ok(())
    }

    async fn send(&self, method: Method, body: Bytes) -> io::Result<Response<Body>> {
        self.tap.send(method, &self.tap.url, self.headers.clone(), body).await.map_err(about_tap)
    }
}

async fn pass_on(response: Response<Body>, output: mpsc::Sender<Value>) {
    let mut events = Events::new(response);
    while let Ok(Some(messages)) = events.messages().await {
        for message in messages {
            drop(output.send(message).await);
        }
    }
}
