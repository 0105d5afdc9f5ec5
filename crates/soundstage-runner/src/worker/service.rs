//! One start of one service.

use std::cell::Cell;
use std::fs;
use std::rc::Rc;
use std::time::Duration;

use soundstage_core::audit::Source;
use soundstage_core::event::{Role, Version};
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::matchers::regex;
use soundstage_core::position::Position;
use soundstage_core::variables::{Variables, as_text, given_name};
use soundstage_process::{Command, Exit, LineTimes, Tree, port_is_taken, tail};
use soundstage_scenario::{Idle, Service};

use super::entry::{doing, report};
use super::local_http::Url;
use super::ready::Probe;
use super::scope::Deadline;
use super::stage::{Stage, cannot};
use super::steps::run::bash;
use super::understudy::{self, Cues};
use crate::protocol::Report;

const LAST_LINES: usize = 20;
pub(super) const DEFAULT_QUIET: Duration = Duration::from_millis(500);

pub(super) struct Running {
    pub(super) name: String,
    pub(super) tree: Tree,
    /// Whether its end would be news.
    pub(super) watched: Cell<bool>,
    launch: Rc<Launch>,
}

/// All that it takes to start a service.
struct Launch {
    at: Position,
    command: Command,
    probe: Option<Probe>,
    rest: Rest,
    line_times: Option<LineTimes>,
}

/// How to tell that a service has no work pending.
pub(super) enum Rest {
    Http(Url),
    Run(Command),
    /// It has shown no sign of work for this long.
    Quiet(Duration),
}

impl Running {
    /// Returns once the service is ready. One that does not get there is ended.
    pub(super) async fn start(
        service: &Service,
        stage: &Stage,
        deadline: &Deadline,
    ) -> Result<Self, Failure> {
        let name = &service.name;
        doing(format!("starting the service {name}"));
        let (mut launch, variables) = Launch::new(service, stage)?;
        let fixed =
            service.port.as_ref().map(|port| port.resolve(&variables)).transpose()?.map(u16::from);
        let mut ports = fixed.into_iter().chain(launch.probe.as_ref().and_then(Probe::local_port));
        if let Some(port) = ports.find(|port| port_is_taken(*port)) {
            let message = format!(
                "the service {name} needs port {port}, which is already in use; free it, or leave out `port` to get a free one"
            );
            return Err(Failure::setup(message).at(&service.at));
        }
        if stage.variation.has_understudy(name) {
            launch = launch.understudy(name, stage)?;
        } else if let (Some(script), false) = (&service.version, launch.command.stdout.exists()) {
            let version = ask(&beside(&launch.command, script, "version.txt"), deadline).await.ok();
            report(Report::Version(Version { role: Role::Service, name: name.clone(), version }));
        }
        stage.github.set_ambient_source(Source::Service);
        Self::launch(name, Rc::new(launch), deadline).await
    }

    /// Starts it once more, as it was started.
    pub(super) async fn again(&self, deadline: &Deadline) -> Result<Self, Failure> {
        Self::launch(&self.name, Rc::clone(&self.launch), deadline).await
    }

    async fn launch(name: &str, launch: Rc<Launch>, deadline: &Deadline) -> Result<Self, Failure> {
        let earlier = fs::metadata(&launch.command.stdout).map_or(0, |log| log.len() as usize);
        let tree = launch.command.spawn_timed(launch.line_times.clone()).map_err(|error| {
            Failure::setup(format!("cannot start the service {name}: {error}")).at(&launch.at)
        })?;
        let running = Self { name: name.to_owned(), tree, watched: Cell::new(true), launch };
        if let Some(probe) = &running.launch.probe
            && let Err(reason) = running.await_ready(probe, earlier, deadline).await
        {
            running.tree.end().await;
            return Err(running.failure(&reason));
        }
        Ok(running)
    }

    pub(super) fn rest(&self) -> &Rest {
        &self.launch.rest
    }

    async fn await_ready(
        &self,
        probe: &Probe,
        earlier: usize,
        deadline: &Deadline,
    ) -> Result<(), String> {
        let deadline = deadline.unless_chosen(Duration::from_secs(30), "the default start-up time");
        let mut last_try = String::new();
        let stop = tokio::select! {
            biased;
            exit = self.tree.wait() => return Err(died(exit, "before it was ready")),
            () = probe.wait(&self.tree, &self.launch.command.stdout, earlier, &mut last_try) => return Ok(()),
            stop = deadline.limit.reached() => stop,
        };
        let stopped = deadline.failure(stop, "waiting");
        Err(match stopped.kind {
            Kind::Timeout => format!("never got ready: {last_try}; {}", stopped.message),
            _ => "was interrupted while it started".to_owned(),
        })
    }

    /// The failure of having ended by itself, once.
    pub(super) fn new_death(&self) -> Option<Failure> {
        let exit = self.tree.exit().filter(|_| self.watched.get())?;
        self.watched.set(false);
        Some(self.failure(&died(exit, "in the middle of the case")))
    }

    /// Asks its `idle` probe, if it has one. The error says why it is not idle.
    pub(super) async fn ask_if_idle(&self, deadline: &Deadline) -> Result<(), String> {
        match self.rest() {
            Rest::Http(url) => url.probe().await,
            Rest::Run(command) => ask(command, deadline).await.map(drop),
            Rest::Quiet(_) => Ok(()),
        }
    }

    pub(super) fn last_lines(&self) -> String {
        tail(&self.launch.command.stdout, LAST_LINES)
    }

    fn failure(&self, what: &str) -> Failure {
        Failure::setup(format!("the service {} {what}", self.name))
            .at(&self.launch.at)
            .seen(&self.last_lines())
    }
}

impl Launch {
    /// Also returns the variables for the service's other keys.
    fn new(service: &Service, stage: &Stage) -> Result<(Self, Variables), Failure> {
        let (command, variables) = command(service, stage)?;
        let probe =
            service.ready.as_ref().map(|ready| Probe::new(ready, &variables)).transpose()?;
        let rest = Rest::new(service, &command, &variables)?;
        let line_times = stage.services.line_times.get(&service.name).cloned();
        Ok((Self { at: service.at.clone(), command, probe, rest, line_times }, variables))
    }

    /// What takes this service's ports in a control run.
    fn understudy(self, name: &str, stage: &Stage) -> Result<Self, Failure> {
        let given = stage.variables.get(&given_name(name, "PORT"));
        let given = given.and_then(|port| as_text(port).parse().ok());
        let cues = Cues {
            ports: given.into_iter().chain(self.probe.and_then(|it| it.local_port())).collect(),
            statuses: stage.variation.notes.acknowledgements.clone(),
        };
        let Command { env, cwd, stdout, stderr, .. } = self.command;
        Ok(Self {
            at: self.at,
            command: bash(&cues.script()?, env, &cwd, stdout, stderr),
            probe: Some(Probe::Log(regex(understudy::READY)?)),
            rest: Rest::Quiet(Duration::ZERO),
            line_times: self.line_times,
        })
    }
}

impl Rest {
    fn new(service: &Service, command: &Command, variables: &Variables) -> Result<Self, Failure> {
        Ok(match (&service.idle, &service.quiet) {
            (Some(Idle::Http(url)), _) => Self::Http(Url::render(url, variables)?),
            (Some(Idle::Run(script)), _) => Self::Run(beside(command, script, "idle.txt")),
            (None, Some(quiet)) => Self::Quiet(quiet.resolve(variables)?.0),
            (None, None) => Self::Quiet(DEFAULT_QUIET),
        })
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

/// A script that runs in the service's environment, with its output beside the service's log.
fn beside(service: &Command, script: &str, extension: &str) -> Command {
    let output = service.stdout.with_extension(extension);
    bash(script, service.env.clone(), &service.cwd, output.clone(), output)
}

/// What a command prints if it succeeds, or else how it ended.
async fn ask(command: &Command, deadline: &Deadline) -> Result<String, String> {
    fs::write(&command.stdout, "").map_err(|error| error.to_string())?;
    let exit = command.run(&deadline.limit).await.map_err(|error| error.to_string())?;
    let output = tail(&command.stdout, LAST_LINES).trim().to_owned();
    if exit.success() {
        Ok(output)
    } else {
        Err(format!("its command {exit} {output}").trim_end().to_owned())
    }
}
