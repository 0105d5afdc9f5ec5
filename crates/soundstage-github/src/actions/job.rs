//! One job, from being taken to its conclusion.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use serde_json::Value;
use soundstage_core::variables::as_text;
use soundstage_process::{Command, Exit, home_env};
use soundstage_world::{
    CheckStatus, Conclusion, JobId, JobOrder, JobResult, RepoId, Sha, Work, World,
};

use super::log::Log;
use super::{JobHost, act, stand_in};
use crate::state::State;

/// The members of `github` that are also variables, such as `GITHUB_RUN_ID`.
const IN_THE_ENVIRONMENT: &str = "actor actor_id base_ref event_name head_ref ref ref_name ref_protected ref_type \
    repository repository_id repository_owner repository_owner_id retention_days run_attempt run_id run_number sha \
    triggering_actor workflow workflow_ref workflow_sha";

/// A job that has begun.
pub(super) struct Taken {
    pub(super) state: Arc<State>,
    id: JobId,
    /// How often the world had been reset. Ids start again each time.
    era: u64,
    pub(super) repo: RepoId,
    pub(super) sha: Sha,
    /// For messages.
    name: String,
    order: Result<JobOrder, Trouble>,
}

/// Why a job cannot run here as it would on GitHub. It reads after the job's name.
#[derive(Debug, Clone)]
pub(super) struct Trouble(pub(super) String);

impl<E: std::error::Error> From<E> for Trouble {
    fn from(error: E) -> Self {
        Self(format!("could not be run: {error}"))
    }
}

/// A job's folders and environment.
pub(super) struct Place {
    pub(super) folder: PathBuf,
    pub(super) env: Vec<(OsString, OsString)>,
}

/// How a job's program ended.
pub(super) enum Ending {
    Exited(Exit),
    TimedOut,
    Cancelled,
}

/// A job's conclusion and outputs.
pub(super) type Played = (Conclusion, BTreeMap<String, String>);

impl Taken {
    pub(super) fn next(state: &Arc<State>) -> Option<Self> {
        let mut world = state.world.lock();
        let id = world.next_job()?;
        let order = world.start_job(id).map_err(Trouble::from);
        let run = &world[world.any_job(id)?.run];
        let name = format!("the job `{}` of {}", world[id].name, world[run.workflow].path);
        Some(Self {
            state: Arc::clone(state),
            id,
            era: world.resets(),
            repo: run.repo,
            sha: run.cause.sha,
            name,
            order,
        })
    }

    pub(super) async fn play(self, host: &JobHost) {
        let mut log = Log::default();
        // The log is made from files in this folder.
        let folder =
            fs::create_dir_all(&host.folder).and_then(|()| tempfile::tempdir_in(&host.folder));
        log.begin("Set up job", self.state.world.lock().now());
        let played = match (&self.order, &folder) {
            (Ok(order), Ok(folder)) => self.work(order, host, folder.path(), &mut log).await,
            (Err(trouble), _) => Err(trouble.clone()),
            (_, Err(error)) => Err(error.into()),
        };
        let (conclusion, mut outputs) = played.unwrap_or_else(|Trouble(why)| {
            log.fail(&format!("This job {why}"));
            self.note(&why);
            (Conclusion::Failure, BTreeMap::new())
        });
        let secrets = self.order.iter().flat_map(|it| it.secrets.values().chain([&it.token]));
        let Some(kept) =
            self.with_world(|world| Some(world.log_folder(world.any_job(self.id)?))).flatten()
        else {
            return;
        };
        let secrets = secrets.cloned().collect();
        // Masking a long log would keep the server's thread from its calls.
        let writing = tokio::task::spawn_blocking(move || {
            let written = log.write(&kept, secrets, &mut outputs);
            (log, outputs, written)
        });
        let Ok((log, outputs, written)) = writing.await else {
            return self.note("lost its log, and with it its result");
        };
        let annotations = written.unwrap_or_else(|error| {
            self.note(&format!("lost its log: {error}"));
            Vec::new()
        });
        self.report(&log);
        let _recorded = self.state.trail.begin_write();
        let finished = self.with_world(|world| {
            let finished =
                world.finish_job(self.id, JobResult { conclusion, outputs, annotations });
            world.run_auto_merges();
            finished
        });
        if let Some(Err(error)) = finished {
            self.note(&format!("could not be concluded: {error}"));
        }
    }

    async fn work(
        &self,
        order: &JobOrder,
        host: &JobHost,
        folder: &Path,
        log: &mut Log,
    ) -> Result<Played, Trouble> {
        let place = Place::make(host, folder, order)?;
        match &order.work {
            Work::StandIn(command) => stand_in::play(self, order, command, place, log).await,
            Work::Steps(steps) => act::play(self, order, steps, place, log).await,
        }
    }

    /// Runs the job's program. `look` is called whenever it has printed something, and once at its end.
    /// The program is killed when that gives `false`.
    pub(super) async fn watch(
        &self,
        order: &JobOrder,
        command: &Command,
        mut look: impl FnMut() -> io::Result<bool>,
    ) -> Result<Ending, Trouble> {
        let (mut changes, tree) = (self.state.runners.changes(), command.spawn()?);
        let mut deadline = std::pin::pin!(tokio::time::sleep(order.timeout));
        let ending = loop {
            if self.with_world(|world| world[self.id].status) != Some(CheckStatus::InProgress) {
                break Ending::Cancelled;
            }
            tokio::select! {
                exit = tree.wait() => break Ending::Exited(exit),
                () = &mut deadline => break Ending::TimedOut,
                () = tree.output_grew() => if !look()? {
                    tree.kill().await;
                },
                _ = changes.changed() => {}
            }
        };
        // As on GitHub, what a job left running ends with it.
        tree.kill().await;
        look()?;
        tree.take_output_error().map_or(Ok(ending), |error| Err(error.into()))
    }

    pub(super) fn report(&self, log: &Log) {
        self.with_world(|world| world.report_steps(self.id, log.steps()));
    }

    /// None if the world has been reset since the job began.
    pub(super) fn with_world<T>(&self, act: impl FnOnce(&mut World) -> T) -> Option<T> {
        let mut world = self.state.world.lock();
        (world.resets() == self.era).then(|| act(&mut world))
    }

    fn note(&self, why: &str) {
        self.with_world(|_| self.state.runners.note_trouble(format!("{} {why}", self.name)));
    }
}

impl Ending {
    /// The conclusion, unless the program ended by itself.
    pub(super) fn cut_short(&self, log: &mut Log) -> Option<Played> {
        log.fail(match self {
            Self::Exited(_) => return None,
            Self::TimedOut => "The job has exceeded its maximum execution time.",
            Self::Cancelled => "The operation was canceled.",
        });
        Some((Conclusion::Cancelled, BTreeMap::new()))
    }
}

impl Place {
    fn make(host: &JobHost, folder: &Path, order: &JobOrder) -> io::Result<Self> {
        let (home, tmp) = (folder.join("home"), folder.join("tmp"));
        fs::create_dir(&home).and_then(|()| fs::create_dir(&tmp))?;
        let mut place = Self { folder: folder.to_owned(), env: host.env.clone() };
        place.env.extend(home_env(&home, &tmp));
        place.env.extend(
            github_variables(&order.github)
                .into_iter()
                .map(|(name, value)| (name.into(), value.into())),
        );
        if order.debug {
            place.set("RUNNER_DEBUG", "1");
        }
        place.write("event.json", &order.github["event"].to_string())?;
        Ok(place)
    }

    pub(super) fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.env.push((name.into(), value.into()));
    }

    pub(super) fn get(&self, name: &str) -> &std::ffi::OsStr {
        self.env
            .iter()
            .rfind(|(known, _)| known == name)
            .map(|(_, value)| &**value)
            .unwrap_or_default()
    }

    pub(super) fn write(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let file = self.folder.join(name);
        fs::write(&file, text).map(|()| file)
    }
}

pub(super) fn github_variables(github: &Value) -> BTreeMap<String, String> {
    let variable = |name: &str| {
        (format!("GITHUB_{}", name.to_uppercase()), as_text(&github[name]).into_owned())
    };
    IN_THE_ENVIRONMENT.split_whitespace().map(variable).collect()
}
