//! One session of an agent with one server, whatever transport brings it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::ledger::{Caller, Ledger, OpenCall};
use super::message::{
    self, CANCELLED, DISCOVER, INITIALIZE, INITIALIZED, INTERNAL_ERROR, NO_SUCH_METHOD, Shape,
};
use super::server::Server;
use super::upstream::{Client, Fault, Line, Route};

/// How many messages may wait for an agent to read them.
pub(super) const BACKLOG: usize = 4096;

#[derive(Debug)]
pub(super) struct Session {
    pub server: Arc<Server>,
    ledger: Arc<Ledger>,
    line: Arc<Line>,
    client: Arc<Client>,
    /// Holds what the server says before the agent has opened its stream.
    unheard: Mutex<Option<mpsc::Receiver<Value>>>,
    /// Cancels each open request, by its id as JSON.
    open: Mutex<HashMap<String, CancellationToken>>,
    ended: CancellationToken,
}

impl Session {
    /// It ends at the latest when `tap_ended` fires.
    pub(super) fn new(
        server: &Arc<Server>,
        ledger: &Arc<Ledger>,
        tap_ended: &CancellationToken,
    ) -> Arc<Self> {
        let (stream, unheard) = mpsc::channel(BACKLOG);
        Arc::new(Self {
            server: Arc::clone(server),
            ledger: Arc::clone(ledger),
            line: server.line_for_session(),
            client: Arc::new(Client { capabilities: Mutex::default(), stream: stream.into() }),
            unheard: Mutex::new(Some(unheard)),
            open: Mutex::default(),
            ended: tap_ended.child_token(),
        })
    }

    /// The messages that belong to no request. A second call takes them from the first.
    pub(super) fn listen(&self) -> mpsc::Receiver<Value> {
        self.unheard.lock().take().unwrap_or_else(|| {
            let (stream, heard) = mpsc::channel(BACKLOG);
            *self.client.stream.lock() = stream;
            heard
        })
    }

    /// What feeds [`Self::listen`].
    pub(super) fn stream(&self) -> mpsc::Sender<Value> {
        self.client.stream.lock().clone()
    }

    /// Takes a message from the agent. A request is answered later, on `stream`.
    pub(super) async fn receive(self: &Arc<Self>, message: Value, stream: &mpsc::Sender<Value>) {
        match (message::shape(&message), message::method(&message)) {
            (Some(Shape::Request), _) => self.begin(message, stream.clone()),
            (_, CANCELLED) => {
                let id = message["params"]["requestId"].to_string();
                self.open.lock().get(&id).into_iter().for_each(CancellationToken::cancel);
            }
            (_, INITIALIZED) if self.server.is_program() => self.line.admit(&self.client),
            _ => self.line.send(&message).await,
        }
    }

    pub(super) async fn end(&self) {
        self.ended.cancel();
        if !self.server.is_program() {
            self.line.close().await;
        }
    }

    fn begin(self: &Arc<Self>, request: Value, stream: mpsc::Sender<Value>) {
        let call = (message::method(&request) == "tools/call")
            .then(|| self.ledger.open(Caller::Agent, &self.server.name, &request["params"]));
        let (id, cancel) = (request["id"].to_string(), self.ended.child_token());
        self.open.lock().insert(id.clone(), cancel.clone());
        let session = Arc::clone(self);
        tokio::spawn(async move {
            // Only in the stateless revisions does hanging up cancel a request.
            let stateless = message::stateless_revision(&request).is_some();
            let response = tokio::select! {
                response = session.answer(&request, &stream, call) => Some(response),
                () = cancel.cancelled() => None,
                () = stream.closed(), if stateless => None,
            };
            session.open.lock().remove(&id);
            if let Some(response) = response {
                drop(stream.send(response).await);
            }
        });
    }

    /// Whatever is recorded is recorded before the agent can know of it.
    async fn answer(
        &self,
        request: &Value,
        stream: &mpsc::Sender<Value>,
        call: Option<OpenCall>,
    ) -> Value {
        let method = message::method(request);
        let route = Route { client: Arc::clone(&self.client), stream: stream.clone() };
        let response = self.relay(request, route).await.unwrap_or_else(|fault| {
            // This is the refusal on which a client falls back to `initialize`.
            let code = if method == DISCOVER { NO_SUCH_METHOD } else { INTERNAL_ERROR };
            message::refusal(&request["id"], code, &self.server.that(fault))
        });
        let trouble = message::error_in(&response);
        match method {
            DISCOVER if trouble.is_some() => {}
            INITIALIZE | DISCOVER | "tools/list" => {
                self.server.note_version(&response["result"]);
                let trouble = trouble.map(|why| format!("its `{method}` failed: {why}"));
                self.ledger.contact(&self.server.name, trouble);
            }
            _ => drop(call.map(|call| call.answered(&response))),
        }
        response
    }

    async fn relay(&self, request: &Value, route: Route) -> Result<Value, Fault> {
        let (method, params) = (message::method(request), &request["params"]);
        if method == INITIALIZE {
            self.client.capabilities.lock().clone_from(&params["capabilities"]);
            if !self.server.is_program() {
                self.line.admit(&self.client);
            }
        }
        match (method, self.server.shared_welcome()) {
            (INITIALIZE, Some(mut welcome)) => {
                // Revisions are dates, and a client refuses one that is later than its own.
                let asked = params["protocolVersion"].as_str();
                if asked.is_some() && asked < welcome["protocolVersion"].as_str() {
                    welcome["protocolVersion"] = asked.into();
                }
                Ok(message::answer(&request["id"], welcome))
            }
            (DISCOVER, Some(_)) => Err(Fault::Rejected("is reached by `initialize`".to_owned())),
            _ => self.line.request(request, Some(route)).await,
        }
    }
}
