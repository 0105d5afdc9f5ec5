use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    teams_are_made_nested_and_deleted: [
        "teams/list", "teams/create", "teams/get-by-name", "teams/update-in-org", "teams/delete-in-org",
        "teams/list-child-in-org",
    ],
    members_join_and_leave: [
        "teams/list-for-authenticated-user", "teams/list-members-in-org", "teams/list-pending-invitations-in-org",
        "teams/get-membership-for-user-in-org", "teams/add-or-update-membership-for-user-in-org",
        "teams/remove-membership-for-user-in-org",
    ],
    a_role_reaches_the_teams_below: [
        "teams/list-repos-in-org", "teams/check-permissions-for-repo-in-org",
        "teams/add-or-update-repo-permissions-in-org", "teams/remove-repo-in-org", "repos/list-teams",
    ],
}

const TEAMS: &str = "/orgs/acme/teams";
const CORE: &str = "/orgs/acme/teams/core";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "mona", "eve"],
        "orgs": {"acme": {"teams": {"Core": {"maintainers": ["mona"]}, "Web": {"parent": "Core", "members": ["hubot"]}}}},
        "repos": {"acme/app": {"private": true}, "octocat/own": {}},
    }))
}

fn teams_are_made_nested_and_deleted() {
    let github = start();
    let hubot = github.user("hubot");
    let team = github.post(TEAMS, json!({"name": "On Call!", "repo_names": ["acme/app"]})).is(201);
    assert_eq!(
        json!([team["slug"], team["members_count"], team["repos_count"]]),
        json!(["on-call", 1, 1])
    );
    github.post(TEAMS, json!({"name": "on call"})).fails(422, "unique");
    hubot.post(TEAMS, json!({"name": "Mine", "parent_team_slug": "core"})).is(403);
    hubot.post(TEAMS, json!({"name": "Mine", "repo_names": ["acme/app"]})).is(403);
    assert_eq!(column(&hubot.get(TEAMS).ok(), "slug"), json!(["core", "web"]));
    github.user("eve").get(TEAMS).is(403);
    github.user("eve").get(CORE).is(404);

    let url = team["url"].as_str().unwrap();
    github.patch(url, json!({"parent_team_slug": "web"})).fails(422, "secret");
    github
        .patch(url, json!({"name": "Pager", "privacy": "closed", "parent_team_slug": "web"}))
        .ok();
    github.patch(CORE, json!({"parent_team_id": team["id"]})).fails(422, "below");
    assert_eq!(hubot.get(&format!("{TEAMS}/pager")).ok()["parent"]["slug"], "web");
    assert_eq!(column(&github.get(&format!("{CORE}/teams")).ok(), "slug"), json!(["web"]));
    hubot.delete(CORE).is(403);
    github.delete(CORE).is(204);
    assert_eq!(github.get(TEAMS).ok(), json!([]));
}

fn members_join_and_leave() {
    let github = start();
    let (mona, eve, place) =
        (github.user("mona"), github.user("eve"), format!("{CORE}/memberships/eve"));
    assert_eq!(
        column(&github.get(&format!("{CORE}/members?role=member")).ok(), "login"),
        json!(["hubot"])
    );
    mona.put(&place, json!({})).is(403);
    assert_eq!(github.put(&place, json!({"role": "maintainer"})).ok()["state"], "pending");
    assert_eq!(column(&mona.get(&format!("{CORE}/invitations")).ok(), "login"), json!(["eve"]));

    eve.patch("/user/memberships/orgs/acme", json!({"state": "active"})).ok();
    assert_eq!(eve.get(&place).ok()["role"], "maintainer");
    assert_eq!(column(&eve.get("/user/teams").ok(), "slug"), json!(["core"]));
    github.user("hubot").delete(&place).is(403);
    mona.delete(&place).is(204);
    eve.get(&place).is(404);
}

fn a_role_reaches_the_teams_below() {
    let github = start();
    let grant = format!("{CORE}/repos/acme/app");
    let push = || github.user("hubot").get("/repos/acme/app").ok()["permissions"]["push"].take();
    github.user("mona").put(&grant, json!({"permission": "admin"})).is(403);
    github.put(&format!("{CORE}/repos/octocat/own"), json!({})).is(422);
    github.get(&grant).is(404);
    github.put(&grant, json!({"permission": "push"})).is(204);
    assert_eq!(push(), true);

    github.get(&grant).is(204);
    let detailed = github.with("accept", "application/vnd.github.v3.repository+json");
    assert_eq!(detailed.get(&grant).ok()["role_name"], "write");
    assert_eq!(column(&github.get(&format!("{TEAMS}/web/repos")).ok(), "name"), json!(["app"]));
    assert_eq!(column(&github.get("/repos/acme/app/teams").ok(), "permission"), json!(["push"]));
    let query = r#"{ organization(login: "acme") { teams(first: 9, query: "we") { nodes {
        combinedSlug parentTeam { members(membership: IMMEDIATE) { totalCount } }
        repositories(first: 9) { edges { permission } } } } } }"#;
    assert_eq!(
        github.data(query, Value::Null)["organization"]["teams"]["nodes"],
        json!([{
            "combinedSlug": "acme/web",
            "parentTeam": {"members": {"totalCount": 1}},
            "repositories": {"edges": [{"permission": "WRITE"}]},
        }])
    );
    github.user("mona").delete(&grant).is(204);
    assert_eq!(push(), false);
}
