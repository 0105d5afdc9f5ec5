//! Checks a control call's token, and finds its handler.

use std::sync::Arc;

use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode};
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;

use super::handlers::ROUTES;
use super::request::{Refusal, Sent};
use crate::caller::secret;
use crate::harness::Server;
use crate::net::body::{Body, whole};
use crate::state::State;

pub(crate) const PREFIX: &str = "/_soundstage/";

/// GitHub's limit on a webhook's payload, in bytes. No other control call is large.
const MAX_BODY: usize = 25 << 20;

/// These calls are not GitHub's: they are not recorded, not disturbed, and never count as in flight.
pub(crate) async fn serve(state: Arc<State>, request: Request<Incoming>) -> Response<Body> {
    answer(Server(state), request).await.unwrap_or_else(|refusal| refusal.into_reply().0.map(whole))
}

async fn answer(server: Server, request: Request<Incoming>) -> Result<Response<Body>, Refusal> {
    let (head, body) = request.into_parts();
    let shown = head.headers.get(AUTHORIZATION).and_then(secret);
    if shown.is_none() || shown.as_ref() != server.0.control.token.get() {
        let reason = "The control API takes only its own token, SOUNDSTAGE_CONTROL_TOKEN";
        return Err(Refusal(StatusCode::UNAUTHORIZED, reason.to_owned()));
    }
    let name = head.uri.path().trim_start_matches(PREFIX);
    let named = || ROUTES.iter().filter(|(_, route, _)| *route == name);
    let Some((.., handler)) = named().find(|(method, ..)| method == head.method) else {
        let allowed: Vec<&str> = named().map(|(method, ..)| method.as_str()).collect();
        if allowed.is_empty() {
            let known: Vec<String> =
                ROUTES.iter().map(|(method, route, _)| format!("{method} {route}")).collect();
            let reason = format!("The control API has {}", known.join(", "));
            return Err(Refusal(StatusCode::NOT_FOUND, reason));
        }
        let refusal =
            Refusal(StatusCode::METHOD_NOT_ALLOWED, format!("Use {}", allowed.join(" or ")));
        return Ok(refusal.into_reply().with_header("allow", &allowed.join(", ")).0.map(whole));
    };
    let body = Limited::new(body, MAX_BODY).collect().await;
    let body = body.map_err(|error| Refusal::bad(format!("The body cannot be read: {error}")))?;
    handler(server, Sent { query: head.uri.query().map(str::to_owned), body: body.to_bytes() })
        .await
}
