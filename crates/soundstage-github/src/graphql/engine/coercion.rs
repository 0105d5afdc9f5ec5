//! Turns variables and literals into the values that resolvers read.

use apollo_compiler::Node;
use apollo_compiler::ast::{self, InputValueDefinition, Type};
use apollo_compiler::executable::{Field, Operation};
use apollo_compiler::schema::ExtendedType;
use serde_json::{Map, Value, json};

use super::document::locations;
use super::schema::BARE;

/// Values by name: variables, arguments or the fields of an input object.
pub(super) type Values = Map<String, Value>;

/// Where in a value something is wrong, and what.
pub(super) struct Problem {
    path: Vec<String>,
    explanation: String,
}

impl Problem {
    fn new(explanation: String) -> Self {
        Self { path: Vec::new(), explanation }
    }

    fn under(mut self, key: impl ToString) -> Self {
        self.path.insert(0, key.to_string());
        self
    }

    pub(super) fn describe(&self) -> String {
        format!("{} ({})", self.path.join("."), self.explanation)
    }
}

/// The operation's variables with their defaults, or an entry of `errors`.
pub(super) fn variables(
    document: &apollo_compiler::ExecutableDocument,
    operation: &Operation,
    given: &Values,
) -> Result<Values, Value> {
    let mut values = Values::new();
    for variable in &operation.variables {
        let (name, ty) = (variable.name.as_str(), &*variable.ty);
        let value = given.get(name).cloned().or_else(|| constant(variable.default_value.as_ref()));
        if value.is_none() && !ty.is_non_null() {
            continue;
        }
        let value = value.unwrap_or_default();
        let coerced = coerce(ty, value.clone()).map_err(|problem| {
            let mut message = format!("Variable ${name} of type {ty} was provided invalid value");
            if !problem.path.is_empty() {
                message = format!("{message} for {}", problem.describe());
            }
            let problems = json!([{"path": problem.path, "explanation": problem.explanation}]);
            json!({
                "extensions": {"value": value, "problems": problems},
                "locations": locations(document, variable.location()),
                "message": message,
            })
        })?;
        values.insert(name.to_owned(), coerced);
    }
    Ok(values)
}

/// A field's arguments with their defaults.
pub(super) fn arguments(field: &Field, variables: &Values) -> Result<Values, Problem> {
    let given = field.arguments.iter().filter_map(|argument| {
        Some((argument.name.to_string(), literal(&argument.value, variables)?))
    });
    fill(&mut field.definition.arguments.iter(), given.collect())
}

/// The value that an argument or input field has when it is left out.
pub(super) fn default(definition: &InputValueDefinition) -> Option<Value> {
    coerce(&definition.ty, constant(definition.default_value.as_ref())?).ok()
}

fn constant(value: Option<&Node<ast::Value>>) -> Option<Value> {
    literal(value?, &Values::new())
}

/// A literal as JSON; none for a variable that was not given.
pub(super) fn literal(value: &ast::Value, variables: &Values) -> Option<Value> {
    Some(match value {
        ast::Value::Null => Value::Null,
        ast::Value::Variable(name) => variables.get(name.as_str())?.clone(),
        ast::Value::Enum(name) => name.as_str().into(),
        ast::Value::String(text) => text.as_str().into(),
        ast::Value::Boolean(flag) => (*flag).into(),
        ast::Value::Int(number) => number.as_str().parse().unwrap_or_default(),
        ast::Value::Float(number) => number.as_str().parse().unwrap_or_default(),
        ast::Value::List(items) => {
            items.iter().map(|item| literal(item, variables).unwrap_or_default()).collect()
        }
        ast::Value::Object(fields) => fields
            .iter()
            .filter_map(|(name, value)| Some((name.to_string(), literal(value, variables)?)))
            .collect(),
    })
}

fn fill(
    definitions: &mut dyn Iterator<Item = &Node<InputValueDefinition>>,
    mut given: Values,
) -> Result<Values, Problem> {
    let mut values = Values::new();
    for definition in definitions {
        let name = definition.name.as_str();
        let value = given.remove(name).or_else(|| constant(definition.default_value.as_ref()));
        if value.is_some() || definition.ty.is_non_null() {
            let value = coerce(&definition.ty, value.unwrap_or_default());
            values.insert(name.to_owned(), value.map_err(|problem| problem.under(name))?);
        }
    }
    Ok(values)
}

fn coerce(ty: &Type, value: Value) -> Result<Value, Problem> {
    if value.is_null() {
        return match ty.is_non_null() {
            true => Err(Problem::new("Expected value to not be null".to_owned())),
            false => Ok(value),
        };
    }
    if ty.is_list() {
        let items = if let Value::Array(items) = value { items } else { vec![value] };
        let item = |(index, item)| coerce(ty.item_type(), item).map_err(|p| p.under(index));
        return items.into_iter().enumerate().map(item).collect();
    }
    let name = ty.inner_named_type().as_str();
    match (BARE.types.get(name), value) {
        (Some(ExtendedType::InputObject(input)), Value::Object(given)) => {
            if let Some(key) = given.keys().find(|key| !input.fields.contains_key(key.as_str())) {
                return Err(Problem::new(format!("Field is not defined on {name}")).under(key));
            }
            fill(&mut input.fields.values().map(|field| &field.node), given).map(Value::Object)
        }
        (Some(ExtendedType::InputObject(_)), value) => {
            Err(Problem::new(format!("Expected {value} to be a key-value object.")))
        }
        (Some(ExtendedType::Enum(choices)), value) => {
            if value.as_str().is_some_and(|text| choices.values.contains_key(text)) {
                return Ok(value);
            }
            let names: Vec<_> = choices.values.keys().map(|name| name.as_str()).collect();
            Err(Problem::new(format!("Expected {value} to be one of: {}", names.join(", "))))
        }
        (_, value) => scalar(name, value),
    }
}

fn scalar(name: &str, value: Value) -> Result<Value, Problem> {
    let valid = match (name, &value) {
        ("ID" | "BigInt", Value::Number(number)) if !number.is_f64() => {
            return Ok(number.to_string().into());
        }
        ("Int", _) => value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()),
        ("Float", _) => value.is_number(),
        ("Boolean", _) => value.is_boolean(),
        ("CustomPropertyValue" | "_Any", _) => true,
        ("GitObjectID", Value::String(oid)) => {
            oid.len() == 40 && oid.bytes().all(|byte| byte.is_ascii_hexdigit())
        }
        ("DateTime" | "GitTimestamp" | "PreciseDateTime", Value::String(time)) => {
            parse_time(time).is_some()
        }
        _ => value.is_string(),
    };
    match valid {
        true => Ok(value),
        false => Err(Problem::new(format!("Could not coerce value {value} to {name}"))),
    }
}

/// Reads an ISO 8601 time, taking one without an offset as UTC.
pub(super) fn parse_time(text: &str) -> Option<jiff::Timestamp> {
    let civil = || jiff::tz::Offset::UTC.to_timestamp(text.parse().ok()?).ok();
    text.parse().ok().or_else(civil)
}
