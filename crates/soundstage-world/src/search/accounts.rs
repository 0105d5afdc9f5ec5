//! Searching users and organisations.

use std::borrow::Cow;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use crate::{Account, AccountKind, Actor, Permission, RepoId, Result, World};

impl World {
    /// The users and organisations that match.
    pub fn search_accounts(&self, actor: &Actor, search: Search) -> Result<Vec<&Account>> {
        let accounts = self.accounts().filter(|account| account.kind != AccountKind::Bot);
        Searcher::new(self, actor, search)?.run::<Account, _>(accounts)
    }
}

impl Searchable for Account {
    const PLACES: &'static [&'static str] = &["login", "name", "email"];
    const NAMES: &'static [&'static str] = &["login"];
    const IN_REPOSITORY: bool = false;

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        None
    }

    fn texts<'a>(&'a self, _: &'a World, place: &str) -> Vec<Cow<'a, str>> {
        match place {
            "login" => vec![Cow::from(&self.login)],
            "name" | "fullname" => self.profile.name.iter().map(Cow::from).collect(),
            "email" => self.profile.email.iter().map(Cow::from).collect(),
            _ => Vec::new(),
        }
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        match (asked.name, asked.value.to_lowercase().as_str()) {
            ("type", "user") => test(|it: &Self| it.kind == AccountKind::User),
            ("type", "org") => test(|it: &Self| it.kind == AccountKind::Organization),
            ("type", _) => Err(asked.invalid()),
            ("user" | "org", _) => asked.person(|it: &Self, who| it.id == who),
            ("created", _) => asked.date(|it: &Self| Some(it.created_at)),
            ("repos", _) => asked.count(move |it| public_repos(asked.world, it)),
            ("followers", _) => asked.count(move |it: &Self| asked.world.followers(it.id).count()),
            ("fullname", _) => asked.words(|it: &Self| it.profile.name.as_deref()),
            ("location", _) => asked.words(|it: &Self| it.profile.location.as_deref()),
            ("language", _) => test(move |it: &Self| {
                let mut repos = asked.world.repos(&Actor::ANONYMOUS);
                repos.any(|repo| repo.owner == it.id && super::repos::is_written_in(repo, asked))
            }),
            ("is", _) => Err(asked.lacking()),
            _ => Ok(None),
        }
    }

    fn key(&self, world: &World, sort: &str) -> Key {
        let value = match sort {
            "repositories" => public_repos(world, self) as i64,
            "followers" => world.followers(self.id).count() as i64,
            "joined" => self.created_at.as_second(),
            // Of the logins that hold a word, the shortest is the nearest to it.
            _ => -(self.login.len() as i64),
        };
        (value, self.id.0)
    }
}

fn public_repos(world: &World, account: &Account) -> usize {
    world.repos(&Actor::ANONYMOUS).filter(|repo| repo.owner == account.id).count()
}
