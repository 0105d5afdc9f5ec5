//! A local GitHub on threads of its own, for callers that have no runtime or have another.

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use soundstage_core::audit::Source;
use soundstage_core::variables::given_name;
use soundstage_world::Seed;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::environment::{Variables, variable};
use super::{Error, JobHost, Options, Server, guest};
use crate::control::PREFIX;

/// The sockets to serve on.
#[derive(Debug)]
pub struct Listeners {
    /// For the plain-HTTP API and the proxy.
    pub http: TcpListener,
    /// Port 443, where GitHub's hosts resolve to loopback.
    pub https: Option<TcpListener>,
}

/// A running server. Dropping it closes its sockets and waits for its threads.
pub struct Background {
    server: Server,
    runtime: Handle,
    address: SocketAddr,
    needs_proxy: bool,
    /// Holds the files that clients read.
    clients: PathBuf,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Background {
    /// Seeds a world under `folder`, and serves it.
    pub fn start(
        seed: &Seed,
        folder: &Path,
        options: Options,
        listeners: Listeners,
    ) -> Result<Self, Error> {
        let needs_proxy = listeners.https.is_none() || !options.allow.is_empty();
        let address = listeners.http.local_addr()?;
        let server = Server::open(seed, &folder.join("github"), options)?;
        // The world serves one call at a time, so more threads would only wake each other.
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let entered = runtime.enter();
        let serving = server
            .serve_http(listeners.http)
            .and_then(|()| listeners.https.map_or(Ok(()), |https| server.serve_https(https)));
        drop(entered);
        let handle = runtime.handle().clone();
        // A runtime cannot be dropped inside another, so a thread owns it.
        let (stop, stopped) = oneshot::channel::<()>();
        let thread = thread::Builder::new().spawn(move || drop(runtime.block_on(stopped)))?;
        let running = Some((stop, thread));
        let background = Self {
            server,
            runtime: handle,
            address,
            needs_proxy,
            clients: folder.join("clients"),
            running,
        };
        serving?;
        background.run_jobs(folder)?;
        Ok(background)
    }

    fn run_jobs(&self, folder: &Path) -> Result<(), Error> {
        let folder = std::path::absolute(folder)?.join("jobs");
        let mut env = soundstage_process::base_env(&folder, &folder);
        let routing = self.server.client_env(&self.clients, self.address, self.needs_proxy)?;
        env.extend(routing.into_iter().map(|(name, value)| (name.into(), value.into())));
        let _entered = self.runtime.enter();
        self.server.run_jobs(JobHost { env, folder });
        Ok(())
    }

    /// The handle on its state.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Runs `work` on the server's threads, and blocks this one, which may belong to another runtime.
    pub(crate) fn wait_for(
        &self,
        work: impl Future<Output = Result<(), Error>> + Send + 'static,
    ) -> Result<(), Error> {
        let (sender, outcome) = std::sync::mpsc::channel();
        self.runtime.spawn(async move { sender.send(work.await).is_ok() });
        outcome.recv().map_err(|_| Error::Stopped)?
    }

    /// Where the plain-HTTP API and the proxy are.
    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// What to lay over this process's environment so that gh, git and SDKs come here, as `login`.
    /// An empty value hides a setting of the caller's.
    pub fn env(&self, login: &str) -> Result<Variables, Error> {
        let mut variables =
            self.server.client_env(&self.clients, self.address, self.needs_proxy)?;
        let signed_in = self.server.user_env(&self.clients, login, Source::Step)?;
        variables.retain(|(name, _)| signed_in.iter().all(|(set, _)| set != name));
        variables.extend(signed_in);
        let users: Vec<String> =
            self.server.0.world.lock().seed().users().into_iter().map(Into::into).collect();
        for user in users {
            let name = given_name(&user, "TOKEN");
            // A user called `gh` or `github` must not take the actor's place.
            if variables.iter().all(|(set, _)| *set != name) {
                variables.push((name, self.server.token(&user, Source::Step)?));
            }
        }
        variables.extend(self.server.app_env()?);
        guest::shield(&self.clients, &mut variables)?;
        Ok(variables)
    }

    /// The control API's address and token.
    pub fn control_env(&self) -> Result<Variables, Error> {
        Ok(vec![
            variable(
                "SOUNDSTAGE_CONTROL_URL",
                &format!("{}{}", self.url(), PREFIX.trim_end_matches('/')),
            ),
            variable("SOUNDSTAGE_CONTROL_TOKEN", self.server.control_token()?),
        ])
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}
