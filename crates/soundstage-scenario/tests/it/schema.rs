//! The JSON Schema agrees with the reader and with the manual.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::Value;
use soundstage_core::yaml::{self, Content, Node};
use soundstage_scenario::schema;

fn to_json(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(scalar) => scalar.value(),
        Content::List(items) => items.iter().map(to_json).collect(),
        Content::Map(entries) => {
            entries.iter().map(|entry| (&entry.key.value, to_json(&entry.value))).collect()
        }
    }
}

fn read(text: &str) -> Value {
    to_json(&yaml::parse(Path::new("a.yaml"), text, &mut Vec::new()).unwrap())
}

#[test]
fn it_accepts_what_the_reader_accepts_and_refuses_wrong_shapes() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    validator.validate(&read(&fs::read_to_string("tests/full.scenario.yaml").unwrap())).unwrap();
    for text in [
        "name: No steps",
        "steps: [{rn: ls}]",
        "steps: [{run: ls, api: GET /}]",
        "steps: [{settle: [true]}]",
        "steps: [{run: ls, only: remote}]",
        "steps: [{phase: a, steps: [{run: [ls]}]}]",
        "github: {repos: {a/b: {privat: true}}}\nsteps: [{run: ls}]",
        "github: {repos: {a/b: {private: maybe}}}\nsteps: [{run: ls}]",
    ] {
        assert!(!validator.is_valid(&read(text)), "{text}");
    }
}

#[test]
fn each_key_is_described_tested_and_in_the_manual() {
    let schema = schema();
    let full = fs::read_to_string("tests/full.scenario.yaml").unwrap();
    let pages = ["scenarios.md", "faults.md"].map(|page| format!("../../docs/{page}"));
    let manual = pages.map(|page| fs::read_to_string(page).unwrap()).concat();
    let words = |text: &str| -> BTreeSet<String> {
        text.split(|character: char| !character.is_alphanumeric() && character != '_')
            .map(str::to_owned)
            .collect()
    };
    let code: Vec<&str> = manual.split('`').skip(1).step_by(2).collect();
    let documented = words(&code.join(" "));
    // The world's maps, which have their own page, are wrapped in `anyOf`.
    let maps = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    for (key, property) in maps.filter_map(|map| map["properties"].as_object()).flatten() {
        assert!(property["description"].is_string(), "{key}");
        assert!(full.contains(&format!("{key}:")), "{key}");
        assert!(documented.contains(key), "{key}");
    }
}
