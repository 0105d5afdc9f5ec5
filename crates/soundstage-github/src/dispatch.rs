//! Sends a request to the API, git or the web pages, by its host and path.

use std::sync::Arc;

use bytes::Bytes;
use http::header::{DATE, HOST};
use http::uri::Authority;
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body as _, Incoming};
use jiff::fmt::rfc2822::DateTimePrinter;

use crate::actions::storage;
use crate::api::ApiError;
use crate::api::serve::ApiRequest;
use crate::caller::Caller;
use crate::links::MIRROR;
use crate::net::body::{Body, whole};
use crate::net::hosts::Site;
use crate::net::listen::Door;
use crate::state::State;
use crate::web::Address;
use crate::{control, git, web};

/// The most that an API request may send, in bytes.
const MAX_BODY: usize = 50 << 20;

/// GitHub's limit on a release's asset, in bytes, and ours on an artifact or a cache.
const MAX_UPLOAD: usize = 2 << 30;

pub(crate) async fn answer(
    state: Arc<State>,
    request: Request<Incoming>,
    door: Door,
) -> Response<Body> {
    let site = authority(&request).map_or(Site::Local, |authority| Site::of(authority.host()));
    if site == Site::Local && request.uri().path().starts_with(control::PREFIX) {
        return control::serve(state, request).await;
    }
    let in_flight = state.activity.begin();
    let mut response = route(&state, request, site, door).await;
    let date = DateTimePrinter::new().timestamp_to_rfc9110_string(&state.world.lock().now());
    response.headers_mut().extend(date.ok().and_then(|date| Some((DATE, date.try_into().ok()?))));
    // A streamed answer is in flight until its body is dropped. `map_err` keeps the length, as `map_frame` does not.
    response.map(|body| {
        body.map_err(move |error| {
            let _held = &in_flight;
            error
        })
        .boxed_unsync()
    })
}

async fn route(
    state: &Arc<State>,
    request: Request<Incoming>,
    site: Site,
    door: Door,
) -> Response<Body> {
    let authority = authority(&request);
    let caller = Caller::identify(state, request.headers());
    let scheme = if door.tls { "https" } else { "http" };
    let origin = match (authority, site) {
        (None, _) => format!("{scheme}://{}", door.address),
        (Some(authority), Site::Local) => format!("{scheme}://{authority}"),
        (Some(_), _) => format!("{scheme}://api.github.com"),
    };
    let (head, body) = request.into_parts();
    let path = head.uri.path();
    if let Some((mirrored, path)) = mirrored(path).filter(|_| site == Site::Local) {
        let address = Address { site: mirrored, path, local: Some(&origin) };
        return web::serve(state, &caller, address, &head).await;
    }
    if site == Site::Local && path.starts_with(storage::PREFIX) {
        let job = state.world.lock().calling_job(&caller.actor).map(drop);
        let body = match job {
            Ok(()) => read(body, MAX_UPLOAD).await,
            Err(error) => Err(error.into()),
        };
        return storage::serve(state, caller.actor, head, body).await;
    }
    if site == Site::Web && crate::oauth::is_flow(path) {
        return crate::oauth::refuse(state, &caller, &head).await;
    }
    if let Some(route) = git::Route::find(site, path) {
        return git::serve(state, &caller, route, &head, body).await;
    }
    if !matches!(site, Site::Api | Site::Uploads | Site::Local) {
        return web::serve(state, &caller, Address { site, path, local: None }, &head).await;
    }
    let is_upload =
        caller.login.is_some() && path.contains("/releases/") && path.ends_with("/assets");
    let body = read(body, if is_upload { MAX_UPLOAD } else { MAX_BODY }).await;
    ApiRequest::new(&head, &caller, site, origin).serve(state, body).await.map(whole)
}

/// The web host and the path on it that a path under [`MIRROR`] stands for.
fn mirrored(path: &str) -> Option<(Site, &str)> {
    let rest = path.strip_prefix(MIRROR)?;
    let (host, path) = rest.split_at(rest.find('/')?);
    Some((Site::of(host), path))
        .filter(|(site, _)| !matches!(site, Site::Api | Site::Uploads | Site::Local))
}

fn authority(request: &Request<Incoming>) -> Option<Authority> {
    request
        .uri()
        .authority()
        .cloned()
        .or_else(|| request.headers().get(HOST)?.as_bytes().try_into().ok())
}

async fn read(body: Incoming, limit: usize) -> Result<Bytes, ApiError> {
    let too_large = || {
        ApiError::new(
            413,
            format!("The request body is too large (maximum is {} MiB)", limit >> 20),
        )
    };
    if body.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    match Limited::new(body, limit).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(error) => {
            Err(ApiError::new(400, format!("The request body could not be read: {error}")))
        }
    }
}
