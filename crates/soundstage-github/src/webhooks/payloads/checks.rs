//! `check_run`, `check_suite` and `status`.

use soundstage_world::{CheckEvent, CheckRunId, CheckSuiteId, CommitStatusId, HookEvent};

use super::change::editable;
use super::{Audience, Change, Notice};
use crate::json::{Json, object};

/// How many of the branches that hold its commit a `status` lists.
const MAX_BRANCHES: usize = 10;

/// What a suite does without when it is part of a run.
const SUITE_DETAILS: &[&str] = &[
    "head_commit",
    "latest_check_runs_count",
    "check_runs_url",
    "rerequestable",
    "runs_rerequestable",
];

impl<'a> Change<'a> {
    /// A request goes only to the App that is asked.
    pub(super) fn check_notice(self, what: CheckEvent) -> Notice<'a> {
        let world = self.view.world;
        let request = |suite: CheckSuiteId, notice| Notice {
            audience: Audience::App(world[suite].app),
            ..notice
        };
        match what {
            CheckEvent::RunCreated(id) => self.run(id, "created"),
            CheckEvent::RunCompleted(id) => self.run(id, "completed"),
            CheckEvent::RunRerequested(id) => request(world[id].suite, self.run(id, "rerequested")),
            CheckEvent::SuiteRequested(id) => request(id, self.suite(id, "requested")),
            CheckEvent::SuiteCompleted(id) => self.suite(id, "completed"),
            CheckEvent::SuiteRerequested(id) => request(id, self.suite(id, "rerequested")),
        }
    }

    pub(super) fn status_notice(self, id: CommitStatusId) -> Notice<'a> {
        let (view, status) = (self.view, &self.view.world[id]);
        self.notice(HookEvent::Status, None, move || {
            let (repo, git) = (status.repo, &view.world[status.repo].git);
            let branches = git.refs("refs/heads/")?;
            let holding = branches.iter().filter(|branch| git.contains(branch.target, status.sha));
            let branches = holding.take(MAX_BRANCHES).filter_map(|branch| {
                Some(view.branch(repo, branch.name.strip_prefix("refs/heads/")?, branch.target))
            });
            Ok(object! {
                ..view.brief_status(status),
                "sha": status.sha.to_string(),
                "name": view.world.full_name(repo),
                "commit": view.commit(repo, status.sha)?,
                "branches": Json::array(branches),
            })
        })
    }

    fn run(self, id: CheckRunId, action: &'a str) -> Notice<'a> {
        let (view, run) = (self.view, &self.view.world[id]);
        self.notice(HookEvent::CheckRun, action, move || {
            let mut json = editable(view.check_run(run));
            json["check_suite"] = self.suite_without(run.suite, SUITE_DETAILS)?;
            Ok(object! { "check_run": json })
        })
    }

    fn suite(self, id: CheckSuiteId, action: &'a str) -> Notice<'a> {
        self.notice(HookEvent::CheckSuite, action, move || {
            Ok(object! { "check_suite": self.suite_without(id, &[])? })
        })
    }

    /// The payload has the repository already.
    fn suite_without(
        self,
        id: CheckSuiteId,
        members: &[&str],
    ) -> soundstage_world::Result<serde_json::Value> {
        let mut suite = editable(self.view.check_suite(&self.view.world[id])?);
        if let Some(suite) = suite.as_object_mut() {
            suite.retain(|name, _| name != "repository" && !members.contains(&name.as_str()));
        }
        Ok(suite)
    }
}
