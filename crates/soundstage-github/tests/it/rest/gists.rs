use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    edits_make_a_history: [
        "gists/create", "gists/get", "gists/update", "gists/list-commits", "gists/get-revision", "gists/delete",
    ],
    a_secret_gist_is_listed_only_for_its_owner: ["gists/list", "gists/list-public", "gists/list-for-user"],
    others_star_and_fork: [
        "gists/star", "gists/unstar", "gists/check-is-starred", "gists/list-starred", "gists/fork", "gists/list-forks",
    ],
    others_comment: [
        "gists/create-comment", "gists/get-comment", "gists/update-comment", "gists/delete-comment",
        "gists/list-comments",
    ],
}

/// A secret gist of octocat's, and its URL.
fn start() -> (GitHub, String) {
    let github = GitHub::start(json!({"users": ["octocat", "mallory"]}));
    let files = json!({"a \"b\".txt": {"content": "a\n"}, "c.md": {"content": "<c>\n"}});
    let gist = github.post("/gists", json!({"description": "Secret", "files": files})).is(201);
    (github, gist["url"].as_str().unwrap().to_owned())
}

fn names(gist: &Value) -> Vec<&String> {
    gist["files"].as_object().unwrap().keys().collect()
}

fn edits_make_a_history() {
    let (github, url) = start();
    let first = github.anonymous().get(&url).ok();
    assert_eq!(names(&first), ["a \"b\".txt", "c.md"]);
    let edit = |files: Value| github.patch(&url, json!({"files": files}));
    for name in ["x/y", "..", ".git", "a\0"] {
        edit(json!({name: {"content": "x"}})).is(422);
    }
    edit(json!({"a \"b\".txt": null, "c.md": null})).fails(422, "missing_field");
    edit(json!({"a \"b\".txt": {"filename": "c.md"}})).fails(422, "unique");
    github.user("mallory").patch(&url, json!({"description": "Mine"})).is(404);
    github.post("/gists", json!({"files": {"a": {"content": ""}}})).is(422);

    let second =
        edit(json!({"a \"b\".txt": null, "c.md": {"filename": "d.md"}, "e": {"content": "e"}}))
            .ok();
    assert_eq!(names(&second), ["d.md", "e"]);
    assert_eq!(second["files"]["d.md"]["content"], "<c>\n");
    assert_eq!(second["files"]["d.md"]["language"], "Markdown");
    let history = github.get(&format!("{url}/commits")).ok();
    assert_eq!(column(&history, "change_status/additions"), json!([1, 2]));
    assert_eq!(github.get(history[1]["url"].as_str().unwrap()).ok()["files"], first["files"]);
    assert_eq!(
        github.anonymous().get(first["files"]["c.md"]["raw_url"].as_str().unwrap()).text(),
        "<c>\n"
    );
    let page = second["html_url"].as_str().unwrap();
    assert!(github.get(page).text().contains("<pre>&lt;c&gt;\n</pre>"));
    assert_eq!(github.get(github.get(&format!("{page}/raw/e")).header("location")).text(), "e");

    github.delete(&url).is(204);
    github.get(&url).is(404);
    github.get(page).is(404);
}

fn a_secret_gist_is_listed_only_for_its_owner() {
    let (github, _) = start();
    let open = json!({"description": "Open", "public": "true", "files": {"a": {"content": "a"}}});
    github.anonymous().post("/gists", open.clone()).is(401);
    github.post("/gists", open).is(201);
    let mallory = github.user("mallory");
    assert_eq!(column(&github.get("/gists").ok(), "description"), json!(["Open", "Secret"]));
    assert_eq!(github.get("/gists?since=2999-01-01").ok(), json!([]));
    assert_eq!(mallory.get("/gists").ok(), json!([]));
    for listed in [
        mallory.get("/users/octocat/gists"),
        github.get("/gists/public"),
        github.anonymous().get("/gists"),
    ] {
        assert_eq!(column(&listed.ok(), "description"), json!(["Open"]));
    }
    let seen = mallory
        .data(r#"{ user(login: "octocat") { gists(privacy: ALL) { totalCount } } }"#, json!({}));
    assert_eq!(seen["user"]["gists"]["totalCount"], 1);
}

fn others_star_and_fork() {
    let (github, url) = start();
    let (mallory, star, forks) =
        (github.user("mallory"), format!("{url}/star"), format!("{url}/forks"));
    mallory.send("PUT", &star, "").is(204);
    mallory.get(&star).is(204);
    assert_eq!(column(&mallory.get("/gists/starred").ok(), "url"), json!([url]));
    mallory.delete(&star).is(204);
    mallory.get(&star).is(404);

    github.post(&forks, json!({})).is(422);
    let fork = mallory.post(&forks, json!({})).is(201);
    assert_eq!(column(&github.get(&forks).ok(), "owner/login"), json!(["mallory"]));
    assert_eq!(github.get(&url).ok()["forks"][0]["id"], fork["id"]);
    let changed =
        mallory.patch(fork["url"].as_str().unwrap(), json!({"files": {"c.md": null}})).ok();
    assert_eq!((names(&changed).len(), names(&changed["fork_of"]).len()), (1, 2));
}

fn others_comment() {
    let (github, url) = start();
    let (mallory, comments) = (github.user("mallory"), format!("{url}/comments"));
    mallory.post(&comments, json!({"body": ""})).is(422);
    let theirs = mallory.post(&comments, json!({"body": "Hm"})).is(201);
    let own = github.post(&comments, json!({"body": "Yes"})).is(201);
    let [theirs_url, own_url] = [&theirs, &own].map(|comment| comment["url"].as_str().unwrap());
    mallory.delete(own_url).is(404);
    mallory.patch(theirs_url, json!({"body": "Oh"})).ok();
    assert_eq!(github.get(theirs_url).ok()["body"], "Oh");
    let query = "query($id: ID!) { node(id: $id) { ... on GistComment { gist { comments { totalCount } } } } }";
    assert_eq!(
        github.data(query, json!({"id": own["node_id"]}))["node"]["gist"]["comments"]["totalCount"],
        2
    );
    github.delete(theirs_url).is(204);
    assert_eq!(column(&github.get(&comments).ok(), "author_association"), json!(["OWNER"]));
}
