//! Turns the parser's errors into advice.

use crate::position::Position;
use crate::problem::Problem;

/// Explains an error found at `at`, inside the `open` lists and maps, after a value on `last_line`.
pub(super) fn explain(
    error: &str,
    mut at: Position,
    lines: &[&str],
    open: &[Position],
    last_line: usize,
) -> Problem {
    let line_of = |at: &Position| lines.get(at.line - 1).copied().unwrap_or_default();
    at.line = at.line.min(lines.len().max(1));
    let bracket = open
        .iter()
        .find(|start| matches!(line_of(start).chars().nth(start.column - 1), Some('[' | '{')));
    let first = bracket.map_or(last_line, |start| start.line).clamp(1, at.line);
    let suspects = lines.get(first - 1..at.line).unwrap_or_default();
    if let Some((offset, column, variable)) = bare_variable(suspects) {
        return Problem::new(format!("`{variable}` needs quotes inside {{ }} or [ ]"))
            .at(&Position { line: first + offset, column, ..at })
            .hint(format!(
                "YAML reads its braces as a map: quote the whole value, as in \"{variable}\""
            ));
    }
    let line = line_of(&at);
    let indentation = &line[..line.len() - line.trim_start().len()];
    let hint = if indentation.contains('\t')
        || error.split([' ', ',']).any(|word| matches!(word, "tab" | "tabs"))
    {
        "YAML is indented with spaces, never tabs"
    } else if error.contains("mapping values")
        && line.matches(": ").count() + usize::from(line.ends_with(':')) > 1
    {
        "YAML reads `: ` as the end of a key: put the whole text in quotes, or on the lines below a `|`"
    } else if error.contains("unknown anchor") {
        "`*name` needs an earlier `&name`; put quotes around text that starts with `*`"
    } else if error.contains("escape") || error.contains("hexadecimal") {
        "a backslash is special between double quotes: use single quotes"
    } else if error.contains("quoted scalar") && !error.contains("trailing") {
        "close the quotes, and indent any further lines of the text"
    } else if error.contains("recursion limit") {
        "lists and maps are nested far too deep; flatten them"
    } else if error.contains("flow") {
        "close each { and [, and put quotes around text in them that holds , { } [ or ]"
    } else if line.contains(": \"")
        || line.contains(": '")
        || line.contains(": [")
        || error.contains("character")
    {
        "text that starts with a quote, a bracket, @, % or ` needs quotes around all of it, or a `|` block"
    } else {
        "check the indentation here and just above, and that each key ends in `: `"
    };
    Problem::new(format!("bad YAML: {error}")).at(&at).hint(hint)
}

/// The first `${NAME}` that is in brackets but not in quotes: its line's index, its column and its text.
fn bare_variable<'a>(lines: &[&'a str]) -> Option<(usize, usize, &'a str)> {
    let mut depth = 0_usize;
    for (index, line) in lines.iter().enumerate() {
        let mut quote = None;
        for (column, (offset, character)) in line.char_indices().enumerate() {
            let (before, rest) = line.split_at(offset);
            match (quote, character) {
                (Some('"'), '"') if before.ends_with('\\') => {}
                (Some(opening), _) if opening == character => quote = None,
                (Some(_), _) => {}
                (None, '\'') if before.ends_with('\'') => quote = Some(character),
                (None, '"' | '\'') if starts_value(before) => quote = Some(character),
                (None, '#') if before.is_empty() || before.ends_with(' ') => break,
                (None, '$') if depth > 0 && rest.starts_with("${") => {
                    return Some((index, column + 1, rest.split_inclusive('}').next()?));
                }
                (None, '[' | '{') if depth > 0 || starts_value(before) => depth += 1,
                (None, ']' | '}') => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
    None
}

fn starts_value(before: &str) -> bool {
    let before = before.trim_end();
    let after_anchor = before.rsplit(' ').next().is_some_and(|word| word.starts_with('&'));
    before.is_empty() || after_anchor || before.ends_with([':', '-', ',', '[', '{'])
}
