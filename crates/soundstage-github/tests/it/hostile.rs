//! Every served operation gets malformed JSON, wrong types and hostile text, in each place that takes input.

use std::collections::BTreeMap;
use std::path::Path;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use soundstage_github::harness::{Operation, served_operations};

use crate::support::{ACTIONS, GitHub, Reply, openapi};

const HOSTILE: &[&str] = &[
    "../../../../escape",
    "refs/heads/../../../escape",
    "/escape",
    ".git/config",
    "--output=escape",
    "a\0b\r\nx: y",
    "@{-1}^{/*[\\",
    "é😀\u{202e}",
    "18446744073709551616",
    "-1",
    "0",
    "",
];

/// Members whose value is the caller's own data, of any type.
const FREE_FORM: &[&str] = &["payload"];

/// One of each kind of thing: the path's parameter that names it, and the call that makes it.
fn things(sha: &str) -> Vec<(&'static str, &'static str, Value)> {
    let line = json!({"body": "b", "path": "a", "line": 1, "commit_id": sha});
    let rules = json!({"name": "r", "enforcement": "disabled"});
    vec![
        ("milestone_number", "milestones", json!({"title": "m"})),
        ("issues/comments/comment_id", "issues/1/comments", json!({"body": "b"})),
        ("pulls/comment_id", "pulls/3/comments", line),
        ("comment_id", "commits/main/comments", json!({"body": "b"})),
        ("review_id", "pulls/3/reviews", json!({"body": "b"})),
        ("reaction_id", "issues/1/reactions", json!({"content": "eyes"})),
        ("release_id", "releases", json!({"tag_name": "v1"})),
        ("ruleset_id", "rulesets", rules),
        ("check_run_id", "check-runs", json!({"name": "c", "head_sha": sha})),
        (
            "autolink_id",
            "autolinks",
            json!({"key_prefix": "A-", "url_template": "https://example.com/<num>"}),
        ),
        ("deployment_id", "deployments", json!({"ref": "main"})),
        ("team_id", "/orgs/acme/teams", json!({"name": "crew"})),
        ("gist_id", "/gists", json!({"files": {"a": {"content": "a"}}})),
    ]
}

/// A world with something behind most paths, and a sound value for each parameter or member, by name.
struct Target {
    github: GitHub,
    sound: BTreeMap<&'static str, Value>,
}

impl Target {
    fn new() -> Self {
        let workflow = "on: {workflow_dispatch: {inputs: {name: {}, home: {}}}}\n\
            jobs: {a: {runs-on: ubuntu-latest, steps: [{run: 'true'}]}}";
        let repo = json!({
            "files": {"README.md": "# app\n", ".github/workflows/ci.yml": workflow},
            "branches": {"a": {"files": {"a": "a\n"}}, "b": {"files": {"b": "b\n"}}},
            "collaborators": {"bob": "write"},
            "labels": ["bug"],
            "issues": [{"title": "t", "times": 2}],
            "pulls": [{"title": "t", "head": "a", "author": "bob"}],
        });
        let apps = json!({"ci": {"permissions": {"checks": "write"}}});
        let github = GitHub::with_apps(
            json!({"users": ["octocat", "bob"], "repos": {"acme/app": repo}, "apps": apps, "rate_limit": false}),
        );
        let mut target = Self { github, sound: BTreeMap::new() };
        let sha = target.call("GET", "/repos/acme/app/commits/a", None).1["sha"].take();
        for (names, value) in [
            (&["owner", "org", "template_owner"][..], json!("acme")),
            (&["repo", "template_repo"], json!("app")),
            (&["username", "assignee", "target_user"], json!("bob")),
            (&["ref", "branch", "base", "target_commitish"], json!("main")),
            (&["head"], json!("b")),
            (&["basehead"], json!("main...a")),
            (&["path"], json!("README.md")),
            (&["name"], json!("bug")),
            (&["tag"], json!("v1")),
            (&["team_slug"], json!("crew")),
            (&["issue_number"], json!(1)),
            (&["installation_id"], json!(target.github.app_variable("ci", "INSTALLATION_ID"))),
            (&["pull_number"], json!(3)),
            (&["sha", "commit_sha", "commit_id", "head_sha", "tree_sha", "object"], sha.clone()),
            (&["assignees", "reviewers", "users"], json!(["octocat"])),
        ] {
            target.sound.extend(names.iter().map(|name| (*name, value.clone())));
        }
        for (name, path, body) in things(sha.as_str().unwrap()) {
            let path = if path.starts_with('/') {
                path.to_owned()
            } else {
                format!("/repos/acme/app/{path}")
            };
            let (status, made) = target.call("POST", &path, Some(&body));
            assert!(status < 300, "{path}: {made}");
            target.sound.insert(
                name,
                made[if name.ends_with("_number") { "number" } else { "id" }].clone(),
            );
        }
        target.add_run();
        target
    }

    /// A run that has ended, so that it can be run again.
    fn add_run(&mut self) {
        let run = self
            .call(
                "POST",
                &format!("{ACTIONS}/workflows/ci.yml/dispatches"),
                Some(&json!({"ref": "main", "return_run_details": true})),
            )
            .1["workflow_run_id"]
            .take();
        self.call("POST", &format!("{ACTIONS}/runs/{run}/cancel"), None);
        let job =
            self.call("GET", &format!("{ACTIONS}/runs/{run}/jobs"), None).1["jobs"][0]["id"].take();
        self.sound.extend([("workflow_id", json!("ci.yml")), ("run_id", run), ("job_id", job)]);
    }

    /// In process, as there are tens of thousands of these.
    fn call(&self, method: &str, path: &str, body: Option<&Value>) -> (u16, Value) {
        if path.starts_with("/app/") {
            let reply = self.send(method, path, body.map(Value::to_string).unwrap_or_default());
            return (reply.status, reply.json);
        }
        let login = if path.contains("/check-") && method != "GET" { "ci" } else { "octocat" };
        let answer = self
            .github
            .runtime
            .block_on(self.github.server.call(login, method.parse().unwrap(), path, body))
            .unwrap();
        (answer.status().as_u16(), serde_json::from_slice(answer.body()).unwrap_or_default())
    }

    /// Over HTTP, with a JWT where the path needs one.
    fn send(&self, method: &str, path: &str, body: String) -> Reply {
        let github = &self.github;
        let credential =
            if path.starts_with("/app/") { github.jwt("ci") } else { github.token("octocat") };
        github.bearer(&credential).send(method, path, body)
    }

    /// The operation's path, with sound values but for one parameter.
    fn path(&self, operation: &Operation, odd: Option<(&str, &str)>) -> String {
        let fill = |segment: &str| {
            let Some(name) =
                segment.strip_prefix('{').map(|name| name.trim_end_matches(['*', '}']))
            else {
                return segment.to_owned();
            };
            let suits = |key: &str| {
                key.strip_suffix(name)
                    .is_some_and(|place| place.ends_with('/') && operation.path.contains(place))
            };
            let sound = self
                .sound
                .iter()
                .find(|(key, _)| suits(key))
                .map(|(_, value)| value)
                .or(self.sound.get(name));
            match odd {
                Some((odd, text)) if odd == name => encoded(text),
                _ => sound.map_or("1".to_owned(), |value| {
                    value.as_str().map_or(value.to_string(), str::to_owned)
                }),
            }
        };
        operation.path.split('/').map(fill).collect::<Vec<_>>().join("/")
    }

    /// The description's example of a body, made to fit this world.
    fn body(&self, operation: &Operation) -> Value {
        let mut body = openapi::request_example(operation);
        for (name, value) in body.as_object_mut().into_iter().flatten() {
            if let Some(sound) = self.sound.get(name.as_str()) {
                *value = sound.clone();
            }
        }
        body
    }
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

/// The value with `text` in place of each of its strings and `number` in place of each number.
fn poisoned(value: &Value, text: &str, number: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| poisoned(item, text, number)).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(name, member)| (name.clone(), poisoned(member, text, number)))
            .collect(),
        Value::Number(_) => number.clone(),
        Value::Bool(_) => value.clone(),
        _ => text.into(),
    }
}

fn assault(target: &Target, operation: &Operation, faults: &mut Vec<String>) {
    let (path, body) = (target.path(operation, None), target.body(operation));
    let members = openapi::request_members(operation);
    let with = |name: &str, value: Value| {
        let mut changed = if body.is_object() { body.clone() } else { json!({}) };
        changed[name] = value;
        changed
    };
    let mut send = |path: &str, body: &Value, must_refuse: bool| {
        let (status, answer) =
            target.call(operation.method, path, Some(body).filter(|body| !body.is_null()));
        if status == 500 || (must_refuse && status < 400) {
            faults.push(format!(
                "{}: {status} for {path} {body}: {}",
                operation.id, answer["message"]
            ));
        }
    };
    // A member that is ignored in silence shows up here too.
    for name in members.iter().filter(|name| !FREE_FORM.contains(&name.as_str())) {
        send(&path, &with(name, json!([[1.5]])), true);
    }
    for (text, number) in HOSTILE
        .iter()
        .zip([json!(0), json!(-1), json!(u64::MAX), json!(i64::MAX), json!(1e300)].iter().cycle())
    {
        for (name, is_in_path) in openapi::parameters(operation) {
            let path = if is_in_path {
                target.path(operation, Some((&name, text)))
            } else {
                format!("{path}?{name}={}", encoded(text))
            };
            send(&path, &body, false);
        }
        for name in &members {
            send(&path, &with(name, poisoned(&body[name], text, number)), false);
        }
    }
    if !members.is_empty() {
        let status = target.send(operation.method, &path, "{\"a\":".into()).status;
        faults.extend(
            (status != 400).then(|| format!("{}: {status} for malformed JSON", operation.id)),
        );
    }
}

fn holds_escapee(folder: &Path) -> bool {
    let mut entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries.any(|entry| entry.file_name() == "escape" || holds_escapee(&entry.path()))
}

/// Returns how many operations changed the world, and how many were tried.
fn assault_all(wanted: impl Fn(&Operation) -> bool) -> (usize, usize) {
    let mut faults = Vec::new();
    let mut target = Target::new();
    let (mut tried, mut reached) = (0, 0);
    for operation in served_operations().filter(|operation| wanted(operation)) {
        tried += 1;
        let before = target.github.server.last_seq();
        assault(&target, operation, &mut faults);
        let folder = target.github.folder();
        let outside =
            folder.ancestors().chain([Path::new(".")]).any(|above| above.join("escape").exists());
        assert!(
            !outside && !holds_escapee(folder),
            "{} wrote a file that the caller named",
            operation.id
        );
        if target.github.server.audit(before).any(|call| call.status < 400) {
            reached += 1;
            target = Target::new();
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
    (reached, tried)
}

#[test]
fn reads_and_deletions_survive_hostile_input() {
    assault_all(|operation| matches!(operation.method, "GET" | "DELETE"));
}

#[test]
fn other_writes_survive_hostile_input() {
    let (reached, writes) = assault_all(|operation| !matches!(operation.method, "GET" | "DELETE"));
    // A refusal for want of a sound target would say nothing about the input.
    assert!(reached * 5 > writes, "only {reached} of {writes} writes ever took their input");
}
