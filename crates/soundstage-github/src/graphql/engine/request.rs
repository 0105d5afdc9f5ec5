//! One request, from its JSON body to the response and what the audit trail is told.

use std::sync::LazyLock;

use apollo_compiler::collections::HashMap;
use apollo_compiler::executable::Operation;
use apollo_compiler::schema::Implementers;
use apollo_compiler::validation::Valid;
use apollo_compiler::{ExecutableDocument, Name, introspection};
use serde_json::{Value, json};
use soundstage_world::Actor;

use super::coercion::{self, Values};
use super::execution::{Execution, Progress};
use super::schema::{BARE, DESCRIBED};
use super::{Error, Output, Registry, document, limits};
use crate::api::rate::{Meter, Resource};
use crate::api::serve::Facts;
use crate::webhooks::SharedWorld;

static IMPLEMENTERS: LazyLock<HashMap<Name, Implementers>> =
    LazyLock::new(|| BARE.implementers_map());

/// What a request is answered from.
pub(crate) struct Context<'a> {
    pub(crate) registry: &'a Registry,
    /// The `Query` object.
    pub(crate) root: Output,
    /// Held for the whole operation, which so sees one state.
    pub(crate) world: &'a SharedWorld,
    pub(crate) actor: &'a Actor,
    pub(crate) meter: &'a Meter,
    /// What every root field fails with, when a fault refuses the request.
    pub(crate) refusal: Option<Error>,
}

/// The response to `request`, and the facts of the query or of each mutation.
pub(crate) fn execute(context: &Context, request: &Value) -> (Value, Vec<Facts>) {
    run(context, request).unwrap_or_else(|errors| {
        let write = request["query"].as_str().is_some_and(document::mutates);
        (json!({"errors": errors}), vec![whole(request, write, 422)])
    })
}

fn whole(request: &Value, write: bool, status: u16) -> Facts {
    Facts {
        operation: None,
        write,
        status,
        body: request.clone(),
        unimplemented: Vec::new(),
        cause: None,
    }
}

fn run(context: &Context, request: &Value) -> Result<(Value, Vec<Facts>), Vec<Value>> {
    let query = request["query"].as_str().filter(|query| !query.trim().is_empty());
    let query = query
        .ok_or_else(|| refusal("A query attribute must be specified and must be a string."))?;
    let document = document::read(query)?;
    let name = request["operationName"].as_str().filter(|name| !name.is_empty());
    let operation = document.operations.get(name).map_err(|_| match name {
        Some(name) => refusal(&format!("No operation named \"{name}\"")),
        None => refusal("An operation name is required"),
    })?;
    let variables = coercion::variables(&document, operation, &given_variables(request)?)
        .map_err(|error| vec![error])?;
    let cost = limits::measure(&document, &operation.selection_set, &variables)
        .map_err(|error| vec![error.to_json()])?;

    let introspection = introspect(query, &document, operation, &variables)?;
    let mut world = context.world.lock();
    // The server charges the first point, as it does for any request.
    let points = if context.refusal.is_some() { 0 } else { cost.points() - 1 };
    context.meter.spend(context.actor.account, Resource::Graphql, points, world.now());
    let (data, Progress { mut errors, mut calls, .. }) =
        world.as_request(operation.is_query(), |world| {
            let mut execution = Execution {
                world,
                context,
                document: &document,
                variables: &variables,
                cost,
                introspection,
                progress: Progress::default(),
            };
            if operation.is_query() {
                execution.progress.calls.push(whole(request, false, 200));
            }
            (execution.run(&context.root, &operation.selection_set), execution.progress)
        });
    let mut response = json!({"data": data});
    // Introspection has no field that could fail.
    if errors.is_empty() {
        errors.extend(context.refusal.iter().map(Error::to_json));
    }
    if calls.is_empty() {
        calls.push(whole(request, true, if errors.is_empty() { 200 } else { 422 }));
    }
    if !errors.is_empty() {
        response["errors"] = errors.into();
    }
    Ok((response, calls))
}

fn refusal(message: &str) -> Vec<Value> {
    vec![json!({"message": message})]
}

/// GitHub also takes the variables as a string of JSON.
fn given_variables(request: &Value) -> Result<Values, Vec<Value>> {
    match &request["variables"] {
        Value::Null => Some(Values::new()),
        Value::Object(variables) => Some(variables.clone()),
        Value::String(text) if text.is_empty() => Some(Values::new()),
        Value::String(text) => serde_json::from_str(text).ok(),
        _ => None,
    }
    .ok_or_else(|| refusal("Variables are invalid JSON."))
}

fn introspect(
    query: &str,
    document: &Valid<ExecutableDocument>,
    operation: &Operation,
    variables: &Values,
) -> Result<Value, Vec<Value>> {
    let mut roots = operation.root_fields(document);
    if !roots.any(|field| matches!(field.name.as_str(), "__schema" | "__type")) {
        return Ok(Value::Null);
    }
    let schema = if query.contains("description") { &DESCRIBED } else { &BARE };
    let variables = variables.iter().map(|(name, it)| (name.as_str().into(), it.clone().into()));
    let variables = Valid::assume_valid(variables.collect());
    introspection::check_max_depth(document, operation)
        .and_then(|()| {
            introspection::partial_execute(schema, &IMPLEMENTERS, document, operation, &variables)
        })
        .map(|response| json!(response.data))
        .map_err(|error| refusal(&error.message().to_string()))
}
