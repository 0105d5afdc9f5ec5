//! Scratch folders that are removed even after their owner was killed.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::sys::statvfs::statvfs;
use nix::unistd::Uid;

/// A folder that holds this file is never swept.
const KEPT: &str = ".kept";
const NAME_LENGTH: usize = 6;
/// An attempt is lost only to another process that tidies up at that very moment.
const ATTEMPTS: usize = 1000;

/// An empty private folder under the system's temp folder. Dropping it removes the folder.
///
/// The claim is a `flock` on the folder itself, which the kernel lifts however the owner ends.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    kept: bool,
    _lock: File,
}

impl Scratch {
    /// Makes and claims a folder.
    pub fn claim() -> io::Result<Self> {
        let temp = std::env::temp_dir();
        root_in(&temp).and_then(|root| Self::claim_in(&root)).map_err(|error| {
            let message = format!("cannot make a scratch folder in {}: {error}", temp.display());
            io::Error::new(error.kind(), message)
        })
    }

    /// The folder's canonical path.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many more bytes its disk takes, if that is known. A disk with no inode left takes none.
    pub fn room(&self) -> Option<u64> {
        let disk = statvfs(&self.path).ok().filter(|disk| disk.blocks() > 0)?;
        let has_inodes = disk.files() == 0 || disk.files_available() > 0;
        let blocks =
            if Uid::effective().is_root() { disk.blocks_free() } else { disk.blocks_available() };
        let bytes = u128::from(blocks) * u128::from(disk.fragment_size());
        if has_inodes { bytes.try_into().ok() } else { Some(0) }
    }

    /// Leaves the folder where it is, for good.
    pub fn keep(mut self) -> io::Result<PathBuf> {
        File::create(self.path.join(KEPT))?;
        self.kept = true;
        Ok(self.path.clone())
    }

    /// Removes this user's folders that are neither claimed nor kept, and counts them.
    pub fn sweep() -> usize {
        let swept = Self::clear_abandoned(false).unwrap_or_default();
        swept.iter().filter(|(_, removed)| removed.is_ok()).count()
    }

    /// Sweeps, and says how each folder's removal went. With `dry_run` it only lists them.
    pub fn clear_abandoned(dry_run: bool) -> io::Result<Vec<(PathBuf, io::Result<()>)>> {
        match sweep_in(&root_in(&std::env::temp_dir())?, dry_run) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            swept => swept,
        }
    }

    fn claim_in(root: &Path) -> io::Result<Self> {
        let lost = |error: &io::Error| {
            use ErrorKind::{AlreadyExists, NotFound, WouldBlock};
            matches!(error.kind(), AlreadyExists | NotFound | WouldBlock)
        };
        for _ in 1..ATTEMPTS {
            match Self::try_claim(root) {
                Err(error) if lost(&error) => {}
                outcome => return outcome,
            }
        }
        Self::try_claim(root)
    }

    fn try_claim(root: &Path) -> io::Result<Self> {
        let make = |folder: &Path| DirBuilder::new().mode(0o700).create(folder);
        match make(root) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => check_private(root)?,
        }
        let name: String = (0..NAME_LENGTH).map(|_| fastrand::digit(36)).collect();
        let path = root.join(name);
        make(&path)?;
        Ok(Self { _lock: lock(root, &path)?, path, kept: false })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if !self.kept {
            // What resists is left to the next sweep.
            let _ = remove(&self.path);
            // This succeeds only for the last one out.
            let _ = self.path.parent().map(fs::remove_dir);
        }
    }
}

fn root_in(temp: &Path) -> io::Result<PathBuf> {
    Ok(temp.canonicalize()?.join(format!("soundstage-{}", Uid::effective())))
}

fn check_private(root: &Path) -> io::Result<()> {
    let found = fs::symlink_metadata(root)?;
    if found.is_dir() && found.uid() == Uid::effective().as_raw() && found.mode() & 0o077 == 0 {
        return Ok(());
    }
    let message = format!(
        "{} is not a folder of yours with mode 0700; remove it or set TMPDIR",
        root.display()
    );
    Err(io::Error::new(ErrorKind::PermissionDenied, message))
}

/// Locks a folder, then checks that neither it nor the root was removed or replaced meanwhile.
fn lock(root: &Path, path: &Path) -> io::Result<File> {
    let flags = libc::O_DIRECTORY | libc::O_NOFOLLOW;
    let folder = File::options().read(true).custom_flags(flags).open(path)?;
    folder.try_lock()?;
    check_private(root)?;
    let (locked, named) = (folder.metadata()?, fs::symlink_metadata(path)?);
    if (locked.dev(), locked.ino()) == (named.dev(), named.ino()) {
        Ok(folder)
    } else {
        Err(ErrorKind::NotFound.into())
    }
}

fn sweep_in(root: &Path, dry_run: bool) -> io::Result<Vec<(PathBuf, io::Result<()>)>> {
    check_private(root)?;
    let mut swept = Vec::new();
    for entry in fs::read_dir(root)?.flatten() {
        let path = entry.path();
        if entry.file_name().len() == NAME_LENGTH
            && let Ok(_lock) = lock(root, &path)
            && matches!(path.join(KEPT).try_exists(), Ok(false))
        {
            let removed = if dry_run { Ok(()) } else { remove(&path) };
            swept.push((path, removed));
        }
    }
    if !dry_run {
        let _ = fs::remove_dir(root);
    }
    Ok(swept)
}

fn remove(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        make_writable(folder);
        fs::remove_dir_all(folder)
    })
}

/// Go's module cache, for one, is made of read-only folders. Links are not followed.
fn make_writable(top: &Path) {
    let mut folders = vec![top.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let inner = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.extend(inner.map(|entry| entry.path()));
    }
}
