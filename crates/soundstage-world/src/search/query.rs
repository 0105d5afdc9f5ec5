//! The syntax of a query. It knows no qualifier by name.

use std::iter::Peekable;
use std::vec::IntoIter;

const MAX_DEPTH: usize = 5;
const MAX_OPERATORS: usize = 5;

/// Which of GitHub's two dialects a query is in.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Syntax {
    /// A repeated `repo:` or `author:` means either, and a stray parenthesis is punctuation.
    #[default]
    Classic,
    /// Terms side by side must all hold, and parentheses must balance.
    Advanced,
}

/// A query, or a part of one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Expr {
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Not(Box<Expr>),
    Term(Term),
}

/// A word, a phrase or what looks like a qualifier.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Term {
    /// What precedes the colon, in lower case.
    pub(crate) name: Option<String>,
    /// The items of a comma list. There is at least one, and text has only one.
    pub(crate) values: Vec<String>,
}

impl Term {
    pub(crate) fn is(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name)
    }

    /// The term read as text.
    pub(crate) fn text(&self) -> String {
        self.name.iter().map(|name| format!("{name}:")).collect::<String>() + &self.values.join(",")
    }
}

impl Expr {
    /// The terms that are not negated, at any depth.
    pub(super) fn wanted(&self) -> Vec<&Term> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::wanted).collect(),
            Self::Not(_) => Vec::new(),
            Self::Term(term) => vec![term],
        }
    }

    /// The terms that stand under no `OR` and no negation.
    pub(super) fn required(&self) -> Vec<&Term> {
        match self {
            Self::All(parts) => parts.iter().flat_map(Self::required).collect(),
            Self::Any(_) | Self::Not(_) => Vec::new(),
            Self::Term(term) => vec![term],
        }
    }
}

/// Why a query cannot be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("The search query contains invalid syntax.")]
    Syntax,
    #[error("The search query nests parentheses more than five levels deep.")]
    TooDeep,
    #[error("More than five AND / OR / NOT operators were used.")]
    TooManyOperators,
}

#[derive(Debug, PartialEq, Eq)]
enum Token {
    Open,
    Close,
    And,
    Or,
    Not,
    Minus,
    Term(Term),
}

type Tokens = Peekable<IntoIter<Token>>;

/// Reads a query. `AND` binds more tightly than `OR`.
pub(crate) fn parse(query: &str, syntax: Syntax) -> Result<Expr, Malformed> {
    let mut tokens = tokens(query);
    if syntax == Syntax::Classic {
        let is_operator = |token: &&Token| matches!(token, Token::And | Token::Or | Token::Not);
        if tokens.iter().filter(is_operator).count() > MAX_OPERATORS {
            return Err(Malformed::TooManyOperators);
        }
        if !balanced(&tokens) {
            tokens.retain(|token| !matches!(token, Token::Open | Token::Close));
        }
    }
    let mut tokens = tokens.into_iter().peekable();
    let expr = any(&mut tokens, 0)?;
    if tokens.next().is_some() { Err(Malformed::Syntax) } else { Ok(expr) }
}

fn balanced(tokens: &[Token]) -> bool {
    let depth = tokens.iter().try_fold(0_usize, |depth, token| match token {
        Token::Open => Some(depth + 1),
        Token::Close => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

fn any(tokens: &mut Tokens, depth: usize) -> Result<Expr, Malformed> {
    let mut parts = vec![all(tokens, depth)?];
    while tokens.next_if_eq(&Token::Or).is_some() {
        parts.push(all(tokens, depth)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Expr::Any(parts) })
}

fn all(tokens: &mut Tokens, depth: usize) -> Result<Expr, Malformed> {
    let mut parts = vec![operand(tokens, depth)?];
    while !matches!(tokens.peek(), None | Some(Token::Or | Token::Close)) {
        tokens.next_if_eq(&Token::And);
        parts.push(operand(tokens, depth)?);
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { Expr::All(parts) })
}

fn operand(tokens: &mut Tokens, depth: usize) -> Result<Expr, Malformed> {
    let mut negated = false;
    while tokens.next_if(|token| matches!(token, Token::Not | Token::Minus)).is_some() {
        negated = !negated;
    }
    let expr = match tokens.next() {
        Some(Token::Term(term)) => Expr::Term(term),
        Some(Token::Open) if depth == MAX_DEPTH => return Err(Malformed::TooDeep),
        Some(Token::Open) => {
            let inner = any(tokens, depth + 1)?;
            tokens.next_if_eq(&Token::Close).ok_or(Malformed::Syntax)?;
            inner
        }
        _ => return Err(Malformed::Syntax),
    };
    Ok(if negated { Expr::Not(Box::new(expr)) } else { expr })
}

fn tokens(query: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = query.trim_start();
    while !rest.is_empty() {
        let negates =
            |after: &str| after.starts_with(|c: char| c.is_alphabetic() || "\"(".contains(c));
        let (token, after) = if let Some(after) = rest.strip_prefix('(') {
            (Token::Open, after)
        } else if let Some(after) = rest.strip_prefix(')') {
            (Token::Close, after)
        } else if let Some(after) = rest.strip_prefix('-').filter(|after| negates(after)) {
            (Token::Minus, after)
        } else {
            let (term, after) = term(rest);
            match &rest[..rest.len() - after.len()] {
                "AND" => (Token::And, after),
                "OR" => (Token::Or, after),
                "NOT" => (Token::Not, after),
                _ => (Token::Term(term), after),
            }
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// Reads up to a space or a closing parenthesis. One that the term itself opened, as in `main()`, is part of it.
fn term(text: &str) -> (Term, &str) {
    let is_name = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphabetic() || matches!(c, '-' | '_'))
    };
    let name_end = text.find(|c: char| c == ':' || c.is_whitespace() || c == ')');
    let (name, text) = match name_end.map(|end| text.split_at(end)) {
        Some((name, after)) if is_name(name) && after.starts_with(':') => {
            (Some(name.to_ascii_lowercase()), &after[1..])
        }
        _ => (None, text),
    };
    let (mut values, mut value) = (Vec::new(), String::new());
    let (mut quoted, mut depth, mut rest) = (false, 0_usize, "");
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            '\\' if quoted => {
                let escaped = characters.next_if(|(_, next)| matches!(next, '"' | '\\'));
                value.push(escaped.map_or('\\', |(_, next)| next));
            }
            _ if quoted => value.push(character),
            ',' if name.is_some() => values.push(std::mem::take(&mut value)),
            _ if character.is_whitespace() || (character == ')' && depth == 0) => {
                rest = &text[at..];
                break;
            }
            _ => {
                depth = depth + usize::from(character == '(') - usize::from(character == ')');
                value.push(character);
            }
        }
    }
    values.push(value);
    (Term { name, values }, rest)
}
