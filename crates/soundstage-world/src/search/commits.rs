//! Searching the commits of default branches.

use std::borrow::Cow;

use super::engine::{Asked, Key, Qualifier, Search, Searchable, Searcher, test};
use crate::{Actor, Commit, Identity, Permission, RepoId, Result, Sha, World};

/// A commit that a search found.
#[derive(Debug, Clone)]
pub struct FoundCommit {
    /// The repository whose default branch holds it.
    pub repo: RepoId,
    /// The commit.
    pub commit: Commit,
    /// Its place in the branch's history, which orders the commits of one second.
    place: u64,
}

impl World {
    /// The commits on default branches that match.
    pub fn search_commits(&self, actor: &Actor, search: Search) -> Result<Vec<FoundCommit>> {
        let searcher = Searcher::new(self, actor, search)?;
        let mut commits = Vec::new();
        for repo in
            self.repos(actor).filter(|repo| searcher.reaches(repo.id) && searcher.admits(repo))
        {
            let Some(head) = self.indexed_head(repo) else { continue };
            for (place, sha) in (0..).zip(repo.git.commits_between(None, head)?) {
                commits.push(FoundCommit { repo: repo.id, commit: repo.git.commit(sha)?, place });
            }
        }
        searcher.run::<FoundCommit, _>(commits)
    }
}

impl Searchable for FoundCommit {
    const PLACES: &'static [&'static str] = &["message"];

    fn home(&self, _: &World) -> Option<(RepoId, Permission)> {
        Some((self.repo, Permission::Contents))
    }

    fn texts<'a>(&'a self, _: &'a World, _: &str) -> Vec<Cow<'a, str>> {
        vec![Cow::from(&self.commit.message)]
    }

    fn qualifier<'a>(asked: Asked<'a>) -> Qualifier<'a, Self> {
        let starts = move |sha: &Sha| sha.to_string().starts_with(&asked.value.to_lowercase());
        match asked.name.split_once('-').unwrap_or((asked.name, "")) {
            ("author", part) => identity(asked, part, |it| &it.commit.author),
            ("committer", part) => identity(asked, part, |it| &it.commit.committer),
            ("hash", "") => test(move |it: &Self| starts(&it.commit.sha)),
            ("parent", "") => test(move |it: &Self| it.commit.parents.iter().any(starts)),
            ("tree", "") => test(move |it: &Self| starts(&it.commit.tree)),
            ("merge", "") => asked.flag(|it: &Self| it.commit.parents.len() > 1),
            _ => Ok(None),
        }
    }

    fn key(&self, _: &World, sort: &str) -> Key {
        let who = if sort == "author-date" { &self.commit.author } else { &self.commit.committer };
        (who.date.as_second(), self.place)
    }
}

fn identity<'a>(
    asked: Asked<'a>,
    part: &str,
    of: fn(&FoundCommit) -> &Identity,
) -> Qualifier<'a, FoundCommit> {
    match part {
        "" => asked.person(move |it, who| {
            asked.world.account_by_email(&of(it).email).is_some_and(|account| account.id == who)
        }),
        "date" => asked.date(move |it| Some(of(it).date)),
        "email" => test(move |it| asked.is(&of(it).email)),
        "name" => asked.words(move |it| Some(&of(it).name)),
        _ => Ok(None),
    }
}
