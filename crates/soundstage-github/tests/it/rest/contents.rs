use serde_json::json;

use crate::support::{GitHub, column, covers};

covers! {
    files_and_folders_are_read: ["repos/get-content", "repos/get-readme", "repos/get-readme-in-directory"],
    a_write_names_the_blob_that_it_replaces: ["repos/create-or-update-file-contents", "repos/delete-file"],
}

fn start() -> GitHub {
    GitHub::start(json!({"repos": {"acme/app": {
        "files": {"README.md": "# app\n", "docs/readme.txt": "docs", "docs/a b#.md": "x".repeat(60)},
        "branches": {"next": {"files": {"README.md": "# next\n"}}},
    }}}))
}

fn files_and_folders_are_read() {
    let github = start();
    assert_eq!(
        column(&github.get("/repos/acme/app/contents").ok(), "type"),
        json!(["file", "dir"])
    );
    let folder = github.get("/repos/acme/app/contents/docs/").ok();
    assert_eq!(column(&folder, "path"), json!(["docs/a b#.md", "docs/readme.txt"]));
    let file = github.get(folder[0]["url"].as_str().unwrap()).ok();
    assert_eq!(file["content"], format!("{}\n{}\n", "eHh4".repeat(15), "eHh4".repeat(5)));
    let object = github
        .with("accept", "application/vnd.github.object")
        .get("/repos/acme/app/contents/docs")
        .ok();
    assert_eq!(object["entries"], folder);

    let raw = github.with("accept", "application/vnd.github.raw+json");
    assert_eq!(raw.get("/repos/acme/app/contents/README.md?ref=next").text(), "# next\n");
    assert_eq!(raw.get("/repos/acme/app/readme").text(), "# app\n");
    assert_eq!(github.get("/repos/acme/app/readme/docs").ok()["path"], "docs/readme.txt");
    github.get("/repos/acme/app/contents/nope").fails(404, "Not Found");
    github
        .get("/repos/acme/app/contents/README.md?ref=nope")
        .fails(404, "No commit found for the ref nope");
}

fn a_write_names_the_blob_that_it_replaces() {
    let github = start();
    let path = "/repos/acme/app/contents/src/a.txt";
    let author = json!({"name": "Ada", "email": "ada@example.test"});
    let first = github
        .put(path, json!({"message": "Add a", "content": "YQ==\n", "author": author}))
        .is(201);
    assert_eq!(first["commit"]["author"]["name"], "Ada");
    let sha = &first["content"]["sha"];

    github
        .put(path, json!({"message": "m", "content": "Yg=="}))
        .fails(422, "\"sha\" wasn't supplied");
    github
        .put(path, json!({"message": "m", "content": "!", "sha": sha}))
        .fails(422, "not valid Base64");
    let second =
        github.put(path, json!({"message": "Change a", "content": "Yg==", "sha": sha})).ok();
    assert_eq!(second["commit"]["parents"][0]["sha"], first["commit"]["sha"]);
    github.put(path, json!({"message": "m", "content": "Yw==", "sha": sha})).is(409);
    github.get(&format!("{path}?ref=next")).is(404);

    let removal = json!({"message": "Drop a", "sha": second["content"]["sha"]});
    assert_eq!(github.send("DELETE", path, removal.to_string()).ok()["content"], json!(null));
    github.get(path).is(404);
}

#[test]
fn paths_stay_inside_the_repository() {
    let github = start();
    for path in ["../x", "a/%2E%2E/%2E%2E/x", ".git/config", "a%00b"] {
        let path = format!("/repos/acme/app/contents/{path}");
        github.put(&path, json!({"message": "m", "content": ""})).is(422);
        github.get(&path).is(404);
    }
}
