//! A small world, and short ways to act in it.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use soundstage_world::*;
use tempfile::TempDir;

/// `acme/app`, which `octocat` administers, `hubot` writes to and `mallory` reads. `stranger` has no role.
pub(crate) struct Stage {
    pub(crate) world: World,
    pub(crate) repo: RepoId,
    pub(crate) admin: Actor,
    pub(crate) folder: TempDir,
}

impl Stage {
    pub(crate) fn new(mut repo: Value) -> Self {
        repo["collaborators"] = json!({"hubot": "write", "mallory": "read"});
        let seed = json!({"users": ["octocat", "hubot", "mallory", "stranger"], "repos": {
            "acme/app": repo,
            "acme/lib": {"issues": [{"title": "Elsewhere"}]},
        }});
        let folder = tempfile::tempdir().unwrap();
        let world = World::open(&serde_json::from_value(seed).unwrap(), folder.path()).unwrap();
        let (repo, admin) = (
            world.repo_id("acme", "app").unwrap(),
            Actor::of(world.account("octocat").unwrap().id),
        );
        Self { world, repo, admin, folder }
    }

    pub(crate) fn actor(&self, login: &str) -> Actor {
        Actor::of(self.world.account(login).unwrap().id)
    }

    pub(crate) fn git(&self) -> &Git {
        &self.world[self.repo].git
    }

    pub(crate) fn tip(&self, revision: &str) -> Commit {
        self.world.commit(&self.admin, self.repo, revision).unwrap()
    }

    pub(crate) fn issue(&self, number: u64) -> &Issue {
        self.world.issue(&self.admin, self.repo, number).unwrap()
    }

    pub(crate) fn pull(&self, number: u64) -> &Pull {
        self.world.pull(&self.admin, self.repo, number).unwrap()
    }

    pub(crate) fn timeline(&self, number: u64) -> Vec<IssueEvent> {
        self.world.issue_events(self.issue(number)).map(|(_, event)| event.clone()).collect()
    }

    pub(crate) fn read(&self, revision: &str, path: &str) -> Option<String> {
        self.world
            .read_file(self.repo, revision, path)
            .unwrap()
            .map(|bytes| String::from_utf8(bytes).unwrap())
    }

    /// Commits a file's new text, or with none its removal.
    pub(crate) fn commit(
        &mut self,
        branch: &str,
        path: &str,
        text: Option<&str>,
        message: &str,
    ) -> Sha {
        let existing = self.world.contents(&self.admin, self.repo, Some(branch), path);
        let edit = FileEdit {
            path: path.into(),
            content: text.map(Into::into),
            sha: existing.ok().map(|entry| entry.sha.to_string()),
            message: message.into(),
            branch: Some(branch.into()),
            ..FileEdit::default()
        };
        self.world.edit_file(&self.admin, self.repo, edit).unwrap().commit
    }
}

/// Checks a refusal's status, and that it holds `words`.
#[track_caller]
pub(crate) fn refused<T>(outcome: Result<T>, status: u16, words: &str) {
    let Err(error) = outcome else { panic!("it was not refused") };
    assert_eq!(error.status(), status, "{error:?}");
    assert!(format!("{error} {error:?}").contains(words), "{words:?} is not in {error:?}");
}

/// Runs a bash script in `folder`, with none of the caller's git settings, and gives its output.
#[track_caller]
pub(crate) fn sh(folder: &Path, script: &str) -> String {
    let identity =
        ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"];
    let output = Command::new("bash")
        .args(["-euc", script])
        .current_dir(folder)
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .envs(identity.map(|name| (name, "tester")))
        .output()
        .unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim_end().into()
}
