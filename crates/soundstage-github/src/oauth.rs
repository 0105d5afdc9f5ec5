//! Signing in through a browser, which needs a person to approve it. Every attempt is marked as a gap.

use http::request::Parts;
use http::{Response, StatusCode};
use soundstage_core::audit::{AuditEntry, Via};

use crate::caller::Caller;
use crate::faults;
use crate::net::body::{Body, text};
use crate::state::State;

/// The id that the audit trail gives to an attempt.
pub(crate) const OPERATION: &str = "web/oauth";

/// Whether a path on github.com belongs to the device flow or the web flow.
pub(crate) fn is_flow(path: &str) -> bool {
    path.starts_with("/login/device") || path.starts_with("/login/oauth/")
}

/// After a 401, 403, 404 or 422, gh would try the web flow and wait for a browser without end.
pub(crate) async fn refuse(state: &State, caller: &Caller, head: &Parts) -> Response<Body> {
    let status = StatusCode::NOT_IMPLEMENTED;
    let entry = AuditEntry {
        operation: Some(OPERATION.to_owned()),
        ..caller.entry(Via::Web, head, status)
    };
    let gap = AuditEntry { unimplemented: vec![OPERATION.to_owned()], ..entry.clone() };
    let served = faults::serve(state, caller, entry, |disturbance| async move {
        faults::record(&state.trail, disturbance.as_deref(), gap);
        let advice = "nobody is there to approve a sign-in, so use a token";
        text(
            status,
            format!("Soundstage's local GitHub does not implement {OPERATION}: {advice}\n"),
        )
    });
    served.await.unwrap_or_else(|answer| faults::plain(answer, caller))
}
