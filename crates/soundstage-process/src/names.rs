//! Name resolution inside a case's namespaces: a private hosts file, and nothing else.

use std::path::Path;
use std::{fs, io};

use crate::IsolationError;
use crate::isolation::Step;
use crate::namespace::bind;

const SWITCH: &str = "/etc/nsswitch.conf";
/// glibc asks this daemon before it reads any file, and its socket crosses network namespaces.
const NSCD: &str = "/var/run/nscd";

/// Makes `hosts`, localhost and the machine's name resolve to loopback, and no other name at all.
pub(crate) fn take_over(hosts: &[&str], folder: &Path) -> Result<(), IsolationError> {
    let machine = nix::unistd::gethostname().unwrap_or_default();
    let table = hosts_file(hosts, &machine.to_string_lossy()).step("write the hosts file")?;
    replace(Path::new("/etc/hosts"), &table, &folder.join("hosts"))?;
    if let Ok(switch) = fs::read(SWITCH) {
        let switch = files_only(&String::from_utf8_lossy(&switch));
        replace(Path::new(SWITCH), &switch, &folder.join("nsswitch.conf"))?;
    }
    if Path::new(NSCD).is_dir() {
        let empty = folder.join("nscd");
        fs::create_dir_all(&empty).step(&format!("make {}", empty.display()))?;
        bind(&empty, Path::new(NSCD))?;
    }
    Ok(())
}

/// A mount follows links, so this also covers a `target` that is one.
fn replace(target: &Path, text: &str, copy: &Path) -> Result<(), IsolationError> {
    fs::write(copy, text).step(&format!("write {}", copy.display()))?;
    bind(copy, target)
}

fn hosts_file(hosts: &[&str], machine: &str) -> io::Result<String> {
    if let Some(bad) = hosts.iter().find(|host| !is_host_name(host)) {
        return Err(io::Error::other(format!("{bad:?} is not a host name")));
    }
    let machine = Some(machine).filter(|name| is_host_name(name));
    let names = ["localhost"].into_iter().chain(machine).chain(hosts.iter().copied());
    let lines = names.map(|name| format!("127.0.0.1 {name}\n"));
    Ok(lines.chain(["::1 ip6-localhost ip6-loopback\n".to_owned()]).collect())
}

fn is_host_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

/// Takes systemd-resolved, mDNS and DNS out of host look-ups, and leaves other databases alone.
fn files_only(switch: &str) -> String {
    let is_hosts = |line: &&str| line.split(':').next().is_some_and(|key| key.trim() == "hosts");
    let lines = switch.lines().filter(|line| !is_hosts(line)).chain(["hosts: files"]);
    lines.flat_map(|line| [line, "\n"]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_answer_for_hosts() {
        let switch = "passwd: files sss\n hosts : resolve [!UNAVAIL=return] files dns\nrpc: db";
        assert_eq!(files_only(switch), "passwd: files sss\nrpc: db\nhosts: files\n");
    }

    #[test]
    fn a_name_cannot_add_a_line() {
        let error = hosts_file(&["a\n127.0.0.9 b"], "box").unwrap_err();
        assert_eq!(error.to_string(), r#""a\n127.0.0.9 b" is not a host name"#);
    }
}
