//! Users, organisations and collaborators.

use std::collections::BTreeSet;

use soundstage_world::{Account, AccountId, AccountKind, Level, OrgRole, Permission, Role};

use super::View;
use crate::json::{Json, NULL, Text, object};
use crate::node_id::node_id;
use crate::urls::{WEB, segment};

impl View<'_> {
    /// An account as it appears inside other things.
    pub(crate) fn user(self, id: AccountId) -> Json {
        let account = &self.world[id];
        let login = segment(&account.login).to_string();
        let url = [self.api, "/users/", &login].concat();
        let page = match account.login.strip_suffix("[bot]") {
            Some(app) => [WEB, "/apps/", app].concat(),
            None => [WEB, "/", &login].concat(),
        };
        object! {
            ..identity(account),
            "gravatar_id": "",
            "url": Text([&url]),
            "html_url": Text([&page]),
            "followers_url": Text([&url, "/followers"]),
            "following_url": Text([&url, "/following{/other_user}"]),
            "gists_url": Text([&url, "/gists{/gist_id}"]),
            "starred_url": Text([&url, "/starred{/owner}{/repo}"]),
            "subscriptions_url": Text([&url, "/subscriptions"]),
            "organizations_url": Text([&url, "/orgs"]),
            "repos_url": Text([&url, "/repos"]),
            "events_url": Text([&url, "/events{/privacy}"]),
            "received_events_url": Text([&url, "/received_events"]),
            "type": account.kind.name(),
            "user_view_type": "public",
            "site_admin": false,
        }
    }

    pub(crate) fn optional_user(self, id: Option<AccountId>) -> Json {
        Json::nullable(id.map(|id| self.user(id)))
    }

    pub(crate) fn users(self, ids: &[AccountId]) -> Json {
        Json::array(ids.iter().map(|id| self.user(*id)))
    }

    /// An account with its public profile.
    pub(crate) fn profile(self, id: AccountId) -> Json {
        let profile = &self.world[id].profile;
        object! {
            ..self.with_profile(self.user(id), id),
            "name": profile.name,
            "hireable": profile.hireable.then_some(true),
            "bio": profile.about,
        }
    }

    /// A user as they see themselves.
    pub(crate) fn own_profile(self, id: AccountId) -> Json {
        let repos = || self.world.all_repos().filter(|repo| repo.owner == id);
        let private = repos().filter(|repo| repo.settings.private);
        let collaborators: BTreeSet<_> = private.flat_map(|it| it.collaborators.keys()).collect();
        object! {
            ..self.with_private_counts(self.profile(id), id),
            "private_gists": self.world.gists(Some(id)).filter(|gist| !gist.public).count(),
            "disk_usage": repos().map(|repo| repo.insight().kilobytes).sum::<u64>(),
            "collaborators": collaborators.len(),
            "two_factor_authentication": false,
        }
    }

    /// An organisation as it appears in lists and webhooks.
    pub(crate) fn organization(self, id: AccountId) -> Json {
        let url = format!("{}/orgs/{}", self.api, self.world[id].login);
        object! {
            ..identity(&self.world[id]),
            "url": url,
            "repos_url": format_args!("{url}/repos"),
            "events_url": format_args!("{url}/events"),
            "hooks_url": format_args!("{url}/hooks"),
            "issues_url": format_args!("{url}/issues"),
            "members_url": format_args!("{url}/members{{/member}}"),
            "public_members_url": format_args!("{url}/public_members{{/member}}"),
            "description": self.world[id].profile.about,
        }
    }

    /// An organisation with its profile and, for an owner, its settings.
    pub(crate) fn full_organization(self, id: AccountId) -> Json {
        let mut json = object! {
            ..self.with_profile(self.organization(id), id),
            "html_url": format_args!("{WEB}/{}", self.world[id].login),
            "type": AccountKind::Organization.name(),
            "is_verified": false,
            "has_organization_projects": true,
            "has_repository_projects": true,
            "archived_at": NULL,
        };
        json.insert_some("name", self.world[id].profile.name.as_ref());
        let permission = (Permission::OrganizationAdministration, Level::Read);
        if self.world.authorize_org(self.actor, id, OrgRole::Owner, permission).is_err() {
            return json;
        }
        let policy = &self.world[id].policy;
        object! {
            ..self.with_private_counts(json, id),
            "billing_email": policy.billing_email,
            "default_repository_permission": role_name(policy.base_role),
            "members_can_create_repositories": policy.public_repos || policy.private_repos,
            "members_can_create_public_repositories": policy.public_repos,
            "members_can_create_private_repositories": policy.private_repos,
        }
    }

    pub(crate) fn collaborator(self, id: AccountId, role: Option<Role>) -> Json {
        object! { ..self.user(id), "permissions": permissions(role), "role_name": role_name(role) }
    }

    /// What a user may do in a repository, in the words of both the old roles and the new.
    pub(crate) fn collaborator_permission(self, id: AccountId, role: Option<Role>) -> Json {
        let coarse = role.map(|role| match role {
            Role::Read | Role::Triage => Role::Read,
            Role::Write | Role::Maintain => Role::Write,
            Role::Admin => Role::Admin,
        });
        object! { "permission": role_name(coarse), "role_name": role_name(role), "user": self.collaborator(id, role) }
    }

    fn with_private_counts(self, account: Json, id: AccountId) -> Json {
        let repos = self.world.all_repos().filter(|repo| repo.owner == id && repo.settings.private);
        let count = repos.count();
        object! { ..account, "total_private_repos": count, "owned_private_repos": count }
    }

    fn with_profile(self, account: Json, id: AccountId) -> Json {
        let Account { profile, following, updated_at, .. } = &self.world[id];
        let public_repos =
            self.world.all_repos().filter(|repo| repo.owner == id && !repo.settings.private);
        object! {
            ..account,
            "company": profile.company,
            "blog": profile.blog.as_deref().unwrap_or_default(),
            "location": profile.location,
            "email": profile.email,
            "twitter_username": profile.twitter_username,
            "public_repos": public_repos.count(),
            "public_gists": self.world.gists(None).filter(|gist| gist.owner == id).count(),
            "followers": self.world.followers(id).count(),
            "following": following.len(),
            "created_at": self.world[id].created_at,
            "updated_at": updated_at,
        }
    }
}

fn identity(account: &Account) -> Json {
    let prefix = match account.kind {
        AccountKind::User => "U",
        AccountKind::Organization => "O",
        AccountKind::Bot => "BOT",
    };
    object! {
        "login": account.login,
        "id": account.id,
        "node_id": node_id(prefix, account.id),
        "avatar_url": format_args!("https://avatars.githubusercontent.com/u/{}?v=4", account.id),
    }
}

fn role_name(role: Option<Role>) -> Json {
    role.map_or_else(|| Json::of(&"none"), |role| Json::of(&role))
}

pub(super) fn permissions(role: Option<Role>) -> Json {
    let has = |least| role >= Some(least);
    object! {
        "admin": has(Role::Admin),
        "maintain": has(Role::Maintain),
        "push": has(Role::Write),
        "triage": has(Role::Triage),
        "pull": has(Role::Read),
    }
}
