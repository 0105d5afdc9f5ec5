//! The legacy SSE transport, towards a server: one stream down, and a POST for each message up.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderMap, Method, StatusCode};
use serde_json::Value;
use url::Url;

use super::connection::Socket;
use super::fault::Fault;
use super::remote::{self, Events, Remote};

/// A server of this kind names its endpoint at once. One of another kind may just stay silent.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug)]
pub(super) struct Legacy {
    remote: Arc<Remote>,
    endpoint: Url,
}

impl Legacy {
    /// `None` if the server does not speak this transport.
    pub(super) async fn open(remote: &Arc<Remote>, socket: &Socket) -> Option<Self> {
        let opening = async {
            let response = remote.send(Method::GET, &remote.url, HeaderMap::new(), Bytes::new());
            let mut events = Events::new(response.await.ok().filter(Events::are_in)?);
            loop {
                let event = events.next().await.ok()??;
                if event.name == "endpoint" {
                    return Some((remote.url.join(event.data.trim()).ok()?, events));
                }
            }
        };
        let (endpoint, mut events) = tokio::time::timeout(PATIENCE, opening).await.ok()??;
        let board = Arc::clone(&socket.board);
        socket.spawn(async move {
            loop {
                match events.messages().await {
                    Ok(Some(all)) => all.into_iter().for_each(|one| board.deliver(one, None)),
                    Ok(None) => return board.close("hung up without answering"),
                    Err(fault) => return board.close(&fault.to_string()),
                }
            }
        });
        Some(Self { remote: Arc::clone(remote), endpoint })
    }

    pub(super) async fn send(&self, message: &Value) -> Result<(), Fault> {
        let body = message.to_string().into();
        let response =
            self.remote.send(Method::POST, &self.endpoint, HeaderMap::new(), body).await?;
        let status = response.status();
        if status.is_success() {
            return Ok(());
        }
        let fault = remote::refused(status, &remote::text_of(response).await.unwrap_or_default());
        Err(if status == StatusCode::NOT_FOUND { Fault::Unsent(fault.to_string()) } else { fault })
    }
}
