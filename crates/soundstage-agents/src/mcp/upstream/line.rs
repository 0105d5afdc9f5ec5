//! A conversation with a server that outlasts its connections, and so the server's restarts.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::audience::{Audience, Client, Route};
use super::connection::{Connection, Opening, Transport};
use super::fault::Fault;
use super::legacy::Legacy;
use super::remote::Remote;
use super::streamable::Streamable;
use super::switchboard::Answer;
use crate::mcp::message::{self, INITIALIZE, INITIALIZED};

#[derive(Debug)]
pub(in crate::mcp) struct Line {
    /// `None` for a program, whose every start plugs a connection in.
    remote: Option<Arc<Remote>>,
    audience: Arc<Audience>,
    current: tokio::sync::Mutex<Option<Arc<Connection>>>,
    /// The `initialize` that the server accepted.
    greeting: Mutex<Option<Value>>,
    /// Subscriptions and the log level, which a restarted server must be told again.
    standing: Mutex<Vec<Value>>,
}

impl Line {
    /// `root` is the working folder as a URL, for a server that asks when no agent can answer.
    pub(in crate::mcp) fn new(remote: Option<Arc<Remote>>, root: &str) -> Self {
        Self {
            remote,
            audience: Arc::new(Audience::new(root)),
            current: tokio::sync::Mutex::default(),
            greeting: Mutex::default(),
            standing: Mutex::default(),
        }
    }

    /// Lets a client hear what the server says unasked.
    pub(in crate::mcp) fn admit(&self, client: &Arc<Client>) {
        self.audience.admit(client);
    }

    pub(super) fn audience(&self) -> &Arc<Audience> {
        &self.audience
    }

    pub(super) async fn plug_in(&self, connection: Arc<Connection>) {
        *self.current.lock().await = Some(connection);
    }

    /// Sends a request, and sends it once more on a new connection only if it cannot have landed.
    pub(in crate::mcp) async fn request(&self, request: &Value, route: Option<Route>) -> Answer {
        if let Some(remote) =
            self.remote.as_ref().filter(|_| message::method(request) == INITIALIZE)
        {
            let (connection, response) = self.greet(remote, request).await?;
            if message::error_in(&response).is_none() {
                *self.greeting.lock() = Some(request.clone());
                self.plug_in(connection).await;
            }
            return Ok(response);
        }
        let connection = self.connection(None).await?;
        let response = match connection.request(request.clone(), route.clone()).await {
            Err(Fault::Unsent(_)) if self.remote.is_some() => {
                self.connection(Some(&connection)).await?.request(request.clone(), route).await
            }
            answer => answer,
        }?;
        if message::error_in(&response).is_none() {
            self.remember(request);
        }
        Ok(response)
    }

    /// Sends a notification or a response. Neither means anything to a server that has restarted.
    pub(in crate::mcp) async fn send(&self, message: &Value) {
        let current = self.current.lock().await.clone();
        if let Some(connection) = current {
            drop(connection.send(message).await);
        }
    }

    /// Completes a handshake that the tap began by itself.
    pub(in crate::mcp) async fn confirm(&self) -> Result<(), Fault> {
        self.resume(&*self.connection(None).await?).await
    }

    pub(in crate::mcp) async fn close(&self) {
        let current = self.current.lock().await.take();
        if let Some(connection) = current {
            connection.close().await;
        }
    }

    /// The current connection, or a new one if that is `stale`.
    async fn connection(&self, stale: Option<&Arc<Connection>>) -> Result<Arc<Connection>, Fault> {
        let mut current = self.current.lock().await;
        let usable = |current: &&Arc<Connection>| stale.is_none_or(|it| !Arc::ptr_eq(it, current));
        if let Some(connection) = current.as_ref().filter(usable) {
            return Ok(Arc::clone(connection));
        }
        let remote = self.remote.as_ref().ok_or_else(|| Fault::Unsent("was stopped".to_owned()))?;
        let greeting = self.greeting.lock().clone();
        let connection = match greeting {
            None => self.streamable(remote),
            Some(greeting) => {
                let (connection, response) = self.greet(remote, &greeting).await?;
                if let Some(why) = message::error_in(&response) {
                    return Err(Fault::Rejected(format!("refused a new handshake: {why}")));
                }
                self.resume(&connection).await?;
                connection
            }
        };
        Ok(Arc::clone(current.insert(connection)))
    }

    /// Tries streamable HTTP and then legacy SSE, as the specification tells a client to.
    async fn greet(
        &self,
        remote: &Arc<Remote>,
        greeting: &Value,
    ) -> Result<(Arc<Connection>, Value), Fault> {
        let connection = self.streamable(remote);
        let rejected = match connection.request(greeting.clone(), None).await {
            Err(rejected @ Fault::Rejected(_)) => rejected,
            answer => return Ok((connection, answer?)),
        };
        let opening = Opening::new(&self.audience);
        let legacy = Legacy::open(remote, &opening.socket).await.ok_or(rejected)?;
        let connection = opening.over(Transport::Legacy(legacy));
        let response = connection.request(greeting.clone(), None).await?;
        Ok((connection, response))
    }

    fn streamable(&self, remote: &Arc<Remote>) -> Arc<Connection> {
        let opening = Opening::new(&self.audience);
        let streamable = Streamable::new(Arc::clone(remote), opening.socket.clone());
        opening.over(Transport::Streamable(streamable))
    }

    async fn resume(&self, connection: &Connection) -> Result<(), Fault> {
        connection.send(&message::notification(INITIALIZED, json!({}))).await?;
        let standing = self.standing.lock().clone();
        for request in standing {
            connection.request(request, None).await?;
        }
        Ok(())
    }

    fn remember(&self, request: &Value) {
        let method = message::method(request);
        if !matches!(method, "logging/setLevel" | "resources/subscribe" | "resources/unsubscribe") {
            return;
        }
        // The log level is the one that has no `uri`.
        let mut standing = self.standing.lock();
        standing.retain(|earlier| earlier["params"]["uri"] != request["params"]["uri"]);
        if method != "resources/unsubscribe" {
            standing.push(request.clone());
        }
    }
}
