//! The tap as the runner and the drivers see it.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;
use soundstage_core::failure::{Failure, Kind};
use soundstage_core::script::ToolRequest;
use soundstage_process::{Limit, Stop, which};
use tokio::net::TcpListener;
use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::DropGuard;
use url::Url;

use super::ledger::{Caller, Ledger, McpCall};
use super::listener::Listener;
use super::server::{Server, Source};
use super::upstream::{Program, Remote};
use crate::agent::{interrupted, variable};
use crate::files;
use crate::outside::Outside;

/// How long servers have to take note that their sessions have ended.
const FAREWELL: Duration = Duration::from_secs(2);

/// One entry of `agent.mcp`.
#[derive(Debug, Clone)]
pub struct McpServer {
    /// Letters, digits, `-` and `_`.
    pub name: String,
    /// Where the real server is.
    pub source: McpSource,
}

/// Where a real server is.
#[derive(Debug, Clone)]
pub enum McpSource {
    /// A process that speaks on its standard streams.
    Command {
        /// Shell text.
        run: String,
        /// On top of [`TapSetup::env`].
        env: Vec<(OsString, OsString)>,
    },
    /// Streamable HTTP, or else legacy SSE.
    Url {
        /// It need not answer until somebody calls.
        url: String,
        /// For every request.
        headers: Vec<(String, String)>,
    },
}

/// What a tap is started with.
#[derive(Debug, Clone)]
pub struct TapSetup {
    /// The servers to stand in front of.
    pub servers: Vec<McpServer>,
    /// The commands' environment, with `PATH`.
    pub env: Vec<(OsString, OsString)>,
    /// The commands' working folder.
    pub cwd: PathBuf,
    /// A scratch folder for the tap alone.
    pub folder: PathBuf,
    /// The folder for `calls.jsonl` and each command's `NAME.log`. They are not masked.
    pub evidence: PathBuf,
    /// The port to listen on, if it must be the same each time.
    pub port: Option<u16>,
    /// Carries every request to a server that has a URL.
    pub outside: Arc<dyn Outside>,
    /// The command that, given a URL, runs [`bridge_stdio`](crate::bridge_stdio).
    pub bridge: Vec<OsString>,
}

/// Three ways for an agent to reach one server through the tap.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// The server's name.
    pub name: String,
    /// The URL for streamable HTTP.
    pub http: String,
    /// The URL for legacy SSE.
    pub sse: String,
    /// The program and arguments for stdio.
    pub stdio: Vec<OsString>,
}

/// Stands between an agent and its MCP servers for the length of a case.
#[derive(Debug, Clone)]
pub struct Tap(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    listener: Arc<Listener>,
    address: SocketAddr,
    bridge: Vec<OsString>,
    serving: Mutex<Option<JoinHandle<()>>>,
    _tasks: DropGuard,
}

impl Tap {
    /// Listens on loopback, and starts the commands. Every failure is of the `setup` kind.
    pub async fn start(setup: TapSetup, limit: &Limit) -> Result<Self, Failure> {
        let setup = TapSetup {
            cwd: files::absolute(&setup.cwd)?,
            evidence: files::make_folder(&setup.evidence)?,
            ..setup
        };
        let servers = setup.servers.iter().map(|server| prepare(server, &setup).map(Arc::new));
        let servers = servers.collect::<Result<_, _>>()?;
        let (socket, address) = bind(setup.port).await?;
        let ledger = Ledger::new(&setup.evidence.join("calls.jsonl"))?;
        let listener = Arc::new(Listener::new(servers, ledger));
        let tap = Self(Arc::new(Inner {
            _tasks: listener.ended.clone().drop_guard(),
            listener,
            address,
            bridge: setup.bridge,
            serving: Mutex::default(),
        }));
        let mut starts = JoinSet::new();
        for server in tap.servers() {
            let (server, limit) = (Arc::clone(server), limit.clone());
            starts.spawn(async move { server.start(&limit).await });
        }
        while let Some(started) = starts.join_next().await {
            let started = started.unwrap_or_else(|error| Err(Failure::setup(error.to_string())));
            if let Err(failure) = started {
                starts.shutdown().await;
                tap.end().await;
                return Err(failure);
            }
        }
        let serving = tokio::spawn(Arc::clone(&tap.0.listener).serve(socket));
        *tap.0.serving.lock() = Some(serving);
        Ok(tap)
    }

    /// What agents are given. The URLs depend only on the port and the names.
    pub fn endpoints(&self) -> Vec<Endpoint> {
        let endpoint = |server: &Arc<Server>| {
            let base = format!("http://{}/{}", self.0.address, server.name);
            let http = format!("{base}/mcp");
            let stdio = self.0.bridge.iter().cloned().chain([http.clone().into()]).collect();
            Endpoint { name: server.name.clone(), http, sse: format!("{base}/sse"), stdio }
        };
        self.servers().iter().map(endpoint).collect()
    }

    /// This moment, for the methods that take `since` or `after`. The start is 0.
    pub fn mark(&self) -> u64 {
        self.ledger().mark()
    }

    /// The agent's calls that began after a mark and have ended, in the order in which they began.
    pub fn calls(&self, since: u64) -> Vec<McpCall> {
        self.ledger().calls(since, false)
    }

    /// Like [`Self::calls`], with those too that are still open. Their `error` says so.
    pub fn calls_begun(&self, since: u64) -> Vec<McpCall> {
        self.ledger().calls(since, true)
    }

    /// The Unix time that the calls' `at_ms` count from.
    pub(crate) fn started_ms(&self) -> u64 {
        self.ledger().started_ms
    }

    /// Waits until a call of the agent's has ended after a mark.
    pub async fn wait_for_call(&self, after: u64) {
        self.ledger().wait_for_call(after).await;
    }

    /// How often an agent has connected to a server or listed its tools since a mark.
    pub fn connections(&self, name: &str, since: u64) -> u64 {
        self.ledger().connections(name, since)
    }

    /// Why an agent's last try since a mark to connect to a server failed, if it did.
    pub(crate) fn trouble(&self, name: &str, since: u64) -> Option<String> {
        self.ledger().trouble(name, since)
    }

    /// A clause that says whether the agent was silent or stuck since a mark, and where.
    pub fn activity(&self, since: u64) -> String {
        self.ledger().activity(since)
    }

    /// Calls a tool. A tool or a server that says no gives a call with an `error`.
    pub async fn call(
        &self,
        request: &ToolRequest,
        caller: Caller,
        limit: &Limit,
    ) -> Result<McpCall, Failure> {
        let server = self.server(&request.server)?;
        let params = json!({"name": request.tool, "arguments": request.args});
        let call = self.ledger().open(caller, &server.name, &params);
        let failure = tokio::select! {
            response = server.call(params) => match response {
                Ok(response) => return Ok(call.answered(&response)),
                Err(fault) => server.check().err().unwrap_or(Failure::setup(server.that(fault))),
            },
            stop = limit.reached() => match stop {
                Stop::Cancelled => interrupted(),
                Stop::TimedOut => {
                    let what = format!("did not answer a call of `{}` in time", request.tool);
                    Failure::new(Kind::Timeout, server.that(what))
                }
            },
        };
        call.failed(&failure.message);
        Err(failure)
    }

    /// Fails if a command has ended by itself, with its last lines.
    pub fn check(&self) -> Result<(), Failure> {
        self.servers().iter().try_for_each(|server| server.check())?;
        self.ledger().check()
    }

    /// Ends a command's tree. Agents keep their sessions, and their calls fail meanwhile.
    pub async fn stop(&self, name: &str) -> Result<(), Failure> {
        self.program(name)?.stop().await;
        Ok(())
    }

    /// Starts a command that was stopped.
    pub async fn start_again(&self, name: &str, limit: &Limit) -> Result<(), Failure> {
        self.program(name)?.start(limit).await
    }

    /// Each server's name and the version that it gave, if it has been reached.
    pub fn versions(&self) -> Vec<(String, Option<String>)> {
        self.servers().iter().map(|server| (server.name.clone(), server.version())).collect()
    }

    /// Gives up the port, and ends every session and every command's tree.
    pub async fn end(&self) {
        self.ledger().close();
        self.0.listener.ended.cancel();
        let serving = self.0.serving.lock().take();
        if let Some(serving) = serving {
            drop(serving.await);
        }
        let mut endings = JoinSet::new();
        for session in self.0.listener.take_sessions() {
            endings.spawn(async move { drop(tokio::time::timeout(FAREWELL, session.end()).await) });
        }
        for server in self.servers() {
            let server = Arc::clone(server);
            endings.spawn(async move {
                server.stop().await;
                drop(tokio::time::timeout(FAREWELL, server.hang_up()).await);
            });
        }
        endings.join_all().await;
    }

    fn servers(&self) -> &[Arc<Server>] {
        &self.0.listener.servers
    }

    fn ledger(&self) -> &Arc<Ledger> {
        &self.0.listener.ledger
    }

    fn server(&self, name: &str) -> Result<&Server, Failure> {
        let found = self.servers().iter().find(|server| server.name == name);
        found.map(Arc::as_ref).ok_or_else(|| {
            let names: Vec<&str> = self.servers().iter().map(|server| &*server.name).collect();
            let names = names.join(", ");
            Failure::setup(format!("there is no MCP server `{name}`: `agent.mcp` has {names}"))
        })
    }

    fn program(&self, name: &str) -> Result<&Server, Failure> {
        let server = self.server(name)?;
        let refusal =
            || Failure::setup(server.that("has a URL, so the tap cannot stop or start it"));
        server.is_program().then_some(server).ok_or_else(refusal)
    }
}

fn prepare(server: &McpServer, setup: &TapSetup) -> Result<Server, Failure> {
    let name = &server.name;
    let refuse = |why: &str| Failure::setup(format!("the MCP server `{name}` {why}"));
    let plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_');
    if name.is_empty() || !name.chars().all(plain) {
        return Err(refuse("needs a name of letters, digits, `-` and `_`"));
    }
    let source = match &server.source {
        McpSource::Url { url, headers } => {
            let remote = Remote::new(url, headers, Arc::clone(&setup.outside));
            Source::Remote(Arc::new(remote.map_err(|why| refuse(&why))?))
        }
        McpSource::Command { run, env } => Source::Program(Program {
            bash: which("bash", variable(&setup.env, "PATH"))
                .ok_or_else(|| refuse("needs bash, which is not on PATH"))?,
            run: run.clone(),
            env: [&setup.env[..], env].concat(),
            cwd: setup.cwd.clone(),
            folder: files::make_folder(&setup.folder.join(name))?,
            log: setup.evidence.join(format!("{name}.log")),
        }),
    };
    let root = Url::from_file_path(&setup.cwd).map(String::from).unwrap_or_default();
    Ok(Server::new(name.clone(), source, &root))
}

async fn bind(port: Option<u16>) -> Result<(TcpListener, SocketAddr), Failure> {
    let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port.unwrap_or(0))).await;
    let bound = bound.and_then(|socket| socket.local_addr().map(|address| (socket, address)));
    bound.map_err(|error| {
        Failure::setup(match port {
            Some(port) if error.kind() == ErrorKind::AddrInUse => format!(
                "port {port}, which the MCP tap must use, is taken: end the run or program that has it"
            ),
            _ => format!("cannot start the MCP tap: {error}"),
        })
    })
}
