//! Decides whether a request may reach a repository, and records it.

use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;

use flate2::read::GzDecoder;
use http::header::{CACHE_CONTROL, CONNECTION, CONTENT_ENCODING, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::request::Parts;
use http::{HeaderValue, Method, Response, StatusCode};
use hyper::body::Incoming;
use soundstage_core::audit::{AuditEntry, Via};
use soundstage_core::fault::WrongAnswer;
use soundstage_world::{Actor, Error, GistId, Need, Permission, RepoId, World};

use super::fetch;
use super::push::{self, Push};
use crate::caller::Caller;
use crate::faults;
use crate::net::body::{Body, text, whole};
use crate::net::hosts::Site;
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

#[derive(Clone, Copy)]
pub(super) enum Target {
    Repo(RepoId),
    Gist(GistId),
}

/// A request's right to a repository.
pub(super) struct Admission {
    pub(super) actor: Actor,
    pub(super) target: Target,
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

    /// The record of a call that ended with this.
    pub(super) fn audit(&self, entry: AuditEntry) -> AuditEntry {
        let has_broken = self.status == StatusCode::INTERNAL_SERVER_ERROR;
        let cause = has_broken.then(|| self.message.clone());
        AuditEntry { status: self.status.as_u16(), cause, ..entry }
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

/// A path of git's transport.
pub(crate) struct Route<'a> {
    /// None for a gist.
    owner: Option<&'a str>,
    name: &'a str,
    endpoint: &'a str,
}

impl Route<'_> {
    /// Reads `/OWNER/NAME[.git]/ENDPOINT`, where a gist's owner may be left out.
    pub(crate) fn find(site: Site, path: &str) -> Option<Route<'_>> {
        let endpoints = ["info/refs", "git-upload-pack", "git-receive-pack"];
        let split = |endpoint| Some((path.strip_suffix(endpoint)?.strip_suffix('/')?, endpoint));
        let (repository, endpoint) = endpoints.into_iter().find_map(split)?;
        let (owner, name) = match (site, &repository.split('/').collect::<Vec<_>>()[..]) {
            (Site::Web | Site::Local, &["", owner, name]) => (Some(owner), name),
            (Site::Gist, &["", name] | &["", _, name]) => (None, name),
            _ => return None,
        };
        Some(Route { owner, name: name.strip_suffix(".git").unwrap_or(name), endpoint })
    }
}

/// Answers a request of git's, and records the call.
pub(crate) async fn serve(
    state: &Arc<State>,
    caller: &Caller,
    route: Route<'_>,
    head: &Parts,
    body: Incoming,
) -> Response<Body> {
    let mut response = answer(state, caller, route, head, body).await;
    // When a connection that was kept alive is dropped, curl silently sends the request again.
    if state.faults.are_waiting() {
        response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
    }
    response
}

async fn answer(
    state: &Arc<State>,
    caller: &Caller,
    Route { owner, name, endpoint }: Route<'_>,
    head: &Parts,
    body: Incoming,
) -> Response<Body> {
    let advertises = endpoint == "info/refs";
    let mut query = form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes());
    let asked = query.find(|(key, _)| advertises && key == "service");
    let Some(service) = Service::named(asked.as_ref().map_or(endpoint, |(_, service)| service))
    else {
        state.trail.record(caller.entry(Via::Git, head, StatusCode::FORBIDDEN));
        return text(
            StatusCode::FORBIDDEN,
            "Please upgrade your git client.\nGit's dumb protocol is not supported.\n",
        );
    };
    let entry = || AuditEntry {
        operation: Some(if service == Service::Push { "git/push" } else { "git/fetch" }.to_owned()),
        write: service == Service::Push,
        ..caller.entry(Via::Git, head, StatusCode::OK)
    };
    let respond = |outcome: Result<Result<Body, Refusal>, WrongAnswer>| match outcome {
        Ok(Ok(body)) => {
            let mut response = Response::new(body);
            let headers = response.headers_mut();
            headers
                .insert(CONTENT_TYPE, HeaderValue::from_static(service.content_type(advertises)));
            headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
            response
        }
        Ok(Err(refusal)) => refusal.response(),
        Err(answer) => faults::plain(answer, caller),
    };

    let outcome = match admit(state, caller, service, owner, name) {
        // Git sends credentials only when challenged, so this is the start of a call and not a call of its own.
        Ok(None) => {
            return Refusal::new(StatusCode::UNAUTHORIZED, "Authentication required.").response();
        }
        Err(refusal) => Err(refusal),
        Ok(Some(_)) if head.method != if advertises { Method::GET } else { Method::POST } => {
            Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Method not allowed."))
        }
        Ok(Some(admission)) => match (service, advertises) {
            // A fetch makes any number of posts, and exactly one request for the refs.
            (Service::Fetch, true) => {
                let served = faults::serve(state, caller, entry(), |disturbance| {
                    let outcome = fetch::advertise(state, &admission, head);
                    let entry = outcome.as_ref().map_or_else(|it| it.audit(entry()), |_| entry());
                    faults::record(&state.trail, disturbance.as_deref(), entry);
                    std::future::ready(outcome)
                });
                return respond(served.await);
            }
            (Service::Fetch, false) => fetch::upload(&admission, head, body).await,
            (Service::Push, true) => push::advertise(state, &admission),
            (Service::Push, false) => match Push::receive(admission, is_gzip(head), body).await {
                Ok(Some(push)) => {
                    let entry = AuditEntry { body: push.describe(), ..entry() };
                    let served = faults::serve(state, caller, entry.clone(), |disturbance| {
                        push.carry_out(state, entry, disturbance)
                    });
                    return respond(served.await);
                }
                Ok(None) => Ok(whole("")),
                Err(refusal) => Err(refusal),
            },
        },
    };
    if let Err(refusal) = &outcome {
        state.trail.record(refusal.audit(entry()));
    }
    respond(Ok(outcome))
}

/// Gives none when an anonymous caller must show credentials, whether or not the repository exists.
fn admit(
    state: &State,
    caller: &Caller,
    service: Service,
    owner: Option<&str>,
    name: &str,
) -> Result<Option<Admission>, Refusal> {
    if caller.has_bad_credentials {
        let message = "Invalid username or token. Password authentication is not supported for Git operations.";
        return Err(Refusal::new(StatusCode::UNAUTHORIZED, message));
    }
    let actor = caller.actor.clone();
    let world = state.world.lock();
    let Some(owner) = owner else { return admit_to_gist(&world, actor, service, name) };
    let id = world.repo_id(owner, name);
    let authorize = |id| match service {
        Service::Fetch => world.authorize(&actor, id, Need::read(Permission::Contents)),
        Service::Push => world.authorize_push(&actor, id, None),
    };
    let error = match id.clone().and_then(authorize) {
        Ok(repo) => {
            let (target, folder) = (Target::Repo(repo.id), repo.git.path().to_owned());
            return Ok(Some(Admission { actor, target, folder }));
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

fn admit_to_gist(
    world: &World,
    actor: Actor,
    service: Service,
    name: &str,
) -> Result<Option<Admission>, Refusal> {
    let missing = |_| Refusal::new(StatusCode::NOT_FOUND, "Repository not found.");
    let gist = world.gist(name).map_err(missing)?;
    if service == Service::Push && world.gist_to_change(&actor, gist.id).is_err() {
        let Some(account) = actor.account else { return Ok(None) };
        let message = format!("Permission to {name}.git denied to {}.", world[account].login);
        return Err(Refusal::new(StatusCode::FORBIDDEN, message));
    }
    Ok(Some(Admission { actor, target: Target::Gist(gist.id), folder: gist.git.path().to_owned() }))
}

pub(super) fn is_gzip(head: &Parts) -> bool {
    head.headers
        .get(CONTENT_ENCODING)
        .is_some_and(|encoding| encoding == "gzip" || encoding == "x-gzip")
}

pub(super) fn decoded<'a>(body: impl Read + Send + 'a, gzip: bool) -> Box<dyn Read + Send + 'a> {
    if gzip { Box::new(GzDecoder::new(body)) } else { Box::new(body) }
}
