use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_profile_is_edited: ["users/update-authenticated"],
    added_addresses_stay_unverified: [
        "users/list-emails-for-authenticated-user", "users/list-public-emails-for-authenticated-user",
        "users/add-email-for-authenticated-user", "users/delete-email-for-authenticated-user",
        "users/set-primary-email-visibility-for-authenticated-user",
    ],
    users_follow_each_other: [
        "users/list-followers-for-authenticated-user", "users/list-followers-for-user",
        "users/list-followed-by-authenticated-user", "users/list-following-for-user",
        "users/check-person-is-followed-by-authenticated", "users/check-following-for-user", "users/follow",
        "users/unfollow",
    ],
}

fn start() -> GitHub {
    GitHub::start(json!({"users": ["octocat", "hubot"]}))
}

fn a_profile_is_edited() {
    let github = start();
    github
        .patch("/user", json!({"name": "Mona", "bio": "Hi", "company": "Acme", "hireable": true}))
        .ok();
    github.patch("/user", json!({"company": ""})).ok();
    github.patch("/user", json!({"bio": "x".repeat(161)})).fails(422, "too long");
    github.patch("/user", json!({"email": "mona@example.com"})).fails(422, "verified");
    assert_eq!(github.anonymous().get("/users/octocat").ok()["name"], "Mona");
    assert_eq!(
        github.data("{ viewer { name bio company isHireable } }", Value::Null)["viewer"],
        json!({"name": "Mona", "bio": "Hi", "company": null, "isHireable": true})
    );
}

fn added_addresses_stay_unverified() {
    let github = start();
    let address = json!({"emails": ["mona@example.com"]});
    github.post("/user/emails", address.clone()).is(201);
    github.user("hubot").post("/user/emails", address.clone()).fails(422, "already in use");
    github.post("/user/emails", json!(["not an address"])).is(422);
    let emails = github.get("/user/emails").ok();
    assert_eq!(column(&emails, "verified"), json!([true, false]));

    assert_eq!(github.get("/user/public_emails").ok(), json!([]));
    github.patch("/user/email/visibility", json!({"visibility": "public"})).ok();
    assert_eq!(github.get("/user/public_emails").ok()[0]["email"], emails[0]["email"]);
    assert_eq!(github.get("/users/octocat").ok()["email"], emails[0]["email"]);

    github.send("DELETE", "/user/emails", emails[0]["email"].to_string()).fails(422, "primary");
    github.send("DELETE", "/user/emails", address.to_string()).is(204);
    github.send("DELETE", "/user/emails", address.to_string()).is(404);
}

fn users_follow_each_other() {
    let github = start();
    let hubot = github.user("hubot");
    github.put("/user/following/octocat", json!({})).is(422);
    github.put("/user/following/hubot", json!({})).is(204);
    for path in ["/user/following", "/users/octocat/following"] {
        assert_eq!(column(&github.get(path).ok(), "login"), json!(["hubot"]));
        github.get(&format!("{path}/hubot")).is(204);
    }
    for path in ["/user/followers", "/users/hubot/followers"] {
        assert_eq!(column(&hubot.get(path).ok(), "login"), json!(["octocat"]));
    }
    let id = github.get("/user").ok()["node_id"].take();
    let followed = hubot.mutate(
        "followUser",
        json!({"userId": id}),
        "user { isFollowingViewer followers { totalCount } }",
    );
    assert_eq!(
        followed["user"],
        json!({"isFollowingViewer": true, "followers": {"totalCount": 1}})
    );

    github.delete("/user/following/hubot").is(204);
    github.get("/user/following/hubot").is(404);
    let counts = github.get("/user").ok();
    assert_eq!([&counts["followers"], &counts["following"]], [1, 0]);
}
