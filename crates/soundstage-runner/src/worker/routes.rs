//! Decides whether a request is for something in the case, or goes out through the parent.

use std::io::ErrorKind;
use std::sync::Arc;

use bytes::Bytes;
use http::Request;
use soundstage_agents::outside::{Loopback, Outside, Sending};
use soundstage_core::variables::{as_text, given_name};

use super::stage::Stage;
use crate::gateway::{Gateway, is_loopback};
use crate::protocol::Job;

/// The way to a provider, which is never part of the case.
pub(super) fn gateway(job: &Job, stage: &Stage) -> Arc<dyn Outside> {
    Arc::new(Gateway { socket: stage.folders.gateway.clone(), password: job.password.clone() })
}

/// The way to a host that may be one of the case's services.
pub(super) fn inside_first(job: &Job, stage: &Stage, may_leave: bool) -> Arc<dyn Outside> {
    let port = |name| as_text(stage.variables.get(&given_name(name, "PORT"))?).parse().ok();
    let own_ports = job.case.services.iter().filter_map(|service| port(&service.name)).collect();
    Arc::new(InsideFirst { gateway: gateway(job, stage), own_ports, may_leave })
}

#[derive(Debug)]
struct InsideFirst {
    gateway: Arc<dyn Outside>,
    /// When one of these is closed its service is down, and whatever has the same port outside is a stranger.
    own_ports: Vec<u16>,
    may_leave: bool,
}

impl Outside for InsideFirst {
    fn send(&self, request: Request<Bytes>) -> Sending<'_> {
        Box::pin(async move {
            let url = request.uri();
            if is_loopback(url) && url.scheme_str() == Some("http") {
                let is_own = self.own_ports.contains(&url.port_u16().unwrap_or(80));
                match Loopback.send(request.clone()).await {
                    Err(error)
                        if error.kind() == ErrorKind::ConnectionRefused
                            && !is_own
                            && self.may_leave => {}
                    answer => return answer,
                }
            }
            self.gateway.send(request).await
        })
    }
}
