//! Which of an agent's tools `shell`, `write` and `tool` stand for in a recording.
//!
//! Stored recordings rely on these lists: add to their ends only.

use crate::model::OfferedTool;

const SHELLS: &[&str] = &["bash", "Bash", "exec_command", "run_shell_command"];
const COMMANDS: &[&str] = &["command", "cmd"];
const WRITERS: &[&str] = &["create", "Write", "write", "write_file"];
const PATHS: &[&str] = &["path", "file_path", "filePath"];
const TEXTS: &[&str] = &["file_text", "content"];

/// The tool that runs a command, and the argument that holds it.
pub(super) fn shell(offered: &[OfferedTool]) -> Option<(&OfferedTool, &'static str)> {
    let tool = first_of(offered, SHELLS)?;
    Some((tool, argument(tool, COMMANDS)?))
}

/// The tool that writes a file, and the arguments that hold its path and its text.
pub(super) fn writer(offered: &[OfferedTool]) -> Option<(&OfferedTool, [&'static str; 2])> {
    let tool = first_of(offered, WRITERS)?;
    Some((tool, [argument(tool, PATHS)?, argument(tool, TEXTS)?]))
}

/// The tool that stands for one of an MCP server's.
pub(super) fn mcp<'a>(
    offered: &'a [OfferedTool],
    server: &str,
    tool: &str,
) -> Option<&'a OfferedTool> {
    offered.iter().find(|offer| name_at(offer, server) == Some(tool))
}

/// What is left of a tool's name without the way in which agents put `server` before it.
pub(super) fn name_at<'a>(tool: &'a OfferedTool, server: &str) -> Option<&'a str> {
    if let Some(namespace) = &tool.namespace {
        return (namespace.strip_prefix("mcp__")? == server).then_some(&tool.name);
    }
    [("mcp__", "__"), ("mcp_", "_"), ("", "-"), ("", "_")].iter().find_map(|(before, after)| {
        tool.name.strip_prefix(before)?.strip_prefix(server)?.strip_prefix(after)
    })
}

fn first_of<'a>(offered: &'a [OfferedTool], names: &[&str]) -> Option<&'a OfferedTool> {
    let own =
        |tool: &&OfferedTool| !tool.namespace.as_ref().is_some_and(|it| it.starts_with("mcp"));
    names.iter().find_map(|name| offered.iter().filter(own).find(|tool| tool.name == *name))
}

fn argument(tool: &OfferedTool, names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| tool.schema["properties"].get(name).is_some())
}
