//! Git's smart HTTP transport.

use std::sync::Arc;

use http::{Request, Response, StatusCode};
use hyper::body::Incoming;
use soundstage_core::audit::{AuditEntry, Via};

use crate::caller::Caller;
use crate::net::body::{Body, text};
use crate::state::State;

/// Answers `/OWNER/NAME[.git]/{info/refs,git-upload-pack,git-receive-pack}`, and records the call.
pub(crate) async fn serve(
    state: &Arc<State>,
    caller: &Caller,
    request: Request<Incoming>,
) -> Response<Body> {
    let status = StatusCode::NOT_IMPLEMENTED;
    let entry = caller.entry(Via::Git, &request.into_parts().0, status);
    state.trail.record(AuditEntry { unimplemented: vec!["git/fetch".to_owned()], ..entry });
    text(status, "Soundstage's local GitHub does not implement git's transport\n")
}
