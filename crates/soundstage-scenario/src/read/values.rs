//! Single values.

use std::fmt::Display;
use std::str::FromStr;

use serde_json::Value;
use soundstage_core::jq::Jq;
use soundstage_core::position::Spanned;
use soundstage_core::problem::Problem;
use soundstage_core::template::{JsonTemplate, Setting, Template};
use soundstage_core::text::shorten;
use soundstage_core::variables::{as_text, is_name};
use soundstage_core::yaml::{Content, Scalar};

use super::fields::Field;
use crate::case::Assignments;

/// The problem of a name that a variable cannot have. It has no position yet.
pub(crate) fn bad_name(name: &str) -> Option<Problem> {
    (!is_name(name)).then(|| {
        Problem::new(format!("`{}` cannot be a variable's name", shorten(name, 60)))
            .hint("a name has letters, digits and `_`, and does not start with a digit")
    })
}

impl Field<'_> {
    /// Text that is never rewritten, and may be empty.
    fn any_text(self) -> Option<Spanned<String>> {
        match self.node.scalar() {
            Some(scalar) if !(scalar.plain && scalar.text.is_empty()) => {
                Some(Spanned { value: scalar.text.clone(), at: self.node.at.clone() })
            }
            _ => {
                self.mismatch("text");
                None
            }
        }
    }

    /// Text that is never rewritten.
    pub(super) fn text(self) -> Option<Spanned<String>> {
        let text = self.any_text()?;
        if text.value.trim().is_empty() {
            self.refuse(format!("`{}` is empty", self.key), "fill it in, or remove it");
            return None;
        }
        Some(text)
    }

    pub(super) fn shell(self) -> Option<Spanned<String>> {
        let text = self.text()?;
        if text.value.contains('\0') {
            self.refuse(
                "shell text cannot hold a NUL character",
                "use single quotes, or a `|` block",
            );
        }
        Some(text)
    }

    pub(super) fn jq(self) -> Option<Spanned<Jq>> {
        self.text().map(|text| Spanned { value: Jq(text.value), at: text.at })
    }

    pub(super) fn template(self) -> Option<Spanned<Template>> {
        self.parsed(self.text()?)
    }

    /// A template that may be empty, or only white space.
    pub(super) fn any_template(self) -> Option<Spanned<Template>> {
        self.parsed(self.any_text()?)
    }

    pub(super) fn templates(self) -> Vec<Spanned<Template>> {
        self.items().filter_map(Self::template).collect()
    }

    fn parsed(self, Spanned { value, at }: Spanned<String>) -> Option<Spanned<Template>> {
        let value = Template::parse(&value).map_err(|problem| self.note(problem.at(&at))).ok()?;
        Some(Spanned { value, at })
    }

    pub(super) fn setting<T: FromStr<Err: Display>>(self) -> Option<Setting<T>> {
        if self.node.scalar().is_none() {
            self.mismatch("a single value");
            return None;
        }
        self.template().map(Setting::new)
    }

    /// `true` or `false`, which no variable may decide.
    pub(super) fn switch(self) -> Option<bool> {
        let switch = self.node.scalar().and_then(|scalar| scalar.value().as_bool());
        if switch.is_none() {
            self.mismatch("`true` or `false`");
        }
        switch
    }

    /// The key, as a variable's name.
    pub(super) fn name(self) -> Option<Spanned<String>> {
        self.named(Spanned { value: self.key.to_owned(), at: self.key_at.clone() })
    }

    /// The key, as the name of `something` that other names are made from.
    pub(super) fn label(self, something: &str) -> String {
        let is_allowed = |next: char| next.is_ascii_alphanumeric() || matches!(next, '-' | '_');
        let name = self.key;
        if !name.starts_with(|first: char| first.is_ascii_alphabetic())
            || !name.chars().all(is_allowed)
        {
            self.refuse(
                format!("`{name}` cannot be {something}'s name"),
                "other names are made from it, so it starts with a letter and has letters, digits, `-` and `_`",
            );
        }
        name.to_owned()
    }

    pub(super) fn named(self, name: Spanned<String>) -> Option<Spanned<String>> {
        let problem = bad_name(&name.value).map(|problem| self.note(problem.at(&name.at)));
        problem.is_none().then_some(name)
    }

    /// Any value, with variables in its strings and keys.
    pub(super) fn json(self) -> JsonTemplate {
        self.tree(Self::json, |scalar| Some(scalar.value()).filter(|value| !value.is_string()))
    }

    /// A variable's value. It has a type only where that leaves its text as it was written.
    pub(super) fn variable(self) -> JsonTemplate {
        self.tree(Self::json, |scalar| {
            Some(scalar.value()).filter(|value| !value.is_string() && as_text(value) == scalar.text)
        })
    }

    /// A map of variables.
    pub(super) fn assignments(self) -> Assignments {
        self.entries().filter_map(|entry| Some((entry.name()?.value, entry.variable()))).collect()
    }

    /// The `github` block. Its scalars stay text until the world's types say what they are.
    pub(super) fn world(self) -> JsonTemplate {
        // Shell text is never rewritten.
        if self.key == "run" && self.node.scalar().is_some() {
            return self.file_contents();
        }
        let inner = if self.key == "files" { Self::file_contents } else { Self::world };
        self.tree(inner, |scalar| Some(scalar.value()).filter(Value::is_null))
    }

    fn file_contents(self) -> JsonTemplate {
        let Some(scalar) = self.node.scalar() else { return self.world() };
        JsonTemplate::Text(Spanned {
            value: Template::literal(&scalar.text),
            at: self.node.at.clone(),
        })
    }

    /// Reads children with `inner`, and a scalar as a template unless it has a `fixed` value.
    fn tree(
        self,
        inner: fn(Self) -> JsonTemplate,
        fixed: fn(&Scalar) -> Option<Value>,
    ) -> JsonTemplate {
        let parse = |text: &str, at: &_| {
            self.parsed(Spanned { value: text.to_owned(), at: Clone::clone(at) })
        };
        match &self.node.content {
            Content::Scalar(scalar) => match fixed(scalar) {
                Some(value) => JsonTemplate::Fixed(value),
                None => parse(&scalar.text, &self.node.at)
                    .map_or(JsonTemplate::Fixed(Value::Null), JsonTemplate::Text),
            },
            Content::List(_) => JsonTemplate::List(self.items().map(inner).collect()),
            Content::Map(_) => JsonTemplate::Map(
                self.entries()
                    .filter_map(|entry| Some((parse(entry.key, entry.key_at)?, inner(entry))))
                    .collect(),
            ),
        }
    }
}
