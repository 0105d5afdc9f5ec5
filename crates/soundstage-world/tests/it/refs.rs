//! Refs, contents and history.

use serde_json::json;
use soundstage_world::*;

use crate::support::{Stage, refused};

fn stage() -> Stage {
    Stage::new(json!({"branches": {"topic/a": {"files": {"docs/a.txt": "a\n"}}}}))
}

#[test]
fn hostile_names_and_paths_are_refused() {
    let mut stage = stage();
    let (main, long) = (stage.tip("main").sha, "x".repeat(300));
    for name in [
        "../../config",
        "a..b",
        "a//b",
        "a/",
        "a\0b",
        "a b",
        "a.lock",
        ".a",
        "HEAD",
        "a@{1}",
        &long,
        "topic",
        "main/x",
    ] {
        refused(
            stage.world.create_ref(&stage.admin, stage.repo, &branch_ref(name), main),
            422,
            "Ref(",
        );
        assert!(name == "HEAD" || stage.git().resolve(name).is_none(), "{name}");
    }
    refused(
        stage.world.create_ref(&stage.admin, stage.repo, "refs/pull/1/head", main),
        422,
        "read-only",
    );
    for path in [
        "",
        "../x",
        "/x",
        "a//b",
        "a/./b",
        ".git/config",
        "a/.GIT/x",
        "git~1/x",
        "a\0b",
        "README.md/x",
    ] {
        let edit = FileEdit {
            path: path.into(),
            content: Some(vec![]),
            message: "Add".into(),
            ..FileEdit::default()
        };
        refused(stage.world.edit_file(&stage.admin, stage.repo, edit), 422, "");
    }
    assert_eq!((stage.tip("main").sha, stage.git().refs("refs/").unwrap().len()), (main, 2));
}

#[test]
fn refs_move_only_as_github_allows() {
    let mut stage = stage();
    let (main, topic) = (stage.tip("topic/a~1").sha, stage.tip("heads/topic/a").sha);
    let Stage { world, admin, repo, .. } = &mut stage;
    refused(
        world.create_ref(admin, *repo, "refs/heads/main", main),
        422,
        "Reference already exists",
    );
    refused(
        world.update_ref(admin, *repo, "refs/heads/topic/a", main, false),
        422,
        "not a fast forward",
    );
    refused(world.delete_ref(admin, *repo, "refs/heads/main"), 422, "default branch");

    let create = RefUpdate { name: branch_ref("new"), old: None, new: Some(main) };
    let updates =
        [create, RefUpdate { name: branch_ref("main"), old: Some(topic), new: Some(main) }];
    let stale = Err(RefRefusal::Stale { actual: Some(main), expected: Some(topic) });
    assert_eq!(
        world.push(admin, *repo, &updates, true).unwrap(),
        [Err(RefRefusal::Atomic), stale.clone()]
    );
    assert_eq!(world.push(admin, *repo, &updates, false).unwrap(), [Ok(()), stale]);

    world.delete_ref(admin, *repo, "refs/heads/topic/a").unwrap();
    world.create_ref(admin, *repo, "refs/heads/topic", topic).unwrap();
    assert_eq!(stage.tip(&topic.to_string()[..7]).sha, topic);
}

#[test]
fn replacing_a_file_needs_its_blob() {
    let mut stage = stage();
    let edit = FileEdit {
        path: "README.md".into(),
        content: Some(vec![]),
        message: "Edit".into(),
        ..FileEdit::default()
    };
    refused(
        stage.world.edit_file(&stage.admin, stage.repo, edit.clone()),
        422,
        "\"sha\" wasn't supplied",
    );
    let stale = FileEdit { sha: Some("1".repeat(40)), ..edit };
    refused(
        stage.world.edit_file(&stage.admin, stage.repo, stale),
        409,
        "README.md does not match",
    );
    stage.commit("topic/a", "docs/a.txt", None, "Remove");
    assert_eq!(stage.tip("topic/a").tree, stage.tip("main").tree);
    assert_eq!(
        stage.world.read_file(stage.repo, "gone", "README.md"),
        Err(Error::NoSuchRef("gone".into()))
    );
}

#[test]
fn history_is_filtered_and_compared() {
    let mut stage = stage();
    let added = stage.tip("topic/a").sha;
    stage.commit("topic/a", "b.txt", Some("b"), "Add b");
    stage.commit("main", "c.txt", Some("c"), "Add c");
    let filter = CommitFilter {
        revision: Some("topic/a".into()),
        path: Some("docs".into()),
        ..CommitFilter::default()
    };
    assert_eq!(stage.world.commits(&stage.admin, stage.repo, &filter).unwrap(), [added]);
    let compared = stage.world.compare(&stage.admin, stage.repo, "main", "acme:topic/a").unwrap();
    assert_eq!((compared.status(), compared.commits.len(), compared.behind_by), ("diverged", 2, 1));
}
