//! A finished scorecard, and the files that are made from it.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::out_dir::OutDir;
use crate::scorecard::{self, Scorecard};
use crate::{annotations, junit, markdown, page};

pub(crate) const ENVIRONMENT: &str = "environment.json";

/// All that is known of a run, its evidence aside.
#[derive(Debug)]
pub struct Results {
    /// How every case went.
    pub scorecard: Scorecard,
    environment: Value,
}

impl Results {
    /// `environment` is what `environment.json` will hold.
    pub fn new(mut scorecard: Scorecard, environment: impl Serialize) -> Self {
        scorecard.add_up();
        Self { scorecard, environment: serde_json::json!(environment) }
    }

    /// Writes each file whole or not at all. Returns the names of those left out because somebody else's is in the way.
    pub fn write(&self, out: &OutDir) -> io::Result<Vec<&'static str>> {
        let Self { scorecard, environment } = self;
        out.write_whole(ENVIRONMENT, |to| json(to, environment))?;
        out.write_whole(scorecard::FILE, |to| json(to, scorecard))?;
        let mut left_out = Vec::new();
        let mut render = |name, write: &dyn Fn(&mut dyn Write) -> io::Result<()>| {
            if out.is_in_the_way(name) {
                left_out.push(name);
                return Ok(());
            }
            out.write_whole(name, write)
        };
        render("junit.xml", &|to| junit::write(to, scorecard))?;
        render("summary.md", &|to| to.write_all(self.summary().as_bytes()))?;
        render("report.html", &|mut to| {
            page::write(&mut to, &serde_json::to_value(scorecard)?, environment, out.root())
        })?;
        Ok(left_out)
    }

    /// The Markdown of `summary.md`.
    pub fn summary(&self) -> String {
        markdown::summary(&self.scorecard)
    }

    /// Workflow commands for GitHub Actions, one a line. `root` is the checkout.
    pub fn annotations(&self, root: Option<&Path>) -> Vec<String> {
        annotations::annotations(&self.scorecard, root)
    }
}

fn json(to: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *to, value)?;
    writeln!(to)
}
