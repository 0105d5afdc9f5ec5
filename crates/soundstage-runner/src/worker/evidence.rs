//! What is filed of a case as it ends.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use serde::Serialize;
use soundstage_agents::{Agent, ServedModel};
use soundstage_core::failure::Failure;
use soundstage_core::timeline::{LANE_END, Moment, both_ends};
use soundstage_github::harness::Server;

use super::service_lines;
use super::stage::{Stage, cannot};

pub(super) fn write(stage: &Stage, passed: bool) -> Result<(), Failure> {
    let folder = &stage.folders.evidence;
    let mut timeline = agent_lane(stage);
    if let Some(github) = stage.github.local() {
        timeline.extend(write_github(github, folder, passed)?);
    }
    let services = &stage.services.line_times;
    for (name, times) in services {
        let log = folder.join("services").join(format!("{name}.log"));
        let lines = service_lines::moments(name, &log, times, LANE_END.div_ceil(services.len()));
        timeline.extend(lines.map_err(cannot("read a service's log"))?);
    }
    timeline.sort_by_key(|moment| moment.time_ms);
    write_lines(&folder.join("timeline.jsonl"), &timeline).map_err(cannot("write the timeline"))
}

fn agent_lane(stage: &Stage) -> Vec<Moment> {
    let served = stage.cast.models.iter().flat_map(ServedModel::timeline);
    let mut all: Vec<_> = stage.cast.agent.iter().flat_map(Agent::timeline).chain(served).collect();
    all.sort_by_key(|moment| moment.time_ms);
    both_ends(all.into_iter(), "event", |moment| moment)
}

/// Returns GitHub's lanes of the timeline.
fn write_github(github: &Server, folder: &Path, passed: bool) -> Result<Vec<Moment>, Failure> {
    File::create(folder.join("audit.jsonl"))
        .and_then(|file| github.write_audit(file))
        .map_err(cannot("write the audit trail"))?;
    let deliveries = github.deliveries(0);
    write_lines(&folder.join("deliveries.jsonl"), &deliveries)
        .map_err(cannot("write the deliveries"))?;
    github
        .write_run_logs(&folder.join("workflows"))
        .map_err(cannot("write the workflows' logs"))?;
    write_lines(&folder.join("ending.json"), github.ending().as_slice())
        .map_err(cannot("write how GitHub ended"))?;
    // The whole state is worth its size only to someone who looks for the cause of a failure.
    if !passed {
        let state = github.state().map_err(cannot("read GitHub's state"))?;
        fs::write(folder.join("github.json"), format!("{state:#}\n"))
            .map_err(cannot("write GitHub's state"))?;
    }
    Ok(github.timeline(&deliveries))
}

/// With no item there is no file.
fn write_lines(file: &Path, items: &[impl Serialize]) -> io::Result<()> {
    if items.is_empty() {
        return Ok(());
    }
    let mut file = BufWriter::new(File::create(file)?);
    for item in items {
        serde_json::to_writer(&mut file, item)?;
        writeln!(file)?;
    }
    file.flush()
}
