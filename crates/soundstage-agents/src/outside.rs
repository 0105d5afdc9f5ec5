//! Requests that leave this process: to a model's provider, a judge or an MCP server.

use std::fmt::Debug;
use std::io;
use std::pin::Pin;

use bytes::Bytes;
use http::header::HOST;
use http::{HeaderValue, Request, Response, Uri};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full};
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

/// A response's body, as it arrives.
pub type Body = BoxBody<Bytes, io::Error>;

/// A response that is on its way.
pub type Sending<'a> = Pin<Box<dyn Future<Output = io::Result<Response<Body>>> + Send + 'a>>;

/// A way to other hosts.
pub trait Outside: Send + Sync + Debug {
    /// Sends a request that has an absolute URL. Any status is an answer.
    fn send(&self, request: Request<Bytes>) -> Sending<'_>;
}

/// Plain HTTP from this process, which is how a case's own services are reached.
#[derive(Debug, Clone, Copy)]
pub struct Loopback;

impl Outside for Loopback {
    fn send(&self, mut request: Request<Bytes>) -> Sending<'_> {
        Box::pin(async move {
            let url = request.uri().clone();
            let authority = url.authority().filter(|_| url.scheme_str() == Some("http"));
            let authority = authority
                .ok_or_else(|| io::Error::other(format!("`{url}` is not an http:// URL")))?;
            let host = authority.host().trim_matches(['[', ']']);
            let stream = TcpStream::connect((host, authority.port_u16().unwrap_or(80))).await?;
            stream.set_nodelay(true)?;
            let name = HeaderValue::from_str(authority.as_str()).map_err(io::Error::other)?;
            request.headers_mut().insert(HOST, name);
            *request.uri_mut() = url.path_and_query().cloned().map(Uri::from).unwrap_or_default();
            send_over(stream, request).await
        })
    }
}

/// Sends one request, as it is, on a connection of its own. Dropping the body closes that.
pub async fn send_over(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    request: Request<Bytes>,
) -> io::Result<Response<Body>> {
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream))
        .await
        .map_err(io::Error::other)?;
    tokio::spawn(connection);
    let response = sender.send_request(request.map(Full::new)).await.map_err(io::Error::other)?;
    Ok(response.map(|body| body.map_err(io::Error::other).boxed()))
}

/// The made-up key that a case holds in place of the caller's `variable`.
///
/// The parent process puts the real one in its place, in the headers of requests to the provider that it is for.
pub fn stand_in(variable: &str) -> String {
    format!("soundstage-stand-in-for-{variable}-key")
}
