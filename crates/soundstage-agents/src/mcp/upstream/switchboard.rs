//! Takes each message from one connection to whoever it is for.

use std::collections::{BTreeMap, HashSet};
use std::mem;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::audience::{Audience, Route};
use super::fault::Fault;
use crate::mcp::message::{self, Shape};

const TOKEN_IN_REQUEST: &str = "/params/_meta/progressToken";
const SUBSCRIPTION: &str = "_meta/io.modelcontextprotocol~1subscriptionId";

pub(super) type Answer = Result<Value, Fault>;

/// Several clients may share a connection, so it numbers their requests itself.
#[derive(Debug)]
pub(super) struct Switchboard {
    audience: Arc<Audience>,
    /// For what the tap says to the server by itself.
    asides: mpsc::UnboundedSender<Value>,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    last: u64,
    waiting: BTreeMap<u64, Waiting>,
    /// The ids, as JSON, of the server's requests that are with an agent.
    asked: HashSet<String>,
    closed: Option<String>,
}

#[derive(Debug)]
struct Waiting {
    /// The id that its sender gave it.
    id: Value,
    token: Option<ProgressToken>,
    route: Option<Route>,
    answer: oneshot::Sender<Answer>,
}

/// The two differ only where two clients chose the same.
#[derive(Debug)]
struct ProgressToken {
    given: Value,
    sent: Value,
}

impl Switchboard {
    pub(super) fn new(audience: Arc<Audience>, asides: mpsc::UnboundedSender<Value>) -> Self {
        Self { audience, asides, state: Mutex::default() }
    }

    /// Gives a request its number, and waits for the response to that.
    pub(super) fn enrol(
        &self,
        request: &mut Value,
        route: Option<Route>,
    ) -> Result<(u64, oneshot::Receiver<Answer>), Fault> {
        let mut state = self.state.lock();
        if let Some(why) = &state.closed {
            return Err(Fault::Unsent(why.clone()));
        }
        state.last += 1;
        let number = state.last;
        let id = mem::replace(&mut request["id"], number.into());
        let token = request.pointer_mut(TOKEN_IN_REQUEST).map(|token| {
            let given = token.clone();
            if state.with_token(&given).is_some() {
                *token = format!("soundstage-{number}").into();
            }
            ProgressToken { given, sent: token.clone() }
        });
        let (answer, answered) = oneshot::channel();
        state.waiting.insert(number, Waiting { id, token, route, answer });
        Ok((number, answered))
    }

    pub(super) fn is_waiting(&self, number: u64) -> bool {
        self.state.lock().waiting.contains_key(&number)
    }

    /// Stops waiting, and says whether the request was still unanswered.
    pub(super) fn withdraw(&self, number: u64) -> bool {
        self.state.lock().waiting.remove(&number).is_some()
    }

    /// Whether this connection asked for an agent's response. One from before a restart did not.
    pub(super) fn claim(&self, response: &Value) -> bool {
        self.state.lock().asked.remove(&response["id"].to_string())
    }

    /// Sends the server a message without waiting.
    pub(super) fn aside(&self, message: Value) {
        // The receiver goes only with the connection.
        drop(self.asides.send(message));
    }

    /// Fails every request that waits.
    pub(super) fn fail_all(&self, why: &str) {
        for waiting in mem::take(&mut self.state.lock().waiting).into_values() {
            drop(waiting.answer.send(Err(Fault::Lost(why.to_owned()))));
        }
    }

    /// Fails every request, now and later. The first reason holds.
    pub(super) fn close(&self, why: &str) {
        let why = self.state.lock().closed.get_or_insert_with(|| why.to_owned()).clone();
        self.fail_all(&why);
    }

    /// `about` is the request on whose stream the message came, where a transport can tell.
    pub(super) fn deliver(&self, message: Value, about: Option<u64>) {
        match message::shape(&message) {
            Some(Shape::Response) => self.respond(message, about),
            Some(Shape::Request) => self.ask(message, about),
            Some(Shape::Notification) => self.tell(message, about),
            None => {}
        }
    }

    fn respond(&self, mut response: Value, about: Option<u64>) {
        // A server that could not read a request does not know its id.
        let number = response["id"].as_u64().or(about);
        let Some(waiting) = number.and_then(|number| self.state.lock().waiting.remove(&number))
        else {
            return;
        };
        if let Some(subscription) = response.pointer_mut(&format!("/result/{SUBSCRIPTION}")) {
            subscription.clone_from(&waiting.id);
        }
        response["id"] = waiting.id;
        drop(waiting.answer.send(Ok(response)));
    }

    /// Where the transport does not tell, the newest open request is taken for the cause.
    fn ask(&self, request: Value, about: Option<u64>) {
        let mut state = self.state.lock();
        let cause = about.and_then(|number| state.waiting.get(&number));
        let routes: Vec<Route> = match cause.or_else(|| state.waiting.values().next_back()) {
            Some(waiting) => waiting.route.iter().cloned().collect(),
            None => self.standing_routes(),
        };
        let taken = routes.iter().any(|route| {
            route.client.can_answer(&request) && route.stream.try_send(request.clone()).is_ok()
        });
        if taken {
            state.asked.insert(request["id"].to_string());
        } else {
            self.aside(self.audience.stand_in(&request));
        }
    }

    /// A client that has stopped reading loses notifications, rather than holding up the others.
    fn tell(&self, mut notification: Value, about: Option<u64>) {
        let state = self.state.lock();
        let cause = state.named_by(&mut notification).or_else(|| state.waiting.get(&about?));
        if let Some(waiting) = cause {
            waiting
                .route
                .iter()
                .for_each(|route| drop(route.stream.try_send(notification.clone())));
            return;
        }
        for standing in self.standing_routes() {
            // On a request's own stream it keeps its place before the response.
            let mut open =
                state.waiting.values().rev().filter_map(|waiting| waiting.route.as_ref());
            let open = open.find(|route| {
                Arc::ptr_eq(&route.client, &standing.client) && !route.stream.is_closed()
            });
            drop(open.unwrap_or(&standing).stream.try_send(notification.clone()));
        }
    }

    fn standing_routes(&self) -> Vec<Route> {
        let route = |client: Arc<super::Client>| {
            let stream = client.stream.lock().clone();
            Route { client, stream }
        };
        self.audience.clients().into_iter().map(route).collect()
    }
}

impl State {
    fn with_token(&self, sent: &Value) -> Option<(&Waiting, &ProgressToken)> {
        self.waiting.values().find_map(|waiting| {
            Some((waiting, waiting.token.as_ref().filter(|token| token.sent == *sent)?))
        })
    }

    /// The request that a notification names, which it is made to name as its sender did.
    fn named_by(&self, notification: &mut Value) -> Option<&Waiting> {
        if let Some(sent) = notification.pointer_mut("/params/progressToken") {
            let (waiting, token) = self.with_token(sent)?;
            sent.clone_from(&token.given);
            return Some(waiting);
        }
        let subscription = notification.pointer_mut(&format!("/params/{SUBSCRIPTION}"))?;
        let waiting = self.waiting.get(&subscription.as_u64()?)?;
        subscription.clone_from(&waiting.id);
        Some(waiting)
    }
}
