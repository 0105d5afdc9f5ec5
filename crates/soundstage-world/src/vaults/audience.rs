//! The repositories that may use an organisation's or a user's secret or variable.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{
    Actor, Consumer, Error, Level, ListChange, RepoId, Result, Vault, VaultEntry, VaultHolder,
    VaultKind, World,
};

/// The repositories that may use an entry.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Audience {
    /// The rule.
    pub reach: Reach,
    /// The repositories under [`Reach::Selected`]. [`World::selected_repos`] leaves out those that are gone.
    pub selected: BTreeSet<RepoId>,
}

/// What GitHub calls an entry's visibility.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// Every repository.
    #[default]
    All,
    /// The private ones.
    Private,
    /// Those that are listed.
    Selected,
}

/// A change to an [`Audience`]. What is left out stays as it is.
#[derive(Debug, Clone, Default)]
pub struct AudienceChange {
    /// The rule.
    pub reach: Option<Reach>,
    /// The selected repositories.
    pub selected: Option<Vec<RepoId>>,
}

impl World {
    /// The entries of its organisation that a repository may use. `own` is the repository's own vault.
    pub fn shared_entries(&self, actor: &Actor, own: Vault) -> Result<Vec<&VaultEntry>> {
        self.authorize_vault(actor, own, Level::Read)?;
        let VaultHolder::Repo(repo) = own.holder else { return Err(Error::NotFound) };
        Ok(self.shared_with(repo, own.consumer, own.kind).collect())
    }

    /// The repositories selected for an entry.
    pub fn selected_repos(&self, actor: &Actor, vault: Vault, name: &str) -> Result<Vec<RepoId>> {
        let selected = selection(self.vault_entry(actor, vault, name)?, vault)?.iter().copied();
        Ok(selected.filter(|repo| self.is_selectable(actor, vault, *repo)).collect())
    }

    /// Changes the repositories selected for an entry.
    pub fn select_repos(
        &mut self,
        actor: &Actor,
        vault: Vault,
        name: &str,
        how: ListChange,
        repos: &[RepoId],
    ) -> Result<()> {
        self.authorize_vault(actor, vault, Level::Write)?;
        let mut entry = self.entry_in(vault, name).ok_or(Error::NotFound)?.clone();
        selection(&entry, vault)?;
        if !repos.iter().all(|repo| self.is_selectable(actor, vault, *repo)) {
            return Err(Error::NotFound);
        }
        let selected = &mut entry.audience.selected;
        match how {
            ListChange::Add => selected.extend(repos),
            ListChange::Remove => selected.retain(|repo| !repos.contains(repo)),
            ListChange::Replace => *selected = repos.iter().copied().collect(),
        }
        self.vaults.entry(vault).or_default().entries.insert(entry.name.clone(), entry);
        Ok(())
    }

    pub(super) fn shared_with(
        &self,
        repo: RepoId,
        consumer: Consumer,
        kind: VaultKind,
    ) -> impl Iterator<Item = &VaultEntry> {
        let repo = &self[repo];
        let vault = Vault { holder: VaultHolder::Org(repo.owner), consumer, kind };
        self.entries_in(vault).filter(|entry| match entry.audience.reach {
            Reach::All => true,
            Reach::Private => repo.settings.private,
            Reach::Selected => entry.audience.selected.contains(&repo.id),
        })
    }

    /// The audience that the entry `name` has after a change; none in a vault that is not shared.
    pub(super) fn changed_audience(
        &self,
        actor: &Actor,
        vault: Vault,
        name: &str,
        change: AudienceChange,
    ) -> Result<Option<Audience>> {
        let before = self.entry_in(vault, name).map(|it| it.audience.clone()).unwrap_or_default();
        let reach = match vault.holder {
            VaultHolder::Repo(_) | VaultHolder::Environment(_) => return Ok(None),
            VaultHolder::Org(_) => change.reach.unwrap_or(before.reach),
            VaultHolder::User(_) => Reach::Selected,
        };
        let mut given = change.selected.iter().flatten().peekable();
        if reach != Reach::Selected && given.peek().is_some() {
            return Err(Error::unprocessable(
                "selected_repository_ids can only be given when visibility is 'selected'.",
            ));
        }
        if let Some(repo) = given.find(|repo| !self.is_selectable(actor, vault, **repo)) {
            return Err(Error::Unprocessable(format!("The repository {repo} cannot be selected.")));
        }
        let selected = match change.selected {
            Some(repos) => repos.into_iter().collect(),
            None if reach == Reach::Selected => before.selected,
            None => BTreeSet::new(),
        };
        Ok(Some(Audience { reach, selected }))
    }

    fn is_selectable(&self, actor: &Actor, vault: Vault, repo: RepoId) -> bool {
        self.repo_by_id(actor, repo).is_ok_and(|repo| match vault.holder {
            VaultHolder::Org(org) => repo.owner == org,
            _ => true,
        })
    }
}

fn selection(entry: &VaultEntry, vault: Vault) -> Result<&BTreeSet<RepoId>> {
    if entry.audience.reach == Reach::Selected {
        return Ok(&entry.audience.selected);
    }
    let kind = vault.kind.name();
    Err(Error::Conflict(format!("Only {kind} whose visibility is 'selected' list repositories.")))
}
