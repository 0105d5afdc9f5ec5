//! The seed's organisations, teams, secrets and variables: their keys, checks and planting.

use std::collections::HashSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::check::Checker;
use crate::environments::check_environment_name;
use crate::orgs::team_slug;
use crate::{
    AccountId, Actor, Consumer, EnvironmentId, Error, OrgRole, RepoId, RepoSeed, Result, Role,
    Seed, TeamPrivacy, TeamRole, TeamSettings, Vault, VaultHolder, VaultKind, World,
};

type Values = IndexMap<String, String>;

/// An organisation. The first user is always one of its owners.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OrgSeed {
    /// The logins of its other owners.
    pub owners: Vec<String>,
    /// The logins of its members, who read all its repositories. Those in a team need not be listed.
    pub members: Vec<String>,
    /// Teams by name.
    pub teams: IndexMap<String, TeamSeed>,
    /// Actions secrets by name, for all its repositories.
    pub secrets: Values,
    /// Actions variables by name, for all its repositories.
    pub variables: Values,
}

/// A team, which every member of its organisation can see.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamSeed {
    /// The logins of its members.
    pub members: Vec<String>,
    /// The logins of the members who manage it.
    pub maintainers: Vec<String>,
    /// The name of a team listed before it, whose roles it inherits.
    pub parent: Option<String>,
    /// Its roles, by the repository's name without the owner.
    pub repos: IndexMap<String, Role>,
}

/// An environment, without protection rules.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EnvironmentSeed {
    /// Secrets by name.
    pub secrets: Values,
    /// Variables by name.
    pub variables: Values,
}

impl OrgSeed {
    fn people(&self) -> impl Iterator<Item = &str> {
        let in_teams = self.teams.values().flat_map(|it| it.members.iter().chain(&it.maintainers));
        self.owners.iter().chain(&self.members).chain(in_teams).map(String::as_str)
    }
}

impl Seed {
    /// Those whom `orgs` puts in an organisation.
    pub(super) fn members_of(&self, login: &str) -> impl Iterator<Item = &str> {
        let org = self.orgs.iter().find(|(name, _)| name.eq_ignore_ascii_case(login));
        org.into_iter().flat_map(|(_, org)| org.people())
    }
}

impl Checker<'_> {
    pub(super) fn orgs(&mut self) {
        let seed = self.seed;
        let mut taken: HashSet<_> = seed.users().iter().map(|it| it.to_lowercase()).collect();
        self.each("orgs", &seed.orgs, |this, login, org| {
            this.login(login);
            if !taken.insert(login.to_lowercase()) {
                let hint = "users and organisations share their logins, which ignore case";
                this.report(format!("the login `{login}` is taken"), hint);
            }
            this.users("owners", &org.owners);
            this.users("members", &org.members);
            let mut slugs = HashSet::new();
            this.each("teams", &org.teams, |this, name, team| {
                this.team(login, team, &slugs);
                let slug = team_slug(name);
                if slug.is_empty() || name.chars().count() > 255 || !slugs.insert(slug) {
                    let hint =
                        "use up to 255 characters, with letters or digits unlike another team's";
                    this.report(format!("`{name}` cannot be this team's name"), hint);
                }
            });
            this.values(VaultHolder::Org(AccountId(0)), &org.secrets, &org.variables);
        });
    }

    pub(super) fn repo_values(&mut self, repo: &RepoSeed) {
        self.values(VaultHolder::Repo(RepoId(0)), &repo.secrets, &repo.variables);
        self.each("environments", &repo.environments, |this, name, it| {
            if check_environment_name(name).is_err() {
                let title = format!("`{}` cannot be an environment's name", name.escape_debug());
                this.report(title, "use from 1 to 255 printable characters");
            }
            this.values(VaultHolder::Environment(EnvironmentId(0)), &it.secrets, &it.variables);
        });
    }

    fn users(&mut self, key: &str, logins: &[String]) {
        self.each(key, logins.iter().enumerate(), |this, _, login| {
            this.user(login);
        });
    }

    fn team(&mut self, org: &str, team: &TeamSeed, earlier: &HashSet<String>) {
        self.users("members", &team.members);
        self.users("maintainers", &team.maintainers);
        if let Some(parent) = team.parent.as_ref().filter(|it| !earlier.contains(&team_slug(it))) {
            let title = format!("there is no team `{parent}` before this one");
            self.at("parent", |this| this.report(title, "list a parent before its children"));
        }
        self.each("repos", &team.repos, |this, name, _| {
            let full_name = format!("{org}/{name}");
            if !this.seed.repos.keys().any(|known| known.eq_ignore_ascii_case(&full_name)) {
                let hint = "add it to `repos`, and name it here without its owner";
                this.report(format!("there is no repository `{full_name}`"), hint);
            }
        });
    }

    /// Only the kind of `holder` counts, since nothing has an id yet.
    fn values(&mut self, holder: VaultHolder, secrets: &Values, variables: &Values) {
        for (vault, values) in vaults(holder, secrets, variables) {
            let (key, mut names) = (vault.kind.name(), HashSet::new());
            self.each(key, values, |this, name, value| {
                match vault.kind.check(name, value.as_bytes()).map(|name| names.insert(name)) {
                    Ok(true) => {}
                    Ok(false) => {
                        this.report(format!("`{name}` is listed twice"), "names ignore case")
                    }
                    Err(error) => {
                        this.report(format!("GitHub refuses `{name}`"), error.to_string())
                    }
                }
            });
            if values.len() > vault.capacity() {
                let title = format!("GitHub allows {} {key} here", vault.capacity());
                self.at(key, |this| this.report(title, ""));
            }
        }
    }
}

impl World {
    /// Plants the organisations and their teams, before any repository.
    pub(super) fn plant_orgs(&mut self, seed: &Seed) -> Result<()> {
        let founder = self.account(seed.default_user())?.id;
        let actor = Actor::of(founder);
        for (login, it) in &seed.orgs {
            let org = self.create_organization(login, founder)?;
            for login in it.people() {
                let user = self.account(login)?.id;
                let owns =
                    user == founder || it.owners.iter().any(|it| it.eq_ignore_ascii_case(login));
                let role = if owns { OrgRole::Owner } else { OrgRole::Member };
                self.set_member(&actor, org, user, role)?;
            }
            for (name, team) in &it.teams {
                self.plant_team(&actor, org, name, team)?;
            }
            self.plant_values(VaultHolder::Org(org), &it.secrets, &it.variables)?;
        }
        Ok(())
    }

    /// Gives a repository its teams, secrets, variables and environments.
    pub(super) fn furnish_repo(
        &mut self,
        actor: &Actor,
        repo: RepoId,
        seed: &RepoSeed,
    ) -> Result<()> {
        let (org, mut grants) = (self[repo].owner, Vec::new());
        let orgs = self.seed.orgs.iter().filter(|(login, _)| **login == self[org].login);
        for (name, team) in orgs.flat_map(|(_, org)| &org.teams) {
            let id = self.team_by_slug(org, &team_slug(name)).ok_or(Error::NotFound)?.id;
            let roles =
                team.repos.iter().filter(|(it, _)| it.eq_ignore_ascii_case(&self[repo].name));
            grants.extend(roles.map(|(_, role)| (id, *role)));
        }
        for (team, role) in grants {
            self.set_team_role(actor, team, repo, Some(role))?;
        }
        for (name, it) in &seed.environments {
            let holder = VaultHolder::Environment(self.ensure_environment(repo, name)?);
            self.plant_values(holder, &it.secrets, &it.variables)?;
        }
        self.plant_values(VaultHolder::Repo(repo), &seed.secrets, &seed.variables)
    }

    fn plant_team(
        &mut self,
        actor: &Actor,
        org: AccountId,
        name: &str,
        seed: &TeamSeed,
    ) -> Result<()> {
        let parent = seed.parent.as_ref().and_then(|name| self.team_by_slug(org, &team_slug(name)));
        let settings = TeamSettings {
            privacy: TeamPrivacy::Closed,
            parent: parent.map(|parent| parent.id),
            ..TeamSettings::named(name)
        };
        let team = self.create_team(actor, org, settings, &[], &[])?;
        for (logins, role) in
            [(&seed.members, TeamRole::Member), (&seed.maintainers, TeamRole::Maintainer)]
        {
            for login in logins {
                self.set_team_member(actor, team, self.account(login)?.id, role)?;
            }
        }
        Ok(())
    }

    fn plant_values(
        &mut self,
        holder: VaultHolder,
        secrets: &Values,
        variables: &Values,
    ) -> Result<()> {
        for (vault, values) in vaults(holder, secrets, variables) {
            for (name, value) in values {
                self.store(vault, name, value.clone().into_bytes(), None)?;
            }
        }
        Ok(())
    }
}

fn vaults<'a>(
    holder: VaultHolder,
    secrets: &'a Values,
    variables: &'a Values,
) -> [(Vault, &'a Values); 2] {
    let vault = |kind| Vault { holder, consumer: Consumer::Actions, kind };
    [(vault(VaultKind::Secrets), secrets), (vault(VaultKind::Variables), variables)]
}
