//! The world in which checks, protection and merges are tested.

use serde_json::{Value, json};

use super::{GitHub, Reply};

impl GitHub {
    /// `acme/app`, with hubot's pull request (1) from `feature`. octocat is its admin; hubot and alice can push, and
    /// mallory can only read. The Apps `ci` and `lint` write checks, and `ci` can push.
    pub(crate) fn guarded(protection: Value) -> GitHub {
        GitHub::start(json!({
            "users": ["octocat", "hubot", "alice", "mallory"],
            "apps": {
                "ci": {"permissions": {"checks": "write", "statuses": "write", "contents": "write"}},
                "lint": {"permissions": {"checks": "write"}},
            },
            "repos": {"acme/other": {}, "acme/app": {
                "private": true,
                "files": {"README.md": "# app\n", "CODEOWNERS": "*.txt @octocat\n"},
                "branches": {"feature": {"files": {"a.txt": "a\n"}}, "release/1": {}},
                "collaborators": {"hubot": "write", "alice": "write", "mallory": "read"},
                "pulls": [{"title": "Add a", "body": "Why", "head": "feature", "author": "hubot"}],
                "protection": protection,
            }},
        }))
    }

    pub(crate) fn tip(&self, branch: &str) -> String {
        self.get(&format!("/repos/acme/app/commits/{branch}")).ok()["sha"].as_str().unwrap().into()
    }

    /// Adds a status to the tip of `feature`.
    pub(crate) fn report(&self, context: &str, state: &str) -> Value {
        let path = format!("/repos/acme/app/statuses/{}", self.tip("feature"));
        self.post(&path, json!({"context": context, "state": state})).is(201)
    }

    /// Has an App add a check run to the tip of `feature`.
    pub(crate) fn run_check(&self, app: &str, mut run: Value) -> Reply {
        run["head_sha"] = self.tip("feature").into();
        self.user(app).post("/repos/acme/app/check-runs", run)
    }

    /// Replaces the protection of `main`.
    pub(crate) fn protect(&self, mut settings: Value) -> Reply {
        for name in [
            "required_status_checks",
            "enforce_admins",
            "required_pull_request_reviews",
            "restrictions",
        ] {
            settings[name] = settings[name].take();
        }
        self.put("/repos/acme/app/branches/main/protection", settings)
    }

    /// Adds a ruleset, which unless it says otherwise is active on the default branch.
    pub(crate) fn add_ruleset(&self, owner: &str, given: Value) -> Reply {
        let mut ruleset = json!({
            "name": "Guard",
            "enforcement": "active",
            "conditions": {"ref_name": {"include": ["~DEFAULT_BRANCH"], "exclude": []}},
        });
        ruleset.as_object_mut().unwrap().extend(given.as_object().unwrap().clone());
        self.post(&format!("{owner}/rulesets"), ruleset)
    }

    pub(crate) fn review_as(&self, login: &str, event: &str) -> Value {
        let review = json!({"event": event, "body": "Read"});
        self.user(login).post("/repos/acme/app/pulls/1/reviews", review).ok()
    }

    pub(crate) fn merge_as(&self, login: &str, method: &str) -> Reply {
        self.user(login).put("/repos/acme/app/pulls/1/merge", json!({"merge_method": method}))
    }

    /// Commits a new file through the contents API.
    pub(crate) fn commit_as(&self, login: &str, branch: &str, path: &str) -> Reply {
        let file = json!({"message": format!("Add {path}"), "content": "eAo=", "branch": branch});
        self.user(login).put(&format!("/repos/acme/app/contents/{path}"), file)
    }

    /// The pull request's `mergeable_state`, after checking that GraphQL agrees.
    #[track_caller]
    pub(crate) fn merge_state(&self) -> String {
        let state = self.get("/repos/acme/app/pulls/1").ok()["mergeable_state"].take();
        let status = self.app("pullRequest(number: 1) { mergeStateStatus }");
        assert_eq!(
            status["pullRequest"]["mergeStateStatus"],
            state.as_str().unwrap().to_uppercase()
        );
        state.as_str().unwrap().into()
    }
}
