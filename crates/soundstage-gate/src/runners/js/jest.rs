//! jest, 27 and later.

use std::io;
use std::path::Path;

use super::{project, records};
use crate::results::Report;
use crate::runners::launch::Launch;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Jest;

impl Runner for Jest {
    fn name(&self) -> &'static str {
        "jest"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        project::detect(self, folder)
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        Launch::of(command, folder).program == "jest"
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let runner = records::lay_out(run, "runner.cjs", include_str!("jest-runner.cjs"))?;
        let reporter = records::lay_out(run, "reporter.cjs", include_str!("jest-reporter.cjs"))?;
        let launch = Launch::of(command, run.folder);
        // With --ci, a snapshot that is missing fails, and is not written.
        let mut more = Vec::from(
            ["--ci", "--bail=0", "--watchAll=false", "--watchman=false"].map(str::to_owned),
        );
        if !launch.has("--cacheDirectory") {
            more.push(format!("--cacheDirectory={}", run.build.join("jest").display()));
        }
        more.push(format!("--testRunner={}", runner.display()));
        more.push("--reporters=default".to_owned());
        more.push(format!("--reporters={}", reporter.display()));
        Ok(Invocation { command: launch.with(more), env: records::no_fetching() })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        records::read(self.name(), run, ended)
    }
}
