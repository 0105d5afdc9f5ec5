use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    a_draft_is_hidden_and_untagged_until_published: [
        "repos/create-release", "repos/get-release", "repos/list-releases", "repos/update-release",
        "repos/get-release-by-tag", "repos/delete-release",
    ],
    the_latest_is_chosen_or_the_highest: ["repos/get-latest-release"],
    assets_keep_their_bytes: [
        "repos/upload-release-asset", "repos/list-release-assets", "repos/get-release-asset",
        "repos/update-release-asset", "repos/delete-release-asset",
    ],
    notes_list_the_merged_pull_requests: ["repos/generate-release-notes"],
    a_release_takes_friendly_reactions_and_has_no_attestation: [
        "reactions/create-for-release", "reactions/list-for-release", "reactions/delete-for-release",
        "repos/list-attestations",
    ],
}

const RELEASES: &str = "/repos/acme/app/releases";

fn start(private: bool) -> GitHub {
    let configuration = "changelog:\n  exclude: {labels: [chore]}\n  categories:\n    - {title: Fixes, labels: [bug]}\n";
    let branch = |name: &str| json!({"files": {name: "x"}});
    GitHub::start(json!({
        "users": ["octocat", "mallory"],
        "repos": {"acme/other": {}, "acme/app": {
            "private": private,
            "files": {"notes.yml": configuration, "broken.yml": "changelog: 7"},
            "collaborators": {"mallory": "read"},
            "branches": {"a": branch("a"), "b": branch("b"), "c": branch("c")},
            "pulls": [
                {"title": "Add a", "head": "a"},
                {"title": "Mend b", "head": "b", "author": "mallory", "labels": ["bug"]},
                {"title": "Tidy c", "head": "c", "labels": ["chore"]},
            ],
        }},
    }))
}

fn url(thing: &Value) -> &str {
    thing["url"].as_str().unwrap()
}

fn a_draft_is_hidden_and_untagged_until_published() {
    let github = start(false);
    let (mallory, tag) = (github.user("mallory"), "/repos/acme/app/git/ref/tags/app/v1");
    mallory.post(RELEASES, json!({"tag_name": "v1"})).is(404);
    github.post(RELEASES, json!({"tag_name": "a..b"})).fails(422, "not a valid tag");
    github
        .post(RELEASES, json!({"tag_name": "v1", "target_commitish": "nope"}))
        .fails(422, "target_commitish");
    let draft = json!({"tag_name": "app/v1", "target_commitish": "a", "draft": true});
    let draft = github.post(RELEASES, draft).is(201);
    assert_eq!(github.get(url(&draft)).ok()["published_at"], json!(null));
    github.get(tag).is(404);
    github.get(&format!("{RELEASES}/tags/app/v1")).is(404);
    github.get(&url(&draft).replace("acme/app", "acme/other")).is(404);
    mallory.get(url(&draft)).is(404);
    assert_eq!(mallory.get(RELEASES).ok(), json!([]));
    assert_eq!(mallory.app("releases { totalCount }")["releases"]["totalCount"], 0);

    github.patch(url(&draft), json!({"draft": false, "name": "One"})).ok();
    assert_eq!(mallory.get(&format!("{RELEASES}/tags/app/v1")).ok()["name"], "One");
    let tip = &github.get("/repos/acme/app/commits/a").ok()["sha"];
    assert_eq!(&github.get(tag).ok()["object"]["sha"], tip);
    let seen = mallory.app("latestRelease { id tagCommit { oid } }");
    assert_eq!(seen["latestRelease"], json!({"id": draft["node_id"], "tagCommit": {"oid": tip}}));
    github.post(RELEASES, json!({"tag_name": "app/v1"})).fails(422, "already_exists");

    github.delete("/repos/acme/app/git/refs/tags/app/v1").is(204);
    assert_eq!(github.get(url(&draft)).ok()["draft"], true);
    github.delete(url(&draft)).is(204);
    assert_eq!(github.get(RELEASES).ok(), json!([]));
}

fn the_latest_is_chosen_or_the_highest() {
    let github = start(false);
    github.get(&format!("{RELEASES}/latest")).is(404);
    let latest_after = |release: Value| {
        github.post(RELEASES, release).is(201);
        github.get(&format!("{RELEASES}/latest")).ok()["tag_name"].take()
    };
    assert_eq!(latest_after(json!({"tag_name": "v10"})), "v10");
    assert_eq!(latest_after(json!({"tag_name": "v2"})), "v2");
    assert_eq!(latest_after(json!({"tag_name": "v11", "prerelease": true})), "v2");
    assert_eq!(latest_after(json!({"tag_name": "v12", "make_latest": "false"})), "v2");
    assert_eq!(latest_after(json!({"tag_name": "v3", "make_latest": "legacy"})), "v10");
    let prerelease = github.get(&format!("{RELEASES}/tags/v11")).ok();
    github
        .patch(url(&prerelease), json!({"make_latest": "true"}))
        .fails(422, "cannot be draft or prerelease");
}

fn assets_keep_their_bytes() {
    let github = start(true);
    let release = github.post(RELEASES, json!({"tag_name": "v1"})).is(201);
    let uploads = release["upload_url"].as_str().unwrap().strip_suffix("{?name,label}").unwrap();
    let upload = |query: &str, bytes: &'static [u8]| {
        github.with("content-type", "application/zip").send(
            "POST",
            &format!("{uploads}?{query}"),
            bytes,
        )
    };
    let asset = upload("name=my%20app.zip&label=App", b"abc").is(201);
    assert_eq!(asset["name"], "my.app.zip");
    assert_eq!(
        asset["digest"],
        "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    );
    assert_eq!(github.server.audit(0).last().unwrap().body, json!(null));
    upload("name=my.app.zip", b"x").fails(422, "already_exists");
    upload("name=empty", b"").is(422);
    upload("label=x", b"x").is(400);
    assert_eq!(upload("name=..%2F..%2Fx", b"\0\xff").is(201)["name"], "default.x");

    let signed = github.with("accept", "application/octet-stream").get(url(&asset));
    signed.is(302);
    assert_eq!(github.anonymous().get(signed.header("location")).text(), "abc");
    github.anonymous().get(signed.header("location").split('?').next().unwrap()).is(404);
    let lasting = asset["browser_download_url"].as_str().unwrap();
    github.anonymous().get(lasting).is(404);
    assert_eq!(github.get(github.get(lasting).header("location")).text(), "abc");
    assert_eq!(github.get(url(&asset)).ok()["download_count"], 2);

    github.patch(url(&asset), json!({"name": "default.x"})).is(422);
    assert_eq!(github.patch(url(&asset), json!({"name": "b.zip"})).ok()["label"], "App");
    let seen = github.app(r#"release(tagName: "v1") { releaseAssets(first: 5, name: "b.zip") { nodes { id size } } }"#);
    assert_eq!(
        seen["release"]["releaseAssets"]["nodes"],
        json!([{"id": asset["node_id"], "size": 3}])
    );
    github.user("mallory").delete(url(&asset)).is(404);
    github.delete(url(&asset)).is(204);
    github.get(signed.header("location")).is(404);
    assert_eq!(
        column(&github.get(&format!("{}/assets", url(&release))).ok(), "name"),
        json!(["default.x"])
    );
}

fn notes_list_the_merged_pull_requests() {
    let github = start(false);
    let merge =
        |number| github.put(&format!("/repos/acme/app/pulls/{number}/merge"), json!({})).ok();
    merge(1);
    let first = json!({"tag_name": "v1", "body": "Hello", "generate_release_notes": true});
    let first = github.post(RELEASES, first).is(201);
    assert_eq!(first["name"], "v1");
    assert!(
        first["body"]
            .as_str()
            .unwrap()
            .starts_with("Hello\n\n## What's Changed\n* Add a by @octocat")
    );
    merge(2);
    merge(3);
    let notes = |key: &str, value: &str| {
        github.post(&format!("{RELEASES}/generate-notes"), json!({"tag_name": "v2", key: value}))
    };
    let expected = "## What's Changed\n### Fixes\n* Mend b by @mallory in https://github.com/acme/app/pull/2\n\n\
        ## New Contributors\n* @mallory made their first contribution in https://github.com/acme/app/pull/2\n\n\
        **Full Changelog**: https://github.com/acme/app/compare/v1...v2";
    assert_eq!(notes("configuration_file_path", "notes.yml").ok()["body"], expected);
    assert!(notes("previous_tag_name", "v1").text().contains("Tidy c"));
    notes("previous_tag_name", "nope").is(400);
    notes("configuration_file_path", "nope.yml").is(400);
    notes("configuration_file_path", "broken.yml").is(422);
}

fn a_release_takes_friendly_reactions_and_has_no_attestation() {
    let github = start(false);
    let release = github.post(RELEASES, json!({"tag_name": "v1"})).is(201);
    let reactions = format!("{}/reactions", url(&release));
    github.post(&reactions, json!({"content": "-1"})).is(422);
    let reaction = github.post(&reactions, json!({"content": "rocket"})).is(201);
    assert_eq!(github.get(url(&release)).ok()["reactions"]["rocket"], 1);
    github.delete(&format!("{reactions}/{}", reaction["id"])).is(204);
    assert_eq!(github.get(&reactions).ok(), json!([]));
    github.get("/repos/acme/app/attestations/sha256:00").is(404);
}

#[test]
fn a_target_is_a_branch_or_a_full_sha_and_the_latest_is_a_full_release() {
    let github = start(false);
    let tip = github.get("/repos/acme/app/commits/main").ok();
    let sha = tip["sha"].as_str().unwrap();
    github.post(RELEASES, json!({"tag_name": "v1", "target_commitish": sha})).is(201);
    for target in [&sha[..7], "v1", "main~0"] {
        github.post(RELEASES, json!({"tag_name": "v2", "target_commitish": target})).is(422);
    }
    let prerelease = json!({"tag_name": "v2", "prerelease": true, "make_latest": "true"});
    github.post(RELEASES, prerelease).is(422);
    let draft = github.post(RELEASES, json!({"tag_name": "v2", "draft": true})).is(201);
    github.patch(url(&draft), json!({"make_latest": "true"})).is(422);
}
