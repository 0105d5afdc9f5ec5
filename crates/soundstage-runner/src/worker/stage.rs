//! What a case plays on: its GitHub, its folders, its variables and its agent.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use soundstage_core::audit::Source;
use soundstage_core::failure::Failure;
use soundstage_core::variables::{Variables, given_name};
use soundstage_github::harness::{JobHost, Options, Server};
use soundstage_process::{Port, free_port};
use soundstage_world::Seed;
use tokio_util::sync::CancellationToken;

use super::cast::Cast;
use super::credentials::Credentials;
use super::criteria::Bench;
use super::entry::doing;
use super::github::GitHub;
use super::review::Review;
use super::scope::Deadline;
use super::services::Services;
use super::variation::Variation;
use crate::live::remote::Remote;
use crate::part::Part;
use crate::protocol::{Folders, Job, random_word};
use crate::way_out;

pub(super) type Environment = Vec<(OsString, OsString)>;

pub(super) struct Stage {
    pub(super) github: GitHub,
    pub(super) credentials: Credentials,
    pub(super) folders: Folders,
    pub(super) scenario_folder: Box<Path>,
    /// The repository that the working folder is a clone of.
    pub(super) repo: Option<String>,
    /// The world's repository, if it has just one.
    pub(super) only_repo: Option<String>,
    /// The given variables, the scenario's, and all that has been captured.
    pub(super) variables: Variables,
    pub(super) cast: Cast,
    pub(super) bench: Bench,
    pub(super) services: Services,
    pub(super) review: Review,
    pub(super) variation: Variation,
    /// By step id.
    pub(super) marks: HashMap<String, Mark>,
    /// How many steps have been given a folder of evidence.
    pub(super) steps_begun: usize,
    /// What every program gets: the allow-list, and the way to the local GitHub.
    base_env: Environment,
    _ports: Vec<Port>,
}

/// The last call, delivery and MCP call before a step.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) call: u64,
    pub(super) delivery: u64,
    pub(super) tool: u64,
}

/// Turns an error of ours into the failure of the set-up.
pub(super) fn cannot<E: Display>(what: &str) -> impl Fn(E) -> Failure {
    move |error| Failure::setup(format!("cannot {what}: {error}"))
}

impl Stage {
    /// `https` is the listener on port 443, in namespace mode.
    pub(super) fn set(
        job: &Job,
        folders: Folders,
        cast: Cast,
        https: Option<TcpListener>,
    ) -> Result<Self, Failure> {
        let case = &job.case;
        let listener =
            TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(cannot("listen on loopback"))?;
        let address = listener.local_addr().map_err(cannot("listen on loopback"))?;
        let mut given = first_variables(job, &folders, &format!("http://{address}"));
        given.set_all(&cast.variables);
        let ports = give_services_their_places(job, &folders, &mut given)?;
        let mut repo = case
            .workspace
            .as_ref()
            .map(|repo| repo.render(&with_env(job, &given).0))
            .transpose()?;
        if let Some(repo) = &repo {
            given.set("REPO", repo.as_str());
        }
        if let Some(ticket) = &job.live {
            given.set_all(&ticket.variables());
        }

        let (early, _) = with_env(job, &given);
        let seed = case.seed(&early)?;
        let clients = folders.root.join("clients");
        fs::create_dir(&clients).map_err(cannot("configure gh and git"))?;
        let (github, client_env) = match &job.live {
            Some(ticket) => {
                let name = repo.as_deref().unwrap_or_default();
                let remote = Remote::new(ticket, &seed, name, &clients, |what| doing(what))?;
                repo = Some(remote.repo().to_owned());
                let client_env = remote.client_env();
                (GitHub::Live(Box::new(remote)), client_env)
            }
            None => {
                let start =
                    Start { job, seed: &seed, early: &early, folders: &folders, clients: &clients };
                start.local_github(repo.as_deref(), listener, https)?
            }
        };
        let mut base_env = job.base_env.clone();
        base_env.extend(client_env.into_iter().map(|(name, value)| (name.into(), value.into())));
        let credentials = Credentials::new(&github, &seed, clients)?;
        given.set_all(&credentials.variables());
        let (variables, fault) = with_env(job, &given);
        fault.map_or(Ok(()), Err)?;

        let stage = Self {
            only_repo: seed.repos.keys().next().filter(|_| seed.repos.len() == 1).cloned(),
            github,
            credentials,
            folders,
            scenario_folder: case.folder.as_path().into(),
            repo,
            variables,
            cast,
            bench: Bench::default(),
            services: Services::new(case.services.clone()),
            review: Review::default(),
            variation: Variation::new(&job.part, !case.models.is_empty()),
            marks: HashMap::new(),
            steps_begun: 0,
            base_env,
            _ports: ports,
        };
        let Some(github) = stage.github.local() else {
            return Ok(stage);
        };
        let for_jobs = stage.credentials.hand_over(
            &stage.variables,
            &Variables::default(),
            None,
            Source::Workflow,
        )?;
        let env = stage.environment(&for_jobs, None, Source::Workflow)?;
        github.run_jobs(JobHost { env, folder: stage.folders.root.join("jobs") });
        Ok(stage)
    }

    /// In live mode, seeds the scratch repository and makes the working folder.
    pub(super) async fn seed_remote(&self, interrupt: &CancellationToken) -> Result<(), Failure> {
        let GitHub::Live(remote) = &self.github else {
            return Ok(());
        };
        doing(format!("seeding {}", remote.repo()));
        let actor = Some(self.credentials.default_user());
        let env = self.environment(&Variables::default(), actor, Source::Step)?;
        let scratch = self.folders.root.join("seed");
        let seeding = remote.seed(env, &scratch, &self.folders.workspace);
        let deadline = Deadline::for_case(None, interrupt);
        let seeded = deadline.bound(seeding, "while the repository was seeded").await;
        seeded.map_err(|failure| Failure::setup(failure.message))?
    }

    /// The whole environment of a program. With no `actor` it is signed in as nobody.
    pub(super) fn environment(
        &self,
        variables: &Variables,
        actor: Option<&str>,
        source: Source,
    ) -> Result<Environment, Failure> {
        let signed_in = actor
            .map(|login| self.credentials.sign_in(login, source))
            .transpose()?
            .unwrap_or_default();
        let mut environment: indexmap::IndexMap<OsString, OsString> =
            self.base_env.iter().cloned().collect();
        environment.extend(signed_in.into_iter().map(|(name, value)| (name.into(), value.into())));
        environment
            .extend(variables.texts().map(|(name, text)| (name.into(), text.into_owned().into())));
        Ok(environment.into_iter().collect())
    }

    /// The caller's secrets that the case holds, to keep from whatever leaves it other than through the parent's mask.
    pub(super) fn secrets(&self, job: &Job) -> Vec<String> {
        let token = match &self.github {
            GitHub::Live(remote) => Some(remote.token().to_owned()),
            GitHub::Local(_) => None,
        };
        let passed = job.passed.texts().map(|(_, text)| text.into_owned());
        passed.chain(token).chain(job.judge_key.clone()).collect()
    }

    /// Notes where the record stands as a step with this id starts.
    pub(super) fn mark(&mut self, id: &str) {
        let github = self.github.local();
        let mark = Mark {
            call: github.map_or(0, |github| github.last_seq()),
            delivery: github.map_or(0, |github| github.last_delivery_seq()),
            tool: self.cast.tap.as_ref().map_or(0, |tap| tap.mark()),
        };
        self.marks.insert(id.to_owned(), mark);
    }
}

/// What the local GitHub is started from.
struct Start<'a> {
    job: &'a Job,
    seed: &'a Seed,
    /// The variables that are known before there is a GitHub.
    early: &'a Variables,
    folders: &'a Folders,
    /// Where gh's and git's settings go.
    clients: &'a Path,
}

impl Start<'_> {
    /// Also makes the working folder, and returns the variables that lead clients to this GitHub.
    fn local_github(
        self,
        repo: Option<&str>,
        listener: TcpListener,
        https: Option<TcpListener>,
    ) -> Result<(GitHub, Vec<(String, String)>), Failure> {
        let Self { job, seed, early, folders, clients } = self;
        let case = &job.case;
        let address = listener.local_addr().map_err(cannot("listen on loopback"))?;
        let allow: Vec<String> =
            case.allow.iter().map(|host| host.render(early)).collect::<Result<_, _>>()?;
        let needs_proxy = https.is_none() || !allow.is_empty();
        let dial = https.is_some().then(|| way_out::dial(&folders.outside, &job.password));
        let github = Server::open(
            seed,
            &folders.root.join("github"),
            Options { allow, dial, key_folder: Some(job.keys.clone()), ..Options::default() },
        )
        .map_err(|error| {
            Failure::setup(format!("cannot seed the local GitHub: {error}")).at(&case.github.at)
        })?;
        if !case.services.is_empty() {
            github.set_app_source(Source::Service);
        }
        github.serve_http(listener).map_err(cannot("start the local GitHub"))?;
        if let Some(listener) = https {
            github.serve_https(listener).map_err(cannot("start the local GitHub"))?;
        }
        match repo {
            Some(repo) => github
                .clone_into(repo, &folders.workspace)
                .map_err(cannot("clone the workspace"))?,
            None => {
                fs::create_dir_all(&folders.workspace).map_err(cannot("make the working folder"))?
            }
        }

        let client_env = github
            .client_env(clients, address, needs_proxy)
            .map_err(cannot("configure gh and git"))?;
        Ok((GitHub::Local(github), client_env))
    }
}

fn first_variables(job: &Job, folders: &Folders, api: &str) -> Variables {
    let inherited = job
        .base_env
        .iter()
        .filter(|(name, _)| name == "PATH" || name == "HOME" || name == "TMPDIR");
    let mut given: Variables =
        inherited.map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy())).collect();
    given.set("SCENARIO_DIR", job.case.folder.to_string_lossy());
    given.set("WORKSPACE", folders.workspace.to_string_lossy());
    match &job.part {
        // What a control run borrows from the attempt may hold it.
        Part::Control(notes) => given.set("UNIQUE", notes.unique.as_str()),
        _ => given.set("UNIQUE", random_word()),
    }
    // GitHub's times are whole seconds, and this one is compared with them as text.
    given.set("STARTED_AT", format!("{:.0}", jiff::Timestamp::now()));
    given.set("GITHUB_API_URL", api);
    given.set("GITHUB_GRAPHQL_URL", format!("{api}/graphql"));
    given.set_all(&job.passed);
    given.set_all(&job.case.vars);
    given
}

/// Sets each `<SERVICE>_PORT` and `<SERVICE>_DIR`, and returns the claims on the free ports.
fn give_services_their_places(
    job: &Job,
    folders: &Folders,
    given: &mut Variables,
) -> Result<Vec<Port>, Failure> {
    let mut claims = Vec::new();
    for service in &job.case.services {
        let port = match &service.port {
            Some(port) => port.resolve(&with_env(job, given).0)?.get(),
            None => claims.push_mut(free_port().map_err(cannot("find a free port"))?).number(),
        };
        let folder = folders.root.join("services").join(&service.name);
        fs::create_dir_all(&folder).map_err(cannot("make a service's folder"))?;
        given.set(given_name(&service.name, "PORT"), port);
        given.set(given_name(&service.name, "DIR"), folder.to_string_lossy());
    }
    Ok(claims)
}

/// `given`, with as much of the scenario's `env` as can be filled in from it, and the first entry that could not be.
fn with_env(job: &Job, given: &Variables) -> (Variables, Option<Failure>) {
    let mut variables = given.clone();
    let mut fault = None;
    let overridden = |name: &str| job.case.vars.get(name).or(job.passed.get(name)).is_some();
    for (name, value) in job.case.env.iter().filter(|(name, _)| !overridden(name)) {
        match value.render(&variables) {
            Ok(value) => variables.set(name, value),
            Err(problem) => fault = fault.or(Some(problem.into())),
        }
    }
    (variables, fault)
}
