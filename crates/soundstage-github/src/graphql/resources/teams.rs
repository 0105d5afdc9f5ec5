//! Teams.

use soundstage_world::{Account, AccountId, Team, TeamId, TeamPrivacy, TeamRole, World};

use super::interfaces::{self, Page, matches_query, row_node};
use crate::graphql::engine::{Edge, Field, Rank, Registry, Resolved, ok};

const TEAM: &[&str] = &["Team"];

row_node!(TeamId, "Team", World::team_by_id);

impl Page for TeamId {
    fn path(&self, world: &World) -> String {
        let team = &world[*self];
        format!("/orgs/{}/teams/{}", world[team.org].login, crate::urls::segment(&team.slug))
    }
}

pub(super) fn register(r: &mut Registry) {
    r.node::<TeamId>(&[("Team", "T")]);
    interfaces::page::<TeamId>(r, TEAM);
    r.rows::<TeamId>(
        TEAM,
        &[
            ("ancestors", |it, f| {
                f.connection(f.world.team_lineage(it.id).skip(1).map(|it| it.id))
            }),
            ("childTeams", children),
            ("combinedSlug", |it, f| ok(format!("{}/{}", f.world[it.org].login, it.slug))),
            ("createdAt", |it, _| ok(it.created_at)),
            ("databaseId", |it, _| ok(it.id.0)),
            ("description", |it, _| ok(it.settings.description.as_ref())),
            ("members", members),
            ("name", |it, _| ok(&it.settings.name)),
            ("notificationSetting", |it, _| ok(notification_setting(it))),
            ("organization", |it, _| ok(it.org)),
            ("parentTeam", |it, _| ok(it.settings.parent)),
            ("privacy", |it, _| ok(privacy(it))),
            ("repositories", repositories),
            ("slug", |it, _| ok(&it.slug)),
            ("updatedAt", |it, _| ok(it.updated_at)),
            ("viewerCanAdminister", |it, f| ok(f.world.maintained_team(f.actor, it.id).is_ok())),
        ],
    );
    r.rows::<AccountId>(
        &["Organization"],
        &[
            ("team", |org, f| {
                ok(f.world.team(f.actor, org.id, f.arg("slug").text()).ok().map(|team| team.id))
            }),
            ("teams", teams),
        ],
    );
}

fn privacy(team: &Team) -> &'static str {
    if team.settings.privacy == TeamPrivacy::Secret { "SECRET" } else { "VISIBLE" }
}

fn notification_setting(team: &Team) -> &'static str {
    if team.settings.notifies { "NOTIFICATIONS_ENABLED" } else { "NOTIFICATIONS_DISABLED" }
}

fn teams(org: &Account, f: &Field) -> Resolved {
    let [wanted_privacy, setting, role] =
        ["privacy", "notificationSetting", "role"].map(|name| f.arg(name).str());
    let (query, roots_only) = (f.arg("query"), f.arg("rootTeamsOnly").flag());
    let has_role = |team: &Team| match role {
        Some("ADMIN") => f.world.maintained_team(f.actor, team.id).is_ok(),
        Some(_) => f.actor.account.is_some_and(|viewer| f.world.is_in_team(viewer, team.id)),
        None => true,
    };
    // An outsider is shown no team, and no error.
    let teams = f.world.teams(f.actor, org.id).unwrap_or_default().into_iter().filter(|team| {
        wanted_privacy.is_none_or(|wanted| wanted == privacy(team))
            && setting.is_none_or(|wanted| wanted == notification_setting(team))
            && (!roots_only || team.settings.parent.is_none())
            && has_role(team)
            && matches_query(query, &format!("{}\n{}", team.settings.name, team.slug))
    });
    listed(f, teams)
}

fn children(team: &Team, f: &Field) -> Resolved {
    let all = f.arg("immediateOnly").bool() == Some(false);
    let below = f.world.team_family(team.id).filter(|it| it.id != team.id);
    listed(f, below.filter(|it| all || it.settings.parent == Some(team.id)))
}

fn listed<'a>(f: &Field, teams: impl Iterator<Item = &'a Team>) -> Resolved {
    let (logins, by_name) = (f.arg("userLogins").strs(), f.order().is_some());
    let holds = |team: &Team, login: &str| {
        f.world.account(login).is_ok_and(|user| f.world.is_in_team(user.id, team.id))
    };
    let teams = teams
        .filter(|team| logins.as_ref().is_none_or(|it| it.iter().any(|login| holds(team, login))));
    f.ranked(teams.map(|team| {
        let name = if by_name { team.settings.name.to_lowercase() } else { String::new() };
        Edge::new(Rank::text(name, team.id.0), team.id)
    }))
}

fn members(team: &Team, f: &Field) -> Resolved {
    let (query, role, membership) = (f.arg("query"), f.arg("role"), f.arg("membership"));
    let by_login = f.order() == Some("LOGIN");
    f.ranked(f.world.team_members(team.id).into_iter().filter_map(|(id, standing)| {
        let user = &f.world[id];
        let standing = if standing == TeamRole::Maintainer { "MAINTAINER" } else { "MEMBER" };
        let belongs = match membership.text() {
            "IMMEDIATE" => team.members.contains_key(&id),
            "CHILD_TEAM" => {
                let mut family = f.world.team_family(team.id);
                family.any(|it| it.id != team.id && it.members.contains_key(&id))
            }
            _ => true,
        };
        let names = format!("{}\n{}", user.login, user.profile.name.as_deref().unwrap_or_default());
        let rank = if by_login { user.login.to_lowercase() } else { String::new() };
        (belongs && role.str().is_none_or(|role| role == standing) && matches_query(query, &names))
            .then(|| Edge::new(Rank::text(rank, id.0), id).with("role", standing))
    }))
}

fn repositories(team: &Team, f: &Field) -> Resolved {
    let (query, order) = (f.arg("query"), f.order());
    let mut edges = Vec::new();
    for (repo, role) in f.world.team_repos(f.actor, team.id) {
        let rank = match order {
            None | Some("CREATED_AT") => Rank::id(repo.id.0),
            Some("NAME") => Rank::text(repo.name.to_lowercase(), repo.id.0),
            Some("PERMISSION") => Rank::count(role as usize, repo.id.0),
            Some("PUSHED_AT") => Rank::time(repo.pushed_at, repo.id.0),
            Some("UPDATED_AT") => Rank::time(repo.updated_at, repo.id.0),
            Some(other) => return Err(f.unsupported(&format!("orderBy.field: {other}"))),
        };
        if matches_query(query, &repo.name) {
            let permission = format!("{role:?}").to_uppercase();
            edges.push(Edge::new(rank, repo.id).with("permission", permission));
        }
    }
    f.ranked(edges)
}
