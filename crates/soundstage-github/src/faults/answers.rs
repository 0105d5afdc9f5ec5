//! What a disturbed caller gets in place of the true answer.

use http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use http::{HeaderValue, Response, StatusCode};
use soundstage_core::duration::Period;
use soundstage_core::fault::{RateLimit, WrongAnswer};

use crate::api::rate;
use crate::caller::Caller;
use crate::net::body::{Body, text};

const SECONDARY_LIMIT: &str =
    "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";

/// Marks a response that must not be sent.
#[derive(Clone, Copy)]
struct Dropped;

/// A response in whose place the connection is closed.
pub(crate) fn dropped<B: Default>() -> Response<B> {
    let mut response = Response::default();
    response.extensions_mut().insert(Dropped);
    response
}

pub(crate) fn is_dropped<B>(response: &Response<B>) -> bool {
    response.extensions().get::<Dropped>().is_some()
}

/// The status that GitHub gives and what it says with it; none for a dropped connection.
pub(crate) fn message(answer: WrongAnswer, caller: &Caller) -> Option<(u16, String)> {
    let message = match answer {
        WrongAnswer::Drop => return None,
        WrongAnswer::RateLimit(RateLimit::Primary, _) => &rate::exceeded(caller),
        WrongAnswer::RateLimit(RateLimit::Secondary, _) | WrongAnswer::Status(429) => {
            SECONDARY_LIMIT
        }
        WrongAnswer::Status(401) => "Bad credentials",
        WrongAnswer::Status(422) => "Validation Failed",
        WrongAnswer::Status(500 | 502) => "Server Error",
        WrongAnswer::Status(504) => {
            "We couldn't respond to your request in time. Sorry about that."
        }
        WrongAnswer::Status(status) => {
            let known = StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason());
            known.unwrap_or(if status < 500 { "Bad Request" } else { "Server Error" })
        }
    };
    Some((status(answer), message.to_owned()))
}

/// The status that the audit trail shows.
pub(super) fn status(answer: WrongAnswer) -> u16 {
    match answer {
        WrongAnswer::Status(status) => status,
        WrongAnswer::Drop => 0,
        WrongAnswer::RateLimit(..) => 403,
    }
}

/// Headers count whole seconds, and a client must not be told to come back early.
pub(crate) fn retry_seconds(Period(wait): Period) -> u64 {
    wait.as_secs() + u64::from(wait.subsec_nanos() > 0)
}

/// The answer of git's transport and of the web hosts, which speak plain text.
pub(crate) fn plain(answer: WrongAnswer, caller: &Caller) -> Response<Body> {
    let Some((status, message)) = message(answer, caller) else { return dropped() };
    let status = StatusCode::from_u16(status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let mut response = text(status, message + "\n");
    let headers = response.headers_mut();
    if let WrongAnswer::RateLimit(_, wait) = answer {
        headers.insert(RETRY_AFTER, retry_seconds(wait).into());
    }
    if status == StatusCode::UNAUTHORIZED {
        headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"GitHub\""));
    }
    response
}
