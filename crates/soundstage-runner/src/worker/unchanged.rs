//! `unchanged`: paths that a command must leave as they are.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use soundstage_core::failure::Failure;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::template::Template;
use soundstage_core::variables::Variables;

/// What was under each path before the command.
pub(crate) struct Snapshot {
    cwd: PathBuf,
    paths: Vec<(String, Position, Listing)>,
}

type Listing = BTreeMap<PathBuf, Entry>;

#[derive(PartialEq, Eq)]
enum Entry {
    File { executable: bool, contents: u64 },
    Link(PathBuf),
    Other,
}

impl Snapshot {
    /// A path that is missing fails, as it could not show a change.
    pub(super) fn take(
        paths: &[Spanned<Template>],
        cwd: &Path,
        variables: &Variables,
    ) -> Result<Self, Failure> {
        let mut taken = Vec::new();
        for path in paths {
            let name = path.render(variables)?;
            let listing = listing(cwd, &name, &path.at)?;
            if listing.is_empty() {
                return Err(Failure::assertion(format!(
                    "expected {name} to stay unchanged, but it does not exist"
                ))
                .at(&path.at));
            }
            taken.push((name, path.at.clone(), listing));
        }
        Ok(Self { cwd: cwd.to_owned(), paths: taken })
    }

    pub(super) fn check(&self) -> Result<(), Failure> {
        for (name, at, before) in &self.paths {
            let after = listing(&self.cwd, name, at)?;
            let altered = before.iter().filter_map(|(path, entry)| match after.get(path) {
                None => Some(("removed", path)),
                Some(now) => (now != entry).then_some(("changed", path)),
            });
            let added =
                after.keys().filter(|path| !before.contains_key(*path)).map(|path| ("added", path));
            let changes: Vec<String> = altered
                .chain(added)
                .map(|(how, path)| format!("{how} {}", path.display()))
                .collect();
            if !changes.is_empty() {
                return Err(Failure::assertion(format!("expected {name} to stay unchanged"))
                    .at(at)
                    .seen(&changes.join("\n")));
            }
        }
        Ok(())
    }
}

fn listing(cwd: &Path, name: &str, at: &Position) -> Result<Listing, Failure> {
    let mut listing = Listing::new();
    // A link that is named is followed, since what it leads to is what was meant.
    let listed = match cwd.join(name).metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        found => found.and_then(|facts| list(cwd, Path::new(name), &facts, &mut listing)),
    };
    listed
        .map(|()| listing)
        .map_err(|error| Failure::setup(format!("cannot read {name}: {error}")).at(at))
}

fn list(cwd: &Path, name: &Path, facts: &fs::Metadata, listing: &mut Listing) -> io::Result<()> {
    let path = cwd.join(name);
    let entry = if facts.is_file() {
        Entry::File {
            executable: facts.permissions().mode() & 0o100 != 0,
            contents: digest(&path)?,
        }
    } else if facts.is_symlink() {
        Entry::Link(fs::read_link(&path)?)
    } else {
        Entry::Other
    };
    listing.insert(name.to_owned(), entry);
    if facts.is_dir() {
        for child in fs::read_dir(&path)? {
            let child = child?;
            // Even `git status` rewrites the index.
            if child.file_name() != ".git" {
                list(cwd, &name.join(child.file_name()), &child.metadata()?, listing)?;
            }
        }
    }
    Ok(())
}

fn digest(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher, mut chunk) = (File::open(path)?, DefaultHasher::new(), Vec::new());
    while (&mut file).take(64 << 10).read_to_end(&mut chunk)? > 0 {
        hasher.write(&chunk);
        chunk.clear();
    }
    Ok(hasher.finish())
}
