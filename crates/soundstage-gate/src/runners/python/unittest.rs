//! Python's own unittest, however it is started.

use std::path::Path;
use std::{fs, io};

use super::{command, probe};
use crate::results::Report;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Unittest;

impl Runner for Unittest {
    fn name(&self) -> &'static str {
        "unittest"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        if command::is_other_project(folder)
            || !command::sample_tests(folder).iter().any(|text| command::is_unittest(text))
        {
            return None;
        }
        // Discovery does not enter a folder that is not a package.
        let plain = ["tests", "test"].into_iter().find(|name| {
            folder.join(name).is_dir() && !folder.join(name).join("__init__.py").is_file()
        });
        Some(match plain {
            Some(name) => command::for_module(folder, &["unittest", "discover", "-s", name]),
            None => command::for_module(folder, &["unittest"]),
        })
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        // The probe hears only unittest's own runner; another may well print TAP.
        let calls_main =
            |text: String| text.contains("unittest.main(") && !text.contains("testRunner");
        command::runs(command, &["unittest"])
            || command::script(command)
                .is_some_and(|script| fs::read_to_string(folder.join(script)).is_ok_and(calls_main))
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        Ok(Invocation {
            command: command::with_own_python(self, run, command),
            env: probe::install(run, self.name())?,
        })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        probe::read(run, ended, self.name())
    }
}
