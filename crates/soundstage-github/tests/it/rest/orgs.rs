use serde_json::{Value, json};

use crate::support::{Client, GitHub, column, covers};

covers! {
    settings_decide_what_members_may_do: ["orgs/update", "orgs/list"],
    a_membership_is_pending_until_accepted: [
        "orgs/get-membership-for-user", "orgs/set-membership-for-user", "orgs/remove-membership-for-user",
        "orgs/list-memberships-for-authenticated-user", "orgs/get-membership-for-authenticated-user",
        "orgs/update-membership-for-authenticated-user", "orgs/list-for-authenticated-user", "orgs/remove-member",
    ],
    outsiders_see_public_members_only: [
        "orgs/list-members", "orgs/check-membership-for-user", "orgs/list-public-members", "orgs/list-for-user",
        "orgs/check-public-membership-for-user", "orgs/set-public-membership-for-authenticated-user",
        "orgs/remove-public-membership-for-authenticated-user",
    ],
    a_member_becomes_an_outside_collaborator: [
        "orgs/list-outside-collaborators", "orgs/convert-member-to-outside-collaborator",
        "orgs/remove-outside-collaborator",
    ],
    invitations_are_sent_and_cancelled: [
        "orgs/list-pending-invitations", "orgs/list-failed-invitations", "orgs/create-invitation",
        "orgs/cancel-invitation", "orgs/list-invitation-teams",
    ],
    an_invited_collaborator_has_no_access_yet: [
        "repos/list-invitations", "repos/update-invitation", "repos/delete-invitation",
        "repos/list-invitations-for-authenticated-user", "repos/accept-invitation-for-authenticated-user",
        "repos/decline-invitation-for-authenticated-user",
    ],
}

const APP: &str = "/repos/acme/app";

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "eve"],
        "orgs": {"acme": {"teams": {"Core": {"members": ["hubot"], "repos": {"app": "triage"}}}}},
        "repos": {"acme/app": {"private": true}, "acme/site": {"private": true}},
    }))
}

fn logins(client: &Client, path: &str) -> Value {
    column(&client.get(path).ok(), "login")
}

fn settings_decide_what_members_may_do() {
    let github = start();
    let hubot = github.user("hubot");
    assert_eq!(logins(&github, "/organizations"), json!(["acme"]));
    hubot.get("/repos/acme/site").ok();
    hubot.patch("/orgs/acme", json!({"name": "Mine"})).is(403);
    github.patch("/orgs/acme", json!({"web_commit_signoff_required": true})).is(501);

    let change = json!({"description": "Anvils", "default_repository_permission": "none", "members_can_create_public_repositories": false});
    assert_eq!(github.patch("/orgs/acme", change).ok()["default_repository_permission"], "none");
    let seen = hubot.get("/orgs/acme").ok();
    assert_eq!(
        json!([seen["description"], seen["default_repository_permission"]]),
        json!(["Anvils", null])
    );
    hubot.get("/repos/acme/site").is(404);
    hubot.get(APP).ok();
    hubot.post("/orgs/acme/repos", json!({"name": "new"})).is(403);
    hubot.post("/orgs/acme/repos", json!({"name": "new", "private": true})).is(201);
}

fn a_membership_is_pending_until_accepted() {
    let github = start();
    let (eve, url, own) =
        (github.user("eve"), "/orgs/acme/memberships/eve", "/user/memberships/orgs/acme");
    let accept = || eve.patch(own, json!({"state": "active"}));
    github.user("hubot").put(url, json!({})).is(403);
    github.put(url, json!({})).ok();
    github.delete(url).is(204);
    accept().is(404);

    assert_eq!(github.put(url, json!({"role": "admin"})).ok()["state"], "pending");
    assert_eq!(eve.get("/user/memberships/orgs?state=pending").ok(), json!([eve.get(own).ok()]));
    eve.get(APP).is(404);
    eve.get(url).is(403);
    github.delete("/orgs/acme/members/octocat").fails(403, "last owner");

    assert_eq!(accept().ok()["role"], "admin");
    assert_eq!(github.get(url).ok()["state"], "active");
    assert_eq!(logins(&eve, "/user/orgs"), json!(["acme"]));
    assert_eq!(eve.get(APP).ok()["permissions"]["admin"], true);
    github.delete("/orgs/acme/members/eve").is(204);
    eve.get(APP).is(404);
}

fn outsiders_see_public_members_only() {
    let github = start();
    let (hubot, eve, public) =
        (github.user("hubot"), github.user("eve"), "/orgs/acme/public_members/hubot");
    assert_eq!(logins(&hubot, "/orgs/acme/members?role=admin"), json!(["octocat"]));
    hubot.get("/orgs/acme/members/octocat").is(204);
    hubot.get("/orgs/acme/members/eve").is(404);
    assert!(eve.get("/orgs/acme/members/hubot").header("location").ends_with(public));
    assert_eq!(logins(&eve, "/orgs/acme/members"), json!([]));

    github.put(public, json!({})).is(403);
    hubot.put(public, json!({})).is(204);
    eve.get(public).is(204);
    assert_eq!(logins(&eve, "/orgs/acme/members"), json!(["hubot"]));
    assert_eq!(logins(&eve, "/orgs/acme/public_members"), json!(["hubot"]));
    assert_eq!(logins(&eve, "/users/hubot/orgs"), json!(["acme"]));
    hubot.delete(public).is(204);
    assert_eq!(logins(&hubot, "/users/hubot/orgs"), json!([]));
}

fn a_member_becomes_an_outside_collaborator() {
    let github = start();
    let (hubot, url) = (github.user("hubot"), "/orgs/acme/outside_collaborators/hubot");
    github.delete(url).is(422);
    github.put(url, json!({})).is(204);
    assert_eq!(logins(&github, "/orgs/acme/outside_collaborators"), json!(["hubot"]));
    assert_eq!(logins(&github, "/orgs/acme/teams/core/members"), json!([]));
    assert_eq!(hubot.get(APP).ok()["permissions"]["triage"], true);
    hubot.get("/repos/acme/site").is(404);
    github.delete(url).is(204);
    hubot.get(APP).is(404);
}

fn invitations_are_sent_and_cancelled() {
    let github = start();
    let (list, team) =
        ("/orgs/acme/invitations", github.get("/orgs/acme/teams/core").ok()["id"].take());
    let new = json!({"email": "new@example.com", "team_ids": [team]});
    let invitation = github.post(list, new.clone()).is(201);
    github.post(list, new).fails(422, "already been invited");
    github
        .post(list, json!({"email": "hubot@users.noreply.github.com"}))
        .fails(422, "already a part");
    let teams = github.get(invitation["invitation_teams_url"].as_str().unwrap()).ok();
    assert_eq!(column(&teams, "slug"), json!(["core"]));
    assert_eq!(github.get(list).ok(), json!([invitation]));
    assert_eq!(github.get(&format!("{list}?role=admin")).ok(), json!([]));
    assert_eq!(github.get("/orgs/acme/failed_invitations").ok(), json!([]));
    github.delete(&format!("{list}/{}", invitation["id"])).is(204);
    assert_eq!(github.get(list).ok(), json!([]));
}

fn an_invited_collaborator_has_no_access_yet() {
    let github = start();
    let eve = github.user("eve");
    let invite = || {
        let id = github.put(&format!("{APP}/collaborators/eve"), json!({})).is(201)["id"].take();
        (format!("{APP}/invitations/{id}"), format!("/user/repository_invitations/{id}"))
    };
    github.put(&format!("{APP}/collaborators/hubot"), json!({})).is(204);
    github.delete(&invite().0).is(204);
    eve.delete(&invite().1).is(204);
    assert_eq!(github.get(&format!("{APP}/invitations")).ok(), json!([]));

    let (sent, received) = invite();
    github.delete(&sent.replace("/app/", "/site/")).is(404);
    github.patch(&sent, json!({"permissions": "maintain"})).ok();
    assert_eq!(
        column(&eve.get("/user/repository_invitations").ok(), "permissions"),
        json!(["maintain"])
    );
    eve.get(APP).is(404);
    github.user("hubot").patch(&received, json!({})).is(404);
    eve.patch(&received, json!({})).is(204);
    assert_eq!(eve.get(APP).ok()["permissions"]["maintain"], true);
}
