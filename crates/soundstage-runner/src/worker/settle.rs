//! Waiting until deliveries, workflow runs and the services' follow-up work have ended.
//!
//! A round waits for GitHub, then asks each service. It counts only if nothing reached GitHub meanwhile and no service
//! was at work, since work on one side starts work on the other.

use std::time::{Duration, Instant};

use soundstage_core::failure::Failure;
use soundstage_github::harness::Server;
use soundstage_process::Tree;

use super::github::GitHub;
use super::pause::Pause;
use super::scope::Deadline;
use super::service::{DEFAULT_QUIET, Rest};
use super::stage::Stage;

const BETWEEN_LOOKS: Duration = Duration::from_millis(10);

/// A service that waits to try a disturbed call again shows no sign of work, and a rate limit asks for a second.
const TIME_TO_RETRY: Duration = Duration::from_millis(1250);

pub(super) fn time_to_settle(deadline: &Deadline) -> Deadline {
    deadline.unless_chosen(Duration::from_secs(60), "the default time to settle")
}

/// In a disturbed run, a service that may be waiting to try again with no way to say so.
pub(super) fn unprobed(stage: &Stage) -> Option<String> {
    let mut living = stage.services.living().into_iter();
    let service = living.find(|service| matches!(service.rest(), Rest::Quiet(_)))?;
    stage.variation.tally().is_none().then(|| service.name.clone())
}

/// Returns at once if nothing can have started work since the last time.
pub(super) async fn settle(stage: &mut Stage, deadline: &Deadline) -> Result<(), Failure> {
    if stage.review.is_settled() {
        return Ok(());
    }
    if let GitHub::Live(remote) = &stage.github {
        deadline.bound(remote.settle(), "waiting for the repository's runs to end").await??;
    }
    let deadline = time_to_settle(deadline);
    let mut obstacle = String::new();
    let rounds = async {
        let mut pause = Pause::up_to(Duration::from_millis(50));
        while !round(stage, &deadline, &mut obstacle).await {
            pause.take().await;
        }
    };
    if let Err(failure) = deadline.bound(rounds, "waiting for the stage to settle").await {
        let obstacle = stage.github.local().and_then(Server::running_job).unwrap_or(obstacle);
        return Err(Failure { message: format!("{}: {obstacle}", failure.message), ..failure });
    }
    stage.review.settled(&stage.github, &stage.services, &stage.variables);
    Ok(())
}

async fn round(stage: &Stage, deadline: &Deadline, obstacle: &mut String) -> bool {
    let github = stage.github.local();
    let activity = || github.map(Server::activity);
    if obstacle.is_empty() {
        "a call or a webhook has not been answered".clone_into(obstacle);
    }
    let mut before = None;
    if let Some(github) = github {
        github.settle().await;
        before = activity();
        // It may have begun between the two lines above.
        github.settle().await;
    }

    let living = stage.services.living();
    let mut windows = Vec::new();
    for service in &living {
        if let Rest::Quiet(length) = service.rest() {
            windows.push(Window::open(&service.name, Some(&service.tree), *length));
        }
    }
    let disturbed = github.and_then(Server::awaits_retry);
    if !windows.is_empty() && disturbed.is_some_and(|then| then.elapsed() < TIME_TO_RETRY) {
        return false;
    }
    // A bot that a step started has no probe, and no processes that we know of.
    if stage.services.declared.is_empty()
        && github.is_some_and(|github| github.last_delivery_seq() > 0)
    {
        windows.push(Window::open("a webhook's receiver", None, DEFAULT_QUIET));
    }
    while activity() == before {
        let open =
            windows.iter_mut().filter_map(|window| (!window.has_passed()).then_some(window.name));
        let Some(name) = open.last() else { break };
        *obstacle =
            format!("the service {name} keeps using the processor; give it an `idle` probe");
        tokio::time::sleep(BETWEEN_LOOKS).await;
    }
    for service in &living {
        if let Err(reason) = service.ask_if_idle(deadline).await {
            *obstacle = format!("the service {} is not idle: {reason}", service.name);
            return false;
        }
    }
    let is_still = activity() == before;
    if let Some(github) = github.filter(|_| !is_still) {
        *obstacle = format!(
            "calls keep coming ({} so far, and {} webhooks); does a bot answer its own events?",
            github.last_seq(),
            github.last_delivery_seq()
        );
    }
    is_still
}

/// The time for which a service with no probe has shown no sign of work.
struct Window<'a> {
    name: &'a str,
    tree: Option<&'a Tree>,
    length: Duration,
    since: Instant,
    cpu_then: Duration,
    was_busy: bool,
}

impl<'a> Window<'a> {
    fn open(name: &'a str, tree: Option<&'a Tree>, length: Duration) -> Self {
        let cpu_then = tree.and_then(Tree::cpu_time).unwrap_or_default();
        Self { name, tree, length, since: Instant::now(), cpu_then, was_busy: false }
    }

    /// Takes a look. An idle runtime still wakes for its timers, so a little use of the processor is no sign of work.
    /// On a crowded machine a working process may get none at all, so wanting it twice in a row is one.
    fn has_passed(&mut self) -> bool {
        let cpu = self.tree.and_then(Tree::cpu_time).unwrap_or_default();
        let is_busy = self.tree.and_then(Tree::is_busy).unwrap_or_default();
        let tolerated = (self.length / 50).max(Duration::from_millis(10));
        if cpu.abs_diff(self.cpu_then) > tolerated || (is_busy && self.was_busy) {
            (self.since, self.cpu_then) = (Instant::now(), cpu);
        }
        self.was_busy = is_busy;
        !is_busy && self.since.elapsed() >= self.length
    }
}
