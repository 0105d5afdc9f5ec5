//! The people who have a role in a repository.

use std::collections::BTreeSet;

use crate::{
    Account, AccountId, AccountKind, Actor, Error, EventKind, Need, Permission, Repo, RepoId,
    Result, Role, World,
};

impl Need {
    /// GitHub shows a repository's collaborators only to those who can push to it.
    pub fn list_collaborators() -> Self {
        Self { role: Role::Write, ..Self::read(Permission::Metadata) }
    }
}

impl World {
    /// Whether someone has their role in their own right, and not through an organisation.
    pub fn is_direct_collaborator(&self, repo: &Repo, id: AccountId) -> bool {
        repo.owner == id || repo.collaborators.contains_key(&id)
    }

    /// Whether a collaborator is neither the owner nor one of its members.
    pub fn is_outside_collaborator(&self, repo: &Repo, id: AccountId) -> bool {
        repo.owner != id && !self[repo.owner].members.contains_key(&id)
    }

    /// Everyone with a granted role: the owner or the organisation's members, and the collaborators.
    pub fn collaborators(&self, repo: &Repo) -> Vec<(&Account, Role)> {
        let owner = &self[repo.owner];
        let person = (owner.kind == AccountKind::User).then_some(&owner.id);
        let accounts: BTreeSet<_> =
            owner.members.keys().chain(repo.collaborators.keys()).chain(person).collect();
        accounts
            .into_iter()
            .filter_map(|id| Some((&self[*id], self.granted_role(*id, repo)?)))
            .collect()
    }

    /// Whether an account can be assigned issues in a repository.
    pub fn is_assignable(&self, repo: &Repo, account: AccountId) -> bool {
        match self.app_of(account) {
            Some(app) => app.assignable && self.find(app.installation).is_ok(),
            None => {
                self[account].kind == AccountKind::User
                    && self.granted_role(account, repo).is_some()
            }
        }
    }

    /// The users and bots who can be assigned issues in a repository.
    pub fn assignable_accounts(&self, repo: &Repo) -> Vec<&Account> {
        let people = self.collaborators(repo).into_iter().map(|(account, _)| account);
        let bots = self.apps().map(|app| &self[app.bot]);
        people.chain(bots).filter(|account| self.is_assignable(repo, account.id)).collect()
    }

    /// Gives a user a role at once, with no invitation, or with none takes it away. Returns their role before.
    pub fn set_collaborator(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        account: AccountId,
        role: Option<Role>,
    ) -> Result<Option<Role>> {
        let leaving = role.is_none() && actor.account == Some(account);
        let need = if leaving { Need { role: Role::Read, ..Need::ADMIN } } else { Need::ADMIN };
        self.check_collaborator(self.authorize(actor, repo, need)?, account)?;
        self.seat_collaborator(actor, repo, account, role)
    }

    pub(crate) fn check_collaborator(&self, repo: &Repo, account: AccountId) -> Result<()> {
        let complaint = if repo.owner == account {
            "Repository owner cannot be a collaborator"
        } else if self.find(account)?.kind != AccountKind::User {
            "Only users can be collaborators"
        } else {
            return Ok(());
        };
        Err(Error::custom("Repository", None, complaint))
    }

    pub(crate) fn seat_collaborator(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        account: AccountId,
        role: Option<Role>,
    ) -> Result<Option<Role>> {
        self.withdraw_invitations(repo, account);
        let collaborators = &mut self.db.repos[repo].collaborators;
        let from = match role {
            Some(role) => collaborators.insert(account, role),
            None => collaborators.remove(&account),
        };
        if from != role {
            self.emit(actor, repo, EventKind::CollaboratorChanged { account, from, to: role })?;
        }
        Ok(from)
    }
}
