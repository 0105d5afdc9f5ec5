//! Checking and planting the seed's forks.

use super::check::Checker;
use crate::{Error, RepoId, RepoSeed, Result, Seed, World};

impl Seed {
    /// The fork of `parent` that a head `OWNER:BRANCH` is in, by name.
    pub(super) fn fork_with(&self, parent: &str, head: &str) -> Option<(&String, &RepoSeed)> {
        let (owner, _) = head.split_once(':')?;
        self.repos.iter().find(|(name, repo)| {
            name.split_once('/').is_some_and(|(login, _)| login.eq_ignore_ascii_case(owner))
                && repo.fork_of.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(parent))
        })
    }
}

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

    /// Checks a pull request's head `OWNER:BRANCH`, seen from the repository `name`.
    pub(super) fn fork_head(&mut self, name: &str, repo: &RepoSeed, head: &str) {
        let (owner, branch) = head.split_once(':').unwrap_or_default();
        let is_own =
            name.to_ascii_lowercase().starts_with(&format!("{}/", owner.to_ascii_lowercase()));
        let Some((_, fork)) = self.seed.fork_with(name, head).filter(|_| !is_own) else {
            let hint = format!("give another owner a repository with `fork_of: {name}`");
            return self.report(format!("`{owner}` has no fork to open it from"), hint);
        };
        let on_default = Some(&fork.files).filter(|_| branch == repo.default_branch());
        if on_default
            .or(fork.branches.get(branch).map(|it| &it.files))
            .is_none_or(|files| files.is_empty())
        {
            self.report(
                format!("there are no commits on `{head}`"),
                "the fork must have that branch, with `files` of its own",
            );
        }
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
