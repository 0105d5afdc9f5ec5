//! Hands queued jobs to tasks.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use soundstage_world::World;
use tokio::sync::{Semaphore, watch};

use super::job::Taken;
use crate::net::activity::{Activity, InFlight};
use crate::state::State;

/// As many as GitHub's free plan runs at once. A job may wait for another, so this is not the number of cores.
const MOST_AT_ONCE: usize = 20;

/// Where jobs run.
#[derive(Debug, Clone)]
pub struct JobHost {
    /// The environment of every job, with the way to this GitHub and no credential. Each job gets its own HOME.
    pub env: Vec<(OsString, OsString)>,
    /// Holds a folder for each job while it runs.
    pub folder: PathBuf,
}

/// What the world's lock and the jobs' tasks share.
pub(crate) struct Runners {
    activity: Activity,
    /// Held while the world has an unfinished job, so that nobody takes the gap between two jobs for quiet.
    busy: Mutex<Option<InFlight>>,
    /// Marked whenever a job may have been queued or cancelled, or a run may have ended.
    changes: watch::Sender<()>,
    troubles: Mutex<Vec<String>>,
}

impl Runners {
    pub(crate) fn new(activity: Activity) -> Self {
        Self {
            activity,
            busy: Mutex::default(),
            changes: watch::Sender::default(),
            troubles: Mutex::default(),
        }
    }

    /// To be called after each change to the world.
    pub(crate) fn look_at(&self, world: &World) {
        let (mut busy, has_jobs) = (self.busy.lock(), world.unfinished_jobs().next().is_some());
        if has_jobs || busy.is_some() {
            *busy = has_jobs.then(|| busy.take().unwrap_or_else(|| self.activity.begin()));
            self.changes.send_replace(());
        }
    }

    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Notes why a job could not be run here as GitHub would have run it.
    pub(crate) fn note_trouble(&self, trouble: String) {
        let mut troubles = self.troubles.lock();
        if !troubles.contains(&trouble) {
            troubles.push(trouble);
        }
    }

    pub(crate) fn troubles(&self) -> Vec<String> {
        self.troubles.lock().clone()
    }

    pub(crate) fn forget_troubles(&self) {
        self.troubles.lock().clear();
    }
}

/// Runs until the runtime ends, which ends the jobs too.
pub(crate) async fn take_jobs(state: Arc<State>, host: JobHost) {
    let (host, slots) = (Arc::new(host), Arc::new(Semaphore::new(MOST_AT_ONCE)));
    let mut changes = state.runners.changes();
    while let Ok(slot) = Arc::clone(&slots).acquire_owned().await {
        changes.mark_unchanged();
        match Taken::next(&state) {
            Some(job) => {
                // A cancelled job still has processes to end.
                let (host, in_flight) = (Arc::clone(&host), state.activity.begin());
                tokio::spawn(async move {
                    job.play(&host).await;
                    drop((slot, in_flight));
                });
            }
            None if changes.changed().await.is_ok() => {}
            None => return,
        }
    }
}
