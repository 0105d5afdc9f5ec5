//! The service of a control run: it acknowledges every request, and does nothing about it.

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::Arc;
use std::{env, future};

use bytes::Bytes;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde::{Deserialize, Serialize};
use soundstage_core::escape::shell_word;
use soundstage_core::failure::Failure;
use tokio::net::TcpListener;

use super::stage::cannot;
use crate::protocol::UNDERSTUDY;

/// What it prints once it listens.
pub(super) const READY: &str = "an understudy acknowledges every request";

#[derive(Serialize, Deserialize)]
pub(super) struct Cues {
    pub(super) ports: BTreeSet<u16>,
    /// By event. With the real service's own status, a check of that status cannot pass for a check of an effect.
    pub(super) statuses: BTreeMap<String, u16>,
}

impl Cues {
    /// Shell text that starts it.
    pub(super) fn script(&self) -> Result<String, Failure> {
        let program = env::current_exe().map_err(cannot("find this program"))?;
        let cues = serde_json::to_string(self).map_err(cannot("brief an understudy"))?;
        let [program, cues] = [&*program.to_string_lossy(), &cues].map(shell_word);
        Ok(format!("exec {program} {UNDERSTUDY} {cues}"))
    }
}

pub(super) fn play(cues: &str) -> Result<(), Box<dyn Error>> {
    let cues: Arc<Cues> = serde_json::from_str(cues)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        for port in cues.ports.iter().copied() {
            let listen = |address: IpAddr| TcpListener::bind((address, port));
            let v4 = listen(Ipv4Addr::LOCALHOST.into()).await?;
            for listener in [v4].into_iter().chain(listen(Ipv6Addr::LOCALHOST.into()).await.ok()) {
                tokio::spawn(accept(listener, Arc::clone(&cues)));
            }
        }
        println!("{READY}");
        future::pending().await
    })
}

async fn accept(listener: TcpListener, cues: Arc<Cues>) {
    while let Ok((stream, _)) = listener.accept().await {
        let cues = Arc::clone(&cues);
        let service = service_fn(move |request| acknowledge(request, Arc::clone(&cues)));
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn acknowledge(
    request: Request<Incoming>,
    cues: Arc<Cues>,
) -> hyper::Result<Response<Empty<Bytes>>> {
    let (head, mut body) = request.into_parts();
    while body.frame().await.transpose()?.is_some() {}
    let event = head.headers.get("x-github-event").and_then(|event| event.to_str().ok());
    let status = event.and_then(|event| StatusCode::from_u16(*cues.statuses.get(event)?).ok());
    let mut response = Response::default();
    *response.status_mut() = status.unwrap_or_default();
    Ok(response)
}
