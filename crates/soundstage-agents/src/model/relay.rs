//! Passes requests on to a real provider, and listens to its answers on their way back.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::request::Parts;
use http::{HeaderMap, HeaderValue, StatusCode};
use http_body_util::{BodyExt, Limited};
use hyper::body::Frame;
use parking_lot::Mutex;
use serde_json::Value;
use soundstage_core::failure::Failure;
use tokio::sync::mpsc;

use super::exchange::{Answer, Refusal, Request};
use super::provider::Provider;
use super::server::{Response, whole};
use super::wire::{Hearing, Route, Wire};
use crate::outside::{Body, Outside};
use crate::sse;

const LARGEST_ERROR: usize = 1 << 20;
const LARGEST_ANSWER: usize = 256 << 20;

/// Headers that are about one connection.
const HOP: &[&str] = &[
    "host",
    "connection",
    "keep-alive",
    "content-length",
    "transfer-encoding",
    "te",
    "upgrade",
    "expect",
    "proxy-authorization",
    "proxy-connection",
];

/// Headers in which an agent sends its made-up key.
const KEYS: &[&str] = &["authorization", "x-api-key", "api-key", "x-goog-api-key"];

pub(super) struct Relay {
    pub provider: Provider,
    pub outside: Arc<dyn Outside>,
}

/// How a relayed request ended.
pub(super) enum Outcome {
    Answered(Answer),
    /// The provider found fault with the request, which the agent may yet mend.
    Rejected(Failure),
    Outage(Failure),
}

/// The way to tell the turn how a request ended. The turn hears before the agent does.
pub(super) struct Watch {
    pub request: Request,
    pub news: mpsc::UnboundedSender<(Request, Outcome)>,
    /// When the provider last sent anything.
    pub stirred: Arc<Mutex<Instant>>,
}

impl Watch {
    fn tell(self, outcome: Outcome) {
        // The turn may be over.
        drop(self.news.send((self.request, outcome)));
    }
}

impl Relay {
    pub(super) async fn pass(
        &self,
        route: &Route,
        head: Parts,
        body: Bytes,
        watch: Option<Watch>,
    ) -> Result<Response, Refusal> {
        let origin = self.provider.origin();
        let (mut head, body) = match self.send(route, head, body).await {
            Ok(response) => response.into_parts(),
            Err(failure) => return Err(give_up(watch, failure)),
        };
        remove(&mut head.headers, HOP);
        if head.status.is_success() {
            let kind = head.headers.get(CONTENT_TYPE).map_or(&b""[..], HeaderValue::as_bytes);
            let events = kind.starts_with(b"text/event-stream").then(sse::Parser::default);
            let (wire, hearing, held) = (route.wire, Hearing::default(), Vec::new());
            let body = Overheard { body, watch, origin, wire, events, held, hearing };
            return Ok(Response::from_parts(head, body.boxed()));
        }
        let body = Limited::new(body, LARGEST_ERROR).collect().await;
        let body = body.map(http_body_util::Collected::to_bytes).unwrap_or_default();
        let status = head.status;
        let what = match (status.as_u16(), self.provider.key_variable()) {
            (401 | 403, Some(variable)) => format!("refused the key in {variable}, with {status}"),
            _ => format!("answered {status}"),
        };
        let failure = trouble(&origin, &what).seen(&complaint(&body));
        if !is_about_the_request(status) {
            return Err(give_up(watch, failure));
        }
        if let Some(watch) = watch {
            watch.tell(Outcome::Rejected(failure));
        }
        Ok(Response::from_parts(head, whole(body)))
    }

    async fn send(&self, route: &Route, mut head: Parts, body: Bytes) -> Result<Response, Failure> {
        head.uri = self.provider.address(route.wire, &head.uri)?;
        remove(&mut head.headers, HOP);
        remove(&mut head.headers, KEYS);
        // We could not read a compressed answer.
        head.headers.insert("accept-encoding", HeaderValue::from_static("identity"));
        head.headers.extend(self.provider.headers());
        let sent = self.outside.send(http::Request::from_parts(head, body)).await;
        sent.map_err(|why| trouble(&self.provider.origin(), &format!("cannot be reached: {why}")))
    }
}

fn remove(headers: &mut HeaderMap, names: &[&str]) {
    for name in names {
        headers.remove(*name);
    }
}

fn is_about_the_request(status: StatusCode) -> bool {
    matches!(status.as_u16(), 400 | 404 | 405 | 413 | 415 | 422)
}

pub(super) fn trouble(origin: &str, what: &str) -> Failure {
    Failure::setup(format!("the model's provider, {origin}, {what}"))
}

fn give_up(watch: Option<Watch>, failure: Failure) -> Refusal {
    if let Some(watch) = watch {
        watch.tell(Outcome::Outage(failure));
    }
    Refusal::halted()
}

/// The message in an error's body.
fn complaint(body: &[u8]) -> String {
    let value: Value = serde_json::from_slice(body).unwrap_or_default();
    let message = value["error"]["message"].as_str();
    message.map_or_else(|| String::from_utf8_lossy(body).into_owned(), str::to_owned)
}

/// A provider's body, which is passed on piece by piece and read meanwhile.
struct Overheard {
    body: Body,
    /// Gone once the outcome is known.
    watch: Option<Watch>,
    origin: String,
    wire: Wire,
    events: Option<sse::Parser>,
    /// A body that is not a stream.
    held: Vec<u8>,
    hearing: Hearing,
}

impl Overheard {
    fn piece(&mut self, bytes: &[u8]) {
        let Some(watch) = &self.watch else { return };
        *watch.stirred.lock() = Instant::now();
        match &mut self.events {
            Some(parser) => parser.feed(bytes).iter().for_each(|event| self.hear(&event.data)),
            None => self.held.extend_from_slice(bytes),
        }
        if self.held.len() + self.events.as_ref().map_or(0, sse::Parser::held) > LARGEST_ANSWER {
            self.fail(trouble(&self.origin, "sent an answer that is too large to read"));
        } else if self.hearing.over {
            self.end("ended its stream with no answer");
        }
    }

    fn hear(&mut self, data: &str) {
        if let Err(message) = self.hearing.take(self.wire, data) {
            self.fail(trouble(&self.origin, "sent an error in place of its answer").seen(&message));
        }
    }

    /// `otherwise` is what went wrong if the answer is not whole.
    fn end(&mut self, otherwise: &str) {
        // Not every provider ends its last event with a blank line.
        for event in self.events.as_mut().map(|parser| parser.feed(b"\n\n")).unwrap_or_default() {
            self.hear(&event.data);
        }
        let held = String::from_utf8_lossy(&std::mem::take(&mut self.held)).into_owned();
        self.hear(&held);
        match std::mem::take(&mut self.hearing).finish() {
            Some(answer) => self.tell(Outcome::Answered(answer)),
            None if held.is_empty() => self.fail(trouble(&self.origin, otherwise)),
            None => {
                let what = format!("sent no whole answer in the form of {}", self.wire.name());
                self.fail(trouble(&self.origin, &what).seen(&held));
            }
        }
    }

    fn fail(&mut self, failure: Failure) {
        self.tell(Outcome::Outage(failure));
    }

    fn tell(&mut self, outcome: Outcome) {
        if let Some(watch) = self.watch.take() {
            watch.tell(outcome);
        }
    }
}

impl hyper::body::Body for Overheard {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(context));
        match &frame {
            Some(Ok(frame)) => self.piece(frame.data_ref().map_or(&[], |bytes| bytes)),
            Some(Err(why)) => self.end(&format!("cut its answer short: {why}")),
            None => self.end("cut its answer short"),
        }
        Poll::Ready(frame)
    }
}
