//! Reads a recording, which people may have edited.

use std::io::ErrorKind;
use std::path::Path;

use serde_json::Value;
use soundstage_core::capture::{Capture, Extractor};
use soundstage_core::failure::Failure;
use soundstage_core::model::Usage;
use soundstage_core::position::Spanned;
use soundstage_core::problem::Problem;
use soundstage_core::template::{JsonTemplate, Template};
use soundstage_core::text::decode;
use soundstage_core::variables::is_name;
use soundstage_core::yaml::{Content, Node, parse, unknown_key};

use super::format::{Action, Calling, FORMAT, RECORD_AGAIN, Recording, Saying, Take, Text};
use crate::files;
use crate::model::SETTINGS;

const ACTIONS: [&str; 4] = ["shell", "write", "tool", "call"];

impl Recording {
    pub(crate) fn open(file: &Path, driver: &str) -> Result<Self, Failure> {
        let shown = files::shown(file);
        let bytes = std::fs::read(file).map_err(|error| match error.kind() {
            ErrorKind::NotFound => Failure::setup(format!(
                "there is no recording {}: make it with `--model record`",
                shown.display()
            )),
            _ => files::cannot("read", &shown, &error),
        })?;
        Ok(from_bytes(&shown, &bytes, driver)?)
    }
}

/// What is wrong with a recording's text, if there is one to read.
pub fn check_recording(file: &Path, driver: &str) -> Result<(), Problem> {
    let Ok(bytes) = std::fs::read(file) else { return Ok(()) };
    from_bytes(&files::shown(file), &bytes, driver).map(drop)
}

fn from_bytes(file: &Path, bytes: &[u8], driver: &str) -> Result<Recording, Problem> {
    let text = decode(file, bytes)?;
    let read = tree(file, &text).and_then(|root| recording(&root, driver));
    read.map_err(|problem| problem.quoting(&text))
}

pub(super) fn tree(file: &Path, text: &str) -> Result<Node, Problem> {
    let mut problems = Vec::new();
    let root = parse(file, text, &mut problems);
    match (root, problems.into_iter().next()) {
        (Some(root), None) => Ok(root),
        (_, problem) => Err(problem.unwrap_or_else(|| Problem::new("cannot read the recording"))),
    }
}

pub(super) fn recording(root: &Node, driver: &str) -> Result<Recording, Problem> {
    // A later format may have other keys, so this comes first.
    let format = root.get("format").ok_or_else(|| {
        Problem::new("this is not a recording, since it has no `format`")
            .at(&root.at)
            .hint(RECORD_AGAIN)
    })?;
    if !value(format).is_number() {
        let hint = format!("write `format: {FORMAT}`, without quotes");
        return Err(Problem::new("`format` is not a number").at(&format.at).hint(hint));
    }
    if value(format) != FORMAT {
        let title =
            format!("this recording has format {}, and this version reads {FORMAT}", value(format));
        return Err(Problem::new(title)
            .at(&format.at)
            .hint("use a newer Soundstage, or record it again"));
    }
    keys(root, "recording", &["format", "driver", "model", "settings", "turns"])?;
    let recorded = string(need(root, "driver")?, "driver")?;
    if recorded.value != driver {
        let title = format!("this was recorded with `{}`, not `{driver}`", recorded.value);
        return Err(Problem::new(title).at(&recorded.at).hint(RECORD_AGAIN));
    }
    let mut settings = Vec::new();
    if let Some(node) = root.get("settings") {
        keys(node, "settings", SETTINGS)?;
        for entry in node.entries() {
            settings.push((entry.key.value.clone(), string(&entry.value, &entry.key.value)?.value));
        }
    }
    let turns = need(root, "turns")?;
    Ok(Recording {
        at: turns.items().last().unwrap_or(turns).at.clone(),
        model: optional(root, "model", string)?.map(|model| model.value),
        settings,
        turns: list(turns, "turns", take)?,
    })
}

fn take(node: &Node) -> Result<Take, Problem> {
    keys(node, "turns", &["prompt", "session", "tools", "answers"])?;
    let answers = list(need(node, "answers")?, "answers", saying)?;
    if answers.is_empty() {
        return Err(Problem::new("this turn has no answer").at(&node.at).hint(RECORD_AGAIN));
    }
    let main = || Spanned { value: "main".to_owned(), at: node.at.clone() };
    Ok(Take {
        prompt: template(need(node, "prompt")?, "prompt")?,
        session: optional(node, "session", string)?.unwrap_or_else(main),
        tools: optional(node, "tools", truth)?.unwrap_or(true),
        answers,
    })
}

fn saying(node: &Node) -> Result<Saying, Problem> {
    keys(node, "answers", &["say", "calls", "tokens"])?;
    let tokens = |node: &Node, key: &str| {
        keys(node, key, &["input", "output"])?;
        let count = |key| {
            let node = need(node, key)?;
            value(node).as_u64().ok_or_else(|| node.mismatch(key, "a count"))
        };
        Ok(Usage { input_tokens: count("input")?, output_tokens: count("output")?, cost_usd: None })
    };
    Ok(Saying {
        at: node.at.clone(),
        say: optional(node, "say", template)?,
        calls: optional(node, "calls", |node, key| list(node, key, calling))?.unwrap_or_default(),
        usage: optional(node, "tokens", tokens)?,
    })
}

fn calling(node: &Node) -> Result<Calling, Problem> {
    let others = ["namespace", "args", "offered", "exit", "error", "running", "result", "capture"];
    keys(node, "calls", &[&ACTIONS[..], &others].concat())?;
    let code =
        |node: &Node, key: &str| value(node).as_i64().ok_or_else(|| node.mismatch(key, "a number"));
    let action = action(node)?;
    if let Some(args) = node.get("args")
        && !matches!((&action, &args.content), (Action::Call { .. }, _) | (_, Content::Map(_)))
    {
        return Err(args.mismatch("args", "a map"));
    }
    Ok(Calling {
        at: node.at.clone(),
        action,
        args: optional(node, "args", |node, _| json(node))?,
        offered: optional(node, "offered", truth)?.unwrap_or(true),
        exit: optional(node, "exit", code)?.unwrap_or(0),
        error: optional(node, "error", truth)?.unwrap_or(false),
        running: optional(node, "running", truth)?.unwrap_or(false),
        result: optional(node, "result", template)?,
        capture: optional(node, "capture", captures)?.unwrap_or_default(),
    })
}

fn action(call: &Node) -> Result<Action, Problem> {
    let named: Vec<_> = ACTIONS.iter().filter_map(|key| Some((*key, call.get(key)?))).collect();
    let [(key, node)] = named[..] else {
        let problem = Problem::new("a call must do exactly one thing").at(&call.at);
        return Err(problem.hint("give it one of `shell`, `write`, `tool` and `call`"));
    };
    if let Some(namespace) = call.get("namespace").filter(|_| key != "call") {
        return Err(Problem::new("only `call` takes a `namespace`").at(&namespace.at));
    }
    Ok(match key {
        "shell" => Action::Shell(template(node, key)?),
        "write" => {
            keys(node, key, &["path", "text"])?;
            let part = |key| template(need(node, key)?, key);
            Action::Write { path: part("path")?, text: part("text")? }
        }
        "tool" => {
            let name = string(node, key)?.value;
            let (server, tool) =
                name.split_once('.').ok_or_else(|| node.mismatch(key, "SERVER.TOOL"))?;
            Action::Tool { server: server.to_owned(), tool: tool.to_owned() }
        }
        _ => Action::Call {
            name: string(node, key)?.value,
            namespace: optional(call, "namespace", string)?.map(|namespace| namespace.value),
        },
    })
}

fn captures(node: &Node, key: &str) -> Result<Vec<Capture>, Problem> {
    let Content::Map(entries) = &node.content else { return Err(node.mismatch(key, "a map")) };
    let captures = entries.iter().map(|entry| {
        let name = entry.key.value.clone();
        if !is_name(&name) {
            return Err(Problem::new(format!("`{name}` cannot name a variable")).at(&entry.key.at));
        }
        keys(&entry.value, &name, &["matches"])?;
        let by = Extractor::Matches(template(need(&entry.value, "matches")?, "matches")?);
        Ok(Capture { name, by })
    });
    captures.collect()
}

fn json(node: &Node) -> Result<JsonTemplate, Problem> {
    Ok(match &node.content {
        Content::Scalar(scalar) => match scalar.value() {
            Value::String(_) => JsonTemplate::Text(template(node, "args")?),
            other => JsonTemplate::Fixed(other),
        },
        Content::List(items) => {
            JsonTemplate::List(items.iter().map(json).collect::<Result<_, _>>()?)
        }
        Content::Map(entries) => {
            let entries = entries.iter().map(|it| Ok((parsed(it.key.clone())?, json(&it.value)?)));
            JsonTemplate::Map(entries.collect::<Result<_, Problem>>()?)
        }
    })
}

pub(super) fn value(node: &Node) -> Value {
    match &node.content {
        Content::Scalar(scalar) => scalar.value(),
        Content::List(items) => items.iter().map(value).collect(),
        Content::Map(entries) => {
            entries.iter().map(|entry| (entry.key.value.clone(), value(&entry.value))).collect()
        }
    }
}

/// Checks that it is a map with no other keys.
fn keys(node: &Node, name: &str, known: &[&str]) -> Result<(), Problem> {
    let Content::Map(entries) = &node.content else { return Err(node.mismatch(name, "a map")) };
    let unknown = entries.iter().find(|entry| !known.contains(&entry.key.value.as_str()));
    unknown.map_or(Ok(()), |entry| Err(unknown_key(&entry.key, known)))
}

fn need<'a>(node: &'a Node, key: &str) -> Result<&'a Node, Problem> {
    let missing =
        || Problem::new(format!("`{key}` is missing here")).at(&node.at).hint(RECORD_AGAIN);
    node.get(key).ok_or_else(missing)
}

fn optional<T>(
    node: &Node,
    key: &str,
    read: impl Fn(&Node, &str) -> Result<T, Problem>,
) -> Result<Option<T>, Problem> {
    node.get(key).map(|node| read(node, key)).transpose()
}

fn list<T>(
    node: &Node,
    key: &str,
    read: fn(&Node) -> Result<T, Problem>,
) -> Result<Vec<T>, Problem> {
    match &node.content {
        Content::List(items) => items.iter().map(read).collect(),
        _ => Err(node.mismatch(key, "a list")),
    }
}

fn truth(node: &Node, key: &str) -> Result<bool, Problem> {
    value(node).as_bool().ok_or_else(|| node.mismatch(key, "true or false"))
}

fn string(node: &Node, key: &str) -> Result<Spanned<String>, Problem> {
    let scalar =
        node.scalar().filter(|_| !node.is_null()).ok_or_else(|| node.mismatch(key, "text"))?;
    Ok(Spanned { value: scalar.text.clone(), at: node.at.clone() })
}

fn template(node: &Node, key: &str) -> Result<Text, Problem> {
    parsed(string(node, key)?)
}

fn parsed(Spanned { value, at }: Spanned<String>) -> Result<Text, Problem> {
    Ok(Spanned { value: Template::parse(&value).map_err(|problem| problem.at(&at))?, at })
}
