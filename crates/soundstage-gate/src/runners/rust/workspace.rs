//! A workspace's packages and targets, as `cargo metadata` gives them.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::command::{CargoLine, take_value};
use crate::results::{Red, RedKind, Trouble};
use crate::runners::{Invocation, Run};

#[derive(Debug, Default, Deserialize)]
pub(super) struct Workspace {
    /// The compiler's paths start here.
    pub(super) workspace_root: PathBuf,
    pub(super) packages: Vec<Package>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Package {
    pub(super) name: String,
    pub(super) manifest_path: PathBuf,
    pub(super) targets: Vec<Target>,
    dependencies: Vec<Dependency>,
}

#[derive(Debug, Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Target {
    pub(super) name: String,
    kind: Vec<String>,
    pub(super) src_path: PathBuf,
}

/// A target that is built as tests.
#[derive(Debug, Clone, Copy)]
pub(super) struct Binary<'a> {
    pub(super) package: &'a Package,
    pub(super) target: &'a Target,
}

impl Workspace {
    /// The question whose answer [`Workspace::recall`] reads. If it fails, so will the tests.
    pub(super) fn question(line: Option<&CargoLine>, env: Vec<(String, OsString)>) -> Invocation {
        let mut command = line.map_or_else(|| vec!["cargo".to_owned()], |line| line.cargo.clone());
        let manifest = line.and_then(|line| take_value(&mut line.flags.clone(), "--manifest-path"));
        command.extend(["metadata", "--no-deps", "--format-version=1"].map(str::to_owned));
        command.extend(manifest.map(|path| format!("--manifest-path={path}")));
        Invocation { command, env }
    }

    pub(super) fn recall(run: &Run<'_>) -> Self {
        let text = fs::read(run.description).unwrap_or_default();
        serde_json::from_slice(&text)
            .unwrap_or_else(|_| Self { workspace_root: run.folder.to_owned(), ..Self::default() })
    }

    pub(super) fn binaries(&self) -> impl Iterator<Item = Binary<'_>> {
        self.packages.iter().flat_map(|package| {
            package.targets.iter().map(move |target| Binary { package, target })
        })
    }

    /// A manifest or a dependency that is named by an absolute path is the same on both sides.
    pub(super) fn stray(&self, run: &Run<'_>) -> Option<Trouble> {
        let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let (original, root) = (real(run.original), real(run.root));
        let dependencies = self.packages.iter().flat_map(|package| &package.dependencies);
        let stray = dependencies
            .filter_map(|dependency| dependency.path.as_deref())
            .chain([self.workspace_root.as_path()])
            .find(|path| real(path).starts_with(&original) && !real(path).starts_with(&root))?;
        let message = format!(
            "cargo builds {}, which is not this side's code; name it by a relative path",
            stray.display()
        );
        Some(Trouble {
            file: None,
            red: Red { kind: RedKind::Setup, message, detail: String::new() },
        })
    }
}

impl Binary<'_> {
    fn kind(&self) -> &str {
        self.target.kind.first().map_or("lib", String::as_str)
    }

    /// As nextest spells it.
    pub(super) fn id(&self) -> String {
        let (package, name) = (&self.package.name, &self.target.name);
        match self.kind() {
            "test" => format!("{package}::{name}"),
            kind @ ("bin" | "bench" | "example" | "custom-build") => {
                format!("{package}::{kind}/{name}")
            }
            _ => package.clone(),
        }
    }

    pub(super) fn is_all_tests(&self) -> bool {
        matches!(self.kind(), "test" | "bench")
    }

    /// Whether it has `harness = false`, which `cargo metadata` does not tell.
    pub(super) fn has_own_harness(&self) -> bool {
        let manifest = fs::read_to_string(&self.package.manifest_path).unwrap_or_default();
        let manifest = manifest.replace([' ', '\t', '\r'], "").replace('\'', "\"");
        let name = format!("name=\"{}\"", self.target.name);
        manifest.split("\n[").any(|table| {
            let has = |text: &str| table.lines().any(|line| line.starts_with(text));
            let is_this = has(&format!("[{}]]", self.kind())) && has(&name);
            has("harness=false") && (is_this || (has("lib]") && self.id() == self.package.name))
        })
    }
}
