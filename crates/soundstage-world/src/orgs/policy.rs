//! What an organisation lets its members do, and who may do what to the organisation itself.

use crate::{
    AccountId, AccountKind, Actor, Error, Level, OrgRole, Permission, Profile, Result, Role, World,
};

/// What an organisation lets its members do. The default is GitHub's.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OrgPolicy {
    /// The role that every member has in every repository.
    pub base_role: Option<Role>,
    /// Whether members may create public repositories.
    pub public_repos: bool,
    /// Whether members may create private repositories.
    pub private_repos: bool,
    /// Where bills go. Only owners see it.
    pub billing_email: Option<String>,
}

impl Default for OrgPolicy {
    fn default() -> Self {
        Self {
            base_role: Some(Role::Read),
            public_repos: true,
            private_repos: true,
            billing_email: None,
        }
    }
}

impl World {
    /// The actor's standing in an organisation.
    pub fn org_role(&self, actor: &Actor, org: AccountId) -> Option<OrgRole> {
        self[org].members.get(&actor.account?).copied()
    }

    /// Checks that the actor has at least the standing `least` in an organisation, and their token the permission.
    pub fn authorize_org(
        &self,
        actor: &Actor,
        org: AccountId,
        least: OrgRole,
        (permission, level): (Permission, Level),
    ) -> Result<()> {
        if self.find(org)?.kind != AccountKind::Organization {
            return Err(Error::NotFound);
        }
        if self.seeding {
            return Ok(());
        }
        let account = actor.signed_in()?;
        self.authorize_token(actor, permission, level)?;
        // An App is installed everywhere, so its token's permissions alone limit it.
        if self[account].kind == AccountKind::Bot || self.org_role(actor, org) >= Some(least) {
            return Ok(());
        }
        let standing = if least == OrgRole::Owner { "an admin" } else { "a member" };
        Err(Error::Forbidden(format!("You must be {standing} of the organization to do that.")))
    }

    /// Whether an account may create a repository in an organisation.
    pub fn may_create_repo(&self, account: AccountId, org: AccountId, private: bool) -> bool {
        let policy = &self[org].policy;
        match self[org].members.get(&account) {
            Some(OrgRole::Owner) => true,
            Some(OrgRole::Member) if private => policy.private_repos,
            Some(OrgRole::Member) => policy.public_repos,
            None => false,
        }
    }

    /// Replaces an organisation's profile and policy. Start from clones of its present ones.
    pub fn update_organization(
        &mut self,
        actor: &Actor,
        org: AccountId,
        profile: Profile,
        policy: OrgPolicy,
    ) -> Result<()> {
        let permission = (Permission::OrganizationAdministration, Level::Write);
        self.authorize_org(actor, org, OrgRole::Owner, permission)?;
        profile.check("Organization")?;
        if let Some(address) = &policy.billing_email {
            crate::profiles::check_email("Organization", "billing_email", address)?;
        }
        if matches!(policy.base_role, Some(Role::Triage | Role::Maintain)) {
            let field = "default_repository_permission";
            return Err(Error::field("Organization", field, crate::FieldCode::Invalid));
        }
        let now = self.now();
        let org = &mut self.db.accounts[org];
        (org.profile, org.policy, org.updated_at) = (profile, policy, now);
        Ok(())
    }
}
