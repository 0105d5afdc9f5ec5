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

const CONSTANT: &[(&str, &str)] = &[
    ("server", "github.com"),
    ("vary", "Accept, Authorization, Cookie, X-GitHub-OTP"),
    ("x-content-type-options", "nosniff"),
];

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
    response
        .headers_mut()
        .insert("cache-control", HeaderValue::from_static("private, max-age=60, s-maxage=60"));
}

pub(super) fn add_common(
    request: &Parts,
    caller: &Caller,
    usage: Usage,
    response: &mut Response<Bytes>,
) {
    let headers = response.headers_mut();
    for (name, value) in CONSTANT {
        headers.insert(*name, HeaderValue::from_static(value));
    }
    headers
        .entry("x-github-media-type")
        .or_insert(HeaderValue::from_static("github.v3; format=json"));
    if let Ok(version) = version::selected(&request.headers) {
        headers.insert("x-github-api-version-selected", HeaderValue::from_static(version));
    }
    if caller.has_scopes() {
        headers.insert("x-oauth-scopes", HeaderValue::from_static(SCOPES));
    }
    if let Ok(id) = request_id().try_into() {
        headers.insert("x-github-request-id", id);
    }
    usage.describe(headers);
}

fn request_id() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(1);
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    format!("0000:0000:000000:{:06X}:{:08X}", count >> 32, count & 0xFFFF_FFFF)
}
