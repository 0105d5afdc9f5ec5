//! What GitHub works out from a repository's contents.

use std::cell::RefCell;
use std::sync::Arc;

use jiff::Timestamp;

use crate::{AccountId, Actor, Identity, Language, License, Repo, RepoId, Result, Sha, World};

/// Facts about the default branch that every view of a repository shows.
#[derive(Debug, Default)]
pub struct Insight {
    /// The size of its git objects.
    pub kilobytes: u64,
    /// The bytes of each language, the largest first.
    pub languages: Vec<(Language, usize)>,
    /// The licence in its licence file, if it has one.
    pub license: Option<&'static License>,
}

impl Insight {
    /// The language with the most bytes.
    pub fn language(&self) -> Option<Language> {
        self.languages.first().map(|(language, _)| *language)
    }
}

/// An insight, with the head and the time of the last push that it holds for.
pub(crate) type InsightMemo = RefCell<Option<((Sha, Timestamp), Arc<Insight>)>>;

/// The author of some of the default branch's commits.
#[derive(Debug, Clone)]
pub struct Contributor {
    /// Their account, if their address is known.
    pub account: Option<AccountId>,
    /// How their latest commit names them.
    pub identity: Identity,
    /// How many commits they wrote.
    pub commits: usize,
}

impl Repo {
    /// Its size, languages and licence. What cannot be read counts as absent, so that it can still be shown.
    pub fn insight(&self) -> Arc<Insight> {
        let Some(head) = self.head() else { return Arc::default() };
        let (mut memo, key) = (self.insight.borrow_mut(), (head, self.pushed_at));
        memo.take_if(|(known, _)| *known != key);
        let work_out = || Insight {
            kilobytes: self.git.disk_usage() / 1024,
            languages: self.git.languages(head).unwrap_or_default(),
            license: self.git.license(head).ok().flatten().map(|(_, license)| license),
        };
        Arc::clone(&memo.get_or_insert_with(|| (key, Arc::new(work_out()))).1)
    }
}

impl World {
    /// The authors of the default branch's commits, the busiest first.
    pub fn contributors(&self, actor: &Actor, repo: RepoId) -> Result<Vec<Contributor>> {
        let repo = self.repo_by_id(actor, repo)?;
        let Some(head) = repo.head() else { return Ok(Vec::new()) };
        let mut found = indexmap::IndexMap::new();
        for sha in repo.git.commits_between(None, head)?.into_iter().rev() {
            let identity = repo.git.commit(sha)?.author;
            let account = self.account_by_email(&identity.email).map(|account| account.id);
            let who = account.ok_or_else(|| identity.email.to_lowercase());
            found.entry(who).or_insert(Contributor { account, identity, commits: 0 }).commits += 1;
        }
        let mut found: Vec<_> = found.into_values().collect();
        found.sort_by_key(|contributor| std::cmp::Reverse(contributor.commits));
        Ok(found)
    }
}
