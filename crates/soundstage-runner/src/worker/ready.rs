//! Telling that a service has started.

use std::fs;
use std::net::IpAddr;
use std::path::Path;
use std::time::Duration;

use bytes::Bytes;
use http::{Request, Uri, header};
use http_body_util::Empty;
use hyper_util::rt::TokioIo;
use regex::Regex;
use soundstage_core::failure::Failure;
use soundstage_core::matchers::regex;
use soundstage_core::variables::Variables;
use soundstage_process::Tree;
use soundstage_scenario::Ready;
use tokio::net::TcpStream;

const LONGEST_PAUSE: Duration = Duration::from_millis(100);
/// A server that accepts a connection before it can answer may never answer that one.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Probe {
    /// The port accepts a connection and, given a URL, answers it with 2xx.
    Port {
        host: String,
        port: u16,
        url: Option<Uri>,
    },
    Log(Regex),
}

impl Probe {
    pub(super) fn new(ready: &Ready, variables: &Variables) -> Result<Self, Failure> {
        Ok(match ready {
            Ready::Tcp(port) => Self::Port {
                host: "localhost".to_owned(),
                port: port.resolve(variables)?.get(),
                url: None,
            },
            Ready::Log(pattern) => Self::Log(
                regex(&pattern.render(variables)?).map_err(|problem| problem.at(&pattern.at))?,
            ),
            Ready::Http(url) => {
                let text = url.render(variables)?;
                let parsed =
                    text.parse::<Uri>().ok().filter(|parsed| parsed.scheme_str() == Some("http"));
                let parsed = parsed.ok_or_else(|| {
                    Failure::setup(format!("`{text}` is not an http:// URL")).at(&url.at)
                })?;
                let host = parsed.host().unwrap_or_default().trim_matches(['[', ']']).to_owned();
                Self::Port { host, port: parsed.port_u16().unwrap_or(80), url: Some(parsed) }
            }
        })
    }

    /// The port of this machine that the service has to own.
    pub(super) fn local_port(&self) -> Option<u16> {
        let is_local = |host: &str| {
            host == "localhost"
                || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified())
        };
        match self {
            Self::Port { host, port, .. } if is_local(host) => Some(*port),
            _ => None,
        }
    }

    /// Returns when the service is ready. Until then `last_try` says why it is not.
    pub(super) async fn wait(&self, tree: &Tree, log: &Path, last_try: &mut String) {
        match self {
            Self::Log(pattern) => {
                *last_try = format!("its output does not match `{pattern}`");
                while !pattern
                    .is_match(&String::from_utf8_lossy(&fs::read(log).unwrap_or_default()))
                {
                    tree.output_grew().await;
                }
            }
            // Nothing announces that a port has opened, so this asks again and again.
            Self::Port { host, port, url } => {
                *last_try = format!("port {port} does not answer");
                let mut pause = Duration::from_millis(2);
                loop {
                    match tokio::time::timeout(PATIENCE, knock(host, *port, url.as_ref())).await {
                        Ok(Ok(()))
                            if self.local_port().and_then(|port| tree.listens_on(port))
                                != Some(false) =>
                        {
                            return;
                        }
                        Ok(Ok(())) => {
                            *last_try = format!(
                                "port {port} is answered by a process that is not the service's"
                            )
                        }
                        Ok(Err(reason)) => *last_try = reason,
                        Err(_) => {}
                    }
                    tokio::time::sleep(pause).await;
                    pause = (pause * 3 / 2).min(LONGEST_PAUSE);
                }
            }
        }
    }
}

async fn knock(host: &str, port: u16, url: Option<&Uri>) -> Result<(), String> {
    let stream = TcpStream::connect((host, port))
        .await
        .map_err(|_| format!("nothing listens on port {port}"))?;
    let Some(url) = url else {
        return Ok(());
    };
    let unanswered = |error: hyper::Error| format!("{url} does not answer: {error}");
    let request = Request::get(url.path_and_query().map_or("/", |path| path.as_str()))
        .header(header::HOST, url.authority().map_or(host, |authority| authority.as_str()))
        .header(header::CONNECTION, "close")
        .body(Empty::<Bytes>::new())
        .map_err(|error| error.to_string())?;
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(TokioIo::new(stream)).await.map_err(unanswered)?;
    tokio::spawn(connection);
    let status = sender.send_request(request).await.map_err(unanswered)?.status();
    if status.is_success() { Ok(()) } else { Err(format!("{url} answers {status}")) }
}
