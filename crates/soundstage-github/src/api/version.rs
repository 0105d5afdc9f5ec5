//! The versions of the REST API. Handlers answer in the first, and the second is made from that.

use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{HeaderMap, Response};
use serde_json::Value;

use super::ApiError;

/// The first is the default.
pub(crate) const VERSIONS: [&str; 2] = ["2022-11-28", "2026-03-10"];

/// What 2026-03-10 took out of responses, by a member that tells the kind of object.
const REMOVED: &[(&str, &[&str])] = &[
    ("assignees", &["assignee", "merge_commit_sha"]),
    ("current_user_url", &["authorizations_url", "hub_url"]),
    ("full_name", &["has_downloads", "master_branch", "use_squash_pr_title_as_default"]),
    ("git_pull_url", &["forks", "history", "user"]),
    ("resources", &["rate"]),
];

/// What it took out of requests, where it is ignored like any unknown member.
const IGNORED: &[(&str, &str)] =
    &[("issues/create", "assignee"), ("issues/update", "assignee"), ("teams/create", "permission")];

/// The version that a request selects.
pub(super) fn selected(headers: &HeaderMap) -> Result<&'static str, ApiError> {
    let Some(asked) = headers.get("x-github-api-version") else { return Ok(VERSIONS[0]) };
    VERSIONS.into_iter().find(|version| asked == version).ok_or_else(|| {
        let asked = String::from_utf8_lossy(asked.as_bytes());
        let message = format!(
            "The version you specified in the \"X-GitHub-API-Version\" request header, \"{asked}\", is not a supported \
             version. The following versions are currently supported: {VERSIONS:?}."
        );
        ApiError::new(400, message)
    })
}

fn is_second(headers: &HeaderMap) -> bool {
    selected(headers).is_ok_and(|version| version == VERSIONS[1])
}

/// Takes out of a request's body what its version does not have.
pub(super) fn adapt_request(headers: &HeaderMap, operation: &str, body: &mut Value) {
    if let Some(members) = body.as_object_mut().filter(|_| is_second(headers)) {
        members.retain(|name, _| !IGNORED.contains(&(operation, name)));
    }
}

/// Gives a response the shape of the request's version.
pub(super) fn adapt_response(headers: &HeaderMap, response: &mut Response<Bytes>) {
    let is_json = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    if is_second(headers)
        && is_json
        && let Ok(mut body) = serde_json::from_slice(response.body())
    {
        modernise(&mut body);
        *response.body_mut() = body.to_string().into();
    }
}

fn modernise(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(modernise),
        Value::Object(members) => {
            for (mark, removed) in REMOVED {
                if members.contains_key(*mark) {
                    members.retain(|name, _| !removed.contains(&name.as_str()));
                }
            }
            // The first version lists a submodule as a file that cannot be downloaded.
            if members.get("type").is_some_and(|kind| kind == "file")
                && members.get("download_url") == Some(&Value::Null)
            {
                members.insert("type".to_owned(), "submodule".into());
            }
            members.values_mut().for_each(modernise);
        }
        _ => {}
    }
}
