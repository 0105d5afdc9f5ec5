//! Turns a workflow's jobs into those of an attempt, each when the ones that it needs have ended.

use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::definition::{Definition, texts};
use super::expression::{Contexts, Standing, text_of};
use super::frames::Frame;
use crate::{Conclusion, JobId, Result, RunId, RunStatus, World};

/// What has become of a workflow's jobs, by their keys. One that still waits is absent.
#[derive(Clone, Default)]
pub(super) struct Plan(IndexMap<String, Vec<Leg>>);

/// One combination of a job's matrix.
#[derive(Clone)]
pub(super) enum Leg {
    Job(JobId),
    /// A reusable workflow.
    Call(Arc<Frame>, Plan),
}

/// How a job ended, over all its legs.
struct Ending {
    conclusion: Conclusion,
    outputs: Map<String, Value>,
}

impl Ending {
    fn context(&self) -> Value {
        let result = match self.conclusion {
            Conclusion::Skipped => "skipped",
            Conclusion::Neutral | Conclusion::Success => "success",
            Conclusion::Cancelled => "cancelled",
            _ => "failure",
        };
        json!({"result": result, "outputs": self.outputs})
    }
}

/// A failure outweighs the cancellations that it caused.
fn worst(conclusions: impl Iterator<Item = Conclusion>) -> Conclusion {
    conclusions.max_by_key(|it| (*it == Conclusion::Failure, *it)).unwrap_or(Conclusion::Skipped)
}

impl World {
    /// Makes every job that is ready, and concludes every run that has none left.
    pub(super) fn advance_runs(&mut self) -> Result<()> {
        // A run that ends, or a job that displaces another, can let an earlier run go on.
        loop {
            let before = self.db.events.next_id();
            for id in self.actions.unfinished_runs.clone() {
                self.advance_run(id)?;
            }
            if self.db.events.next_id() == before {
                return Ok(());
            }
        }
    }

    fn advance_run(&mut self, id: RunId) -> Result<()> {
        match self[id].latest().status {
            RunStatus::Pending if self.leads_run_group(id) => {
                self.set_run_status(id, RunStatus::Queued)
            }
            RunStatus::Pending | RunStatus::Completed => return Ok(()),
            _ => {}
        }
        let Some(frame) = self.outer_frame(&self[id]) else { return Ok(()) };
        let mut plan = self[id].plan.clone();
        self.advance_plan(id, &frame, &mut plan)?;
        let endings = self.endings(&frame, &plan);
        self.db.runs[id].plan = plan;
        match endings {
            Some(_) if self[id].latest().is_cancelled => {
                self.conclude_run(id, Conclusion::Cancelled)
            }
            Some(endings) => self.conclude_run(id, worst(endings.values().map(|it| it.conclusion))),
            None => Ok(()),
        }
    }

    fn advance_plan(&mut self, run: RunId, frame: &Frame, plan: &mut Plan) -> Result<()> {
        for (key, job) in frame.definition.jobs() {
            if !plan.0.contains_key(key)
                && let Some(contexts) = self.contexts_when_ready(run, frame, plan, key)
            {
                plan.0.insert(key.clone(), self.make_legs(run, frame, key, job, contexts)?);
            }
            for leg in plan.0.get_mut(key).into_iter().flatten() {
                if let Leg::Call(called, inner) = leg {
                    self.advance_plan(run, called, inner)?;
                }
            }
        }
        Ok(())
    }

    /// None while a job that this one needs has not ended.
    fn contexts_when_ready(
        &self,
        run: RunId,
        frame: &Frame,
        plan: &Plan,
        key: &str,
    ) -> Option<Contexts> {
        let ended = |key: String| Some((key.clone(), self.ending(run, plan.0.get(&key)?)?));
        let earlier: IndexMap<_, _> =
            frame.definition.ancestors(key).into_iter().map(ended).collect::<Option<_>>()?;
        let direct = texts(&frame.definition.document["jobs"][key]["needs"]);
        let needs = earlier.iter().filter(|(key, _)| direct.contains(key));
        let needs: Value = needs.map(|(key, it)| (key.clone(), it.context())).collect();
        let cancelled = self[run].latest().is_cancelled;
        let standing = Standing {
            success: !cancelled && earlier.values().all(|it| it.conclusion == Conclusion::Success),
            failure: earlier.values().any(|it| it.conclusion == Conclusion::Failure),
            cancelled,
        };
        let contexts =
            self.run_contexts(&self[run]).with("inputs", frame.inputs.clone()).with("needs", needs);
        Some(Contexts { standing, ..contexts })
    }

    /// None until every job of the workflow has ended.
    fn endings(&self, frame: &Frame, plan: &Plan) -> Option<IndexMap<String, Ending>> {
        let ended =
            |(key, _): (&String, _)| Some((key.clone(), self.ending(frame.run, plan.0.get(key)?)?));
        frame.definition.jobs().map(ended).collect()
    }

    fn ending(&self, run: RunId, legs: &[Leg]) -> Option<Ending> {
        let endings: Vec<_> =
            legs.iter().map(|leg| self.leg_ending(run, leg)).collect::<Option<_>>()?;
        let conclusion = worst(endings.iter().map(|it| it.conclusion));
        let outputs = endings.into_iter().flat_map(|it| it.outputs);
        Some(Ending { conclusion, outputs: outputs.filter(|(_, value)| *value != "").collect() })
    }

    fn leg_ending(&self, run: RunId, leg: &Leg) -> Option<Ending> {
        match leg {
            Leg::Job(id) => {
                let (job, conclusion) = (&self.actions.jobs[id], self[*id].conclusion?);
                let is_excused = conclusion == Conclusion::Failure && job.brief.may_fail;
                let conclusion = if is_excused { Conclusion::Success } else { conclusion };
                Some(Ending { conclusion, outputs: job.outputs.clone() })
            }
            Leg::Call(frame, plan) => {
                let endings = self.endings(frame, plan)?;
                let jobs: Value =
                    endings.iter().map(|(key, it)| (key.clone(), it.context())).collect();
                let contexts = self
                    .run_contexts(&self[run])
                    .with("inputs", frame.inputs.clone())
                    .with("jobs", jobs);
                let declared =
                    frame.definition.document["on"]["workflow_call"]["outputs"].as_object();
                let output = |(name, output): (&String, &Value)| {
                    Some((name.clone(), text_of(&contexts.fill(&output["value"]).ok()?).into()))
                };
                let outputs = declared.into_iter().flatten().filter_map(output).collect();
                Some(Ending {
                    conclusion: worst(endings.values().map(|it| it.conclusion)),
                    outputs,
                })
            }
        }
    }

    /// The plan of a new attempt, which plays these jobs `again`, and what needs them, and copies the rest.
    pub(super) fn replan(
        &mut self,
        definition: &Definition,
        earlier: Plan,
        again: &[JobId],
    ) -> Result<Plan> {
        let touched: Vec<_> =
            earlier.0.keys().filter(|key| holds_any(&earlier.0[*key], again)).cloned().collect();
        let mut plan = Plan::default();
        for (key, legs) in earlier.0 {
            let never_began = legs.iter().any(|leg| matches!(leg, Leg::Job(id) if again.contains(id) && self.actions.jobs[id].brief.work.is_none()));
            if never_began || definition.ancestors(&key).iter().any(|it| touched.contains(it)) {
                continue;
            }
            let copy = |leg| match leg {
                Leg::Job(id) => self.copy_job(id, again.contains(&id)).map(Leg::Job),
                Leg::Call(frame, inner) => self
                    .replan(&frame.definition, inner, again)
                    .map(|inner| Leg::Call(frame, inner)),
            };
            plan.0.insert(key, legs.into_iter().map(copy).collect::<Result<_>>()?);
        }
        Ok(plan)
    }
}

fn holds_any(legs: &[Leg], jobs: &[JobId]) -> bool {
    legs.iter().any(|leg| match leg {
        Leg::Job(id) => jobs.contains(id),
        Leg::Call(_, plan) => plan.0.values().any(|legs| holds_any(legs, jobs)),
    })
}
