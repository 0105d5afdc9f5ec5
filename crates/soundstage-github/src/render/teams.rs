//! Teams.

use soundstage_world::{RepoId, Role, TeamId};

use super::View;
use super::accounts::permissions;
use crate::json::{Json, object};
use crate::node_id::node_id;
use crate::urls::{WEB, segment};

impl View<'_> {
    /// A team as it appears in lists and inside other things.
    pub(crate) fn team(self, id: TeamId) -> Json {
        self.with_parent(self.team_with_role(id, self.world[id].settings.default_role), id)
    }

    /// A team among those of a repository, with its role there.
    pub(crate) fn repo_team(self, id: TeamId, role: Role) -> Json {
        let team = self.with_parent(self.team_with_role(id, role), id);
        object! { ..team, "permissions": permissions(Some(role)), "access_source": "direct" }
    }

    pub(crate) fn full_team(self, id: TeamId) -> Json {
        let team = &self.world[id];
        object! {
            ..self.team(id),
            "members_count": self.world.team_members(id).len(),
            "repos_count": self.world.team_repos(self.actor, id).len(),
            "created_at": team.created_at,
            "updated_at": team.updated_at,
            "organization": self.full_organization(team.org),
        }
    }

    /// A repository with a team's role in it.
    pub(crate) fn team_repository(self, repo: RepoId, role: Role) -> Json {
        object! { ..self.repository(repo), "permissions": permissions(Some(role)), "role_name": role }
    }

    pub(crate) fn team_url(self, id: TeamId) -> String {
        format!("{}/organizations/{}/team/{id}", self.api, self.world[id].org)
    }

    fn with_parent(self, team: Json, id: TeamId) -> Json {
        let parent = self.world[id].settings.parent;
        let parent = parent.map(|id| self.team_with_role(id, self.world[id].settings.default_role));
        object! { ..team, "parent": Json::nullable(parent) }
    }

    fn team_with_role(self, id: TeamId, role: Role) -> Json {
        let (team, url) = (&self.world[id], self.team_url(id));
        let org = &self.world[team.org].login;
        let notifications = if team.settings.notifies { "enabled" } else { "disabled" };
        object! {
            "name": team.settings.name,
            "id": id,
            "node_id": node_id("T", id),
            "slug": team.slug,
            "description": team.settings.description,
            "privacy": team.settings.privacy,
            "notification_setting": format_args!("notifications_{notifications}"),
            "url": url,
            "html_url": format_args!("{WEB}/orgs/{org}/teams/{}", segment(&team.slug)),
            "members_url": format_args!("{url}/members{{/member}}"),
            "repositories_url": format_args!("{url}/repos"),
            "type": "organization",
            "organization_id": team.org,
            "permission": match role {
                Role::Read => Json::of(&"pull"),
                Role::Write => Json::of(&"push"),
                other => Json::of(&other),
            },
        }
    }
}
