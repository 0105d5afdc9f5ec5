//! A request to a model and its answer, on whichever wire.

use serde_json::Value;
use soundstage_core::model::Usage;

/// A script has no tokenizer, so its usage is the usual estimate from size.
const BYTES_PER_TOKEN: usize = 4;

/// The answer to a request that is no part of the conversation, such as one for a title.
const ASIDE: &str = "Scripted session";

/// Agents take an empty or blank answer for a fault of the model, so this is a zero-width space.
const SILENCE: &str = "\u{2060}";

/// As much of a request as a script or a recording needs.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Request {
    pub model: String,
    /// The tools that the agent runs itself.
    pub tools: Vec<OfferedTool>,
    /// Oldest first.
    pub results: Vec<ToolResult>,
    /// The JSON Schema that the answer's text must fit.
    pub shape: Option<Value>,
    /// How many messages it has.
    pub messages: usize,
    pub bytes: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct OfferedTool {
    pub name: String,
    /// The group that it is in, on the Responses wire.
    pub namespace: Option<String>,
    /// The JSON Schema of its arguments. Null for a tool that takes free text.
    pub schema: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct ToolResult {
    pub id: String,
    /// The tool, on Gemini's wire, where a call need not have an id.
    pub name: Option<String>,
    pub text: String,
    /// Whether the agent marked it as an error, which OpenAI's wires cannot.
    pub failed: bool,
    /// Whether it comes after all that the model has said.
    pub fresh: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct ToolCall {
    pub name: String,
    pub namespace: Option<String>,
    /// A map, or a string for free text.
    pub arguments: Value,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Answer {
    pub text: String,
    /// Calls with their ids. An answer without any ends the turn.
    pub calls: Vec<(String, ToolCall)>,
    /// What a provider counted.
    pub usage: Option<Usage>,
}

/// Why a request gets a 400. Agents retry most other statuses for minutes.
#[derive(Debug)]
pub(crate) struct Refusal(pub String);

impl Refusal {
    /// It gives no reason, because some agents retry when they find a status such as 429 in the text.
    pub(crate) fn halted() -> Self {
        Self("Soundstage has ended the turn, and its report says why".to_owned())
    }
}

impl Request {
    pub(crate) fn offers(&self, call: &ToolCall) -> Option<&OfferedTool> {
        self.tools.iter().find(|tool| tool.name == call.name && tool.namespace == call.namespace)
    }

    /// The names of the tools, for a message.
    pub(crate) fn tool_names(&self) -> String {
        self.tools.iter().map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn result_of(&self, id: &str) -> Option<&ToolResult> {
        self.results.iter().rfind(|result| result.is_of(id))
    }

    pub(super) fn estimated_tokens(&self) -> u64 {
        tokens(self.bytes)
    }

    /// Notes that the model spoke after the results so far.
    pub(super) fn model_spoke(&mut self) {
        self.results.iter_mut().rev().take_while(|it| it.fresh).for_each(|it| it.fresh = false);
    }
}

impl OfferedTool {
    /// A call of this tool.
    pub(crate) fn call(&self, arguments: Value) -> ToolCall {
        ToolCall { name: self.name.clone(), namespace: self.namespace.clone(), arguments }
    }
}

impl ToolResult {
    /// Gemini CLI puts the tool's name before an id.
    pub(crate) fn is_of(&self, id: &str) -> bool {
        !id.is_empty()
            && self.id.strip_suffix(id).is_some_and(|it| it.is_empty() || it.ends_with('_'))
    }
}

impl ToolCall {
    pub(crate) fn new(name: impl Into<String>, arguments: Value) -> Self {
        Self { name: name.into(), namespace: None, arguments }
    }

    /// The arguments as OpenAI's wires carry them.
    pub(super) fn arguments_text(&self) -> String {
        self.arguments.as_str().map_or_else(|| self.arguments.to_string(), str::to_owned)
    }
}

impl Answer {
    pub(crate) fn last(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { text: if text.trim().is_empty() { SILENCE.into() } else { text }, ..Self::default() }
    }

    /// Something harmless, in the shape that `request` asks for.
    pub(crate) fn aside(request: &Request) -> Self {
        Self::last(request.shape.as_ref().map_or(ASIDE.into(), |shape| sample(shape).to_string()))
    }

    /// What a provider counted, or else an estimate.
    pub(super) fn usage_for(&self, request: &Request) -> Usage {
        self.usage.unwrap_or_else(|| {
            let calls = self.calls.iter().map(|(_, it)| it.name.len() + it.arguments_text().len());
            Usage {
                input_tokens: request.estimated_tokens(),
                output_tokens: tokens(self.text.len() + calls.sum::<usize>()),
                cost_usd: None,
            }
        })
    }
}

fn tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN).max(1) as u64
}

/// The least value that fits a schema. Gemini spells types in capitals.
fn sample(schema: &Value) -> Value {
    if let Some(choice) = schema["enum"].get(0) {
        return choice.clone();
    }
    match schema["type"].as_str().unwrap_or("object").to_lowercase().as_str() {
        "string" => ASIDE.into(),
        "number" | "integer" => schema.get("minimum").cloned().unwrap_or(0.into()),
        "boolean" => false.into(),
        "array" => Value::Array(Vec::new()),
        _ => {
            let properties = schema["properties"].as_object().into_iter().flatten();
            Value::Object(properties.map(|(name, part)| (name.clone(), sample(part))).collect())
        }
    }
}
