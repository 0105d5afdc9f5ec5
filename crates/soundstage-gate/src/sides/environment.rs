//! The variables and arguments of a side's commands, led away from the user's checkout.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::git::LOCAL_VARIABLES;
use crate::outcome::ChangedFile;

/// Through these a runner would write the base's failures into the job's own results.
const JOB_FILES: &[&str] = &["GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT"];

/// Finds a side's twin of a path in the user's checkout.
#[derive(Debug)]
pub(super) struct Twins<'a> {
    pub(super) original: &'a Path,
    pub(super) root: &'a Path,
    pub(super) changed: &'a [ChangedFile],
}

impl Twins<'_> {
    /// None for a path elsewhere, and for one that git ignores, such as `.venv/bin`.
    fn twin(&self, path: &Path) -> Option<PathBuf> {
        if !path.is_absolute() || path.starts_with(self.root) {
            return None;
        }
        let resolved = dunce::canonicalize(path).unwrap_or_default();
        let inner =
            [path, &resolved].into_iter().find_map(|it| it.strip_prefix(self.original).ok())?;
        let twin: PathBuf = self.root.components().chain(inner.components()).collect();
        let is_changed =
            || self.changed.iter().any(|file| Path::new(&file.path).starts_with(inner));
        (twin.exists() || !path.exists() || is_changed()).then_some(twin)
    }

    /// Leads an argument that is a path, or ends in `=` and a path.
    pub(super) fn argument(&self, word: &str) -> String {
        let (flag, path) = word.split_at(match word.find('=') {
            Some(at) if word.starts_with('-') => at + 1,
            _ => 0,
        });
        match self.twin(Path::new(path)) {
            Some(twin) => format!("{flag}{}", twin.display()),
            None => word.to_owned(),
        }
    }

    /// Leads a value that is a path or a list of paths, as `PYTHONPATH` is.
    fn value(&self, value: &OsStr) -> Option<OsString> {
        let paths: Vec<_> = env::split_paths(value).map(|path| (self.twin(&path), path)).collect();
        paths.iter().any(|(twin, _)| twin.is_some()).then_some(())?;
        env::join_paths(paths.into_iter().map(|(twin, path)| twin.unwrap_or(path))).ok()
    }

    /// The caller's variables, for commands that run in `folder`.
    pub(super) fn variables(
        &self,
        inherited: impl Iterator<Item = (OsString, OsString)>,
        folder: &Path,
    ) -> BTreeMap<OsString, OsString> {
        let mut variables = BTreeMap::new();
        for (name, value) in inherited {
            // Windows ignores the case of names, and spells one `Path`.
            let name = if cfg!(windows) { name.to_ascii_uppercase() } else { name };
            if !LOCAL_VARIABLES.iter().chain(JOB_FILES).any(|dropped| name == *dropped) {
                variables.insert(name, self.value(&value).unwrap_or(value));
            }
        }
        variables.insert("PWD".into(), folder.into());
        // Set even if the caller has none, since cargo's own configuration may name a shared folder.
        let target = cargo_target(self.root, folder);
        variables.insert("CARGO_TARGET_DIR".into(), target.clone().into());
        variables.insert("CARGO_BUILD_BUILD_DIR".into(), target.into());
        variables.remove(OsStr::new("CARGO_BUILD_TARGET_DIR"));
        variables
    }
}

/// Where cargo would build by default, and so where scripts look for what it built.
pub(super) fn cargo_target(root: &Path, folder: &Path) -> PathBuf {
    let inside = folder.ancestors().take_while(|above| above.starts_with(root));
    let workspace = inside.filter(|above| above.join("Cargo.toml").exists()).last();
    workspace.unwrap_or(folder).join("target")
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;
    use crate::outcome::Taken;

    #[test]
    fn nothing_leads_to_the_users_code_or_to_a_shared_build() {
        let home = tempfile::tempdir().unwrap();
        for folder in ["user/src", "user/new", "user/.venv/bin", "side/src"] {
            fs::create_dir_all(home.path().join(folder)).unwrap();
        }
        let (original, root) = (home.path().join("user"), home.path().join("side"));
        let changed =
            [ChangedFile { path: "new/fix.py".to_owned(), taken: Taken::No, holds_fix: true }];
        let twins = Twins { original: &original, root: &root, changed: &changed };
        let (user, side) = (original.display(), root.display());
        let inherited = [
            ("PYTHONPATH", format!("{user}/src:{user}/new:/opt/lib")),
            ("PATH", format!("{user}/.venv/bin:/bin")),
            ("CARGO_TARGET_DIR", "/shared".to_owned()),
            ("GIT_INDEX_FILE", format!("{user}/.git/index")),
        ];
        let inherited = inherited.into_iter().map(|(name, value)| (name.into(), value.into()));
        let variables = twins.variables(inherited, &root);
        let get = |name: &str| Some(variables.get(OsStr::new(name))?.to_str()?.to_owned());
        assert_eq!(get("PYTHONPATH"), Some(format!("{side}/src:{side}/new:/opt/lib")));
        assert_eq!(get("PATH"), Some(format!("{user}/.venv/bin:/bin")));
        assert_eq!(get("CARGO_TARGET_DIR"), Some(format!("{side}/target")));
        assert_eq!(get("GIT_INDEX_FILE"), None);
        assert_eq!(twins.argument(&format!("--root={user}")), format!("--root={side}"));
    }
}
