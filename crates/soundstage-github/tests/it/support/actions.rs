//! A repository with a workflow, and jobs that really run.

use std::path::Path;

use serde_json::{Value, json};
use soundstage_github::harness::JobHost;

use super::GitHub;
use super::shell::search_path;

pub(crate) const ACTIONS: &str = "/repos/acme/app/actions";

impl GitHub {
    /// `acme/app` has this file of `tests/it/workflows`, and the branches `feature` and `next`. `mallory` only reads.
    pub(crate) fn with_workflow(name: &str) -> GitHub {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/it/workflows").join(name);
        GitHub::start(json!({
            "users": ["octocat", "hubot", "mallory"],
            "repos": {"acme/other": {}, "acme/app": {
                "files": {format!(".github/workflows/{name}"): std::fs::read_to_string(file).unwrap()},
                "branches": {"feature": {"files": {"a.txt": "a\n"}}, "next": {"files": {"b.txt": "b\n"}}},
                "collaborators": {"hubot": "write", "mallory": "read"},
            }},
        }))
    }

    /// Until this is called, jobs stay queued.
    pub(crate) fn run_jobs(&self) {
        let mut env = self.anonymous_shell().env;
        env.push(("PATH".to_owned(), search_path()));
        let env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let _inside = self.runtime.enter();
        self.server.run_jobs(JobHost { env, folder: self.folder().join("jobs") });
    }

    /// Starts a run, and gives its path in the API.
    pub(crate) fn dispatch(&self, workflow: &str, branch: &str, inputs: Value) -> String {
        let body = json!({"ref": branch, "inputs": inputs, "return_run_details": true});
        let run = self.post(&format!("{ACTIONS}/workflows/{workflow}/dispatches"), body).ok();
        format!("{ACTIONS}/runs/{}", run["workflow_run_id"])
    }

    /// Waits for every run to end, and gives the newest one's log.
    pub(crate) fn finish_runs(&self) -> String {
        self.runtime.block_on(self.server.settle());
        assert_eq!(self.server.job_troubles(), [""; 0]);
        let newest = self.get(&format!("{ACTIONS}/runs")).ok()["workflow_runs"][0]["id"].as_u64();
        self.server.run_log(newest.unwrap(), 1 << 20).unwrap()
    }
}
