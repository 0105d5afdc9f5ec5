//! The workflows that a run plays: its own or the seed's stand-in, and the reusable ones that it calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::definition::Definition;
use super::expression::{Contexts, text_of};
use super::{grants, inputs};
use crate::{Permissions, RepoId, Result, RunId, Sha, StandInSeed, VaultKind, WorkflowRun, World};

/// How many workflows may call each other in a row.
const DEEPEST_CALL: usize = 10;

/// A workflow within a run: the run's own, or a reusable one that it calls.
#[derive(Clone)]
pub(super) struct Frame {
    pub(super) run: RunId,
    pub(super) definition: Arc<Definition>,
    pub(super) inputs: Map<String, Value>,
    /// Where its file is, and so those that it calls with `./`.
    home: (RepoId, Sha),
    /// The names of the jobs that called it.
    callers: Vec<String>,
    /// The most that its jobs may ask for.
    pub(super) ceiling: Option<Permissions>,
    /// The secrets that it was passed; none if it has the repository's.
    pub(super) secrets: Option<BTreeMap<String, String>>,
}

impl Frame {
    /// As a reusable workflow inherits it from the job of this name and these permissions.
    pub(super) fn calling(&self, job: String, permissions: Permissions) -> Self {
        let callers = [self.callers.clone(), vec![job]].concat();
        Self { callers, ceiling: Some(permissions), ..self.clone() }
    }

    pub(super) fn name_of(&self, job: &str) -> String {
        Vec::from_iter(self.callers.iter().map(String::as_str).chain([job])).join(" / ")
    }
}

impl World {
    pub(super) fn outer_frame(&self, run: &WorkflowRun) -> Option<Frame> {
        let mut definition = run.reading.clone().ok()?;
        if self.stand_in(run).is_some() {
            definition = Arc::new(self.as_one_job(run.repo, &definition));
        }
        Some(Frame {
            run: run.id,
            definition,
            inputs: run.cause.inputs.clone(),
            home: (run.repo, run.cause.sha),
            callers: Vec::new(),
            ceiling: None,
            secrets: None,
        })
    }

    pub(super) fn stand_in(&self, run: &WorkflowRun) -> Option<&StandInSeed> {
        let (_, repo) = self.seed.repos.iter().find(|(name, _)| {
            name.split_once('/').and_then(|(owner, name)| self.repo_id(owner, name).ok())
                == Some(run.repo)
        })?;
        repo.workflows.get(self[run.workflow].file_name())
    }

    /// A stand-in does the work of all the jobs, so it may do what any of them may.
    fn as_one_job(&self, repo: RepoId, definition: &Definition) -> Definition {
        let mut all = Permissions::new();
        for (area, level) in
            definition.jobs().flat_map(|(_, job)| self.asked_for(repo, definition, job, None))
        {
            all.entry(area).and_modify(|known| *known = level.max(*known)).or_insert(level);
        }
        let job = json!({"permissions": grants::written(&all), "runs-on": "self-hosted"});
        Definition { document: json!({"jobs": {"stand-in": job}}), on: Map::new() }
    }

    /// `frame` comes from [`Frame::calling`].
    pub(super) fn read_call(
        &self,
        frame: &Frame,
        target: &str,
        job: &Value,
        contexts: &Contexts,
    ) -> Result<Frame, String> {
        if frame.callers.len() >= DEEPEST_CALL {
            return Err(format!("calls to workflows are nested more than {DEEPEST_CALL} deep"));
        }
        let missing = || format!("the workflow {target} was not found");
        let (home, path) = match target.strip_prefix("./") {
            Some(path) => (frame.home, path),
            None => self.locate_shared(self[frame.run].repo, target).ok_or_else(missing)?,
        };
        let definition =
            self.workflow_file(home.0, home.1, path).ok().flatten().ok_or_else(missing)??;
        let under = definition
            .on
            .get("workflow_call")
            .ok_or(format!("{target} lacks the `on.workflow_call` trigger"))?;
        let given = contexts.fill(&job["with"])?.as_object().cloned().unwrap_or_default();
        let inputs = inputs::resolve(&under["inputs"], &given)?;
        let mut secrets = frame.secrets.clone();
        if job["secrets"] != "inherit" {
            let own = secrets
                .unwrap_or_else(|| self.job_values(self[frame.run].repo, None, VaultKind::Secrets));
            let passed = contexts.clone().with("secrets", json!(own)).fill(&job["secrets"])?;
            let passed = passed.as_object().into_iter().flatten();
            secrets =
                Some(passed.map(|(name, value)| (name.to_uppercase(), text_of(value))).collect());
        }
        Ok(Frame { definition, inputs, home, secrets, ..frame.clone() })
    }

    /// The repository, commit and path that `OWNER/NAME/PATH@REF` names, if a workflow in `user` may use it.
    pub fn locate_shared<'a>(
        &self,
        user: RepoId,
        target: &'a str,
    ) -> Option<((RepoId, Sha), &'a str)> {
        let (place, revision) = target.rsplit_once('@')?;
        let mut parts = place.splitn(3, '/');
        let repo = &self[self.repo_id(parts.next()?, parts.next()?).ok()?];
        let is_shared = !repo.settings.private || repo.owner == self[user].owner;
        is_shared
            .then_some(((repo.id, repo.git.resolve(revision)?), parts.next().unwrap_or_default()))
    }
}
