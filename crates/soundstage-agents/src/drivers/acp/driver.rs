//! Keeps an agent's processes and sessions, and gives it its turns.
//!
//! A process lives from turn to turn, but its environment and folder are fixed when it starts. A turn
//! that needs others gets a new process, which loads the session.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;

use agent_client_protocol_schema::v1::{PromptResponse, SessionId};
use soundstage_core::event::Role;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::model::TurnUsage;
use soundstage_process::{Limit, Tree};

use super::account::{self, Account};
use super::client::{Client, Fault};
use super::connection::Connection;
use super::outcome::Outcome;
use crate::agent::not_available;
use crate::drivers::custom::Custom;
use crate::drivers::driver::{Driver, DriverInfo, Listing, Pending, Play};
use crate::drivers::ending::Roll;
use crate::model::{Progress, Service};
use crate::{Reply, Setup, Tap, Turn, files};

pub(in crate::drivers) const DRIVER: Listing = Listing {
    info: DriverInfo {
        name: "acp",
        takes_args: true,
        needs_command: true,
        service: Some(Service::Any),
        ..DriverInfo::PLAIN
    },
    start,
    program: None,
};

struct Acp {
    custom: Custom,
    /// The name and the version that it gave in `initialize`.
    identity: Option<(String, String)>,
    /// By the scenario's names.
    sessions: HashMap<String, Session>,
    /// More than one only for an agent that cannot load a session.
    idle: Vec<Process>,
    /// What earlier processes left running in the background.
    jobs: Vec<Tree>,
}

struct Session {
    id: SessionId,
    cwd: PathBuf,
    /// Whether the agent can load it in another process.
    portable: bool,
}

struct Process {
    client: Client,
    env: BTreeMap<OsString, OsString>,
    cwd: PathBuf,
    /// The names of the sessions that it has open.
    open: HashSet<String>,
}

fn start(setup: Setup, limit: &Limit) -> Pending<'_, Box<dyn Driver>> {
    Box::pin(async move {
        let custom = Custom::new(setup, limit).await?;
        let (sessions, idle, jobs) = Default::default();
        Ok(Box::new(Acp { custom, identity: None, sessions, idle, jobs }) as Box<dyn Driver>)
    })
}

impl Driver for Acp {
    fn versions(&self) -> Vec<(Role, String, Option<String>)> {
        let given = self.identity.clone().map(|(name, version)| (name, Some(version)));
        let (name, version) = given.unwrap_or_else(|| self.custom.identity());
        vec![(Role::Agent, name, version)]
    }

    fn turn<'a>(&'a mut self, play: &'a mut Play<'_>, limit: &'a Limit) -> Pending<'a, Reply> {
        Box::pin(self.play_out(play, limit))
    }

    fn end(&mut self) -> Pending<'_, ()> {
        Box::pin(async {
            for process in self.idle.drain(..) {
                process.client.connection.end().await;
            }
            for tree in self.jobs.drain(..) {
                tree.end().await;
            }
            Ok(())
        })
    }
}

impl Acp {
    async fn play_out(&mut self, play: &mut Play<'_>, limit: &Limit) -> Result<Reply, Failure> {
        let (turn, model) = (play.turn, play.model()?);
        let mut process = self.process_for(play, limit).await?;
        let mut account = Account::default();
        let (roll, is_new) = (Roll::take(play.tap), process.open.is_empty());
        let exchange = async {
            let outcome = tokio::select! {
                biased;
                stop = limit.reached() => Outcome::Stopped(stop),
                answer = self.exchange(&mut process, turn, &mut account) => {
                    answer.map_or_else(Outcome::Faulted, Outcome::Answered)
                }
            };
            if !outcome.leaves_it_sound() {
                process.client.connection.end().await;
            }
            outcome
        };
        let served = model.serve(None, play, exchange).await;
        process.client.connection.save_output(turn.evidence)?;
        let (outcome, progress) = served?;

        let on_wire = !matches!(progress, Progress::Unasked);
        if !on_wire {
            account.add_to(&mut play.transcript);
        }
        // Agents count in different ways: by the session, by the turn or by the last request.
        let usage = model.usage().or_else(|| match &outcome {
            Outcome::Answered(answer) => account::usage(answer.usage.as_ref()?),
            _ => None,
        });
        play.usage = usage.map(TurnUsage::Known).unwrap_or_else(|| {
            not_available("the agent did not call our model, or give `usage` in its answer")
        });
        let asked = process.client.asked;
        if outcome.leaves_it_sound() && process.client.hello.is_some() {
            self.idle.push(process);
        }
        let progress = self.custom.judge(play, progress)?;
        let verdict = outcome.verdict(play, asked, progress, account.final_message());
        // An agent may connect late and only once, but must have done so before it offers a model its tools.
        if is_new && on_wire { roll.call("the agent", verdict) } else { verdict }
    }

    /// Takes the process that suits a turn, or starts one.
    async fn process_for(&mut self, play: &Play<'_>, limit: &Limit) -> Result<Process, Failure> {
        let turn = play.turn;
        let env: BTreeMap<_, _> = turn.env.iter().cloned().collect();
        self.check_session(turn, &env)?;
        let mut suitable = None;
        for process in std::mem::take(&mut self.idle) {
            let alive = process.client.connection.is_alive();
            if alive && process.env == env && process.cwd == turn.cwd {
                suitable = Some(process);
            } else if alive && !process.client.can_reopen() {
                self.idle.push(process);
            } else {
                self.jobs.push(process.client.connection.dismiss(limit).await);
            }
        }
        if let Some(process) = suitable {
            return Ok(process);
        }
        let folder = files::make_folder(&play.workshop.scratch.join("process"))?;
        let input = folder.join("input");
        let command = self.custom.command(play, &input, &folder, Vec::new())?;
        let client = Client::new(Connection::open(command, &input)?);
        Ok(Process { client, env, cwd: turn.cwd.to_owned(), open: HashSet::new() })
    }

    /// Refuses to continue a session in a way that would silently lose something.
    fn check_session(
        &self,
        turn: Turn<'_>,
        env: &BTreeMap<OsString, OsString>,
    ) -> Result<(), Failure> {
        let name = turn.session;
        let Some(session) = self.sessions.get(name) else { return Ok(()) };
        let cannot = |kind, why: &str| {
            let hint = "give this prompt a `session` of its own";
            Err(Failure::new(kind, format!("the session `{name}` cannot go on, as {why}: {hint}")))
        };
        // Of the agents that are asked to move one, some refuse and some stay where they were.
        if session.cwd != turn.cwd {
            return cannot(Kind::NotApplicable, "an ACP session keeps the folder that it began in");
        }
        if session.portable {
            return Ok(());
        }
        let holds_it = |it: &&Process| it.open.contains(name) && it.client.connection.is_alive();
        let Some(process) = self.idle.iter().find(holds_it) else {
            return cannot(
                Kind::Setup,
                "its process has ended and the agent cannot load a session",
            );
        };
        let names = env.keys().chain(process.env.keys());
        let changed: BTreeSet<_> = names
            .filter(|name| env.get(*name) != process.env.get(*name))
            .map(|name| name.to_string_lossy())
            .collect();
        if changed.is_empty() {
            return Ok(());
        }
        let changed = Vec::from_iter(changed).join(", ");
        let why =
            format!("it needs a new process for {changed} and the agent cannot load a session");
        cannot(Kind::NotApplicable, &why)
    }

    async fn exchange(
        &mut self,
        process: &mut Process,
        turn: Turn<'_>,
        account: &mut Account,
    ) -> Result<PromptResponse, Fault> {
        let client = &mut process.client;
        if client.hello.is_none() {
            client.initialize().await?;
            let info = client.hello.as_ref().and_then(|hello| hello.agent_info.clone());
            self.identity = info.map(|info| (info.name, info.version));
        }
        let endpoints = self.custom.setup.tap.as_ref().map(Tap::endpoints).unwrap_or_default();
        let id = match self.sessions.get(turn.session).map(|session| session.id.clone()) {
            Some(id) if process.open.contains(turn.session) => id,
            Some(id) => client.reopen(id.clone(), turn.cwd, &endpoints).await.map(|()| id)?,
            None => {
                let id = client.new_session(turn.cwd, &endpoints).await?;
                let (cwd, portable) = (turn.cwd.to_owned(), client.can_reopen());
                self.sessions
                    .insert(turn.session.to_owned(), Session { id: id.clone(), cwd, portable });
                id
            }
        };
        process.open.insert(turn.session.to_owned());
        client.prompt(id, turn.prompt, account).await
    }
}
