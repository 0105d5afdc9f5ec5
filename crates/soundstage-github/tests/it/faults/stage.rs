//! What the tests of faults share.

use serde_json::{Value, json};
use soundstage_core::fault::Fault;

use crate::support::GitHub;

pub(super) const COMMENTS: &str = "/repos/acme/app/issues/1/comments";

/// Issue 1, pull request 2, and a branch `spare` that has none.
pub(super) fn start() -> GitHub {
    GitHub::start(json!({"users": ["octocat", "ann"], "repos": {"acme/app": {
        "files": {"old.txt": "needle\n"},
        "branches": {"fix": {"files": {"a.txt": "a\n"}}, "spare": {"files": {"b.txt": "b\n"}}},
        "issues": [{"title": "Crash"}],
        "pulls": [{"title": "Fix", "head": "fix"}],
    }}}))
}

#[track_caller]
pub(super) fn add(github: &GitHub, keys: Value) -> u64 {
    github.server.add_fault(Fault::from_json(&keys).unwrap()).unwrap()
}

/// The operation, status and `fault` of each disturbed call.
pub(super) fn disturbed(github: &GitHub) -> Value {
    let calls = github.server.audit(0).filter(|call| call.fault.is_some());
    calls.map(|call| json!([call.operation, call.status, call.fault])).collect()
}

pub(super) fn count(github: &GitHub, list: &str) -> usize {
    github.server.state().unwrap()["repos"]["acme/app"][list].as_array().unwrap().len()
}
