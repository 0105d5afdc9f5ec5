//! Jobs' logs as downloads: a job's or a step's text, and a run's zip.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Cursor, Write};
use std::path::PathBuf;

use soundstage_world::{Error, Job, JobId, Result, RunId, World};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::visit::Outcome;

/// How much of a job's name is in a file's, in UTF-16 units. gh cuts names likewise to find the files.
const LONGEST_NAME: usize = 90;

/// Files to be read one after the other, once the world is unlocked.
pub(super) struct Log(Vec<PathBuf>);

/// A job's log, or that of its step with this number.
pub(super) fn of_job(world: &World, id: JobId, only: Option<usize>) -> Result<Outcome> {
    let job = world.any_job(id).filter(|job| world.find(job.run).is_ok());
    let log = Log::of(world, job.ok_or(Error::NotFound)?, only);
    if log.0.is_empty() { Err(Error::NotFound) } else { Ok(Outcome::Log(log)) }
}

/// `N_JOB.txt` for each job that ran, and `JOB/N_STEP.txt` for each of its steps.
pub(super) fn of_run(world: &World, id: RunId, attempt: u64) -> Result<Outcome> {
    let jobs = world.jobs_of(world.find(id)?.attempt(attempt)?);
    let mut entries = Vec::new();
    for (place, job) in jobs.filter(|job| !world.step_logs(job).is_empty()).enumerate() {
        let name = file_name(&world[job.id].name);
        entries.push((format!("{place}_{name}.txt"), Log::of(world, job, None)));
        entries.extend(world.step_logs(job).into_iter().map(|(step, file)| {
            (format!("{name}/{}_{}.txt", step.number, file_name(&step.name)), Log(vec![file]))
        }));
    }
    // Jobs may share a name, and entries may not.
    let mut seen = HashSet::new();
    entries.retain(|(name, _)| seen.insert(name.clone()));
    Ok(Outcome::Logs { name: format!("logs_{id}.zip"), entries })
}

fn file_name(name: &str) -> String {
    let kept: Vec<u16> = name.replace(['/', ':'], "").encode_utf16().take(LONGEST_NAME).collect();
    let name = String::from_utf16_lossy(&kept).trim().to_owned();
    if matches!(name.as_str(), "" | "." | "..") { "_".to_owned() } else { name }
}

impl Log {
    fn of(world: &World, job: &Job, only: Option<usize>) -> Log {
        let steps = world.step_logs(job).into_iter();
        Log(steps
            .filter(|(step, _)| only.is_none_or(|it| it == step.number))
            .map(|it| it.1)
            .collect())
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        self.0.iter().try_for_each(|file| io::copy(&mut File::open(file)?, out).map(drop))
    }

    pub(super) async fn text(self) -> io::Result<Vec<u8>> {
        let read = move || {
            let mut text = Vec::new();
            self.write(&mut text).map(|()| text)
        };
        tokio::task::spawn_blocking(read).await?
    }
}

pub(super) async fn zipped(entries: Vec<(String, Log)>) -> io::Result<Vec<u8>> {
    let pack = move || {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, log) in entries {
            zip.start_file(name, SimpleFileOptions::default())?;
            log.write(&mut zip)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    tokio::task::spawn_blocking(pack).await?
}
