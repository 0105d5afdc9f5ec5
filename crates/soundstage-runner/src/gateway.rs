//! The way to providers, judges and remote MCP servers: a worker asks, and the parent makes the request.
//!
//! So the caller's proxy and trusted roots apply in both isolation modes, and a provider's key never enters the case.

use std::convert::Infallible;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll};
use std::thread;
use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT_ENCODING, CONNECTION, CONTENT_LENGTH, HOST, TRANSFER_ENCODING};
use http::{HeaderMap, HeaderValue, Request, Response, Uri};
use http_body_util::BodyExt;
use hyper::body::{Frame, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use soundstage_agents::outside::{Outside, Sending, send_over, stand_in};
use tokio::net::{UnixListener, UnixStream};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use ureq::tls::TlsConfig;

const PASSWORD: &str = "x-soundstage-password";
/// Marks an answer whose body says why there is none from the host.
const UNANSWERED: &str = "x-soundstage-unanswered";
/// Its value when the request was certainly not sent, and so may be sent again.
const REFUSED: &str = "refused";
/// A model may think, and an event stream may rest, for minutes. The case's own timeout comes first.
const PATIENCE: Duration = Duration::from_secs(60 * 60);

static TLS: LazyLock<TlsConfig> = LazyLock::new(soundstage_http::tls);

/// A key, and the one origin that may be sent it.
#[derive(Clone)]
pub(crate) struct Key {
    pub(crate) origin: String,
    pub(crate) variable: String,
    pub(crate) value: String,
}

/// The worker's side.
#[derive(Debug)]
pub(crate) struct Gateway {
    pub(crate) socket: PathBuf,
    pub(crate) password: String,
}

impl Outside for Gateway {
    fn send(&self, mut request: Request<Bytes>) -> Sending<'_> {
        Box::pin(async move {
            let password = HeaderValue::from_str(&self.password).map_err(io::Error::other)?;
            request.headers_mut().insert(PASSWORD, password);
            let response = send_over(UnixStream::connect(&self.socket).await?, request).await?;
            let kind = match response.headers().get(UNANSWERED) {
                None => return Ok(response),
                Some(why) if why == REFUSED => io::ErrorKind::ConnectionRefused,
                Some(_) => io::ErrorKind::Other,
            };
            let why = response.into_body().collect().await?.to_bytes();
            Err(io::Error::new(kind, String::from_utf8_lossy(&why)))
        })
    }
}

/// The parent's side. It ends when dropped.
pub(crate) fn serve(socket: &Path, password: &str, key: Option<Key>) -> io::Result<JoinSet<()>> {
    let listener = UnixListener::bind(socket)?;
    let secrets = Arc::new((password.to_owned(), key));
    let mut server = JoinSet::new();
    server.spawn(async move {
        let mut connections = JoinSet::new();
        while let Ok((stream, _)) = listener.accept().await {
            while connections.try_join_next().is_some() {}
            let secrets = Arc::clone(&secrets);
            let service = service_fn(move |request| {
                let secrets = Arc::clone(&secrets);
                async move {
                    let answer = forward(request, &secrets.0, secrets.1.as_ref()).await;
                    Ok::<_, Infallible>(answer.unwrap_or_else(|error| unanswered(&error)))
                }
            });
            connections
                .spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
        }
    });
    Ok(server)
}

async fn forward(
    request: Request<Incoming>,
    password: &str,
    key: Option<&Key>,
) -> io::Result<Response<Chunks>> {
    let (mut head, body) = request.into_parts();
    if head.headers.remove(PASSWORD).is_none_or(|given| given != password) {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let body = body.collect().await.map_err(io::Error::other)?.to_bytes();
    // The worker reads what passes, so it must not be compressed.
    for name in [HOST, CONNECTION, CONTENT_LENGTH, TRANSFER_ENCODING, ACCEPT_ENCODING] {
        head.headers.remove(name);
    }
    if let Some(key) = key.filter(|key| has_origin(&head.uri, &key.origin)) {
        put_in(key, &mut head.headers)?;
    }
    let (answer, answered) = oneshot::channel();
    // A read cannot be called off, and the runtime would wait for a thread of its own.
    thread::Builder::new().spawn(move || fetch(Request::from_parts(head, body), answer))?;
    answered.await.map_err(io::Error::other)?
}

fn has_origin(url: &Uri, origin: &str) -> bool {
    let of = |text: &str| url::Url::parse(text).ok().map(|url| url.origin());
    of(origin).is_some_and(|origin| of(&url.to_string()) == Some(origin))
}

fn put_in(key: &Key, headers: &mut HeaderMap) -> io::Result<()> {
    let made_up = stand_in(&key.variable);
    for value in headers.values_mut() {
        if let Some(text) = value.to_str().ok().filter(|text| text.contains(&made_up)) {
            *value = HeaderValue::from_str(&text.replace(&made_up, &key.value)).map_err(|_| {
                io::Error::other(format!("{} holds a character that no key can", key.variable))
            })?;
        }
    }
    Ok(())
}

/// Hands over the response's head, and then its body piece by piece, for as long as that is wanted.
fn fetch(request: Request<Bytes>, answer: oneshot::Sender<io::Result<Response<Chunks>>>) {
    let (mut head, body) = match call(request) {
        Ok(response) => response.into_parts(),
        Err(error) => return drop(answer.send(Err(error))),
    };
    for name in [CONNECTION.as_str(), TRANSFER_ENCODING.as_str(), UNANSWERED] {
        head.headers.remove(name);
    }
    head.version = http::Version::HTTP_11;
    let (chunks, receiver) = mpsc::channel(8);
    drop(answer.send(Ok(Response::from_parts(head, Chunks(receiver)))));
    let (mut reader, mut buffer) = (body.into_reader(), vec![0; 16 << 10]);
    loop {
        let chunk = match reader.read(&mut buffer) {
            Ok(0) => return,
            Ok(count) => Bytes::copy_from_slice(&buffer[..count]),
            Err(error) => return drop(chunks.blocking_send(Err(error))),
        };
        if chunks.blocking_send(Ok(chunk)).is_err() {
            return;
        }
    }
}

fn call(request: Request<Bytes>) -> io::Result<Response<ureq::Body>> {
    let (head, body) = request.into_parts();
    let proxy = match is_loopback(&head.uri) {
        true => None,
        false => soundstage_http::proxy(&head.uri).map_err(|it| io::Error::other(it.title))?,
    };
    let agent = soundstage_http::agent(proxy, &TLS);
    fn run(
        agent: &ureq::Agent,
        request: Request<impl ureq::AsSendBody>,
    ) -> io::Result<Response<ureq::Body>> {
        let patient = agent.configure_request(request).timeout_per_read(Some(PATIENCE));
        agent.run(patient.timeout_global(None).build()).map_err(ureq::Error::into_io)
    }
    if body.is_empty() && head.method != http::Method::POST {
        run(&agent, Request::from_parts(head, ()))
    } else {
        run(&agent, Request::from_parts(head, &body[..]))
    }
}

/// Whether the URL names this machine.
pub(crate) fn is_loopback(url: &Uri) -> bool {
    let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost"
        || host.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback() || ip.is_unspecified())
}

fn unanswered(error: &io::Error) -> Response<Chunks> {
    let (chunks, receiver) = mpsc::channel(1);
    drop(chunks.try_send(Ok(error.to_string().into())));
    let mut response = Response::new(Chunks(receiver));
    *response.status_mut() = http::StatusCode::BAD_GATEWAY;
    let why = if error.kind() == io::ErrorKind::ConnectionRefused { REFUSED } else { "failed" };
    response.headers_mut().insert(UNANSWERED, HeaderValue::from_static(why));
    response
}

/// A body that another thread is reading.
struct Chunks(mpsc::Receiver<io::Result<Bytes>>);

impl hyper::body::Body for Chunks {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        self.0.poll_recv(context).map(|chunk| chunk.map(|chunk| chunk.map(Frame::data)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_for_one_scheme_host_and_port() {
        let is_for = |url: &str| has_origin(&url.parse().unwrap(), "https://api.example.test");
        assert!(is_for("https://API.example.test:443/v1/messages"));
        for other in [
            "http://api.example.test/",
            "https://api.example.test:8443/",
            "https://api.example.test.other.test/",
        ] {
            assert!(!is_for(other), "{other}");
        }
    }
}
