//! Checks the names of operations, actors, events and servers. A misspelt one matches nothing in the record, so `length == 0`
//! would pass whatever happened.

use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};
use soundstage_core::jq::Jq;
use soundstage_core::position::Spanned;
use soundstage_core::problem::{Problem, nearest};
use soundstage_world::webhook_names;

use super::checker::{Checker, find};
use super::stage::Stage;
use super::world::Names;
use crate::step::Action;

/// The audit trail's names for git's own calls.
const GIT: [&str; 2] = ["git/push", "git/fetch"];

/// The fields of an MCP call that hold a name.
pub(super) const CALL_FIELDS: &[&str] = &[".server", ".tool"];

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

    /// Checks the names that a program over the audit trail, the deliveries or the MCP calls compares their fields with.
    pub(super) fn record_names(&mut self, action: &Action, program: &Spanned<Jq>, stage: &Stage) {
        let fields: &[&str] = match action {
            Action::Audit { .. } => &[".operation", ".actor"],
            Action::Deliveries { .. } => &[".event"],
            Action::Calls { .. } => CALL_FIELDS,
            _ => return,
        };
        self.compared_names(fields, program, stage);
    }

    pub(super) fn compared_names(&mut self, fields: &[&str], program: &Spanned<Jq>, stage: &Stage) {
        // A program past its limits would overflow the lexer's stack.
        if !self.is_new(("record", &program.at)) || !program.value.is_within_limits() {
            return;
        }
        let tokens = Lexer::new(program.value.0.as_str()).lex().unwrap_or_default();
        for field in fields {
            for name in compared(&tokens, field) {
                let problem = match *field {
                    ".operation" => self.unknown_operation(name),
                    ".actor" => app_for_bot(name, &stage.names),
                    ".server" => stage.unknown_server(name),
                    ".tool" => server_in_tool(name, stage),
                    _ => unknown_event(name),
                };
                let at = find(self.source.text, &program.at, name);
                self.problems.extend(problem.map(|problem| problem.at(&at)));
            }
        }
    }
}

/// The problem of a webhook that GitHub does not have. It has no position yet.
pub(super) fn unknown_event(name: &str) -> Option<Problem> {
    if webhook_names().any(|known| known == name) {
        return None;
    }
    let hint = match nearest(name.split('.').next().unwrap_or(name), webhook_names()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            "use the name that GitHub sends in X-GitHub-Event, such as issue_comment".to_owned()
        }
    };
    Some(Problem::new(format!("GitHub has no event `{}`", name.escape_debug())).hint(hint))
}

fn server_in_tool(name: &str, stage: &Stage) -> Option<Problem> {
    let (server, tool) = name.split_once('.')?;
    stage.unknown_server(server).is_none().then(|| {
        Problem::new("`.tool` holds a tool's name without its server's")
            .hint(format!("write `.server == {server:?} and .tool == {tool:?}`"))
    })
}

fn app_for_bot(name: &str, names: &Names) -> Option<Problem> {
    names.apps.iter().flatten().any(|app| app.value == name).then(|| {
        Problem::new(format!("no call has the actor `{name}`"))
            .hint(format!("the App acts as `{name}[bot]`"))
    })
}

type Tokens<'a> = [Token<&'a str>];

/// The strings that are compared with `field` by `==`, `!=` or `IN`.
fn compared<'a>(tokens: &Tokens<'a>, field: &str) -> Vec<&'a str> {
    let text =
        |index: Option<usize>| index.and_then(|index| tokens.get(index)).map_or("", Token::as_str);
    let mut ids = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let (before, after) =
            (|count| text(index.checked_sub(count)), |count| text(Some(index + count)));
        if let Tok::Block(inner) = &token.1 {
            ids.extend(compared(inner, field));
            if before(1) == "IN" && before(2) == "|" && ends_in(&tokens[..index - 2], field) {
                ids.extend(listed(inner));
            } else if before(1) == "IN"
                && let Some(cut) = inner.iter().position(|token| token.0 == ";")
                && ends_in(&inner[..cut], field)
            {
                ids.extend(listed(&inner[cut + 1..]));
            }
        } else if let Some(id) = literal(token) {
            let is_right = matches!(before(1), "==" | "!=")
                && after(1) != "+"
                && ends_in(&tokens[..index - 1], field);
            let is_left = matches!(after(1), "==" | "!=") && before(1) != "+" && {
                let rest = &tokens[index + 2..];
                ends_in(&rest[..rest.iter().take_while(|token| is_path(token)).count()], field)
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

/// Whether the tokens end in an entry's own `field`, not in one of that name in the data that it carries.
fn ends_in(tokens: &Tokens<'_>, field: &str) -> bool {
    let mut path = tokens.iter().rev().take_while(|token| is_path(token));
    path.next().is_some_and(|last| last.0 == field)
        && path.all(|token| !matches!(token.0, ".body" | ".payload" | ".arguments" | ".result"))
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
            assert_eq!(
                compared(&Lexer::new(program).lex().unwrap(), ".operation"),
                ids,
                "{program}"
            );
        }
    }
}
