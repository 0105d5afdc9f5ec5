//! The tap as a server: streamable HTTP at `/NAME/mcp`, and legacy SSE at `/NAME/sse`.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, HOST, ORIGIN};
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use super::event_stream::EventStream;
use super::ledger::Ledger;
use super::message::{self, INITIALIZE, INVALID_REQUEST, LARGEST, PARSE_ERROR, Shape};
use super::server::Server;
use super::session::{BACKLOG, Session};
use super::upstream::SESSION;

/// How long to stand back when the system has no descriptor for a connection.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Response = http::Response<Either<Full<Bytes>, EventStream>>;

/// A request that is turned away.
struct Refusal(StatusCode, i32, String);

#[derive(Debug)]
pub(super) struct Listener {
    pub servers: Vec<Arc<Server>>,
    pub ledger: Arc<Ledger>,
    pub ended: CancellationToken,
    sessions: Mutex<HashMap<String, Arc<Session>>>,
}

impl Listener {
    pub(super) fn new(servers: Vec<Arc<Server>>, ledger: Ledger) -> Self {
        let (ledger, ended) = (Arc::new(ledger), CancellationToken::new());
        Self { servers, ledger, ended, sessions: Mutex::default() }
    }

    /// Serves until `ended` fires, and then closes every connection.
    pub(super) async fn serve(self: Arc<Self>, socket: TcpListener) {
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                accepted = socket.accept() => match accepted {
                    Ok((stream, _)) => drop(connections.spawn(Arc::clone(&self).connection(stream))),
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                },
                Some(_) = connections.join_next() => {}
                () = self.ended.cancelled() => return connections.shutdown().await,
            }
        }
    }

    pub(super) fn take_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().drain().map(|(_, session)| session).collect()
    }

    async fn connection(self: Arc<Self>, stream: TcpStream) {
        // An event follows its response's head at once, and must not wait for an acknowledgement.
        drop(stream.set_nodelay(true));
        let service = service_fn(|request: http::Request<Incoming>| {
            let listener = Arc::clone(&self);
            async move {
                let (head, body) = request.into_parts();
                let response = listener.route(&head, body).await;
                Ok::<_, Infallible>(response.unwrap_or_else(Refusal::into_response))
            }
        });
        // A broken connection is the agent's to report.
        drop(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await);
    }

    async fn route(self: &Arc<Self>, head: &Parts, body: Incoming) -> Result<Response, Refusal> {
        if !is_local(head) {
            return Err(refuse(StatusCode::FORBIDDEN, "the tap serves only loopback origins"));
        }
        let unknown = || refuse(StatusCode::NOT_FOUND, "no MCP server is at this path");
        let path = head.uri.path().trim_matches('/');
        let (name, door) = path.split_once('/').ok_or_else(unknown)?;
        let server = self.servers.iter().find(|server| server.name == name).ok_or_else(unknown)?;
        let id = head.headers.get(SESSION).map(|id| id.to_str().unwrap_or_default());
        match (&head.method, door, id) {
            (&Method::POST, "mcp", _) => self.post(server, id, head, read(body).await?).await,
            (&Method::GET, "mcp", Some(id)) => {
                Ok(events(EventStream::new(self.session(server, id)?.listen())))
            }
            (&Method::DELETE, "mcp", Some(id)) => {
                self.session(server, id)?;
                self.end_session(id).await;
                Ok(plain(StatusCode::OK))
            }
            (&Method::GET, "sse", _) => Ok(self.open_legacy(server)),
            (&Method::POST, "messages", _) => {
                let id = head.uri.query().and_then(|query| query.strip_prefix("session="));
                let session = self.session(server, id.unwrap_or_default())?;
                for message in read(body).await? {
                    session.receive(message, &session.stream()).await;
                }
                Ok(plain(StatusCode::ACCEPTED))
            }
            (_, "mcp" | "sse" | "messages", _) => {
                Err(refuse(StatusCode::METHOD_NOT_ALLOWED, "this method is not served here"))
            }
            _ => Err(unknown()),
        }
    }

    async fn post(
        &self,
        server: &Arc<Server>,
        id: Option<&str>,
        head: &Parts,
        messages: Vec<Value>,
    ) -> Result<Response, Refusal> {
        let asks = messages.iter().any(|message| message::shape(message) == Some(Shape::Request));
        let (new_id, session) = match id {
            _ if message::method(&messages[0]) == INITIALIZE => {
                let (id, session) = self.open_session(server);
                (HeaderValue::try_from(id).ok(), session)
            }
            Some(id) => (None, self.session(server, id)?),
            None if !asks || message::stateless_revision(&messages[0]).is_some() => {
                (None, Session::new(server, &self.ledger, &self.ended))
            }
            None => {
                let why = "send `initialize` first, and then its Mcp-Session-Id with each request";
                return Err(refuse(StatusCode::BAD_REQUEST, why));
            }
        };
        let (stream, replies) = mpsc::channel(BACKLOG);
        for message in messages {
            session.receive(message, &stream).await;
        }
        drop(stream);
        let accepts = head.headers.get_all(ACCEPT);
        let mut accepts = accepts.iter().filter_map(|accept| accept.to_str().ok());
        let mut response = match (asks, accepts.any(|accept| accept.contains("text/event-stream")))
        {
            (false, _) => plain(StatusCode::ACCEPTED),
            (true, true) => events(EventStream::new(replies)),
            (true, false) => json(StatusCode::OK, &responses_in(replies).await),
        };
        response.headers_mut().extend(new_id.map(|id| (SESSION, id)));
        Ok(response)
    }

    /// A session of this kind lasts as long as its stream.
    fn open_legacy(self: &Arc<Self>, server: &Arc<Server>) -> Response {
        let (id, session) = self.open_session(server);
        let endpoint = format!("/{}/messages?session={id}", server.name);
        let (stream, dropped) = EventStream::legacy(session.listen(), &endpoint);
        let listener = Arc::clone(self);
        tokio::spawn(self.ended.clone().run_until_cancelled_owned(async move {
            drop(dropped.await);
            listener.end_session(&id).await;
        }));
        events(stream)
    }

    fn open_session(&self, server: &Arc<Server>) -> (String, Arc<Session>) {
        let id = format!("{:032x}", fastrand::u128(..));
        let session = Session::new(server, &self.ledger, &self.ended);
        self.sessions.lock().insert(id.clone(), Arc::clone(&session));
        (id, session)
    }

    fn session(&self, server: &Arc<Server>, id: &str) -> Result<Arc<Session>, Refusal> {
        let session = self.sessions.lock().get(id).cloned();
        let session = session.filter(|session| Arc::ptr_eq(&session.server, server));
        session.ok_or_else(|| refuse(StatusCode::NOT_FOUND, "no such session"))
    }

    async fn end_session(&self, id: &str) {
        let session = self.sessions.lock().remove(id);
        if let Some(session) = session {
            session.end().await;
        }
    }
}

/// A web page can reach loopback, also under a name of its own, but cannot forge these headers.
fn is_local(head: &Parts) -> bool {
    let loopback = |url: &str| match Url::parse(url).as_ref().map(Url::host) {
        Ok(Some(Host::Domain(name))) => name == "localhost",
        Ok(Some(Host::Ipv4(address))) => address.is_loopback(),
        Ok(Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    };
    [(ORIGIN, ""), (HOST, "http://")].into_iter().all(|(name, scheme)| {
        let mut values = head.headers.get_all(name).into_iter();
        values.all(|value| value.to_str().is_ok_and(|value| loopback(&format!("{scheme}{value}"))))
    })
}

async fn read(body: Incoming) -> Result<Vec<Value>, Refusal> {
    let bytes = Limited::new(body, LARGEST).collect().await.map_err(|_| {
        refuse(StatusCode::PAYLOAD_TOO_LARGE, &format!("the body {}", message::too_large()))
    })?;
    message::parse(&String::from_utf8_lossy(&bytes.to_bytes()))
        .map_err(|why| Refusal(StatusCode::BAD_REQUEST, PARSE_ERROR, format!("the body {why}")))
}

/// For a client that takes no stream: the response, or a batch's responses.
async fn responses_in(mut replies: mpsc::Receiver<Value>) -> Value {
    let mut responses = Vec::new();
    while let Some(reply) = replies.recv().await {
        responses.extend(Some(reply).filter(|it| message::shape(it) == Some(Shape::Response)));
    }
    if responses.len() == 1 { responses.swap_remove(0) } else { responses.into() }
}

fn refuse(status: StatusCode, why: &str) -> Refusal {
    Refusal(status, INVALID_REQUEST, why.to_owned())
}

impl Refusal {
    fn into_response(self) -> Response {
        json(self.0, &message::refusal(&Value::Null, self.1, &self.2))
    }
}

fn plain(status: StatusCode) -> Response {
    let mut response = Response::new(Either::Left(Full::default()));
    *response.status_mut() = status;
    response
}

fn json(status: StatusCode, body: &Value) -> Response {
    let mut response = plain(status).map(|_| Either::Left(body.to_string().into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

fn events(stream: EventStream) -> Response {
    let mut response = Response::new(Either::Right(stream));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    response
}
