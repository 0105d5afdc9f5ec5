//! Posts one delivery, on a connection of its own.

use std::collections::BTreeMap;
use std::error::Error;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use http::header::{CONNECTION, HOST};
use http::{Request, Uri};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;

use super::{Attempt, Origin};
use crate::net::outside::{Outside, Stream, Unreachable, unbracketed};

/// How much of an answer's body is kept, in bytes.
const KEPT: usize = 4096;

/// GitHub sends no payload that is larger, in bytes.
const MAX_PAYLOAD: usize = 25 << 20;

/// A receiver's answer.
pub(crate) struct Response {
    pub(crate) status: u16,
    pub(crate) headers: BTreeMap<String, String>,
    /// Its start.
    pub(crate) body: String,
}

/// Why there is no answer.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the payload could not be made: {0}")]
    Unrendered(String),
    #[error("the payload is over GitHub's limit of 25 MB")]
    TooLarge,
    #[error("the URL is not valid")]
    BadUrl,
    #[error("webhooks are sent over plain HTTP only, and the URL is not http://")]
    NotPlain,
    #[error("{0} is neither loopback nor an allowed host")]
    NotAllowed(String),
    #[error("failed to connect: {0}")]
    Connect(io::Error),
    #[error("the exchange failed: {0}")]
    Exchange(String),
    #[error("timed out: no answer within {0:?}")]
    TimedOut(Duration),
    #[error("the world was reset before it was sent")]
    Reset,
    #[error("the local GitHub is not serving")]
    NotServing,
}

impl Failure {
    fn exchange(error: impl Error) -> Failure {
        let cause = error.source().map(|cause| format!(": {cause}")).unwrap_or_default();
        Failure::Exchange(format!("{error}{cause}"))
    }
}

/// Webhooks whose URLs share a host and a port share a receiver.
pub(super) fn receiver_of(url: &str) -> String {
    url.split(['/', '?', '#']).nth(2).unwrap_or_default().to_ascii_lowercase()
}

pub(super) async fn send(outside: &Outside, attempt: &Attempt) -> Result<Response, Failure> {
    if let Origin::Unrendered(why) = &attempt.message.origin {
        return Err(Failure::Unrendered(why.clone()));
    }
    if attempt.message.payload.len() > MAX_PAYLOAD {
        return Err(Failure::TooLarge);
    }
    let url: Uri = attempt.to.url.parse().map_err(|_| Failure::BadUrl)?;
    if url.scheme_str() != Some("http") {
        return Err(Failure::NotPlain);
    }
    let (host, authority) = url.host().zip(url.authority()).ok_or(Failure::BadUrl)?;
    let authority = authority.as_str().rsplit('@').next().unwrap_or(host);
    let port = if authority == host { 80 } else { url.port_u16().ok_or(Failure::BadUrl)? };
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    let request = Request::post(format!("{}{query}", url.path()))
        .header(HOST, authority)
        .header(CONNECTION, "close");
    let request = attempt.headers.iter().fold(request, |it, (name, text)| it.header(*name, text));
    let request = request.body(Full::new(attempt.message.body())).map_err(Failure::exchange)?;

    let stream = TokioIo::new(connect(outside, host, port).await?);
    let (mut sender, connection) = hyper::client::conn::http1::Builder::new()
        .title_case_headers(true)
        .handshake(stream)
        .await
        .map_err(Failure::exchange)?;
    // The connection is driven here and not by a task, so that a timeout closes it.
    let driven = async {
        let _ = connection.await;
        std::future::pending().await
    };
    tokio::select! {
        response = async { read(sender.send_request(request).await?).await } => {
            response.map_err(Failure::exchange)
        }
        never = driven => never,
    }
}

async fn connect(outside: &Outside, host: &str, port: u16) -> Result<Box<dyn Stream>, Failure> {
    let loopback: Vec<IpAddr> = if host.eq_ignore_ascii_case("localhost") {
        vec![Ipv6Addr::LOCALHOST.into(), Ipv4Addr::LOCALHOST.into()]
    } else {
        unbracketed(host).parse().into_iter().filter(IpAddr::is_loopback).collect()
    };
    if loopback.is_empty() {
        return outside.connect(host, port).await.map_err(|why| match why {
            Unreachable::NotAllowed => Failure::NotAllowed(host.to_owned()),
            Unreachable::Failed(error) => Failure::Connect(error),
        });
    }
    let addresses: Vec<_> = loopback.into_iter().map(|ip| SocketAddr::new(ip, port)).collect();
    let stream = TcpStream::connect(&*addresses).await.map_err(Failure::Connect)?;
    stream.set_nodelay(true).map_err(Failure::Connect)?;
    Ok(Box::new(stream))
}

async fn read(response: http::Response<Incoming>) -> hyper::Result<Response> {
    let (head, mut body) = response.into_parts();
    let mut start = Vec::new();
    // The status is the answer, even if the body breaks off.
    while let Some(Ok(frame)) = body.frame().await {
        start.extend(frame.data_ref().into_iter().flatten().take(KEPT - start.len()));
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let headers = head.headers.iter().map(|(name, it)| (name.to_string(), text(it.as_bytes())));
    Ok(Response { status: head.status.as_u16(), headers: headers.collect(), body: text(&start) })
}
