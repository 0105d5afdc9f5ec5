//! vitest.

use std::io;
use std::path::Path;

use super::{project, records};
use crate::results::Report;
use crate::runners::launch::Launch;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Vitest;

impl Runner for Vitest {
    fn name(&self) -> &'static str {
        "vitest"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        project::detect(self, folder)
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        Launch::of(command, folder).program == "vitest"
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let reporter = records::lay_out(run, "reporter.mjs", include_str!("vitest-reporter.mjs"))?;
        let launch = Launch::of(command, run.folder);
        let mut more =
            vec!["--reporter=default".to_owned(), format!("--reporter={}", reporter.display())];
        // Its cache is in node_modules, which the sides may share.
        for (ours, theirs) in [("--run", "--run"), ("--no-cache", "--cache")] {
            if !launch.has(ours) && !launch.has(theirs) {
                more.push(ours.to_owned());
            }
        }
        Ok(Invocation { command: launch.with(more), env: records::no_fetching() })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        records::read(self.name(), run, ended)
    }
}
