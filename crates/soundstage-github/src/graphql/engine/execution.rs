//! Walks an operation: calls the resolvers, applies the selections and gathers the errors.

use apollo_compiler::ExecutableDocument;
use apollo_compiler::ast::Type;
use apollo_compiler::collections::IndexMap;
use apollo_compiler::executable::{self, Selection, SelectionSet};
use serde_json::Value;
use soundstage_world::World;

use super::coercion::{self, Values};
use super::document::locations;
use super::schema::BARE;
use super::{Context, Cost, Error, ErrorKind, Field, Output, Resolved, limits};
use crate::api::serve::Facts;

/// Bounds the lists that are not connections, which cannot be measured beforehand.
const FIELD_LIMIT: usize = 2_000_000;

/// The selections that share one response key. Never empty.
type Group<'a> = Vec<&'a executable::Field>;

/// An error was recorded under a non-null field, so the nearest nullable parent becomes null.
struct Propagated;

/// The state of one operation.
pub(super) struct Execution<'a> {
    pub(super) world: &'a mut World,
    pub(super) context: &'a Context<'a>,
    pub(super) document: &'a ExecutableDocument,
    pub(super) variables: &'a Values,
    pub(super) cost: Cost,
    /// The answers to `__schema` and `__type`, by response key.
    pub(super) introspection: Value,
    pub(super) progress: Progress,
}

/// What an operation has come to so far.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) errors: Vec<Value>,
    /// The query, or each mutation that has begun.
    pub(super) calls: Vec<Facts>,
    path: Vec<Value>,
    fields: usize,
}

impl<'a> Execution<'a> {
    /// The response's `data`.
    pub(super) fn run(&mut self, root: &Output, set: &'a SelectionSet) -> Value {
        self.object(root, &set.ty, &[set]).unwrap_or_default()
    }

    fn object(
        &mut self,
        object: &Output,
        type_name: &str,
        sets: &[&'a SelectionSet],
    ) -> Result<Value, Propagated> {
        let mut values = Values::new();
        for (key, group) in self.groups(type_name, sets) {
            self.progress.path.push(key.into());
            let value = match group[0].name.as_str() {
                "__typename" => self.count(&group).map(|()| type_name.into()),
                "__schema" | "__type" => Ok(self.introspection[key].clone()),
                _ => self.field(object, type_name, &group),
            };
            self.progress.path.pop();
            values.insert(key.to_owned(), value?);
        }
        Ok(values.into())
    }

    fn groups(&self, type_name: &str, sets: &[&'a SelectionSet]) -> IndexMap<&'a str, Group<'a>> {
        let mut groups = IndexMap::default();
        for set in sets {
            self.collect(type_name, set, &mut groups);
        }
        groups
    }

    fn collect(&self, on: &str, set: &'a SelectionSet, groups: &mut IndexMap<&'a str, Group<'a>>) {
        for selection in set.selections.iter().filter(|selection| self.includes(selection)) {
            let inner = match selection {
                Selection::Field(field) => {
                    groups.entry(field.response_key().as_str()).or_default().push(field);
                    None
                }
                Selection::InlineFragment(fragment) => Some(&fragment.selection_set),
                Selection::FragmentSpread(spread) => {
                    spread.fragment_def(self.document).map(|fragment| &fragment.selection_set)
                }
            };
            if let Some(inner) = inner.filter(|it| it.ty == on || BARE.is_subtype(&it.ty, on)) {
                self.collect(on, inner, groups);
            }
        }
    }

    fn includes(&self, selection: &Selection) -> bool {
        let condition = |directive| {
            let value = selection.directives().get(directive)?.specified_argument_by_name("if")?;
            coercion::literal(value, self.variables)?.as_bool()
        };
        condition("skip") != Some(true) && condition("include") != Some(false)
    }

    fn count(&mut self, group: &Group<'a>) -> Result<(), Propagated> {
        self.progress.fields += 1;
        if self.progress.fields > FIELD_LIMIT {
            if self.progress.fields == FIELD_LIMIT + 1 {
                self.record(limits::exhausted(), group);
            }
            return Err(Propagated);
        }
        Ok(())
    }

    fn field(&mut self, object: &Output, on: &str, group: &Group<'a>) -> Result<Value, Propagated> {
        self.count(group)?;
        let ty = group[0].ty();
        match self.resolve(object, on, group) {
            Ok(output) => self.complete(ty, &output, group),
            Err(error) => self.fail(ty, error, group),
        }
    }

    fn resolve(&mut self, object: &Output, on: &str, group: &Group<'a>) -> Resolved {
        if on == "Mutation" {
            return self.mutate(group);
        }
        self.context.refusal.clone().map_or(Ok(()), Err)?;
        let field = self.prepare(on, group)?;
        let output = match object {
            Output::Object(object) | Output::Viewed(_, object) => {
                let resolve = || self.context.registry.resolve(&**object, &field);
                // Such a field asks about a permission, and does not rely on it.
                if field.name().starts_with("viewerCan") {
                    self.world.probe(resolve)?
                } else {
                    resolve()?
                }
            }
            Output::Record(fields) => {
                let found = fields.iter().find(|(name, _)| *name == field.name());
                found.ok_or_else(|| field.unimplemented())?.1.clone()
            }
            _ => return Err(field.unimplemented()),
        };
        field.refuse_unread()?;
        Ok(output)
    }

    fn prepare<'f>(&'f self, on: &'f str, group: &Group<'a>) -> Result<Field<'f>, Error> {
        let selection = group[0];
        let arguments = coercion::arguments(selection, self.variables).map_err(|problem| {
            let (name, problem) = (&selection.name, problem.describe());
            Error::unprocessable(format!("Field '{name}' has an invalid value for {problem}"))
        })?;
        let returns = selection.selection_set.ty.as_str();
        let wants_items = returns.ends_with("Connection")
            && (self.groups(returns, &selection_sets(group)).values())
                .any(|inner| matches!(inner[0].name.as_str(), "nodes" | "edges"));
        Ok(Field {
            world: self.world,
            actor: self.context.actor,
            meter: self.context.meter,
            registry: self.context.registry,
            cost: self.cost,
            parent: on,
            selection,
            wants_items,
            arguments: arguments.into(),
            reads: Default::default(),
            arguments_are_moot: Default::default(),
            audited: Default::default(),
            twin: Default::default(),
        })
    }

    fn mutate(&mut self, group: &Group<'a>) -> Resolved {
        let name = group[0].name.as_str();
        let mutation = self.context.registry.find_mutation(name);
        let mut body = Values::new();
        let mut client_id = None;
        let mut operation = mutation.map(|mutation| mutation.operation);
        let planned = self.prepare("Mutation", group).and_then(|field| {
            client_id = field.input("clientMutationId").string();
            let planned =
                mutation.ok_or_else(|| field.unimplemented()).and_then(|it| (it.run)(&field));
            body = field.arguments["input"].as_object().cloned().unwrap_or_default();
            body.extend(field.audited.take());
            operation = field.twin.get().or(operation);
            planned.and_then(|change| field.refuse_unread().map(|()| change))
        });
        let planned = self.context.refusal.clone().map_or(planned, Err);
        let outcome = planned.and_then(|change| change(self.world, self.context.actor));
        body.insert("mutation".to_owned(), name.into());
        self.progress.calls.push(Facts {
            operation,
            write: true,
            status: outcome
                .as_ref()
                .map_or_else(|error| error.status, |_| mutation.map_or(200, |it| it.status)),
            body: body.into(),
            unimplemented: Vec::new(),
            cause: None,
        });
        let mut payload = outcome.map_err(|error| self.name_the_denied(error, name))?;
        if let Output::Record(fields) = &mut payload {
            fields.push(("clientMutationId", client_id.into()));
        }
        Ok(payload)
    }

    fn name_the_denied(&self, mut error: Error, mutation: &str) -> Error {
        if let (ErrorKind::Denied, Some(account)) = (&error.kind, self.context.actor.account) {
            let (login, (initial, rest)) = (&self.world[account].login, mutation.split_at(1));
            let initial = initial.to_uppercase();
            error.message = format!(
                "{login} does not have the correct permissions to execute `{initial}{rest}`"
            );
        }
        error
    }

    fn complete(
        &mut self,
        ty: &Type,
        output: &Output,
        group: &Group<'a>,
    ) -> Result<Value, Propagated> {
        let value = match output {
            Output::Failed(error) => return self.fail(ty, error.clone(), group),
            Output::Leaf(Value::Null) if ty.is_non_null() => {
                let message =
                    format!("Cannot return null for non-nullable field {}", group[0].name);
                return self.fail(ty, Error::new(ErrorKind::Internal, message), group);
            }
            Output::Leaf(value) => Ok(value.clone()),
            Output::List(items) => (items.iter().enumerate())
                .map(|(index, item)| {
                    self.progress.path.push(index.into());
                    let value = self.complete(ty.item_type(), item, group);
                    self.progress.path.pop();
                    value
                })
                .collect(),
            Output::Object(it) => {
                self.object(output, it.type_name(self.world), &selection_sets(group))
            }
            Output::Viewed(on, _) => self.object(output, on, &selection_sets(group)),
            Output::Record(_) => self.object(output, ty.inner_named_type(), &selection_sets(group)),
        };
        value.or_else(|Propagated| self.null(ty))
    }

    fn fail(&mut self, ty: &Type, error: Error, group: &Group<'a>) -> Result<Value, Propagated> {
        self.record(error, group);
        self.null(ty)
    }

    fn null(&self, ty: &Type) -> Result<Value, Propagated> {
        let exhausted = self.progress.fields > FIELD_LIMIT;
        if ty.is_non_null() || exhausted { Err(Propagated) } else { Ok(Value::Null) }
    }

    fn record(&mut self, error: Error, group: &Group<'a>) {
        if let Some(call) = self.progress.calls.last_mut() {
            if let ErrorKind::Unimplemented(name) = &error.kind {
                // Once is enough, though every item of a list lacks the field.
                if call.unimplemented.contains(name) {
                    return;
                }
                call.unimplemented.push(name.clone());
            }
            if matches!(error.kind, ErrorKind::Internal) {
                call.cause.get_or_insert_with(|| error.message.clone());
            }
            // A mutation's status tells what became of the change, not of reading it back.
            if !call.write && call.status == 200 {
                call.status = error.status;
            }
        }
        let start = group[0].alias.as_ref().unwrap_or(&group[0].name).location();
        let mut entry = error.to_json();
        entry["path"] = self.progress.path.clone().into();
        entry["locations"] = locations(self.document, start);
        self.progress.errors.push(entry);
    }
}

fn selection_sets<'a>(group: &Group<'a>) -> Vec<&'a SelectionSet> {
    group.iter().map(|field| &field.selection_set).collect()
}
