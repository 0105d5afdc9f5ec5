//! Connections to hosts other than GitHub's, which are made only where they were allowed.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;

/// A two-way connection.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

/// Opens a connection to a host and port.
pub type Dial = Arc<
    dyn Fn(String, u16) -> Pin<Box<dyn Future<Output = io::Result<Box<dyn Stream>>> + Send>>
        + Send
        + Sync,
>;

/// What the proxy may reach besides the local GitHub, and where the Apps' keys are.
#[derive(Default)]
pub struct Options {
    /// The allowed hosts, each as `host`, `host:port` or `*.suffix`.
    pub allow: Vec<String>,
    /// How to reach them; by TCP when there is none.
    pub dial: Option<Dial>,
    /// Holds a key for each App's name, for several servers to share; with none, the server's own folder does.
    pub key_folder: Option<PathBuf>,
    /// How long a webhook's receiver has to answer; with none, GitHub's ten seconds.
    pub webhook_timeout: Option<Duration>,
}

/// Why there is no connection.
pub(crate) enum Unreachable {
    NotAllowed,
    Failed(io::Error),
}

pub(crate) struct Outside {
    options: Options,
    refused: Mutex<Vec<String>>,
}

impl Outside {
    pub(crate) fn new(options: Options) -> Outside {
        Outside { options, refused: Mutex::default() }
    }

    pub(crate) fn allows_any(&self) -> bool {
        !self.options.allow.is_empty()
    }

    pub(crate) fn allows(&self, host: &str, port: u16) -> bool {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        self.options.allow.iter().any(|rule| allows(rule, &host, port))
    }

    /// The hosts that were asked for and not allowed, each once, in order.
    pub(crate) fn refused(&self) -> Vec<String> {
        self.refused.lock().clone()
    }

    pub(crate) async fn connect(
        &self,
        host: &str,
        port: u16,
    ) -> Result<Box<dyn Stream>, Unreachable> {
        let host = host.trim_end_matches('.').to_ascii_lowercase();
        if !self.allows(&host, port) {
            let mut refused = self.refused.lock();
            if !refused.contains(&host) {
                refused.push(host);
            }
            return Err(Unreachable::NotAllowed);
        }
        let host = unbracketed(&host).to_owned();
        let stream = match &self.options.dial {
            Some(dial) => dial(host, port).await,
            None => TcpStream::connect((host, port))
                .await
                .map(|stream| Box::new(stream) as Box<dyn Stream>),
        };
        stream.map_err(Unreachable::Failed)
    }
}

fn allows(rule: &str, host: &str, port: u16) -> bool {
    let rule = rule.to_ascii_lowercase();
    let pattern = rule.strip_suffix(&format!(":{port}")).unwrap_or(&rule);
    match pattern.strip_prefix("*.") {
        Some(suffix) => host.strip_suffix(suffix).is_some_and(|front| front.ends_with('.')),
        None => unbracketed(pattern) == unbracketed(host),
    }
}

/// URLs put an IPv6 address in brackets; sockets take it bare.
pub(crate) fn unbracketed(host: &str) -> &str {
    host.trim_start_matches('[').trim_end_matches(']')
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn a_rule_covers_its_host_and_port_only() {
        assert!(allows("Example.test", "example.test", 8080));
        assert!(allows("example.test:443", "example.test", 443));
        assert!(!allows("example.test:443", "example.test", 80));
        assert!(!allows("example.test", "a.example.test", 443));
        assert!(allows("[::1]:80", "[::1]", 80));
    }

    #[test]
    fn a_wildcard_covers_subdomains_only() {
        assert!(allows("*.example.test", "a.b.example.test", 443));
        assert!(!allows("*.example.test", "example.test", 443));
        assert!(!allows("*.example.test", "badexample.test", 443));
    }
}
