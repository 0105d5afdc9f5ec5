//! What the agents' toolboxes have in common.

use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_core::script::ToolRequest;

use crate::model::{OfferedTool, ToolCall};
use crate::script::FileWrite;

/// A timeout that the step's own always comes before. JavaScript's timers take no more than 2^31.
pub(super) const ENDLESS_MS: u64 = 2_000_000_000;

/// Agents cut the names of MCP tools to this length or one more.
const CUT_AT: usize = 63;

pub(super) fn named<'o>(offered: &'o [OfferedTool], name: &str) -> Option<&'o OfferedTool> {
    offered.iter().find(|tool| tool.name == name)
}

/// Whether a tool of this name is on offer, and has this parameter.
pub(super) fn offers(offered: &[OfferedTool], name: &str, parameter: &str) -> bool {
    named(offered, name).is_some_and(|tool| tool.schema["properties"].get(parameter).is_some())
}

/// The failure of wanting something that is not among the `offered` tools.
pub(super) fn lacking(what: &str, offered: &[OfferedTool]) -> Failure {
    let names: Vec<String> = offered.iter().map(full_name).collect();
    Failure::assertion(format!("the agent does not offer {what}")).seen(&names.join(", "))
}

/// The call of an MCP tool, under whichever name the agent gave it.
///
/// Each agent joins the server's name and the tool's in its own way, and replaces other
/// punctuation, so only letters and digits are compared. The tap tells whether the match was right.
pub(super) fn mcp_call(
    request: &ToolRequest,
    offered: &[OfferedTool],
) -> Result<Vec<ToolCall>, Failure> {
    let ToolRequest { server, tool, args } = request;
    let plain = letters(server) + &letters(tool);
    let wanted = [format!("mcp{plain}"), plain];
    let fit = |offer: &OfferedTool| {
        let name = full_name(offer);
        let (head, tail) = name.split_once("...").unwrap_or((&name, ""));
        let is_cut_from = |whole: &String| {
            name.len() >= CUT_AT
                && whole.starts_with(&letters(head))
                && whole.ends_with(&letters(tail))
        };
        let is_whole = wanted.contains(&letters(&name));
        (is_whole || wanted.iter().any(is_cut_from))
            .then(|| (is_whole, name.ends_with(tool), name.contains(server)))
    };
    let best = offered.iter().filter_map(|offer| Some((fit(offer)?, offer))).max_by_key(|it| it.0);
    let (_, offer) = best.ok_or_else(|| lacking(&format!("`{server}.{tool}`"), offered))?;
    Ok(vec![offer.call(Value::Object(args.clone()))])
}

/// OpenAI's patch that makes a file, and the command that must follow it, if any.
///
/// There is none for a text or a path that the format would alter.
pub(super) fn patch(write: &FileWrite) -> Option<(String, Option<String>)> {
    let (path, text) = (write.path.to_str()?, &write.text);
    if text.contains(['\r', '\0']) || path.contains('\n') || path.trim() != path {
        return None;
    }
    let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
    let patch = format!("*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch");
    // A patch ends every line.
    Some((patch, (!text.is_empty() && !text.ends_with('\n')).then(|| write.cut_to(text.len()))))
}

fn full_name(tool: &OfferedTool) -> String {
    tool.namespace.as_ref().map_or_else(|| tool.name.clone(), |it| format!("{it}.{}", tool.name))
}

fn letters(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(tool: &str, names: &[&str]) -> Option<String> {
        let offer = |name: &&str| OfferedTool {
            name: (*name).to_owned(),
            namespace: None,
            schema: Value::Null,
        };
        let offered: Vec<_> = names.iter().map(offer).collect();
        let request =
            ToolRequest { server: "my-s".into(), tool: tool.into(), args: <_>::default() };
        Some(mcp_call(&request, &offered).ok()?.remove(0).name)
    }

    #[test]
    fn a_tool_is_found_however_its_name_was_joined_or_cut() {
        for name in ["my-s-get-sum-v2", "mcp__my-s__get-sum_v2", "mcp_my-s_get-sum.v2"] {
            assert_eq!(chosen("get-sum.v2", &["bash", name, "my-s-get"]).as_deref(), Some(name));
        }
        assert_eq!(chosen("a-b", &["my-s_a-b", "my-s_a_b"]).as_deref(), Some("my-s_a-b"));
        assert_eq!(chosen("get", &["get", "other_get", "my-s_get_all", "my-s_ge"]), None);

        let long = "x".repeat(70) + "end";
        let start = format!("my-s-{}", "x".repeat(59));
        let ends = |end: &str| format!("mcp_my-s_{}...{}{end}", "x".repeat(21), "x".repeat(27));
        assert_eq!(chosen(&long, &[&start]), Some(start));
        assert_eq!(chosen(&long, &[&ends("end"), &ends("not")]), Some(ends("end")));
    }
}
