//! Takes each message from one connection to whoever it is for.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::audience::{Audience, Client, Route};
use super::fault::Fault;
use crate::mcp::message::{self, Shape};

const TOKEN_IN_REQUEST: &str = "/params/_meta/progressToken";
const SUBSCRIPTION: &str = "_meta/io.modelcontextprotocol~1subscriptionId";

pub(super) type Answer = Result<Value, Fault>;

/// Several clients may share a connection, so it numbers their requests and progress tokens itself.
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
    /// The progress tokens that requests came with. A task's progress outlasts its response.
    tokens: HashMap<u64, (Value, Weak<Client>)>,
    /// The ids, as JSON, of the server's requests that are with an agent.
    asked: HashSet<String>,
    closed: Option<String>,
}

#[derive(Debug)]
struct Waiting {
    /// The id that its sender gave it.
    id: Value,
    route: Option<Route>,
    answer: oneshot::Sender<Answer>,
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
        if let Some((token, route)) = request.pointer_mut(TOKEN_IN_REQUEST).zip(route.as_ref()) {
            let given = mem::replace(token, number.into());
            state.tokens.insert(number, (given, Arc::downgrade(&route.client)));
        }
        let (answer, answered) = oneshot::channel();
        state.waiting.insert(number, Waiting { id, route, answer });
        Ok((number, answered))
    }

    pub(super) fn is_waiting(&self, number: u64) -> bool {
        self.state.lock().waiting.contains_key(&number)
    }

    /// Stops waiting, and says whether the request was still unanswered.
    pub(super) fn withdraw(&self, number: u64) -> bool {
        let mut state = self.state.lock();
        let unanswered = state.waiting.remove(&number).is_some();
        if unanswered {
            state.tokens.remove(&number);
        }
        unanswered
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
            None => self.audience.clients().into_iter().map(Route::standing).collect(),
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
        let subscription = format!("/params/{SUBSCRIPTION}");
        let routes = if let Some(token) = notification.pointer_mut("/params/progressToken") {
            Vec::from_iter(state.follower_of(token))
        } else if let Some(subscription) = notification.pointer_mut(&subscription) {
            Vec::from_iter(state.subscriber_of(subscription))
        } else if let Some(waiting) = about.and_then(|number| state.waiting.get(&number)) {
            Vec::from_iter(waiting.route.clone())
        } else {
            self.audience.clients().into_iter().map(|client| state.nearest(client)).collect()
        };
        routes.iter().for_each(|route| drop(route.stream.try_send(notification.clone())));
    }
}

impl State {
    /// Who wants progress under this token, which becomes the one that they chose.
    fn follower_of(&self, token: &mut Value) -> Option<Route> {
        let number = token.as_u64()?;
        let (given, client) = self.tokens.get(&number)?;
        token.clone_from(given);
        match self.waiting.get(&number) {
            Some(waiting) => waiting.route.clone(),
            None => client.upgrade().map(Route::standing),
        }
    }

    /// Who listens under this id, which becomes the one that they chose.
    fn subscriber_of(&self, subscription: &mut Value) -> Option<Route> {
        let waiting = self.waiting.get(&subscription.as_u64()?)?;
        subscription.clone_from(&waiting.id);
        waiting.route.clone()
    }

    /// On an open request's own stream, a notification keeps its place before the response.
    fn nearest(&self, client: Arc<Client>) -> Route {
        let mut open = self.waiting.values().rev().filter_map(|waiting| waiting.route.as_ref());
        let open = open.find(|it| Arc::ptr_eq(&it.client, &client) && !it.stream.is_closed());
        open.cloned().unwrap_or_else(|| Route::standing(client))
    }
}
