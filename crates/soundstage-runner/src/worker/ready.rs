//! Telling that a service has started.

use std::path::Path;
use std::time::Duration;

use regex::Regex;
use soundstage_core::failure::Failure;
use soundstage_core::matchers::regex;
use soundstage_core::variables::Variables;
use soundstage_process::Tree;
use soundstage_scenario::Ready;
use tokio::net::TcpStream;

use super::local_http::Url;
use super::log_watch::LogWatch;
use super::pause::Pause;

/// A server that accepts a connection before it can answer may never answer that one.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) enum Probe {
    Http(Url),
    Tcp(u16),
    Log(Regex),
}

impl Probe {
    pub(super) fn new(ready: &Ready, variables: &Variables) -> Result<Self, Failure> {
        Ok(match ready {
            Ready::Http(url) => Self::Http(Url::render(url, variables)?),
            Ready::Tcp(port) => Self::Tcp(port.resolve(variables)?.get()),
            Ready::Log(pattern) => Self::Log(
                regex(&pattern.render(variables)?).map_err(|problem| problem.at(&pattern.at))?,
            ),
        })
    }

    /// The port of this machine that the service has to own.
    pub(super) fn local_port(&self) -> Option<u16> {
        match self {
            Self::Http(url) => url.is_local().then(|| url.port()),
            Self::Tcp(port) => Some(*port),
            Self::Log(_) => None,
        }
    }

    /// Returns when the service is ready. Until then `last_try` says why it is not.
    ///
    /// The first `earlier` bytes of the log are from before this start.
    pub(super) async fn wait(
        &self,
        tree: &Tree,
        log: &Path,
        earlier: usize,
        last_try: &mut String,
    ) {
        match self {
            Self::Http(url) => self.poll(|| url.probe(), tree, last_try).await,
            Self::Tcp(port) => self.poll(|| connect(*port), tree, last_try).await,
            Self::Log(pattern) => {
                *last_try = format!("its output does not match `{pattern}`");
                let mut watch = LogWatch::new(pattern, log, earlier as u64);
                while !watch.catch_up().await {
                    tree.output_grew().await;
                }
            }
        }
    }

    async fn poll<F>(&self, look: impl Fn() -> F, tree: &Tree, last_try: &mut String)
    where
        F: Future<Output = Result<(), String>>,
    {
        let mut pause = Pause::up_to(Duration::from_millis(50));
        *last_try = "it does not answer".to_owned();
        loop {
            match (tokio::time::timeout(PATIENCE, look()).await, self.local_port()) {
                (Ok(Ok(())), Some(port)) if tree.listens_on(port) == Some(false) => {
                    *last_try =
                        format!("port {port} is answered by a process that is not the service's");
                }
                (Ok(Ok(())), _) => return,
                (Ok(Err(reason)), _) => *last_try = reason,
                (Err(_), _) => {}
            }
            // Nothing announces that a port has opened.
            pause.take().await;
        }
    }
}

async fn connect(port: u16) -> Result<(), String> {
    let stream = TcpStream::connect(("localhost", port)).await;
    stream.map(drop).map_err(|_| format!("nothing listens on port {port}"))
}
