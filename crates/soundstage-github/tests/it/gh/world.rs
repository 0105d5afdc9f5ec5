//! The world that most gh tests start from, and a short way to write a command.

use serde_json::json;

use crate::support::{GitHub, Ran, Shell};

/// `acme/app`, with two open issues and a pull request (3) from `feature`. `mallory` may only read it.
pub(super) fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "hubot", "mallory"],
        "repos": {"acme/app": {
            "description": "The app",
            "files": {"README.md": "# Hello app\n"},
            "branches": {"feature": {"files": {"a.txt": "a\n"}}},
            "collaborators": {"hubot": "write", "mallory": "read"},
            "labels": ["bug", "docs"],
            "issues": [
                {"title": "Crash", "body": "It broke, @octocat", "author": "hubot", "labels": ["bug"],
                 "comments": [{"author": "octocat", "body": "Seen"}]},
                {"title": "Typo", "assignees": ["octocat"]},
            ],
            "pulls": [{"title": "Add a", "head": "feature", "body": "Fixes #2"}],
        }},
    }))
}

impl Shell {
    /// Runs a command line in bash, stopping at its first failure.
    pub(super) fn sh(&self, line: &str) -> Ran {
        self.run("bash", &["-euc", line])
    }
}

impl Ran {
    /// Checks that the program succeeded and printed each of `phrases`, on either stream.
    #[track_caller]
    pub(super) fn says(&self, phrases: &[&str]) {
        let printed = self.ok() + &self.stderr;
        for phrase in phrases {
            assert!(
                printed.contains(phrase),
                "`{}` did not say {phrase:?}:\n{printed}",
                self.command
            );
        }
    }
}
