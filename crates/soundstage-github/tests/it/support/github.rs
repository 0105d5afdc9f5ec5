//! A local GitHub that lasts for one test.

use std::net::{SocketAddr, TcpListener};
use std::ops::Deref;
use std::path::Path;

use http::HeaderMap;
use serde_json::Value;
use soundstage_core::audit::Source;
use soundstage_github::harness::{Options, Server};
use soundstage_world::Seed;
use tempfile::TempDir;
use tokio::runtime::Runtime;

use super::client::Client;
use super::shell::Shell;

/// Dereferences to the REST client of `octocat`, or of the seed's first user.
pub(crate) struct GitHub {
    pub(crate) server: Server,
    /// The plain-HTTP API and the proxy.
    pub(crate) address: SocketAddr,
    pub(crate) runtime: Runtime,
    client: Client,
    folder: TempDir,
}

impl GitHub {
    /// `seed` has the shape of a scenario's `github` block.
    pub(crate) fn start(seed: Value) -> GitHub {
        GitHub::start_with(seed, Options::default())
    }

    pub(crate) fn start_with(seed: Value, options: Options) -> GitHub {
        let first_user = seed["users"][0].as_str().unwrap_or("octocat").to_owned();
        let seed: Seed = serde_json::from_value(seed).unwrap();
        let folder = tempfile::tempdir().unwrap();
        let server = Server::open(&seed, &folder.path().join("world"), options).unwrap();

        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(2)
            .enable_all()
            .build()
            .unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        runtime.block_on(async { server.serve_http(listener) }).unwrap();

        let client =
            Client { runtime: runtime.handle().clone(), address, headers: HeaderMap::new() };
        let mut github = GitHub { server, address, runtime, client, folder };
        github.client = github.user(&first_user);
        github
    }

    /// Holds the world's folder and the shells' homes.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn token(&self, login: &str) -> String {
        self.server.token(login, Source::Step).unwrap()
    }

    /// The REST client of another user.
    pub(crate) fn user(&self, login: &str) -> Client {
        self.client.with("authorization", &format!("Bearer {}", self.token(login)))
    }

    pub(crate) fn anonymous(&self) -> Client {
        Client { headers: HeaderMap::new(), ..self.client.clone() }
    }

    /// Runs programs as `login`, in a new empty folder.
    pub(crate) fn shell(&self, login: &str) -> Shell {
        let mut shell = self.anonymous_shell();
        shell.env.extend(self.server.user_env(&shell.home, login, Source::Step).unwrap());
        shell
    }

    /// Runs programs that have no credential, in a new empty folder.
    pub(crate) fn anonymous_shell(&self) -> Shell {
        let home = tempfile::tempdir_in(self.folder.path()).unwrap().keep();
        let env = self.server.client_env(&home, self.address, true).unwrap();
        Shell::new(home, env)
    }
}

impl Deref for GitHub {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}
