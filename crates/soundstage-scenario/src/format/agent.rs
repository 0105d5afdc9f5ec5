//! The maps that are about agents and models.

use super::Form::{Either, ListOf, Map, MapOf, Text, Word};
use super::{ARGS, CAPTURES, Shape, TEXTS, VARIABLES};

pub(crate) static AGENT: Shape = Shape {
    name: "Agent",
    keys: &[
        ("driver", Text, "Which agent to run; `builtin` by default."),
        ("model", Text, "The model's name, as the agent is told it."),
        ("args", TEXTS, "More arguments for the agent's program."),
        (
            "command",
            TEXTS,
            "For `acp` and `command`: shell text that starts the agent, or a list of its words.",
        ),
        ("mcp", MapOf(&Map(&MCP)), "The MCP servers that the agent gets, by name."),
        ("max_turns", Text, "The most answers that the model may give to one prompt."),
        ("max_tokens", Text, "The most tokens that the model may use."),
    ],
    needs: &[],
};

pub(crate) static MCP: Shape = Shape {
    name: "McpServer",
    keys: &[
        ("command", TEXTS, "Shell text that runs the server on stdio, or a list of its words."),
        ("url", Text, "Where the server speaks streamable HTTP or legacy SSE."),
        ("env", VARIABLES, "Variables for the `command` alone."),
        ("headers", MapOf(&Text), "Headers for each request to the `url`."),
    ],
    needs: &[&["command", "url"]],
};

pub(crate) static MODEL: Shape = Shape {
    name: "Model",
    keys: &[("script", ListOf(&Map(&SCRIPT_ITEM)), "What the model does in each conversation.")],
    needs: &[&["script"]],
};

pub(crate) static JUDGE: Shape = Shape {
    name: "Judge",
    keys: &[
        ("url", Text, "The base URL of its API."),
        ("api", Word(&["openai", "anthropic"]), "The style of that API; `openai` by default."),
        ("model", Text, "The model's name."),
        ("key_env", Text, "The name of the caller's variable that holds its key."),
    ],
    needs: &[&["url"], &["model"]],
};

pub(crate) const SCRIPT_ACTIONS: &[&str] = &["shell", "write", "tool", "say", "follow"];

pub(crate) static SCRIPT_ITEM: Shape = Shape {
    name: "ScriptItem",
    keys: &[
        ("shell", Text, "Shell text for the agent to run."),
        ("write", Map(&WRITE), "A file for the agent to write."),
        ("tool", Text, "SERVER.TOOL, an MCP tool for the agent to call."),
        ARGS,
        ("say", Text, "A message. The last one is the turn's output."),
        (
            "follow",
            Either(&Text, &Map(&FOLLOW)),
            "A Markdown guide whose shell blocks the agent runs.",
        ),
        CAPTURES,
    ],
    needs: &[SCRIPT_ACTIONS],
};

pub(crate) static WRITE: Shape = Shape {
    name: "Write",
    keys: &[
        ("path", Text, "Relative to the working folder."),
        ("text", Text, "The whole contents."),
    ],
    needs: &[&["path"], &["text"]],
};

pub(crate) static FOLLOW: Shape = Shape {
    name: "Follow",
    keys: &[
        ("file", Text, "The guide, relative to the scenario."),
        ("until", Text, "The heading at which to stop."),
        ("skip", TEXTS, "A block that holds any of these texts is left out."),
    ],
    needs: &[&["file"]],
};
