//! Checking and planting the seed's forks.

use super::check::Checker;
use crate::{Error, RepoId, RepoSeed, Result, World};

impl Checker<'_> {
    /// Checks a `fork_of`, and gives the fork's seed with the default branch that it inherits.
    pub(super) fn fork(&mut self, name: &str, parent: &str, fork: &RepoSeed) -> Option<RepoSeed> {
        let seed = self.seed;
        let earlier = |name: &str, wanted: &str| {
            seed.repos
                .iter()
                .take_while(|(it, _)| *it != name)
                .find(|(it, _)| it.eq_ignore_ascii_case(wanted))
        };
        let lineage: Vec<_> = std::iter::successors(earlier(name, parent), |(name, repo)| {
            earlier(name, repo.fork_of.as_ref()?)
        })
        .collect();
        let Some((_, root)) = lineage.last() else {
            let title = format!("`{parent}` is not an earlier repository");
            self.at("fork_of", |this| this.report(title, "list it under `repos`, above its forks"));
            return None;
        };
        for (key, given) in [
            ("from", fork.from.is_some()),
            ("default_branch", fork.default_branch.is_some()),
            ("private", fork.private),
        ] {
            if given {
                self.at(key, |this| {
                    this.report(
                        format!("a fork cannot have `{key}`"),
                        "it takes that from its parent",
                    )
                });
            }
        }
        Some(RepoSeed { default_branch: root.default_branch.clone(), ..fork.clone() })
    }
}

impl World {
    /// Makes an empty repository a fork of `parent`'s default branch.
    pub(super) fn plant_fork(&mut self, fork: RepoId, parent: &str, seed: &RepoSeed) -> Result<()> {
        let (owner, name) = parent.split_once('/').ok_or(Error::NotFound)?;
        let parent = self.repo_id(owner, name)?;
        let mut settings = self[parent].settings.for_fork();
        settings.description = seed.description.clone().or(settings.description);
        settings.has_issues = !seed.issues.is_empty();
        self[fork].git.set_default_branch(&settings.default_branch)?;
        self.db.repos[fork].settings = settings;
        self.fill_fork(fork, parent, true)
    }
}
