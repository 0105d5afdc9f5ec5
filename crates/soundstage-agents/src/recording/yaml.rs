//! Writes JSON values as YAML that people can read and that reads back exactly.

use serde_json::Value;
use soundstage_core::yaml::Scalar;

/// A document whose root is a map.
pub(super) fn document(root: &Value) -> String {
    let mut text = String::new();
    nested(&mut text, root, 0, "");
    text
}

/// Writes a list or a map, a line for each part. The first line starts with `lead` in place of its indentation.
fn nested(out: &mut String, value: &Value, depth: usize, lead: &str) {
    let indentation = " ".repeat(depth);
    let start = |index: usize| if index == 0 { lead } else { &indentation };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        if is_nested(item) {
            nested(out, item, depth + 2, &format!("{}- ", start(index)));
        } else {
            out.extend([start(index), "- ", &scalar(item, depth + 2), "\n"]);
        }
    }
    for (index, (key, item)) in value.as_object().into_iter().flatten().enumerate() {
        out.extend([start(index), &one_line(key), ":"]);
        if is_nested(item) {
            out.push('\n');
            nested(out, item, depth + 2, &" ".repeat(depth + 2));
        } else {
            out.extend([" ", &scalar(item, depth + 2), "\n"]);
        }
    }
}

fn is_nested(value: &Value) -> bool {
    value.as_array().is_some_and(|items| !items.is_empty())
        || value.as_object().is_some_and(|entries| !entries.is_empty())
}

fn scalar(value: &Value, depth: usize) -> String {
    match value {
        Value::String(text) => block(text, depth).unwrap_or_else(|| one_line(text)),
        other => other.to_string(),
    }
}

/// Several lines as they are, unless an editor that trims white space would change them.
fn block(text: &str, depth: usize) -> Option<String> {
    let body = text.strip_suffix('\n').unwrap_or(text);
    let fits = text.contains('\n')
        && !body.is_empty()
        && !body.starts_with(['\n', '\t'])
        && !body.ends_with('\n')
        && body.chars().all(|c| is_printable(c) || c == '\n' || c == '\t')
        && body.lines().all(|line| !line.ends_with([' ', '\t']));
    let indented = body.lines().map(|line| match line {
        "" => "\n".to_owned(),
        _ => format!("\n{}{line}", " ".repeat(depth)),
    });
    let indentation = if body.starts_with(' ') { "2" } else { "" };
    let chomp = if body.len() == text.len() { "-" } else { "" };
    fits.then(|| format!("|{indentation}{chomp}{}", indented.collect::<String>()))
}

fn one_line(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || "$/_(".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && text.chars().all(is_printable)
        && Scalar { text: text.to_owned(), plain: true }.value().is_string();
    if is_plain {
        return text.to_owned();
    }
    if text.contains(['"', '\\']) && text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |c: char| if is_printable(c) { c.into() } else { format!("\\u{:04x}", c as u32) };
    Value::from(text).to_string().chars().map(escape).collect()
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use serde_json::json;
    use soundstage_core::yaml::parse;

    use super::super::read::value;
    use super::*;

    #[test]
    fn any_text_reads_back_as_it_was() {
        let pieces = [
            "a", " ", "\n", "\n", "\t", "\r", ":", "#", "-", "'", "\"", "\\", "é", "\u{85}", "\0",
            "\u{FEFF}", "null", "1", "<<", "---", "${", "[", "|", "😀", "\u{a0}",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text: String =
                (0..random.usize(..6)).filter_map(|_| random.choice(pieces)).collect();
            let root = json!({"k": [text, {&text: text, "n": [[text], 1.5, null, {}]}], "z": text});
            let (written, mut problems) = (document(&root), Vec::new());
            let node = parse(Path::new("r.yaml"), &written, &mut problems);
            assert_eq!(node.as_ref().map(value), Some(root), "{written}{problems:?}");
        }
    }
}
