//! Branch protection and rulesets, as pushes and merges meet them.

use serde_json::{Value, json};

use crate::support::{GitHub, Ran, Shell};

const APP: &str = "/repos/acme/app";
const PULL: &str = "/repos/acme/app/pulls/1";

/// Runs `script` on a fresh copy of `main`. In it, `c FILE` commits a new file.
fn attempt(clone: &Shell, script: &str) -> Ran {
    let start = r#"c() { mkdir -p "$(dirname "$1")"; echo x > "$1"; git add .; git commit -qm "Add $1"; }
        git fetch -q; git reset -q --hard origin/main"#;
    clone.run("bash", &["-euc", &format!("{start}; {script}")])
}

fn decision(github: &GitHub) -> Value {
    github.app("pullRequest(number: 1) { reviewDecision }")["pullRequest"]["reviewDecision"].take()
}

#[test]
fn protection_declines_a_push_unless_an_admin_is_exempt() {
    let github =
        GitHub::guarded(json!({"main": {"approvals": 1, "checks": ["ci"]}, "release/*": {}}));
    let [admin, hubot] = ["octocat", "hubot"].map(|login| github.shell(login).checkout("acme/app"));
    let before = github.tip("main");
    let push = attempt(&hubot, "c b; git push");
    push.fails("remote: error: GH006: Protected branch update failed for refs/heads/main.");
    push.fails("remote: - Changes must be made through a pull request.");
    push.fails("remote: - Required status check \"ci\" is expected.");
    push.fails("(protected branch hook declined)");
    attempt(&hubot, "c b; git push --atomic origin main main:side").fails("atomic");
    github.get(&format!("{APP}/branches/side")).is(404);
    assert_eq!(github.tip("main"), before);

    github.report("ci", "success");
    github.review_as("alice", "APPROVE");
    attempt(&hubot, "git push origin origin/feature:main").ok();
    assert_eq!(github.get(PULL).ok()["merged"], true);

    let bypass = attempt(&admin, "c b; git push");
    bypass.ok();
    assert!(bypass.stderr.contains("Bypassed rule violations for refs/heads/main:"), "{bypass:?}");
    attempt(&admin, "git push -f origin HEAD^:main").fails("Cannot force-push to this branch");
    attempt(&admin, "git push origin :release/1").fails("Cannot delete this branch");
    github.protect(json!({"lock_branch": true, "enforce_admins": true})).ok();
    attempt(&admin, "c c; git push").fails("Cannot change this locked branch");
    github.protect(json!({"allow_force_pushes": true})).ok();
    attempt(&hubot, "git push -f origin HEAD^:main").ok();
}

#[test]
fn each_rule_of_a_ruleset_declines_its_push() {
    let github = GitHub::guarded(json!({}));
    let clone = github.shell("octocat").checkout("acme/app");
    let starts = |text| json!({"operator": "starts_with", "pattern": text});
    let big = "head -c 1100000 /dev/zero > big; c b; git push";
    for (target, kind, parameters, script, words) in [
        ("branch", "creation", json!({}), "git push origin main:new", "creations being restricted"),
        (
            "branch",
            "non_fast_forward",
            json!({}),
            "git push -f origin main:feature",
            "Cannot force-push",
        ),
        ("branch", "required_signatures", json!({}), "c b; git push", "verified signatures"),
        (
            "branch",
            "required_linear_history",
            json!({}),
            "git merge --no-ff origin/feature; git push",
            "merge commits",
        ),
        (
            "branch",
            "commit_message_pattern",
            starts("fix:"),
            "c b; git push",
            "Commit message must start",
        ),
        ("branch", "commit_author_email_pattern", starts("z"), "c b; git push", "author email"),
        ("branch", "committer_email_pattern", starts("z"), "c b; git push", "Committer email"),
        (
            "branch",
            "branch_name_pattern",
            starts("fix/"),
            "git push origin main:new",
            "Branch name must",
        ),
        (
            "tag",
            "tag_name_pattern",
            starts("v"),
            "git tag -am One 1; git push --tags",
            "Tag name must",
        ),
        (
            "push",
            "file_path_restriction",
            json!({"restricted_file_paths": ["ci/**/*"]}),
            "c ci/a/b; git push",
            "ci/a/b",
        ),
        (
            "push",
            "file_extension_restriction",
            json!({"restricted_file_extensions": ["*.exe"]}),
            "c a.exe; git push",
            "a.exe",
        ),
        (
            "push",
            "max_file_path_length",
            json!({"max_file_path_length": 3}),
            "c long; git push",
            "3 characters",
        ),
        ("push", "max_file_size", json!({"max_file_size": 1}), big, "1 MB: big"),
    ] {
        let ruleset = json!({
            "target": target,
            "conditions": {"ref_name": {"include": ["~ALL"], "exclude": []}},
            "rules": [{"type": kind, "parameters": parameters}],
        });
        let id = github.add_ruleset(APP, ruleset).is(201)["id"].take();
        let push = attempt(&clone, script);
        for words in
            [words, "GH013: Repository rule violations found for refs/", "push declined due to"]
        {
            push.fails(words);
        }
        github.delete(&format!("{APP}/rulesets/{id}")).is(204);
    }
}

#[test]
fn required_checks_gate_a_merge() {
    let github = GitHub::guarded(json!({"main": {"checks": ["a", "b"], "strict": true}}));
    let refused = |words| github.merge_as("hubot", "merge").fails(405, words);
    refused("2 of 2 required status checks are expected.");
    github.report("a", "failure");
    refused("have not succeeded: 1 expected and 1 failing.");
    github.report("a", "success");
    github.run_check("ci", json!({"name": "b", "status": "in_progress"})).is(201);
    refused("Required status check \"b\" is in progress.");
    assert_eq!(github.merge_state(), "blocked");
    github.run_check("ci", json!({"name": "b", "conclusion": "skipped"})).is(201);
    assert_eq!(github.merge_state(), "clean");
    github.report("optional", "failure");
    assert_eq!(github.merge_state(), "unstable");

    github.commit_as("octocat", "main", "b").is(201);
    assert_eq!(github.merge_state(), "behind");
    refused("are expected.");
    github.put(&format!("{PULL}/update-branch"), json!({})).is(202);
    github.report("a", "success");
    github.report("b", "success");
    github.merge_as("hubot", "merge").ok();
}

#[test]
fn a_check_that_is_tied_to_an_app_counts_only_from_it() {
    let github = GitHub::guarded(json!({}));
    let app = github.run_check("ci", json!({"name": "other"})).is(201)["app"]["id"].take();
    let checks = json!({"strict": false, "checks": [{"context": "test", "app_id": app}]});
    github.protect(json!({"required_status_checks": checks})).ok();
    let passed = json!({"name": "test", "conclusion": "success"});
    github.report("test", "success");
    github.run_check("lint", passed.clone()).is(201);
    github.merge_as("hubot", "merge").fails(405, "is expected.");
    github.run_check("ci", passed).is(201);
    github.merge_as("hubot", "merge").ok();
}

#[test]
fn required_reviews_gate_a_merge() {
    let github = GitHub::guarded(json!({}));
    let refused = |words| github.merge_as("hubot", "merge").fails(405, words);
    assert_eq!(decision(&github), Value::Null);
    let reviews = json!({"dismiss_stale_reviews": true, "require_code_owner_reviews": true});
    github.protect(json!({"required_pull_request_reviews": reviews, "required_conversation_resolution": true})).ok();
    github.review_as("mallory", "APPROVE");
    refused("At least 1 approving review is required by reviewers with write access.");
    github.review_as("alice", "REQUEST_CHANGES");
    refused("1 review requesting changes");
    assert_eq!(decision(&github), "CHANGES_REQUESTED");
    github.review_as("alice", "APPROVE");
    refused("Waiting on code owner review from octocat.");
    github.review_as("octocat", "APPROVE");
    assert_eq!(decision(&github), "APPROVED");
    github.commit_as("hubot", "feature", "b").is(201);
    assert_eq!(decision(&github), "REVIEW_REQUIRED");

    github.review_as("octocat", "APPROVE");
    let comment =
        json!({"body": "Why?", "commit_id": github.tip("feature"), "path": "a.txt", "line": 1});
    github.post(&format!("{PULL}/comments"), comment).is(201);
    refused("All comments must be resolved.");
    let threads = github.app("pullRequest(number: 1) { reviewThreads(first: 1) { nodes { id } } }");
    let thread = &threads["pullRequest"]["reviewThreads"]["nodes"][0]["id"];
    github.mutate("resolveReviewThread", json!({"threadId": thread}), "clientMutationId");
    github.merge_as("hubot", "merge").ok();
}

#[test]
fn a_ruleset_binds_admins_and_judges_the_merge_commit() {
    let github = GitHub::guarded(json!({}));
    let reviews = json!({
        "required_approving_review_count": 0,
        "dismiss_stale_reviews_on_push": false,
        "require_code_owner_review": false,
        "require_last_push_approval": true,
        "required_review_thread_resolution": false,
        "allowed_merge_methods": ["squash"],
    });
    let ruleset = json!({"rules": [
        {"type": "pull_request", "parameters": reviews},
        {"type": "commit_message_pattern", "parameters": {"operator": "regex", "pattern": "^feat: "}},
    ]});
    github.add_ruleset(APP, ruleset).is(201);
    github.commit_as("alice", "feature", "b").is(201);
    github.review_as("alice", "APPROVE");
    github.merge_as("octocat", "squash").fails(405, "someone other than alice");
    github.review_as("octocat", "APPROVE");
    github.merge_as("octocat", "rebase").fails(405, "Rebase merges are not allowed");
    github.merge_as("octocat", "squash").fails(405, "Commit message must match a given regex");
    github
        .put(&format!("{PULL}/merge"), json!({"merge_method": "squash", "commit_title": "feat: a"}))
        .ok();
}

#[test]
fn a_bypass_for_pull_requests_does_not_cover_pushes() {
    let github = GitHub::guarded(json!({}));
    let bypass = json!([{"actor_type": "OrganizationAdmin", "bypass_mode": "pull_request"}]);
    github
        .add_ruleset(APP, json!({"rules": [{"type": "update"}], "bypass_actors": bypass}))
        .is(201);
    let move_main = json!({"sha": github.tip("feature")});
    github
        .patch(&format!("{APP}/git/refs/heads/main"), move_main)
        .fails(422, "Cannot update this protected ref.");
    for (login, may) in [("hubot", false), ("octocat", true)] {
        let pull = github.user(login).app("pullRequest(number: 1) { viewerCanMergeAsAdmin }");
        assert_eq!(pull["pullRequest"]["viewerCanMergeAsAdmin"], may);
        github.merge_as(login, "merge").is(if may { 200 } else { 405 });
    }
}

#[test]
fn merge_messages_follow_the_settings() {
    for (method, settings, message) in [
        (
            "merge",
            json!({"merge_commit_title": "PR_TITLE", "merge_commit_message": "BLANK"}),
            "Add a (#1)",
        ),
        (
            "squash",
            json!({"squash_merge_commit_title": "PR_TITLE", "squash_merge_commit_message": "PR_BODY"}),
            "Add a (#1)\n\nWhy\n\nCo-authored-by: octocat <1000001+octocat@users.noreply.github.com>",
        ),
    ] {
        let github = GitHub::guarded(json!({}));
        github.patch(APP, settings).ok();
        github.merge_as("hubot", method).ok();
        assert_eq!(github.get(&format!("{APP}/commits/main")).ok()["commit"]["message"], message);
    }
}

#[test]
fn protection_follows_a_renamed_branch() {
    let github = GitHub::guarded(json!({"release/1": {"approvals": 1}}));
    let (path, name) = (format!("{APP}/branches/release/1/rename"), json!({"new_name": "stable"}));
    github.user("hubot").post(&path, name.clone()).is(403);
    github.get(&format!("{APP}/branches/stable")).is(404);
    assert_eq!(github.post(&path, name).is(201)["protected"], true);
    github.commit_as("hubot", "stable", "b").is(409);
}
