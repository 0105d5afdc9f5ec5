//! Random operations through REST, GraphQL and git, after each of which the three must show what a plain model expects.

use std::collections::BTreeMap;

use base64::prelude::*;
use serde_json::{Value, json};

use crate::support::{GitHub, Shell};

const REPO: &str = "/repos/acme/app";
const BRANCHES: [&str; 3] = ["one", "two", "deep/three"];

type Files = BTreeMap<String, String>;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Door {
    Rest,
    Graphql,
    Git,
}

#[derive(Debug)]
struct Item {
    title: String,
    state: &'static str,
    comments: usize,
    /// A pull request's head branch.
    head: Option<String>,
}

struct Trial {
    github: GitHub,
    git: Shell,
    random: fastrand::Rng,
    /// Each write makes a new file, so merges never conflict.
    branches: BTreeMap<String, Files>,
    /// Issues and pull requests, in the order of their numbers.
    items: Vec<Item>,
    log: Vec<String>,
}

#[test]
fn rest_graphql_and_git_always_agree() {
    let mut done = Vec::new();
    for seed in 1..=2 {
        let github = GitHub::start(json!({"repos": {"acme/app": {"files": {"start": "start"}}}}));
        let git = github.shell("octocat").checkout("acme/app");
        let branches = BTreeMap::from([(
            "main".to_owned(),
            Files::from([("start".to_owned(), "start".to_owned())]),
        )]);
        let mut trial = Trial {
            github,
            git,
            random: fastrand::Rng::with_seed(seed),
            branches,
            items: Vec::new(),
            log: Vec::new(),
        };
        while trial.log.len() < 40 {
            if let Some(what) = trial.act() {
                trial.log.push(what);
                trial.compare(seed);
            }
        }
        done.extend(trial.log);
    }
    for kind in ["branch", "write", "delete", "pull", "merge"] {
        for door in ["Rest", "Graphql"].iter().chain(["Git"].iter().filter(|_| kind != "pull")) {
            assert!(
                done.contains(&format!("{kind} {door}")),
                "the seeds never tried {kind} through {door}"
            );
        }
    }
}

impl Trial {
    /// Does one thing, unless the dice chose one that is not possible.
    fn act(&mut self) -> Option<String> {
        let branch = self.random.choice(BRANCHES)?;
        let number = self.random.usize(0..=self.items.len());
        let kind = self.random.choice([
            "branch", "write", "write", "delete", "pull", "pull", "merge", "merge", "issue",
            "comment", "toggle",
        ])?;
        // Each kind of thing goes through the doors in turn, so that a short run tries them all.
        let turn = self.log.iter().filter(|done| done.starts_with(kind)).count();
        let doors = if ["branch", "write", "delete", "merge"].contains(&kind) { 3 } else { 2 };
        let door = [Door::Rest, Door::Graphql, Door::Git][turn % doors];
        let exists = self.branches.contains_key(branch);
        let open_pull = self
            .items
            .iter()
            .position(|item| item.state == "OPEN" && item.head.as_deref() == Some(branch));
        match (kind, open_pull) {
            ("branch", _) if !exists => self.create_branch(door, branch),
            ("write", _) => self.write(door, if exists { branch } else { "main" }),
            ("delete", _) if exists => self.delete_branch(door, branch, open_pull),
            ("merge", Some(index)) => self.merge(door, index, branch),
            ("pull", None)
                if exists
                    && self.branches[branch]
                        .keys()
                        .any(|file| !self.branches["main"].contains_key(file)) =>
            {
                self.open(door, Some(branch));
            }
            ("issue", _) => self.open(door, None),
            ("comment", _) if number > 0 => self.comment(door, number),
            ("toggle", _) if number > 0 && self.items[number - 1].head.is_none() => {
                self.toggle(door, number)
            }
            _ => return None,
        }
        Some(format!("{kind} {door:?}"))
    }

    fn mutate(&self, name: &str, input: Value) {
        let kind = name[..1].to_uppercase() + &name[1..];
        let query = format!(
            "mutation($input: {kind}Input!) {{ {name}(input: $input) {{ clientMutationId }} }}"
        );
        let answer = self
            .github
            .post("/graphql", json!({"query": query, "variables": {"input": input}}))
            .ok();
        assert!(answer.get("errors").is_none(), "{name} after {:?}: {answer}", self.log);
    }

    fn get(&self, path: &str) -> Value {
        self.github.get(&format!("{REPO}{path}")).ok()
    }

    fn head(&self, branch: &str) -> Value {
        self.get(&format!("/git/ref/heads/{branch}"))["object"]["sha"].clone()
    }

    fn create_branch(&mut self, door: Door, branch: &str) {
        let name = format!("refs/heads/{branch}");
        match door {
            Door::Rest => drop(self.github.post(&format!("{REPO}/git/refs"), json!({"ref": name, "sha": self.head("main")})).is(201)),
            Door::Graphql => self.mutate("createRef", json!({"repositoryId": self.get("")["node_id"], "name": name, "oid": self.head("main")})),
            Door::Git => drop(self.git.git(&["push", "origin", &format!("origin/main:{name}")]).ok()),
        }
        self.branches.insert(branch.to_owned(), self.branches["main"].clone());
    }

    fn write(&mut self, door: Door, branch: &str) {
        let (path, text) =
            (format!("file-{}", self.log.len()), format!("é {}\n", self.random.u32(..)));
        let encoded = BASE64_STANDARD.encode(&text);
        match door {
            Door::Rest => {
                let body = json!({"message": "Write", "content": encoded, "branch": branch});
                self.github.put(&format!("{REPO}/contents/{path}"), body).is(201);
            }
            Door::Graphql => self.mutate(
                "createCommitOnBranch",
                json!({
                    "branch": {"repositoryNameWithOwner": "acme/app", "branchName": branch},
                    "expectedHeadOid": self.head(branch),
                    "message": {"headline": "Write"},
                    "fileChanges": {"additions": [{"path": path, "contents": encoded}]},
                }),
            ),
            Door::Git => self.push(branch, |git| {
                git.write(&path, &text);
                git.git(&["add", "."]).ok();
                git.git(&["commit", "-m", "Write"]).ok();
            }),
        }
        self.branches.get_mut(branch).unwrap().insert(path, text);
    }

    fn push(&self, branch: &str, change: impl FnOnce(&Shell)) {
        self.git.git(&["checkout", "--detach", &format!("origin/{branch}")]).ok();
        change(&self.git);
        self.git.git(&["push", "origin", &format!("HEAD:refs/heads/{branch}")]).ok();
    }

    fn delete_branch(&mut self, door: Door, branch: &str, open_pull: Option<usize>) {
        match door {
            Door::Rest => {
                drop(self.github.delete(&format!("{REPO}/git/refs/heads/{branch}")).is(204))
            }
            Door::Graphql => self.mutate(
                "deleteRef",
                json!({"refId": self.get(&format!("/git/ref/heads/{branch}"))["node_id"]}),
            ),
            Door::Git => drop(self.git.git(&["push", "origin", "--delete", branch]).ok()),
        }
        self.branches.remove(branch);
        if let Some(index) = open_pull {
            self.items[index].state = "CLOSED";
        }
    }

    fn open(&mut self, door: Door, head: Option<&str>) {
        let (title, repo) =
            (format!("Item {}", self.random.u32(..)), self.get("")["node_id"].clone());
        match (door, head) {
            (Door::Rest, None) => drop(self.github.post(&format!("{REPO}/issues"), json!({"title": title})).is(201)),
            (Door::Rest, Some(head)) => drop(self.github.post(&format!("{REPO}/pulls"), json!({"title": title, "head": head, "base": "main"})).is(201)),
            (_, None) => self.mutate("createIssue", json!({"repositoryId": repo, "title": title})),
            (_, Some(head)) => self.mutate("createPullRequest", json!({"repositoryId": repo, "title": title, "headRefName": head, "baseRefName": "main"})),
        }
        self.items.push(Item { title, state: "OPEN", comments: 0, head: head.map(str::to_owned) });
    }

    fn merge(&mut self, door: Door, index: usize, branch: &str) {
        let (path, method) =
            (format!("/pulls/{}", index + 1), self.random.choice(["merge", "squash"]).unwrap());
        match door {
            Door::Rest => drop(self.github.put(&format!("{REPO}{path}/merge"), json!({"merge_method": method})).ok()),
            Door::Graphql => self.mutate("mergePullRequest", json!({"pullRequestId": self.get(&path)["node_id"], "mergeMethod": method.to_uppercase()})),
            Door::Git => self.push("main", |git| drop(git.git(&["merge", "--no-edit", &format!("origin/{branch}")]).ok())),
        }
        let merged = self.branches[branch].clone();
        self.branches.get_mut("main").unwrap().extend(merged);
        self.items[index].state = "MERGED";
    }

    fn comment(&mut self, door: Door, number: usize) {
        let path = format!("/issues/{number}");
        match door {
            Door::Rest => drop(
                self.github.post(&format!("{REPO}{path}/comments"), json!({"body": "Hm"})).is(201),
            ),
            _ => self.mutate(
                "addComment",
                json!({"subjectId": self.get(&path)["node_id"], "body": "Hm"}),
            ),
        }
        self.items[number - 1].comments += 1;
    }

    fn toggle(&mut self, door: Door, number: usize) {
        let path = format!("/issues/{number}");
        let (state, mutation) = if self.items[number - 1].state == "OPEN" {
            ("CLOSED", "closeIssue")
        } else {
            ("OPEN", "reopenIssue")
        };
        match door {
            Door::Rest => drop(
                self.github
                    .patch(&format!("{REPO}{path}"), json!({"state": state.to_lowercase()}))
                    .ok(),
            ),
            _ => self.mutate(mutation, json!({"issueId": self.get(&path)["node_id"]})),
        }
        self.items[number - 1].state = state;
    }

    fn compare(&self, seed: u64) {
        let context = format!("seed {seed}, after {:?}", self.log);
        let query = r#"{ repository(owner: "acme", name: "app") {
            refs(refPrefix: "refs/heads/", first: 100) { nodes { name target { oid ... on Commit { tree { entries { name object { ... on Blob { text } } } } } } } }
            issues(first: 100) { nodes { number title state comments { totalCount } } }
            pullRequests(first: 100) { nodes { number title state comments { totalCount } headRefOid } } } }"#;
        let graph =
            self.github.post("/graphql", json!({"query": query})).ok()["data"]["repository"].take();
        self.git
            .git(&[
                "fetch",
                "--prune",
                "origin",
                "+refs/heads/*:refs/remotes/origin/*",
                "+refs/pull/*/head:refs/pull/*",
            ])
            .ok();
        let listed = self.git.git(&["for-each-ref", "--format=%(refname) %(objectname)"]).ok();
        let git_refs: BTreeMap<&str, &str> =
            listed.lines().filter_map(|line| line.split_once(' ')).collect();
        self.compare_branches(&graph, &git_refs, &context);
        self.compare_items(&graph, &git_refs, &context);
    }

    fn compare_branches(&self, graph: &Value, git_refs: &BTreeMap<&str, &str>, context: &str) {
        let by_git: Files = git_refs
            .iter()
            .filter_map(|(name, sha)| {
                Some((name.strip_prefix("refs/remotes/origin/")?.to_owned(), (*sha).to_owned()))
            })
            .filter(|(name, _)| name != "HEAD")
            .collect();
        assert!(by_git.keys().eq(self.branches.keys()), "{context}");
        assert_eq!(pairs(&self.get("/branches"), "/name", "/commit/sha"), by_git, "{context}");
        assert_eq!(pairs(&graph["refs"]["nodes"], "/name", "/target/oid"), by_git, "{context}");
        for branch in graph["refs"]["nodes"].as_array().unwrap() {
            let name = branch["name"].as_str().unwrap();
            assert_eq!(
                pairs(&branch["target"]["tree"]["entries"], "/name", "/object/text"),
                self.branches[name],
                "{context}"
            );
            let tree =
                self.git.git(&["ls-tree", "--format=%(path) %(objectname)", &by_git[name]]).ok();
            let blobs: Files = tree
                .lines()
                .filter_map(|line| line.split_once(' '))
                .map(|(path, sha)| (path.into(), sha.into()))
                .collect();
            assert!(blobs.keys().eq(self.branches[name].keys()), "{context}");
            assert_eq!(
                pairs(&self.get(&format!("/contents?ref={name}")), "/name", "/sha"),
                blobs,
                "{context}"
            );
        }
    }

    fn compare_items(&self, graph: &Value, git_refs: &BTreeMap<&str, &str>, context: &str) {
        let rest = self.get("/issues?state=all&direction=asc&per_page=100");
        let mut nodes: Vec<&Value> = ["issues", "pullRequests"]
            .iter()
            .flat_map(|list| graph[list]["nodes"].as_array().unwrap())
            .collect();
        nodes.sort_by_key(|node| node["number"].as_u64());
        assert_eq!(
            [rest.as_array().unwrap().len(), nodes.len()],
            [self.items.len(); 2],
            "{context}"
        );
        for (index, item) in self.items.iter().enumerate() {
            let (number, issue, node) = (index + 1, &rest[index], nodes[index]);
            let expected = json!([number, item.title, item.state, item.comments]);
            let merged = issue["pull_request"]["merged_at"].is_string();
            let state = if merged {
                "MERGED".to_owned()
            } else {
                issue["state"].as_str().unwrap().to_uppercase()
            };
            assert_eq!(
                json!([issue["number"], issue["title"], state, issue["comments"]]),
                expected,
                "{context}"
            );
            assert_eq!(
                json!([
                    node["number"],
                    node["title"],
                    node["state"],
                    node["comments"]["totalCount"]
                ]),
                expected,
                "{context}"
            );
            if let Some(branch) = &item.head {
                let by_git = git_refs[format!("refs/pull/{number}").as_str()];
                assert_eq!(
                    [&self.get(&format!("/pulls/{number}"))["head"]["sha"], &node["headRefOid"]],
                    [by_git; 2],
                    "{context}"
                );
                assert!(item.state != "OPEN" || self.head(branch) == by_git, "{context}");
            }
        }
    }
}

/// Two members of each item of a list.
fn pairs(list: &Value, key: &str, value: &str) -> Files {
    let text =
        |item: &Value, pointer| item.pointer(pointer).and_then(Value::as_str).unwrap().to_owned();
    list.as_array().unwrap().iter().map(|item| (text(item, key), text(item, value))).collect()
}
