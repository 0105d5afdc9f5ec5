//! A command with all that it starts.

use std::io;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// The longest time between two looks at the command and at the flag that stops it.
const LONGEST_NAP: Duration = Duration::from_millis(10);

/// Dropping it ends whatever is left of the command's process group, or of its job on Windows.
#[derive(Debug)]
pub(super) struct Tree(Box<dyn ChildWrapper>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// With no code if a signal ended it.
    Exited(Option<i32>),
    TimedOut,
    Stopped,
}

impl Tree {
    pub(super) fn start(command: Command) -> io::Result<Self> {
        let mut command = CommandWrap::from(command);
        #[cfg(unix)]
        command.wrap(process_wrap::std::ProcessGroup::leader());
        #[cfg(windows)]
        command.wrap(process_wrap::std::JobObject);
        command.spawn().map(Self)
    }

    pub(super) fn wait(&mut self, timeout: Duration, stop: &AtomicBool) -> io::Result<End> {
        let end = self.watch(timeout, stop)?;
        #[cfg(unix)]
        if !matches!(end, End::Exited(_)) {
            self.interrupt();
        }
        Ok(end)
    }

    fn watch(&mut self, timeout: Duration, stop: &AtomicBool) -> io::Result<End> {
        let started = Instant::now();
        loop {
            if stop.load(Ordering::Relaxed) {
                return Ok(End::Stopped);
            } else if let Some(status) = self.0.try_wait()? {
                return Ok(End::Exited(status.code()));
            } else if started.elapsed() >= timeout {
                return Ok(End::TimedOut);
            }
            thread::sleep((started.elapsed() / 8).clamp(LONGEST_NAP / 20, LONGEST_NAP));
        }
    }

    /// Gives the command a moment to tidy up, then ends the descendants that left its group,
    /// as nextest's tests and Playwright's browsers do.
    #[cfg(unix)]
    fn interrupt(&mut self) {
        use rustix::process::{Pid, Signal, kill_process};

        const GRACE: Duration = Duration::from_secs(2);
        let parents = parents();
        let mut family = vec![self.0.id()];
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            let children = parents.iter().filter(|&&(id, parent)| parent == member && id != member);
            family.extend(children.map(|(id, _)| id));
            next += 1;
        }
        // Each of these fails only if the process has gone already.
        let _ = self.0.signal(Signal::TERM.as_raw());
        let _ = self.watch(GRACE, &AtomicBool::new(false));
        for id in family[1..].iter().filter_map(|&id| Pid::from_raw(id.try_into().ok()?)) {
            let _ = kill_process(id, Signal::KILL);
        }
    }
}

impl Drop for Tree {
    fn drop(&mut self) {
        if self.0.start_kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

/// Every process, with its parent.
#[cfg(target_os = "linux")]
fn parents() -> Vec<(u32, u32)> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        Some((id, stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn parents() -> Vec<(u32, u32)> {
    let listing = Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let read = |line: &str| {
        let (id, parent) = line.trim().split_once(' ')?;
        Some((id.parse().ok()?, parent.trim().parse().ok()?))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
