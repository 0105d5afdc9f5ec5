//! Searching discussions.

use std::borrow::Cow;

use jiff::Timestamp;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use super::lag::FirstLate;
use crate::{AccountId, Actor, Discussion, Permission, RepoId, Result, World, references};

impl World {
    /// The discussions that match.
    pub fn search_discussions(&self, actor: &Actor, search: Search) -> Result<Vec<&Discussion>> {
        let shown = self.db.discussions.iter().filter(|it| self[it.repo].settings.has_discussions);
        Searcher::new(self, actor, search)?.run::<Discussion, _>(shown)
    }
}

impl Searchable for Discussion {
    const PLACES: &'static [&'static str] = &["title", "body", "comments"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.repo, Permission::Discussions))
    }

    fn texts<'a>(&'a self, world: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        match place {
            "title" => vec![Cow::from(&self.title)],
            "body" => vec![Cow::from(&self.body)],
            "comments" => world.discussion_comments(self).map(|it| Cow::from(&it.body)).collect(),
            _ => Vec::new(),
        }
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let world = asked.world;
        match (asked.name, asked.value) {
            ("is" | "state", "open") => test(|it: &Self| it.closed_at.is_none()),
            ("is" | "state", "closed") => test(|it: &Self| it.closed_at.is_some()),
            ("is", "answered") => test(|it: &Self| it.answer.is_some()),
            ("is", "unanswered") => {
                test(|it: &Self| it.category.is_answerable && it.answer.is_none())
            }
            ("is", "locked") => test(|it: &Self| it.lock.is_some()),
            ("is", "unlocked") => test(|it: &Self| it.lock.is_none()),
            ("is" | "state", _) => Err(asked.invalid()),
            ("category", _) => {
                test(move |it: &Self| asked.is(it.category.name) || asked.is(it.category.slug))
            }
            ("label", _) => test(move |it| {
                world.discussion_labels(it).iter().any(|label| asked.is(&label.name))
            }),
            ("no", "label") => test(move |it| world.discussion_labels(it).is_empty()),
            ("author", _) => asked.person(|it: &Self, who| it.author == who),
            ("answered-by", _) => asked.person(move |it: &Self, who| {
                it.answer.is_some_and(|answer| world[answer.comment].author == who)
            }),
            ("commenter", _) => asked.person(move |it, who| commented(world, it, who)),
            ("involves", _) => asked.person(move |it: &Self, who| {
                let mut texts = Self::PLACES.iter().flat_map(|place| it.texts(world, place));
                it.author == who
                    || commented(world, it, who)
                    || texts.any(|text| references::mentions(&text, &world[who].login))
            }),
            ("comments", _) => asked.count(move |it| world.discussion_comments(it).count()),
            ("created", _) => asked.date(|it: &Self| Some(it.created_at)),
            ("updated", _) => asked.date(|it: &Self| Some(it.updated_at)),
            _ => Ok(None),
        }
    }

    fn made_late(&self, first: &FirstLate) -> Option<Timestamp> {
        (self.id >= first.discussion).then_some(self.created_at)
    }

    fn key(&self, world: &World, sort: &str) -> Key {
        match sort {
            "comments" => (world.discussion_comments(self).count() as i64, self.id.0),
            "updated" => (self.updated_at.as_second(), self.last_event.0),
            _ => (self.created_at.as_second(), self.id.0),
        }
    }
}

fn commented(world: &World, discussion: &Discussion, who: AccountId) -> bool {
    world.discussion_comments(discussion).any(|comment| comment.author == who)
}
