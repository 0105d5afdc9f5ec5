//! A run's hold on the scratch repository, from the preflight to the release of the lock.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use soundstage_core::event::{Outcome, Status};
use soundstage_scenario::Case;
use tokio_util::sync::CancellationToken;

use super::access::Access;
use super::baseline::Baseline;
use super::client::{Client, Result};
use super::fit::fit;
use super::git::Identity;
use super::lock::Lock;
use super::preflight::{self, LiveError, Repository};
use super::remote::Ticket;
use super::reset::reset;
use super::runs;

const TIME_TO_RELEASE: Duration = Duration::from_secs(30);

/// The scratch repository of `--github live`.
pub struct Live {
    client: Client,
    identity: Identity,
    /// Taken for the first case, and held until the run ends.
    lock: Mutex<Option<Arc<Lock>>>,
    /// Whether a failed case's state is to stay, which another case would wipe.
    is_kept: AtomicBool,
}

impl fmt::Debug for Live {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.client.access.fmt(f)
    }
}

/// One case's use of the repository.
pub(crate) struct Turn {
    pub(crate) ticket: Ticket,
    /// Cancelled if the lock is lost.
    pub(crate) lost: CancellationToken,
}

impl Live {
    /// Marks the cases that do not apply, and runs the preflight. It writes nothing. `say` explains long waits and what a reset found.
    pub fn connect(
        repo: &str,
        api_url: Option<&str>,
        cases: &mut [Case],
        say: fn(&str),
    ) -> std::result::Result<Self, LiveError> {
        let needs = fit(cases).map_err(LiveError::Refused)?;
        preflight::check_programs(&needs)?;
        let mut client = Client::new(Access::find(repo, api_url)?, say)?;
        let (identity, repository) = preflight::check(&client, &needs)?;
        client.access.repo = repository.full_name;
        Ok(Self { client, identity, lock: Mutex::default(), is_kept: AtomicBool::default() })
    }

    /// Releases the lock, if a case took it.
    pub fn release(&self) -> Result<()> {
        let started = Instant::now();
        let client = self.client.until(move || started.elapsed() > TIME_TO_RELEASE);
        let lock = self.lock.lock().take().and_then(Arc::into_inner);
        lock.map_or(Ok(()), |lock| lock.release(&client))
    }

    pub(crate) fn address(&self) -> String {
        format!("{}/{}", self.client.access.web, self.client.access.repo)
    }

    pub(crate) fn secrets(&self) -> Vec<String> {
        self.client.access.secrets()
    }

    /// The outcome of a case that must not start.
    pub(crate) fn excuse(&self) -> Option<Outcome> {
        self.is_kept.load(Ordering::SeqCst).then(|| {
            let reason = format!("an earlier case's state is kept in {}", self.client.access.repo);
            Outcome::new(Status::Skip, Some(reason))
        })
    }

    pub(crate) fn loss(&self) -> String {
        Lock::loss(&self.client.access.repo)
    }

    /// Locks the repository and returns it to its baseline. It blocks, until it is done or `stop` is cancelled.
    pub(crate) fn begin(&self, stop: CancellationToken) -> Result<Turn> {
        let client = self.client.until(move || stop.is_cancelled());
        let held = self.lock.lock().clone();
        let lock = match held {
            Some(lock) => lock,
            None => Arc::clone(self.lock.lock().insert(Arc::new(Lock::take(&client, false)?))),
        };
        lock.confirm(&client)?;
        let baseline = Baseline::read_or_record(&client, &check(&client)?)?;
        // What is found now is no case's of this run, and may be somebody's work.
        let mut tell = |what: &str| (client.say)(&format!("Before the case, had to {what}"));
        reset(&client, &baseline, &lock, &mut tell)
            .map_err(|error| self.unclean("before", &error))?;
        let last_run = runs::newest(&client)?;
        // GitHub's times are whole seconds, so a new one must begin between the reset and the case.
        client.pause(Duration::from_secs(1))?;
        let ticket = Ticket {
            access: client.access.clone(),
            identity: self.identity.clone(),
            default_branch: baseline.default_branch,
            started_at: format!("{:.0}", check(&client)?.seen_at),
            last_run,
        };
        Ok(Turn { ticket, lost: lock.lost.clone() })
    }

    /// Resets the repository, unless its state is to be kept, and adds to the outcome what there is to say.
    pub(crate) fn end(&self, mut outcome: Outcome, keep: bool, stop: CancellationToken) -> Outcome {
        let repo = &self.client.access.repo;
        let note = if keep {
            self.is_kept.store(true, Ordering::SeqCst);
            format!("its state is kept in {repo}; `soundstage clean --repo {repo}` removes it")
        } else {
            match self.clean_up(&self.client.until(move || stop.is_cancelled())) {
                Ok(()) => return outcome,
                Err(error) => self.unclean("after", &error),
            }
        };
        if outcome.status == Status::Pass {
            outcome.status = Status::Error;
        }
        outcome.reason = Some(outcome.reason.map_or(note.clone(), |why| format!("{why}\n{note}")));
        outcome
    }

    fn clean_up(&self, client: &Client) -> Result<()> {
        let lock = self.lock.lock().clone().ok_or_else(|| self.loss())?;
        lock.confirm(client)?;
        let baseline = Baseline::read(client, &check(client)?)?.ok_or("its baseline is gone")?;
        reset(client, &baseline, &lock, &mut |_| {})
    }

    fn unclean(&self, when: &str, error: &str) -> String {
        let repo = &self.client.access.repo;
        format!(
            "cannot clean up {repo} {when} the case: {error}\n`soundstage clean --repo {repo}` tries again"
        )
    }
}

/// The topic is looked for again before each reset, so taking it away stops a run that is under way.
fn check(client: &Client) -> Result<Repository> {
    Repository::check(client).map_err(LiveError::into_reason)
}
