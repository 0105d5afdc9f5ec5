//! The languages of a repository's files, by Linguist's list of extensions and file names.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Entry, EntryKind, Git, Result, Sha};

/// Folders of other people's code, of build output and of documentation, at any depth.
const SKIPPED_FOLDERS: &[&str] = &[
    ".github",
    "bower_components",
    "dist",
    "node_modules",
    "third_party",
    "third-party",
    "vendor",
    "vendors",
];

/// Folders of documentation, at the top only.
const SKIPPED_TOP_FOLDERS: &[&str] = &["doc", "docs", "example", "examples"];

/// A few trees that each name the next one twice stand for more files than could ever be walked.
const MAX_ENTRIES: usize = 100_000;

/// A programming or markup language.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Language {
    /// Its name.
    pub name: &'static str,
    /// The colour that GitHub draws it in.
    pub color: Option<&'static str>,
}

/// Languages by `.extension` and by `/file name`.
static SIGNS: LazyLock<HashMap<&str, Language>> = LazyLock::new(|| {
    let signs = |line: &'static str| {
        let mut cells = line.split('\t');
        let language = Language {
            name: cells.next().unwrap_or_default(),
            color: cells.next().filter(|color| !color.is_empty()),
        };
        cells.map(move |sign| (sign, language))
    };
    include_str!("../data/languages.tsv").lines().flat_map(signs).collect()
});

impl Language {
    /// The language with this name, in any case.
    pub fn named(name: &str) -> Option<Self> {
        SIGNS.values().find(|language| language.name.eq_ignore_ascii_case(name)).copied()
    }

    /// The language of a file with this name, if it is one that counts: prose and data do not.
    pub fn of_file(name: &str) -> Option<Self> {
        let lower = name.to_ascii_lowercase();
        let by_extension =
            || lower.match_indices('.').find_map(|(dot, _)| SIGNS.get(&lower[dot..]));
        SIGNS.get(format!("/{name}").as_str()).or_else(by_extension).copied()
    }
}

impl Git {
    /// The bytes of each language in a commit, the largest first.
    pub(crate) fn languages(&self, commit: Sha) -> Result<Vec<(Language, usize)>> {
        let mut sizes = HashMap::<_, usize>::new();
        let mut pending = Vec::from_iter(self.entry(commit, "")?);
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = pending.pop() else { break };
            match entry.kind {
                _ if is_skipped(&entry) => {}
                EntryKind::Folder => pending.extend(self.children(&entry)?),
                EntryKind::File | EntryKind::Executable => {
                    if let Some(language) =
                        Language::of_file(entry.name()).filter(|_| entry.size > 0)
                    {
                        *sizes.entry(language).or_default() += entry.size;
                    }
                }
                EntryKind::Symlink | EntryKind::Submodule => {}
            }
        }
        let mut sizes = Vec::from_iter(sizes);
        sizes.sort_by_key(|(language, size)| (std::cmp::Reverse(*size), language.name));
        Ok(sizes)
    }
}

fn is_skipped(entry: &Entry) -> bool {
    if entry.kind == EntryKind::Folder {
        SKIPPED_FOLDERS.contains(&entry.name()) || SKIPPED_TOP_FOLDERS.contains(&&*entry.path)
    } else {
        entry.path.ends_with(".min.js") || entry.path.ends_with(".min.css")
    }
}
