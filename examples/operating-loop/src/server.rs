//! A plain HTTP server, for use behind whatever ends TLS.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;

use crate::error::{Result, cannot};

/// GitHub sends no larger payload.
const LARGEST_BODY: usize = 25 << 20;

/// Answers requests until the process ends. Returns only if it cannot listen.
pub async fn serve(
    address: SocketAddr,
    answer: impl Fn(Request<Bytes>) -> Response<Bytes> + Clone + Send + Sync + 'static,
) -> Result<()> {
    let listener =
        TcpListener::bind(address).await.map_err(cannot(format!("listen on {address}")))?;
    eprintln!("listening on {address}");
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                eprintln!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let answer = answer.clone();
        let service = service_fn(move |request: Request<Incoming>| {
            let answer = answer.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = Limited::new(body, LARGEST_BODY).collect().await;
                body.map(|body| answer(Request::from_parts(head, body.to_bytes())).map(Full::new))
            }
        });
        tokio::spawn(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .serve_connection(TokioIo::new(stream), service),
        );
    }
}
