//! The streamable HTTP transport, towards a server.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::connection::Socket;
use super::fault::Fault;
use super::remote::{self, Events, Remote, SESSION};
use crate::mcp::message::{self, INITIALIZE, INITIALIZED, Shape};
use crate::outside::Body;

const REVISION: &str = "mcp-protocol-version";
/// Before a stream is taken up again, unless the server has named a time.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone)]
pub(super) struct Streamable {
    remote: Arc<Remote>,
    socket: Socket,
    /// The session and the revision, once the handshake has settled them.
    settled: Arc<Mutex<HeaderMap>>,
}

/// How far a stream has been read. A server may close one and expect to be asked for the rest.
#[derive(Default)]
struct Bookmark {
    id: Option<HeaderValue>,
    pause: Option<Duration>,
}

impl Streamable {
    pub(super) fn new(remote: Arc<Remote>, socket: Socket) -> Self {
        Self { remote, socket, settled: Arc::default() }
    }

    /// For a request, this also delivers all that comes back.
    pub(super) async fn send(&self, message: &Value) -> Result<(), Fault> {
        if message::method(message) == INITIALIZED {
            self.socket.spawn(self.clone().listen());
        }
        let is_request = message::shape(message) == Some(Shape::Request);
        let number = message["id"].as_u64().filter(|_| is_request);
        let response = self.post(message).await?;
        let status = response.status();
        if !status.is_success() {
            return self.turned_away(response, number).await;
        }
        if message::method(message) == INITIALIZE {
            let session = response.headers().get(SESSION).map(|id| (SESSION, id.clone()));
            self.settled.lock().extend(session);
        }
        let Some(number) = number.filter(|_| status != StatusCode::ACCEPTED) else { return Ok(()) };
        if Events::are_in(&response) {
            self.follow(response, number).await?;
        } else {
            self.deliver(remote::parse(&remote::text_of(response).await?)?, Some(number));
        }
        if self.socket.board.is_waiting(number) {
            return Err(Fault::Lost("hung up without answering".to_owned()));
        }
        Ok(())
    }

    /// Notes what later requests' headers depend on.
    pub(super) fn learn(&self, request: &Value, response: &Value) {
        match message::method(request) {
            INITIALIZE => {
                let revision = response["result"]["protocolVersion"].as_str();
                if let Some(revision) = revision.and_then(|text| text.parse().ok()) {
                    self.settled.lock().insert(REVISION, revision);
                }
            }
            "tools/list" => self.remote.mirrored.learn(response),
            _ => {}
        }
    }

    /// Ends the session. A server is free to refuse.
    pub(super) async fn leave(&self) {
        let headers = self.settled.lock().clone();
        if headers.contains_key(SESSION) {
            drop(self.remote.send(Method::DELETE, &self.remote.url, headers, Bytes::new()).await);
        }
    }

    async fn post(&self, message: &Value) -> Result<Response<Body>, Fault> {
        let mut headers = self.settled.lock().clone();
        if let Some(revision) = message::stateless_revision(message).and_then(|it| it.parse().ok())
        {
            headers.insert(REVISION, revision);
            self.remote.mirrored.add(message, &mut headers);
        }
        self.remote.send(Method::POST, &self.remote.url, headers, message.to_string().into()).await
    }

    async fn turned_away(
        &self,
        response: Response<Body>,
        number: Option<u64>,
    ) -> Result<(), Fault> {
        let status = response.status();
        let text = remote::text_of(response).await.unwrap_or_default();
        let fault = remote::refused(status, &text);
        if status.is_client_error() && self.is_forgotten().await {
            return Err(Fault::Unsent(fault.to_string()));
        }
        match message::parse(&text) {
            Ok(messages) if number.is_some() && messages[0]["id"].as_u64() == number => {
                self.deliver(messages, number);
                Ok(())
            }
            _ => Err(fault),
        }
    }

    /// An unknown session should get 404, but servers also answer 400, 401 or 422. A ping tells.
    async fn is_forgotten(&self) -> bool {
        if !self.settled.lock().contains_key(SESSION) {
            return false;
        }
        let mut ping = message::request("ping", json!({}));
        ping["id"] = format!("soundstage-{}", fastrand::u64(..)).into();
        !self.post(&ping).await.is_ok_and(|response| response.status().is_success())
    }

    /// Reads a request's stream, and its continuations.
    async fn follow(&self, mut response: Response<Body>, number: u64) -> Result<(), Fault> {
        let mut bookmark = Bookmark::default();
        loop {
            self.read(response, Some(number), &mut bookmark).await?;
            if bookmark.id.is_none() || !self.socket.board.is_waiting(number) {
                return Ok(());
            }
            tokio::time::sleep(bookmark.pause.unwrap_or(PAUSE)).await;
            let Some(rest) = self.get(&bookmark).await else { return Ok(()) };
            response = rest;
        }
    }

    /// Reads what the server says unasked, for as long as it offers a stream for that.
    async fn listen(self) {
        let mut bookmark = Bookmark::default();
        while let Some(response) = self.get(&bookmark).await {
            // No request waits on this stream, so an unreadable message has nobody to fail.
            drop(self.read(response, None, &mut bookmark).await);
            tokio::time::sleep(bookmark.pause.unwrap_or(PAUSE)).await;
        }
    }

    async fn get(&self, bookmark: &Bookmark) -> Option<Response<Body>> {
        let mut headers = self.settled.lock().clone();
        if let Some(id) = &bookmark.id {
            headers.insert("last-event-id", id.clone());
        }
        let response = self.remote.send(Method::GET, &self.remote.url, headers, Bytes::new()).await;
        response.ok().filter(Events::are_in)
    }

    async fn read(
        &self,
        response: Response<Body>,
        about: Option<u64>,
        bookmark: &mut Bookmark,
    ) -> Result<(), Fault> {
        let mut events = Events::new(response);
        while let Some(messages) = events.messages().await? {
            self.deliver(messages, about);
        }
        bookmark.id = events.parser.last_id().and_then(|id| id.parse().ok()).or(bookmark.id.take());
        bookmark.pause = events.parser.retry().or(bookmark.pause);
        Ok(())
    }

    fn deliver(&self, messages: Vec<Value>, about: Option<u64>) {
        messages.into_iter().for_each(|message| self.socket.board.deliver(message, about));
    }
}
