//! The process table, as Linux's /proc gives it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::CStr;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::time::Duration;

use nix::fcntl::{OFlag, open, openat};
use nix::sys::stat::Mode;
use nix::unistd::{Pid, getpid};

/// Makes orphaned descendants this process's children, so that none can slip away.
pub(crate) fn adopt_orphans() {
    // Where this is refused, process groups still hold all but the daemons.
    let _ = nix::sys::prctl::set_child_subreaper(true);
}

/// Visits this process's children. It does not allocate, so a forked child may call it.
pub(crate) fn each_child(mut visit: impl FnMut(Pid)) {
    let this = getpid();
    each_process(|pid, parent| {
        if parent == this {
            visit(pid);
        }
    });
}

/// Every process below `ancestor`, or `None` where /proc cannot tell.
pub(crate) fn descendants(ancestor: Pid) -> Option<Vec<Pid>> {
    let mut children: HashMap<Pid, Vec<Pid>> = HashMap::new();
    each_process(|pid, parent| children.entry(parent).or_default().push(pid))?;
    let mut found = Vec::new();
    let mut pending = vec![ancestor];
    while let Some(pid) = pending.pop() {
        let below = children.remove(&pid).unwrap_or_default();
        pending.extend(&below);
        found.extend(below);
    }
    Some(found)
}

/// Whether `ancestor` or a process below it has a thread that is running, or waiting for a core or the disk.
pub(crate) fn is_busy(ancestor: Pid) -> Option<bool> {
    let processes = descendants(ancestor)?.into_iter().chain([ancestor]);
    let mut threads = processes
        .filter_map(|pid| fs::read_dir(format!("/proc/{pid}/task")).ok())
        .flatten()
        .flatten();
    let is_awake = |stat: Vec<u8>| matches!(column(&stat, 1), Some(b"R" | b"D"));
    Some(threads.any(|thread| fs::read(thread.path().join("stat")).is_ok_and(is_awake)))
}

/// The processor time of `ancestor`, the processes below it, and those that they have reaped.
pub(crate) fn cpu_time(ancestor: Pid) -> Option<Duration> {
    const TICK: Duration = Duration::from_millis(10);
    let stats = descendants(ancestor)?
        .into_iter()
        .chain([ancestor])
        .filter_map(|pid| fs::read(format!("/proc/{pid}/stat")).ok());
    let ticks = |stat: Vec<u8>| -> u32 {
        (12..=15)
            .filter_map(|index| str::from_utf8(column(&stat, index)?).ok()?.parse::<u32>().ok())
            .sum()
    };
    Some(TICK * stats.map(ticks).sum::<u32>())
}

/// The other end of each connection to a port, open or lately closed.
pub(crate) fn peers_of(port: u16) -> BTreeSet<String> {
    let tables = ["tcp", "tcp6"]
        .map(|name| fs::read_to_string(format!("/proc/self/net/{name}")).unwrap_or_default());
    let own = format!(":{port:04X}");
    let peer = |row: &str| {
        let mut columns = row.split_whitespace().skip(1);
        let ends = [columns.next()?, columns.next()?];
        let other = ends
            .iter()
            .find(|end| !end.ends_with(&own))
            .filter(|_| ends.iter().any(|end| end.ends_with(&own)))?;
        // One connection shows as IPv4 at one end and as IPv6 at the other.
        other.rsplit(':').next().map(str::to_owned)
    };
    tables.iter().flat_map(|table| table.lines()).filter_map(peer).collect()
}

/// Whether a process below `ancestor` holds a socket that listens on `port`.
pub(crate) fn listens_on(ancestor: Pid, port: u16) -> Option<bool> {
    holds_socket(ancestor, |socket| socket.is_listening && socket.local == port)
}

/// Whether a process below `ancestor` holds a connection to one of these ports.
pub(crate) fn is_connected_to(ancestor: Pid, ports: &[u16]) -> Option<bool> {
    holds_socket(ancestor, |socket| ports.contains(&socket.remote))
}

fn holds_socket(ancestor: Pid, is_wanted: impl Fn(&Socket) -> bool) -> Option<bool> {
    let v4 = fs::read_to_string("/proc/self/net/tcp").ok()?;
    let v6 = fs::read_to_string("/proc/self/net/tcp6").unwrap_or_default();
    let sockets = v4.lines().chain(v6.lines()).filter_map(Socket::read).filter(is_wanted);
    let sockets: HashSet<_> = sockets.map(|socket| socket.name).collect();
    if sockets.is_empty() {
        return Some(false);
    }
    let mut answer = Some(false);
    for pid in descendants(ancestor)? {
        match fs::read_dir(format!("/proc/{pid}/fd")) {
            Ok(entries) => {
                let mut open = entries.flatten().filter_map(|fd| fs::read_link(fd.path()).ok());
                if open.any(|file| file.to_str().is_some_and(|file| sockets.contains(file))) {
                    return Some(true);
                }
            }
            Err(error) if error.kind() == ErrorKind::PermissionDenied => answer = None,
            Err(_) => {}
        }
    }
    answer
}

/// A row of /proc/net/tcp.
struct Socket {
    /// What a descriptor of it links to.
    name: String,
    local: u16,
    remote: u16,
    is_listening: bool,
}

impl Socket {
    fn read(row: &str) -> Option<Self> {
        let columns: Vec<_> = row.split_whitespace().collect();
        let &[_, local, remote, state, _, _, _, _, _, inode, ..] = columns.as_slice() else {
            return None;
        };
        let port = |end: &str| u16::from_str_radix(end.rsplit_once(':')?.1, 16).ok();
        Some(Self {
            name: format!("socket:[{inode}]"),
            local: port(local)?,
            remote: port(remote)?,
            is_listening: state == "0A",
        })
    }
}

/// Visits each process with its parent, without allocating.
fn each_process(mut visit: impl FnMut(Pid, Pid)) -> Option<()> {
    // The layout of the kernel's linux_dirent64.
    const LENGTH_AT: usize = 16;
    const NAME_AT: usize = 19;

    let proc = open_proc()?;
    let mut buffer = [0_u8; 8192];
    loop {
        // SAFETY: the kernel writes at most `buffer.len()` bytes to `buffer`.
        let filled = unsafe {
            libc::syscall(libc::SYS_getdents64, proc.as_raw_fd(), buffer.as_mut_ptr(), buffer.len())
        };
        let mut entries = buffer.get(..usize::try_from(filled).ok()?)?;
        if entries.is_empty() {
            return Some(());
        }
        while let Some(length) = entries.get(LENGTH_AT..).and_then(<[u8]>::first_chunk) {
            let (entry, rest) = entries.split_at_checked(u16::from_ne_bytes(*length).into())?;
            let name = CStr::from_bytes_until_nul(entry.get(NAME_AT..)?).ok()?;
            if let Some(pid) = parse_pid(name.to_bytes())
                && let Some(parent) = parent_of(&proc, pid)
            {
                visit(pid, parent);
            }
            entries = rest;
        }
    }
}

/// Refuses the /proc of another PID namespace, whose numbers would name the wrong processes.
fn open_proc() -> Option<OwnedFd> {
    let mut link = [0_u8; 16];
    // SAFETY: the path ends in NUL, and at most `link.len()` bytes are written to `link`.
    let length =
        unsafe { libc::readlink(c"/proc/self".as_ptr(), link.as_mut_ptr().cast(), link.len()) };
    if parse_pid(link.get(..usize::try_from(length).ok()?)?)? != getpid() {
        return None;
    }
    open(c"/proc", OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty()).ok()
}

fn parent_of(proc: &OwnedFd, pid: Pid) -> Option<Pid> {
    let mut path = [0_u8; 24];
    write!(&mut path[..], "{pid}/stat").ok()?;
    let path = CStr::from_bytes_until_nul(&path).ok()?;
    let mut stat = [0_u8; 256];
    let file = openat(proc, path, OFlag::O_CLOEXEC, Mode::empty()).ok()?;
    let length = File::from(file).read(&mut stat).ok()?;
    parent_in(stat.get(..length)?)
}

fn parent_in(stat: &[u8]) -> Option<Pid> {
    parse_pid(column(stat, 2)?)
}

/// Counts from the name in `PID (NAME) STATE PARENT ...`, which may hold any byte.
fn column(stat: &[u8], index: usize) -> Option<&[u8]> {
    stat.rsplit(|&byte| byte == b')').next()?.split(|&byte| byte == b' ').nth(index)
}

fn parse_pid(digits: &[u8]) -> Option<Pid> {
    str::from_utf8(digits).ok()?.parse().ok().map(Pid::from_raw)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_pose_as_other_columns() {
        assert_eq!(parent_in(b"70 (a) S 1 \xff) R 42 70 70 0"), Some(Pid::from_raw(42)));
    }
}
