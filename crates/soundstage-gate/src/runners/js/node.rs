//! node:test, Node 20 and later.

use std::ffi::OsStr;
use std::path::Path;
use std::{fs, io};

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{project, records};
use crate::results::Report;
use crate::runners::launch::Launch;
use crate::runners::{Ended, Invocation, Run, Runner};

pub(crate) struct Node;

impl Runner for Node {
    fn name(&self) -> &'static str {
        "node"
    }

    fn detect(&self, folder: &Path) -> Option<Vec<String>> {
        project::test_script(folder).filter(|command| self.recognises(command, folder)).or_else(
            || imports_node_test(folder).then(|| vec!["node".to_owned(), "--test".to_owned()]),
        )
    }

    fn recognises(&self, command: &[String], folder: &Path) -> bool {
        let launch = Launch::of(command, folder);
        matches!(launch.program.as_str(), "node" | "tsx") && launch.has("--test")
    }

    /// By `NODE_OPTIONS`, since node takes a flag that follows a file's name for another file.
    fn prepare(&self, run: &Run<'_>, command: &[String]) -> io::Result<Invocation> {
        const UNSAFE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'#').add(b'%').add(b'?');
        let reporter = records::lay_out(run, "reporter.cjs", include_str!("node-reporter.cjs"))?;
        let path = reporter.to_string_lossy().trim_start_matches(r"\\?\").replace('\\', "/");
        let url = utf8_percent_encode(path.trim_start_matches('/'), UNSAFE);
        let theirs =
            run.env.get(OsStr::new("NODE_OPTIONS")).map(|options| options.to_string_lossy());
        let theirs = theirs.unwrap_or_default();
        let mut options = format!(
            "--require=\"{}\" --test-reporter=file:///{url} --test-reporter-destination=stdout {theirs}",
            path.replace('"', "\\\"")
        );
        // Once there are two reporters, each needs a destination.
        let launch = Launch::of(command, run.folder);
        if !launch.has("--test-reporter") && !theirs.contains("--test-reporter") {
            options.push_str(" --test-reporter=spec");
        }
        if !launch.has("--test-reporter-destination")
            && !theirs.contains("--test-reporter-destination")
        {
            options.push_str(" --test-reporter-destination=stdout");
        }
        Ok(Invocation {
            command: command.to_vec(),
            env: vec![("NODE_OPTIONS".to_owned(), options.into())],
        })
    }

    fn read(&self, run: &Run<'_>, ended: &Ended) -> Report {
        records::read(self.name(), run, ended)
    }
}

fn imports_node_test(folder: &Path) -> bool {
    let entries =
        ["", "test", "tests", "src"].iter().flat_map(|name| fs::read_dir(folder.join(name)));
    entries.flatten().flatten().map(|entry| entry.path()).any(|path| {
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy();
        name.contains("test")
            && (name.ends_with("js") || name.ends_with("ts"))
            && fs::read_to_string(&path).is_ok_and(|text| text.contains("node:test"))
    })
}
