use serde_json::json;

use crate::support::{GitHub, column};

fn start() -> GitHub {
    GitHub::start(json!({"repos": {"acme/app": {
        "files": {"README.md": "# app\n", "src/lib.rs": "one\ntwo\n"},
        "branches": {"feature": {"files": {"a.txt": "a\n"}, "message": "Add a\n\nBecause."}},
    }}}))
}

#[test]
fn trees_and_blobs() {
    let found = start().app(
        r#"root: object(expression: "main:") { ... on Tree { entries { name type } } }
           src: object(expression: "HEAD:src") { ... on Tree { entries { path lineCount mode } } }
           file: object(expression: "feature:a.txt") { ... on Blob { text byteSize isBinary } }
           missing: object(expression: "main:a.txt") { oid }"#,
    );
    let expected = json!({
        "root": {"entries": [{"name": "README.md", "type": "blob"}, {"name": "src", "type": "tree"}]},
        "src": {"entries": [{"path": "src/lib.rs", "lineCount": 2, "mode": 0o100644}]},
        "file": {"text": "a\n", "byteSize": 2, "isBinary": false},
        "missing": null,
    });
    assert_eq!(found, expected);
}

#[test]
fn commits_history_and_comparisons() {
    let found = start().app(
        r#"feature: ref(qualifiedName: "feature") { prefix target { ... on Commit {
             messageHeadline messageBody additions parents { totalCount } file(path: "a.txt") { size }
             history { totalCount } touching: history(path: "a.txt") { totalCount } } } }
           defaultBranchRef { compare(headRef: "feature") { status aheadBy behindBy commits { totalCount } } }"#,
    );
    let count = |count| json!({"totalCount": count});
    let expected = json!({
        "feature": {"prefix": "refs/heads/", "target": {
            "messageHeadline": "Add a", "messageBody": "Because.", "additions": 1, "parents": count(1),
            "file": {"size": 2}, "history": count(2), "touching": count(1),
        }},
        "defaultBranchRef": {"compare": {"status": "AHEAD", "aheadBy": 1, "behindBy": 0, "commits": count(1)}},
    });
    assert_eq!(found, expected);
}

#[test]
fn refs_are_created_moved_and_deleted() {
    let github = start();
    let tip = |branch| github.get(&format!("/repos/acme/app/commits/{branch}")).ok()["sha"].take();
    let branches = || {
        column(
            &github.app(r#"refs(refPrefix: "refs/heads/", first: 9) { nodes { name } }"#)["refs"]["nodes"],
            "name",
        )
    };
    let input = json!({"repositoryId": github.app("id")["id"], "name": "refs/heads/a/b", "oid": tip("feature")});
    let id = github.mutate("createRef", input.clone(), "ref { id }")["ref"]["id"].take();
    assert_eq!(branches(), json!(["a/b", "feature", "main"]));
    assert_eq!(github.refused("createRef", input)["type"], "UNPROCESSABLE");

    assert_eq!(
        github.refused("updateRef", json!({"refId": id, "oid": tip("main")}))["type"],
        "UNPROCESSABLE"
    );
    let forced = json!({"refId": id, "oid": tip("main"), "force": true});
    assert_eq!(
        github.mutate("updateRef", forced, "ref { target { oid } }")["ref"]["target"]["oid"],
        tip("main")
    );
    github.mutate("deleteRef", json!({"refId": id}), "clientMutationId");
    assert_eq!(branches(), json!(["feature", "main"]));
}
