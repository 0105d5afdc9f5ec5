//! `soundstage clean --repo`: the reset that a kept or a killed run did not do.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::access::Access;
use super::baseline::Baseline;
use super::client::Client;
use super::fit::Needs;
use super::lock::{Claim, Lock};
use super::preflight::{self, LiveError};
use super::reset::{plan, reset};

/// What to clean, and how.
#[derive(Debug)]
pub struct Clean<'a> {
    /// `OWNER/NAME`.
    pub repo: &'a str,
    /// `--api-url`.
    pub api_url: Option<&'a str>,
    /// Whether to write nothing, not even the lock.
    pub dry_run: bool,
    /// Whether to take the lock from a holder that is not known to be dead.
    pub force: bool,
    /// Ends the work early, with the lock released.
    pub stop: Arc<AtomicBool>,
    /// Explains long waits.
    pub say: fn(&str),
}

impl Clean<'_> {
    /// Tells `done` each thing that it does, or would do. It never records a baseline, and without one removes nothing.
    pub fn run(&self, done: &mut dyn FnMut(&str)) -> Result<(), LiveError> {
        const FREE: &str = "release the lock that another run left";
        let patient = Client::new(Access::find(self.repo, self.api_url)?, self.say)?;
        let stop = Arc::clone(&self.stop);
        let client = patient.until(move || stop.load(Ordering::SeqCst));
        let (_, repository) = preflight::check(&client, &Needs::default())?;
        let baseline = || {
            Baseline::read(&client, &repository).inspect(|found| {
                if found.is_none() {
                    (self.say)("The repository has no baseline, so nothing in it was looked at.");
                }
            })
        };
        if self.dry_run {
            for claim in Claim::all(&client)? {
                if !self.force {
                    claim.give_way(self.repo)?;
                }
                done(FREE);
            }
            if let Some(baseline) = baseline()? {
                plan(&client, &baseline)?.iter().for_each(|chore| done(&chore.what));
            }
            return Ok(());
        }
        let lock = Lock::take(&client, self.force)?;
        (0..lock.displaced).for_each(|_| done(FREE));
        let cleaned = baseline().and_then(|baseline| {
            baseline.map_or(Ok(()), |baseline| reset(&client, &baseline, &lock, done))
        });
        let errors: Vec<String> =
            cleaned.err().into_iter().chain(lock.release(&patient).err()).collect();
        if errors.is_empty() { Ok(()) } else { Err(errors.join("\n").into()) }
    }
}
