//! The model's HTTP server, on loopback, for the length of one turn.

use std::convert::Infallible;
use std::io;
use std::net::Ipv4Addr;
use std::time::Duration;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderValue, Method, StatusCode};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::json;
use soundstage_core::failure::Failure;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::chat;
use super::exchange::{Answer, Body, Model, Refusal, Request};

const LARGEST_REQUEST: usize = 256 << 20;
/// How long to stand back when the system has no descriptor for a connection.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

type Response = http::Response<Full<Bytes>>;
type Letter = (Parts, Bytes, oneshot::Sender<Response>);

pub(crate) struct Server {
    listener: TcpListener,
    url: String,
}

impl Server {
    pub(crate) async fn start() -> Result<Self, Failure> {
        let bind = async {
            let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
            io::Result::Ok(Self { url: format!("http://{}", listener.local_addr()?), listener })
        };
        bind.await
            .map_err(|error| Failure::setup(format!("cannot start the model server: {error}")))
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// Has `model` answer requests, one at a time. Dropping the future closes every connection.
    pub(crate) async fn serve(
        &self,
        mut model: impl FnMut(Request) -> Result<Answer, Refusal> + Send,
    ) -> Infallible {
        let (post, mut letters) = mpsc::unbounded_channel::<Letter>();
        let mut connections = JoinSet::new();
        loop {
            tokio::select! {
                accepted = self.listener.accept() => match accepted {
                    Ok((stream, _)) => drop(connections.spawn(connection(stream, post.clone()))),
                    Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
                },
                // A client that has hung up needs no answer.
                Some((head, body, back)) = letters.recv() => drop(back.send(route(&head, &body, &mut model))),
            }
        }
    }
}

async fn connection(stream: TcpStream, post: mpsc::UnboundedSender<Letter>) {
    let service = service_fn(|request: http::Request<Incoming>| {
        let post = post.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = match Limited::new(body, LARGEST_REQUEST).collect().await {
                Ok(body) => body.to_bytes(),
                Err(why) => return Ok(error(StatusCode::BAD_REQUEST, &why.to_string())),
            };
            let (back, answer) = oneshot::channel();
            // If the turn is over, `back` is dropped and the connection fails.
            drop(post.send((head, body, back)));
            answer.await
        }
    });
    // A broken connection is the agent's to report.
    drop(http1::Builder::new().serve_connection(TokioIo::new(stream), service).await);
}

fn route(head: &Parts, body: &[u8], model: &mut Model<'_>) -> Response {
    let answered = match (&head.method, head.uri.path()) {
        (&Method::POST, "/v1/chat/completions") => chat::respond(body, model),
        (method, path) => {
            let message = format!("the scripted model does not serve {method} {path}");
            return error(StatusCode::NOT_FOUND, &message);
        }
    };
    match answered {
        Ok(body) => response(StatusCode::OK, body),
        Err(Refusal(why)) => error(StatusCode::BAD_REQUEST, &why),
    }
}

fn error(status: StatusCode, message: &str) -> Response {
    let error = json!({"error": {"message": message, "type": "invalid_request_error"}});
    response(status, Body::Json(error))
}

fn response(status: StatusCode, body: Body) -> Response {
    let (kind, text) = match body {
        Body::Json(value) => ("application/json", value.to_string()),
        Body::Events(events) => ("text/event-stream", events),
    };
    let mut response = Response::new(text.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    response
}
