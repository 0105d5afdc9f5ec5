//! Running jobs, and looking at runs.

use std::fs;
use std::io::{self, BufRead, Read, Write};
use std::path::Path;
use std::sync::Arc;

use soundstage_world::{CheckStatus, Job, JobStep, RunAttempt, RunId, RunStatus, World};

use super::{JobHost, Server};
use crate::actions::take_jobs;

impl Server {
    /// Runs the workflows' jobs from now on, on the current tokio runtime. Until then they stay queued.
    pub fn run_jobs(&self, host: JobHost) {
        tokio::spawn(take_jobs(Arc::clone(&self.0), host));
    }

    /// Why jobs could not run here as they would on GitHub: each reason once, in order.
    pub fn job_troubles(&self) -> Vec<String> {
        self.0.runners.troubles()
    }

    /// Says what the oldest job that has not ended is doing.
    pub fn running_job(&self) -> Option<String> {
        let world = self.0.world.lock();
        let job = world.unfinished_jobs().next()?;
        let step = job.steps.iter().find(|step| step.status == CheckStatus::InProgress);
        let doing = step.map_or("has not begun".to_owned(), |it| format!("is at `{}`", it.name));
        Some(format!(
            "the job `{}` of {} {doing}",
            world[job.id].name, world[world[job.run].workflow].path
        ))
    }

    /// Cancels every run, and waits until the jobs have written their logs.
    pub async fn end_runs(&self) {
        if self.0.world.lock().abandon_runs().unwrap_or_default() {
            self.settle().await;
        }
    }

    /// Waits until a run has ended, or is gone.
    pub async fn run_ended(&self, id: u64) {
        let mut changes = self.0.runners.changes();
        let is_running = || {
            let world = self.0.world.lock();
            world.find(RunId(id)).is_ok_and(|run| run.latest().status != RunStatus::Completed)
        };
        while is_running() && changes.changed().await.is_ok() {}
    }

    /// What a run's latest attempt printed, without the times, up to about `most` bytes.
    ///
    /// It starts with any error outside the jobs, which GitHub shows only on the run's page.
    pub fn run_log(&self, id: u64, most: u64) -> io::Result<String> {
        let world = self.0.world.lock();
        let attempt = world.find(RunId(id)).map_err(io::Error::other)?.latest();
        let mut text: String = attempt.errors.iter().map(|error| format!("{error}\n")).collect();
        for (_, _, log) in step_logs(&world, attempt) {
            for line in
                io::BufReader::new(log.take(most.saturating_sub(text.len() as u64))).split(b'\n')
            {
                let line = line?;
                let line = String::from_utf8_lossy(&line);
                text.extend([line.split_once(' ').map_or("", |(_, said)| said), "\n"]);
            }
        }
        Ok(text)
    }

    /// Writes a file for each run, with all its jobs' logs, into a folder that is made only if there is a run.
    pub fn write_run_logs(&self, folder: &Path) -> io::Result<()> {
        let world = self.0.world.lock();
        for run in world.all_runs() {
            fs::create_dir_all(folder)?;
            let name = format!("{}-{}.txt", world[run.workflow].file_name(), run.id);
            let mut file = io::BufWriter::new(fs::File::create(folder.join(name))?);
            for attempt in &run.attempts {
                let ending =
                    attempt.conclusion.map_or("not ended".to_owned(), |it| format!("{it:?}"));
                writeln!(
                    file,
                    "# Attempt {}, on {} of {}: {ending}",
                    attempt.number, run.cause.event, run.cause.reference
                )?;
                attempt.errors.iter().try_for_each(|error| writeln!(file, "{error}"))?;
                for (job, step, mut log) in step_logs(&world, attempt) {
                    writeln!(file, "\n## {}: {}", world[job.id].name, step.name)?;
                    io::copy(&mut log, &mut file)?;
                }
            }
            file.flush()?;
        }
        Ok(())
    }
}

fn step_logs<'a>(
    world: &'a World,
    attempt: &'a RunAttempt,
) -> impl Iterator<Item = (&'a Job, &'a JobStep, fs::File)> {
    let jobs = attempt.jobs.iter().filter_map(|id| world.any_job(*id));
    let steps = jobs.flat_map(|job| job.steps.iter().map(move |step| (job, step)));
    steps.filter_map(|(job, step)| {
        Some((job, step, fs::File::open(world.step_log(job, step)).ok()?))
    })
}
