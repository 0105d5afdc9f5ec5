//! Makes a case's Linux namespaces.

use std::fs;
use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{Gid, Uid};

use crate::isolation::Step;
use crate::{IsolationError, names};

const NONE: Option<&str> = None;

/// Whether this process has a mount namespace of its own.
static ENTERED: AtomicBool = AtomicBool::new(false);

/// Enters a user namespace if one is needed, and makes the next child PID 1 of a new namespace.
pub(crate) fn prepare() -> Result<(), IsolationError> {
    if !is_privileged() {
        enter_user_namespace().map_err(explain)?;
    }
    unshare(CloneFlags::CLONE_NEWPID).step("create a PID namespace").map_err(explain)
}

/// As PID 1, sets up the mounts and the network, and binds port 443 while that is still allowed.
pub(crate) fn furnish(hosts: &[&str], folder: &Path) -> Result<TcpListener, IsolationError> {
    enter_mount_namespace().and_then(|()| enter_network_namespace()).map_err(explain)?;
    names::take_over(hosts, folder)?;
    TcpListener::bind((Ipv4Addr::LOCALHOST, 443)).step("listen on port 443")
}

/// Guards a later mount: made by root outside a namespace, it would change the whole machine.
pub(crate) fn check_entered() -> io::Result<()> {
    if ENTERED.load(Ordering::Relaxed) {
        Ok(())
    } else {
        Err(io::Error::other("it needs namespace isolation"))
    }
}

/// Shows `source`, with the mounts below it, at `target`.
pub(crate) fn bind(source: &Path, target: &Path) -> Result<(), IsolationError> {
    mount(Some(source), target, NONE, MsFlags::MS_BIND | MsFlags::MS_REC, NONE)
        .step(&format!("mount a private {}", target.display()))
}

/// Root in a container often lacks these capabilities, and then needs a user namespace like anyone.
fn is_privileged() -> bool {
    const NET_BIND_SERVICE: u64 = 1 << 10;
    const NET_ADMIN: u64 = 1 << 12;
    const SYS_ADMIN: u64 = 1 << 21;
    const NEEDED: u64 = NET_BIND_SERVICE | NET_ADMIN | SYS_ADMIN;
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let held = status.lines().find_map(|line| line.strip_prefix("CapEff:"));
    held.and_then(|bits| u64::from_str_radix(bits.trim(), 16).ok())
        .is_some_and(|bits| bits & NEEDED == NEEDED)
}

fn enter_user_namespace() -> Result<(), IsolationError> {
    let (uid, gid) = (Uid::effective(), Gid::effective());
    unshare(CloneFlags::CLONE_NEWUSER).step("create a user namespace")?;
    fs::write("/proc/self/setgroups", "deny")
        .and_then(|()| fs::write("/proc/self/uid_map", format!("{uid} {uid} 1")))
        .and_then(|()| fs::write("/proc/self/gid_map", format!("{gid} {gid} 1")))
        .step("map the user into the user namespace")
}

fn enter_mount_namespace() -> Result<(), IsolationError> {
    unshare(CloneFlags::CLONE_NEWNS).step("create a mount namespace")?;
    // Under systemd mounts are shared, and ours would appear on the host.
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_PRIVATE, NONE)
        .step("make the mounts private")?;
    ENTERED.store(true, Ordering::Relaxed);
    let flags = MsFlags::MS_NOSUID | MsFlags::MS_NODEV | MsFlags::MS_NOEXEC;
    mount(Some("proc"), "/proc", Some("proc"), flags, NONE).step("mount /proc")
}

fn enter_network_namespace() -> Result<(), IsolationError> {
    unshare(CloneFlags::CLONE_NEWNET).step("create a network namespace")?;
    raise_loopback().step("raise the loopback interface")
}

fn raise_loopback() -> io::Result<()> {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
    let configure = |name: &[u8], operation, ifr_ifru| {
        let ifr_name = std::array::from_fn(|at| name.get(at).map_or(0, |&b| b as libc::c_char));
        let request = libc::ifreq { ifr_name, ifr_ifru };
        // SAFETY: both operations read one `ifreq`, and of its union only the member that is set.
        Errno::result(unsafe { libc::ioctl(socket.as_raw_fd(), operation, &raw const request) })
    };
    let up = libc::__c_anonymous_ifr_ifru { ifru_flags: libc::IFF_UP as libc::c_short };
    configure(b"lo", libc::SIOCSIFFLAGS as _, up)?;

    // With AI_ADDRCONFIG, glibc resolves no IPv4 name on a machine whose only address is 127.0.0.1.
    let sa_data = [0, 0, 127, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0];
    let ifru_addr = libc::sockaddr { sa_family: libc::AF_INET as libc::sa_family_t, sa_data };
    // Few clients depend on it, so a kernel without aliases is no reason to give up.
    let _ = configure(b"lo:1", libc::SIOCSIFADDR as _, libc::__c_anonymous_ifr_ifru { ifru_addr });
    Ok(())
}

/// Adds the likely cause, since the kernel says no more than "not permitted".
fn explain(mut error: IsolationError) -> IsolationError {
    let is = |setting: &str, value: &str| {
        fs::read_to_string(Path::new("/proc/sys").join(setting)).is_ok_and(|v| v.trim() == value)
    };
    error.hint = match error.reason.kind() {
        ErrorKind::StorageFull => Some("a user.max_*_namespaces sysctl allows no more"),
        ErrorKind::PermissionDenied if is("kernel/apparmor_restrict_unprivileged_userns", "1") => {
            Some(
                "AppArmor forbids it unless the sysctl \
                 kernel.apparmor_restrict_unprivileged_userns is 0",
            )
        }
        ErrorKind::PermissionDenied if is("kernel/unprivileged_userns_clone", "0") => {
            Some("the sysctl kernel.unprivileged_userns_clone is 0")
        }
        ErrorKind::PermissionDenied => Some("a container or a security policy forbids it"),
        _ => None,
    };
    error
}
