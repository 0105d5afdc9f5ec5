//! The kinds of Python's exceptions.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::origin::{Owner, pattern};
use super::places::Places;
use crate::results::RedKind;

#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Exception {
    /// Its class, then the classes that it inherits from, where they are known.
    pub(crate) classes: Vec<String>,
    pub(crate) message: String,
    /// The innermost is last.
    pub(crate) frames: Vec<Frame>,
    /// The exception that was being handled when this one was raised.
    pub(crate) context: Option<Box<Exception>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Frame {
    pub(crate) file: String,
    pub(crate) function: String,
    /// The statement that was running.
    pub(crate) code: String,
}

static BAD_CALL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"unexpected keyword argument|positional arguments?|takes no (keyword )?arguments",
        r"|required keyword-only argument|multiple values for|invalid keyword argument",
        r"|positional-only arguments passed",
    ))
});
static MISSING_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?:attribute|argument|name) '(\w+)'|^(\w+)$"));
static FORWARDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"[(,]\s*\*\*?\w"));
static PYTEST_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(\S.*\.py):\d+:(?: in (\S+)| (\S+))?\s*$"));
static NATIVE_FRAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\s*File "(.+)", line \d+(?:, in (\S+))?"#));
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[> ]   (?:async )?def (\w+)"));
static HEADLINE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[\w<>]+\.)*([A-Z_]\w*)(?:: ?(.*))?$"));

impl Exception {
    fn is(&self, classes: &[&str]) -> bool {
        self.classes.iter().any(|class| classes.contains(&class.as_str()))
    }

    /// The kind of an exception that ended a test.
    pub(crate) fn kind(&self, places: &Places<'_>) -> RedKind {
        if self.is(&["ImportError", "ModuleNotFoundError"]) {
            return RedKind::Import;
        }
        if self.is(&["SyntaxError", "IndentationError"]) && self.is_in_source() {
            return RedKind::Build;
        }
        if self.is(&["Failed"]) && self.message.starts_with("Timeout") {
            return RedKind::Timeout;
        }
        if self.is(&["KeyboardInterrupt"]) {
            return RedKind::Crash;
        }
        // unittest's hooks run within the test, and so do their errors.
        let is_hook = |frame: &Frame| {
            ["setUp", "tearDown", "asyncSetUp", "asyncTearDown", "doCleanups"]
                .iter()
                .any(|hook| frame.function.starts_with(hook))
                && places.of(&frame.file) != Owner::Product
        };
        if self.frames.iter().any(is_hook) {
            return RedKind::Setup;
        }
        // A hook for unknown attributes raises on behalf of its caller.
        let mut own = self.frames.iter().rev().filter(|frame| {
            places.of(&frame.file) != Owner::Foreign && !frame.function.starts_with("__getattr")
        });
        let in_product = own.next().filter(|frame| places.of(&frame.file) == Owner::Product);
        if self.is(&["AssertionError", "Failed"]) {
            // `except Exception: self.fail()` makes any error look like an assertion.
            return match self.context.as_ref().map(|context| context.kind(places)) {
                Some(kind @ (RedKind::Symbol | RedKind::Import)) => kind,
                _ if in_product.is_some() => RedKind::Exception,
                _ => RedKind::Assertion,
            };
        }
        let bad_call = self.is(&["TypeError"]) && BAD_CALL.is_match(&self.message);
        let lacks = bad_call
            || self.is(&["NameError"])
            || (self.is(&["AttributeError"]) && !self.message.starts_with("'NoneType'"));
        match in_product {
            // A decorator only passes the test's own arguments on.
            Some(frame) if bad_call && FORWARDS.is_match(&frame.code) => {
                let made_by_product = own
                    .take_while(|frame| places.of(&frame.file) == Owner::Product)
                    .any(|frame| !FORWARDS.is_match(&frame.code));
                if made_by_product { RedKind::Exception } else { RedKind::Symbol }
            }
            Some(frame) if lacks && self.is_named_by_test(frame, places) => RedKind::Symbol,
            Some(_) => RedKind::Exception,
            None if lacks => RedKind::Symbol,
            None => RedKind::TestError,
        }
    }

    /// The kind of an exception that kept a file of tests from loading.
    pub(crate) fn load_kind(&self, places: &Places<'_>) -> RedKind {
        match self.kind(places) {
            kind @ (RedKind::Symbol | RedKind::Build | RedKind::Crash) => kind,
            _ => RedKind::Import,
        }
    }

    /// A parser of data may raise a `SyntaxError` too, as `xml.etree` does.
    fn is_in_source(&self) -> bool {
        self.classes.first().is_some_and(|class| {
            matches!(class.as_str(), "SyntaxError" | "IndentationError" | "TabError")
        })
    }

    /// Whether the missing name came from the test, and `raiser` only looked it up.
    fn is_named_by_test(&self, raiser: &Frame, places: &Places<'_>) -> bool {
        let found = MISSING_NAME.captures(&self.message);
        let Some(name) = found.and_then(|found| found.get(1).or(found.get(2))) else {
            return false;
        };
        let names = |frame: &Frame| {
            let mut words = frame.code.split(|c: char| !c.is_alphanumeric() && c != '_');
            words.any(|word| word == name.as_str())
        };
        !names(raiser)
            && self.frames.iter().any(|frame| places.of(&frame.file) == Owner::Test && names(frame))
    }

    /// Reads a traceback as pytest or Python prints it. None if `text` has no frame of Python.
    pub(crate) fn from_text(text: &str) -> Option<Self> {
        let mut now = Self::default();
        // pytest's long form shows a frame's source first, and its place after it.
        let (mut marked, mut function) = (String::new(), String::new());
        let mut lines = text.lines().peekable();
        while let Some(line) = lines.next() {
            if line.starts_with("During handling of") || line.starts_with("The above exception") {
                // `kind` and `drop` recurse through the chain.
                if std::iter::successors(Some(&now), |it| it.context.as_deref()).count() > 64 {
                    now.context = None;
                }
                now = Self { context: Some(Box::new(now)), ..Self::default() };
            } else if let Some(found) = DEFINITION.captures(line) {
                function = found[1].to_owned();
                if line.starts_with('>') {
                    marked = line[found.get_match().end()..].to_owned();
                }
            } else if let Some(code) = line.strip_prefix("> ") {
                marked = code.to_owned();
            } else if let Some(said) = line.strip_prefix("E ") {
                now.take_headline(said.trim());
            } else if let Some(found) = NATIVE_FRAME.captures(line).or(PYTEST_FRAME.captures(line))
            {
                let mut frame = Frame {
                    file: found[1].to_owned(),
                    function: std::mem::take(&mut function),
                    code: std::mem::take(&mut marked),
                };
                if let Some(name) = found.get(2) {
                    frame.function = name.as_str().to_owned();
                    let is_code = |next: &&str| next.starts_with("    ");
                    frame.code = lines.next_if(is_code).unwrap_or_default().to_owned();
                }
                if let Some(class) = found.get(3) {
                    now.classes = vec![class.as_str().to_owned()];
                }
                now.frames.push(frame);
            } else if !now.frames.is_empty() {
                now.take_headline(line);
            }
        }
        (!now.frames.is_empty()).then_some(now)
    }

    /// Takes the class and the message from a line such as `KeyError: 'a'`, if it has none yet.
    pub(crate) fn take_headline(&mut self, line: &str) {
        if !self.classes.is_empty() {
            return;
        }
        if line.starts_with("assert ") {
            (self.classes, self.message) = (vec!["AssertionError".to_owned()], line.to_owned());
        } else if let Some(found) = HEADLINE.captures(line) {
            self.classes = vec![found[1].to_owned()];
            self.message = found.get(2).map_or("", |text| text.as_str()).to_owned();
        }
    }
}
