//! Finds tests and panics in a checkout's Rust source.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;

use super::workspace::{Binary, Workspace};
use crate::formats::Origin;
use crate::formats::origin::{Owner, pattern};
use crate::formats::places::Places;
use crate::formats::rust_panic::{self, Site, Spot};
use crate::results::Red;
use crate::rust_items::{Block, Item};

static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(\w+::)*(\w*assert\w*|panic|unreachable|check\w*|expect\w*|verify\w*)!")
});

struct Source {
    text: String,
    block: Block,
}

pub(super) struct Sources<'a> {
    origin: Origin<'a>,
    workspace: &'a Workspace,
    read: RefCell<HashMap<PathBuf, Option<Rc<Source>>>>,
}

/// Where the `mod` lines of some block look for their files.
#[derive(Clone)]
struct Scope {
    file: PathBuf,
    children: PathBuf,
    /// What `#[path]` starts from.
    beside: PathBuf,
}

impl Scope {
    fn of_root(file: &Path) -> Self {
        let folder = file.parent().unwrap_or(file).to_owned();
        Self { file: file.to_owned(), children: folder.clone(), beside: folder }
    }

    fn enter(&self, module: &Item, name: &str) -> Self {
        let children = self.children.join(module.path.as_deref().unwrap_or(name));
        if module.body.is_some() {
            return Self { file: self.file.clone(), beside: children.clone(), children };
        }
        let flat = self.children.join(format!("{name}.rs"));
        match &module.path {
            Some(path) => Self::of_root(&self.beside.join(path)),
            None if flat.is_file() => Self { children, ..Self::of_root(&flat) },
            None => Self::of_root(&children.join("mod.rs")),
        }
    }
}

impl<'a> Sources<'a> {
    pub(super) fn new(origin: Origin<'a>, workspace: &'a Workspace) -> Self {
        Self { origin, workspace, read: RefCell::default() }
    }

    fn source(&self, file: &Path) -> Option<Rc<Source>> {
        let load = || {
            let text = fs::read_to_string(file).ok()?;
            Some(Rc::new(Source { block: Block::parse(&text)?, text }))
        };
        self.read.borrow_mut().entry(file.to_owned()).or_insert_with(load).clone()
    }

    /// From the checkout's root, for a path as the compiler gives it.
    pub(super) fn relative(&self, path: impl AsRef<Path>) -> Option<String> {
        self.origin.relative(&self.workspace.workspace_root.join(path).to_string_lossy())
    }

    /// The file of the test at a path such as `parser::tests::empty`.
    pub(super) fn file_of(&self, binary: Binary<'_>, test: &str) -> Option<String> {
        let mut modules: Vec<_> = test.split("::").collect();
        modules.pop();
        self.relative(self.follow(&Scope::of_root(&binary.target.src_path), None, &modules))
    }

    /// A module that a macro makes is not to be found, and is in the file where the search ends.
    fn follow(&self, scope: &Scope, inline: Option<&Block>, modules: &[&str]) -> PathBuf {
        let found = modules.split_first().and_then(|(name, rest)| {
            let (source, name) = (self.source(&scope.file)?, name.trim_start_matches("r#"));
            let mut items = inline.unwrap_or(&source.block).items.iter();
            let module = items.find(|item| item.module_name() == Some(name))?;
            Some(self.follow(&scope.enter(module, name), module.body.as_ref(), rest))
        });
        found.unwrap_or_else(|| scope.file.clone())
    }

    /// Adds the files that are built only for tests.
    fn gather(&self, scope: &Scope, inline: Option<&Block>, is_test: bool, files: &mut Files) {
        let Some(source) = self.source(&scope.file) else { return };
        if inline.is_none() {
            let Some(file) = self.relative(&scope.file) else { return };
            let set = if is_test { &mut files.tests } else { &mut files.product };
            if !set.insert(file) {
                return;
            }
        }
        for item in &inline.unwrap_or(&source.block).items {
            if let Some(name) = item.module_name() {
                self.gather(
                    &scope.enter(item, name),
                    item.body.as_ref(),
                    is_test || item.is_test,
                    files,
                );
            }
        }
    }

    /// Why a test of `binary` that printed `output` failed.
    pub(super) fn red(&self, binary: Option<Binary<'_>>, output: &str) -> Red {
        let mut files = Files::default();
        if let Some(binary) = binary {
            let scope = Scope::of_root(&binary.target.src_path);
            self.gather(&scope, None, binary.is_all_tests(), &mut files);
        }
        // A backtrace's paths start at the package, where the test runs.
        let package = binary.and_then(|binary| binary.package.manifest_path.parent());
        rust_panic::red(output, &|spot| {
            let file = match package.filter(|_| spot.function.is_some()) {
                Some(package) => self.relative(package.join(spot.file)),
                None => self.relative(spot.file),
            };
            self.site(file, spot, &files.tests)
        })
    }

    /// Why an example in the documentation failed. The line that its own panic names is not to be trusted.
    pub(super) fn example_red(&self, output: &str) -> Red {
        rust_panic::red(output, &|spot| match spot.function {
            None => Site::Unknown,
            Some(name) if name.contains("rust_out::") || name.contains("doctest") => {
                Site::Code(Owner::Test)
            }
            Some(_) => {
                let packages = self
                    .workspace
                    .packages
                    .iter()
                    .filter_map(|package| package.manifest_path.parent());
                let file =
                    packages.map(|folder| folder.join(spot.file)).find(|file| file.is_file());
                self.site(file.and_then(|file| self.relative(file)), spot, &HashSet::new())
            }
        })
    }

    fn site(&self, file: Option<String>, spot: Spot<'_>, test_files: &HashSet<String>) -> Site {
        let Some(file) = file else { return Site::Code(Owner::Foreign) };
        let Some(source) = self.source(&self.origin.root.join(&file)) else {
            return Site::Code(Owner::Foreign);
        };
        let before = source.text.split_inclusive('\n').take(spot.line.saturating_sub(1));
        let line_start: usize = before.map(str::len).sum();
        let column = source.text[line_start..].char_indices().nth(spot.column.saturating_sub(1));
        let offset = line_start + column.map_or(0, |(at, _)| at);
        // A file whose inline tests were spliced is among the run's test files, yet holds product code.
        let by_name = Places::default().of(&file);
        if by_name == Owner::Foreign {
            Site::Code(Owner::Foreign)
        } else if by_name == Owner::Product
            && !test_files.contains(&file)
            && !source.block.is_test_at(offset)
        {
            Site::Code(Owner::Product)
        } else if CHECK.is_match(&source.text[offset..]) {
            Site::Check
        } else {
            Site::Code(Owner::Test)
        }
    }
}

#[derive(Default)]
struct Files {
    tests: HashSet<String>,
    product: HashSet<String>,
}
