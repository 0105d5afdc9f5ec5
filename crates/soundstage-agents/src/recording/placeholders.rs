//! Turns a run's own values into `${NAME}`, and back.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::Value;
use soundstage_core::failure::Failure;
use soundstage_core::mask::Masker;
use soundstage_core::problem::Problem;
use soundstage_core::template::Template;
use soundstage_core::variables::{Variables, as_text};

use super::format::Text;
use crate::Turn;
use crate::agent::variable;

/// A shorter value, such as an issue's number, would be found where it is not meant.
pub(super) const SHORTEST: usize = 4;
/// A value this long is itself even inside a word.
const UNMISTAKABLE: usize = 12;

/// The variables that a recording of this turn can name.
pub(super) fn variables_of(turn: &Turn<'_>) -> Variables {
    let mut variables = turn.variables.clone();
    let home = Path::new(variable(turn.env, "HOME"));
    let folders = [
        ("WORKSPACE", Some(turn.cwd)),
        ("HOME", Some(home)),
        ("CASE_DIR", home.parent().filter(|folder| turn.cwd.starts_with(folder))),
    ];
    for (name, folder) in folders {
        if let (None, Some(folder)) = (variables.get(name), folder) {
            variables.set(name, folder.to_string_lossy());
        }
    }
    variables
}

pub(super) struct Placeholders<'a> {
    /// Names and values, the longest value first.
    known: Vec<(String, String)>,
    masker: &'a Masker,
}

impl<'a> Placeholders<'a> {
    pub(super) fn new(variables: &Variables, masker: &'a Masker) -> Self {
        let mut known: Vec<_> = variables
            .iter()
            .filter(|(_, value)| !value.is_boolean() && !value.is_null())
            .map(|(name, value)| (name.to_owned(), as_text(value).into_owned()))
            .filter(|(_, value)| value.trim().len() >= SHORTEST)
            .collect();
        known.sort_by_key(|(_, value)| Reverse(value.len()));
        Self { known, masker }
    }

    /// A template that gives this text, with any secret that is no variable's value starred out.
    pub(super) fn text(&self, text: &str) -> String {
        self.template(text, |_| true)
    }

    /// Like [`Self::text`], but [`shell_text`] must give the command just as it was.
    pub(super) fn command(&self, text: &str, variables: &Variables) -> String {
        let whole = self.text(text);
        let parsed = Template::parse(&whole);
        match parsed.and_then(|parsed| fill_in(&parsed, variables)) {
            Ok(again) if again == text => whole,
            _ => self.template(text, is_plain),
        }
    }

    /// `schema` is that of a tool's arguments, by which [`retype`] can mend the type of a lone variable.
    pub(super) fn arguments(
        &self,
        arguments: &Value,
        schema: &Value,
        variables: &Variables,
    ) -> Value {
        match arguments {
            Value::Object(entries) => entries
                .iter()
                .map(|(key, value)| {
                    let typed = schema["properties"][key]["type"].is_string();
                    (self.text(key), self.json(value, typed, variables))
                })
                .collect(),
            other => self.json(other, false, variables),
        }
    }

    fn json(&self, value: &Value, typed: bool, variables: &Variables) -> Value {
        let text = match value {
            Value::String(_) | Value::Number(_) => as_text(value),
            Value::Array(items) => {
                return items.iter().map(|it| self.json(it, false, variables)).collect();
            }
            Value::Object(_) => return self.arguments(value, &Value::Null, variables),
            Value::Null | Value::Bool(_) => return value.clone(),
        };
        // A lone variable brings its own type.
        match self.known.iter().find(|(_, known)| *known == text) {
            Some((name, _)) if typed || variables.get(name) == Some(value) => {
                format!("${{{name}}}").into()
            }
            _ if value.is_number() => value.clone(),
            _ => self.template(&text, |known| known != text).into(),
        }
    }

    fn template(&self, text: &str, allowed: impl Fn(&str) -> bool) -> String {
        let literal = |text: &str| self.masker.whole_secrets(text).replace("${", "$${");
        let (mut template, mut done) = (String::new(), 0);
        for (start, _) in text.char_indices() {
            // After a `$`, the template would read `$${`.
            if start < done || text[..start].ends_with('$') {
                continue;
            }
            let here = |value: &str| stands_at(text, start, value) && allowed(value);
            if let Some((name, value)) = self.known.iter().find(|(_, value)| here(value)) {
                template.extend([&literal(&text[done..start]), "${", name, "}"]);
                done = start + value.len();
            }
        }
        template + &literal(&text[done..])
    }
}

fn stands_at(text: &str, start: usize, value: &str) -> bool {
    let Some(after) = text[start..].strip_prefix(value) else { return false };
    let joins = |one: Option<char>, other: Option<char>| {
        one.zip(other).is_some_and(|(one, other)| one.is_alphanumeric() && other.is_alphanumeric())
    };
    let in_word = joins(text[..start].chars().next_back(), value.chars().next())
        || joins(value.chars().next_back(), after.chars().next());
    // One folder's name may begin with another's.
    !in_word || (value.len() >= UNMISTAKABLE && !value.contains('/'))
}

/// Gives arguments the types that a tool's schema asks for, where a variable had another.
pub(super) fn retype(value: &mut Value, schema: &Value) {
    match (schema["type"].as_str().map(str::to_lowercase).as_deref(), &*value) {
        (Some("string"), Value::String(_)) => {}
        (Some("string"), other) => *value = other.to_string().into(),
        (Some(_), Value::String(text)) => {
            *value = serde_json::from_str(text).unwrap_or(value.clone())
        }
        _ => {}
    }
}

/// A command with its variables filled in, so that no value can become code.
pub(super) fn shell_text(command: &Text, variables: &Variables) -> Result<String, Failure> {
    Ok(fill_in(&command.value, variables).map_err(|problem| problem.at(&command.at))?)
}

fn fill_in(command: &Template, variables: &Variables) -> Result<String, Problem> {
    command.render(variables)?;
    // No command holds a NUL, so it can mark where the names are.
    let marks: Variables = command.names().map(|name| (name, format!("\0{name}\0"))).collect();
    let (mut text, mut own) = (String::new(), String::new());
    for (index, piece) in command.render(&marks)?.split('\0').enumerate() {
        match variables.get(piece).filter(|_| index % 2 == 1).map(as_text) {
            Some(value) if is_plain(&value) => text.push_str(&value),
            Some(value) => text.push_str(&quoted(&value, &own).ok_or_else(|| {
                Problem::new(format!(
                    "`{piece}` holds characters that the shell could take for code here"
                ))
                .hint(format!("write \"${piece}\", which the shell reads from its environment"))
            })?),
            None => {
                text.push_str(piece);
                own.push_str(piece);
            }
        }
    }
    Ok(text)
}

fn is_plain(value: &str) -> bool {
    value.chars().all(|c| c.is_alphanumeric() || "_-./:@%+=,".contains(c))
}

/// A value as it must be written after the shell text `before`, if that is simple enough to tell.
fn quoted(value: &str, before: &str) -> Option<String> {
    if ["<<", "`", "$(", "${", "$'", "#"].iter().any(|mark| before.contains(mark)) {
        return None;
    }
    let (mut open, mut characters) = (None, before.chars());
    while let Some(character) = characters.next() {
        match (open, character) {
            (None | Some('"'), '\\') => drop(characters.next()?),
            (None, '\'' | '"') => open = Some(character),
            (Some(quote), _) if quote == character => open = None,
            _ => {}
        }
    }
    Some(match open {
        None => crate::script::quote(value),
        Some('\'') => value.replace('\'', r"'\''"),
        Some(_) => ['\\', '"', '$', '`'].iter().fold(value.to_owned(), |text, special| {
            text.replace(*special, &format!("\\{special}"))
        }),
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_become_variables_only_where_they_are_meant() {
        let variables = Variables::from_iter([
            ("DIR", json!("/tmp/case/work")),
            ("PORT", json!(4711)),
            ("N", json!(1)),
            ("TOKEN", json!("ghu_0123456789")),
        ]);
        let masker = Masker::new(["ghu_0123456789"]).unwrap();
        let placeholders = Placeholders::new(&variables, &masker);
        for (text, template) in [
            (
                "/tmp/case/work/a /tmp/case/works :4711 147110 #1",
                "${DIR}/a /tmp/case/works :${PORT} 147110 #1",
            ),
            ("${X} $${X} ${{ 4711 }} $4711", "$${X} $$${X} $${{ ${PORT} }} $4711"),
            ("xghu_0123456789x", "x${TOKEN}x"),
        ] {
            assert_eq!(placeholders.text(text), template);
            assert_eq!(Template::parse(template).unwrap().render(&variables).unwrap(), text);
        }
        assert_eq!(placeholders.text("$ghu_0123456789 Z2h1XzAxMjM0NTY3ODk="), "$*** ***k=");
        let arguments = json!({"a": "4711", "b": "4711", "c": [4711]});
        let schema = json!({"properties": {"a": {"type": "string"}}});
        assert_eq!(
            placeholders.arguments(&arguments, &schema, &variables),
            json!({"a": "${PORT}", "b": "4711", "c": ["${PORT}"]})
        );
    }

    #[test]
    fn a_value_stays_text_in_a_command() {
        let value = "it's \"$(echo no)\" `echo no` \\ ; *";
        let variables = Variables::from_iter([("V", value)]);
        let fill = |text| fill_in(&Template::parse(text).unwrap(), &variables);
        let command = fill(r#"printf '%s\n' ${V} '${V}' "${V}" \'${V}"#).unwrap();
        let output = std::process::Command::new("sh").args(["-c", &command]).output().unwrap();
        let expected = format!("{value}\n{value}\n{value}\n'{value}\n");
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
        assert!(fill("cat <<END\n${V}\nEND").unwrap_err().title.contains("take for code"));
    }
}
