//! The toolbox of an agent that we do not know, guessed from its tools' names and schemas.

use serde_json::{Map, Value, json};
use soundstage_core::failure::Failure;

use super::tools::{lacking, mcp_call, named};
use crate::model::{OfferedTool, ToolCall, Toolbox};
use crate::script::Call;

/// Words in the name of a tool that runs commands, the surest first.
const SHELLS: &[&str] = &["bash", "shell", "terminal", "command", "exec", "run"];
const COMMANDS: &[&str] = &["command", "cmd", "script"];

const WRITERS: &[&str] = &["write", "create", "save"];
const PATHS: &[&str] = &["path", "file_path", "filePath", "filepath", "filename", "file"];
const TEXTS: &[&str] = &["content", "contents", "text", "file_text"];

pub(super) struct Generic;

impl Toolbox for Generic {
    fn tool_calls(&self, call: &Call, offered: &[OfferedTool]) -> Result<Vec<ToolCall>, Failure> {
        match call {
            Call::Shell(run) => Ok(vec![shell(&run.command(), offered)?]),
            Call::Write(write) => {
                let Some((tool, [path, text])) = find(offered, WRITERS, [PATHS, TEXTS]) else {
                    return Ok(vec![shell(&write.by_shell()?, offered)?]);
                };
                let mkdir = write.make_folder().and_then(|command| shell(&command, offered).ok());
                let given =
                    [(path, write.path.to_string_lossy().into()), (text, json!(write.text))];
                Ok(mkdir.into_iter().chain([filled(tool, given)]).collect())
            }
            // Some agents leave the server's name out.
            Call::Tool(run) => mcp_call(&run.request, offered).or_else(|failure| {
                let tool = named(offered, &run.request.tool).ok_or(failure)?;
                Ok(vec![tool.call(Value::Object(run.request.args.clone()))])
            }),
        }
    }
}

fn shell(command: &str, offered: &[OfferedTool]) -> Result<ToolCall, Failure> {
    let (tool, [parameter]) = find(offered, SHELLS, [COMMANDS])
        .ok_or_else(|| lacking("a tool that we can tell runs a command", offered))?;
    let takes_words = kind(&tool.schema["properties"][parameter]) == "array";
    let value = if takes_words { json!(["bash", "-c", command]) } else { json!(command) };
    Ok(filled(tool, [(parameter, value)]))
}

/// A tool with one of `words` in its name, and its own spelling of each of the `parameters`.
fn find<'o, const N: usize>(
    offered: &'o [OfferedTool],
    words: &[&str],
    parameters: [&[&'static str]; N],
) -> Option<(&'o OfferedTool, [&'static str; N])> {
    let called = |word| offered.iter().filter(move |tool| tool.name.to_lowercase().contains(word));
    words.iter().copied().flat_map(called).find_map(|tool| {
        let has = |name: &&str| tool.schema["properties"].get(name).is_some();
        let spelled = parameters.iter().filter_map(|names| names.iter().copied().find(has));
        Some((tool, spelled.collect::<Vec<_>>().try_into().ok()?))
    })
}

/// A call with the `given` arguments, and a harmless value for each other that is required.
fn filled<const N: usize>(tool: &OfferedTool, given: [(&str, Value); N]) -> ToolCall {
    let mut arguments: Map<_, _> =
        given.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    for name in tool.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
        let schema = &tool.schema["properties"][name];
        let listed = schema.get("default").or(schema["enum"].get(0)).cloned();
        arguments.entry(name).or_insert(listed.unwrap_or_else(|| match &*kind(schema) {
            "boolean" => json!(false),
            "array" => json!([]),
            "object" => json!({}),
            // A required number is most often a timeout, in seconds or in milliseconds.
            "number" | "integer" => schema.get("maximum").cloned().unwrap_or(json!(600_000)),
            // This does for a working folder as well as for a description.
            _ => json!("."),
        }));
    }
    tool.call(Value::Object(arguments))
}

/// Gemini's wire spells types in capitals.
fn kind(schema: &Value) -> String {
    schema["type"].as_str().unwrap_or_default().to_lowercase()
}
