//! The control API's routes.

use std::future::ready;
use std::pin::Pin;

use http::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::request::{Refusal, Sent, period};
use super::{QUIET, SETTLE_TIMEOUT};
use crate::api::Reply;
use crate::harness::Server;
use crate::json::{Json, object};

type Answer = Result<Reply, Refusal>;

type Handler = fn(Server, Sent) -> Pin<Box<dyn Future<Output = Answer> + Send>>;

pub(super) const ROUTES: &[(Method, &str, Handler)] = &[
    (Method::GET, "audit", |server, sent| {
        Box::pin(async move { ok(&server.audit_since_reset(sent.since()?)) })
    }),
    (Method::GET, "clock", |server, _| {
        Box::pin(ready(Ok(Reply::ok(object! { "now": server.now() }))))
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
        Box::pin(ready(Ok(Reply::no_content())))
    }),
    (Method::POST, "redeliver", |server, sent| Box::pin(redeliver(server, sent))),
    (Method::POST, "reset", |server, _| {
        Box::pin(ready(server.reset().map(|()| Reply::no_content()).map_err(Refusal::from)))
    }),
    (Method::POST, "settle", |server, sent| Box::pin(settle(server, sent))),
    (Method::GET, "state", |server, _| Box::pin(async move { ok(&server.state()?) })),
];

fn ok(body: &impl Serialize) -> Answer {
    Ok(Reply::ok(Json::of(body)))
}

fn advance_clock(server: &Server, sent: &Sent) -> Answer {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Body {
        advance: String,
    }
    let Body { advance } = sent.json()?;
    let by = period("advance", advance.strip_prefix('+').unwrap_or(&advance))?;
    Ok(Reply::ok(object! { "now": server.advance_clock(by.0)? }))
}

fn add_fault(server: &Server, sent: &Sent) -> Answer {
    let number = server.add_fault_from_json(&sent.json()?)?;
    Ok(Reply::json(StatusCode::CREATED, object! { "number": number }))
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
    Ok(Reply::no_content())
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
