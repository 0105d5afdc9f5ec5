//! Gives a case a /tmp of its own.

use std::path::Path;

use crate::IsolationError;
use crate::isolation::Step;

/// Shows the folder `backing`, which is made if need be, as /tmp. Call it in the worker of a
/// namespace, before its commands start; anywhere else it is refused.
///
/// Those of the files and folders in `keep` that lie under the real /tmp stay visible at the same
/// paths: the scratch folder, say, or the scenario's.
#[cfg(target_os = "linux")]
pub fn private_tmp(backing: &Path, keep: &[&Path]) -> Result<(), IsolationError> {
    use std::fs;

    use crate::namespace::{bind, check_entered};

    check_entered().step("mount a private /tmp")?;
    let tmp = Path::new("/tmp").canonicalize().step("find /tmp")?;
    fs::create_dir_all(backing).step(&format!("make {}", backing.display()))?;
    let kept = keep.iter().filter_map(|path| Kept::open(path, &tmp).transpose());
    let kept: Vec<_> = kept.collect::<Result<_, _>>()?;
    // Mounting the kept paths second keeps them out of `backing`, whose removal must not reach them.
    bind(backing, &tmp)?;
    kept.iter().try_for_each(Kept::show)
}

/// Only Linux can give a case its own /tmp, so this is always refused.
#[cfg(not(target_os = "linux"))]
pub fn private_tmp(_backing: &Path, _keep: &[&Path]) -> Result<(), IsolationError> {
    Err(std::io::Error::other("only Linux has namespaces")).step("mount a private /tmp")
}

/// A path under /tmp, held open so that it can be reached once /tmp is covered.
#[cfg(target_os = "linux")]
struct Kept {
    path: std::path::PathBuf,
    handle: std::fs::File,
}

#[cfg(target_os = "linux")]
impl Kept {
    fn open(path: &Path, tmp: &Path) -> Result<Option<Self>, IsolationError> {
        let step = format!("keep {} visible", path.display());
        let path = path.canonicalize().step(&step)?;
        if path == tmp {
            return Err(std::io::Error::other("it is the folder to be hidden")).step(&step);
        } else if !path.starts_with(tmp) {
            return Ok(None);
        }
        Ok(Some(Self { handle: std::fs::File::open(&path).step(&step)?, path }))
    }

    fn show(&self) -> Result<(), IsolationError> {
        use std::fs::{File, create_dir_all};
        use std::os::fd::AsRawFd;

        let source = format!("/proc/self/fd/{}", self.handle.as_raw_fd());
        let source = Path::new(&source);
        if !self.path.exists() {
            let made = match self.path.parent() {
                Some(parent) if !source.is_dir() => {
                    create_dir_all(parent).and_then(|()| File::create_new(&self.path).map(drop))
                }
                _ => create_dir_all(&self.path),
            };
            made.step(&format!("make {}", self.path.display()))?;
        }
        crate::namespace::bind(source, &self.path)
    }
}
