//! `agent`, `models` and `judge`.

use std::num::{NonZeroU32, NonZeroU64};

use soundstage_core::position::Spanned;
use soundstage_core::template::{Setting, Template};

use super::fields::Field;
use super::script::script;
use crate::agent::{CommandLine, Judge, McpServer, McpSource, Model};
use crate::format::{AGENT, JUDGE, MCP, MODEL};

/// The `agent` block, before its driver is chosen.
#[derive(Default)]
pub(crate) struct AgentBlock {
    pub(crate) driver: Option<Spanned<Template>>,
    pub(crate) model: Option<Spanned<Template>>,
    pub(crate) args: Vec<Spanned<Template>>,
    pub(crate) command: Option<Spanned<CommandLine>>,
    pub(crate) mcp: Vec<McpServer>,
    pub(crate) max_turns: Option<Setting<NonZeroU32>>,
    pub(crate) max_tokens: Option<Setting<NonZeroU64>>,
}

pub(super) fn agent(field: Field<'_>) -> AgentBlock {
    let fields = field.fields(&AGENT);
    AgentBlock {
        driver: fields.read("driver", Field::template),
        model: fields.read("model", Field::template),
        args: fields.all("args", words),
        command: fields
            .get("command")
            .map(|field| Spanned { value: command(field), at: field.key_at.clone() }),
        mcp: fields.all("mcp", |field| field.entries().map(server).collect()),
        max_turns: fields.read("max_turns", Field::setting),
        max_tokens: fields.read("max_tokens", Field::setting),
    }
}

fn words(field: Field<'_>) -> Vec<Spanned<Template>> {
    field.items().filter_map(Field::any_template).collect()
}

fn command(field: Field<'_>) -> CommandLine {
    if field.node.scalar().is_some() || field.node.items().is_empty() {
        return CommandLine::Shell(field.shell().map(|text| text.value).unwrap_or_default());
    }
    CommandLine::Words(words(field))
}

/// A faulty server still declares its name.
fn server(entry: Field<'_>) -> McpServer {
    let name = entry.label("an MCP server");
    let fields = entry.fields(&MCP);
    for (key, owner) in [("env", "command"), ("headers", "url")] {
        if let (Some(field), None) = (fields.get(key), fields.get(owner)) {
            field.refuse(format!("`{key}` goes with `{owner}`"), "remove it");
        }
    }
    let header = |field: Field<'_>| Some((field.key.to_owned(), field.template()?));
    let source = match fields.read("url", Field::template) {
        Some(url) => McpSource::Url {
            url,
            headers: fields.all("headers", |field| field.entries().filter_map(header).collect()),
        },
        None => McpSource::Command {
            command: fields.get("command").map_or(CommandLine::Words(Vec::new()), command),
            env: fields.all("env", Field::assignments),
        },
    };
    McpServer { name, at: entry.key_at.clone(), source }
}

pub(super) fn model(entry: Field<'_>) -> Model {
    Model {
        name: entry.label("a model"),
        at: entry.key_at.clone(),
        script: entry.fields(&MODEL).all("script", script),
    }
}

pub(super) fn judge(field: Field<'_>) -> Option<Judge> {
    let fields = field.fields(&JUDGE);
    let (url, model) = (fields.read("url", Field::template), fields.read("model", Field::template));
    Some(Judge {
        api: fields.read("api", Field::setting),
        key_env: fields.read("key_env", |field| field.named(field.text()?)).map(|name| name.value),
        url: url?,
        model: model?,
    })
}
