//! Renaming repositories, and transferring them to other owners.

use crate::{
    AccountId, AccountKind, Actor, Error, EventKind, FieldCode, Need, RepoEvent, RepoId,
    RepoSettings, Result, Role, TeamId, World,
};

/// Where a repository is to go.
#[derive(Debug, Clone)]
pub struct RepoTransfer {
    /// The actor, or an organisation in which they can create repositories.
    pub owner: AccountId,
    /// Its name there; by default the present one.
    pub name: Option<String>,
    /// Teams of the new owner that get access.
    pub teams: Vec<TeamId>,
}

impl World {
    /// Changes a repository's name and settings: both, or neither if one is refused.
    pub fn edit_repo(
        &mut self,
        actor: &Actor,
        id: RepoId,
        name: Option<&str>,
        settings: RepoSettings,
    ) -> Result<()> {
        let current = &self.find(id)?.name;
        let Some(name) = name.filter(|name| name != current) else {
            return self.update_repo(actor, id, settings);
        };
        let owner = self.authorize(actor, id, Need::ADMIN)?.require_unarchived()?.owner;
        let name = self.free_repo_name(owner, name, Some(id))?;
        self.update_repo(actor, id, settings)?;
        self.move_repo(actor, id, owner, name)
    }

    /// Gives a repository to another owner. A user who owned it stays as a collaborator.
    pub fn transfer_repo(&mut self, actor: &Actor, id: RepoId, to: RepoTransfer) -> Result<()> {
        let repo = self.authorize(actor, id, Need::ADMIN)?;
        let (from, login) = (repo.owner, &self.find(to.owner)?.login);
        let refuse = |message: String| Error::custom("Repository", None, message);
        if to.owner == from {
            return Err(refuse("Repositories cannot be transferred to the original owner".into()));
        }
        let private = self[id].settings.private;
        let mover = self.authorize_new_repo(actor, to.owner, private).map_err(|_| {
            refuse(format!("You don't have the permission to create repositories on {login}"))
        })?;
        if repo.settings.private && repo.parent.is_some() {
            return Err(refuse("A private fork cannot be transferred".into()));
        }
        if self.network(id).any(|other| other.owner == to.owner) {
            return Err(refuse(format!("{login} already has a repository in the same network")));
        }
        let name = self.free_repo_name(to.owner, to.name.as_ref().unwrap_or(&repo.name), None)?;
        self.check_teams(actor, to.owner, &to.teams)?;

        self.move_repo(actor, id, to.owner, name)?;
        let was_personal = self[from].kind == AccountKind::User;
        let loses_control = self.granted_role(mover, &self[id]) < Some(Role::Admin);
        let collaborators = &mut self.db.repos[id].collaborators;
        collaborators.remove(&to.owner);
        collaborators.extend(was_personal.then_some((from, Role::Write)));
        collaborators.extend(loses_control.then_some((mover, Role::Admin)));
        self.admit_teams(actor, id, &to.teams)
    }

    fn move_repo(
        &mut self,
        actor: &Actor,
        id: RepoId,
        owner: AccountId,
        name: String,
    ) -> Result<()> {
        let now = self.now();
        let repo = &mut self.db.repos[id];
        let old_owner = std::mem::replace(&mut repo.owner, owner);
        let old_name = std::mem::replace(&mut repo.name, name);
        repo.updated_at = now;
        let old_key = (old_owner, old_name.to_ascii_lowercase());
        self.repo_names.remove(&old_key);
        self.former_repo_names.insert(old_key, id);
        self.claim_name(id);
        if old_owner != owner {
            self.emit(actor, id, EventKind::Repo(RepoEvent::Transferred(old_owner)))?;
        }
        if old_name != self[id].name {
            self.emit(actor, id, EventKind::Repo(RepoEvent::Renamed(old_name)))?;
        }
        Ok(())
    }

    /// Checks that the teams are `owner`'s, and that the actor sees them.
    pub(crate) fn check_teams(
        &self,
        actor: &Actor,
        owner: AccountId,
        teams: &[TeamId],
    ) -> Result<()> {
        let belongs = |team: &TeamId| self.team_by_id(actor, *team).is_ok_and(|it| it.org == owner);
        if teams.iter().all(belongs) {
            Ok(())
        } else {
            Err(Error::field("Repository", "team_id", FieldCode::Invalid))
        }
    }

    /// Gives checked teams their default role in a repository that has just come to their organisation.
    pub(crate) fn admit_teams(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        teams: &[TeamId],
    ) -> Result<()> {
        teams.iter().try_for_each(|&team| {
            self.set_team_role(actor, team, repo, Some(self[team].settings.default_role))
        })
    }
}
