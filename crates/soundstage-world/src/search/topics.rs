//! Searching the topics that repositories carry.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use crate::{Actor, Permission, RepoId, Result, World};

/// A topic that a search found.
#[derive(Debug, Clone)]
pub struct FoundTopic {
    /// Its name.
    pub name: String,
    /// How many public repositories carry it.
    pub repos: usize,
    /// When the oldest of them was made.
    pub created_at: Timestamp,
}

impl World {
    /// The topics of public repositories that match, the most used first.
    pub fn search_topics(&self, actor: &Actor, search: Search) -> Result<Vec<FoundTopic>> {
        let mut topics = BTreeMap::new();
        for repo in self.repos(&Actor::ANONYMOUS) {
            for name in &repo.topics {
                let first =
                    || FoundTopic { name: name.clone(), repos: 0, created_at: repo.created_at };
                topics.entry(name).or_insert_with(first).repos += 1;
            }
        }
        Searcher::new(self, actor, search)?.run::<FoundTopic, _>(topics.into_values().rev())
    }
}

impl Searchable for FoundTopic {
    const PLACES: &'static [&'static str] = &["name"];
    const NAMES: &'static [&'static str] = &["name"];
    const IN_REPOSITORY: bool = false;

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        None
    }

    fn texts<'a>(&'a self, _: &'a World, _: &str) -> Vec<Cow<'a, str>> {
        vec![Cow::from(&self.name)]
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        match (asked.name, asked.value) {
            ("repositories", _) => asked.count(|it: &Self| it.repos),
            ("created", _) => asked.date(|it: &Self| Some(it.created_at)),
            // Only GitHub's staff curate topics.
            ("is", "curated" | "featured") => test(|_| false),
            ("is", "not-curated" | "not-featured") => test(|_| true),
            ("is", _) => Err(asked.invalid()),
            _ => Ok(None),
        }
    }

    fn key(&self, _: &World, _: &str) -> Key {
        (self.repos as i64, 0)
    }
}
