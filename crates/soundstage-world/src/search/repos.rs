//! Searching repositories.

use std::borrow::Cow;

use jiff::Timestamp;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use super::lag::FirstLate;
use crate::{Actor, IssueKind, Permission, Repo, RepoId, Result, State, World};

impl World {
    /// The repositories that match. Forks are left out unless the query asks for them.
    pub fn search_repos(&self, actor: &Actor, search: Search) -> Result<Vec<&Repo>> {
        let searcher = Searcher::new(self, actor, search)?;
        searcher.run::<Repo, _>(self.all_repos().filter(|repo| searcher.admits(repo)))
    }
}

impl Searchable for Repo {
    const PLACES: &'static [&'static str] = &["name", "description", "topics"];
    const NAMES: &'static [&'static str] = &["name"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.id, Permission::Metadata))
    }

    fn texts<'a>(&'a self, _: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        match place {
            "name" => vec![Cow::from(&self.name)],
            "description" => self.settings.description.iter().map(Cow::from).collect(),
            "topics" => self.topics.iter().map(Cow::from).collect(),
            "readme" => readme(self).into_iter().map(Cow::from).collect(),
            _ => Vec::new(),
        }
    }

    fn is_called(&self, world: &World, word: &str) -> bool {
        word.contains('/')
            && world.full_name(self.id).to_lowercase().starts_with(&word.to_lowercase())
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let world = asked.world;
        match (asked.name, asked.value) {
            ("created", _) => asked.date(|it: &Self| Some(it.created_at)),
            ("pushed", _) => asked.date(|it: &Self| Some(it.pushed_at)),
            ("template", _) => asked.flag(|it: &Self| it.settings.is_template),
            // Nothing in the world makes a mirror.
            ("mirror", _) => asked.flag(|_| false),
            ("good-first-issues", _) => asked.count(move |it| open(world, it, "good first issue")),
            ("help-wanted-issues", _) => asked.count(move |it| open(world, it, "help wanted")),
            ("fork", "true" | "false") => test(|_| true),
            ("fork", "only") => test(|it: &Self| it.parent.is_some()),
            ("forks", _) => asked.count(move |it: &Self| world.fork_count(it.id)),
            ("stars", _) => asked.count(|it: &Self| it.stars.len()),
            ("followers", _) => asked.count(|it: &Self| it.watchers().count()),
            ("topic", _) => test(move |it: &Self| it.topics.iter().any(|topic| asked.is(topic))),
            ("topics", _) => asked.count(|it: &Self| it.topics.len()),
            ("is", "sponsorable") | ("has", "funding-file") => Err(asked.lacking()),
            ("fork" | "is", _) => Err(asked.invalid()),
            ("language", _) => test(move |it| is_written_in(it, asked)),
            ("license", _) => {
                test(move |it: &Self| it.insight().license.is_some_and(|it| asked.is(&it.key)))
            }
            ("size", _) => asked.count(|it: &Self| it.insight().kilobytes as usize),
            _ => Ok(None),
        }
    }

    fn made_late(&self, first: &FirstLate) -> Option<Timestamp> {
        (self.id >= first.repo).then_some(self.created_at)
    }

    fn key(&self, world: &World, sort: &str) -> Key {
        let value = match sort {
            "updated" => self.updated_at.max(self.pushed_at).as_second(),
            "help-wanted-issues" => open(world, self, "help wanted") as i64,
            "forks" => world.fork_count(self.id) as i64,
            _ => self.stars.len() as i64,
        };
        (value, self.id.0)
    }
}

/// Whether its main language is the one asked for.
pub(super) fn is_written_in(repo: &Repo, asked: Asked) -> bool {
    repo.insight().language().is_some_and(|language| asked.is(language.name))
}

/// How many open issues carry a label.
fn open(world: &World, repo: &Repo, label: &str) -> usize {
    let Some(label) = repo.label_id(label) else { return 0 };
    let issues = repo.issues.select(Some(IssueKind::Issue), Some(State::Open)).values();
    issues.filter(|id| world[**id].labels.contains(&label)).count()
}

fn readme(repo: &Repo) -> Option<String> {
    let file = repo.git.readme(repo.head()?, "").ok()??;
    String::from_utf8(repo.git.blob(file.sha).ok()?).ok()
}
