use serde_json::{Value, json};

use super::client::on_app;
use crate::support::{GitHub, column};

fn start() -> GitHub {
    GitHub::start(json!({"repos": {"acme/app": {"issues": [{"title": "Again", "times": 5}]}}}))
}

/// The numbers on a page, whether there is more before and after it, and its cursors.
fn page(github: &GitHub, arguments: &str) -> (Value, Value) {
    let selection = format!(
        "issues({arguments}) {{ edges {{ cursor node {{ number }} }} pageInfo {{ hasPreviousPage hasNextPage }} }}"
    );
    let issues = &github.app(&selection)["issues"];
    let info = &issues["pageInfo"];
    let summary = json!([
        column(&issues["edges"], "node/number"),
        info["hasPreviousPage"],
        info["hasNextPage"]
    ]);
    (summary, column(&issues["edges"], "cursor"))
}

#[test]
fn pages_go_both_ways() {
    let github = start();
    let (all, cursors) = page(&github, "first: 100");
    assert_eq!(all, json!([[1, 2, 3, 4, 5], false, false]));
    let descending = "orderBy: {field: CREATED_AT, direction: DESC}";
    for (arguments, expected) in [
        ("first: 0".to_owned(), json!([[], false, true])),
        ("last: 2".to_owned(), json!([[4, 5], true, false])),
        (format!("first: 2, after: {}", cursors[1]), json!([[3, 4], true, true])),
        (format!("last: 9, before: {}", cursors[2]), json!([[1, 2], false, true])),
        (
            format!("first: 9, after: {}, before: {}", cursors[3], cursors[1]),
            json!([[], true, true]),
        ),
        (format!("first: 2, {descending}"), json!([[5, 4], false, true])),
    ] {
        assert_eq!(page(&github, &arguments).0, expected, "{arguments}");
    }
}

#[test]
fn a_cursor_outlives_its_item() {
    let github = start();
    let (_, cursors) = page(&github, "first: 2, states: OPEN");
    for number in [1, 2] {
        github.patch(&format!("/repos/acme/app/issues/{number}"), json!({"state": "closed"})).ok();
    }
    let (next, _) = page(&github, &format!("first: 2, states: OPEN, after: {}", cursors[1]));
    assert_eq!(next[0], json!([3, 4]));
}

#[test]
fn only_a_count_needs_no_bounds() {
    let github = start();
    assert_eq!(github.app("issues { totalCount }")["issues"]["totalCount"], 5);
    for (arguments, kind) in [
        ("states: OPEN", "MISSING_PAGINATION_BOUNDARIES"),
        ("first: 101", "EXCESSIVE_PAGINATION"),
        ("last: -1", "INVALID_PAGINATION"),
        ("first: 1, last: 1", "INVALID_PAGINATION"),
        (r#"first: 1, after: "x""#, "INVALID_CURSOR_ARGUMENTS"),
    ] {
        let error = github
            .error(&on_app(&format!("issues({arguments}) {{ nodes {{ id }} }}")), Value::Null);
        assert_eq!(error["type"], kind, "{arguments}");
    }
}
