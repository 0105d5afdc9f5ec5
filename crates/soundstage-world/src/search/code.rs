//! Searching the files of default branches.

use std::borrow::Cow;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, refusal, test};
use crate::{Actor, Entry, EntryKind, Language, Permission, Repo, RepoId, Result, Sha, World};

/// GitHub indexes no larger file.
const MAX_SIZE: usize = 384 * 1024;

/// A file that a search found.
#[derive(Debug, Clone)]
pub struct FoundFile {
    /// The repository that has it.
    pub repo: RepoId,
    /// The tip of the default branch.
    pub commit: Sha,
    /// The file.
    pub entry: Entry,
    text: String,
    /// The words and phrases that were looked for, in lower case.
    sought: Vec<String>,
}

impl FoundFile {
    /// The lines that hold what was looked for, each with the byte ranges of the matches.
    pub fn fragments(&self) -> impl Iterator<Item = (&str, Vec<std::ops::Range<usize>>)> {
        self.text.lines().filter_map(|line| {
            let lower = line.to_ascii_lowercase();
            let found = self.sought.iter().flat_map(|word| lower.match_indices(word.as_str()));
            let mut ranges: Vec<_> = found.map(|(at, word)| at..at + word.len()).collect();
            ranges.sort_by_key(|range| range.start);
            (!ranges.is_empty()).then_some((line, ranges))
        })
    }
}

impl World {
    /// The text files on default branches that match. It needs an account, and a word or a `filename:`.
    pub fn search_code(&self, actor: &Actor, search: Search) -> Result<Vec<FoundFile>> {
        actor.signed_in()?;
        let searcher = Searcher::new(self, actor, search)?;
        let words = searcher.words().map(|term| term.text().to_ascii_lowercase());
        let sought: Vec<_> = words.filter(|word| !word.is_empty()).collect();
        let names_files = |name: &&str| !searcher.values(name).is_empty();
        if sought.is_empty() && !["filename", "extension", "path"].iter().any(names_files) {
            return Err(refusal("Search text is required when searching source code."));
        }
        let mut files = Vec::new();
        for repo in
            self.repos(actor).filter(|repo| searcher.reaches(repo.id) && searcher.admits(repo))
        {
            let Some(commit) = self.indexed_head(repo) else { continue };
            files.extend(text_files(repo, commit)?.into_iter().map(|(entry, text)| FoundFile {
                repo: repo.id,
                commit,
                entry,
                text,
                sought: sought.clone(),
            }));
        }
        files.sort_by(|a, b| b.entry.path.cmp(&a.entry.path));
        searcher.run::<FoundFile, _>(files)
    }
}

fn text_files(repo: &Repo, commit: Sha) -> Result<Vec<(Entry, String)>> {
    let mut files = Vec::new();
    let mut pending: Vec<_> = repo.git.entry(commit, "")?.into_iter().collect();
    while let Some(entry) = pending.pop() {
        if entry.kind == EntryKind::Folder {
            pending.extend(repo.git.children(&entry)?);
        } else if entry.kind.is_blob() && entry.size < MAX_SIZE {
            let text = String::from_utf8(repo.git.blob(entry.sha)?).ok();
            files.extend(text.filter(|text| !text.contains('\0')).map(|text| (entry, text)));
        }
    }
    Ok(files)
}

impl Searchable for FoundFile {
    const PLACES: &'static [&'static str] = &["file"];
    const NAMES: &'static [&'static str] = &["path"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.repo, Permission::Contents))
    }

    fn texts<'a>(&'a self, _: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        vec![Cow::from(if place == "path" { &self.entry.path } else { &self.text })]
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let value = asked.value.to_lowercase();
        let name = |it: &Self| it.entry.name().to_lowercase();
        match asked.name {
            "filename" => test(move |it| name(it).contains(&value)),
            "extension" => {
                let ending = format!(".{}", value.trim_start_matches('.'));
                test(move |it| name(it).ends_with(&ending))
            }
            "path" if value == "/" => test(|it: &Self| !it.entry.path.contains('/')),
            "path" => {
                let folder = format!("{}/", value.trim_matches('/'));
                test(move |it: &Self| (it.entry.path.to_lowercase() + "/").starts_with(&folder))
            }
            "size" => asked.count(|it: &Self| it.entry.size),
            "fork" => {
                test(move |it: &Self| value != "only" || asked.world[it.repo].parent.is_some())
            }
            "language" => test(move |it: &Self| {
                Language::of_file(it.entry.name()).is_some_and(|it| asked.is(it.name))
            }),
            _ => Ok(None),
        }
    }

    fn key(&self, _: &World, _: &str) -> Key {
        (0, self.repo.0)
    }
}
