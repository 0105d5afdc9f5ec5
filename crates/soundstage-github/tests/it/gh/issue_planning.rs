//! The commands that file, tie, move and guard issues.

use serde_json::{Value, json};

use super::world;
use crate::support::{GitHub, Shell, column};

fn start() -> (GitHub, Shell) {
    let github = world::start();
    github
        .post("/repos/acme/app/milestones", json!({"title": "v1", "description": "First"}))
        .is(201);
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    (github, gh)
}

fn issue(github: &GitHub, number: u64) -> Value {
    github.get(&format!("/repos/acme/app/issues/{number}")).ok()
}

#[test]
fn create_and_edit_with_every_tie() {
    let (github, gh) = start();
    let ties = || {
        let fields = "milestone,issueType,parent,subIssues,blockedBy,blocking";
        let jq = "[.milestone.title, .issueType.name, .parent.number, (.subIssues, .blockedBy, .blocking | [.nodes[].number])]";
        gh.sh(&format!("gh issue view 4 --json {fields} --jq '{jq}'")).json()
    };
    gh.sh("gh issue create -t Part -b B --milestone v1 --type Bug --parent 1 --blocked-by 2 --blocking 1").ok();
    assert_eq!(ties(), json!(["v1", "Bug", 1, [], [2], [1]]));
    gh.sh("gh issue view 4").says(&["milestone:\tv1", "Bug"]);
    gh.terminal().sh("gh issue view 4").says(&["v1", "Bug", "Crash", "Typo"]);
    gh.terminal().sh("gh issue view 1").says(&["Sub-issues", "Part"]);

    gh.sh("gh issue edit 4 --remove-milestone --remove-type --remove-parent --remove-blocked-by 2 --remove-blocking 1").ok();
    assert_eq!(ties(), json!([null, null, null, [], [], []]));
    gh.sh("gh issue edit 4 -m v1 --type Task --parent 2 --add-sub-issue 1 --add-blocked-by 1 --add-blocking 2").ok();
    assert_eq!(ties(), json!(["v1", "Task", 2, [1], [1], [2]]));
    gh.sh("gh issue edit 2 --parent 1").fails("circular");
    gh.sh("gh issue edit 4 --remove-sub-issue 1").ok();
    assert_eq!(issue(&github, 4)["sub_issues_summary"]["total"], 0);
    gh.sh("gh issue edit 4 --type Saga").fails("Saga");
    gh.sh("gh pr edit 3 --milestone v1").ok();
    assert_eq!(issue(&github, 3)["milestone"]["open_issues"], 2);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn every_json_field_is_answered() {
    let (github, gh) = start();
    gh.sh("gh issue edit 2 --milestone v1 --type Bug --add-sub-issue 1 --add-blocking 1").ok();
    for command in ["view 2", "list", "status"] {
        let listed = gh.sh(&format!("gh issue {command} --json")).stderr;
        // GitHub refuses this field of classic projects.
        let fields: Vec<_> =
            listed.lines().skip(1).map(str::trim).filter(|it| *it != "projectCards").collect();
        assert!(fields.contains(&"subIssuesSummary"), "{listed}");
        gh.sh(&format!("gh issue {command} --json {}", fields.join(","))).says(&["First"]);
    }
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn close_as_a_duplicate() {
    let (github, gh) = start();
    let canonical =
        || github.app("issue(number: 2) { duplicateOf { number } }")["issue"]["duplicateOf"].take();
    gh.sh("gh issue close 2 --duplicate-of 1").ok();
    assert_eq!(issue(&github, 2)["state_reason"], "duplicate");
    assert_eq!(canonical(), json!({"number": 1}));
    gh.sh("gh issue reopen 2 --comment Different").ok();
    assert_eq!(canonical(), Value::Null);
    gh.sh("gh issue comment 2 --edit-last --body Other; gh issue comment 2 --delete-last --yes")
        .ok();
    gh.sh("gh issue comment 2 --edit-last --create-if-none --body Anew").ok();
    assert_eq!(
        column(&github.get("/repos/acme/app/issues/2/comments").ok(), "body"),
        json!(["Anew"])
    );
}

#[test]
fn lock_and_unlock() {
    let (github, gh) = start();
    for (group, number) in [("issue", 1), ("pr", 3)] {
        gh.terminal().sh(&format!("gh {group} lock {number} --reason off_topic")).says(&["Locked"]);
        assert_eq!(issue(&github, number)["active_lock_reason"], "off-topic");
        github
            .shell("mallory")
            .sh(&format!("gh {group} comment {number} -R acme/app -b Hi"))
            .fails("issue is locked");
        gh.sh(&format!("gh {group} unlock {number}")).ok();
        assert_eq!(issue(&github, number)["locked"], false);
    }
}

#[test]
fn three_pins_at_most() {
    let (github, gh) = start();
    for _ in 0..2 {
        github.post("/repos/acme/app/issues", json!({"title": "More"})).is(201);
    }
    gh.sh("for n in 2 1 4; do gh issue pin $n; done").ok();
    gh.sh("gh issue pin 5").fails("Maximum 3 pinned issues");
    gh.terminal().sh("gh issue unpin 1; gh issue pin 5").says(&["Unpinned issue", "Pinned issue"]);
    let pins = github.app("pinnedIssues(first: 3) { nodes { issue { number } } }");
    assert_eq!(column(&pins["pinnedIssues"]["nodes"], "issue/number"), json!([2, 4, 5]));
}

#[test]
fn delete() {
    let (github, gh) = start();
    gh.sh("gh issue edit 2 --add-sub-issue 1").ok();
    github.shell("hubot").sh("gh issue delete 1 -R acme/app --yes").fails("correct permissions");
    gh.terminal().sh("gh issue delete 1 --yes").says(&["Deleted issue"]);
    github.get("/repos/acme/app/issues/1").fails(410, "This issue was deleted");
    gh.sh("gh issue view 1").fails("Could not resolve");
    assert_eq!(github.get("/repos/acme/app/issues/comments").ok(), json!([]));
    assert_eq!(column(&github.get("/repos/acme/app/issues").ok(), "number"), json!([3, 2]));
    assert_eq!(issue(&github, 2)["sub_issues_summary"]["total"], 0);
}

#[test]
fn transfer() {
    let (github, gh) = start();
    github.post("/orgs/acme/repos", json!({"name": "lib"})).is(201);
    github.post("/user/repos", json!({"name": "own"})).is(201);
    github.post("/repos/acme/lib/issues", json!({"title": "Earlier"})).is(201);
    gh.sh("gh issue edit 1 --add-label docs --milestone v1; gh issue pin 1").ok();
    gh.sh("gh issue transfer 1 octocat/own").fails("same owner");
    assert_eq!(gh.sh("gh issue transfer 1 acme/lib").ok(), "https://github.com/acme/lib/issues/2");

    let old = github.get("/repos/acme/app/issues/1");
    old.is(301);
    let moved = github.get(old.header("location")).ok();
    assert_eq!(
        json!([moved["comments"], column(&moved["labels"], "name"), moved["milestone"]]),
        json!([1, ["bug"], null])
    );
    assert_eq!(gh.sh("gh api repos/acme/app/issues/1/comments --jq '.[0].body'").ok(), "Seen");
    assert_eq!(
        github.app("pinnedIssues { totalCount } issues { totalCount }"),
        json!({"pinnedIssues": {"totalCount": 0}, "issues": {"totalCount": 1}})
    );
}

#[test]
fn develop() {
    let (github, gh) = start();
    gh.sh("gh issue develop 1").says(&["github.com/acme/app/tree/1-crash"]);
    gh.sh("gh repo clone acme/app; cd app; gh issue develop 1 --name fix --base feature --branch-repo acme/app --checkout; test -f a.txt").ok();
    gh.sh("cd app; gh issue develop 2 --checkout --worktree ../typo; git -C ../typo branch --show-current").says(&["2-typo"]);
    gh.sh("gh issue develop 1 --list").says(&["1-crash\t", "fix\t"]);
    gh.terminal().sh("gh issue develop 1 --list").says(&["linked branches for acme/app#1"]);
    github.shell("mallory").sh("gh issue develop 1 -R acme/app").fails("correct permissions");

    github
        .post("/repos/acme/app/pulls", json!({"title": "Fix", "head": "fix", "base": "main"}))
        .is(201);
    assert!(!gh.sh("gh issue develop 1 --list").ok().contains("fix"));
    github.put("/repos/acme/app/pulls/4/merge", json!({})).ok();
    assert_eq!(issue(&github, 1)["state"], "closed");
}

#[test]
fn templates_come_from_the_repository() {
    let bug = "---\nname: Bug report\nabout: It broke\ntitle: '[bug] '\nlabels: bug, unknown\nassignees: [octocat]\ntype: Bug\n---\n\nSteps:\n";
    let github = GitHub::start(json!({"users": ["octocat", "eve"], "repos": {
        "acme/.github": {"files": {"docs/pull_request_template.md": "Why?"}},
        "acme/app": {"labels": ["bug"], "files": {
            ".github/ISSUE_TEMPLATE/bug.md": bug,
            ".github/ISSUE_TEMPLATE/broken.md": "---\n[\n---\n",
            ".github/ISSUE_TEMPLATE/config.yml": "blank_issues_enabled: false\ncontact_links: [{name: Chat, about: Ask, url: 'https://example.com'}]",
        }},
    }}));
    let repo = github.shell("eve").sh("gh repo view acme/app --json id,issueTemplates,pullRequestTemplates,contactLinks,isBlankIssuesEnabled").json();
    assert_eq!(
        repo["issueTemplates"],
        json!([{"name": "Bug report", "about": "It broke", "title": "[bug] ", "body": "Steps:\n"}])
    );
    assert_eq!(
        repo["pullRequestTemplates"],
        json!([{"filename": "pull_request_template.md", "body": "Why?"}])
    );
    assert_eq!(
        json!([repo["contactLinks"][0]["name"], repo["isBlankIssuesEnabled"]]),
        json!(["Chat", false])
    );

    github.user("eve").mutate(
        "createIssue",
        json!({"repositoryId": repo["id"], "title": "T", "issueTemplate": "Bug report"}),
        "clientMutationId",
    );
    let made = issue(&github, 1);
    assert_eq!(
        json!([column(&made["labels"], "name"), made["assignee"]["login"], made["type"]["name"]]),
        json!([["bug"], "octocat", "Bug"])
    );
}

#[test]
fn labels_are_edited_cloned_and_deleted() {
    let (github, gh) = start();
    github.post("/orgs/acme/repos", json!({"name": "lib"})).is(201);
    let label = |repo: &str, name: &str| github.get(&format!("/repos/acme/{repo}/labels/{name}"));
    gh.sh("gh label edit docs --name manual --color 00ff00 --description Words").ok();
    gh.sh("gh label create bug --force --color 0000ff").ok();
    gh.terminal().sh("gh label clone acme/app -R acme/lib").says(&["Cloned"]);
    assert_eq!(label("lib", "manual").ok()["description"], "Words");
    assert_eq!(label("lib", "bug").ok()["color"], "d73a4a");
    gh.sh("gh label clone acme/app -R acme/lib --force").ok();
    assert_eq!(label("lib", "bug").ok()["color"], "0000ff");
    assert_eq!(gh.sh("gh label list --sort name --order desc --limit 1 -R acme/lib --json name --jq '.[].name'").ok(), "wontfix");
    gh.sh("gh label delete bug --yes").ok();
    label("app", "bug").is(404);
    assert_eq!(issue(&github, 1)["labels"], json!([]));
}
