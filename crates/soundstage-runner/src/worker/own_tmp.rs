//! `private_tmp`: covers /tmp, and leaves in view what the case cannot do without.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use soundstage_core::failure::Failure;
use soundstage_process::private_tmp;

use super::stage::cannot;
use crate::protocol::{Folders, Job};

/// As many links as the kernel follows in one path.
const MOST_LINKS: usize = 40;

/// Call it once the world is seeded, so that `from` may name any folder.
pub(super) fn mount(job: &Job, folders: &Folders) -> Result<(), Failure> {
    cover(job, folders).map_err(cannot("give the case its own /tmp"))
}

fn cover(job: &Job, folders: &Folders) -> io::Result<()> {
    let tmp = Path::new("/tmp").canonicalize()?;
    if job.case.folder.canonicalize()? == tmp {
        return Err(io::Error::other("the scenario is in /tmp itself; move it into a folder"));
    }
    fs::create_dir_all(&job.cache)?;
    let backing = folders.root.join("private-tmp");
    fs::create_dir(&backing)?;
    let mut shown = Vec::new();
    let names: BTreeSet<_> =
        needed(job, folders).iter().flat_map(|path| entries_on_the_way(path, &tmp)).collect();
    for name in names {
        match fs::read_link(tmp.join(&name)) {
            Ok(target) => symlink(target, backing.join(name))?,
            Err(_) => shown.push(tmp.join(name)),
        }
    }
    let shown: Vec<&Path> = shown.iter().map(PathBuf::as_path).collect();
    private_tmp(&backing, &shown).map_err(io::Error::other)
}

/// The case's own folders, the toolchains that it inherits, and every program on its PATH.
fn needed(job: &Job, folders: &Folders) -> Vec<PathBuf> {
    let mut paths = vec![folders.root.clone(), job.case.folder.clone(), job.cache.clone()];
    paths.extend(env::current_exe());
    for (name, value) in &job.base_env {
        for folder in env::split_paths(value).filter(|path| path.is_absolute()) {
            if name == "PATH" {
                let programs = fs::read_dir(&folder).into_iter().flatten().flatten();
                let links = programs.filter(|it| it.file_type().is_ok_and(|it| it.is_symlink()));
                paths.extend(links.map(|link| link.path()));
            }
            paths.push(folder);
        }
    }
    paths
}

/// The entries of `tmp` that are passed in resolving `path`.
///
/// Each is kept whole, since a program finds its libraries, and a scenario its guide, by `..`.
fn entries_on_the_way(path: &Path, tmp: &Path) -> Vec<PathBuf> {
    let (mut entries, mut links) = (Vec::new(), 0);
    let (mut reached, mut ahead) = (PathBuf::new(), path.to_owned());
    loop {
        let mut parts = ahead.components();
        let Some(part) = parts.next() else { return entries };
        let mut rest = parts.as_path().to_owned();
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            Component::RootDir | Component::Prefix(_) => reached.push(part),
            Component::Normal(name) => {
                let next = reached.join(name);
                if reached == tmp && next.symlink_metadata().is_ok() {
                    entries.push(name.into());
                }
                match fs::read_link(&next) {
                    Ok(target) if links < MOST_LINKS => {
                        links += 1;
                        rest = target.join(rest);
                    }
                    _ => reached = next,
                }
            }
        }
        ahead = rest;
    }
}
