//! A synchronous REST client that checks every response against GitHub's description.

use std::net::SocketAddr;

use bytes::Bytes;
use http::{HeaderMap, Request, Uri};
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use serde_json::Value;
use soundstage_github::harness;
use tokio::runtime::Handle;

use super::{claims, openapi};

/// Sends the same headers with every request.
#[derive(Clone)]
pub(crate) struct Client {
    pub(super) runtime: Handle,
    pub(super) address: SocketAddr,
    pub(super) headers: HeaderMap,
}

#[derive(Debug)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) headers: HeaderMap,
    pub(crate) bytes: Bytes,
    /// Null unless the response says that it is JSON.
    pub(crate) json: Value,
}

impl Client {
    /// A client that also sends this header.
    pub(crate) fn with(&self, name: &'static str, value: &str) -> Client {
        let mut client = self.clone();
        client.headers.insert(name, value.parse().unwrap());
        client
    }

    /// A client of another server.
    pub(crate) fn at(&self, address: SocketAddr) -> Client {
        Client { address, ..self.clone() }
    }

    pub(crate) fn get(&self, path: &str) -> Reply {
        self.send("GET", path, "")
    }

    pub(crate) fn delete(&self, path: &str) -> Reply {
        self.send("DELETE", path, "")
    }

    pub(crate) fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, body.to_string())
    }

    pub(crate) fn put(&self, path: &str, body: Value) -> Reply {
        self.send("PUT", path, body.to_string())
    }

    pub(crate) fn patch(&self, path: &str, body: Value) -> Reply {
        self.send("PATCH", path, body.to_string())
    }

    /// `target` is a path, or an absolute URL, which is sent as to a proxy.
    pub(crate) fn send(&self, method: &str, target: &str, body: impl Into<Bytes>) -> Reply {
        let uri: Uri = target.parse().unwrap();
        let mut request =
            Request::builder().method(method).uri(&uri).body(Full::new(body.into())).unwrap();
        *request.headers_mut() = self.headers.clone();
        let host = uri.authority().map_or(self.address.to_string(), ToString::to_string);
        request.headers_mut().entry("host").or_insert(host.parse().unwrap());
        request.headers_mut().entry("user-agent").or_insert("soundstage-tests".parse().unwrap());
        let reply = self.runtime.block_on(exchange(self.address, request));

        let is_api = reply.headers.contains_key("x-github-media-type");
        let operation = harness::operation_at(method, uri.path().trim_start_matches("/api/v3"));
        if let Some(operation) = operation.filter(|_| is_api && method != "HEAD") {
            let accept = self.headers.get("accept").map_or("", |accept| accept.to_str().unwrap());
            openapi::check(operation, accept, &reply);
            // Nothing can make an attestation, so "not found" is that operation's whole answer.
            if reply.status < 400
                || (operation.id, reply.status) == ("repos/list-attestations", 404)
            {
                claims::note(operation.id);
            }
        }
        reply
    }
}

async fn exchange(address: SocketAddr, request: Request<Full<Bytes>>) -> Reply {
    let stream = tokio::net::TcpStream::connect(address).await.unwrap();
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.unwrap();
    tokio::spawn(connection);
    let (head, body) = sender.send_request(request).await.unwrap().into_parts();
    let bytes = body.collect().await.unwrap().to_bytes();
    let mut reply =
        Reply { status: head.status.as_u16(), headers: head.headers, bytes, json: Value::Null };
    if reply.header("content-type").starts_with("application/json") && !reply.bytes.is_empty() {
        reply.json = serde_json::from_slice(&reply.bytes).unwrap();
    }
    reply
}

impl Reply {
    /// The body, after checking the status.
    #[track_caller]
    pub(crate) fn is(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text());
        self.json.clone()
    }

    /// The body of a 200.
    #[track_caller]
    pub(crate) fn ok(&self) -> Value {
        self.is(200)
    }

    /// Checks the status, and that the body holds `words`.
    #[track_caller]
    pub(crate) fn fails(&self, status: u16, words: &str) {
        self.is(status);
        let found = self.text().contains(words)
            || self.json["message"].as_str().is_some_and(|it| it.contains(words));
        assert!(found, "{words:?} is not in {}", self.text());
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }

    /// The URL that the `Link` header gives for `rel`.
    pub(crate) fn link(&self, rel: &str) -> Option<String> {
        let suffix = format!(">; rel=\"{rel}\"");
        self.header("link")
            .split(", ")
            .find_map(|link| Some(link.strip_prefix('<')?.strip_suffix(&suffix)?.to_owned()))
    }

    /// Empty when there is no such header.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }
}

/// One member of each item of a list; `user/login` reaches inside.
#[track_caller]
pub(crate) fn column(list: &Value, member: &str) -> Value {
    let items = list.as_array().unwrap_or_else(|| panic!("not a list: {list}"));
    items
        .iter()
        .map(|item| item.pointer(&format!("/{member}")).cloned().unwrap_or_default())
        .collect()
}
