//! The agents' sessions that hear what a server says unasked.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::mcp::message::{self, NO_SUCH_METHOD};

/// One session of an agent, as a server's messages see it.
#[derive(Debug)]
pub(in crate::mcp) struct Client {
    /// As its `initialize` declared them.
    pub capabilities: Mutex<Value>,
    /// For messages that belong to none of its requests.
    pub stream: Mutex<mpsc::Sender<Value>>,
}

/// Where the messages go that belong to one request.
#[derive(Debug, Clone)]
pub(in crate::mcp) struct Route {
    pub client: Arc<Client>,
    pub stream: mpsc::Sender<Value>,
}

#[derive(Debug)]
pub(super) struct Audience {
    clients: Mutex<Vec<Weak<Client>>>,
    /// The working folder, as a `file:` URL.
    root: String,
}

impl Client {
    /// Whether it has declared what a server's request needs.
    pub(super) fn can_answer(&self, request: &Value) -> bool {
        match message::method(request).split_once('/') {
            Some((need @ ("roots" | "sampling" | "elicitation"), _)) => {
                self.capabilities.lock().get(need).is_some()
            }
            _ => true,
        }
    }
}

impl Route {
    /// The way to a client for what belongs to none of its requests.
    pub(super) fn standing(client: Arc<Client>) -> Self {
        let stream = client.stream.lock().clone();
        Self { client, stream }
    }
}

impl Audience {
    pub(super) fn new(root: &str) -> Self {
        Self { clients: Mutex::default(), root: root.to_owned() }
    }

    pub(super) fn admit(&self, client: &Arc<Client>) {
        let mut clients = self.clients.lock();
        clients.retain(|client| client.strong_count() > 0);
        clients.push(Arc::downgrade(client));
    }

    /// The newest first.
    pub(super) fn clients(&self) -> Vec<Arc<Client>> {
        self.clients.lock().iter().rev().filter_map(Weak::upgrade).collect()
    }

    /// The response to a server's request that no agent can take.
    pub(super) fn stand_in(&self, request: &Value) -> Value {
        let id = &request["id"];
        match message::method(request) {
            "ping" => message::answer(id, json!({})),
            "roots/list" => message::answer(id, json!({"roots": [{"uri": self.root}]})),
            method => message::refusal(
                id,
                NO_SUCH_METHOD,
                &format!("the client does not support {method}"),
            ),
        }
    }
}
