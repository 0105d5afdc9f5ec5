//! A prompt's `script`.

use soundstage_core::position::Spanned;
use soundstage_core::script::{ScriptAction, ScriptItem};

use super::expect::captures;
use super::fields::Field;
use crate::format::{FOLLOW, SCRIPT_ACTIONS, SCRIPT_ITEM, WRITE};

pub(super) fn script(field: Field<'_>) -> Vec<ScriptItem> {
    field.filled().list().map(item).collect()
}

fn item(field: Field<'_>) -> ScriptItem {
    let fields = field.fields(&SCRIPT_ITEM);
    let at = field.node.at.clone();
    let blank = || ScriptAction::Shell(Spanned { value: String::new(), at: at.clone() });
    let action = fields.one_of(SCRIPT_ACTIONS).and_then(action).unwrap_or_else(blank);
    ScriptItem { at, action, capture: fields.all("capture", captures) }
}

fn action(field: Field<'_>) -> Option<ScriptAction> {
    Some(match field.key {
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
