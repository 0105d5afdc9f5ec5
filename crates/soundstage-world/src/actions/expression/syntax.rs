//! Reads an expression.

use std::ops::Range;

use serde_json::Value;

const DEEPEST: usize = 50;
const LONGEST: usize = 21_000;

const CONTEXTS: &[&str] = &[
    "env", "github", "inputs", "job", "jobs", "matrix", "needs", "runner", "secrets", "steps",
    "strategy", "vars",
];

/// Each function's name, and the least and most arguments that it takes.
const FUNCTIONS: &[(&str, usize, usize)] = &[
    ("always", 0, 0),
    ("cancelled", 0, 0),
    ("case", 3, 255),
    ("contains", 2, 2),
    ("endswith", 2, 2),
    ("failure", 0, 0),
    ("format", 1, 255),
    ("fromjson", 1, 1),
    ("hashfiles", 1, 255),
    ("join", 1, 2),
    ("startswith", 2, 2),
    ("success", 0, 0),
    ("tojson", 1, 1),
];

/// From the loosest to the tightest.
const OPERATORS: &[&[&str]] = &[&["||"], &["&&"], &["==", "!="], &["<=", ">=", "<", ">"]];

#[derive(Debug)]
pub(super) enum Expression {
    Literal(Value),
    /// In lower case, as are functions.
    Context(String),
    Call(String, Vec<Expression>),
    /// A value, and the keys that follow it. None is `*`.
    Path(Box<Expression>, Vec<Option<Expression>>),
    Not(Box<Expression>),
    /// Operators of one rank, applied from the left.
    Chain(Box<Expression>, Vec<(&'static str, Expression)>),
}

/// An expression, and what it mentions.
pub(super) struct Parsed {
    pub(super) expression: Expression,
    /// Where each context is named.
    pub(super) contexts: Vec<Range<usize>>,
    /// Whether it asks how earlier work went.
    pub(super) asks_status: bool,
}

pub(super) fn parse(text: &str) -> Result<Parsed, String> {
    if text.len() > LONGEST {
        return Err(format!("Exceeded max expression length {LONGEST}"));
    }
    let mut parser = Parser { text, at: 0, depth: 0, contexts: Vec::new(), asks_status: false };
    let expression = parser.chain(0)?;
    if !parser.rest().is_empty() {
        return Err(parser.unexpected());
    }
    Ok(Parsed { expression, contexts: parser.contexts, asks_status: parser.asks_status })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    contexts: Vec<Range<usize>>,
    asks_status: bool,
}

impl<'a> Parser<'a> {
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let is_next = self.rest().starts_with(symbol);
        self.at += if is_next { symbol.len() } else { 0 };
        is_next
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    fn unexpected(&mut self) -> String {
        let text = self.text.trim();
        match self.rest().split_whitespace().next() {
            Some(symbol) => format!("Unexpected symbol: '{symbol}' within expression: {text}"),
            None => format!("Unexpected end of expression: {text}"),
        }
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let word = &rest[..rest.find(|next| !belongs(next)).unwrap_or(rest.len())];
        self.at += word.len();
        word
    }

    fn word(&mut self) -> Result<&'a str, String> {
        match self.take(|next| next.is_ascii_alphanumeric() || matches!(next, '_' | '-')) {
            "" => Err(self.unexpected()),
            word => Ok(word),
        }
    }

    fn chain(&mut self, rank: usize) -> Result<Expression, String> {
        let Some(operators) = OPERATORS.get(rank) else { return self.unary() };
        let (first, mut rest) = (self.chain(rank + 1)?, Vec::new());
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            rest.push((*operator, self.chain(rank + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expression::Chain(first.into(), rest) })
    }

    fn unary(&mut self) -> Result<Expression, String> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(format!("Exceeded max expression depth {DEEPEST}"));
        }
        let unary =
            if self.eat("!") { Expression::Not(self.unary()?.into()) } else { self.path()? };
        self.depth -= 1;
        Ok(unary)
    }

    fn path(&mut self) -> Result<Expression, String> {
        let (start, mut keys) = (self.primary()?, Vec::new());
        loop {
            if self.eat(".") {
                let name = if self.eat("*") { None } else { Some(self.word()?) };
                keys.push(name.map(|name| Expression::Literal(name.into())));
            } else if self.eat("[") {
                keys.push(if self.eat("*") { None } else { Some(self.chain(0)?) });
                self.expect("]")?;
            } else if keys.is_empty() {
                return Ok(start);
            } else {
                return Ok(Expression::Path(start.into(), keys));
            }
        }
    }

    fn primary(&mut self) -> Result<Expression, String> {
        if self.eat("(") {
            let inner = self.chain(0)?;
            return self.expect(")").map(|()| inner);
        }
        if self.eat("'") {
            return self.string();
        }
        if self.rest().starts_with(|next: char| next.is_ascii_digit() || matches!(next, '-' | '.'))
        {
            let word = self.take(|next| next.is_ascii_alphanumeric() || "+-.".contains(next));
            let number = super::values::number(super::values::parse_number(word));
            return number.map(Expression::Literal).ok_or(format!("Unexpected symbol: '{word}'"));
        }
        let word = self.word()?;
        let (name, end) = (word.to_ascii_lowercase(), self.at);
        match word {
            "true" | "false" => Ok(Expression::Literal((word == "true").into())),
            "null" => Ok(Expression::Literal(Value::Null)),
            _ if self.eat("(") => self.call(word, name),
            _ if CONTEXTS.contains(&name.as_str()) => {
                self.contexts.push(end - word.len()..end);
                Ok(Expression::Context(name))
            }
            _ => Err(format!("Unrecognized named-value: '{word}'")),
        }
    }

    /// After its opening quote.
    fn string(&mut self) -> Result<Expression, String> {
        let mut string = String::new();
        loop {
            let (part, after) = self.text[self.at..].split_once('\'').ok_or_else(|| {
                format!("Unclosed string within expression: {}", self.text.trim())
            })?;
            string.push_str(part);
            self.at += part.len() + 1;
            if !after.starts_with('\'') {
                return Ok(Expression::Literal(string.into()));
            }
            string.push('\'');
            self.at += 1;
        }
    }

    /// After its opening bracket.
    fn call(&mut self, word: &str, name: String) -> Result<Expression, String> {
        let known = FUNCTIONS.iter().find(|(known, ..)| *known == name);
        let (_, least, most) = known.ok_or(format!("Unrecognized function: '{word}'"))?;
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() {
                self.expect(",")?;
            }
            arguments.push(self.chain(0)?);
        }
        if !(least..=most).contains(&&arguments.len()) {
            return Err(format!("Wrong number of parameters supplied: '{word}'"));
        }
        self.asks_status |= *most == 0;
        Ok(Expression::Call(name, arguments))
    }
}
