//! A prompt's `script`.

use soundstage_core::position::Spanned;
use soundstage_core::script::{ScriptAction, ScriptItem, ToolUse};

use super::expect::captures;
use super::fields::{Field, Fields};
use crate::format::{FOLLOW, SCRIPT_ACTIONS, SCRIPT_ITEM, WRITE};

/// A faulty script still has an item, or it would be reported as missing too.
pub(super) fn script(field: Field<'_>) -> Vec<ScriptItem> {
    let items: Vec<_> = field.filled().list().map(item).collect();
    if items.is_empty() { vec![blank(field)] } else { items }
}

fn blank(field: Field<'_>) -> ScriptItem {
    let at = field.node.at.clone();
    let action = ScriptAction::Shell(Spanned { value: String::new(), at: at.clone() });
    ScriptItem { at, action, capture: Vec::new() }
}

fn item(field: Field<'_>) -> ScriptItem {
    let fields = field.fields(&SCRIPT_ITEM);
    let ScriptItem { at, action: nothing, .. } = blank(field);
    let verb = fields.one_of(SCRIPT_ACTIONS);
    if let (Some(verb), Some(args)) = (verb.filter(|verb| verb.key != "tool"), fields.get("args")) {
        args.refuse(format!("`args` does not go with `{}`", verb.key), "it goes with `tool`");
    }
    let action = verb.and_then(|verb| action(verb, &fields)).unwrap_or(nothing);
    ScriptItem { at, action, capture: fields.all("capture", captures) }
}

pub(super) fn tool_use(verb: Field<'_>, fields: &Fields<'_>) -> Option<ToolUse> {
    let args = fields.get("args").filter(|args| !args.node.is_null()).map(Field::json);
    Some(ToolUse { name: verb.template()?, args })
}

fn action(field: Field<'_>, item: &Fields<'_>) -> Option<ScriptAction> {
    Some(match field.key {
        "tool" => ScriptAction::Tool(tool_use(field, item)?),
        "shell" => ScriptAction::Shell(field.shell()?),
        "say" => ScriptAction::Say(field.template()?),
        "write" => {
            let fields = field.fields(&WRITE);
            let text = fields.read("text", Field::any_template);
            ScriptAction::Write { path: fields.read("path", Field::template)?, text: text? }
        }
        _ if field.is_map() => {
            let fields = field.fields(&FOLLOW);
            ScriptAction::Follow {
                until: fields.read("until", Field::template),
                skip: fields.all("skip", Field::templates),
                file: fields.read("file", Field::template)?,
            }
        }
        _ => ScriptAction::Follow { file: field.template()?, until: None, skip: Vec::new() },
    })
}
