//! A running command with everything that it started.

use std::collections::BTreeSet;
use std::io::{self, PipeReader, PipeWriter};
use std::process::Child;
use std::sync::Arc;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::{Pid, getpgid};
use tokio::time::timeout;

use crate::keeper::ADOPTS_ORPHANS;
use crate::pump::{News, Stream, pump};
use crate::{Exit, Limit, SpawnError, table};

/// The time between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);

/// How long to wait after SIGKILL. Only a process that is stuck in the kernel takes this long.
pub(crate) const KILL_PATIENCE: Duration = Duration::from_secs(10);

/// A running command with everything that it started. Dropping it kills them all.
#[derive(Debug)]
pub struct Tree {
    keeper: Pid,
    root: Pid,
    news: Arc<News>,
    released: bool,
}

impl Tree {
    pub(crate) fn watch(
        keeper: Child,
        root: Pid,
        lifeline: PipeWriter,
        report: PipeReader,
        streams: Vec<Stream>,
    ) -> io::Result<Self> {
        let news = Arc::new(News { lifeline: Some(lifeline).into(), ..News::default() });
        let (id, pumps_news) = (Pid::from_raw(keeper.id().cast_signed()), Arc::clone(&news));
        let thread = std::thread::Builder::new().name("output".into());
        thread.spawn(move || pump(keeper, report, streams, pumps_news))?;
        Ok(Self { keeper: id, root, news, released: false })
    }

    /// Waits until the first process has exited and its output is in the files. Cancel-safe.
    pub async fn wait(&self) -> Exit {
        *self.news.exit.wait().await
    }

    /// Like [`Self::wait`], but ends the tree when `limit` is reached first.
    pub async fn wait_within(&self, limit: &Limit) -> Exit {
        tokio::select! {
            biased;
            exit = self.wait() => exit,
            stop = limit.reached() => {
                self.end().await;
                Exit::Stopped(stop)
            }
        }
    }

    /// How the first process ended, if it has.
    pub fn exit(&self) -> Option<Exit> {
        self.news.exit.get().copied()
    }

    /// Sends SIGTERM to the whole tree, and SIGKILL two seconds later. Returns when all are gone.
    pub async fn end(&self) {
        for group in self.groups() {
            let _ = killpg(group, Signal::SIGTERM);
            // A stopped process acts on SIGTERM only once it runs again.
            let _ = killpg(group, Signal::SIGCONT);
        }
        if timeout(GRACE, self.news.gone.wait()).await.is_err() {
            self.kill().await;
        }
    }

    /// Sends SIGKILL to the whole tree, as a crash would end it. Returns when all are gone.
    pub async fn kill(&self) {
        *self.news.lifeline.lock() = None;
        let _ = timeout(KILL_PATIENCE, self.news.gone.wait()).await;
    }

    /// Waits until an output file has grown since this last returned, or since the start.
    ///
    /// A task that reads the file and then calls this, in a loop, misses nothing; it may be woken
    /// once for nothing. This never returns for a silent tree, so race it with [`Self::wait`].
    pub async fn output_grew(&self) {
        self.news.grew.notified().await;
    }

    /// The first failure to write the output, as on a full disk, since this was last asked.
    pub fn take_output_error(&self) -> Option<SpawnError> {
        self.news.output_error.lock().take()
    }

    /// Whether a process of this tree listens on this TCP port; `None` where that cannot be known.
    pub fn listens_on(&self, port: u16) -> Option<bool> {
        if self.news.gone.initialized() {
            return Some(false);
        }
        table::listens_on(self.keeper, port)
    }

    /// Whether a process of this tree holds a TCP connection to one of these ports; `None` where that cannot be known.
    pub fn is_connected_to(&self, ports: &[u16]) -> Option<bool> {
        if self.news.gone.initialized() {
            return Some(false);
        }
        table::is_connected_to(self.keeper, ports)
    }

    /// Whether a process of this tree is at work at this instant; `None` where that cannot be known.
    pub fn is_busy(&self) -> Option<bool> {
        if self.news.gone.initialized() { Some(false) } else { table::is_busy(self.keeper) }
    }

    /// The processor time that the tree has used, in steps of 10 ms; `None` where that cannot be known.
    pub fn cpu_time(&self) -> Option<Duration> {
        if self.news.gone.initialized() { None } else { table::cpu_time(self.keeper) }
    }

    /// Lets what is left of the tree live until this process ends.
    pub fn release(mut self) {
        self.released = true;
    }

    /// Signalling groups, not processes, also reaches a child that is being forked at that moment.
    fn groups(&self) -> BTreeSet<Pid> {
        if self.news.gone.initialized() {
            return BTreeSet::new();
        }
        let members = table::descendants(self.keeper);
        let unseen = (members.is_none() || !ADOPTS_ORPHANS).then_some(self.root);
        let groups = members.into_iter().flatten().filter_map(|pid| getpgid(Some(pid)).ok());
        // To `killpg`, 0 means our own group and 1 means everybody.
        groups.chain(unseen).filter(|group| group.as_raw() > 1).collect()
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.released {
            return;
        }
        let mut lifeline = self.news.lifeline.lock();
        *lifeline = None;
        // The caller may be about to remove the folder that these processes write to.
        if !self.news.gone.initialized() {
            self.news.went.wait_for(&mut lifeline, KILL_PATIENCE);
        }
    }
}
