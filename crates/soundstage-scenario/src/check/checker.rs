//! Checks of single values.

use std::collections::HashSet;
use std::fmt::Display;
use std::hash::{BuildHasher, Hash};
use std::path::Path;
use std::str::FromStr;

use indexmap::IndexSet;
use soundstage_core::jq::Jq;
use soundstage_core::matchers::regex;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::Problem;
use soundstage_core::template::{JsonTemplate, Setting, Template};

use super::scope::{Scope, Time, texts};
use crate::case::Assignments;
use crate::load::Options;

/// A scenario file.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    /// As it is shown to the user.
    pub(crate) file: &'a Path,
    /// Absolute.
    pub(crate) folder: &'a Path,
    pub(crate) text: &'a str,
}

/// Gathers the problems of all of a file's cases.
pub(super) struct Checker<'a> {
    pub(super) source: Source<'a>,
    pub(super) options: &'a Options<'a>,
    pub(super) problems: IndexSet<Problem>,
    /// How many steps have been checked, in all cases.
    pub(super) steps: usize,
    /// Hashes of the inputs of the costly checks that have been made.
    done: HashSet<u64>,
}

impl<'a> Checker<'a> {
    pub(super) fn new(source: Source<'a>, options: &'a Options<'a>) -> Self {
        Self { source, options, problems: IndexSet::new(), steps: 0, done: HashSet::new() }
    }

    pub(super) fn note(&mut self, problem: Problem) {
        self.problems.insert(problem);
    }

    pub(super) fn refuse(
        &mut self,
        at: &Position,
        title: impl Into<String>,
        hint: impl Into<String>,
    ) {
        self.note(Problem::new(title).at(at).hint(hint));
    }

    /// Whether a check has yet to be made with these inputs. Most are the same in every row of a matrix.
    pub(super) fn is_new(&mut self, inputs: impl Hash) -> bool {
        self.done.insert(self.done.hasher().hash_one(inputs))
    }

    /// Checks the variables of text that is filled in at `time`, and returns it if they are known.
    pub(super) fn text_at(
        &mut self,
        text: &Spanned<Template>,
        scope: &Scope,
        time: Time,
    ) -> Option<String> {
        self.variables(&text.value, &text.at, scope, time);
        scope.render(&text.value)
    }

    /// Checks the variables of text that is filled in as the steps run.
    pub(super) fn text(&mut self, text: &Spanned<Template>, scope: &Scope) -> Option<String> {
        self.text_at(text, scope, Time::World)
    }

    pub(super) fn texts<'t>(
        &mut self,
        texts: impl IntoIterator<Item = &'t Spanned<Template>>,
        scope: &Scope,
    ) {
        for text in texts {
            self.variables(&text.value, &text.at, scope, Time::World);
        }
    }

    /// Checks the variables of a template that is written at or after `from`.
    pub(super) fn variables(
        &mut self,
        template: &Template,
        from: &Position,
        scope: &Scope,
        time: Time,
    ) {
        for name in template.names() {
            if let Some(problem) = scope.refuse(name, time) {
                self.note(problem.at(&find(self.source.text, from, &format!("${{{name}}}"))));
            }
        }
    }

    pub(super) fn json(&mut self, value: &JsonTemplate, scope: &Scope, time: Time) {
        let texts = texts(value);
        for text in &texts {
            self.variables(&text.value, &text.at, scope, time);
        }
        // With every value known, only its size can keep it from being filled in.
        let mut names = texts.iter().flat_map(|text| text.value.names()).peekable();
        if names.peek().is_some() && names.all(|name| scope.known.get(name).is_some()) {
            self.problems.extend(value.render(&scope.known).err());
        }
    }

    /// Checks assignments and adds them to the scope.
    pub(super) fn assign(&mut self, assignments: &Assignments, scope: &mut Scope) {
        for (name, value) in assignments {
            self.json(value, scope, Time::World);
            scope.assign(name, value);
        }
    }

    /// Checks a setting, and returns its value if that is known. `hint` replaces that of a standard type.
    pub(super) fn setting<T: FromStr<Err: Display>>(
        &mut self,
        setting: Option<&Setting<T>>,
        scope: &Scope,
        hint: Option<&str>,
    ) -> Option<T> {
        let setting = setting?;
        self.text(&setting.text, scope)?;
        let reword = |problem: Problem| match hint {
            Some(hint) => problem.hint(hint),
            None => problem,
        };
        setting.resolve(&scope.known).map_err(|problem| self.note(reword(problem))).ok()
    }

    pub(super) fn regex(&mut self, pattern: &Spanned<Template>, scope: &Scope) {
        self.text(pattern, scope);
        // A digit is at home anywhere in a pattern, a repetition's count included.
        let text = scope.sketch(&pattern.value, "1");
        if self.is_new(("regex", &pattern.at, &text))
            && let Err(problem) = regex(&text)
        {
            self.note(problem.at(&pattern.at));
        }
    }

    pub(super) fn jq(&mut self, program: &Spanned<Jq>, scope: &Scope) {
        if self.is_new(("jq", &program.at, scope.names().collect::<Vec<_>>()))
            && let Err(problem) = program.value.check(scope.names())
        {
            self.note(problem.at(&program.at));
        }
    }
}

/// The first place in `source`, from `from` on, that holds `needle`; or else `from`.
pub(super) fn find(source: &str, from: &Position, needle: &str) -> Position {
    let mut lines = source.lines().zip(1..).skip(from.line - 1);
    let found = lines.find_map(|(text, line)| {
        let mut columns =
            text.match_indices(needle).map(|(offset, _)| text[..offset].chars().count() + 1);
        let column = columns.find(|column| line > from.line || *column >= from.column)?;
        Some(Position { file: from.file.clone(), line, column })
    });
    found.unwrap_or_else(|| from.clone())
}
