//! What each job is to do, with everything evaluated that GitHub's servers evaluate.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::concurrency::group_of;
use super::definition::{Definition, texts};
use super::expression::{Contexts, condition_source, inline, is_truthy, text_of};
use super::plan::{Leg, Plan};
use super::{grants, inputs, matrix};
use crate::{
    Conclusion, Level, Permission, Permissions, RepoId, Result, RunId, Sha, StandInSeed, VaultKind,
    WorkflowRun, World,
};

/// How many workflows may call each other in a row.
const DEEPEST_CALL: usize = 10;

/// The members of `github` that a runner on this machine gets wrong, or knows nothing of.
const TOLD_TO_STEPS: &str = "actor actor_id base_ref head_ref ref ref_name ref_protected ref_type repository \
    repository_id repository_owner repository_owner_id run_attempt run_id run_number sha triggering_actor workflow \
    workflow_ref workflow_sha";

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
    ceiling: Option<Permissions>,
    /// The secrets that it was passed; none if it has the repository's.
    secrets: Option<BTreeMap<String, String>>,
}

/// What is settled about a job when it is made.
#[derive(Clone, Default)]
pub(super) struct Brief {
    /// None for a job that is skipped, or that failed as it was read.
    pub(super) work: Option<Work>,
    pub(super) permissions: Permissions,
    pub(super) environment: Option<String>,
    pub(super) secrets: Option<BTreeMap<String, String>>,
    pub(super) group: Option<String>,
    pub(super) minutes: Option<f64>,
    pub(super) may_fail: bool,
    /// The same for the legs of one matrix.
    pub(super) family: String,
    pub(super) fails_fast: bool,
    pub(super) most_at_once: Option<u64>,
    pub(super) labels: Vec<String>,
}

/// What a job does.
#[derive(Debug, Clone)]
pub enum Work {
    /// The workflow's own steps.
    Steps(Steps),
    /// The seed's command, in place of all the workflow's jobs.
    StandIn(StandInSeed),
}

/// A job's steps, in which `needs`, `inputs`, `matrix`, `strategy` and most of `github` are already filled in.
#[derive(Debug, Clone)]
pub struct Steps {
    /// The job's key in its workflow.
    pub key: String,
    /// What GitHub calls each step.
    pub names: Vec<String>,
    /// The job's `steps`, `env`, `defaults`, `outputs`, `container` and `services`, as far as it has them.
    pub job: Value,
    /// The workflow's `env` and `defaults`, likewise.
    pub workflow: Value,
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

    fn stand_in(&self, run: &WorkflowRun) -> Option<&StandInSeed> {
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

    fn asked_for(
        &self,
        repo: RepoId,
        definition: &Definition,
        job: &Value,
        given: Option<&Permissions>,
    ) -> Permissions {
        let written = [job, &definition.document]
            .into_iter()
            .find_map(|it| grants::read(&it["permissions"]).ok()?);
        written
            .or_else(|| given.cloned())
            .unwrap_or_else(|| grants::usual(self.actions_settings(repo).writes_by_default))
    }

    /// A job that cannot be read fails, with the reason.
    pub(super) fn make_legs(
        &mut self,
        run: RunId,
        frame: &Frame,
        key: &str,
        job: &Value,
        contexts: Contexts,
    ) -> Result<Vec<Leg>> {
        let plain = job["name"].as_str().filter(|name| !name.contains("${{")).unwrap_or(key);
        let (conclusion, error) = match self.read_legs(frame, key, job, &contexts) {
            Ok(Some(legs)) => {
                let make = |leg| match leg {
                    Read::Call(called) => Ok(Leg::Call(Arc::new(called), Plan::default())),
                    Read::Job { name, brief, concurrency } => {
                        self.join_job_group(self[run].repo, &concurrency)?;
                        self.add_job(run, name, brief, None).map(Leg::Job)
                    }
                };
                return legs.into_iter().map(make).collect();
            }
            Ok(None) => (Conclusion::Skipped, None),
            Err(why) => (Conclusion::Failure, Some(format!("Error in job '{key}': {why}"))),
        };
        self.db.runs[run].latest_mut().errors.extend(error);
        Ok(vec![Leg::Job(self.add_job(
            run,
            frame.name_of(plain),
            Brief::default(),
            Some(conclusion),
        )?)])
    }

    /// None if the job is skipped.
    fn read_legs(
        &self,
        frame: &Frame,
        key: &str,
        job: &Value,
        contexts: &Contexts,
    ) -> Result<Option<Vec<Read>>, String> {
        if !contexts.holds(&job["if"])? {
            return Ok(None);
        }
        let strategy = contexts.fill(&job["strategy"])?;
        let rows = matrix::combinations(&strategy["matrix"])?;
        let total = rows.len();
        let read = |(index, row): (usize, matrix::Combination)| {
            let told = json!({
                "fail-fast": strategy["fail-fast"] != false,
                "job-index": index,
                "job-total": total,
                "max-parallel": strategy["max-parallel"].as_u64().unwrap_or(total as u64),
            });
            self.read_leg(
                frame,
                key,
                job,
                &contexts.clone().with("matrix", row).with("strategy", told),
            )
        };
        rows.into_iter().enumerate().map(read).collect::<Result<_, _>>().map(Some)
    }

    fn read_leg(
        &self,
        frame: &Frame,
        key: &str,
        job: &Value,
        contexts: &Contexts,
    ) -> Result<Read, String> {
        let (run, fill) = (&self[frame.run], |name: &str| contexts.fill(&job[name]));
        let name = leg_name(key, job, contexts)?;
        let mut permissions =
            self.asked_for(run.repo, &frame.definition, job, frame.ceiling.as_ref());
        let exceeds = |(area, level): &(&Permission, &Level)| {
            frame.ceiling.as_ref().is_some_and(|it| it.get(area) < Some(level))
        };
        if let Some((area, level)) = permissions.iter().find(exceeds) {
            return Err(format!(
                "it asks for '{}: {}', which its caller does not allow",
                area.name(),
                level.name()
            ));
        }
        if let Some(target) = job["uses"].as_str() {
            let callers = [frame.callers.clone(), vec![name]].concat();
            return self
                .read_call(
                    &Frame { callers, ceiling: Some(permissions), ..frame.clone() },
                    target,
                    job,
                    contexts,
                )
                .map(Read::Call);
        }
        if run.is_untrusted() {
            permissions.values_mut().for_each(|level| *level = Level::Read);
        }
        permissions.insert(Permission::Metadata, Level::Read);
        let (concurrency, environment, runs_on) =
            (fill("concurrency")?, environment_name(job, contexts)?, fill("runs-on")?);
        let work = match self.stand_in(run) {
            Some(stand_in) => Work::StandIn(stand_in.clone()),
            None => steps(key, job, &frame.definition, contexts),
        };
        let strategy = &contexts.values["strategy"];
        let brief = Brief {
            work: Some(work),
            permissions,
            environment,
            secrets: if run.is_untrusted() { Some(BTreeMap::new()) } else { frame.secrets.clone() },
            group: group_of(&concurrency),
            minutes: fill("timeout-minutes")?.as_f64(),
            may_fail: is_truthy(&fill("continue-on-error")?),
            family: frame.name_of(key),
            fails_fast: strategy["fail-fast"] == true,
            most_at_once: strategy["max-parallel"].as_u64(),
            labels: texts(if runs_on.is_object() { &runs_on["labels"] } else { &runs_on }),
        };
        Ok(Read::Job { name: frame.name_of(&name), brief, concurrency })
    }

    /// `frame` is the caller's, with the name and the permissions of the calling job.
    fn read_call(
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

/// A leg before it is made.
enum Read {
    Job { name: String, brief: Brief, concurrency: Value },
    Call(Frame),
}

impl Frame {
    fn name_of(&self, job: &str) -> String {
        Vec::from_iter(self.callers.iter().map(String::as_str).chain([job])).join(" / ")
    }
}

/// A name that does not tell the legs apart gets the matrix's values after it.
fn leg_name(key: &str, job: &Value, contexts: &Contexts) -> Result<String, String> {
    let name = Some(text_of(&contexts.fill(&job["name"])?))
        .filter(|it| !it.is_empty())
        .unwrap_or(key.to_owned());
    let values = contexts.values["matrix"].as_object().into_iter().flat_map(Map::values);
    let values: Vec<String> = values
        .flat_map(|it| it.as_object().map_or(vec![it], |it| it.values().collect()))
        .map(text_of)
        .collect();
    let is_told_apart = values.is_empty() || text_of(&job["name"]).contains("matrix");
    Ok(if is_told_apart { name } else { format!("{name} ({})", values.join(", ")) })
}

/// An environment's `url` may name a step, so only the name is read.
fn environment_name(job: &Value, contexts: &Contexts) -> Result<Option<String>, String> {
    let written = &job["environment"];
    let name = contexts.fill(if written.is_object() { &written["name"] } else { written })?;
    Ok(Some(text_of(if name.is_object() { &name["name"] } else { &name }))
        .filter(|it| !it.is_empty()))
}

fn steps(key: &str, job: &Value, definition: &Definition, contexts: &Contexts) -> Work {
    let mut known = contexts.values.clone();
    known.remove("vars");
    let github = known.remove("github").unwrap_or_default();
    known.extend(
        TOLD_TO_STEPS
            .split_whitespace()
            .map(|name| (format!("github.{name}"), github[name].clone())),
    );
    let pick = |holder: &Value, names: &[&str]| -> Value {
        names.iter().filter_map(|name| Some((*name, inlined(holder.get(name)?, &known)))).collect()
    };
    let mut job = job.clone();
    for step in job["steps"].as_array_mut().into_iter().flatten() {
        if let Some(condition) = step.get_mut("if") {
            *condition = condition_source(condition).into();
        }
    }
    let name = |step: &Value| {
        let filled =
            |key: &str| text_of(&contexts.fill(&step[key]).unwrap_or_else(|_| step[key].clone()));
        let usual = || {
            format!(
                "Run {}",
                (filled("run") + &filled("uses")).trim().lines().next().unwrap_or_default()
            )
        };
        Some(filled("name")).filter(|name| !name.is_empty()).unwrap_or_else(usual)
    };
    Work::Steps(Steps {
        key: key.to_owned(),
        names: job["steps"].as_array().into_iter().flatten().map(name).collect(),
        job: pick(&job, &["steps", "env", "defaults", "outputs", "container", "services"]),
        workflow: pick(&definition.document, &["env", "defaults"]),
    })
}

fn inlined(value: &Value, known: &Map<String, Value>) -> Value {
    match value {
        Value::String(text) => inline(text, known).into(),
        Value::Array(items) => items.iter().map(|item| inlined(item, known)).collect(),
        Value::Object(members) => {
            members.iter().map(|(key, it)| (key.clone(), inlined(it, known))).collect()
        }
        _ => value.clone(),
    }
}
