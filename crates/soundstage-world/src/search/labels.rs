//! Searching a repository's labels.

use std::borrow::Cow;

use jiff::Timestamp;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher};
use super::lag::FirstLate;
use crate::{Actor, Label, Permission, RepoId, Result, World};

impl World {
    /// The labels of a repository that match.
    pub fn search_labels(
        &self,
        actor: &Actor,
        repo: RepoId,
        search: Search,
    ) -> Result<Vec<&Label>> {
        Searcher::new(self, actor, search)?.run::<Label, _>(self.labels(actor, repo)?)
    }
}

impl Searchable for Label {
    const PLACES: &'static [&'static str] = &["name", "description"];
    const NAMES: &'static [&'static str] = &["name"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.repo, Permission::Metadata))
    }

    fn texts<'a>(&'a self, _: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        let text = if place == "name" { Some(&self.name) } else { self.description.as_ref() };
        text.into_iter().map(Cow::from).collect()
    }

    fn qualifier<'a>(_: Asked<'a>) -> Qualifier<'a, Self> {
        Ok(None)
    }

    fn made_late(&self, first: &FirstLate) -> Option<Timestamp> {
        (self.id >= first.label).then_some(self.created_at)
    }

    fn key(&self, _: &World, sort: &str) -> Key {
        (if sort == "updated" { self.updated_at } else { self.created_at }.as_second(), self.id.0)
    }
}
