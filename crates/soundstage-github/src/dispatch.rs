//! Sends a request to the API, git or the web pages, by its host and path.

use std::sync::Arc;

use bytes::Bytes;
use http::header::HOST;
use http::uri::Authority;
use http::{Request, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body as _, Incoming};

use crate::api::ApiError;
use crate::api::serve::ApiRequest;
use crate::caller::Caller;
use crate::net::body::{Body, whole};
use crate::net::hosts::Site;
use crate::net::listen::Door;
use crate::state::State;
use crate::{git, web};

/// The most that an API request may send, in bytes.
const MAX_BODY: usize = 50 << 20;

pub(crate) async fn answer(
    state: Arc<State>,
    request: Request<Incoming>,
    door: Door,
) -> Response<Body> {
    let in_flight = state.activity.begin();
    let response = route(&state, request, door).await;
    // A streamed answer is in flight until its body is dropped. `map_err` keeps the length, as `map_frame` does not.
    response.map(|body| {
        body.map_err(move |error| {
            let _held = &in_flight;
            error
        })
        .boxed_unsync()
    })
}

async fn route(state: &Arc<State>, request: Request<Incoming>, door: Door) -> Response<Body> {
    let authority = authority(&request);
    let site = authority.as_ref().map_or(Site::Local, |authority| Site::of(authority.host()));
    if site == Site::Local && request.uri().path().starts_with(crate::control::PREFIX) {
        return crate::control::serve(state, &request.into_parts().0);
    }
    let caller = Caller::identify(state, request.headers());
    match site {
        Site::Web | Site::Local if is_git(request.uri().path()) => {
            git::serve(state, &caller, request).await
        }
        Site::Api | Site::Uploads | Site::Local => {
            let scheme = if door.tls { "https" } else { "http" };
            let origin = match (authority, site) {
                (None, _) => format!("{scheme}://{}", door.address),
                (Some(authority), Site::Local) => format!("{scheme}://{authority}"),
                (Some(_), _) => format!("{scheme}://api.github.com"),
            };
            let (head, body) = request.into_parts();
            let body = read(body).await;
            ApiRequest::new(&head, &caller, site, origin).answer(state, body).map(whole)
        }
        Site::Web | Site::Codeload | Site::Gist | Site::Raw | Site::Objects | Site::GistRaw => {
            web::serve(state, &caller, site, &request.into_parts().0)
        }
    }
}

fn authority(request: &Request<Incoming>) -> Option<Authority> {
    request
        .uri()
        .authority()
        .cloned()
        .or_else(|| request.headers().get(HOST)?.as_bytes().try_into().ok())
}

/// Whether the path is `/OWNER/NAME` followed by one of the three that git's transport uses.
fn is_git(path: &str) -> bool {
    matches!(path.splitn(4, '/').nth(3), Some("info/refs" | "git-upload-pack" | "git-receive-pack"))
}

async fn read(body: Incoming) -> Result<Bytes, ApiError> {
    let too_large = || {
        ApiError::new(
            413,
            format!("The request body is too large (maximum is {} MiB)", MAX_BODY >> 20),
        )
    };
    if body.size_hint().lower() > MAX_BODY as u64 {
        return Err(too_large());
    }
    match Limited::new(body, MAX_BODY).collect().await {
        Ok(body) => Ok(body.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(too_large()),
        Err(error) => {
            Err(ApiError::new(400, format!("The request body could not be read: {error}")))
        }
    }
}
