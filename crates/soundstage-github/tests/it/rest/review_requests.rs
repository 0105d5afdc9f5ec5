use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_request_waits_for_its_review: [
        "pulls/request-reviewers", "pulls/list-requested-reviewers", "pulls/remove-requested-reviewers",
        "pulls/rerequest-reviewers",
    ],
    code_owners_are_asked_when_a_pull_request_is_ready: ["repos/codeowners-errors"],
}

const REQUESTS: &str = "/repos/acme/app/pulls/1/requested_reviewers";

/// `mallory` only reads, `eve` has no role, and the team `core` is `mona`'s.
fn start() -> GitHub {
    let owners = "* @mona\n*.md @hubot @octocat @mallory @acme/core # docs\n/free/\n[ab] @mona\n";
    let github = GitHub::start(json!({
        "users": ["octocat", "hubot", "mona", "mallory", "eve"],
        "repos": {"acme/app": {
            "files": {".github/CODEOWNERS": owners},
            "branches": {"free": {"files": {"free/a": "a\n"}}, "docs": {"files": {"docs/a.md": "a\n"}}},
            "collaborators": {"hubot": "write", "mona": "write", "mallory": "read"},
            "pulls": [{"title": "Free", "head": "free"}],
        }},
    }));
    github.post("/orgs/acme/teams", json!({"name": "Core", "privacy": "closed"})).is(201);
    github.put("/orgs/acme/teams/core/repos/acme/app", json!({"permission": "push"})).is(204);
    github.put("/orgs/acme/teams/core/memberships/mona", json!({})).ok();
    github.user("mona").patch("/user/memberships/orgs/acme", json!({"state": "active"})).ok();
    github
}

fn asked(github: &GitHub, number: u64) -> Value {
    let requests = github.get(&format!("/repos/acme/app/pulls/{number}/requested_reviewers")).ok();
    json!([column(&requests["users"], "login"), column(&requests["teams"], "slug")])
}

fn a_request_waits_for_its_review() {
    let github = start();
    let ask = |body| github.post(REQUESTS, body);
    ask(json!({"reviewers": ["hubot", "octocat"]})).fails(422, "from pull request author");
    for body in [
        json!({"reviewers": ["eve"]}),
        json!({"reviewers": ["nobody"]}),
        json!({"team_reviewers": ["none"]}),
    ] {
        ask(body).fails(422, "only be requested from collaborators");
    }
    github.user("mallory").post(REQUESTS, json!({"reviewers": ["hubot"]})).is(403);
    assert_eq!(asked(&github, 1), json!([[], []]));

    let pull = ask(json!({"reviewers": ["hubot", "mallory"], "team_reviewers": ["core"]})).is(201);
    assert_eq!(column(&pull["requested_reviewers"], "login"), json!(["hubot", "mallory"]));
    assert_eq!(github.get("/repos/acme/app/pulls/1").ok()["requested_teams"][0]["slug"], "core");
    github.send("DELETE", REQUESTS, json!({"reviewers": ["mallory"]}).to_string()).ok();
    let approve = |login| {
        github.user(login).post("/repos/acme/app/pulls/1/reviews", json!({"event": "APPROVE"})).ok()
    };
    approve("hubot");
    assert_eq!(asked(&github, 1), json!([[], ["core"]]));
    approve("mona");
    let again =
        |login| github.post(&format!("{REQUESTS}/rerequest"), json!({"reviewers": [login]}));
    again("mallory").is(422);
    again("hubot").is(201);
    assert_eq!(asked(&github, 1), json!([["hubot"], []]));
}

fn code_owners_are_asked_when_a_pull_request_is_ready() {
    let github = start();
    let draft = json!({"title": "Docs", "head": "docs", "base": "main", "draft": true});
    let id = &github.post("/repos/acme/app/pulls", draft).is(201)["node_id"];
    assert_eq!(asked(&github, 2), json!([[], []]));
    github.mutate(
        "markPullRequestReadyForReview",
        json!({"pullRequestId": id}),
        "clientMutationId",
    );
    assert_eq!(asked(&github, 2), json!([["hubot"], ["core"]]));

    let file = json!({"message": "Add", "content": "YQo=", "branch": "free"});
    github.put("/repos/acme/app/contents/owned.rs", file).is(201);
    assert_eq!(asked(&github, 1), json!([["mona"], []]));

    let errors = &github.get("/repos/acme/app/codeowners/errors").ok()["errors"];
    assert_eq!(column(errors, "kind"), json!(["Unknown owner", "Invalid pattern"]));
    assert_eq!([column(errors, "line"), column(errors, "column")], [json!([2, 4]), json!([22, 1])]);
    github.get("/repos/acme/app/codeowners/errors?ref=nowhere").is(404);
}
