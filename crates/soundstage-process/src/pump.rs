//! The thread that copies a tree's output to its files and listens to its keeper.

use std::fs::File;
use std::io::{self, ErrorKind, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Child, ExitStatus};
use std::sync::Arc;

use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use parking_lot::{Condvar, Mutex};
use tokio::sync::{Notify, SetOnce};

use crate::{Exit, LineTimes, SpawnError};

const CHUNK: usize = 64 * 1024;
/// The most that a pipe holds. Reading no more than this after an exit gets all that was written
/// before it, and still ends when a background child writes without pause.
const LARGEST_PIPE: usize = 1024 * 1024;

/// Of an endless output the disk holds the start, which is more than can be judged, and one or two such ends.
const KEPT_START: u64 = 72 << 20;
const KEPT_END: u64 = 12 << 20;

/// What the pump tells a [`crate::Tree`].
#[derive(Debug, Default)]
pub(crate) struct News {
    /// Set once the first process has exited and its output is in the files.
    pub(crate) exit: SetOnce<Exit>,
    /// Set once no process is left.
    pub(crate) gone: SetOnce<()>,
    /// Notified with `gone`, under `lifeline`'s lock, for those who cannot await.
    pub(crate) went: Condvar,
    pub(crate) grew: Notify,
    pub(crate) output_error: Mutex<Option<SpawnError>>,
    /// The keeper kills the tree when this closes. It is here to outlive a released `Tree`.
    pub(crate) lifeline: Mutex<Option<PipeWriter>>,
}

/// A pipe, and the file that it is copied to.
pub(crate) struct Stream {
    pipe: PipeReader,
    open: bool,
    file: File,
    path: PathBuf,
    /// How much was written since the middle was last let go.
    growth: u64,
    pub(crate) times: Option<LineTimes>,
}

impl Stream {
    /// A stream into `file`, and the end that the command writes to.
    pub(crate) fn new(file: File, path: PathBuf) -> io::Result<(Self, PipeWriter)> {
        let (pipe, writer) = io::pipe()?;
        fcntl(&pipe, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        Ok((Self { pipe, open: true, file, path, growth: 0, times: None }, writer))
    }

    /// Copies what is waiting. After a failed write it goes on reading, so the command never blocks.
    fn drain(&mut self, buffer: &mut [u8], news: &News) {
        let mut copied = 0;
        while self.open && copied < LARGEST_PIPE {
            match self.pipe.read(buffer) {
                Ok(length @ 1..) => {
                    copied += length;
                    self.times.iter().for_each(|times| times.note(&buffer[..length]));
                    if let Err(source) = self.file.write_all(&buffer[..length]) {
                        let error = SpawnError::Output { file: self.path.clone(), source };
                        news.output_error.lock().get_or_insert(error);
                    }
                }
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => self.open = false,
            }
        }
        self.growth += copied as u64;
        if self.growth > KEPT_END {
            self.growth = 0;
            free_middle(&self.file);
        }
        if copied > 0 {
            news.grew.notify_waiters();
            // This leaves a permit for a reader that is between two waits.
            news.grew.notify_one();
        }
    }
}

/// The file keeps its length and its offsets, and reads as zeros there. Where holes cannot be made, it keeps everything.
fn free_middle(file: &File) {
    let length = file.metadata().map_or(0, |facts| facts.len());
    let _middle = length.saturating_sub(KEPT_START + KEPT_END);
    #[cfg(target_os = "linux")]
    if let (Ok(start), Ok(middle @ 1..)) = (KEPT_START.try_into(), libc::off_t::try_from(_middle)) {
        use nix::fcntl::{FallocateFlags as Flags, fallocate};
        let _ = fallocate(
            file,
            Flags::FALLOC_FL_PUNCH_HOLE | Flags::FALLOC_FL_KEEP_SIZE,
            start,
            middle,
        );
    }
}

/// Runs until the keeper has exited and every writer has closed its pipe.
pub(crate) fn pump(
    mut keeper: Child,
    report: PipeReader,
    mut streams: Vec<Stream>,
    news: Arc<News>,
) {
    let mut buffer = vec![0; CHUNK];
    let mut report = Some(report);
    while report.is_some() || !streams.is_empty() {
        let keeper_spoke = wait_for_input(report.as_ref(), &streams);
        streams.iter_mut().for_each(|stream| stream.drain(&mut buffer, &news));
        streams.retain(|stream| stream.open);
        let Some(pipe) = report.as_mut().filter(|_| keeper_spoke) else { continue };
        let mut status = [0; 4];
        if pipe.read_exact(&mut status).is_ok() {
            let _ = news.exit.set(ExitStatus::from_raw(i32::from_ne_bytes(status)).into());
            continue;
        }
        report = None;
        // A keeper that gives no status was itself killed.
        let _ = news.exit.set(Exit::Signal(libc::SIGKILL));
        let _ = keeper.wait();
        let mut lifeline = news.lifeline.lock();
        *lifeline = None;
        let _ = news.gone.set(());
        news.went.notify_all();
    }
}

/// Waits until any pipe can be read, and says whether `report` can.
fn wait_for_input(report: Option<&PipeReader>, streams: &[Stream]) -> bool {
    let pipes = report.into_iter().chain(streams.iter().map(|stream| &stream.pipe));
    let mut watched: Vec<_> =
        pipes.map(|pipe| PollFd::new(pipe.as_fd(), PollFlags::POLLIN)).collect();
    poll(&mut watched, PollTimeout::NONE).is_ok()
        && report.is_some()
        && watched[0].any() == Some(true)
}
