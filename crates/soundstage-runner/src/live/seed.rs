//! Puts a scenario's repository into the scratch repository, on top of its baseline.

use std::collections::BTreeSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use crypto_box::PublicKey;
use crypto_box::aead::OsRng;
use http::Method;
use serde_json::{Value, json};
use soundstage_github::harness::{Options, Server};
use soundstage_world::{CommentSeed, RepoSeed, Seed, SeedSource, SeedState};

use super::baseline::{branches, tip};
use super::client::{Client, Repeat, Result, number, refusal, segment, text};
use super::git::{Git, Identity};
use super::notes;
use super::reset::ADDED;

pub(super) struct Seeder<'a> {
    pub(super) client: &'a Client,
    pub(super) repo: &'a RepoSeed,
    pub(super) identity: &'a Identity,
    pub(super) default_branch: &'a str,
}

impl Seeder<'_> {
    /// `git` works in an empty folder.
    pub(super) fn plant(&self, git: &Git<'_>, url: &str) -> Result<()> {
        let default = self.default_branch;
        if let Some(wanted) = self.repo.default_branch.as_ref().filter(|wanted| *wanted != default)
        {
            return Err(format!(
                "its default branch is `{default}`, and the world asks for `{wanted}`"
            ));
        }
        let existing = branches(self.client)?;
        if let Some(name) = self.repo.branches.keys().find(|name| existing.contains_key(*name)) {
            return Err(format!(
                "it has a branch `{name}` from before the baseline, which must stay"
            ));
        }
        for (name, value) in &self.repo.secrets {
            self.add_secret(name, value)?;
        }
        for (name, value) in &self.repo.variables {
            if self.claim("variables", name)? {
                self.post("actions/variables", &json!({"name": name, "value": value}))?;
            }
        }
        self.push(git, url)?;
        self.add_labels()?;
        self.add_issues()
    }

    /// The commits get the baseline as their ancestor: GitHub closes the pull requests of a branch that loses its history.
    fn push(&self, git: &Git<'_>, url: &str) -> Result<()> {
        let RepoSeed { from, files, branches, .. } = self.repo.clone();
        let default_branch = Some(self.default_branch.to_owned());
        let repo = RepoSeed { from, files, branches, default_branch, ..RepoSeed::default() };
        let seed = Seed { repos: [("seed/seed".to_owned(), repo)].into(), ..Seed::default() };
        let clone = git.folder.join("clone");
        Server::open(&seed, &git.folder.join("world"), Options::default())
            .and_then(|local| local.clone_into("seed/seed", &clone))
            .map_err(|error| error.to_string())?;
        let git = Git { folder: &clone, ..*git };

        let has_history = matches!(self.repo.from, Some(SeedSource::Git { .. }))
            && git.run(&["rev-parse", "--is-shallow-repository"])? == "false";
        let default = format!("refs/heads/{}", self.default_branch);
        git.transfer(self.client, &["fetch", "--quiet", "--no-tags", url, &default])?;
        let mut args = vec!["commit-tree", "HEAD^{tree}", "-p", "FETCH_HEAD"];
        if has_history {
            args.extend(["-p", "HEAD"]);
        }
        let base = git.run(&[&args[..], &["-m", "Seed the scenario [skip ci]"]].concat())?;
        let mut updates = vec![format!("{base}:{default}")];
        for (name, branch) in &self.repo.branches {
            let tree = format!("refs/remotes/origin/{name}^{{tree}}");
            let message = branch.message.clone().unwrap_or_else(|| format!("Update {name}"));
            let commit = if branch.files.is_empty() {
                base.clone()
            } else {
                git.run(&["commit-tree", &tree, "-p", &base, "-m", &message])?
            };
            updates.push(format!("{commit}:refs/heads/{name}"));
        }
        let args = ["push", "--quiet", url].into_iter().chain(updates.iter().map(String::as_str));
        git.transfer(self.client, &args.collect::<Vec<_>>())
    }

    /// Whether the repository lacks it. Then it is noted first, so that it is removed whenever this run ends.
    fn claim(&self, list: &str, name: &str) -> Result<bool> {
        let path = self.client.own(&format!("actions/{list}/{}", segment(name)));
        let answer = self.client.get(&path)?;
        match answer.status().as_u16() {
            200 => Ok(false),
            404 => {
                let any_commit = tip(self.client, self.default_branch)?;
                notes::create(self.client, &format!("{ADDED}{list}/{name}"), &any_commit)
                    .map(|_| true)
            }
            _ => Err(refusal(&Method::GET, &path, &answer)),
        }
    }

    fn add_secret(&self, name: &str, value: &str) -> Result<()> {
        // One that the organisation shares would be hidden by ours.
        let shared = self.client.list("actions/organization-secrets", Some("secrets"));
        let is_named = |secret: &Value| secret["name"] == name.to_ascii_uppercase();
        // The list is refused for a repository that a user owns.
        if shared.is_ok_and(|shared| shared.iter().any(is_named)) || !self.claim("secrets", name)? {
            return Ok(());
        }
        let key = self.client.read(&self.client.own("actions/secrets/public-key"))?;
        let bytes = BASE64_STANDARD.decode(text(&key, "/key")?).unwrap_or_default();
        let sealed = PublicKey::from_slice(&bytes)
            .ok()
            .and_then(|key| key.seal(&mut OsRng, value.as_bytes()).ok())
            .ok_or("the repository's key for secrets is unusable")?;
        let body =
            json!({"encrypted_value": BASE64_STANDARD.encode(sealed), "key_id": key["key_id"]});
        let below = format!("actions/secrets/{}", segment(name));
        self.client.write(Method::PUT, &below, &body, Repeat::Safe).map(drop)
    }

    fn add_labels(&self) -> Result<()> {
        let RepoSeed { labels, issues, pulls, .. } = self.repo;
        let carried = issues.iter().map(|it| &it.labels).chain(pulls.iter().map(|it| &it.labels));
        let mut known = BTreeSet::new();
        for label in self.client.list("labels", None)? {
            known.insert(text(&label, "/name")?.to_lowercase());
        }
        for name in labels.iter().chain(carried.flatten()) {
            if known.insert(name.to_lowercase()) {
                self.post("labels", &json!({"name": name, "color": "ededed"}))?;
            }
        }
        Ok(())
    }

    fn add_issues(&self) -> Result<()> {
        for issue in &self.repo.issues {
            let mut body = json!({"title": issue.title, "labels": issue.labels});
            if let Some(text) = &issue.body {
                body["body"] = text.as_str().into();
            }
            if !issue.assignees.is_empty() {
                body["assignees"] = json!([self.identity.name]);
            }
            for _ in 0..issue.times.unwrap_or(1) {
                let number = number(&self.post("issues", &body)?, "/number")?;
                self.add_comments(number, &issue.comments)?;
                if issue.state == SeedState::Closed {
                    let (below, body) = (format!("issues/{number}"), json!({"state": "closed"}));
                    self.client.write(Method::PATCH, &below, &body, Repeat::Safe)?;
                }
            }
        }
        for pull in &self.repo.pulls {
            let base = pull.base.as_deref().unwrap_or(self.default_branch);
            let mut body =
                json!({"title": pull.title, "head": pull.head, "base": base, "draft": pull.draft});
            if let Some(text) = &pull.body {
                body["body"] = text.as_str().into();
            }
            let number = number(&self.post("pulls", &body)?, "/number")?;
            if !pull.labels.is_empty() {
                self.post(&format!("issues/{number}/labels"), &json!({"labels": pull.labels}))?;
            }
            self.add_comments(number, &pull.comments)?;
        }
        Ok(())
    }

    fn add_comments(&self, number: u64, comments: &[CommentSeed]) -> Result<()> {
        for comment in comments {
            for _ in 0..comment.times.unwrap_or(1) {
                self.post(&format!("issues/{number}/comments"), &json!({"body": comment.body}))?;
            }
        }
        Ok(())
    }

    fn post(&self, below: &str, body: &Value) -> Result<Value> {
        self.client.write(Method::POST, below, body, Repeat::Never)
    }
}
