use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    milestones_count_their_issues: [
        "issues/list-milestones", "issues/get-milestone", "issues/create-milestone", "issues/update-milestone",
        "issues/delete-milestone", "issues/list-labels-for-milestone",
    ],
    an_organization_defines_issue_types: [
        "orgs/list-issue-types", "repos/list-issue-types", "orgs/create-issue-type", "orgs/update-issue-type", "orgs/delete-issue-type",
    ],
    sub_issues_form_a_tree: [
        "issues/get-parent", "issues/list-sub-issues", "issues/add-sub-issue", "issues/remove-sub-issue", "issues/reprioritize-sub-issue",
    ],
    dependencies_are_seen_from_both_ends: [
        "issues/list-dependencies-blocked-by", "issues/list-dependencies-blocking", "issues/add-blocked-by-dependency",
        "issues/remove-dependency-blocked-by",
    ],
    related_issues_name_each_other: ["issues/list-relates-to", "issues/add-relates-to", "issues/remove-relates-to"],
    issues_are_listed_across_repositories: ["issues/list", "issues/list-for-authenticated-user", "issues/list-for-org"],
}

const ISSUES: &str = "/repos/acme/app/issues";

fn start() -> GitHub {
    GitHub::start(json!({"users": ["octocat", "eve"], "repos": {
        "acme/app": {"issues": [{"title": "Work", "labels": ["bug"], "times": 4}]},
        "acme/secret": {"private": true, "issues": [{"title": "Hidden", "assignees": ["octocat"], "body": "@eve"}]},
        "octocat/own": {"issues": [{"title": "Own", "assignees": ["octocat"]}, {"title": "Hers", "author": "eve", "body": "@octocat"}]},
    }}))
}

fn id(github: &GitHub, number: u64) -> Value {
    github.get(&format!("{ISSUES}/{number}")).ok()["id"].take()
}

fn numbers(github: &GitHub, suffix: &str) -> Value {
    column(&github.get(&format!("{ISSUES}{suffix}")).ok(), "number")
}

fn milestones_count_their_issues() {
    let (github, list) = (start(), "/repos/acme/app/milestones");
    github.post(list, json!({"title": "v2", "due_on": "2031-01-01T00:00:00Z"})).is(201);
    github.post(list, json!({"title": "v1", "due_on": "2030-01-01T00:00:00Z"})).is(201);
    github.post(list, json!({"title": "v1"})).fails(422, "already_exists");
    github.post(list, json!({"title": "v3", "due_on": "soon"})).fails(422, "due_on");
    github.user("eve").post(list, json!({"title": "v3"})).is(404);

    github.patch(&format!("{ISSUES}/1"), json!({"milestone": 1, "state": "closed"})).ok();
    github.patch(&format!("{ISSUES}/2"), json!({"milestone": "1"})).ok();
    github
        .patch(&format!("{ISSUES}/3"), json!({"milestone": 9, "title": "New"}))
        .fails(422, "milestone");
    assert_eq!(github.get(&format!("{ISSUES}/3")).ok()["title"], "Work");
    let dropped = github.user("eve").post(ISSUES, json!({"title": "Mine", "milestone": 1})).is(201);
    assert_eq!(dropped["milestone"], Value::Null);

    let first = github.get(&format!("{list}/1")).ok();
    assert_eq!([&first["open_issues"], &first["closed_issues"]], [1, 1]);
    assert_eq!(column(&github.get(&format!("{list}/1/labels")).ok(), "name"), json!(["bug"]));
    assert_eq!(numbers(&github, "?milestone=1&state=all"), json!([2, 1]));
    assert_eq!(numbers(&github, "?milestone=none"), json!([5, 4, 3]));
    assert_eq!(
        github.app(r#"milestone(number: 1) { id progressPercentage } issues(filterBy: {milestoneNumber: "1"}) { totalCount }"#),
        json!({"milestone": {"id": first["node_id"], "progressPercentage": 50.0}, "issues": {"totalCount": 2}})
    );

    let titles = |query: &str| column(&github.get(&format!("{list}{query}")).ok(), "title");
    assert_eq!(titles(""), json!(["v1", "v2"]));
    assert_eq!(titles("?sort=completeness&direction=desc"), json!(["v2", "v1"]));
    assert!(
        github.patch(&format!("{list}/2"), json!({"state": "closed"})).ok()["closed_at"]
            .is_string()
    );
    github.delete(&format!("{list}/1")).is(204);
    assert_eq!([titles(""), titles("?state=all")], [json!([]), json!(["v1"])]);
    assert_eq!(numbers(&github, "?milestone=*"), json!([]));
    assert_eq!(github.post(list, json!({"title": "v2"})).is(201)["number"], 3);
}

fn an_organization_defines_issue_types() {
    let (github, list) = (start(), "/orgs/acme/issue-types");
    assert_eq!(column(&github.get(list).ok(), "name"), json!(["Task", "Bug", "Feature"]));
    let fields = json!({"name": "Epic", "is_enabled": true, "color": "green"});
    github.user("eve").post(list, fields.clone()).is(403);
    let epic = format!("{list}/{}", github.post(list, fields.clone()).ok()["id"]);
    github.post(list, fields).fails(422, "already_exists");

    assert_eq!(
        github.patch(&format!("{ISSUES}/1"), json!({"type": "epic"})).ok()["type"]["color"],
        "green"
    );
    assert_eq!(numbers(&github, "?type=Epic"), json!([1]));
    github
        .post("/repos/octocat/own/issues", json!({"title": "T", "type": "Bug"}))
        .fails(422, "type");
    github.put(&epic, json!({"name": "Epic", "is_enabled": false})).ok();
    github.patch(&format!("{ISSUES}/2"), json!({"type": "Epic"})).is(422);
    assert_eq!(
        column(&github.get("/repos/acme/app/issue-types").ok(), "name"),
        json!(["Task", "Bug", "Feature"])
    );
    github.delete(&epic).is(204);
    assert_eq!(numbers(&github, "?type=*"), json!([]));

    let owner = &github.get("/orgs/acme").ok()["node_id"];
    let made = github.mutate(
        "createIssueType",
        json!({"ownerId": owner, "name": "Chore", "isEnabled": true}),
        "issueType { id }",
    );
    let id = &made["issueType"]["id"];
    let changed = github.mutate(
        "updateIssueType",
        json!({"issueTypeId": id, "color": "PINK"}),
        "issueType { name color }",
    );
    assert_eq!(changed["issueType"], json!({"name": "Chore", "color": "PINK"}));
    assert_eq!(
        &github.mutate("deleteIssueType", json!({"issueTypeId": id}), "deletedIssueTypeId")["deletedIssueTypeId"],
        id
    );
}

fn sub_issues_form_a_tree() {
    let github = start();
    let add = |parent: u64, child| {
        github.post(
            &format!("{ISSUES}/{parent}/sub_issues"),
            json!({"sub_issue_id": id(&github, child)}),
        )
    };
    add(1, 2).is(201);
    add(1, 3).is(201);
    add(2, 4).is(201);
    add(1, 2).fails(422, "duplicate");
    add(3, 4).fails(422, "one parent");
    add(4, 1).fails(422, "circular");
    add(1, 1).fails(422, "circular");
    let foreign = json!({"sub_issue_id": github.get("/repos/octocat/own/issues/1").ok()["id"]});
    github.post(&format!("{ISSUES}/1/sub_issues"), foreign.clone()).fails(422, "same owner");
    github.user("eve").post(&format!("{ISSUES}/1/sub_issues"), foreign).is(403);
    github.post(&format!("{ISSUES}/1/sub_issues"), json!({"sub_issue_id": 2})).is(404);

    github
        .post(
            &format!("{ISSUES}/1/sub_issues"),
            json!({"sub_issue_id": id(&github, 4), "replace_parent": true}),
        )
        .is(201);
    let priority = format!("{ISSUES}/1/sub_issues/priority");
    github
        .patch(&priority, json!({"sub_issue_id": id(&github, 4), "before_id": id(&github, 2)}))
        .ok();
    github.patch(&priority, json!({"sub_issue_id": id(&github, 4)})).is(422);
    assert_eq!(
        [numbers(&github, "/1/sub_issues"), numbers(&github, "/2/sub_issues")],
        [json!([4, 2, 3]), json!([])]
    );
    github.patch(&format!("{ISSUES}/2"), json!({"state": "closed"})).ok();
    let parent = github.get(&format!("{ISSUES}/4/parent")).ok();
    assert_eq!(
        parent["sub_issues_summary"],
        json!({"total": 3, "completed": 1, "percent_completed": 33})
    );
    github
        .send(
            "DELETE",
            &format!("{ISSUES}/1/sub_issue"),
            json!({"sub_issue_id": id(&github, 4)}).to_string(),
        )
        .ok();
    github.get(&format!("{ISSUES}/4/parent")).is(404);

    let under =
        |parent: &Value| github.post(ISSUES, json!({"title": "Deeper", "parent_issue_id": parent}));
    let eighth = (2..=8).fold(id(&github, 4), |parent, _| under(&parent).is(201)["id"].take());
    under(&eighth).fails(422, "layers");
}

fn dependencies_are_seen_from_both_ends() {
    let github = start();
    let block = |issue: u64, by: Value| {
        github.post(&format!("{ISSUES}/{issue}/dependencies/blocked_by"), json!({"issue_id": by}))
    };
    block(1, id(&github, 2)).is(201);
    block(1, id(&github, 2)).fails(422, "already");
    block(1, id(&github, 1)).fails(422, "same");
    block(2, id(&github, 1)).fails(422, "cycle");
    let blocked = block(1, github.get("/repos/acme/secret/issues/1").ok()["id"].take()).is(201);
    assert_eq!(blocked["issue_dependencies_summary"]["blocked_by"], 2);
    assert_eq!(numbers(&github, "/2/dependencies/blocking"), json!([1]));
    let seen = github.user("eve").get(&format!("{ISSUES}/1/dependencies/blocked_by")).ok();
    assert_eq!(column(&seen, "title"), json!(["Work"]));
    assert!(!github.user("eve").get(&format!("{ISSUES}/1/timeline")).text().contains("Hidden"));

    let tie = format!("{ISSUES}/1/dependencies/blocked_by/{}", id(&github, 2));
    github.delete(&tie).ok();
    github.delete(&tie).is(404);
    assert_eq!(numbers(&github, "/2/dependencies/blocking"), json!([]));
}

fn related_issues_name_each_other() {
    let github = start();
    let relate = |issue: u64, to| {
        github.post(&format!("{ISSUES}/{issue}/relates_to"), json!({"issue_id": id(&github, to)}))
    };
    let (one, two) = (relate(1, 2).is(201), github.get(&format!("{ISSUES}/2")).ok());
    relate(2, 1).fails(422, "already");
    assert_eq!(numbers(&github, "/2/relates_to"), json!([1]));
    github.delete(&format!("{ISSUES}/2/relates_to/{}", one["id"])).ok();
    assert_eq!(numbers(&github, "/1/relates_to"), json!([]));
    let input = json!({"issueId": one["node_id"], "relatedIssueId": two["node_id"]});
    let added = github.mutate("addRelatesTo", input, "relatedIssue { relatesTo { totalCount } }");
    assert_eq!(added["relatedIssue"]["relatesTo"]["totalCount"], 1);
    github
        .patch(&format!("{ISSUES}/1"), json!({"labels": [{"name": "bug", "suggest": true}]}))
        .is(501);
}

fn issues_are_listed_across_repositories() {
    let github = start();
    let titles = |path| column(&github.get(path).ok(), "title");
    assert_eq!(titles("/issues"), json!(["Own", "Hidden"]));
    assert_eq!(titles("/issues?direction=asc"), json!(["Hidden", "Own"]));
    assert_eq!(titles("/issues?filter=mentioned"), json!(["Hers"]));
    assert_eq!(titles("/user/issues?filter=all"), json!(["Hers", "Own"]));
    assert_eq!(titles("/orgs/acme/issues?filter=created&labels=bug&per_page=1"), json!(["Work"]));
    assert_eq!(github.user("eve").get("/issues?filter=mentioned").ok(), json!([]));
    github.anonymous().get("/issues").is(401);
    github.get("/issues?filter=mine").is(422);
}
