//! The model's HTTP server, on loopback. It words the answers that a desk decides on.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderValue, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use soundstage_core::failure::Failure;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::{AbortHandle, JoinSet};

use super::exchange::{Answer, Refusal, Request};
use super::relay::{Relay, Watch};
use super::wire::{Output, Purpose, Route, Wire};
use crate::outside::Body;

const LARGEST_REQUEST: usize = 256 << 20;
/// How long to stand back when the system has no descriptor for a connection.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub(super) type Response = http::Response<Body>;

/// A request for an answer, on its way to whoever decides.
pub(super) struct Letter {
    pub request: Request,
    back: oneshot::Sender<Result<Decision, Refusal>>,
}

pub(super) enum Decision {
    Answer(Answer),
    /// The provider is to answer.
    Relay(Watch),
}

/// Dropping it closes the port and every connection.
pub(super) struct Server {
    url: String,
    front: Arc<Front>,
    accepting: AbortHandle,
}

struct Front {
    desk: Mutex<Option<mpsc::UnboundedSender<Letter>>>,
    relay: Option<Relay>,
}

impl Letter {
    pub(super) fn reply(self, decision: Result<Decision, Refusal>) {
        // A client that has hung up needs no answer.
        drop(self.back.send(decision));
    }
}

impl Server {
    pub(super) async fn start(relay: Option<Relay>) -> Result<Self, Failure> {
        let cannot = |error| Failure::setup(format!("cannot start the model server: {error}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(cannot)?;
        let url = format!("http://{}", listener.local_addr().map_err(cannot)?);
        let front = Arc::new(Front { desk: Mutex::default(), relay });
        let accepting = tokio::spawn(accept(listener, front.clone())).abort_handle();
        Ok(Self { url, front, accepting })
    }

    pub(super) fn url(&self) -> &str {
        &self.url
    }

    /// Takes the requests for answers from now on. While nobody does, they are refused.
    pub(super) fn open_desk(&self) -> mpsc::UnboundedReceiver<Letter> {
        let (post, letters) = mpsc::unbounded_channel();
        *self.front.desk.lock() = Some(post);
        letters
    }

    pub(super) fn close_desk(&self) {
        *self.front.desk.lock() = None;
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

async fn accept(listener: TcpListener, front: Arc<Front>) {
    let mut connections = JoinSet::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        while connections.try_join_next().is_some() {}
        // A stream's small pieces should not wait for each other.
        drop(stream.set_nodelay(true));
        let front = front.clone();
        let service = service_fn(move |request| {
            let front = front.clone();
            async move { Ok::<_, Infallible>(front.respond(request).await) }
        });
        // A broken connection is the agent's to report.
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

impl Front {
    async fn respond(&self, request: http::Request<Incoming>) -> Response {
        let (method, uri) = (request.method(), request.uri());
        let Some(route) = Route::of(method, uri) else {
            let wire = match request.headers() {
                headers if headers.contains_key("anthropic-version") => Wire::Messages,
                headers if headers.contains_key("x-goog-api-key") => Wire::Gemini,
                _ => Wire::Chat,
            };
            let message = format!("the model server does not serve {method} {}", uri.path());
            return error(wire, StatusCode::NOT_FOUND, &message);
        };
        let answered = self.answer(&route, request).await;
        answered.unwrap_or_else(|Refusal(why)| error(route.wire, StatusCode::BAD_REQUEST, &why))
    }

    async fn answer(
        &self,
        route: &Route,
        request: http::Request<Incoming>,
    ) -> Result<Response, Refusal> {
        let (head, body) = request.into_parts();
        let body = Limited::new(body, LARGEST_REQUEST).collect().await;
        let body = body.map_err(|why| Refusal(why.to_string()))?.to_bytes();
        let watch = match route.purpose {
            Purpose::Answer => {
                let ask = route.read(&body)?;
                match self.decide(&ask.request).await? {
                    Decision::Answer(answer) => return Ok(success(ask.word(&answer))),
                    Decision::Relay(watch) => Some(watch),
                }
            }
            _ => None,
        };
        match self.relay.as_ref().filter(|_| route.purpose != Purpose::Greet) {
            Some(relay) => relay.pass(route, head, body, watch).await,
            None => Ok(success(Output::Json(route.side_answer(&body)?))),
        }
    }

    async fn decide(&self, request: &Request) -> Result<Decision, Refusal> {
        let (back, decision) = oneshot::channel();
        let desk = self.desk.lock().clone();
        // Without a desk the letter is dropped, and `back` with it.
        let letter = Letter { request: request.clone(), back };
        desk.and_then(move |desk| desk.send(letter).ok());
        match decision.await {
            Ok(decision) => decision,
            Err(_) if request.tools.is_empty() => Ok(Decision::Answer(Answer::aside(request))),
            Err(_) => Err(Refusal("no prompt is under way".to_owned())),
        }
    }
}

fn error(wire: Wire, status: StatusCode, message: &str) -> Response {
    let mut response = success(Output::Json(wire.error(status, message)));
    *response.status_mut() = status;
    response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
    response
}

fn success(output: Output) -> Response {
    let (kind, text) = match output {
        Output::Json(value) => ("application/json", value.to_string()),
        Output::Events(events) => ("text/event-stream", events),
    };
    let mut response = Response::new(whole(text.into()));
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}

pub(super) fn whole(bytes: Bytes) -> Body {
    Full::new(bytes).map_err(io::Error::other).boxed()
}
