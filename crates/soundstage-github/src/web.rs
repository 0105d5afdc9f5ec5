//! GitHub's pages and downloads. None is served, and each request for one is marked as a gap.

use http::request::Parts;
use http::{Response, StatusCode};
use soundstage_core::audit::{AuditEntry, Via};

use crate::caller::Caller;
use crate::net::body::{Body, text};
use crate::net::hosts::Site;
use crate::state::State;

/// The ids that the audit trail gives to what has none in GitHub's OpenAPI description.
pub(crate) const OPERATIONS: &[&str] = &["web/archive", "web/download", "web/page", "web/raw"];

pub(crate) fn serve(state: &State, caller: &Caller, site: Site, head: &Parts) -> Response<Body> {
    let operation = match site {
        Site::Raw | Site::GistRaw => "web/raw",
        Site::Codeload => "web/archive",
        Site::Objects => "web/download",
        _ => "web/page",
    };
    let status = StatusCode::NOT_IMPLEMENTED;
    state.trail.record(AuditEntry {
        operation: Some(operation.to_owned()),
        unimplemented: vec![operation.to_owned()],
        ..caller.entry(Via::Web, head, status)
    });
    text(status, format!("Soundstage's local GitHub does not implement {operation}\n"))
}
