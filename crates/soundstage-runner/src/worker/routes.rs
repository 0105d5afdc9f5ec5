//! Decides whether a request is for something in the case, or goes out through the parent.

use std::fmt;
use std::io::{self, ErrorKind};
use std::sync::Arc;

use bytes::Bytes;
use http::Request;
use soundstage_agents::outside::{Loopback, Outside, Sending};
use soundstage_core::variables::{as_text, given_name};
use soundstage_github::harness::Server;

use super::stage::Stage;
use crate::gateway::{Gateway, is_loopback};
use crate::protocol::Job;

/// The way to a provider, which is never part of the case.
pub(super) fn gateway(job: &Job, stage: &Stage) -> Arc<dyn Outside> {
    Arc::new(Gateway { socket: stage.folders.gateway.clone(), password: job.password.clone() })
}

/// The way to a judge, which may be one of the case's services, or anywhere.
pub(super) fn to_judge(job: &Job, stage: &Stage) -> Arc<dyn Outside> {
    Arc::new(InsideFirst::new(job, stage, None))
}

/// The way to MCP servers. They do the agent's bidding, so one outside the case must be under `network.allow`.
pub(super) fn to_servers(job: &Job, stage: &Stage) -> Arc<dyn Outside> {
    Arc::new(InsideFirst::new(job, stage, stage.github.local().cloned()))
}

struct InsideFirst {
    gateway: Arc<dyn Outside>,
    /// When one of these is closed its service is down, and whatever has the same port outside is a stranger.
    own_ports: Vec<u16>,
    /// Whose list of allowed hosts applies.
    warden: Option<Server>,
}

impl InsideFirst {
    fn new(job: &Job, stage: &Stage, warden: Option<Server>) -> Self {
        let port = |name| as_text(stage.variables.get(&given_name(name, "PORT"))?).parse().ok();
        let own_ports = job.case.services.iter().filter_map(|it| port(&it.name)).collect();
        Self { gateway: gateway(job, stage), own_ports, warden }
    }
}

impl fmt::Debug for InsideFirst {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InsideFirst").field("own_ports", &self.own_ports).finish_non_exhaustive()
    }
}

impl Outside for InsideFirst {
    fn send(&self, request: Request<Bytes>) -> Sending<'_> {
        Box::pin(async move {
            let url = request.uri();
            let (host, is_plain) =
                (url.host().unwrap_or_default(), url.scheme_str() == Some("http"));
            let port = url.port_u16().unwrap_or(if is_plain { 80 } else { 443 });
            let is_allowed = self.warden.as_ref().is_none_or(|it| it.allows(host, port));
            if is_loopback(url) && is_plain {
                let may_leave = is_allowed && !self.own_ports.contains(&port);
                match Loopback.send(request.clone()).await {
                    Err(error) if error.kind() == ErrorKind::ConnectionRefused && may_leave => {}
                    answer => return answer,
                }
            } else if !is_allowed {
                return Err(io::Error::other(format!("{host} is not under `network.allow`")));
            }
            self.gateway.send(request).await
        })
    }
}
