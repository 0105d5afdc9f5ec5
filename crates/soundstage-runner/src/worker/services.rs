//! The programs that run beside the steps, taken together.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::task::Poll;
use std::time::{Duration, Instant};

use soundstage_core::failure::Failure;
use soundstage_core::problem::suggest;
use soundstage_core::timeline::LANE_END;
use soundstage_process::LineTimes;
use soundstage_scenario::Service;

use super::scope::Deadline;
use super::service::Running;
use super::stage::Stage;

const BETWEEN_LOOKS: Duration = Duration::from_millis(5);
const LONGEST_LAST_LOOK: Duration = Duration::from_secs(2);

pub(super) struct Services {
    pub(super) declared: Vec<Service>,
    /// When the lines of each one's log were printed, by name.
    pub(super) line_times: BTreeMap<String, LineTimes>,
    /// In the order in which they started. A sweep replaces one while a step runs.
    running: Rc<RefCell<Vec<Rc<Running>>>>,
}

impl Services {
    pub(super) fn new(declared: Vec<Service>) -> Self {
        let line_times =
            declared.iter().map(|it| (it.name.clone(), LineTimes::new(LANE_END + 1))).collect();
        Self { declared, line_times, running: Rc::default() }
    }

    fn running(&self) -> Vec<Rc<Running>> {
        self.running.borrow().clone()
    }

    /// Those that have been started, and have neither been stopped nor died.
    pub(super) fn living(&self) -> Vec<Rc<Running>> {
        self.running().into_iter().filter(|service| service.tree.exit().is_none()).collect()
    }

    /// Kills whichever is connected to GitHub, on these ports, and starts it again. Where that cannot be told, all are
    /// killed. It borrows nothing, and does nothing until it is awaited.
    pub(super) fn kill_and_restart(
        &self,
        ports: [u16; 2],
        deadline: Deadline,
    ) -> impl Future<Output = Result<(), Failure>> + use<> {
        let services = Self { running: Rc::clone(&self.running), ..Self::new(Vec::new()) };
        async move {
            let calls = |it: &Rc<Running>| it.tree.is_connected_to(&ports) == Some(true);
            let mut victims = services.living();
            if victims.iter().any(calls) {
                victims.retain(calls);
            }
            for victim in &victims {
                victim.watched.set(false);
                victim.tree.kill().await;
            }
            for victim in &victims {
                let again = Rc::new(victim.again(&deadline).await?);
                let mut running = services.running.borrow_mut();
                let places = running.iter_mut().filter(|it| Rc::ptr_eq(it, victim));
                places.for_each(|place| *place = Rc::clone(&again));
            }
            Ok(())
        }
    }

    /// Waits for one that is running now to end by itself. It borrows nothing, so a step can run meanwhile.
    pub(super) fn death(&self) -> impl Future<Output = Failure> + use<> {
        let services = self.running();
        async move {
            let mut ends: Vec<_> =
                services.iter().map(|service| (service, Box::pin(service.tree.wait()))).collect();
            std::future::poll_fn(|context| {
                let mut death = None;
                ends.retain_mut(|(service, end)| {
                    let has_ended = death.is_none() && end.as_mut().poll(context).is_ready();
                    if has_ended {
                        death = service.new_death();
                    }
                    !has_ended
                });
                death.map_or(Poll::Pending, Poll::Ready)
            })
            .await
        }
    }

    /// The failure of a service that has ended by itself, once for each.
    pub(super) fn new_death(&self) -> Option<Failure> {
        self.running().iter().find_map(|service| service.new_death())
    }

    /// A crash that the last step caused takes a moment to end its process, so this lets busy services come to rest.
    pub(super) async fn last_look(&self) -> Result<(), Failure> {
        let started = Instant::now();
        let mut restful_looks = 0;
        while !self.running().is_empty()
            && restful_looks < 3
            && started.elapsed() < LONGEST_LAST_LOOK
        {
            let is_busy = self.running().iter().any(|service| service.tree.is_busy() == Some(true));
            restful_looks = if is_busy { 0 } else { restful_looks + 1 };
            if let Ok(death) = tokio::time::timeout(BETWEEN_LOOKS, self.death()).await {
                return Err(death);
            }
        }
        Ok(())
    }

    /// From here on, a service's end is no failure.
    pub(super) fn stop_watching(&self) {
        self.running().iter().for_each(|service| service.watched.set(false));
    }

    /// Ends them, last first.
    pub(super) async fn end(&mut self) {
        for service in self.running.take().into_iter().rev() {
            service.tree.end().await;
        }
    }

    fn find(&self, name: &str) -> Result<(Service, Option<usize>), Failure> {
        let service =
            self.declared.iter().find(|service| service.name == name).ok_or_else(|| {
                let hint = suggest(name, self.declared.iter().map(|service| service.name.as_str()));
                Failure::setup(format!("unknown service `{name}`: {hint}"))
            })?;
        Ok((service.clone(), self.running().iter().position(|running| running.name == name)))
    }
}

/// Starts a service that is not running. Webhooks that were sent while it was down have failed by then.
pub(super) async fn start(
    stage: &mut Stage,
    name: &str,
    deadline: &Deadline,
) -> Result<(), Failure> {
    let (service, None) = stage.services.find(name)? else {
        return Err(Failure::setup(format!(
            "the service {name} is already running; use `restart`"
        )));
    };
    deadline
        .bound(stage.github.deliveries_answered(), "waiting for webhooks to be answered")
        .await?;
    let running = Running::start(&service, stage, deadline).await?;
    stage.services.running.borrow_mut().push(Rc::new(running));
    if stage.services.running().len() == stage.services.declared.len() {
        stage.github.local().inspect(|github| github.allow_kills(true));
        stage.review.services_are_up(&stage.github);
    }
    Ok(())
}

/// Ends a service's whole tree, once it has answered the webhooks that were sent while it ran.
pub(super) async fn stop(
    stage: &mut Stage,
    name: &str,
    deadline: &Deadline,
) -> Result<(), Failure> {
    let (_, Some(index)) = stage.services.find(name)? else {
        return Err(Failure::setup(format!("the service {name} is not running")));
    };
    deadline
        .bound(stage.github.deliveries_answered(), "waiting for webhooks to be answered")
        .await?;
    if let Some(github) = stage.github.local() {
        github.allow_kills(false);
        deadline.bound(github.outage_over(), "waiting for a killed service to come back").await?;
    }
    stage.review.a_service_is_down(&stage.github);
    let running = stage.services.running.borrow_mut().remove(index);
    let death = running.new_death();
    running.watched.set(false);
    running.tree.end().await;
    death.map_or(Ok(()), Err)
}
