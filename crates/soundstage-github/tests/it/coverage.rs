//! Every served operation is covered by a test and listed in the docs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use serde_json::json;
use soundstage_github::harness::{operation_ids, served_operations};

use crate::rest::COVERED;
use crate::support::{GitHub, claims};

#[test]
fn every_served_operation_has_a_test() {
    let served: BTreeSet<_> = served_operations().map(|operation| operation.id).collect();
    let covered: BTreeSet<_> = COVERED.iter().copied().flatten().copied().collect();
    let untested: Vec<_> = served.difference(&covered).collect();
    assert!(untested.is_empty(), "no test declares these with `covers!`: {untested:#?}");
    assert_eq!(covered, served);
}

#[test]
#[should_panic(expected = "made no successful call")]
fn a_failed_call_covers_nothing() {
    claims::run(&["repos/get"], || {
        GitHub::start(json!({})).get("/repos/no/such").fails(404, "Not Found")
    });
}

#[test]
fn the_coverage_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/coverage.md");
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        std::fs::write(&path, page()).unwrap();
    }
    let current = std::fs::read_to_string(&path).unwrap() == page();
    assert!(
        current,
        "docs/coverage.md is stale; run `UPDATE_EXPECTED=1 cargo test -p soundstage-github coverage`"
    );
}

fn page() -> String {
    let served = served_operations().count();
    let all = operation_ids()
        .filter(|id| !["git/push", "git/fetch"].contains(id) && !id.starts_with("web/"))
        .count();
    let mut page = format!(
        "# REST coverage

<!-- Generated from the route declarations: UPDATE_EXPECTED=1 cargo test -p soundstage-github coverage -->

The local GitHub serves {served} of the {all} operations in GitHub's OpenAPI description.

A test calls each of them and validates the response against that description. Any other operation of GitHub's
answers 501 and is marked `unimplemented` in the audit trail. In a path, `{{name*}}` may hold slashes.
"
    );
    let mut section = "";
    for operation in served_operations() {
        let group = operation.id.split('/').next().unwrap();
        if group != section {
            section = group;
            write!(page, "\n## {group}\n\n| operation | route |\n| --- | --- |\n").unwrap();
        }
        let (id, docs, method, path) =
            (operation.id, operation.page, operation.method, operation.path);
        writeln!(page, "| [{id}](https://docs.github.com/{docs}) | `{method} {path}` |").unwrap();
    }
    page
}
