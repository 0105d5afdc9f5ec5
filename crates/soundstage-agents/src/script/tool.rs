//! An MCP tool for the agent to call.

use std::fmt;

use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_core::problem::suggest;
use soundstage_core::script::ToolRequest;
use soundstage_process::Limit;

use crate::mcp::{Caller, McpCall, Tap};

/// Agents cut a result of more bytes than this, or put it in a file, each in its own way.
const PASSED_WHOLE: usize = 8000;

/// Who can tell what became of a call.
#[derive(Clone, Copy)]
pub(super) enum Witness<'a> {
    Tap(Option<&'a Tap>),
    /// Somebody else started the agent and gave it its servers.
    Agent,
}

pub(crate) struct ToolRun {
    pub request: ToolRequest,
    /// The tap, and its mark from before the call.
    watch: Option<(Tap, u64)>,
}

impl ToolRun {
    pub(super) fn new(request: ToolRequest, witness: Witness<'_>) -> Result<Self, Failure> {
        let Witness::Tap(tap) = witness else { return Ok(Self { request, watch: None }) };
        let missing = |hint: &str| {
            Failure::setup(format!("the agent has no MCP server `{}`: {hint}", request.server))
        };
        let tap = tap.ok_or_else(|| missing("add it to `agent.mcp`"))?;
        let servers = tap.endpoints();
        if servers.iter().all(|server| server.name != request.server) {
            return Err(missing(&suggest(&request.server, servers.iter().map(|it| &*it.name))));
        }
        Ok(Self { request, watch: Some((tap.clone(), tap.mark())) })
    }

    /// Makes the call in place of an agent, and reports it as one would.
    pub(crate) async fn perform(&self, limit: &Limit) -> Result<String, Failure> {
        let (tap, _) = self.watch.as_ref().ok_or_else(|| Failure::setup("there is no MCP tap"))?;
        let call = tap.call(&self.request, Caller::Agent, limit).await?;
        Ok(call.error.clone().unwrap_or_else(|| call.output()))
    }

    /// The tool's output as the tap saw it, provided that the agent's `report` passes it on.
    pub(super) fn verify(&self, report: &str) -> Result<String, Failure> {
        let Some((tap, mark)) = &self.watch else { return Ok(report.to_owned()) };
        let ToolRequest { server, tool, .. } = &self.request;
        let calls = tap.calls(*mark);
        let Some(call) = calls.iter().rfind(|call| call.server == *server && call.tool == *tool)
        else {
            return Err(Failure::assertion(format!("the agent did not call {self}")).seen(report));
        };
        if let Some(error) = &call.error {
            return Err(Failure::assertion(format!("{self} answered with an error")).seen(error));
        }
        if !is_passed_on(call, report) {
            let message = format!("the agent did not pass the result of {self} back to the model");
            return Err(Failure::assertion(message).seen(report));
        }
        Ok(call.output())
    }
}

/// Agents give the model a result's text, its structured content or both, which they wrap and
/// escape. So we look for the words of either.
fn is_passed_on(call: &McpCall, report: &str) -> bool {
    let parts = call.result["content"].as_array().into_iter().flatten();
    let text: Vec<&str> = parts.filter_map(|part| part["text"].as_str()).collect();
    let mut structured = Vec::new();
    strings(&call.result["structuredContent"], &mut structured);
    let forms = [text.join(" "), structured.join(" ")];
    if forms.iter().map(String::len).sum::<usize>() > PASSED_WHOLE {
        return !report.trim().is_empty();
    }
    let is_there = |form: &String| {
        form.split(|c: char| !c.is_ascii_alphanumeric()).all(|word| report.contains(word))
    };
    let mut given = forms.iter().filter(|form| !form.is_empty()).peekable();
    given.peek().is_none() || given.any(is_there)
}

/// The keys, strings and whole numbers in a value. Languages spell other numbers differently.
fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.push(text.clone()),
        Value::Number(number) => found
            .extend(number.as_i64().and_then(|it| i32::try_from(it).ok()).map(|it| it.to_string())),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(entries) => {
            for (key, item) in entries {
                found.push(key.clone());
                strings(item, found);
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

impl fmt::Display for ToolRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}.{}`", self.request.server, self.request.tool)
    }
}
