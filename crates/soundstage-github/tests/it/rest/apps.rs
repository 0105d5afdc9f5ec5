use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use serde_json::{Value, json};
use soundstage_core::audit::{Source, TokenKind};

use crate::support::{GitHub, column, covers};

covers! {
    an_app_finds_itself_and_its_installation: [
        "apps/get-authenticated", "apps/get-by-slug", "apps/list-installations", "apps/get-installation",
        "apps/get-org-installation", "apps/get-repo-installation", "apps/get-user-installation",
    ],
    tokens_are_scoped_and_revocable: [
        "apps/create-installation-access-token", "apps/list-repos-accessible-to-installation",
        "apps/revoke-installation-access-token",
    ],
    suspending_and_deleting_stop_tokens: [
        "apps/suspend-installation", "apps/unsuspend-installation", "apps/delete-installation",
    ],
}

const UNDECODABLE: &str = "A JSON web token could not be decoded";

fn start() -> GitHub {
    GitHub::with_apps(json!({
        "repos": {"acme/app": {"private": true}, "acme/vault": {"private": true}},
        "apps": {
            "cody": {"permissions": {"issues": "write", "contents": "read"}, "token_lifetime": "10m"},
            "rival": {},
        },
    }))
}

fn an_app_finds_itself_and_its_installation() {
    let github = start();
    let cody = github.bearer(&github.jwt("cody"));
    let app = cody.get("/app").ok();
    assert_eq!((&app["slug"], &app["installations_count"]), (&json!("cody"), &json!(1)));
    assert_eq!(github.get("/apps/cody").ok()["id"], app["id"]);
    assert_eq!(github.get("/users/cody%5Bbot%5D").ok()["type"], "Bot");
    let installation = cody.get(&github.installation_path("cody")).ok();
    assert_eq!(installation["account"]["login"], "acme");
    assert_eq!(cody.get("/app/installations").ok(), json!([installation]));
    assert_eq!(cody.get("/app/installations?since=2999-01-01T00:00:00Z").ok(), json!([]));
    for place in ["repos/acme/vault", "orgs/acme", "users/octocat"] {
        assert_eq!(cody.get(&format!("/{place}/installation")).ok(), installation);
    }
    cody.get("/repos/acme/none/installation").is(404);
    cody.get(&github.installation_path("rival")).is(404);
    let key = std::fs::metadata(github.app_variable("cody", "PRIVATE_KEY_PATH")).unwrap();
    assert_eq!(key.permissions().mode() & 0o777, 0o600);
}

#[test]
fn jwts_are_verified() {
    let github = start();
    let app = github.get("/apps/cody").ok();
    let with = |claim: &str, value: Value| {
        let mut claims = github.claims("cody");
        claims[claim] = value;
        github.bearer(&github.sign("cody", "RS256", &claims)).get("/app")
    };
    with("iss", app["id"].clone()).ok();
    with("iss", app["client_id"].clone()).ok();
    let now = jiff::Timestamp::now().as_second();
    with("iss", json!(7)).fails(401, "Integration not found");
    with("iss", json!("cody")).fails(401, "('iss') must be an Integer");
    with("exp", json!(now - 1)).fails(401, "representing the future time");
    with("exp", json!(now + 900)).fails(401, "too far in the future");
    with("iat", json!(now + 300)).fails(401, "'Issued at' claim");
    for (signer, alg) in [("rival", "RS256"), ("cody", "none"), ("cody", "HS256")] {
        let jwt = github.sign(signer, alg, &github.claims("cody"));
        github.bearer(&jwt).get("/app").fails(401, UNDECODABLE);
    }
    for client in [github.bearer("a.b.c"), github.user("cody"), github.anonymous()] {
        client.get("/app").fails(401, UNDECODABLE);
    }
}

#[test]
fn a_jwt_opens_no_other_door_and_is_never_recorded() {
    let github = start();
    let jwt = github.jwt("cody");
    github.bearer(&jwt).get("/repos/acme/app").fails(401, "Bad credentials");
    github.bearer(&jwt).post("/graphql", json!({"query": "{viewer {login}}"})).is(401);
    let shell = github.shell("cody").with("GH_TOKEN", &jwt);
    shell.git(&["ls-remote", "https://github.com/acme/app"]).fails("Invalid username or token");
    github
        .post("/repos/acme/app/issues", json!({"title": "Leak", "body": format!("a {jwt} b")}))
        .is(201);
    assert_eq!(github.server.audit(0).last().unwrap().body["body"], "a *** b");
}

fn tokens_are_scoped_and_revocable() {
    let github = start();
    for (scope, words) in [
        (json!({"permissions": {"contents": "write"}}), "The level of access"),
        (json!({"permissions": {"checks": "read"}}), "are not granted"),
        (json!({"permissions": {"nonsense": "read"}}), "Invalid request"),
        (json!({"repositories": ["acme/app"]}), "at least one repository"),
        (json!({"repository_ids": [1]}), "at least one repository"),
    ] {
        github.try_mint("cody", scope).fails(422, words);
    }
    let scope = json!({"permissions": {"issues": "read"}, "repositories": ["app"]});
    let minted = github.try_mint("cody", scope).is(201);
    assert_eq!(minted["permissions"], json!({"issues": "read", "metadata": "read"}));
    let bot = github.bearer(minted["token"].as_str().unwrap());
    let reached = bot.get("/installation/repositories").ok();
    assert_eq!(column(&reached["repositories"], "name"), json!(["app"]));
    assert_eq!(github.user("cody").get("/installation/repositories").ok()["total_count"], 2);
    github.get("/installation/repositories").is(403);
    bot.delete("/installation/token").is(204);
    bot.get("/repos/acme/app").fails(401, "Bad credentials");
}

fn suspending_and_deleting_stop_tokens() {
    let github = start();
    let (cody, path) = (github.bearer(&github.jwt("cody")), github.installation_path("cody"));
    let bot = github.bearer(&github.mint("cody", json!({})));
    cody.put(&format!("{path}/suspended"), json!({})).is(204);
    assert!(cody.get(&path).ok()["suspended_at"].is_string());
    bot.get("/repos/acme/app").fails(403, "suspended");
    github.try_mint("cody", json!({})).fails(403, "suspended");
    cody.delete(&format!("{path}/suspended")).is(204);
    bot.get("/repos/acme/app").ok();
    cody.delete(&path).is(204);
    bot.get("/repos/acme/app").is(401);
    github.try_mint("cody", json!({})).is(404);
}

#[test]
fn minted_tokens_expire_on_githubs_clock_and_jwts_do_not() {
    let github = start();
    let (bot, standing) = (github.bearer(&github.mint("cody", json!({}))), github.user("cody"));
    github.server.advance_clock(Duration::from_secs(300)).unwrap();
    bot.get("/repos/acme/app").ok();
    github.server.advance_clock(Duration::from_secs(300)).unwrap();
    bot.get("/repos/acme/app").fails(401, "Bad credentials");
    github.server.advance_clock(Duration::from_secs(86_400)).unwrap();
    standing.get("/repos/acme/app").ok();
    github.bearer(&github.mint("cody", json!({}))).get("/repos/acme/app").ok();
}

#[test]
fn the_trail_ties_a_token_to_its_mint_and_its_source() {
    let github = start();
    github.server.set_app_source(Source::Service);
    let reply = github.bearer(&github.mint("cody", json!({}))).get("/repos/acme/app");
    assert_eq!(reply.header("x-ratelimit-used"), "1");
    github.server.set_ambient_source(Source::Agent);
    github.mint("cody", json!({}));
    let [mint, read, by_agent] = &github.server.audit(0).collect::<Vec<_>>()[..] else {
        panic!("three calls")
    };
    assert_eq!(mint.actor.as_deref(), Some("cody[bot]"));
    assert_eq!(mint.token.as_ref().unwrap().kind, TokenKind::App);
    assert_eq!(mint.minted.as_ref().unwrap().kind, TokenKind::Installation);
    assert_eq!(mint.minted, read.token);
    assert_eq!(
        [mint.source, read.source, by_agent.source],
        [Source::Service, Source::Service, Source::Agent]
    );
}
