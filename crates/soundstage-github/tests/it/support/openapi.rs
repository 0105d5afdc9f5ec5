//! Checks responses against GitHub's OpenAPI description.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::{Map, Value, json};
use soundstage_github::harness::Operation;

use super::Reply;
use super::shell::tools;

/// Members that GitHub sends as `null` though its description forbids it, under `/components/schemas/`.
const ALSO_NULLABLE: &[&str] = &[
    "issue-search-result-item/properties/body",
    "pull-request-simple/properties/labels/items/properties/description",
    "pull-request-simple/properties/head/properties/repo",
    "pull-request/properties/head/properties/repo",
    "pull-request-review-comment/properties/line",
    "pull-request-review-comment/properties/position",
    "review-comment/properties/line",
];

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    let path = tools().join("npm/node_modules/@octokit/openapi/generated/api.github.com.json");
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}; scripts/test installs it", path.display()));
    let mut description: Value = serde_json::from_str(&text).unwrap();
    for member in ALSO_NULLABLE {
        description.pointer_mut(&format!("/components/schemas/{member}")).unwrap()["nullable"] =
            true.into();
    }
    // An installation's account is a user or an enterprise, where this copy demands both at once.
    let account =
        &mut description["components"]["schemas"]["installation"]["properties"]["account"];
    *account = json!({"anyOf": account["allOf"]});
    description
});

/// By the schema's text, so that operations with one schema share the work of compiling it.
static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);

/// Panics unless `reply` is one that GitHub's description allows for `operation`.
pub(super) fn check(operation: &Operation, accept: &str, reply: &Reply) {
    let (id, status) = (operation.id, reply.status);
    let responses = &described(operation)["responses"];
    let response = follow(&responses[status.to_string()]);
    assert!(
        !response.is_null() || status >= 300,
        "GitHub does not document status {status} for {id}"
    );

    let content = &response["content"];
    let documented = &content.get(accept).unwrap_or(&content["application/json"])["schema"];
    let schema = if status >= 400 {
        // The description lists few of an operation's errors, and mixes up the two shapes of a 422.
        let named = |name: &str| json!({"$ref": format!("#/components/schemas/{name}")});
        let mut shapes = vec![named("validation-error"), named("validation-error-simple")];
        shapes.extend(Some(documented.clone()).filter(|schema| !schema.is_null()));
        json!({"anyOf": shapes, "required": ["message"]})
    } else if documented.is_null() || !reply.header("x-github-media-type").ends_with("json") {
        return;
    } else if operation.id == "git/get-ref" && reply.json.is_array() {
        // The undocumented `git/refs/PREFIX` lists the matches when none is exact.
        json!({"items": documented})
    } else {
        documented.clone()
    };
    let validator = VALIDATORS
        .lock()
        .entry(schema.to_string())
        .or_insert_with(|| Arc::new(compile(&DESCRIPTION, schema)))
        .clone();
    let faults: Vec<_> = validator
        .iter_errors(&reply.json)
        .map(|fault| format!("{}: {fault}", fault.instance_path()))
        .collect();
    assert!(
        faults.is_empty(),
        "the {status} of {id} breaks GitHub's description:\n{}",
        faults.join("\n")
    );
}

fn described(operation: &Operation) -> &'static Value {
    &DESCRIPTION["paths"][operation.path.replace('*', "")][operation.method.to_lowercase()]
}

fn request(operation: &Operation) -> &'static Value {
    &described(operation)["requestBody"]["content"]["application/json"]
}

/// Each parameter's name, and whether it is in the path rather than the query.
pub(crate) fn parameters(operation: &Operation) -> Vec<(String, bool)> {
    let all = described(operation)["parameters"].as_array().into_iter().flatten().map(follow);
    all.map(|it| (it["name"].as_str().unwrap().to_owned(), it["in"] == "path")).collect()
}

/// The names of the members that the request's body may have.
pub(crate) fn request_members(operation: &Operation) -> Vec<String> {
    let schema = follow(&request(operation)["schema"]);
    let forms =
        ["oneOf", "anyOf"].iter().filter_map(|key| schema[key].as_array()).flatten().map(follow);
    let members =
        forms.chain([schema]).filter_map(|form| form["properties"].as_object()).flat_map(Map::keys);
    members.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

/// The first example of the request's body; null if there is none.
pub(crate) fn request_example(operation: &Operation) -> Value {
    let mut examples = request(operation)["examples"].as_object().into_iter().flat_map(Map::values);
    examples.next().map_or(Value::Null, |example| follow(example)["value"].clone())
}

fn follow(value: &Value) -> &Value {
    value["$ref"].as_str().map_or(value, |target| DESCRIPTION.pointer(&target[1..]).unwrap())
}

pub(super) fn compile(description: &Value, mut schema: Value) -> Validator {
    let mut needed = Map::new();
    translate(description, &mut schema, &mut needed);
    jsonschema::draft4::options()
        .should_validate_formats(true)
        // GitHub sends an empty string for a URL that was cleared, and leaves templates in some.
        .with_format("uri", |text: &str| {
            text.is_empty() || (text.contains(':') && !text.contains(' '))
        })
        .with_format("email", |_: &str| true)
        .build(&json!({"allOf": [schema], "definitions": needed}))
        .unwrap()
}

/// Rewrites OpenAPI 3.0 as JSON Schema, and gathers in `needed` the schemas that it refers to.
fn translate(description: &Value, schema: &mut Value, needed: &mut Map<String, Value>) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if let Some(target) = keywords.get_mut("$ref") {
        let name = target.as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        *target = format!("#/definitions/{name}").into();
        if !needed.contains_key(&name) {
            needed.insert(name.clone(), Value::Null);
            let mut definition = description["components"]["schemas"][&name].clone();
            translate(description, &mut definition, needed);
            needed.insert(name, definition);
        }
    }
    // The description's alternatives overlap, so GitHub's own answers match several.
    if let Some(alternatives) = keywords.remove("oneOf") {
        keywords.insert("anyOf".to_owned(), alternatives);
    }
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(members)) => {
                members.values_mut().for_each(|each| translate(description, each, needed))
            }
            ("allOf" | "anyOf", Value::Array(parts)) => {
                parts.iter_mut().for_each(|each| translate(description, each, needed))
            }
            ("items" | "additionalProperties", inner) => translate(description, inner, needed),
            _ => {}
        }
    }
    if keywords.remove("nullable") == Some(Value::Bool(true)) {
        let composed = ["$ref", "allOf", "anyOf", "enum"]
            .iter()
            .any(|keyword| keywords.contains_key(*keyword));
        match keywords.get_mut("type") {
            // A list of types gives a better message than alternatives do.
            Some(kind) if !composed => *kind = json!([kind, "null"]),
            _ => *schema = json!({"anyOf": [{"type": "null"}, schema]}),
        }
    }
}

#[test]
#[should_panic(expected = "/user/login: null is not of type")]
fn a_response_that_breaks_the_description_fails_the_test() {
    let github = super::GitHub::start(
        json!({"repos": {"acme/app": {"branches": {"a": {"files": {"a": ""}}}}}}),
    );
    let mut reply =
        github.post("/repos/acme/app/pulls", json!({"title": "t", "head": "a", "base": "main"}));
    reply.json["user"]["login"] = Value::Null;
    check(
        soundstage_github::harness::operation_at("POST", "/repos/acme/app/pulls").unwrap(),
        "",
        &reply,
    );
}
