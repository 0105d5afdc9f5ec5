//! Pull requests: diffs, merges, and how they follow their branches.

use serde_json::json;
use soundstage_world::*;

use crate::support::{Stage, refused};

const LINES: &str = "one\ntwo\nthree\nfour\n";

/// Issue 1, and pull request 2 from `feature`, which fixes it.
fn stage() -> Stage {
    Stage::new(json!({
        "files": {"old.txt": LINES},
        "branches": {"feature": {"files": {"a.txt": "a\n"}, "message": "Write a\n\nBecause."}, "same": {}},
        "issues": [{"title": "Crash"}],
        "pulls": [{"title": "Add a", "head": "feature", "author": "hubot", "body": "Fixes #1, closes acme/lib#1"}],
    }))
}

fn merge(stage: &mut Stage, method: MergeMethod) -> Result<Sha> {
    stage.world.merge_pull(
        &stage.admin,
        stage.repo,
        2,
        MergeRequest { method, ..MergeRequest::default() },
    )
}

fn open(stage: &mut Stage, head: &str, base: &str) -> Result<PullId> {
    let new = NewPull {
        title: "More".into(),
        head: head.into(),
        base: base.into(),
        ..NewPull::default()
    };
    stage.world.create_pull(&stage.admin, stage.repo, new)
}

#[test]
fn pointless_pull_requests_are_refused() {
    let mut stage = stage();
    refused(open(&mut stage, "nowhere", "main"), 422, "head");
    refused(open(&mut stage, "feature", "nowhere"), 422, "base");
    refused(open(&mut stage, "same", "main"), 422, "No commits between main and same");
    refused(
        open(&mut stage, "acme:feature", "main"),
        422,
        "A pull request already exists for acme:feature.",
    );
}

#[test]
fn the_diff_follows_the_head_and_ignores_the_base() {
    let mut stage = stage();
    stage.commit("main", "base.txt", Some("base\n"), "Move the base");
    stage.commit("feature", "old.txt", None, "Remove");
    let head = stage.commit("feature", "new.txt", Some(LINES), "Add");
    assert_eq!(stage.git().target("refs/pull/2/head"), Some(head));
    let files = stage.world.pull_files(stage.pull(2)).unwrap();
    let seen: Vec<_> =
        files.iter().map(|file| (file.path.as_str(), file.status, file.patch.as_deref())).collect();
    assert_eq!(
        seen,
        [
            ("a.txt", FileStatus::Added, Some("@@ -0,0 +1 @@\n+a")),
            ("new.txt", FileStatus::Renamed, None)
        ]
    );
    let stats = stage.world.pull_stats(stage.pull(2)).unwrap();
    assert_eq!(stats, PullStats { commits: 3, additions: 1, deletions: 0, changed_files: 2 });
    let mails =
        stage.git().format_patch(&stage.world.pull_commits(stage.pull(2)).unwrap()).unwrap();
    assert!(String::from_utf8(mails).unwrap().contains("Subject: [PATCH 1/3] Write a"));

    stage.commit("feature", "long.txt", Some(&"line\n".repeat(20_001)), "Grow");
    refused(stage.world.pull_diff(stage.pull(2)), 406, "maximum number of lines (20000)");
}

#[test]
fn each_method_merges_and_closes_the_named_issues() {
    for (method, parents, author, message) in [
        (MergeMethod::Merge, 2, "octocat", "Merge pull request #2 from acme/feature\n\nAdd a"),
        (
            MergeMethod::Squash,
            1,
            "hubot",
            "Write a (#2)\n\nBecause.\n\nCo-authored-by: octocat <1000001+octocat@users.noreply.github.com>",
        ),
        (MergeMethod::Rebase, 1, "octocat", "Write a\n\nBecause."),
    ] {
        let mut stage = stage();
        let base = stage.commit("main", "base.txt", Some("base\n"), "Move the base");
        let merged = merge(&mut stage, method).unwrap();
        let tip = stage.tip("main");
        assert_eq!((tip.sha, tip.parents[0], tip.parents.len()), (merged, base, parents));
        assert_eq!((tip.author.name.as_str(), tip.message.as_str()), (author, message));
        assert!(stage.read("main", "a.txt").is_some() && stage.read("main", "base.txt").is_some());
        assert_eq!(stage.pull(2).merge.unwrap().commit, merged);
        assert_eq!(stage.world.pull_files(stage.pull(2)).unwrap().len(), 1);
        assert_eq!(stage.issue(1).state_reason, Some(StateReason::Completed));
        assert!(
            !stage
                .world
                .issue(&stage.admin, stage.world.repo_id("acme", "lib").unwrap(), 1)
                .unwrap()
                .is_open()
        );
        refused(merge(&mut stage, method), 405, "not mergeable");
    }
}

#[test]
fn drafts_stale_heads_and_conflicts_do_not_merge() {
    let mut stage = stage();
    stage.world.set_draft(&stage.admin, stage.repo, 2, true).unwrap();
    refused(merge(&mut stage, MergeMethod::Merge), 405, "still a draft");
    stage.world.set_draft(&stage.admin, stage.repo, 2, false).unwrap();
    let stale =
        MergeRequest { sha: Some(stage.tip("main").sha.to_string()), ..MergeRequest::default() };
    refused(
        stage.world.merge_pull(&stage.admin, stage.repo, 2, stale),
        409,
        "Head branch was modified",
    );

    let trial = stage.world.mergeability(stage.pull(2)).unwrap();
    assert_eq!(trial, Mergeability::Clean(stage.git().target("refs/pull/2/merge").unwrap()));
    stage.commit("main", "a.txt", Some("other\n"), "Clash");
    assert_eq!(stage.world.mergeability(stage.pull(2)).unwrap(), Mergeability::Conflicting);
    refused(merge(&mut stage, MergeMethod::Squash), 405, "not mergeable");
    assert!(stage.issue(1).is_open());
}

#[test]
fn a_head_that_reaches_its_base_counts_as_merged() {
    let mut stage = stage();
    stage
        .world
        .update_ref(&stage.admin, stage.repo, "refs/heads/main", stage.tip("feature").sha, false)
        .unwrap();
    assert!(stage.pull(2).merge.is_some() && !stage.issue(1).is_open());
    assert_eq!(stage.world.pull_commits(stage.pull(2)).unwrap().len(), 1);
}

#[test]
fn deleting_the_head_closes_it_until_the_branch_is_restored() {
    let mut stage = stage();
    let (head, reopen) = (
        stage.tip("feature").sha,
        PullUpdate { state: Some(State::Open), ..PullUpdate::default() },
    );
    stage.world.delete_ref(&stage.admin, stage.repo, "refs/heads/feature").unwrap();
    assert!(!stage.issue(2).is_open() && stage.pull(2).merge.is_none() && stage.issue(1).is_open());
    refused(
        stage.world.update_pull(&stage.admin, stage.repo, 2, reopen.clone()),
        422,
        "branch has been deleted",
    );
    stage.world.create_ref(&stage.admin, stage.repo, "refs/heads/feature", head).unwrap();
    stage.world.update_pull(&stage.admin, stage.repo, 2, reopen).unwrap();
    assert!(stage.issue(2).is_open());
}

#[test]
fn a_stacked_pull_request_moves_to_the_merged_ones_base() {
    let mut stage = stage();
    let settings = RepoSettings { delete_branch_on_merge: true, ..RepoSettings::default() };
    stage.world.update_repo(&stage.admin, stage.repo, settings).unwrap();
    stage.commit("same", "b.txt", Some("b\n"), "Add b");
    let stacked = open(&mut stage, "same", "feature").unwrap();
    merge(&mut stage, MergeMethod::Merge).unwrap();
    assert_eq!(stage.git().branch("feature"), None);
    assert_eq!(
        (stage.world[stacked].base.branch.as_str(), stage.issue(3).state),
        ("main", State::Open)
    );
}

#[test]
fn a_commits_keyword_counts_once_it_reaches_the_default_branch() {
    let mut stage = stage();
    let fix = stage.commit("same", "b.txt", Some("b\n"), "Resolves #1");
    assert_eq!(stage.timeline(1).last(), Some(&IssueEvent::Referenced(stage.repo, fix)));
    stage.world.update_ref(&stage.admin, stage.repo, "refs/heads/main", fix, false).unwrap();
    let closer = Some(Closer::Commit(stage.repo, fix));
    assert_eq!(
        stage.timeline(1).last(),
        Some(&IssueEvent::Closed { reason: Some(StateReason::Completed), closer })
    );
}
