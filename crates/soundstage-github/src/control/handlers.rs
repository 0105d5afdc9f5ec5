//! The control API's routes.

use std::future::ready;
use std::iter;
use std::pin::Pin;

use http::{Method, Response, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::request::{Refusal, Sent, period};
use super::{QUIET, SETTLE_TIMEOUT};
use crate::api::Reply;
use crate::audit::Calls;
use crate::harness::Server;
use crate::json::{Json, object};
use crate::net::body::{Body, in_pieces, whole};

type Answer = Result<Response<Body>, Refusal>;

type Handler = fn(Server, Sent) -> Pin<Box<dyn Future<Output = Answer> + Send>>;

pub(super) const ROUTES: &[(Method, &str, Handler)] = &[
    (Method::GET, "audit", |server, sent| {
        Box::pin(async move { Ok(audit(server.audit_since_reset(sent.since()?))) })
    }),
    (Method::GET, "clock", |server, _| {
        Box::pin(ready(send(Reply::ok(object! { "now": server.now() }))))
    }),
    (Method::POST, "clock", |server, sent| Box::pin(ready(advance_clock(&server, &sent)))),
    (Method::POST, "deliver", |server, sent| Box::pin(deliver(server, sent))),
    (Method::GET, "deliveries", |server, sent| {
        Box::pin(async move { ok(&server.deliveries_since_reset(sent.since()?)) })
    }),
    (Method::GET, "faults", |server, _| Box::pin(ready(ok(&server.faults())))),
    (Method::POST, "faults", |server, sent| Box::pin(ready(add_fault(&server, &sent)))),
    (Method::DELETE, "faults", |server, _| {
        server.clear_faults();
        Box::pin(ready(send(Reply::no_content())))
    }),
    (Method::POST, "redeliver", |server, sent| Box::pin(redeliver(server, sent))),
    (Method::POST, "reset", |server, _| {
        Box::pin(async move {
            server.reset()?;
            send(Reply::no_content())
        })
    }),
    (Method::POST, "settle", |server, sent| Box::pin(settle(server, sent))),
    (Method::GET, "state", |server, _| Box::pin(async move { ok(&server.state()?) })),
];

fn ok(body: &impl Serialize) -> Answer {
    send(Reply::ok(Json::of(body)))
}

fn send(reply: Reply) -> Answer {
    Ok(reply.0.map(whole))
}

/// The trail may be far larger than memory.
fn audit(mut calls: Calls) -> Response<Body> {
    let lines = iter::from_fn(move || calls.next_line()).enumerate();
    let items =
        lines.map(|(index, line)| if index == 0 { line } else { [b",", &line[..]].concat() });
    let array = iter::once(b"[".to_vec()).chain(items).chain([b"]".to_vec()]);
    Reply::ok(Json::array([])).0.map(|_| in_pieces(array))
}

fn advance_clock(server: &Server, sent: &Sent) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        advance: String,
    }
    let Body { advance } = sent.json()?;
    let by = period("advance", advance.strip_prefix('+').unwrap_or(&advance))?;
    send(Reply::ok(object! { "now": server.advance_clock(by.0)? }))
}

fn add_fault(server: &Server, sent: &Sent) -> Answer {
    let number = server.add_fault_from_json(&sent.json()?)?;
    send(Reply::json(StatusCode::CREATED, object! { "number": number }))
}

async fn settle(server: Server, sent: Sent) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        quiet: Option<String>,
        timeout: Option<String>,
    }
    let Body { quiet, timeout } = sent.json()?;
    let quiet = quiet.map(|text| period("quiet", &text)).transpose()?.map_or(QUIET, |it| it.0);
    let timeout = timeout.map(|text| period("timeout", &text)).transpose()?;
    server.settle_for(quiet, timeout.map_or(SETTLE_TIMEOUT, |it| it.0)).await?;
    send(Reply::no_content())
}

async fn deliver(server: Server, sent: Sent) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        app: String,
        event: String,
        payload: Map<String, Value>,
        signed: Option<bool>,
    }
    let Body { app, event, payload, signed } = sent.json()?;
    ok(&server.deliver(&app, &event, payload.into(), signed.unwrap_or(true)).await?)
}

async fn redeliver(server: Server, sent: Sent) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        event: Option<String>,
    }
    let Body { event } = sent.json()?;
    ok(&server.redeliver(event.as_deref()).await?)
}
