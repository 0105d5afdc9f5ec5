//! What ends a case whatever its steps expect: a gap in the local GitHub, a webhook that was not taken, a call that
//! came after a settle, a fault that never fired. Only the local GitHub can tell of these.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::Duration;

use soundstage_core::audit::{AuditEntry, Source};
use soundstage_core::delivery::Delivery;
use soundstage_core::failure::Failure;
use soundstage_core::position::Position;
use soundstage_core::text::counted;
use soundstage_core::variables::{Variables, as_text, given_name};
use soundstage_github::harness::Server;
use soundstage_process::peers_of;
use soundstage_scenario::Action;

use super::github::GitHub;
use super::services::Services;

/// How long webhooks under way are waited for, to tell their connections from a step's.
const PATIENCE: Duration = Duration::from_secs(10);

/// How much of the record has been looked at, and what is needed to judge the rest.
#[derive(Default)]
pub(super) struct Review {
    gaps_reported: usize,
    troubles_reported: usize,
    calls_checked: u64,
    /// Deliveries to different receivers end out of order, so these are the numbers beyond the first gap.
    deliveries_checked: (u64, BTreeSet<u64>),
    /// The deliveries that were queued while a service was stopped or starting.
    outages: Vec<Range<u64>>,
    /// Whether a webhook that was not taken is no failure.
    overlooks_webhooks: bool,
    /// Present from a settle until something gives the services new work.
    calm: Option<Calm>,
    /// Each fault's number, and its step.
    pub(super) faults: Vec<(u64, Position)>,
}

struct Calm {
    /// The last call before it.
    seq: u64,
    /// The last delivery before it.
    delivery_seq: u64,
    /// Whether a step since then may have connected to a service.
    has_run_a_command: bool,
    /// Each service's port, and the connections to it by then.
    connections: Vec<(u16, BTreeSet<String>)>,
}

impl Calm {
    /// Whether a service has had a connection since then that was no webhook's. One that a late call set off is no cause of it.
    async fn was_connected_to(&self, github: &Server) -> bool {
        let decided = async {
            loop {
                let ended = github.deliveries(self.delivery_seq).len() as u64;
                let new =
                    |(port, known): &(u16, _)| peers_of(*port).difference(known).count() as u64;
                let new: u64 = self.connections.iter().map(new).sum();
                let queued = github.last_delivery_seq().saturating_sub(self.delivery_seq);
                if new <= ended || new > queued {
                    return new > queued;
                }
                // A webhook under way may or may not have connected yet.
                github.deliveries_answered().await;
                tokio::task::yield_now().await;
            }
        };
        tokio::time::timeout(PATIENCE, decided).await.unwrap_or(false)
    }
}

impl Review {
    pub(super) fn a_service_is_down(&mut self, github: &GitHub) {
        let Some(github) = github.local() else { return };
        if self.outages.last().is_none_or(|outage| outage.end != u64::MAX) {
            self.outages.push(github.last_delivery_seq() + 1..u64::MAX);
        }
    }

    pub(super) fn services_are_up(&mut self, github: &GitHub) {
        let Some(github) = github.local() else { return };
        if let Some(outage) = self.outages.last_mut() {
            outage.end = github.last_delivery_seq() + 1;
        }
    }

    pub(super) fn overlook_webhooks(&mut self) {
        self.overlooks_webhooks = true;
    }

    /// Has [`Self::new_gap`] tell again of what it has told.
    pub(super) fn forget_gaps(&mut self) {
        (self.gaps_reported, self.troubles_reported, self.calls_checked) = (0, 0, 0);
    }

    pub(super) fn is_settled(&self) -> bool {
        self.calm.is_some()
    }

    pub(super) fn settled(&mut self, github: &GitHub, services: &Services, variables: &Variables) {
        let Some(github) = github.local() else { return };
        let ports = services.living().into_iter().filter_map(|service| {
            as_text(variables.get(&given_name(&service.name, "PORT"))?).parse().ok()
        });
        let connections = ports.map(|port| (port, peers_of(port))).collect();
        self.calm = Some(Calm {
            seq: github.last_seq(),
            delivery_seq: github.last_delivery_seq(),
            has_run_a_command: false,
            connections,
        });
    }

    /// Ends the calm if a step that is about to run can give a service work without GitHub's knowing.
    pub(super) fn before(&mut self, action: &Action, services: &Services) {
        let is_cause = match action {
            Action::Run(run) => {
                self.calm.iter_mut().for_each(|calm| calm.has_run_a_command = true);
                let names = |name: &str| {
                    ["PORT", "DIR"]
                        .iter()
                        .any(|suffix| run.command.contains(&given_name(name, suffix)))
                };
                services.declared.iter().any(|service| names(&service.name))
            }
            Action::Prompt(_)
            | Action::Tool(_)
            | Action::Deliver(_)
            | Action::Redeliver { .. }
            | Action::Service { .. }
            | Action::Workflow(_)
            | Action::Clock(_) => true,
            Action::Api(_) | Action::File(_) | Action::Audit { .. } | Action::Deliveries { .. } => {
                false
            }
            Action::Transcript(_) | Action::Usage(_) | Action::Calls { .. } => false,
            Action::Settle | Action::Fault(_) | Action::Phase(_) => false,
        };
        if is_cause {
            self.disturb();
        }
    }

    pub(super) fn disturb(&mut self) {
        self.calm = None;
    }

    /// The failure that what has happened since this was last asked amounts to.
    pub(super) async fn news(&mut self, github: &GitHub, services: &Services) -> Option<Failure> {
        let late = self.late_call(github).await;
        let (gap, refused) = (self.new_gap(github), self.refused_webhook(github, services));
        services.new_death().or(gap).or(refused).or(late)
    }

    /// The failure of having called something that the local GitHub lacks or broke on, or of a job that it cannot run.
    pub(super) fn new_gap(&mut self, github: &GitHub) -> Option<Failure> {
        let github = github.local()?;
        let mut calls = github.audit(self.calls_checked);
        self.calls_checked += calls.len() as u64;
        if let Some(call) = calls.find(|call| call.status == 500 && call.fault.is_none()) {
            let AuditEntry { method, path, cause, .. } = call;
            let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
            return Some(Failure::setup(format!(
                "the local GitHub broke on {method} {path}{cause}"
            )));
        }
        let troubles = github.job_troubles();
        let reported = std::mem::replace(&mut self.troubles_reported, troubles.len());
        if let Some(trouble) = troubles.get(reported) {
            return Some(Failure::setup(trouble));
        }
        let gaps = github.unimplemented();
        let new = gaps.get(self.gaps_reported..).filter(|new| !new.is_empty())?.join(", ");
        self.gaps_reported = gaps.len();
        Some(Failure::setup(format!(
            "GitHub has {new}, but the local GitHub does not implement it, so the result cannot be trusted. \
             If it does not matter here, list it under `github.tolerate`"
        )))
    }

    /// A bot's silence says nothing about a webhook that it never took.
    fn refused_webhook(&mut self, github: &GitHub, services: &Services) -> Option<Failure> {
        let github = github.local().filter(|_| !self.overlooks_webhooks)?;
        let (all_up_to, beyond) = &mut self.deliveries_checked;
        let mut new = github.deliveries(*all_up_to);
        new.retain(|delivery| beyond.insert(delivery.seq));
        while beyond.remove(&(*all_up_to + 1)) {
            *all_up_to += 1;
        }
        let is_excused = |delivery: &Delivery| match delivery.status {
            _ if delivery.hand_written => true,
            Some(status) => (200..300).contains(&status),
            None => self.outages.iter().any(|outage| outage.contains(&delivery.seq)),
        };
        let Delivery { event, action, url, status, error, response, .. } =
            new.into_iter().find(|delivery| !is_excused(delivery))?;
        let name = action.map_or(event.clone(), |action| format!("{event}.{action}"));
        let instead = status.map_or_else(
            || format!("there was no answer: {}", error.unwrap_or_default()),
            |status| format!("it answered {status}"),
        );
        let logs = services.living().into_iter().map(|service| service.last_lines());
        let seen: Vec<String> =
            std::iter::once(response).chain(logs).filter(|text| !text.trim().is_empty()).collect();
        Some(
            Failure::assertion(format!(
                "expected {url} to answer the webhook {name} with 2xx, but {instead}"
            ))
            .seen(&seen.join("\n")),
        )
    }

    async fn late_call(&mut self, github: &GitHub) -> Option<Failure> {
        let github = github.local()?;
        let calm = self.calm.as_ref()?;
        let (mut late, mut has_write) = (None, false);
        for call in github.audit(calm.seq) {
            if call.source == Source::Service {
                late.get_or_insert(call);
            } else {
                has_write |= call.write;
            }
        }
        // Listing connections is slow, so it is left out when it can change nothing.
        let has_cause = has_write
            || ((calm.has_run_a_command || late.is_some()) && calm.was_connected_to(github).await);
        if has_cause || late.is_some() {
            self.disturb();
        }
        let call = late.filter(|_| !has_cause)?;
        Some(Failure::setup(format!(
            "a service called {} {} after the stage had settled, with no new cause, so a check may have come too early. \
             Raise the service's `quiet`, or make its `idle` probe count that work",
            call.method, call.path
        )))
    }

    /// A case that was meant to meet a fault, and never did, has not shown what it set out to.
    pub(super) fn unfired_fault(&self, github: &GitHub) -> Option<Failure> {
        let unfired = github.local()?.unfired_faults();
        let (_, at) = self.faults.iter().find(|(number, _)| unfired.contains(number))?;
        Some(Failure::setup("this fault never fired: no call matched it").at(at))
    }
}

/// A note on the calls that GitHub refused a service for its credentials, which a bot often keeps to itself.
pub(super) fn refused_calls(github: &GitHub) -> Option<String> {
    let refused = github.local()?.audit(0).filter(|call| {
        call.source == Source::Service && call.fault.is_none() && matches!(call.status, 401 | 403)
    });
    let (AuditEntry { method, path, status, .. }, count) = refused.zip(1..).last()?;
    let count = counted(count, "call");
    Some(format!(" (GitHub refused {count} of a service, last {method} {path} with {status})"))
}
