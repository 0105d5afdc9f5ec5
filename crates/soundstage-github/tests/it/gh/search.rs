use serde_json::{Value, json};

use super::world;
use crate::support::Shell;

#[test]
fn every_flag_of_search_issues_and_prs_filters() {
    let github = world::start();
    let gh = github.shell("octocat").with("GH_REPO", "acme/app");
    let repo = "/repos/acme/app";
    github.post(&format!("{repo}/milestones"), json!({"title": "v 1"})).is(201);
    github.patch(&format!("{repo}/issues/1"), json!({"milestone": 1, "type": "Bug"})).ok();
    github.post(&format!("{repo}/issues/1/reactions"), json!({"content": "+1"})).is(201);
    github.put(&format!("{repo}/issues/2/lock"), json!({})).is(204);
    github.post("/orgs/acme/teams", json!({"name": "core", "privacy": "closed"})).is(201);
    github.put("/orgs/acme/teams/core/repos/acme/app", json!({"permission": "push"})).is(204);
    let sha = github.get(&format!("{repo}/pulls/3")).ok()["head"]["sha"].take();
    let status = format!("{repo}/statuses/{}", sha.as_str().unwrap());
    github.post(&status, json!({"state": "failure"})).is(201);
    github.user("hubot").post(&format!("{repo}/pulls/3/reviews"), json!({"event": "APPROVE"})).ok();
    let reviewers = json!({"reviewers": ["mallory"], "team_reviewers": ["core"]});
    github.post(&format!("{repo}/pulls/3/requested_reviewers"), reviewers).is(201);
    gh.sh("gh issue comment 2 -b 'cc @acme/core'; gh project create --owner acme --title P").ok();
    gh.sh("gh issue edit 1 --add-project P").ok();

    for (line, numbers) in [
        (
            "search issues broke --match body --owner acme --visibility public --archived=false",
            "[1]",
        ),
        (
            "search issues --author hubot --commenter @me --mentions octocat --label bug --no-assignee",
            "[1]",
        ),
        (
            "search issues --milestone 'v 1' --project acme/1 --reactions 1 --interactions '>1'",
            "[1]",
        ),
        ("search issues --assignee @me --no-label --no-milestone --no-project --locked", "[2]"),
        ("search issues --team-mentions acme/core --comments 1 --involves octocat", "[2]"),
        (
            "search issues --include-prs --created '>2020-01-01' --updated '>2020-01-01' --sort created --order asc -L 2",
            "[1,2]",
        ),
        ("search issues -R acme/app --sort reactions-+1", "[1,2]"),
        ("search issues --state closed --closed '>2020-01-01'", "[]"),
        ("search issues --language rust", "[]"),
        (
            "search prs --base main --head feature --draft=false --merged=false --checks failure",
            "[3]",
        ),
        ("search prs --review approved --reviewed-by hubot --review-requested mallory", "[3]"),
        ("search prs --review-requested acme/core", "[3]"),
        ("search prs --checks success", "[]"),
        ("search prs --review required", "[]"),
        ("search prs --merged-at '>2020-01-01'", "[]"),
        ("issue list --label bug --milestone 1 --author hubot", "[1]"),
        ("issue list --type Bug", "[1]"),
        ("issue list --search 'typo OR crash sort:created-asc'", "[1,2]"),
        ("issue list --app dependabot", "[]"),
        ("pr list --search add --author @me --draft=false", "[3]"),
        ("pr list --draft", "[]"),
        ("pr list --app dependabot --label bug", "[]"),
    ] {
        assert_eq!(
            gh.sh(&format!("gh {line} --json number --jq 'map(.number)'")).ok(),
            numbers,
            "{line}"
        );
    }
    gh.sh("gh search issues --app dependabot").fails("cannot be searched");
    gh.terminal().sh("gh search issues crash").says(&["Showing 1 of 1", "acme/app", "#1", "bug"]);
    assert_eq!(gh.all_fields("search issues crash")[0]["commentsCount"], 1);
    assert_eq!(gh.all_fields("search prs add")[0]["isPullRequest"], true);
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn repositories_commits_and_code_are_found() {
    let github = world::start();
    let gh = github.shell("octocat");
    github.put("/repos/acme/app/topics", json!({"names": ["cli"]})).ok();
    github
        .put(
            "/repos/acme/app/contents/x.py",
            json!({"message": "Add a snake", "content": "aGlzcygpCg=="}),
        )
        .is(201);
    gh.sh("gh repo create octocat/lib --private --license mit").ok();
    for (line, names) in [
        (
            "search repos hello --match readme --owner acme --topic cli --number-topics 1 --language python",
            "app",
        ),
        (
            "search repos --stars 0 --forks 0 --followers '<5' --size '<999' --include-forks true --visibility public",
            "app",
        ),
        (
            "search repos --license mit --archived=false --good-first-issues 0 --help-wanted-issues 0",
            "lib",
        ),
        (
            "search repos --created '>2020-01-01' --updated '>2020-01-01' --sort updated --order asc",
            "app\nlib",
        ),
        ("repo list acme --topic cli --language Python --source --no-archived", "app"),
        ("repo list --topic cli", ""),
    ] {
        assert_eq!(gh.sh(&format!("gh {line} --json name --jq '.[].name'")).ok(), names, "{line}");
    }
    gh.terminal().sh("gh search repos app").says(&["acme/app", "The app"]);
    assert_eq!(gh.all_fields("search repos app")[0]["language"], "Python");
    let commits = gh
        .all_fields("search commits snake --author octocat --author-name octocat --repo acme/app");
    assert_eq!(commits[0]["commit"]["message"], "Add a snake");
    assert_eq!(
        gh.sh("gh search code hiss --language python --filename x").ok(),
        "acme/app:x.py: hiss()"
    );
    assert_eq!(gh.all_fields("search code hiss")[0]["path"], "x.py");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn status_gathers_what_concerns_the_user() {
    let github = world::start();
    github.put("/repos/acme/app/subscription", json!({"subscribed": true})).ok();
    let hubot = github.shell("hubot").with("GH_REPO", "acme/app");
    hubot.sh("gh issue comment 1 -b 'Ping @octocat'; gh pr edit 3 --add-reviewer hubot").ok();
    let gh = github.shell("octocat").terminal();
    gh.sh("gh status -o acme").says(&["Typo", "Ping @octocat", "new issue", "comment on Crash"]);
    hubot.sh("gh status").says(&["acme/app#3"]);
    assert!(!gh.sh("gh status -e acme/app").ok().contains("acme/app"));
    assert!(!gh.sh("gh status -o hubot").ok().contains("acme/app"));
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

impl Shell {
    /// The output of a gh command with every `--json` field that gh itself lists for it.
    #[track_caller]
    pub(super) fn all_fields(&self, command: &str) -> Value {
        let listed = self.sh(&format!("gh {command} --json")).stderr;
        let fields: Vec<_> = listed.lines().filter_map(|line| line.strip_prefix("  ")).collect();
        self.sh(&format!("gh {command} --json {}", fields.join(","))).json()
    }
}
