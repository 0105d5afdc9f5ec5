//! The control API: what a test may do to the local GitHub, and the program under test may not.

use std::sync::{Arc, OnceLock};

use http::header::AUTHORIZATION;
use http::request::Parts;
use http::{Method, Response, StatusCode};
use parking_lot::Mutex;
use soundstage_core::audit::AuditEntry;
use soundstage_world::random_secret;

use crate::api::Reply;
use crate::caller::secret;
use crate::harness::{Error, Server};
use crate::json::{Json, object};
use crate::net::body::{Body, whole};
use crate::state::State;

pub(crate) const PREFIX: &str = "/_soundstage/";

type Handler = fn(&Server, &Parts) -> Result<Reply, Error>;

const ROUTES: &[(Method, &str, Handler)] = &[
    (Method::GET, "audit", audit),
    (Method::GET, "state", |server, _| Ok(Reply::ok(Json::of(&server.state()?)))),
    (Method::POST, "reset", |server, _| server.reset().map(|()| Reply::no_content())),
];

#[derive(Default)]
pub(crate) struct Control {
    /// There is none until somebody asks for it, so in a scenario nothing can call this API.
    token: OnceLock<String>,
    /// The last call before the latest reset.
    reset_at: Mutex<u64>,
}

impl Server {
    pub(crate) fn control_token(&self) -> Result<&str, Error> {
        let fresh = random_secret("ssc_")?;
        Ok(self.0.control.token.get_or_init(|| fresh))
    }

    /// Returns to the seeded world, with full rate limits and no faults. The seeded users' tokens stay valid.
    pub(crate) fn reset(&self) -> Result<(), Error> {
        let _writing = self.0.trail.begin_write();
        let mut world = self.0.world.lock();
        world.reset()?;
        self.0.faults.clear();
        self.0.meter.reset();
        *self.0.control.reset_at.lock() = self.0.trail.last_seq();
        Ok(())
    }

    /// The calls after the latest reset and after the one numbered `since`.
    pub(crate) fn audit_since_reset(&self, since: u64) -> Vec<AuditEntry> {
        let reset_at = *self.0.control.reset_at.lock();
        self.audit(since.max(reset_at))
    }
}

/// These calls are not GitHub's, so the audit trail has none of them.
pub(crate) fn serve(state: &Arc<State>, head: &Parts) -> Response<Body> {
    let shown = head.headers.get(AUTHORIZATION).and_then(secret);
    let name = head.uri.path().trim_start_matches(PREFIX);
    let reply = match ROUTES.iter().find(|(_, route, _)| *route == name) {
        _ if shown.is_none() || shown.as_ref() != state.control.token.get() => refusal(
            StatusCode::UNAUTHORIZED,
            "The control API takes only its own token, SOUNDSTAGE_CONTROL_TOKEN",
        ),
        None => {
            let known: Vec<String> =
                ROUTES.iter().map(|(method, route, _)| format!("{method} {route}")).collect();
            refusal(StatusCode::NOT_FOUND, &format!("The control API has {}", known.join(", ")))
        }
        Some((method, ..)) if method != head.method => {
            refusal(StatusCode::METHOD_NOT_ALLOWED, &format!("Use {method}"))
                .with_header("allow", method.as_str())
        }
        Some((.., handler)) => handler(&Server(Arc::clone(state)), head)
            .unwrap_or_else(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string())),
    };
    reply.0.map(whole)
}

fn audit(server: &Server, head: &Parts) -> Result<Reply, Error> {
    let since =
        head.uri.query().map_or(Some(0), |query| query.strip_prefix("since=")?.parse().ok());
    Ok(match since {
        Some(since) => Reply::ok(Json::of(&server.audit_since_reset(since))),
        None => refusal(StatusCode::BAD_REQUEST, "The only parameter is `since`, an entry's `seq`"),
    })
}

fn refusal(status: StatusCode, message: &str) -> Reply {
    Reply::json(status, object! { "message": message })
}
