//! The JSON Schema of a scenario file.

use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};
use soundstage_world::Seed;

use crate::format::{Form, SCENARIO, Shape};

/// The JSON Schema (draft 7) of a scenario file, for editors. It accepts every file that `load` does.
pub fn schema() -> Value {
    let mut definitions = Map::new();
    let mut root = shape(&SCENARIO, &mut definitions);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("Soundstage scenario");
    root["patternProperties"] = json!({"^x-": {"description": "Ignored: a home for anchors."}});
    root["definitions"] = definitions.into();
    root
}

fn shape(shape: &Shape, definitions: &mut Map<String, Value>) -> Value {
    let described = shape.keys.iter().map(|(key, value, description)| {
        // Draft 7 ignores whatever stands beside a `$ref`.
        (*key, json!({"description": description, "allOf": [form(value, definitions)]}))
    });
    let properties: Value = described.collect();
    let mut schema =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    let one_of = |keys: &&[&str]| json!({"oneOf": keys.iter().map(|key| json!({"required": [key]})).collect::<Value>()});
    if !shape.needs.is_empty() {
        schema["allOf"] = shape.needs.iter().map(one_of).collect();
    }
    schema
}

fn form(value: &Form, definitions: &mut Map<String, Value>) -> Value {
    match value {
        Form::Text => scalar(),
        Form::Word(words) => json!({"anyOf": [{"enum": words}, variable()]}),
        Form::Any => json!({}),
        Form::World => world(definitions),
        Form::Map(map) => {
            if !definitions.contains_key(map.name) {
                // Claimed first, because a step holds steps.
                definitions.insert(map.name.to_owned(), Value::Null);
                definitions[map.name] = shape(map, definitions);
            }
            let reference = json!({"$ref": format!("#/definitions/{}", map.name)});
            if map.needs.is_empty() {
                json!({"anyOf": [reference, {"type": "null"}]})
            } else {
                reference
            }
        }
        Form::MapOf(item) => {
            json!({"type": ["object", "null"], "additionalProperties": form(item, definitions)})
        }
        Form::ListOf(item) => json!({"type": ["array", "null"], "items": form(item, definitions)}),
        Form::OneOrMore(item) => {
            json!({"anyOf": [form(item, definitions), form(&Form::ListOf(item), definitions)]})
        }
        Form::Either(one, other) => {
            json!({"anyOf": [form(one, definitions), form(other, definitions)]})
        }
    }
}

fn scalar() -> Value {
    json!({"type": ["string", "number", "boolean", "null"]})
}

fn variable() -> Value {
    json!({"type": "string", "pattern": r"\$\{"})
}

fn world(definitions: &mut Map<String, Value>) -> Value {
    let mut generator = SchemaSettings::draft07().into_generator();
    let reference = generator.subschema_for::<Seed>().to_value();
    for (name, mut definition) in generator.take_definitions(true) {
        loosen(&mut definition);
        definitions.insert(name, definition);
    }
    reference
}

/// Widens a derived schema to what the reader takes: a variable for any value, any scalar for text,
/// one item for a list, and nothing for an empty list or map.
fn loosen(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    for (keyword, inner) in keywords.iter_mut() {
        match (keyword.as_str(), inner) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(loosen),
            ("anyOf" | "allOf", Value::Array(choices)) => choices.iter_mut().for_each(loosen),
            ("items" | "additionalProperties", inner) => loosen(inner),
            _ => {}
        }
    }
    let kind = keywords.get("type").map(|kind| kind.get(0).unwrap_or(kind));
    let also = match kind.and_then(Value::as_str) {
        _ if keywords.contains_key("oneOf") || keywords.contains_key("enum") => variable(),
        Some("string" | "array") => scalar(),
        Some("integer") => json!({"type": "string", "pattern": r"^\d+$|\$\{"}),
        Some("boolean") => json!({"type": "string", "pattern": r"^(true|false)$|\$\{"}),
        Some("object") => json!({"anyOf": [{"type": "null"}, variable()]}),
        _ => return,
    };
    let description = keywords.shift_remove("description");
    *schema = json!({"anyOf": [schema.take(), also]});
    if let Some(description) = description {
        schema["description"] = description;
    }
}
