//! A handle on one local GitHub.

use std::io::{self, BufWriter, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use http::request::Parts;
use http::{Method, Request, Response, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;
use soundstage_core::audit::Source;
use soundstage_world::{Actor, RepoId, Seed, World};

use super::{Error, Options, environment};
use crate::api::serve::ApiRequest;
use crate::audit::Calls;
use crate::caller::Caller;
use crate::faults;
use crate::net::hosts::Site;
use crate::net::listen;
use crate::state::State;

const ORIGIN: &str = "https://api.github.com";

/// What people write plainly in a path or query, and a URL cannot hold.
const UNFIT_FOR_URLS: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'#');

/// One local GitHub. Clones share it.
#[derive(Clone)]
pub struct Server(pub(crate) Arc<State>);

impl Server {
    /// Builds the world that `seed` describes, with its git repositories under `folder`.
    pub fn open(seed: &Seed, folder: &Path, options: Options) -> Result<Server, Error> {
        Ok(Server(Arc::new(State::new(World::open(seed, folder)?, folder, options))))
    }

    /// Serves the plain-HTTP API and the proxy, on the current tokio runtime.
    pub fn serve_http(&self, listener: TcpListener) -> io::Result<()> {
        listen::spawn(self.0.clone(), listener, false)
    }

    /// Serves GitHub's hosts over TLS, on the current tokio runtime.
    pub fn serve_https(&self, listener: TcpListener) -> io::Result<()> {
        listen::spawn(self.0.clone(), listener, true)
    }

    /// The variables that send gh, git and SDKs to the plain-HTTP listener at `address`, with no credential.
    ///
    /// The CA file and a git configuration are written into `folder`. Without `proxy`, clients must reach GitHub's
    /// hosts by some other means.
    pub fn client_env(
        &self,
        folder: &Path,
        address: SocketAddr,
        proxy: bool,
    ) -> io::Result<Vec<(String, String)>> {
        let mut variables =
            environment::trust(folder, self.0.tls.authority_pem()?, self.0.outside.allows_any())?;
        variables.extend(environment::routing(folder, address, proxy)?);
        Ok(variables)
    }

    /// The variables that make gh and git act as `login`. Set them after those of [`Server::client_env`].
    pub fn user_env(
        &self,
        folder: &Path,
        login: &str,
        source: Source,
    ) -> Result<Vec<(String, String)>, Error> {
        let mut world = self.0.world.lock();
        let token = world.actor_token(login, source)?.clone();
        let account = &world[token.account];
        Ok(environment::identity(folder, &account.login, &account.email(), &token.value)?)
    }

    /// The token with which `source` acts as `login`, which may also be an App's name.
    pub fn token(&self, login: &str, source: Source) -> Result<String, Error> {
        Ok(self.0.world.lock().actor_token(login, source)?.value.clone())
    }

    /// Sets the source of calls that bring no valid token.
    pub fn set_ambient_source(&self, source: Source) {
        self.0.trail.set_ambient_source(source);
    }

    /// Calls REST or `/graphql` in process. Only writes are recorded, but any gap counts as unimplemented.
    ///
    /// `path` may hold a query, or be an absolute URL from a `Link` header. Faults disturb it like any call.
    pub async fn call(
        &self,
        login: &str,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<Response<Bytes>, Error> {
        let (head, caller) = self.own_request(login, method, path)?;
        let body = body.map(Value::to_string).unwrap_or_default();
        let request = ApiRequest::new(&head, &caller, Site::Local, ORIGIN.to_owned());
        let response = request.serve(&self.0, Ok(body.into())).await;
        if faults::is_dropped(&response) { Err(Error::Dropped) } else { Ok(response) }
    }

    pub(super) fn undisturbed_get(
        &self,
        login: &str,
        path: &str,
    ) -> Result<Response<Bytes>, Error> {
        let (head, caller) = self.own_request(login, Method::GET, path)?;
        let request = ApiRequest::new(&head, &caller, Site::Local, ORIGIN.to_owned());
        Ok(request.answer(&self.0, Ok(Bytes::new()), None))
    }

    fn own_request(
        &self,
        login: &str,
        method: Method,
        path: &str,
    ) -> Result<(Parts, Caller), Error> {
        let mut caller = self.caller(login)?;
        caller.is_harness = true;
        let (mut head, ()) = Request::new(()).into_parts();
        head.method = method;
        head.uri = api_uri(path).ok_or_else(|| Error::BadPath(path.to_owned()))?;
        Ok((head, caller))
    }

    /// The calls recorded after the one numbered `after_seq`; 0 gives all.
    pub fn audit(&self, after_seq: u64) -> Calls {
        let _recorded = self.0.trail.between_writes();
        self.0.trail.after(after_seq)
    }

    /// The number of the latest call; 0 before any.
    pub fn last_seq(&self) -> u64 {
        let _recorded = self.0.trail.between_writes();
        self.0.trail.last_seq()
    }

    /// What was needed, is lacking and is not tolerated by the seed: each once, in order.
    pub fn unimplemented(&self) -> Vec<String> {
        let mut names = self.0.trail.unimplemented();
        let world = self.0.world.lock();
        names.retain(|name| !world.seed().tolerate.allows(name));
        names
    }

    /// The same, tolerated or not.
    pub fn gaps(&self) -> Vec<String> {
        self.0.trail.unimplemented()
    }

    /// Writes the whole audit trail, an entry a line.
    pub fn write_audit(&self, file: impl Write) -> io::Result<()> {
        let (mut file, mut calls) = (BufWriter::new(file), self.audit(0));
        while let Some(line) = calls.next_line() {
            file.write_all(&line)?;
        }
        file.flush()
    }

    /// Whether the proxy would connect to this outside host.
    pub fn allows(&self, host: &str, port: u16) -> bool {
        self.0.outside.allows(host, port)
    }

    /// The hosts that the proxy refused, each once, in order.
    pub fn refused_hosts(&self) -> Vec<String> {
        self.0.outside.refused()
    }

    /// A file's bytes, as `login` sees them; none if the file is missing. A missing repository or ref is an error.
    pub fn read_file(
        &self,
        login: &str,
        repo: &str,
        reference: &str,
        path: &str,
    ) -> Result<Option<Vec<u8>>, Error> {
        let actor = self.caller(login)?.actor;
        let world = self.0.world.lock();
        Ok(world.read_file(find_repo(&world, repo, Some(&actor))?, reference, path)?)
    }

    /// Makes a working clone of `repo` at `dest`, whose origin is on github.com. Nothing is recorded.
    pub fn clone_into(&self, repo: &str, dest: &Path) -> Result<(), Error> {
        let world = self.0.world.lock();
        Ok(world.clone_into(find_repo(&world, repo, None)?, dest)?)
    }

    fn caller(&self, login: &str) -> Result<Caller, Error> {
        let mut world = self.0.world.lock();
        let token = world.actor_token(login, Source::Step)?.clone();
        Ok(Caller::holding(&world, &token))
    }
}

fn find_repo(world: &World, full_name: &str, viewer: Option<&Actor>) -> Result<RepoId, Error> {
    let id = full_name.split_once('/').and_then(|(owner, name)| world.repo_id(owner, name).ok());
    id.filter(|id| viewer.is_none_or(|viewer| world.repo_by_id(viewer, *id).is_ok()))
        .ok_or_else(|| Error::NoRepository(full_name.to_owned()))
}

fn api_uri(text: &str) -> Option<Uri> {
    let is_whole = ["/", "http://", "https://"].iter().any(|start| text.starts_with(start));
    let slash = if is_whole { "" } else { "/" };
    let uri: Uri = format!("{slash}{}", utf8_percent_encode(text, UNFIT_FOR_URLS)).parse().ok()?;
    matches!(uri.host(), None | Some("api.github.com" | "127.0.0.1" | "localhost")).then_some(uri)
}
