//! `expect` and `capture`.

use soundstage_core::capture::{Capture, Extractor};
use soundstage_core::jq::Jq;
use soundstage_core::matchers::Matcher;
use soundstage_core::position::Spanned;

use super::fields::{Field, Fields};
use crate::format::{CAPTURE, CHECKS};
use crate::step::{Criterion, Expect};

pub(super) fn expect(fields: &Fields<'_>) -> Expect {
    let stderr = fields.get("stderr").map(|field| field.filled().fields(&CHECKS));
    let criteria = |fields: &Fields<'_>, of_stderr| {
        let texts = fields.all("judge", |field| field.filled().templates());
        texts.into_iter().map(move |text| Criterion { text, of_stderr })
    };
    Expect {
        exit: fields.read("exit", Field::setting),
        status: fields.read("status", Field::setting),
        exists: fields.read("exists", Field::setting),
        output: matchers(fields),
        stderr: stderr.as_ref().map(matchers).unwrap_or_default(),
        judge: criteria(fields, false)
            .chain(stderr.iter().flat_map(|it| criteria(it, true)))
            .collect(),
    }
}

fn matchers(fields: &Fields<'_>) -> Vec<Matcher> {
    let mut matchers = Vec::new();
    for field in fields.iter() {
        let read: fn(Field<'_>) -> Option<Matcher> = match field.key {
            "equals" => |item| item.any_template().map(Matcher::Equals),
            "contains" => |item| item.any_template().map(Matcher::Contains),
            "lacks" => |item| item.any_template().map(Matcher::Lacks),
            "matches" => |item| item.any_template().map(Matcher::Matches),
            "jq" => |item| item.jq().map(Matcher::Jq),
            _ => continue,
        };
        // A lone `null` is the text to look for, not an empty list.
        if field.key == "equals" || field.node.scalar().is_some() {
            matchers.extend(read(field));
        } else {
            matchers.extend(field.filled().items().filter_map(read));
        }
    }
    matchers
}

pub(super) fn captures(field: Field<'_>) -> Vec<Capture> {
    field.filled().entries().filter_map(capture).collect()
}

fn capture(entry: Field<'_>) -> Option<Capture> {
    let name = entry.name()?;
    let by = if entry.is_map() {
        let fields = entry.fields(&CAPTURE);
        let program = fields.read("jq", Field::jq).map(Extractor::Jq);
        program.or_else(|| fields.read("matches", Field::template).map(Extractor::Matches))
    } else {
        let hint = format!("write `{0}: {{jq: EXPR}}` or `{0}: {{matches: REGEX}}`", name.value);
        entry.note(entry.node.mismatch(entry.key, "a map").hint(hint));
        None
    };
    // A faulty capture still declares its name, or each use of it would be reported too.
    let blank = || Extractor::Jq(Spanned { value: Jq(".".to_owned()), at: name.at });
    Some(Capture { name: name.value, by: by.unwrap_or_else(blank) })
}
