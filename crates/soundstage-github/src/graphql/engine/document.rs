//! Parses and validates a document, and words its faults as GitHub does.

use std::collections::HashMap;

use apollo_compiler::diagnostic::Diagnostic;
use apollo_compiler::executable::{Selection, SelectionSet};
use apollo_compiler::parser::{Parser, SourceSpan};
use apollo_compiler::validation::{DiagnosticData, DiagnosticList, Valid, WithErrors};
use apollo_compiler::{ExecutableDocument, ast};
use serde_json::{Value, json};

use super::schema::BARE;

/// Keeps the parser and the validator, which recurse, well inside a thread's stack.
const NESTING_LIMIT: usize = 100;

/// GitHub lets one response key have different types in different fragments, and gh's everyday
/// queries rely on it: `state` is one enum on an issue and another on a pull request.
const RELAXED_RULE: &str = "ConflictingFieldType";

/// A valid document, or the entries of `errors`.
pub(super) fn read(query: &str) -> Result<Valid<ExecutableDocument>, Vec<Value>> {
    let tree = parse(query).map_err(|broken| {
        let first = broken.errors.iter().next().map(|fault| fault.to_json());
        let entry = first.map(|fault| {
            json!({"message": format!("Parse error: {}", fault.message), "locations": fault.locations})
        });
        Vec::from_iter(entry)
    })?;
    // A field that does not exist is dropped from the document, and validating the rest would
    // blame its parent for an empty selection and its variables for being unused.
    let document = tree.to_executable(&BARE).map_err(|broken| entries(&broken.errors))?;
    let mut heights = HashMap::new();
    let operations = document.operations.iter().map(|operation| &operation.selection_set);
    let fragments = document.fragments.values().map(|fragment| &fragment.selection_set);
    if operations
        .chain(fragments)
        .any(|set| height(&document, set, NESTING_LIMIT, &mut heights).is_none())
    {
        let message = "Fragments are nested too deeply, or contain an infinite loop";
        return Err(vec![json!({"message": message})]);
    }
    document.validate(&BARE).or_else(|broken| match entries(&broken.errors) {
        errors if errors.is_empty() => Ok(Valid::assume_valid(broken.partial)),
        errors => Err(errors),
    })
}

/// How many levels `set` has with its fragments spread; none if that is more than `room`.
fn height<'a>(
    document: &'a ExecutableDocument,
    set: &'a SelectionSet,
    room: usize,
    known: &mut HashMap<&'a str, usize>,
) -> Option<usize> {
    let room = room.checked_sub(1)?;
    let mut tallest = 0;
    for selection in &set.selections {
        tallest = tallest.max(match selection {
            Selection::Field(field) => height(document, &field.selection_set, room, known)?,
            Selection::InlineFragment(inline) => {
                height(document, &inline.selection_set, room, known)?
            }
            Selection::FragmentSpread(spread) => {
                let Some(fragment) = spread.fragment_def(document) else { continue };
                let remembered = known.get(fragment.name.as_str()).copied();
                let levels = remembered
                    .or_else(|| height(document, &fragment.selection_set, room, known))?;
                known.insert(&fragment.name, levels);
                levels
            }
        });
    }
    (tallest <= room).then_some(tallest + 1)
}

/// Whether a document that cannot be run asked for a change.
pub(super) fn mutates(query: &str) -> bool {
    let tree = parse(query).unwrap_or_else(|broken| broken.partial);
    let mut operations = tree.definitions.iter().filter_map(|it| it.as_operation_definition());
    operations.any(|operation| operation.operation_type.is_mutation())
}

fn parse(query: &str) -> Result<ast::Document, WithErrors<ast::Document>> {
    Parser::new().recursion_limit(NESTING_LIMIT).parse_ast(query, "query")
}

/// The `locations` of an error.
pub(super) fn locations(document: &ExecutableDocument, span: Option<SourceSpan>) -> Value {
    json!(Vec::from_iter(span.and_then(|span| span.line_column(&document.sources))))
}

fn entries(faults: &DiagnosticList) -> Vec<Value> {
    let binding = faults.iter().filter(|it| it.error.unstable_error_name() != Some(RELAXED_RULE));
    binding.map(|fault| entry(&fault)).collect()
}

/// The validator keeps a fault's parts private, so they are taken from the quotes in its message.
fn entry(fault: &Diagnostic<'_, DiagnosticData>) -> Value {
    let plain = fault.unstable_to_json_compat();
    let quoted: Vec<_> = plain.message.split('"').skip(1).step_by(2).collect();
    let rule = fault.error.unstable_error_name().unwrap_or_default();
    let (code, message) = match (rule, quoted.as_slice()) {
        ("UndefinedField", [field, on]) => {
            ("undefinedField", format!("Field '{field}' doesn't exist on type '{on}'"))
        }
        ("UndefinedArgument", [argument, field]) => {
            let field = field.rsplit('.').next().unwrap_or(field);
            ("argumentNotAccepted", format!("Field '{field}' doesn't accept argument '{argument}'"))
        }
        ("UndefinedInputValue", [argument, on]) => (
            "argumentNotAccepted",
            format!("InputObject '{on}' doesn't accept argument '{argument}'"),
        ),
        ("RequiredArgument", [field, argument, _]) => (
            "missingRequiredArguments",
            format!("Field '{field}' is missing required arguments: {argument}"),
        ),
        ("UnusedVariable", [name]) => {
            ("variableNotUsed", format!("Variable {name} is declared but not used"))
        }
        ("UndefinedVariable", [name]) => {
            ("variableNotDefined", format!("Variable {name} is used but not declared"))
        }
        ("UnusedFragment", [name]) => {
            ("useAndDefineFragment", format!("Fragment {name} was defined, but not used"))
        }
        ("UndefinedFragment", [name]) => {
            ("useAndDefineFragment", format!("Fragment {name} was used, but not defined"))
        }
        ("ConflictingFieldArgument", [field]) => {
            ("fieldConflict", format!("Field '{field}' has an argument conflict"))
        }
        _ => return json!({"locations": plain.locations, "message": plain.message}),
    };
    let mut extensions = json!({"code": code});
    if let ("UndefinedField", [field, on]) = (rule, quoted.as_slice()) {
        extensions["typeName"] = json!(on);
        extensions["fieldName"] = json!(field);
    }
    json!({"extensions": extensions, "locations": plain.locations, "message": message})
}
