//! Decides whether a request may reach a repository, and records it.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::read::GzDecoder;
use http::header::{CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use hyper::body::Incoming;
use soundstage_core::audit::{AuditEntry, Via};
use soundstage_world::{Actor, Error, Need, Permission, RepoId};

use super::{fetch, push};
use crate::caller::Caller;
use crate::net::body::{Body, text};
use crate::state::State;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Service {
    Fetch,
    Push,
}

impl Service {
    fn named(name: &str) -> Option<Service> {
        match name {
            "git-upload-pack" => Some(Service::Fetch),
            "git-receive-pack" => Some(Service::Push),
            _ => None,
        }
    }

    /// Git first asks for the refs, and then posts its request.
    fn content_type(self, advertises: bool) -> &'static str {
        match (self, advertises) {
            (Service::Fetch, true) => "application/x-git-upload-pack-advertisement",
            (Service::Fetch, false) => "application/x-git-upload-pack-result",
            (Service::Push, true) => "application/x-git-receive-pack-advertisement",
            (Service::Push, false) => "application/x-git-receive-pack-result",
        }
    }
}

/// A request's right to a repository.
pub(super) struct Admission {
    pub(super) actor: Actor,
    pub(super) repo: RepoId,
    pub(super) folder: PathBuf,
}

/// An answer that git shows after `remote:`, and then gives up.
pub(super) struct Refusal {
    status: StatusCode,
    message: String,
}

impl Refusal {
    pub(super) fn new(status: StatusCode, message: impl Into<String>) -> Refusal {
        Refusal { status, message: message.into() }
    }

    pub(super) fn malformed(error: impl std::fmt::Display) -> Refusal {
        Refusal::new(
            StatusCode::BAD_REQUEST,
            format!("The request is not in git's protocol: {error}"),
        )
    }

    fn response(self) -> Response<Body> {
        let mut response = text(self.status, self.message + "\n");
        if self.status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Basic realm=\"GitHub\""));
        }
        response
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Refusal {
        Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::new(
            StatusCode::from_u16(error.status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR),
            error.to_string(),
        )
    }
}

/// Answers `/OWNER/NAME[.git]/{info/refs,git-upload-pack,git-receive-pack}`, and records the call.
pub(crate) async fn serve(
    state: &Arc<State>,
    caller: &Caller,
    request: Request<Incoming>,
) -> Response<Body> {
    let (head, body) = request.into_parts();
    let mut parts = head.uri.path().splitn(4, '/').skip(1);
    let [owner, name, endpoint] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let advertises = endpoint == "info/refs";
    let mut query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let asked = query.find(|(key, _)| advertises && key == "service");
    let Some(service) = Service::named(asked.as_ref().map_or(endpoint, |(_, service)| service))
    else {
        state.trail.record(caller.entry(Via::Git, &head, StatusCode::FORBIDDEN));
        return text(
            StatusCode::FORBIDDEN,
            "Please upgrade your git client.\nGit's dumb protocol is not supported.\n",
        );
    };
    let entry = |status| AuditEntry {
        operation: Some(if service == Service::Push { "git/push" } else { "git/fetch" }.to_owned()),
        write: service == Service::Push,
        ..caller.entry(Via::Git, &head, status)
    };

    let outcome =
        match admit(state, caller, service, owner, name.strip_suffix(".git").unwrap_or(name)) {
            // Git sends credentials only when challenged, so this is the start of a call and not a call of its own.
            Ok(None) => {
                return Refusal::new(StatusCode::UNAUTHORIZED, "Authentication required.")
                    .response();
            }
            Err(refusal) => Err(refusal),
            Ok(Some(_)) if head.method != if advertises { Method::GET } else { Method::POST } => {
                Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Method not allowed."))
            }
            Ok(Some(admission)) => match (service, advertises) {
                // A fetch makes any number of posts, and exactly one request for the refs.
                (Service::Fetch, true) => fetch::advertise(state, &admission, &head)
                    .inspect(|_| state.trail.record(entry(StatusCode::OK))),
                (Service::Fetch, false) => fetch::upload(&admission, &head, body).await,
                (Service::Push, true) => push::advertise(state, &admission),
                (Service::Push, false) => {
                    push::receive(state, admission, is_gzip(&head), body, entry(StatusCode::OK))
                        .await
                }
            },
        };
    match outcome {
        Ok(body) => {
            let mut response = Response::new(body);
            response
                .headers_mut()
                .insert(CONTENT_TYPE, HeaderValue::from_static(service.content_type(advertises)));
            response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            response
        }
        Err(refusal) => {
            state.trail.record(entry(refusal.status));
            refusal.response()
        }
    }
}

/// Gives none when an anonymous caller must show credentials, whether or not the repository exists.
fn admit(
    state: &State,
    caller: &Caller,
    service: Service,
    owner: &str,
    name: &str,
) -> Result<Option<Admission>, Refusal> {
    if caller.has_bad_credentials {
        let message = "Invalid username or token. Password authentication is not supported for Git operations.";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, message));
    }
    let actor = caller.actor.clone();
    let world = state.world.lock();
    let id = world.repo_id(owner, name);
    let authorize = |id| match service {
        Service::Fetch => world.authorize(&actor, id, Need::read(Permission::Contents)),
        Service::Push => world.authorize_push(&actor, id, None),
    };
    let error = match id.clone().and_then(authorize) {
        Ok(repo) => {
            return Ok(Some(Admission { actor, repo: repo.id, folder: repo.git.path().to_owned() }));
        }
        Err(error) => error,
    };
    let Some(account) = actor.account else { return Ok(None) };
    let (Ok(id), false) = (id, error == Error::NotFound) else {
        return Err(Refusal::new(StatusCode::NOT_FOUND, "Repository not found."));
    };
    let message = if service == Service::Push && world[id].settings.archived {
        "This repository was archived so it is read-only.".to_owned()
    } else {
        format!("Permission to {}.git denied to {}.", world.full_name(id), world[account].login)
    };
    Err(Refusal::new(StatusCode::FORBIDDEN, message))
}

pub(super) fn is_gzip(head: &Parts) -> bool {
    head.headers
        .get(CONTENT_ENCODING)
        .is_some_and(|encoding| encoding == "gzip" || encoding == "x-gzip")
}

pub(super) fn decoded<'a>(body: impl Read + 'a, gzip: bool) -> Box<dyn Read + 'a> {
    if gzip { Box::new(GzDecoder::new(body)) } else { Box::new(body) }
}
