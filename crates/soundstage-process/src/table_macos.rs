//! The process table, as macOS's libproc gives it.

use nix::unistd::{Pid, getpid};

/// macOS has no subreaper: orphans go to launchd, and only their process group leads to them.
pub(crate) fn adopt_orphans() {}

/// Visits this process's children. It does not allocate, so a forked child may call it.
pub(crate) fn each_child(visit: impl FnMut(Pid)) {
    children(getpid()).for_each(visit);
}

/// Every process that is still connected to `ancestor` by living parents.
pub(crate) fn descendants(ancestor: Pid) -> Option<Vec<Pid>> {
    let mut found = Vec::new();
    let mut pending = vec![ancestor];
    while let Some(parent) = pending.pop() {
        for child in children(parent) {
            if !found.contains(&child) {
                found.push(child);
                pending.push(child);
            }
        }
    }
    Some(found)
}

/// What a process is doing is not looked up on macOS.
pub(crate) fn is_busy(_ancestor: Pid) -> Option<bool> {
    None
}

/// Processor time is not looked up on macOS.
pub(crate) fn cpu_time(_ancestor: Pid) -> Option<std::time::Duration> {
    None
}

/// Connections are not looked up on macOS.
pub(crate) fn peers_of(_port: u16) -> std::collections::BTreeSet<String> {
    std::collections::BTreeSet::new()
}

/// Who owns a socket is not looked up on macOS.
pub(crate) fn listens_on(_ancestor: Pid, _port: u16) -> Option<bool> {
    None
}

pub(crate) fn is_connected_to(_ancestor: Pid, _ports: &[u16]) -> Option<bool> {
    None
}

fn children(parent: Pid) -> impl Iterator<Item = Pid> {
    let mut pids: [libc::pid_t; 2048] = [0; 2048];
    let size = size_of_val(&pids) as libc::c_int;
    // SAFETY: at most `size` bytes are written to `pids`.
    unsafe { libc::proc_listchildpids(parent.as_raw(), pids.as_mut_ptr().cast(), size) };
    pids.into_iter().take_while(|&pid| pid > 0).map(Pid::from_raw)
}
