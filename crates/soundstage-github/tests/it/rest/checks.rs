use serde_json::{Value, json};

use crate::support::{GitHub, column, covers};

covers! {
    the_latest_status_of_each_context_counts: [
        "repos/create-commit-status",
        "repos/list-commit-statuses-for-ref",
        "repos/get-combined-status-for-ref",
    ],
    a_run_is_written_by_its_app_alone: ["checks/create", "checks/get", "checks/update"],
    annotations_come_fifty_at_a_time: ["checks/list-annotations"],
    runs_and_suites_are_filtered: [
        "checks/list-for-ref",
        "checks/list-for-suite",
        "checks/list-suites-for-ref",
    ],
    a_rerequest_queues_the_suite: ["checks/rerequest-run", "checks/rerequest-suite", "checks/get-suite"],
    a_push_makes_suites_unless_told_not_to: ["checks/create-suite", "checks/set-suites-preferences"],
}

const HEAD: &str = "/repos/acme/app/commits/feature";

fn url(thing: &Value) -> &str {
    thing["url"].as_str().unwrap()
}

fn the_latest_status_of_each_context_counts() {
    let github = GitHub::guarded(json!({}));
    let combined = || github.get(&format!("{HEAD}/status")).ok();
    assert_eq!([&combined()["state"], &combined()["total_count"]], [&json!("pending"), &json!(0)]);
    for (context, state, overall) in
        [("ci", "success", "success"), ("lint", "error", "failure"), ("LINT", "pending", "pending")]
    {
        github.report(context, state);
        assert_eq!(combined()["state"], overall);
    }
    assert_eq!(column(&combined()["statuses"], "context"), json!(["ci", "LINT"]));
    let all = github.get(&format!("{HEAD}/statuses")).ok();
    assert_eq!(column(&all, "state"), json!(["pending", "error", "success"]));

    let (path, good) = (url(&all[0]), json!({"state": "success"}));
    assert_eq!(github.user("ci").post(path, good.clone()).is(201)["context"], "default");
    github.user("mallory").post(path, good.clone()).is(404);
    github.user("lint").post(path, good.clone()).fails(403, "not accessible by integration");
    github.post("/repos/acme/app/statuses/feature", good).fails(422, "No commit found for SHA");
    github.post(path, json!({"state": "green"})).is(422);
    github.post(path, json!({"state": "error", "description": "x".repeat(141)})).fails(422, "140");
    github.post(path, json!({"state": "error", "target_url": "ftp://a"})).fails(422, "http(s)");
    github.get("/repos/acme/app/commits/nowhere/status").is(404);
}

fn a_run_is_written_by_its_app_alone() {
    let github = GitHub::guarded(json!({}));
    let named = json!({"name": "test"});
    github
        .run_check("octocat", named.clone())
        .fails(403, "You must authenticate via a GitHub App.");
    github.run_check("ci", json!({"name": "test", "status": "completed"})).fails(422, "conclusion");
    github.run_check("ci", json!({"name": "test", "started_at": "noon"})).is(422);
    let run = github.run_check("ci", named).is(201);
    assert_eq!([&run["status"], &run["app"]["slug"]], ["queued", "ci"]);
    assert_eq!(column(&run["pull_requests"], "number"), json!([1]));

    let done = json!({"conclusion": "success"});
    github.user("lint").patch(url(&run), done.clone()).fails(403, "Invalid app_id");
    github.user("ci").patch(url(&run), done).ok();
    let seen = github.user("mallory").get(url(&run)).ok();
    assert_eq!([&seen["status"], &seen["conclusion"]], ["completed", "success"]);
    assert!(seen["completed_at"].is_string());
    github.get(&url(&run).replace("/app/", "/other/")).is(404);
    let again = github.user("ci").patch(url(&run), json!({"status": "in_progress"})).ok();
    assert_eq!([&again["conclusion"], &again["completed_at"]], [&Value::Null; 2]);

    let at = "2020-01-02T03:04:05.678+01:00";
    let timed = json!({"conclusion": "success", "started_at": at, "completed_at": at});
    let timed = github.user("ci").patch(url(&run), timed).ok();
    assert_eq!([&timed["started_at"], &timed["completed_at"]], ["2020-01-02T02:04:05Z"; 2]);
}

fn annotations_come_fifty_at_a_time() {
    let github = GitHub::guarded(json!({}));
    let note = json!({"path": "a.txt", "start_line": 1, "end_line": 2, "annotation_level": "warning", "message": "Hm"});
    let with = |note: &Value, count| json!({"name": "test", "output": {"title": "T", "summary": "S", "annotations": vec![note; count]}});
    github
        .run_check("ci", with(&note, 51))
        .fails(422, "No more than 50 items are allowed; 51 were");
    let run = github.run_check("ci", with(&note, 50)).is(201);
    let output = github.user("ci").patch(url(&run), with(&note, 2)).ok()["output"].take();
    assert_eq!(output["annotations_count"], 52);
    let rest = github.get(&format!("{}/annotations?page=2", url(&run))).ok();
    assert_eq!(column(&rest, "message"), json!(vec!["Hm"; 22]));

    let mut across_lines = note;
    across_lines["start_column"] = 1.into();
    github.user("ci").patch(url(&run), with(&across_lines, 1)).fails(422, "annotations");
}

fn runs_and_suites_are_filtered() {
    let github = GitHub::guarded(json!({}));
    let first = github.run_check("ci", json!({"name": "test", "conclusion": "failure"})).is(201);
    github.run_check("ci", json!({"name": "test", "conclusion": "success"})).is(201);
    let app = github.run_check("lint", json!({"name": "style"})).is(201)["app"]["id"].take();
    let suite = &first["check_suite"]["id"];
    for (path, names) in [
        (format!("{HEAD}/check-runs"), json!(["style", "test"])),
        (format!("{HEAD}/check-runs?filter=all&check_name=test"), json!(["test", "test"])),
        (format!("{HEAD}/check-runs?status=completed"), json!(["test"])),
        (format!("{HEAD}/check-runs?app_id={app}"), json!(["style"])),
        (format!("/repos/acme/app/check-suites/{suite}/check-runs"), json!(["test"])),
    ] {
        assert_eq!(column(&github.get(&path).ok()["check_runs"], "name"), names, "{path}");
    }
    let suites =
        |query| github.get(&format!("{HEAD}/check-suites{query}")).ok()["check_suites"].take();
    assert_eq!(column(&suites(""), "conclusion"), json!(["success", null]));
    assert_eq!(column(&suites("?check_name=style"), "app/slug"), json!(["lint"]));
    github.get(&format!("{HEAD}/check-runs?status=done")).is(422);
}

fn a_rerequest_queues_the_suite() {
    let github = GitHub::guarded(json!({}));
    let (ci, run) = (github.user("ci"), github.run_check("ci", json!({"name": "test"})).is(201));
    let suite = format!("/repos/acme/app/check-suites/{}", run["check_suite"]["id"]);
    ci.post(&format!("{}/rerequest", url(&run)), json!({})).fails(422, "not rerequestable");
    for target in [url(&run), &suite] {
        ci.patch(url(&run), json!({"conclusion": "failure"})).ok();
        assert_eq!(github.get(&suite).ok()["conclusion"], "failure");
        github.user("lint").post(&format!("{target}/rerequest"), json!({})).is(403);
        ci.post(&format!("{target}/rerequest"), json!({})).is(201);
        assert_eq!(github.get(&suite).ok()["status"], "queued");
    }
}

fn a_push_makes_suites_unless_told_not_to() {
    let github = GitHub::guarded(json!({}));
    let create = |app| {
        github
            .user(app)
            .post("/repos/acme/app/check-suites", json!({"head_sha": github.tip("feature")}))
    };
    let lint = create("lint").is(201)["app"]["id"].take();
    let manual = json!({"auto_trigger_checks": [{"app_id": lint, "setting": false}]});
    github.user("hubot").patch("/repos/acme/app/check-suites/preferences", manual.clone()).is(403);
    github.patch("/repos/acme/app/check-suites/preferences", manual).ok();
    let before = github.tip("feature");
    github.commit_as("hubot", "feature", "b").is(201);
    let made = create("ci").ok();
    assert_eq!([&made["before"], &made["head_branch"]], [&before, "feature"]);
    create("lint").is(201);
}

#[test]
fn an_app_has_its_permissions_and_no_user() {
    let github = GitHub::guarded(json!({}));
    let (lint, closed) = (github.user("lint"), "Resource not accessible by integration");
    assert!(github.token("lint").starts_with("ghs_"));
    lint.get("/repos/acme/app").ok();
    lint.get("/user").fails(403, closed);
    lint.get("/repos/acme/app/readme").fails(403, closed);
    lint.get("/repos/acme/app/branches/main/protection").fails(403, closed);
    lint.post("/repos/acme/app/issues", json!({"title": "Hi"})).fails(403, closed);
    github.get("/repos/acme/app/assignees/lint%5Bbot%5D").is(404);

    assert_eq!(github.commit_as("ci", "main", "b").is(201)["commit"]["author"]["name"], "ci[bot]");
    let entry = json!(github.server.audit(0).last());
    assert_eq!([&entry["actor"], &entry["token"]["kind"]], ["ci[bot]", "installation"]);
    assert_eq!(entry["token"]["permissions"]["contents"], "write");
}
