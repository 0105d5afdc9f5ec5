//! Checks operation ids. A misspelt one matches no call, so `length == 0` would pass whatever happened.

use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};
use soundstage_core::jq::Jq;
use soundstage_core::position::Spanned;
use soundstage_core::problem::{Problem, nearest};

use super::checker::{Checker, find};

/// The audit trail's names for git's own calls.
const GIT: [&str; 2] = ["git/push", "git/fetch"];

impl Checker<'_> {
    /// The problem of an id that GitHub does not have. It has no position yet.
    pub(super) fn unknown_operation(&self, id: &str) -> Option<Problem> {
        let known = || self.options.operations.iter().copied().chain(GIT);
        if known().any(|operation| operation == id) {
            return None;
        }
        let hint = match nearest(id, known()) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "use the `operationId` of GitHub's OpenAPI description, such as issues/create-comment".to_owned(),
        };
        Some(Problem::new(format!("GitHub has no operation `{id}`")).hint(hint))
    }

    /// Checks the ids that a program over the audit trail compares with `.operation`.
    pub(super) fn operations(&mut self, program: &Spanned<Jq>) {
        if !self.is_new(("operations", &program.at)) {
            return;
        }
        for id in compared(&Lexer::new(program.value.0.as_str()).lex().unwrap_or_default()) {
            if let Some(problem) = self.unknown_operation(id) {
                self.note(problem.at(&find(self.source.text, &program.at, id)));
            }
        }
    }
}

type Tokens<'a> = [Token<&'a str>];

/// The strings that are compared with `.operation` by `==`, `!=` or `IN`.
fn compared<'a>(tokens: &Tokens<'a>) -> Vec<&'a str> {
    let text =
        |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", Token::as_str);
    let mut ids = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) =
            (|count| text(index.checked_sub(count)), |count| text(Some(index + count)));
        if let Tok::Block(inner) = &token.1 {
            ids.extend(compared(inner));
            if before(1) == "IN" && before(2) == "|" && ends_in_operation(&tokens[..index - 2]) {
                ids.extend(listed(inner));
            } else if before(1) == "IN"
                && let Some(cut) = inner.iter().position(|token| token.0 == ";")
                && ends_in_operation(&inner[..cut])
            {
                ids.extend(listed(&inner[cut + 1..]));
            }
        } else if let Some(id) = literal(token) {
            let is_right = matches!(before(1), "==" | "!=")
                && after(1) != "+"
                && ends_in_operation(&tokens[..index - 1]);
            let is_left = matches!(after(1), "==" | "!=") && before(1) != "+" && {
                let rest = &tokens[index + 2..];
                ends_in_operation(&rest[..rest.iter().take_while(|token| is_path(token)).count()])
            };
            if is_right || is_left {
                ids.push(id);
            }
        }
    }
    ids
}

fn is_path(token: &Token<&str>) -> bool {
    token.0.starts_with(['.', '[', '$'])
}

/// Whether the tokens end in an entry's own `.operation`, not in a field of that name in its `.body`.
fn ends_in_operation(tokens: &Tokens<'_>) -> bool {
    let mut path = tokens.iter().rev().take_while(|token| is_path(token));
    path.next().is_some_and(|last| last.0 == ".operation") && path.all(|token| token.0 != ".body")
}

/// The items of `"a", "b")` that are whole strings.
fn listed<'a>(tokens: &Tokens<'a>) -> Vec<&'a str> {
    let items = tokens.split(|token| matches!(token.0, "," | ")"));
    items.filter_map(|item| if let [token] = item { literal(token) } else { None }).collect()
}

fn literal<'a>(token: &Token<&'a str>) -> Option<&'a str> {
    match &token.1 {
        Tok::Str(parts) if let [StrPart::Str(text)] = parts.as_slice() => Some(text),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_ids_that_are_compared() {
        for (program, ids) in [
            (r#"any(.operation == "a" and .actor == "x")"#, &["a"][..]),
            (r#"map(select("a" != .operation)) | .[0].operation=="b""#, &["a", "b"]),
            (r#""a" == $call.operation"#, &["a"]),
            (r#"all(.operation | IN("a", "b", $C, "c" + $D))"#, &["a", "b"]),
            (r#"IN(.[].operation; "a", "b")"#, &["a", "b"]),
            (r#".operation == "a/" + $B or .operation == "a/\($B)""#, &[]),
            (r#".body.operation == "a" or (.actor | IN("b")) # .operation == "c""#, &[]),
        ] {
            assert_eq!(compared(&Lexer::new(program).lex().unwrap()), ids, "{program}");
        }
    }
}
