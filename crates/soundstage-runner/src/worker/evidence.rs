//! What is filed of a case as it ends.

use std::fs::{self, File};

use soundstage_core::failure::Failure;

use super::stage::{Stage, cannot};

/// GitHub's state is worth its size only to someone who looks for the cause of a failure.
pub(super) fn write(stage: &Stage, passed: bool) -> Result<(), Failure> {
    let Some(github) = stage.github.local() else { return Ok(()) };
    let folder = &stage.folders.evidence;
    File::create(folder.join("audit.jsonl"))
        .and_then(|file| github.write_audit(file))
        .map_err(cannot("write the audit trail"))?;
    let deliveries = github.deliveries(0);
    if !deliveries.is_empty() {
        let lines: String = deliveries
            .iter()
            .map(|delivery| format!("{}\n", serde_json::json!(delivery)))
            .collect();
        fs::write(folder.join("deliveries.jsonl"), lines)
            .map_err(cannot("write the deliveries"))?;
    }
    github
        .write_run_logs(&folder.join("workflows"))
        .map_err(cannot("write the workflows' logs"))?;
    if !passed {
        let state = github.state().map_err(cannot("read GitHub's state"))?;
        fs::write(folder.join("github.json"), format!("{state:#}\n"))
            .map_err(cannot("write GitHub's state"))?;
    }
    Ok(())
}
