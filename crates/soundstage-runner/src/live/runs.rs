//! The repository's workflow runs. GitHub announces nothing, so they are polled.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use http::Method;
use serde_json::Value;

use super::client::{Client, Result, number, refusal};

/// In the order in which a run passes through them, so that one that moves on is still met.
const UNFINISHED: [&str; 5] = ["requested", "pending", "waiting", "queued", "in_progress"];
/// How long GitHub is given to start the runs that an event sets off.
const QUIET: Duration = Duration::from_secs(5);
const KEY: Option<&str> = Some("workflow_runs");

/// The newest run's id, or 0.
pub(super) fn newest(client: &Client) -> Result<u64> {
    let runs = client.list_while(&client.own("actions/runs"), KEY, |_| false)?;
    runs.iter().try_fold(0, |newest, run| Ok(number(run, "/id")?.max(newest)))
}

/// Those after the run `last` that have not ended, however old.
pub(super) fn unfinished(client: &Client, last: u64) -> Result<BTreeSet<u64>> {
    let mut ids = BTreeSet::new();
    for status in UNFINISHED {
        for run in client.list(&format!("actions/runs?status={status}"), KEY)? {
            ids.insert(number(&run, "/id")?);
        }
    }
    ids.retain(|id| *id > last);
    Ok(ids)
}

/// Looks until `is_over`, less and less often.
pub(super) fn poll(client: &Client, mut is_over: impl FnMut() -> Result<bool>) -> Result<()> {
    let mut pause = Duration::from_millis(200);
    while !is_over()? {
        client.pause(pause)?;
        pause = (pause * 3 / 2).min(Duration::from_secs(5));
    }
    Ok(())
}

/// Waits until no run has been unfinished, and none has come or gone, for [`QUIET`]. It looks back to the run `last`.
pub(super) fn settle(client: &Client, last: u64) -> Result<()> {
    let mut calm: Option<(Instant, Option<Value>)> = None;
    poll(client, || {
        let is_new = |run: &Value| run["id"].as_u64() > Some(last);
        let runs = client.list_while(&client.own("actions/runs"), KEY, is_new)?;
        let newest = runs.first().map(|run| run["id"].clone());
        if runs.iter().any(|run| run["status"] != "completed") {
            calm = None;
        } else if calm.as_ref().is_none_or(|(_, then)| *then != newest) {
            calm = Some((Instant::now(), newest));
        }
        Ok(calm.as_ref().is_some_and(|(since, _)| since.elapsed() >= QUIET))
    })
}

pub(super) fn await_end(client: &Client, id: u64) -> Result<()> {
    let path = client.own(&format!("actions/runs/{id}"));
    poll(client, || Ok(client.read(&path)?["status"] == "completed"))
}

/// What the latest attempt's jobs printed, without the times, up to about `most` bytes.
pub(super) fn log(client: &Client, id: u64, most: u64) -> Result<String> {
    let mut log = String::new();
    for job in client.list(&format!("actions/runs/{id}/jobs"), Some("jobs"))? {
        // A job that never started has no log.
        if job["steps"].as_array().is_none_or(Vec::is_empty) || log.len() as u64 > most {
            continue;
        }
        let path = client.own(&format!("actions/jobs/{}/logs", number(&job, "/id")?));
        let (started, mut answer) = (Instant::now(), None);
        // The log is filed a moment after its job has ended.
        poll(client, || {
            Ok(answer.insert(client.get(&path)?).status() != 404 || started.elapsed() > 4 * QUIET)
        })?;
        let Some(answer) = answer else { continue };
        if !answer.status().is_success() {
            return Err(refusal(&Method::GET, &path, &answer));
        }
        for line in String::from_utf8_lossy(answer.body()).trim_start_matches('\u{feff}').lines() {
            let timed =
                line.split_once(' ').filter(|(time, _)| time.parse::<jiff::Timestamp>().is_ok());
            log.extend([timed.map_or(line, |(_, said)| said), "\n"]);
        }
    }
    Ok(log)
}
