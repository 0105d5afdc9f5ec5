//! One API request, REST or GraphQL, from its head and body to a response and entries in the audit trail.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bytes::Bytes;
use http::request::Parts;
use http::{Method, Response, StatusCode};
use serde_json::Value;
use soundstage_core::audit::{AuditEntry, Via};

use super::input::Input;
use super::query::Query;
use super::rate::{self, Resource, Usage};
use super::router::{self, Match};
use super::{ApiError, Call, Media, Reply, headers, version};
use crate::caller::Caller;
use crate::faults::{self, Disturbance};
use crate::graphql;
use crate::json::Json;
use crate::net::hosts::Site;
use crate::state::State;

/// The one operation that GitHub serves on uploads.github.com. Its body is the file.
const UPLOAD: &str = "repos/upload-release-asset";

/// A POST that saves nothing.
const NOTES: &str = "repos/generate-release-notes";

/// Operations whose body is not JSON.
const RAW_BODY: &[&str] = &[UPLOAD, "markdown/render-raw"];

pub(crate) struct ApiRequest<'a> {
    pub(super) head: &'a Parts,
    pub(super) caller: &'a Caller,
    site: Site,
    /// What API URLs start with.
    base: String,
    /// What follows the base.
    path: &'a str,
}

/// What the audit trail learns of a REST call, a GraphQL query or one mutation.
pub(crate) struct Facts {
    pub(crate) operation: Option<&'static str>,
    pub(crate) write: bool,
    pub(crate) status: u16,
    pub(crate) body: Value,
    pub(crate) unimplemented: Vec<String>,
    pub(crate) cause: Option<String>,
}

impl<'a> ApiRequest<'a> {
    /// `origin` is the scheme and host that the request came by.
    pub(crate) fn new(
        head: &'a Parts,
        caller: &'a Caller,
        site: Site,
        origin: String,
    ) -> ApiRequest<'a> {
        let path = head.uri.path();
        // A client that is given a base URL may take it for GitHub Enterprise Server's.
        let (base, path) = match path.strip_prefix("/api/v3") {
            _ if site != Site::Local => (origin, path),
            Some("") => (origin + "/api/v3", "/"),
            Some(rest) if rest.starts_with('/') => (origin + "/api/v3", rest),
            _ if path == "/api/graphql" => (origin + "/api/v3", "/graphql"),
            _ => (origin, path),
        };
        ApiRequest { head, caller, site, base, path }
    }

    pub(super) fn kind(&self) -> (Via, Resource) {
        match self.path {
            "/graphql" if self.head.method == Method::POST => (Via::Graphql, Resource::Graphql),
            path if path.starts_with("/search/") => (Via::Rest, Resource::Search),
            _ => (Via::Rest, Resource::Core),
        }
    }

    /// Carries the request out and records it. No fault fires: `disturbance` is one that already has.
    pub(crate) fn answer(
        &self,
        state: &State,
        body: Result<Bytes, ApiError>,
        disturbance: Option<&Disturbance>,
    ) -> Response<Bytes> {
        let is_read = self.head.method.is_safe();
        let _reading = is_read.then(|| state.trail.between_writes());
        let _writing = (!is_read).then(|| state.trail.begin_write());
        let (via, resource) = self.kind();
        let world = state.world.lock();
        let (now, limited) = (world.now(), world.seed().rate_limit != Some(false));
        drop(world);
        let spend = |cost| state.meter.spend(self.caller.actor.account, resource, cost, now);
        let admission = self.admit(spend(0));
        let charged =
            limited && admission.is_ok() && self.caller.is_metered() && self.path != "/rate_limit";

        let (Reply(mut response), facts) = match via {
            Via::Graphql => self.graphql(state, admission.and(body), None),
            _ => self.rest(state, admission, body),
        };
        if facts.iter().any(|facts| facts.write) {
            state.world.lock().run_auto_merges();
        }
        headers::revalidate(self.head, &mut response);
        let usage = spend((charged && response.status() != StatusCode::NOT_MODIFIED).into());
        headers::add_common(self.head, self.caller, usage, &mut response);

        for facts in facts {
            if self.is_recorded(&facts) {
                let minted = response.extensions().get().cloned();
                let entry = AuditEntry { minted, ..self.entry(facts, response.status()) };
                faults::record(&state.trail, disturbance, entry);
            } else {
                state.trail.note_unimplemented(&facts.unimplemented);
            }
        }
        response
    }

    pub(super) fn is_recorded(&self, facts: &Facts) -> bool {
        facts.write || !self.caller.is_harness
    }

    /// `sent` is the response's status.
    pub(super) fn entry(&self, facts: Facts, sent: StatusCode) -> AuditEntry {
        let Facts { operation, write, status, body, unimplemented, cause } = facts;
        AuditEntry {
            operation: operation.map(str::to_owned),
            path: self.path.to_owned(),
            status: if sent == StatusCode::NOT_MODIFIED { sent.as_u16() } else { status },
            write,
            body,
            unimplemented,
            cause,
            ..self.caller.entry(self.kind().0, self.head, sent)
        }
    }

    /// The checks that come before any route.
    fn admit(&self, usage: Usage) -> Result<(), ApiError> {
        let agent = self.head.headers.get(http::header::USER_AGENT);
        // The rule is api.github.com's. A base URL on loopback also serves test suites' own bare clients.
        if agent.is_none_or(|agent| agent.is_empty()) && self.site != Site::Local {
            let message = "Request forbidden by administrative rules. \
                           Please make sure your request has a User-Agent header.";
            return Err(ApiError::new(403, message));
        }
        self.caller.check_credentials(self.path)?;
        version::selected(&self.head.headers)?;
        if self.path == "/graphql" && self.caller.login.is_none() {
            return Err(ApiError::new(401, "This endpoint requires you to be authenticated."));
        }
        if usage.remaining() == 0 && self.caller.is_metered() && self.path != "/rate_limit" {
            return Err(ApiError::new(403, rate::exceeded(self.caller)));
        }
        Ok(())
    }

    pub(super) fn rest(
        &self,
        state: &State,
        admission: Result<(), ApiError>,
        body: Result<Bytes, ApiError>,
    ) -> (Reply, Vec<Facts>) {
        let found = router::find(self.head.method.as_str(), self.path).filter(|found| {
            self.site == Site::Local
                || (self.site == Site::Uploads) == (found.operation.id == UPLOAD)
        });
        let operation = found.as_ref().map(|found| found.operation);
        let takes_json =
            !self.head.method.is_safe() && !operation.is_some_and(|it| RAW_BODY.contains(&it.id));
        let (mut input, readable) = match body.and_then(|bytes| Input::new(bytes, takes_json)) {
            Ok(input) => (input, Ok(())),
            Err(error) => (Input::default(), Err(error)),
        };

        if let Some(operation) = operation {
            version::adapt_request(&self.head.headers, operation.id, &mut input.json);
        }

        let mut denial = None;
        let answer = admission.and_then(|()| {
            let Match { handler, params, .. } = found.ok_or_else(ApiError::not_found)?;
            let handler = handler.ok_or(ApiError::Unimplemented(None))?;
            readable?;
            let call = Call {
                actor: &self.caller.actor,
                base: &self.base,
                path: self.path,
                params,
                query: Query::parse(self.head.uri.query().unwrap_or_default()),
                body: &input,
                meter: &state.meter,
                outbox: &state.outbox,
                media: Media::accepted(&self.head.headers),
                headers: &self.head.headers,
            };
            contain(|| {
                state.world.lock().as_request(self.head.method.is_safe(), |world| {
                    world.take_denial();
                    let answer = crate::rest::follow_transfer(world, &call)
                        .map_or_else(|| handler(world, &call), Ok);
                    denial = world.take_denial();
                    answer
                })
            })?
        });

        let id = operation.map(|operation| operation.id);
        let unimplemented =
            id.filter(|_| matches!(answer, Err(ApiError::Unimplemented(_)))).map(str::to_owned);
        let cause = answer.as_ref().err().and_then(ApiError::cause);
        let mut reply = answer.unwrap_or_else(|error| error.into_reply(operation));
        if let Some((area, level)) = denial.filter(|_| reply.0.status() == StatusCode::FORBIDDEN) {
            let accepted = format!("{}={}", area.name(), level.name());
            reply = reply.with_header("x-accepted-github-permissions", &accepted);
        }
        version::adapt_response(&self.head.headers, &mut reply.0);
        let facts = Facts {
            operation: id,
            write: !self.head.method.is_safe()
                && !id.is_some_and(|id| id.starts_with("markdown/") || id == NOTES),
            status: reply.0.status().as_u16(),
            body: input.json,
            unimplemented: unimplemented.into_iter().collect(),
            cause,
        };
        (reply, vec![facts])
    }

    pub(super) fn graphql(
        &self,
        state: &State,
        body: Result<Bytes, ApiError>,
        refusal: Option<(u16, &str)>,
    ) -> (Reply, Vec<Facts>) {
        let outcome = body.and_then(|bytes| {
            let request = Input::new(bytes, true)?.json;
            contain(|| graphql::answer(state, self.caller, &request, refusal))
        });
        match outcome {
            Ok((response, facts)) => (Reply::ok(Json::of(&response)), facts),
            Err(error) => {
                let cause = error.cause();
                let reply = error.into_reply(None);
                let status = reply.0.status().as_u16();
                (
                    reply,
                    vec![Facts {
                        operation: None,
                        write: false,
                        status,
                        body: Value::Null,
                        unimplemented: vec![],
                        cause,
                    }],
                )
            }
        }
    }
}

/// Turns a panic into a 500, so that a defect of ours costs the caller one answer and shows in the audit trail.
fn contain<T>(work: impl FnOnce() -> T) -> Result<T, ApiError> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| ApiError::new(500, "Soundstage's local GitHub failed unexpectedly"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_server_error() {
        let error = contain::<()>(|| panic!("a defect")).unwrap_err();
        assert_eq!(error.into_reply(None).0.status(), 500);
    }
}
