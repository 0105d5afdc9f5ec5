//! An HTTP server that keeps what it is sent.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio::sync::RwLock;

/// Answers 500 at `/broken`, and 200 anywhere else.
pub(super) struct Receiver {
    pub(super) address: SocketAddr,
    /// No request is answered while this is locked for writing.
    pub(super) gate: Arc<RwLock<()>>,
    inbox: Arc<Mutex<Vec<Received>>>,
    _runtime: Runtime,
}

pub(super) struct Received(pub(super) Request<Bytes>);

impl Receiver {
    pub(super) fn start() -> Receiver {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_io()
            .build()
            .unwrap();
        let (inbox, gate) = (Arc::default(), Arc::default());
        runtime.spawn(serve(listener, Arc::clone(&inbox), Arc::clone(&gate)));
        Receiver { address, gate, inbox, _runtime: runtime }
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// What has arrived since the last call, oldest first.
    pub(super) fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.inbox.lock())
    }
}

async fn serve(listener: TcpListener, inbox: Arc<Mutex<Vec<Received>>>, gate: Arc<RwLock<()>>) {
    let listener = tokio::net::TcpListener::from_std(listener).unwrap();
    while let Ok((stream, _)) = listener.accept().await {
        let (inbox, gate) = (Arc::clone(&inbox), Arc::clone(&gate));
        let answer = service_fn(move |request: Request<Incoming>| {
            let (inbox, gate) = (Arc::clone(&inbox), Arc::clone(&gate));
            async move {
                let (head, body) = request.into_parts();
                let (status, text) =
                    if head.uri.path() == "/broken" { (500, "Oops") } else { (200, "Thanks") };
                let body = body.collect().await.unwrap().to_bytes();
                inbox.lock().push(Received(Request::from_parts(head, body)));
                drop(gate.read().await);
                Response::builder().status(status).body(Full::new(Bytes::from(text)))
            }
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), answer));
    }
}

impl Received {
    /// Empty when there is no such header.
    pub(super) fn header(&self, name: &str) -> &str {
        self.0.headers().get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub(super) fn payload(&self) -> Value {
        if self.header("content-type") == "application/json" {
            return serde_json::from_slice(self.0.body()).unwrap();
        }
        let mut fields = form_urlencoded::parse(self.0.body());
        serde_json::from_str(&fields.find(|(name, _)| name == "payload").unwrap().1).unwrap()
    }

    /// Such as `push` or `issues.opened`.
    pub(super) fn name(&self) -> String {
        let event = self.header("x-github-event");
        self.payload()["action"].as_str().map_or(event.into(), |it| format!("{event}.{it}"))
    }
}
