//! The programs that run beside the steps.

use std::fs;
use std::path::PathBuf;
use std::task::Poll;
use std::time::{Duration, Instant};

use soundstage_core::audit::Source;
use soundstage_core::event::{Role, Version};
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::position::Position;
use soundstage_core::variables::Variables;
use soundstage_process::{Command, Exit, Tree, port_is_taken, tail};
use soundstage_scenario::Service;

use super::entry::{doing, report};
use super::ready::Probe;
use super::scope::Deadline;
use super::stage::{Stage, cannot};
use super::steps::run::bash;
use crate::protocol::Report;

const LAST_LINES: usize = 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(5);
const LONGEST_LAST_LOOK: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Services {
    running: Vec<Running>,
}

struct Running {
    name: String,
    at: Position,
    tree: Tree,
    log: PathBuf,
    death_reported: bool,
}

impl Services {
    /// Returns once the service is ready. One that does not get there is ended.
    pub(super) async fn start(
        &mut self,
        service: &Service,
        stage: &Stage,
        deadline: &Deadline,
    ) -> Result<(), Failure> {
        let name = &service.name;
        doing(format!("starting the service {name}"));
        let (command, variables) = command(service, stage)?;
        let probe =
            service.ready.as_ref().map(|ready| Probe::new(ready, &variables)).transpose()?;
        let fixed =
            service.port.as_ref().map(|port| port.resolve(&variables)).transpose()?.map(u16::from);
        if let Some(port) = fixed
            .into_iter()
            .chain(probe.as_ref().and_then(Probe::local_port))
            .find(|port| port_is_taken(*port))
        {
            let message = format!(
                "the service {name} needs port {port}, which is already in use; free it, or leave out `port` to get a free one"
            );
            return Err(Failure::setup(message).at(&service.at));
        }
        if let Some(version) = &service.version {
            let version = ask_version(version, &command, deadline).await;
            report(Report::Version(Version { role: Role::Service, name: name.clone(), version }));
        }

        stage.github.set_ambient_source(Source::Service);
        let tree = command.spawn().map_err(|error| {
            Failure::setup(format!("cannot start the service {name}: {error}")).at(&service.at)
        })?;
        let running = Running {
            name: name.clone(),
            at: service.at.clone(),
            tree,
            log: command.stdout,
            death_reported: false,
        };
        if let Some(probe) = probe
            && let Err(reason) = running.await_ready(&probe, deadline).await
        {
            running.tree.end().await;
            return Err(running.failure(&reason));
        }
        self.running.push(running);
        Ok(())
    }

    /// Waits for a service to end by itself, other than one whose end was reported.
    pub(super) async fn death(&mut self) -> Failure {
        loop {
            let living = self.running.iter().filter(|service| !service.death_reported);
            let mut ends: Vec<_> = living.map(|service| Box::pin(service.tree.wait())).collect();
            let any_end = |context: &mut std::task::Context<'_>| {
                if ends.iter_mut().any(|end| end.as_mut().poll(context).is_ready()) {
                    Poll::Ready(())
                } else {
                    Poll::Pending
                }
            };
            std::future::poll_fn(any_end).await;
            drop(ends);
            if let Some(failure) = self.new_death() {
                return failure;
            }
        }
    }

    /// A crash that the last step caused takes a moment to end its process, so this lets busy services come to rest.
    pub(super) async fn last_look(&mut self) -> Result<(), Failure> {
        let started = Instant::now();
        let mut restful_looks = 0;
        while !self.running.is_empty() && restful_looks < 3 && started.elapsed() < LONGEST_LAST_LOOK
        {
            let is_busy = self.running.iter().any(|service| service.tree.is_busy() == Some(true));
            restful_looks = if is_busy { 0 } else { restful_looks + 1 };
            if let Ok(death) = tokio::time::timeout(BETWEEN_LOOKS, self.death()).await {
                return Err(death);
            }
        }
        Ok(())
    }

    /// The failure of a service that has ended by itself, once for each.
    pub(super) fn new_death(&mut self) -> Option<Failure> {
        self.running.iter_mut().filter(|service| !service.death_reported).find_map(|service| {
            let exit = service.tree.exit()?;
            service.death_reported = true;
            Some(service.failure(&died(exit, "in the middle of the case")))
        })
    }

    /// Ends them, last first.
    pub(super) async fn end(self) {
        for service in self.running.iter().rev() {
            service.tree.end().await;
        }
    }
}

impl Running {
    async fn await_ready(&self, probe: &Probe, deadline: &Deadline) -> Result<(), String> {
        let mut last_try = String::new();
        let stop = tokio::select! {
            biased;
            exit = self.tree.wait() => return Err(died(exit, "before it was ready")),
            () = probe.wait(&self.tree, &self.log, &mut last_try) => return Ok(()),
            stop = deadline.limit.reached() => stop,
        };
        let stopped = deadline.failure(stop, "waiting");
        Err(match stopped.kind {
            Kind::Timeout => format!("never got ready: {last_try}; {}", stopped.message),
            _ => "was interrupted while it started".to_owned(),
        })
    }

    fn failure(&self, what: &str) -> Failure {
        Failure::setup(format!("the service {} {what}", self.name))
            .at(&self.at)
            .seen(&tail(&self.log, LAST_LINES))
    }
}

fn died(exit: Exit, when: &str) -> String {
    let hint = if exit.success() { "; a service has to stay in the foreground" } else { "" };
    format!("{exit} {when}{hint}")
}

/// The service's command, and the variables for its other keys.
fn command(service: &Service, stage: &Stage) -> Result<(Command, Variables), Failure> {
    let mut variables = stage.variables.clone();
    let mut named = Variables::default();
    for (name, value) in &service.env {
        let value = value.render(&variables)?;
        variables.set(name, value.clone());
        named.set(name, value);
    }
    let handed = stage.credentials.hand_over(&variables, &named, None, Source::Service)?;
    let env = stage.environment(&handed, stage.credentials.owner(&named), Source::Service)?;
    let logs = stage.folders.evidence.join("services");
    fs::create_dir_all(&logs).map_err(cannot("make a folder for the logs"))?;
    let log = logs.join(format!("{}.log", service.name));
    Ok((bash(&service.run, env, &stage.folders.workspace, log.clone(), log), variables))
}

async fn ask_version(script: &str, service: &Command, deadline: &Deadline) -> Option<String> {
    let answer = service.stdout.with_extension("version.txt");
    let command = bash(script, service.env.clone(), &service.cwd, answer.clone(), answer.clone());
    let exit = command.run(&deadline.limit).await.ok()?;
    exit.success().then(|| tail(&answer, LAST_LINES).trim().to_owned())
}
