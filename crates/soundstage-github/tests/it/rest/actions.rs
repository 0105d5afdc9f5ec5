use std::io::{Cursor, Read};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{ACTIONS, GitHub, Reply, column, covers};

covers! {
    workflows_are_switched_and_dispatched: [
        "actions/list-repo-workflows", "actions/get-workflow", "actions/enable-workflow", "actions/disable-workflow",
        "actions/create-workflow-dispatch", "actions/get-workflow-usage",
    ],
    runs_are_filtered_and_cancelled: [
        "actions/list-workflow-runs-for-repo", "actions/list-workflow-runs", "actions/get-workflow-run",
        "actions/cancel-workflow-run", "actions/force-cancel-workflow-run", "actions/get-pending-deployments-for-run",
        "actions/get-reviews-for-run", "actions/re-run-workflow",
    ],
    attempts_keep_their_jobs_and_logs: [
        "actions/get-workflow-run-attempt", "actions/list-jobs-for-workflow-run", "actions/get-job-for-workflow-run",
        "actions/list-jobs-for-workflow-run-attempt", "actions/re-run-workflow-failed-jobs",
        "actions/re-run-job-for-workflow-run", "actions/download-job-logs-for-workflow-run",
        "actions/download-step-logs-for-workflow-run-job", "actions/download-workflow-run-logs",
        "actions/download-workflow-run-attempt-logs", "actions/delete-workflow-run-logs", "actions/get-workflow-run-usage",
    ],
    artifacts_and_caches_last_for_a_time: [
        "actions/list-artifacts-for-repo", "actions/list-workflow-run-artifacts", "actions/get-artifact",
        "actions/download-artifact", "actions/delete-artifact", "actions/delete-workflow-run",
        "actions/get-actions-cache-list", "actions/get-actions-cache-usage", "actions/delete-actions-cache-by-id",
        "actions/delete-actions-cache-by-key",
    ],
    settings_decide_what_a_job_may_do: [
        "actions/get-github-actions-permissions-repository", "actions/set-github-actions-permissions-repository",
        "actions/get-github-actions-default-workflow-permissions-repository",
        "actions/set-github-actions-default-workflow-permissions-repository", "actions/approve-workflow-run",
    ],
}

/// Follows the redirect with no credential.
fn download(github: &GitHub, path: &str) -> Reply {
    let redirect = github.get(path);
    redirect.is(302);
    let (url, anybody) = (redirect.header("location"), github.anonymous());
    anybody.get(url.split('?').next().unwrap()).is(404);
    let reply = anybody.get(url);
    reply.ok();
    reply
}

/// Each entry's text, by name.
fn unzip(reply: &Reply) -> Value {
    let mut zip = zip::ZipArchive::new(Cursor::new(&reply.bytes)).unwrap();
    let entry = |index| {
        let (mut file, mut text) = (zip.by_index(index).ok()?, String::new());
        file.read_to_string(&mut text).unwrap();
        Some((String::from_utf8_lossy(file.name_raw()).into_owned(), text))
    };
    (0..).map_while(entry).collect()
}

fn workflows_are_switched_and_dispatched() {
    let github = GitHub::with_workflow("ci.yml");
    let all = github.get(&format!("{ACTIONS}/workflows")).ok();
    assert_eq!(column(&all["workflows"], "name"), json!(["CI"]));
    let ci = format!("{ACTIONS}/workflows/{}", all["workflows"][0]["id"]);
    github.get(&format!("{ACTIONS}/workflows/none.yml")).is(404);
    assert_eq!(github.get(&format!("{ci}/timing")).ok(), json!({"billable": {}}));

    let (dispatches, on_main) = (format!("{ci}/dispatches"), || json!({"ref": "main"}));
    github.user("mallory").put(&format!("{ci}/disable"), json!({})).is(404);
    github.put(&format!("{ci}/disable"), json!({})).is(204);
    assert_eq!(github.get(&ci).ok()["state"], "disabled_manually");
    github.post(&dispatches, on_main()).fails(422, "disabled workflow");
    github.put(&format!("{ci}/enable"), json!({})).is(204);

    github.post(&dispatches, json!({})).fails(422, "ref");
    github.post(&dispatches, json!({"ref": "none"})).fails(422, "No ref found");
    github.post(&dispatches, json!({"ref": "main", "inputs": {"x": "1"}})).fails(422, "Unexpected");
    github.post(&dispatches, on_main()).is(204);
    let started =
        github.with("x-github-api-version", "2026-03-10").post(&dispatches, on_main()).ok();
    let run = github.get(started["run_url"].as_str().unwrap()).ok();
    assert_eq!((&run["run_number"], &run["html_url"]), (&json!(2), &started["html_url"]));
}

fn runs_are_filtered_and_cancelled() {
    let github = GitHub::with_workflow("ci.yml");
    let first = github.dispatch("ci.yml", "main", json!({}));
    let second = github.dispatch("ci.yml", "next", json!({}));
    let pull = json!({"title": "Add a", "head": "feature", "base": "main"});
    github.user("hubot").post("/repos/acme/app/pulls", pull).is(201);

    github.delete(&first).is(403);
    github.post(&format!("{first}/rerun"), json!({})).fails(403, "already running");
    github.get(&format!("{first}/logs")).is(404);
    github.get(&first.replace("/app/", "/other/")).is(404);
    assert_eq!(github.get(&format!("{first}/pending_deployments")).ok(), json!([]));
    assert_eq!(github.get(&format!("{first}/approvals")).ok(), json!([]));
    github.user("mallory").post(&format!("{first}/cancel"), json!({})).is(404);
    github.post(&format!("{first}/cancel"), json!({})).is(202);
    github.post(&format!("{first}/cancel"), json!({})).is(409);

    let listed =
        |query: &str| github.get(&format!("{ACTIONS}/runs?{query}")).ok()["workflow_runs"].take();
    let run = github.get(&second).ok();
    for (query, numbers) in [
        ("", json!([3, 2, 1])),
        ("per_page=2&page=2", json!([1])),
        ("actor=HUBOT", json!([3])),
        ("branch=next", json!([2])),
        ("event=workflow_dispatch", json!([2, 1])),
        ("status=queued", json!([3, 2])),
        ("status=cancelled", json!([1])),
        ("status=waiting", json!([])),
        ("created=%3E2020-01-01", json!([3, 2, 1])),
        ("created=2019-01-01..2020-01-01", json!([])),
        (&format!("head_sha={}", run["head_sha"].as_str().unwrap()), json!([2])),
        (&format!("check_suite_id={}", run["check_suite_id"]), json!([2])),
    ] {
        assert_eq!(column(&listed(query), "run_number"), numbers, "{query}");
    }
    github.get(&format!("{ACTIONS}/runs?created=soon")).is(422);
    assert_eq!(listed("")[0]["pull_requests"][0]["number"], 1);
    assert_eq!(listed("exclude_pull_requests=true")[0]["pull_requests"], json!([]));
    assert_eq!(github.get(&format!("{ACTIONS}/workflows/ci.yml/runs")).ok()["total_count"], 3);

    github.post(&format!("{second}/force-cancel"), json!({})).is(202);
    github.user("hubot").post(&format!("{second}/rerun"), json!({})).is(201);
    let again = github.get(&second).ok();
    assert_eq!(
        json!([again["run_attempt"], again["actor"]["login"], again["triggering_actor"]["login"]]),
        json!([2, "octocat", "hubot"])
    );
}

fn attempts_keep_their_jobs_and_logs() {
    let github = GitHub::with_workflow("ci.yml");
    github.run_jobs();
    let run = github.dispatch("ci.yml", "main", json!({"word": "this"}));
    let log = github.finish_runs();
    let jobs = |path: &str| github.get(&format!("{run}/{path}")).ok()["jobs"].take();
    let first = jobs("jobs");
    assert_eq!(column(&first, "conclusion"), json!(["success", "failure"]), "{log}");
    let (build, flaky) = (first[0]["url"].as_str().unwrap(), first[1]["url"].as_str().unwrap());
    assert_eq!(github.get(build).ok()["steps"][2]["name"], "Compile");
    assert!(download(&github, &format!("{build}/logs")).text().contains("Z made this\n"));
    assert_eq!(download(&github, &format!("{build}/steps/2/logs")).text()[28..], *" made this\n");
    github.get(&format!("{build}/steps/40/logs")).is(404);
    github.anonymous().get(&format!("{build}/logs")).is(403);
    assert!(github.get(&format!("{run}/timing")).ok()["run_duration_ms"].is_u64());

    let query = "query($id: ID!) { node(id: $id) { ... on CheckRun { steps(first: 9, number: 2) { nodes { name conclusion } }
        checkSuite { workflowRun { event runNumber workflow { name state runs(first: 1) { totalCount } } } } } } }";
    let asked = json!({"query": query, "variables": {"id": first[1]["node_id"]}});
    let workflow = json!({"name": "CI", "state": "ACTIVE", "runs": {"totalCount": 1}});
    assert_eq!(
        github.post("/graphql", asked).ok(),
        json!({"data": {"node": {
            "steps": {"nodes": [{"name": "Try", "conclusion": "FAILURE"}]},
            "checkSuite": {"workflowRun": {"event": "workflow_dispatch", "runNumber": 1, "workflow": workflow}},
        }}})
    );

    github.post(&format!("{run}/rerun-failed-jobs"), json!({})).is(201);
    github.finish_runs();
    github.post(&format!("{flaky}/rerun"), json!({})).fails(403, "current attempt");
    github.post(&format!("{ACTIONS}/jobs/{}/rerun", jobs("jobs")[1]["id"]), json!({})).is(201);
    github.finish_runs();
    assert_eq!(github.get(&run).ok()["conclusion"], "success");
    assert_eq!(github.get(&format!("{run}/attempts/1")).ok()["conclusion"], "failure");
    github.get(&format!("{run}/attempts/4")).is(404);
    assert_eq!(jobs("attempts/1/jobs"), first);
    assert_eq!(column(&jobs("jobs?filter=all"), "run_attempt"), json!([1, 1, 2, 2, 3, 3]));

    for (path, said) in [("logs", "attempt 3"), ("attempts/1/logs", "attempt 1")] {
        let files = unzip(&download(&github, &format!("{run}/{path}")));
        assert!(files["flaky/2_Try.txt"].as_str().unwrap().contains(said), "{files}");
        assert!(files["0_build appcore.txt"].as_str().unwrap().contains("made this"), "{files}");
    }
    github.user("mallory").delete(&format!("{run}/logs")).is(404);
    github.delete(&format!("{run}/logs")).is(204);
    github.get(&format!("{run}/logs")).is(404);
    github.get(&format!("{build}/logs")).is(404);
}

fn artifacts_and_caches_last_for_a_time() {
    let github = GitHub::with_workflow("ci.yml");
    github.run_jobs();
    let runs = ["main", "next", "next"].map(|branch| github.dispatch("ci.yml", branch, json!({})));
    github.finish_runs();
    let count = |path: &str| github.get(&format!("{ACTIONS}/{path}")).ok()["total_count"].take();
    assert_eq!([count("artifacts?name=app"), count("artifacts?name=ap")], [3, 0]);
    let [kept, deleted, orphan] = runs.each_ref().map(|run| {
        let listed = github.get(&format!("{run}/artifacts")).ok();
        format!("{ACTIONS}/artifacts/{}", listed["artifacts"][0]["id"])
    });
    let (zip, facts) = (download(&github, &format!("{kept}/zip")), github.get(&kept).ok());
    assert_eq!(unzip(&zip), json!({"sub/app.txt": "made hello\n"}));
    let digest = ring::digest::digest(&ring::digest::SHA256, &zip.bytes);
    assert_eq!(facts["digest"], format!("{digest:?}").to_lowercase());
    assert_eq!(facts["size_in_bytes"], zip.bytes.len());
    github.anonymous().get(&format!("{kept}/zip")).is(401);
    github.get("/_runner/artifacts").is(401);
    github.user("mallory").delete(&deleted).is(404);
    github.delete(&deleted).is(204);
    github.delete(&runs[2]).is(204);
    assert_eq!([&deleted, &orphan, &runs[2]].map(|gone| github.get(gone).status), [404; 3]);

    let caches = format!("{ACTIONS}/caches");
    assert_eq!(
        [count("caches?key=deps-"), count("caches?key=x"), count("caches?ref=next")],
        [3, 0, 2]
    );
    let id = github.get(&format!("{caches}?key=deps-3")).ok()["actions_caches"][0]["id"].take();
    github.user("mallory").delete(&format!("{caches}/{id}")).is(404);
    github.delete(&format!("{caches}/{id}")).is(204);
    github.delete(&format!("{caches}?key=deps-")).is(404);
    github.delete(&format!("{caches}?key=deps-2&ref=refs/heads/main")).is(404);
    assert_eq!(github.delete(&format!("{caches}?key=deps-2")).ok()["total_count"], 1);

    let days = |days: u64| github.server.advance_clock(Duration::from_secs(days * 86_400)).unwrap();
    days(1);
    assert_eq!(github.get(&kept).ok()["expired"], true);
    github.get(&format!("{kept}/zip")).fails(410, "expired");
    assert_eq!(github.get(&format!("{ACTIONS}/cache/usage")).ok()["active_caches_count"], 1);
    days(7);
    assert_eq!(count("caches"), 0);
}

fn settings_decide_what_a_job_may_do() {
    let run = "gh pr create -R acme/app -H next -t t -b b || true; gh pr review 1 -R acme/app --approve || true";
    let job = "jobs: {a: {runs-on: ubuntu-latest, steps: [{run: 'true'}]}}";
    let github = GitHub::start(json!({"users": ["octocat", "hubot"], "repos": {"acme/app": {
        "files": {
            ".github/workflows/bot.yml": format!("on: workflow_dispatch\n{job}"),
            ".github/workflows/ci.yml": format!("on: pull_request\n{job}"),
        },
        "workflows": {"bot.yml": {"run": run}, "ci.yml": {"run": "echo checked"}},
        "branches": {"feature": {"files": {"a.txt": "a\n"}}, "next": {"files": {"b.txt": "b\n"}}},
        "collaborators": {"hubot": "write"},
        "pulls": [{"title": "Add a", "head": "feature"}],
    }}}));
    github.run_jobs();
    let (switch, defaults) =
        (format!("{ACTIONS}/permissions"), format!("{ACTIONS}/permissions/workflow"));
    github.user("hubot").get(&switch).is(403);
    github.put(&switch, json!({"enabled": true, "allowed_actions": "selected"})).is(501);
    github.put(&switch, json!({"enabled": false})).is(204);
    assert_eq!(github.get(&switch).ok()["enabled"], false);
    github.post(&format!("{ACTIONS}/workflows/bot.yml/dispatches"), json!({"ref": "main"})).is(422);
    github.put(&switch, json!({"enabled": true})).is(204);

    let strict =
        json!({"default_workflow_permissions": "write", "can_approve_pull_request_reviews": false});
    github.user("hubot").put(&defaults, strict.clone()).is(403);
    github.put(&defaults, strict.clone()).is(204);
    assert_eq!(github.get(&defaults).ok(), strict);
    github.dispatch("bot.yml", "main", json!({}));
    let log = github.finish_runs();
    assert!(log.contains("not permitted to create or approve pull requests."), "{log}");
    assert!(log.contains("not permitted to approve pull requests."), "{log}");

    github.put(&defaults, json!({"can_approve_pull_request_reviews": true})).is(204);
    github.dispatch("bot.yml", "main", json!({}));
    github.finish_runs();
    assert_eq!(github.get("/repos/acme/app/pulls/1/reviews").ok()[0]["state"], "APPROVED");
    let author =
        github.shell("octocat").gh(&["pr", "view", "2", "-R", "acme/app", "--json", "author"]);
    assert_eq!(author.json()["author"]["login"], "app/github-actions");
    let held = github.get(&format!("{ACTIONS}/runs?status=action_required")).ok();
    let approve = format!("{ACTIONS}/runs/{}/approve", held["workflow_runs"][0]["id"]);
    github.post(&approve, json!({})).is(201);
    assert!(github.finish_runs().contains("checked"));
    github.post(&approve, json!({})).is(403);
}
