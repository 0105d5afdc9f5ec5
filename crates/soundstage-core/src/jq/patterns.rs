//! The regular expressions that are written out in a jq program, which jaq compiles only when it reaches them.

use jaq_core::load::Lexer;
use jaq_core::load::lex::{StrPart, Tok, Token};
use serde_json::json;

use super::bounds::children;
use super::{Jq, JqError};
use crate::problem::Problem;
use crate::text::shorten;
use crate::variables::Variables;

/// Refuses a literal pattern, or literal flags, that jaq would refuse.
pub(super) fn check(program: &str) -> Result<(), Problem> {
    let tokens = Lexer::new(program).lex().unwrap_or_default();
    let mut calls = Calls::default();
    calls.gather(&tokens.iter().collect::<Vec<_>>());
    // A function of the program's own may take anything.
    calls.found.retain(|(name, ..)| !calls.defined.contains(name));
    // jq's regular expressions are not those of `matches`, so jaq itself is asked.
    let trial = Jq(r#". as [$pattern, $flags] | "" | test($pattern; $flags)"#.to_owned());
    for (_, pattern, flags) in calls.found {
        let input = json!([pattern, flags]).to_string();
        if let Err(JqError::Input(reason)) = trial.evaluate(&input, &Variables::default()) {
            let (pattern, reason) = (shorten(&pattern, 80), reason.trim_matches('"'));
            return Err(Problem::new(format!("bad jq: `{pattern}`: {reason}")).hint(
                "in a jq string, put two backslashes before a literal ( [ { . * + or ?; the flags are g, i, l, m, n, p, s and x",
            ));
        }
    }
    Ok(())
}

#[derive(Default)]
struct Calls<'a> {
    /// Each function's name, pattern and flags.
    found: Vec<(&'a str, String, String)>,
    defined: Vec<&'a str>,
}

impl<'a> Calls<'a> {
    fn gather(&mut self, tokens: &[&Token<&'a str>]) {
        for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
            if token.0 == "def" {
                self.defined.push(next.0);
            } else if let Tok::Block(inner) = &next.1
                && next.0.starts_with('(')
                && let Some((pattern, flags)) = arguments(token.0, inner)
            {
                self.found.push((token.0, pattern, flags));
            }
        }
        tokens.iter().for_each(|token| self.gather(&children(token)));
    }
}

/// The pattern and the flags of a call, if it takes a pattern and both are literal.
fn arguments(function: &str, inner: &[Token<&str>]) -> Option<(String, String)> {
    let (_closing, inner) = inner.split_last()?;
    let arguments: Vec<_> = inner.split(|token| token.0 == ";").collect();
    let flags = match function {
        "test" | "match" | "capture" | "scan" | "splits" => arguments.get(1),
        // With one argument, it splits at plain text.
        "split" => Some(arguments.get(1)?),
        "sub" | "gsub" => arguments.get(2),
        _ => return None,
    };
    Some((literal(arguments.first()?)?, flags.map_or(Some(String::new()), |it| literal(it))?))
}

fn literal(argument: &[Token<&str>]) -> Option<String> {
    let [Token(_, Tok::Str(parts))] = argument else { return None };
    let text = |part: &StrPart<&str, _>| match part {
        StrPart::Str(text) => Some((*text).to_owned()),
        StrPart::Char(character) => Some(character.to_string()),
        StrPart::Term(_) => None,
    };
    parts.iter().map(text).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_jaq_would_refuse_is_refused() {
        for program in [
            r#"test("(")"#,
            r#"any(.[]; .title | gsub("[a"; "b") == "")"#,
            r#""\(capture("(?<x"))""#,
            r#"split("*"; "g")"#,
            r#"test("a"; "q")"#,
            r#"test("\\")"#,
        ] {
            assert!(check(program).unwrap_err().title.contains("invalid regex"), "{program}");
        }
        for program in [
            r#"test("\\(")"#,
            r#"split("(")"#,
            r#"sub("a"; "(")"#,
            r#"test("(" + .a + ")"), test("(\(.a))")"#,
            r#"test("a # ("; "x"), test("a # ("; .flags)"#,
            r#"def scan(a): a; scan("(")"#,
            r#""test(\"(\")" # test("(")"#,
        ] {
            assert_eq!(check(program), Ok(()), "{program}");
        }
    }
}
