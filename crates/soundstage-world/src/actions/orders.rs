//! What each job is to do, with everything evaluated that GitHub's servers evaluate.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::concurrency::group_of;
use super::definition::{Definition, texts};
use super::expression::{Contexts, text_of};
use super::frames::Frame;
use super::plan::{Leg, Plan};
use super::{grants, matrix};
use crate::{
    Conclusion, Level, Permission, Permissions, RepoId, Result, RunId, StandInSeed, Steps, World,
};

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

impl World {
    pub(super) fn asked_for(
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
                        self.add_job(run, name, *brief, None).map(Leg::Job)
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
            let caller = frame.calling(name, permissions);
            return self.read_call(&caller, target, job, contexts).map(Read::Call);
        }
        if run.is_untrusted() {
            permissions.values_mut().for_each(|level| *level = Level::Read);
        }
        permissions.insert(Permission::Metadata, Level::Read);
        let (concurrency, environment, runs_on) =
            (fill("concurrency")?, environment_name(job, contexts)?, fill("runs-on")?);
        let work = match self.stand_in(run) {
            Some(stand_in) => Work::StandIn(stand_in.clone()),
            None => Work::Steps(Steps::of(key, job, &frame.definition, contexts)),
        };
        let strategy = &contexts.values["strategy"];
        let brief = Brief {
            work: Some(work),
            permissions,
            environment,
            secrets: if run.is_untrusted() { Some(BTreeMap::new()) } else { frame.secrets.clone() },
            group: group_of(&concurrency),
            minutes: text_of(&fill("timeout-minutes")?).parse().ok(),
            // A job's output is text, and as a condition the text `false` would be true.
            may_fail: text_of(&fill("continue-on-error")?) == "true",
            family: frame.name_of(key),
            fails_fast: strategy["fail-fast"] == true,
            most_at_once: strategy["max-parallel"].as_u64(),
            labels: texts(if runs_on.is_object() { &runs_on["labels"] } else { &runs_on }),
        };
        Ok(Read::Job { name: frame.name_of(&name), brief: brief.into(), concurrency })
    }
}

/// A leg before it is made.
enum Read {
    Job { name: String, brief: Box<Brief>, concurrency: Value },
    Call(Frame),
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
