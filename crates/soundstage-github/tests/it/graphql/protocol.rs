use serde_json::{Value, json};

use super::client::on_app;
use crate::support::{GitHub, column};

fn start() -> GitHub {
    GitHub::start(json!({
        "users": ["octocat", "stranger"],
        "repos": {"acme/app": {"private": true, "labels": ["bug"], "issues": [
            {"title": "Crash", "comments": [{"body": "Seen"}]}, {"title": "Typo"},
        ]}},
    }))
}

#[test]
fn a_token_is_required() {
    let github = start();
    let query = json!({"query": "{ viewer { login } }"});
    github.anonymous().post("/graphql", query.clone()).fails(401, "authenticated");
    github
        .with("authorization", "Bearer nonsense")
        .post("/graphql", query)
        .fails(401, "Bad credentials");
}

#[test]
fn a_hidden_repository_is_not_found_and_the_rest_is_answered() {
    let query = "{\n  viewer { login }\n  it: repository(owner: \"acme\", name: \"app\") { id }\n}";
    let expected = json!({
        "data": {"viewer": {"login": "stranger"}, "it": null},
        "errors": [{
            "type": "NOT_FOUND", "path": ["it"], "locations": [{"line": 3, "column": 3}],
            "message": "Could not resolve to a Repository with the name 'acme/app'.",
        }],
    });
    assert_eq!(start().user("stranger").graphql(query, Value::Null), expected);
}

#[test]
fn node_ids_are_those_of_rest_and_keep_private_things_private() {
    let github = start();
    for (path, pointer, type_name, private) in [
        ("/user", "", "User", false),
        ("/orgs/acme", "", "Organization", false),
        ("/repos/acme/app", "", "Repository", true),
        ("/repos/acme/app/issues/1", "", "Issue", true),
        ("/repos/acme/app/issues/1/comments", "/0", "IssueComment", true),
        ("/repos/acme/app/labels/bug", "", "Label", true),
        ("/repos/acme/app/git/ref/heads/main", "", "Ref", true),
        ("/repos/acme/app/commits/main", "", "Commit", true),
    ] {
        let id = github.get(path).ok().pointer(pointer).unwrap()["node_id"].clone();
        let (query, variables) =
            ("query($id: ID!) { node(id: $id) { __typename id } }", json!({"id": id}));
        assert_eq!(
            github.data(query, variables.clone())["node"],
            json!({"__typename": type_name, "id": id})
        );
        let seen = github.user("stranger").graphql(query, variables);
        assert_eq!(seen["errors"][0]["type"] == "NOT_FOUND", private, "{path}");
    }
}

#[test]
fn nodes_answers_the_ids_that_it_can() {
    let github = start();
    let ids = json!({"ids": ["nonsense", github.app("id")["id"]]});
    let response = github.graphql("query($ids: [ID!]!) { nodes(ids: $ids) { __typename } }", ids);
    assert_eq!(response["data"]["nodes"], json!([null, {"__typename": "Repository"}]));
    assert_eq!(response["errors"][0]["path"], json!(["nodes", 0]));
}

#[test]
fn bad_documents_are_refused_in_githubs_words() {
    let github = start();
    let deep = format!("{{ {} id {} }}", "relay { ".repeat(30), "}".repeat(30));
    let wide = "{ viewer { repositories(first: 100) { nodes { issues(first: 100) { nodes {
        labels(first: 100) { nodes { id } } } } } } } }";
    let doubling: String =
        (0..40).map(|n| format!("fragment F{n} on User {{ ...F{0} ...F{0} }}", n + 1)).collect();
    let doubling = format!("{{ viewer {{ ...F0 }} }} {doubling} fragment F40 on User {{ id }}");
    let (open, close) = ("... { ".repeat(45), "}".repeat(45));
    let chain: String = (0..95)
        .map(|n| format!("fragment F{n} on Query {{ {open} ...F{} {close} }}", n + 1))
        .collect();
    let chain = format!("{{ ...F0 }} {chain} fragment F95 on Query {{ id }}");
    for (query, words) in [
        ("", "A query attribute must be specified"),
        ("{ viewer {", "Parse error"),
        (&"{ a ".repeat(50_000), "Parse error"),
        ("{ viewer { nope } }", "Field 'nope' doesn't exist on type 'User'"),
        ("{ viewer(a: 1) { id } }", "Field 'viewer' doesn't accept argument 'a'"),
        ("{ user { id } }", "Field 'user' is missing required arguments: login"),
        ("query($a: Int) { viewer { id } }", "Variable $a is declared but not used"),
        (
            "query($a: String!) { user(login: $a) { id } }",
            "Variable $a of type String! was provided invalid value",
        ),
        (
            r#"{ user(login: "a") { id } user(login: "b") { id } }"#,
            "Field 'user' has an argument conflict",
        ),
        ("query A { id } query B { id }", "An operation name is required"),
        ("{ ...A } fragment A on Query { ...A }", "nested too deeply"),
        (&deep, "max depth of 25"),
        (wide, "exceeds the maximum limit of 500,000"),
        (&doubling, "Resource limits"),
        (&chain, "nested too deeply"),
    ] {
        let response = github.graphql(query, Value::Null);
        assert!(
            response["errors"][0]["message"].as_str().unwrap().contains(words),
            "{words}: {response}"
        );
        assert_eq!(response.get("data"), None);
    }
    github.send("POST", "/graphql", "{").fails(400, "Problems parsing JSON");
    assert_eq!(github.server.unimplemented(), [""; 0]);
}

#[test]
fn variables_directives_and_fragments() {
    let query = "query Other { id } query Wanted($name: String = \"app\", $yes: Boolean!) {
        repository(owner: \"acme\", name: $name) { name @include(if: $yes) id @skip(if: $yes) ...Owner } }
        fragment Owner on Repository { owner { ... on Organization { login } ... on User { id } } }";
    let request =
        json!({"query": query, "operationName": "Wanted", "variables": r#"{"yes": true}"#});
    let expected = json!({"data": {"repository": {"name": "app", "owner": {"login": "acme"}}}});
    assert_eq!(start().post("/graphql", request).ok(), expected);
}

#[test]
fn introspection_covers_the_whole_schema() {
    let github = start();
    let data = github.data(
        r#"{ viewer { login } __type(name: "Repository") { fields { name } } }"#,
        Value::Null,
    );
    assert!(
        column(&data["__type"]["fields"], "name")
            .as_array()
            .unwrap()
            .contains(&json!("vulnerabilityAlerts"))
    );
    let data = github
        .data(r#"query($n: String!) { __type(name: $n) { description } }"#, json!({"n": "Label"}));
    assert!(
        data["__type"]["description"].as_str().unwrap().starts_with("A label for categorizing")
    );
}

#[test]
fn a_gap_is_named_once_and_audited() {
    let github = start();
    for (selection, name) in [
        ("vulnerabilityAlerts(first: 1) { totalCount }", "Repository.vulnerabilityAlerts"),
        ("issues(first: 5) { nodes { hovercard { __typename } } }", "Issue.hovercard"),
        (
            "issues(filterBy: {viewerSubscribed: true}) { totalCount }",
            "Repository.issues(filterBy.viewerSubscribed)",
        ),
    ] {
        let response = github.graphql(&on_app(selection), Value::Null);
        assert_eq!(column(&response["errors"], "type"), json!(["NOT_IMPLEMENTED"]));
        assert!(response["errors"][0]["message"].as_str().unwrap().contains(name));
        let entry = github.server.audit(0).last().unwrap();
        assert_eq!(
            (entry.unimplemented, entry.status, entry.write),
            (vec![name.to_owned()], 501, false)
        );
    }
}

#[test]
fn the_rate_limit_counts_down() {
    let github = start();
    let ask =
        || github.data("{ rateLimit { limit cost remaining } }", Value::Null)["rateLimit"].take();
    assert_eq!(ask(), json!({"limit": 5000, "cost": 1, "remaining": 4999}));
    let costly = "{ viewer { repositories(first: 100) { nodes {
        issues(first: 2) { nodes { labels(first: 1) { totalCount } } } } } } rateLimit { cost nodeCount } }";
    assert_eq!(github.data(costly, Value::Null)["rateLimit"], json!({"cost": 3, "nodeCount": 500}));
    assert_eq!(ask()["remaining"], 4995);
}

#[test]
fn over_a_hundred_ids_are_refused() {
    let github = start();
    for (count, kind) in [(100, "NOT_FOUND"), (101, "ARGUMENT_LIMIT")] {
        let query = format!("{{ nodes(ids: {}) {{ id }} }}", json!(vec!["I_x"; count]));
        assert_eq!(
            github.post("/graphql", json!({"query": query})).ok()["errors"][0]["type"],
            kind
        );
    }
}
