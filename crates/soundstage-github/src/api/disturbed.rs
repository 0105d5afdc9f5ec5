//! An API request that a fault may disturb.

use bytes::Bytes;
use http::header::RETRY_AFTER;
use http::{Response, StatusCode};
use serde_json::json;
use soundstage_core::audit::Via;
use soundstage_core::fault::{RateLimit, WrongAnswer};

use super::serve::{ApiRequest, Facts};
use super::{ApiError, Reply, headers};
use crate::faults;
use crate::state::State;

type Sent = Result<Bytes, ApiError>;

impl ApiRequest<'_> {
    /// Answers as the faults have it. The response may be [`faults::dropped`].
    pub(crate) async fn serve(&self, state: &State, body: Sent) -> Response<Bytes> {
        if !state.faults.are_waiting() {
            return self.answer(state, body, None);
        }
        // A refusal changes nothing, and tells which operations the request holds.
        let (_, facts) = self.refuse(state, body.clone(), StatusCode::FORBIDDEN.as_u16(), "");
        let operations: Vec<&str> = facts.iter().filter_map(|facts| facts.operation).collect();
        let facts = facts.into_iter().filter(|facts| self.is_recorded(facts));
        let unserved: Vec<_> = facts.map(|facts| self.entry(facts, StatusCode::OK)).collect();
        let Some(disturbance) = state.faults.take(self.caller, &operations, &unserved) else {
            return self.answer(state, body, None);
        };
        let serve = async { self.answer(state, body.clone(), Some(&disturbance)) };
        let played = disturbance.play(&state.trail, unserved, serve).await;
        played.unwrap_or_else(|answer| self.wrong_answer(state, body, answer))
    }

    /// Fails the call, or each of a GraphQL request's root fields, and carries nothing out.
    fn refuse(&self, state: &State, body: Sent, status: u16, message: &str) -> (Reply, Vec<Facts>) {
        if self.kind().0 == Via::Graphql {
            return self.graphql(state, body, Some((status, message)));
        }
        let errors = (status == 422).then(|| json!([{"code": "unprocessable"}]));
        self.rest(state, Err(ApiError::Refused { status, message: message.into(), errors }), body)
    }

    fn wrong_answer(&self, state: &State, body: Sent, answer: WrongAnswer) -> Response<Bytes> {
        let Some((status, message)) = faults::message(answer, self.caller) else {
            return faults::dropped();
        };
        let (via, resource) = self.kind();
        // These are given before GraphQL's server sees the document.
        let is_outright =
            matches!(answer, WrongAnswer::RateLimit(..) | WrongAnswer::Status(401 | 429 | 500..));
        let Reply(mut response) = if via == Via::Graphql && is_outright {
            ApiError::new(status, message).into_reply(None)
        } else {
            self.refuse(state, body, status, &message).0
        };
        let now = state.world.lock().now();
        let mut usage = state.meter.spend(self.caller.actor.account, resource, 0, now);
        match answer {
            WrongAnswer::RateLimit(RateLimit::Primary, wait) => {
                usage.used = usage.limit;
                usage.reset = now.as_second().saturating_add_unsigned(faults::retry_seconds(wait));
            }
            WrongAnswer::RateLimit(RateLimit::Secondary, wait) => {
                response.headers_mut().insert(RETRY_AFTER, faults::retry_seconds(wait).into());
            }
            WrongAnswer::Status(_) | WrongAnswer::Drop => {}
        }
        headers::add_common(self.head, self.caller, usage, &mut response);
        response
    }
}
