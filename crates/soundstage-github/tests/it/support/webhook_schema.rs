//! Checks webhooks' payloads against GitHub's published schemas.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use jsonschema::Validator;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::openapi::compile;
use super::shell::tools;

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    let path =
        tools().join("npm/node_modules/@octokit/openapi-webhooks/generated/api.github.com.json");
    let text = std::fs::read_to_string(&path)
        .unwrap_or_else(|error| panic!("{}: {error}; scripts/test installs it", path.display()));
    let mut description: Value = serde_json::from_str(&text).unwrap();
    // A pull request whose fork was deleted has no head repository, which this schema forgets.
    let head = "/components/schemas/pull-request/properties/head/properties/repo";
    description.pointer_mut(head).unwrap()["nullable"] = true.into();
    description
});

static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);

/// The ways in which `payload` breaks the schema of its event and action.
pub(crate) fn faults(event: &str, payload: &Value) -> Vec<String> {
    let name = match (event, payload["action"].as_str()) {
        // Its action is the client's own word, so the description has one example.
        ("repository_dispatch", _) => "repository-dispatch-sample.collected".to_owned(),
        (_, Some(action)) => format!("{event}-{action}").replace('_', "-"),
        (_, None) => event.to_owned(),
    };
    let body = &DESCRIPTION["webhooks"][&name]["post"]["requestBody"];
    let Some(schema) = body["content"]["application/json"].get("schema") else {
        return vec![format!("GitHub has no webhook called {name}")];
    };
    let validator = VALIDATORS
        .lock()
        .entry(name.clone())
        .or_insert_with(|| Arc::new(compile(&DESCRIPTION, schema.clone())))
        .clone();
    let faults = validator.iter_errors(payload);
    faults.map(|fault| format!("{name}{}: {}", fault.instance_path(), fault.masked())).collect()
}

#[test]
fn a_payload_that_breaks_its_schema_has_faults() {
    let found = faults("star", &json!({"action": "created", "starred_at": 1})).join("\n");
    assert!(found.contains("star-created/starred_at: "), "{found}");
    assert!(found.contains("\"sender\" is a required property"), "{found}");
    assert_eq!(
        faults("star", &json!({"action": "lit"})),
        ["GitHub has no webhook called star-lit"]
    );
}
