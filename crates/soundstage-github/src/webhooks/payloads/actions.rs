//! `workflow_run` and `workflow_job`.

use soundstage_world::{ActionsEvent, Error, HookEvent, JobId, RunId};

use super::{Change, Notice};
use crate::json::object;

impl<'a> Change<'a> {
    pub(super) fn actions_notice(self, what: ActionsEvent) -> Notice<'a> {
        match what {
            ActionsEvent::RunRequested(id) => self.workflow_run(id, "requested"),
            ActionsEvent::RunStarted(id) => self.workflow_run(id, "in_progress"),
            ActionsEvent::RunCompleted(id) => self.workflow_run(id, "completed"),
            ActionsEvent::JobQueued(id) => self.workflow_job(id, "queued"),
            ActionsEvent::JobStarted(id) => self.workflow_job(id, "in_progress"),
            ActionsEvent::JobCompleted(id) => self.workflow_job(id, "completed"),
        }
    }

    fn workflow_run(self, id: RunId, action: &'a str) -> Notice<'a> {
        let (view, run) = (self.view, &self.view.world[id]);
        self.notice(HookEvent::WorkflowRun, action, move || {
            Ok(object! {
                "workflow_run": view.workflow_run(run, None, true)?,
                "workflow": view.workflow(&view.world[run.workflow]),
            })
        })
    }

    fn workflow_job(self, id: JobId, action: &'a str) -> Notice<'a> {
        self.notice(HookEvent::WorkflowJob, action, move || {
            let job = self.view.world.any_job(id).ok_or(Error::NotFound)?;
            Ok(object! { "workflow_job": self.view.job(job) })
        })
    }
}
