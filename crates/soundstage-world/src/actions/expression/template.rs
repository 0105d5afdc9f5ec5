//! Text with expressions in it.

use serde_json::{Map, Value};

use super::evaluate::Contexts;
use super::syntax::parse;
use super::values::{is_truthy, text_of};

enum Part<'a> {
    Text(&'a str),
    Expression(&'a str),
}

fn parts(mut text: &str) -> Result<Vec<Part<'_>>, String> {
    let mut parts = Vec::new();
    while let Some((before, after)) = text.split_once("${{") {
        let mut is_quoted = false;
        let end = after.char_indices().find(|(place, character)| {
            is_quoted ^= *character == '\'';
            !is_quoted && after[*place..].starts_with("}}")
        });
        let (end, _) = end.ok_or("The expression is not closed. An unescaped ${{ sequence was found, but the closing }} sequence was not found.")?;
        parts.extend((!before.is_empty()).then_some(Part::Text(before)));
        parts.push(Part::Expression(&after[..end]));
        text = &after[end + 2..];
    }
    parts.extend((!text.is_empty()).then_some(Part::Text(text)));
    Ok(parts)
}

pub(in crate::actions) fn check_text(text: &str) -> Result<(), String> {
    parts(text)?.iter().try_for_each(|part| match part {
        Part::Expression(source) => parse(source).map(drop),
        Part::Text(_) => Ok(()),
    })
}

/// An `if` needs no braces. This gives it some.
pub(in crate::actions) fn condition_source(condition: &Value) -> String {
    match text_of(condition) {
        text if text.trim().is_empty() => "${{ success() }}".to_owned(),
        text if text.contains("${{") => text,
        text => format!("${{{{ {} }}}}", text.trim()),
    }
}

pub(in crate::actions) fn check_condition(condition: &Value) -> Result<(), String> {
    check_text(&condition_source(condition))
}

impl Contexts {
    /// Evaluates every expression in a part of a workflow. A text that is one expression takes its type.
    pub(in crate::actions) fn fill(&self, value: &Value) -> Result<Value, String> {
        let evaluate = |part: &Part| match part {
            Part::Text(text) => Ok(Value::from(*text)),
            Part::Expression(source) => self.evaluate(&parse(source)?.expression),
        };
        match value {
            Value::String(text) => match &parts(text)?[..] {
                [only] => evaluate(only),
                parts => {
                    let texts = parts.iter().map(|part| evaluate(part).map(|it| text_of(&it)));
                    texts.collect::<Result<String, _>>().map(Into::into)
                }
            },
            Value::Array(items) => items.iter().map(|item| self.fill(item)).collect(),
            Value::Object(members) => {
                members.iter().map(|(key, value)| Ok((key.clone(), self.fill(value)?))).collect()
            }
            _ => Ok(value.clone()),
        }
    }

    /// Whether an `if` holds. One that does not ask how earlier work went needs it to have succeeded.
    pub(in crate::actions) fn holds(&self, condition: &Value) -> Result<bool, String> {
        let source = condition_source(condition);
        let asks_status = parts(&source)?.iter().any(|part| match part {
            Part::Expression(source) => parse(source).is_ok_and(|parsed| parsed.asks_status),
            Part::Text(_) => false,
        });
        Ok((asks_status || self.standing.success) && is_truthy(&self.fill(&source.into())?))
    }
}

/// Writes the values of some contexts into a text's expressions, for a runner that does not know them.
///
/// A key of `known` is a context, or one member of it such as `github.run_attempt`.
pub(in crate::actions) fn inline(text: &str, known: &Map<String, Value>) -> String {
    let Ok(parts) = parts(text) else { return text.to_owned() };
    let rewrite = |part| match part {
        Part::Text(text) => text.to_owned(),
        Part::Expression(source) => format!("${{{{{}}}}}", inline_expression(source, known)),
    };
    parts.into_iter().map(rewrite).collect()
}

fn inline_expression(source: &str, known: &Map<String, Value>) -> String {
    let mut rewritten = source.to_owned();
    let is_name = |next: char| next.is_ascii_alphanumeric() || matches!(next, '_' | '-');
    for place in parse(source).map(|parsed| parsed.contexts).unwrap_or_default().into_iter().rev() {
        let member = source[place.end..].strip_prefix('.').unwrap_or_default();
        let length = member.find(|next| !is_name(next)).unwrap_or(member.len());
        let found = [place.start..place.end + 1 + length, place].into_iter().find_map(|place| {
            Some((known.get(&source.get(place.clone())?.to_ascii_lowercase())?, place))
        });
        if let Some((value, place)) = found {
            rewritten.replace_range(place, &format!("fromJSON('{}')", inert_json(value)));
        }
    }
    rewritten
}

/// JSON with no quote, `${{` or `}}` in it, so that users' text stays text inside an expression.
fn inert_json(value: &Value) -> String {
    let string = |text: &str| {
        let json = Value::from(text).to_string();
        json.replace('\'', r"\u0027").replace('$', r"\u0024").replace('}', r"\u007d")
    };
    match value {
        Value::String(text) => string(text),
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().map(inert_json)).join(","))
        }
        Value::Object(members) => {
            let members =
                members.iter().map(|(key, it)| format!("{}:{}", string(key), inert_json(it)));
            format!("{{{} }}", Vec::from_iter(members).join(","))
        }
        _ => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn contexts() -> Contexts {
        let event = json!({"Labels": [{"name": "bug"}, {"name": "ui"}], "text": "it's ${{ a }}"});
        Contexts::default().with("github", json!({"event": event, "run-id": 7}))
    }

    #[test]
    fn expressions_have_githubs_values() {
        for (source, value) in [
            ("github.event.labels.*.name", json!(["bug", "ui"])),
            ("contains(github.event.labels.*.name, 'BUG')", json!(true)),
            ("github.event['labels'][1].name", json!("ui")),
            ("github.none.at.all || 'it''s'", json!("it's")),
            ("github.run-id == '7' && !0 && 'a' < 'B' && 0x10", json!(16)),
            ("null == '' && 'x' != 0 && 1 > 2", json!(false)),
            ("format('{{{0}}} {1}', 1.5, true)", json!("{1.5} true")),
            ("join(fromJSON('[1,{\"a\":{}}]'), '-')", json!("1-Object")),
            ("case(false, 1, startsWith('Hello', 'he'), 2, 3)", json!(2)),
        ] {
            assert_eq!(
                contexts().fill(&format!("${{{{ {source} }}}}").into()),
                Ok(value),
                "{source}"
            );
        }
    }

    #[test]
    fn mistakes_are_named() {
        let deep = format!("${{{{ {}1 }}}}", "!".repeat(60));
        for (text, words) in [
            ("${{ secret.A }}", "named-value: 'secret'"),
            ("${{ a", "not closed"),
            ("${{ github.ref == \"main\" }}", "Unexpected symbol"),
            ("${{ contains('a') }}", "parameters"),
            (&deep, "depth"),
        ] {
            assert!(check_text(text).unwrap_err().contains(words), "{text}");
        }
    }

    #[test]
    fn inlined_values_read_the_same_and_stay_text() {
        let text = "${{ github.event.text }} 'github' ${{ 'github' }} ${{ GitHub.run-id }}";
        let inlined = inline(text, &contexts().values);
        assert_eq!(inlined.matches("}}").count(), 3);
        assert_eq!(Contexts::default().fill(&inlined.into()), contexts().fill(&text.into()));
        let one = Map::from_iter([("github.sha".to_owned(), json!("a"))]);
        assert_eq!(
            inline("${{github.sha}}${{github.shard}}", &one),
            "${{fromJSON('\"a\"')}}${{github.shard}}"
        );
    }
}
