//! One of the scenario's MCP servers, and the tap's own acquaintance with it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};
use soundstage_core::failure::Failure;
use soundstage_process::{Limit, Stop};
use tokio::sync::OnceCell;

use super::message::{self, DISCOVER, HANDSHAKE_REVISION, INITIALIZE};
use super::upstream::{Fault, Line, Program, Remote, Running};
use crate::agent::interrupted;

const START_PATIENCE: Duration = Duration::from_secs(120);

#[derive(Debug)]
pub(super) enum Source {
    Program(Program),
    Remote(Arc<Remote>),
}

#[derive(Debug)]
pub(super) struct Server {
    pub name: String,
    source: Source,
    root: String,
    /// The tap's own line. A program has no other, as it has one standard input.
    line: Arc<Line>,
    /// How the tap's own handshake went. Each start of a program has a new one.
    manner: Mutex<Arc<OnceCell<Manner>>>,
    running: Mutex<Option<Running>>,
    version: Mutex<Option<String>>,
}

#[derive(Debug)]
enum Manner {
    /// It accepted `initialize`, with this result.
    Greeted(Value),
    /// It speaks only a revision that has no handshake.
    Stateless,
}

impl Server {
    pub(super) fn new(name: String, source: Source, root: &str) -> Self {
        let remote = match &source {
            Source::Program(_) => None,
            Source::Remote(remote) => Some(Arc::clone(remote)),
        };
        Self {
            name,
            source,
            root: root.to_owned(),
            line: Arc::new(Line::new(remote, root)),
            manner: Mutex::default(),
            running: Mutex::default(),
            version: Mutex::default(),
        }
    }

    /// A sentence about this server.
    pub(super) fn that(&self, rest: impl std::fmt::Display) -> String {
        format!("the MCP server `{}` {rest}", self.name)
    }

    pub(super) fn is_program(&self) -> bool {
        matches!(self.source, Source::Program(_))
    }

    /// The line for a new session of an agent.
    pub(super) fn line_for_session(&self) -> Arc<Line> {
        match &self.source {
            Source::Program(_) => Arc::clone(&self.line),
            Source::Remote(remote) => Arc::new(Line::new(Some(Arc::clone(remote)), &self.root)),
        }
    }

    /// What a program answered to `initialize`. Many take it only once, so agents get this copy.
    pub(super) fn shared_welcome(&self) -> Option<Value> {
        match self.manner.lock().get() {
            Some(Manner::Greeted(welcome)) if self.is_program() => Some(welcome.clone()),
            _ => None,
        }
    }

    pub(super) fn version(&self) -> Option<String> {
        self.version.lock().clone()
    }

    /// Takes the version from the result of `initialize` or `server/discover`.
    pub(super) fn note_version(&self, result: &Value) {
        let about = [&result["serverInfo"], &result["_meta"]["io.modelcontextprotocol/serverInfo"]];
        if let Some(version) = about.iter().find_map(|about| about["version"].as_str()) {
            *self.version.lock() = Some(version.to_owned());
        }
    }

    /// Starts a program, and waits until it has answered the handshake.
    pub(super) async fn start(&self, limit: &Limit) -> Result<(), Failure> {
        let Source::Program(program) = &self.source else { return Ok(()) };
        if self.running.lock().as_ref().is_some_and(|running| running.exit().is_none()) {
            return Err(Failure::setup(self.that("is already running")));
        }
        self.stop().await;
        *self.manner.lock() = Arc::default();
        let running = program.start(&self.line).await?;
        let patience = limit.within(START_PATIENCE);
        let failure = tokio::select! {
            introduced = self.introduce() => match introduced {
                Ok(_) => {
                    *self.running.lock() = Some(running);
                    return Ok(());
                }
                Err(fault) => program.blame(self.that(format!("did not start: it {fault}"))),
            },
            stop = patience.reached() => match stop {
                Stop::Cancelled => interrupted(),
                Stop::TimedOut => {
                    program.blame(self.that("did not answer `initialize` on its standard output"))
                }
            },
        };
        running.stop().await;
        Err(failure)
    }

    pub(super) async fn stop(&self) {
        let running = self.running.lock().take();
        if let Some(running) = running {
            running.stop().await;
        }
    }

    /// Fails if a program has ended by itself.
    pub(super) fn check(&self) -> Result<(), Failure> {
        match (&self.source, self.running.lock().as_ref().and_then(Running::exit)) {
            (Source::Program(program), Some(exit)) => Err(program.blame(self.that(exit))),
            _ => Ok(()),
        }
    }

    /// Calls a tool as the tap itself, and gives the response.
    pub(super) async fn call(&self, params: Value) -> Result<Value, Fault> {
        let stateless = self.introduce().await?;
        let request = message::request("tools/call", params);
        self.line
            .request(&if stateless { message::stateless(request) } else { request }, None)
            .await
    }

    pub(super) async fn hang_up(&self) {
        self.line.close().await;
    }

    /// Makes the tap's own handshake unless that is done, and says whether the server is stateless.
    async fn introduce(&self) -> Result<bool, Fault> {
        let manner = Arc::clone(&self.manner.lock());
        let manner = manner.get_or_try_init(|| self.shake_hands()).await?;
        Ok(matches!(manner, Manner::Stateless))
    }

    async fn shake_hands(&self) -> Result<Manner, Fault> {
        // A program's one handshake stands for every agent's, so it claims all that any may have.
        let mut capabilities = json!({"roots": {"listChanged": true}});
        if self.is_program() {
            capabilities["sampling"] = json!({});
            capabilities["elicitation"] = json!({"form": {}, "url": {}});
        }
        let params = json!({
            "protocolVersion": HANDSHAKE_REVISION,
            "capabilities": capabilities,
            "clientInfo": message::own_name(),
        });
        let refusal = match self.result_of(message::request(INITIALIZE, params)).await {
            Ok(welcome) => {
                self.note_version(&welcome);
                self.line.confirm().await?;
                return Ok(Manner::Greeted(welcome));
            }
            Err(refusal @ Fault::Rejected(_)) => refusal,
            Err(fault) => return Err(fault),
        };
        let ask =
            |method, params| self.result_of(message::stateless(message::request(method, params)));
        self.note_version(&ask(DISCOVER, json!({})).await.map_err(|_| refusal)?);
        // The tools' schemas say which arguments a call repeats in headers.
        let mut page = json!({});
        while let Ok(listing) = ask("tools/list", page).await
            && let Some(cursor) = listing["nextCursor"].as_str()
        {
            page = json!({"cursor": cursor});
        }
        Ok(Manner::Stateless)
    }

    async fn result_of(&self, request: Value) -> Result<Value, Fault> {
        let mut response = self.line.request(&request, None).await?;
        match message::error_in(&response) {
            Some(why) => {
                Err(Fault::Rejected(format!("refused `{}`: {why}", message::method(&request))))
            }
            None => Ok(response["result"].take()),
        }
    }
}
