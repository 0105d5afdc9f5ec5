use serde_json::{Value, json};

use super::world;
use crate::support::{GitHub, Shell, column};

/// `acme` has project 1, Roadmap.
fn start() -> (GitHub, Shell) {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    assert_eq!(
        project(&gh, "create --title Roadmap")["url"],
        "https://github.com/orgs/acme/projects/1"
    );
    (github, gh)
}

#[track_caller]
fn project(gh: &Shell, line: &str) -> Value {
    gh.sh(&format!("gh project {line} --owner acme --format json")).json()
}

#[test]
fn a_project_is_edited_linked_copied_and_deleted() {
    let (github, gh) = start();
    let mallory = github.shell("mallory");
    mallory.sh("gh project view 1 --owner acme").fails("Could not resolve to a ProjectV2");
    mallory.sh("gh project create --owner acme --title Mine").fails("correct permissions");
    project(&gh, "edit 1 --title Plan -d Short --readme Long --visibility PUBLIC");
    let shown = project(&mallory, "view 1");
    assert_eq!(
        [&shown["title"], &shown["shortDescription"], &shown["readme"]],
        ["Plan", "Short", "Long"]
    );
    mallory.sh("gh project close 1 --owner acme").fails("correct permissions");
    gh.terminal()
        .sh("gh project view 1 --owner acme; gh project list --owner acme")
        .says(&["Plan", "Status"]);

    let linked = || gh.sh("gh repo view acme/app --json projectsV2").ok().contains("Plan");
    gh.sh("gh project link 1 --owner acme --repo acme/app").ok();
    assert!(linked());
    gh.sh("gh project unlink 1 --owner acme --repo acme/app").ok();
    assert!(!linked());
    github.post("/orgs/acme/teams", json!({"name": "core"})).is(201);
    gh.sh(
        "gh project link 1 --owner acme --team core; gh project unlink 1 --owner acme --team core",
    )
    .ok();

    project(&gh, "item-create 1 --title Idea");
    project(&gh, "mark-template 1");
    let copy = gh.sh("gh project copy 1 --source-owner acme --target-owner @me --title Own --drafts --format json").json();
    assert_eq!(
        (&copy["owner"]["login"], &copy["items"]["totalCount"]),
        (&json!("octocat"), &json!(1))
    );
    gh.sh("gh project mark-template 1 --owner @me").fails("Organization");
    project(&gh, "mark-template 1 --undo");

    project(&gh, "close 1");
    assert_eq!(project(&gh, "list")["projects"], json!([]));
    assert_eq!(project(&gh, "list --closed")["projects"][0]["closed"], true);
    assert_eq!(project(&gh, "close 1 --undo")["closed"], false);
    project(&gh, "delete 1");
    assert_eq!(project(&gh, "create --title Next")["number"], 2);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn items_hold_values_in_fields() {
    let (github, gh) = start();
    project(
        &gh,
        "field-create 1 --name Size --data-type SINGLE_SELECT --single-select-options S,L",
    );
    project(&gh, "field-create 1 --name Points --data-type NUMBER");
    project(&gh, "field-create 1 --name Due --data-type DATE");
    let note = project(&gh, "field-create 1 --name Note --data-type TEXT")["id"].take();
    gh.sh("gh project field-create 1 --owner acme --name note --data-type TEXT")
        .fails("already been taken");
    let id = project(&gh, "view 1")["id"].take();
    let period = json!({"startDate": "2999-01-01", "duration": 14, "iterations": []});
    let input = json!({"projectId": id, "name": "Sprint", "dataType": "ITERATION", "iterationConfiguration": period});
    let selection = "projectV2Field { ... on ProjectV2IterationField { id configuration { iterations { id } } } }";
    let sprint = github.mutate("createProjectV2Field", input, selection)["projectV2Field"].take();
    let status = project(&gh, "field-list 1")["fields"][2].take();
    assert_eq!(column(&status["options"], "name"), json!(["Todo", "In Progress", "Done"]));

    let url = "https://github.com/acme/app/issues/2";
    let item = project(&gh, &format!("item-add 1 --url {url}"))["id"].take();
    assert_eq!(project(&gh, &format!("item-add 1 --url {url}"))["id"], item);
    let edit = |flags: String| {
        gh.sh(&format!("gh project item-edit --project-id {id} --id {item} {flags}"))
    };
    edit(format!(
        "--field-id {} --single-select-option-id {}",
        status["id"], status["options"][1]["id"]
    ))
    .ok();
    edit(format!(
        "--field-id {} --iteration-id {}",
        sprint["id"], sprint["configuration"]["iterations"][0]["id"]
    ))
    .ok();
    edit(format!("--field-id {note} --text Soon")).ok();
    edit(format!("--field-id {note} --number 1")).fails("cannot be set");
    edit(format!("--field-id {} --single-select-option-id Done", status["id"]))
        .fails("does not belong");
    for (field, value) in [("Size", "L"), ("Points", "2.5"), ("Due", "2030-01-02")] {
        project(&gh, &format!("item-edit 1 --url {url} --field {field} --value {value}"));
    }
    let row = project(&gh, "item-list 1")["items"][0].take();
    assert_eq!(
        [&row["title"], &row["status"], &row["size"], &row["note"], &row["due"]],
        ["Typo", "In Progress", "L", "Soon", "2030-01-02"]
    );
    assert_eq!((&row["points"], &row["assignees"]), (&json!(2.5), &json!(["octocat"])));
    assert_eq!(row["linked pull requests"], json!(["https://github.com/acme/app/pull/3"]));
    assert_eq!(row["sprint"]["title"], "Iteration 1");

    project(&gh, "item-create 1 --title Idea --body Vague");
    let draft = project(&gh, "item-list 1")["items"][1]["content"]["id"].take();
    gh.sh(&format!("gh project item-edit --id {draft} --title Plan --body Clear")).ok();
    let titles = |query: &str| {
        column(&project(&gh, &format!("item-list 1 --query '{query}'"))["items"], "title")
    };
    assert_eq!(
        titles("assignee:@me status:\"In Progress\" points:>2 due:2030-01-02"),
        json!(["Typo"])
    );
    assert_eq!(titles("-size:L is:draft no:note"), json!(["Plan"]));
    gh.terminal()
        .sh("gh project item-list 1 --owner acme --field Size")
        .says(&["Typo", "DraftIssue"]);

    edit(format!("--field-id {note} --clear")).ok();
    assert_eq!(titles("has:note"), json!([]));
    gh.sh(&format!("gh project field-delete --id {note}")).ok();
    gh.sh(&format!("gh project field-delete --id {}", status["id"])).fails("Only custom fields");
    project(&gh, &format!("item-archive 1 --id {item}"));
    assert_eq!(titles(""), json!(["Plan"]));
    project(&gh, &format!("item-archive 1 --id {item} --undo"));
    assert_eq!(titles(""), json!(["Typo", "Plan"]));
    project(&gh, &format!("item-delete 1 --id {item}"));
    assert_eq!(titles(""), json!(["Plan"]));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn issues_and_pull_requests_join_and_leave() {
    let (github, gh) = start();
    gh.sh("gh issue create -t New -b Text --project Roadmap; gh pr close 3").ok();
    gh.sh("gh pr create -H feature -B main -t Again -b Text --project Roadmap").ok();
    gh.sh("gh issue edit 1 --add-project Roadmap; gh pr edit 3 --add-project Roadmap").ok();
    let titles = || column(&project(&gh, "item-list 1")["items"], "title");
    assert_eq!(titles(), json!(["New", "Again", "Crash", "Add a"]));
    for line in ["issue view 4", "pr view 5"] {
        let shown = gh.sh(&format!("gh {line} --json projectItems")).json();
        assert_eq!(shown["projectItems"][0]["title"], "Roadmap");
    }
    gh.sh("gh issue view 4 --json projectCards").fails("Projects (classic) is being deprecated");
    gh.sh("gh issue edit 4 --remove-project Roadmap; gh pr edit 5 --remove-project Roadmap").ok();
    assert_eq!(titles(), json!(["Crash", "Add a"]));

    // A public project does not give away a private repository's issues.
    project(&gh, "edit 1 --visibility PUBLIC");
    github.patch("/repos/acme/app", json!({"private": true})).ok();
    github.delete("/repos/acme/app/collaborators/mallory").is(204);
    let query = r#"{ organization(login: "acme") { projectV2(number: 1) { items(first: 1) {
        nodes { type content { __typename } fieldValues { totalCount } } } } } }"#;
    let seen = github.user("mallory").data(query, Value::Null);
    assert_eq!(
        seen["organization"]["projectV2"]["items"]["nodes"][0],
        json!({"type": "REDACTED", "content": null, "fieldValues": {"totalCount": 0}})
    );
    assert_eq!(github.server.unimplemented(), [""; 0]);
}
