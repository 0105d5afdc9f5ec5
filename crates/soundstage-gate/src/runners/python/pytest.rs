//! pytest, with a plugin of ours.

use std::path::Path;
use std::{fs, io};

use super::{command, probe};
use crate::results::Report;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Pytest;

const SETTINGS: &[&str] =
    &["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
const OWN_FILES: &[&str] = &["pytest.ini", ".pytest.ini", "pytest.toml", "conftest.py"];

impl Runner for Pytest {
    fn name(&self) -> &'static str {
        "pytest"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        let names_it = |name: &&str| {
            fs::read_to_string(folder.join(name)).is_ok_and(|text| text.contains("pytest"))
        };
        let is_used = OWN_FILES.iter().any(|name| folder.join(name).is_file())
            || (!command::is_other_project(folder)
                && (SETTINGS.iter().any(names_it)
                    || folder.join("tests/conftest.py").is_file()
                    || command::sample_tests(folder)
                        .iter()
                        .any(|text| text.contains("def test") && !command::is_unittest(text))));
        is_used.then(|| command::for_module(folder, &["pytest"]))
    }

    fn recognises(&self, command: &[String], _: &Path) -> bool {
        command::runs(command, &["pytest", "py.test", "pytest-3"])
    }

    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        let mut env = probe::install(run, self.name())?;
        let mut plugins =
            run.env.get(std::ffi::OsStr::new("PYTEST_PLUGINS")).cloned().unwrap_or_default();
        if !plugins.is_empty() {
            plugins.push(",");
        }
        plugins.push("soundstage_pytest");
        env.push(("PYTEST_PLUGINS".to_owned(), plugins));
        Ok(Invocation { command: command::with_own_python(self, run, command), env })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        probe::read(run, ended, self.name())
    }
}
