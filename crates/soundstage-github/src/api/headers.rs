//! The headers that GitHub puts on every API response, and conditional requests.

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU64, Ordering};

use bytes::Bytes;
use http::header::{CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use http::request::Parts;
use http::{HeaderValue, Response, StatusCode};

use super::rate::Usage;
use super::version;
use crate::caller::Caller;

/// A user's token can do whatever the user can, which these scopes say to clients that check.
const SCOPES: &str = "admin:gpg_key, admin:org, admin:org_hook, admin:public_key, admin:repo_hook, \
     admin:ssh_signing_key, codespace, delete_repo, gist, notifications, project, repo, user, workflow, \
     write:discussion";

/// Checks a header's name, or its name and value, as the program is compiled rather than for each response.
macro_rules! header {
    ($name:literal) => {
        const { http::HeaderName::from_static($name) }
    };
    ($name:literal: $value:expr) => {
        (header!($name), const { http::HeaderValue::from_static($value) })
    };
}
pub(super) use header;

/// Room for every header of a usual response, so that the map grows once.
const ROOM: usize = 16;

/// Tags a successful read, and turns it into a 304 when the client holds that tag.
pub(super) fn revalidate(request: &Parts, response: &mut Response<Bytes>) {
    if !request.method.is_safe() || response.status() != StatusCode::OK {
        return;
    }
    let hash = foldhash::quality::FixedState::default().hash_one(response.body());
    let tag = format!("\"{hash:016x}\"");
    let held = request.headers.get(IF_NONE_MATCH).and_then(|held| held.to_str().ok());
    if held.is_some_and(|held| held == "*" || held.contains(&tag)) {
        *response.status_mut() = StatusCode::NOT_MODIFIED;
        *response.body_mut() = Bytes::new();
        response.headers_mut().remove(CONTENT_TYPE);
    }
    response.headers_mut().extend(HeaderValue::try_from(format!("W/{tag}")).map(|tag| (ETAG, tag)));
    response.headers_mut().extend([header!("cache-control": "private, max-age=60, s-maxage=60")]);
}

pub(super) fn add_common(
    request: &Parts,
    caller: &Caller,
    usage: Usage,
    response: &mut Response<Bytes>,
) {
    let headers = response.headers_mut();
    headers.reserve(ROOM);
    headers.extend([
        header!("server": "github.com"),
        header!("vary": "Accept, Authorization, Cookie, X-GitHub-OTP"),
        header!("x-content-type-options": "nosniff"),
    ]);
    let (name, usual) = header!("x-github-media-type": "github.v3; format=json");
    headers.entry(name).or_insert(usual);
    if let Ok(version) = version::selected(&request.headers) {
        headers.insert(header!("x-github-api-version-selected"), HeaderValue::from_static(version));
    }
    if caller.has_scopes() {
        headers.extend([header!("x-oauth-scopes": SCOPES)]);
    }
    if let Ok(id) = request_id().try_into() {
        headers.insert(header!("x-github-request-id"), id);
    }
    usage.describe(headers);
}

fn request_id() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    format!("0000:0000:000000:{:06X}:{:08X}", count >> 32, count & 0xFFFF_FFFF)
}
