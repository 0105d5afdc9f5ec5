//! One request to a web host, from its head to a response and an entry in the audit trail.

use http::header::{CONTENT_DISPOSITION, CONTENT_TYPE, LOCATION};
use http::request::Parts;
use http::{HeaderName, HeaderValue, Method, Response, StatusCode};
use percent_encoding::percent_decode_str;
use soundstage_core::audit::{AuditEntry, Via};
use soundstage_world::{Error, Result};

use super::visit::{Outcome, Visit};
use super::{downloads, gists, logs, routes};
use crate::caller::Caller;
use crate::links::SIGNATURE;
use crate::net::body::{Body, text, whole};
use crate::net::hosts::Site;
use crate::state::State;
use crate::{faults, mime, urls};

/// The ids that the audit trail gives to what has none in GitHub's OpenAPI description.
pub(crate) const OPERATIONS: &[&str] = &["web/archive", "web/download", "web/page", "web/raw"];

/// Where on GitHub's hosts a request is aimed.
pub(crate) struct Address<'a> {
    pub(crate) site: Site,
    /// Still percent-encoded.
    pub(crate) path: &'a str,
    /// The server's own origin, if the client came by it.
    pub(crate) local: Option<&'a str>,
}

pub(crate) async fn serve(
    state: &State,
    caller: &Caller,
    address: Address<'_>,
    head: &Parts,
) -> Response<Body> {
    let path = percent_decode_str(address.path).decode_utf8_lossy();
    let segments: Vec<_> = path.trim_end_matches('/').split('/').skip(1).collect();
    let operation = operation(address.site, &segments);
    let entry = AuditEntry {
        operation: Some(operation.to_owned()),
        path: address.path.to_owned(),
        query: head.uri.query().map(without_signature),
        ..caller.entry(Via::Web, head, StatusCode::OK)
    };
    let served = faults::serve(state, caller, entry.clone(), |disturbance| async move {
        let answered = answer(state, caller, &address, &segments, head).await;
        let cause = match &answered {
            Err(Error::Storage(cause)) => Some(cause.clone()),
            _ => None,
        };
        let mut response = answered.unwrap_or_else(|error| refusal(&error));
        set(&mut response, HeaderName::from_static("x-content-type-options"), "nosniff");
        let is_gap = response.status() == StatusCode::NOT_IMPLEMENTED;
        let unimplemented = is_gap.then(|| operation.to_owned()).into_iter().collect();
        let entry =
            AuditEntry { status: response.status().as_u16(), unimplemented, cause, ..entry };
        faults::record(&state.trail, disturbance.as_deref(), entry);
        response
    });
    served.await.unwrap_or_else(|answer| faults::plain(answer, caller))
}

async fn answer(
    state: &State,
    caller: &Caller,
    address: &Address<'_>,
    segments: &[&str],
    head: &Parts,
) -> Result<Response<Body>> {
    let query = head.uri.query().unwrap_or_default();
    let visit = Visit {
        actor: if caller.has_bad_credentials {
            &soundstage_world::Actor::ANONYMOUS
        } else {
            &caller.actor
        },
        query,
        local: address.local,
    };

    let outcome = if caller.has_bad_credentials && visit.param(SIGNATURE).is_none() {
        // The host of raw files takes a bad token for one that cannot see the file.
        Err(if address.site == Site::Raw { Error::NotFound } else { Error::BadCredentials })
    } else if matches!(head.method, Method::GET | Method::HEAD) {
        let mut world = state.world.lock();
        match address.site {
            Site::Raw => downloads::raw(&world, &visit, segments),
            Site::Codeload => downloads::archive(&world, &visit, segments),
            Site::Objects => downloads::object(&mut world, &visit, segments),
            Site::Gist => gists::page(&world, &visit, segments),
            Site::GistRaw => gists::raw(&world, segments),
            _ => routes::github(&world, &visit, segments),
        }
    } else {
        Ok(Outcome::Unimplemented)
    };
    respond(outcome?, operation(address.site, segments)).await
}

fn operation(site: Site, segments: &[&str]) -> &'static str {
    match (site, segments) {
        (Site::Raw | Site::GistRaw, _) | (_, [_, _, "raw", ..]) => "web/raw",
        (Site::Codeload, _) | (_, [_, _, "archive" | "tarball" | "zipball", ..]) => "web/archive",
        (Site::Objects, _)
        | (_, ["user-attachments", ..])
        | (_, [_, _, "releases", "download", ..] | [_, _, "releases", "latest", "download", ..]) => {
            "web/download"
        }
        _ => "web/page",
    }
}

async fn respond(outcome: Outcome, operation: &str) -> Result<Response<Body>> {
    Ok(match outcome {
        Outcome::Page(page) => typed("text/html; charset=utf-8", page.finish().into_bytes()),
        // Text is always plain, so that no browser runs a repository's HTML.
        Outcome::Raw { name, bytes } if !mime::is_text(&bytes) => {
            let kind = Some(mime::of(&name, &bytes)).filter(|kind| !kind.starts_with("text/"));
            typed(kind.unwrap_or("application/octet-stream"), bytes)
        }
        Outcome::Raw { bytes, .. } | Outcome::Text(bytes) => text(StatusCode::OK, bytes),
        Outcome::Redirect(url) => {
            let mut response = text(StatusCode::FOUND, "");
            set(&mut response, LOCATION, &url);
            response
        }
        Outcome::Download { name, file } => {
            attachment("application/octet-stream", &name, tokio::fs::read(file).await?)
        }
        Outcome::Archive(archive) => {
            let kind =
                if archive.format == "zip" { "application/zip" } else { "application/x-gzip" };
            let name = format!("{}.{}", archive.top_folder, archive.format);
            attachment(kind, &name, archive.pack().await?)
        }
        Outcome::Log(log) => text(StatusCode::OK, log.text().await?),
        Outcome::Logs { name, entries } => {
            attachment("application/zip", &name, logs::zipped(entries).await?)
        }
        Outcome::Unimplemented => text(
            StatusCode::NOT_IMPLEMENTED,
            format!("Soundstage's local GitHub does not implement this {operation}\n"),
        ),
    })
}

/// The web hosts never say that something is forbidden, only that it is not there.
fn refusal(error: &Error) -> Response<Body> {
    match error {
        Error::Storage(reason) => text(StatusCode::INTERNAL_SERVER_ERROR, reason.clone()),
        Error::BadCredentials => text(StatusCode::UNAUTHORIZED, "401: Bad credentials"),
        _ => text(StatusCode::NOT_FOUND, "404: Not Found"),
    }
}

fn typed(content_type: &str, bytes: Vec<u8>) -> Response<Body> {
    let mut response = Response::new(whole(bytes));
    set(&mut response, CONTENT_TYPE, content_type);
    response
}

fn attachment(content_type: &str, name: &str, bytes: Vec<u8>) -> Response<Body> {
    let mut response = typed(content_type, bytes);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte));
    let disposition = if is_plain {
        format!("attachment; filename={name}")
    } else {
        format!("attachment; filename*=UTF-8''{}", urls::segment(name))
    };
    set(&mut response, CONTENT_DISPOSITION, &disposition);
    response
}

fn set(response: &mut Response<Body>, name: HeaderName, value: &str) {
    response.headers_mut().extend(HeaderValue::from_str(value).map(|value| (name, value)));
}

/// A signature is a credential, and stays out of the audit trail as tokens do.
fn without_signature(query: &str) -> String {
    let mask = |pair: &str| match pair.split_once('=') {
        Some((SIGNATURE, _)) => format!("{SIGNATURE}=***"),
        _ => pair.to_owned(),
    };
    query.split('&').map(mask).collect::<Vec<_>>().join("&")
}
