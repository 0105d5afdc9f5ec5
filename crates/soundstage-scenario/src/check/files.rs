//! Checks the files that steps name: prompts and guides.

use std::path::{Path, PathBuf};

use soundstage_core::guide;
use soundstage_core::position::{Position, Spanned};
use soundstage_core::problem::Problem;
use soundstage_core::template::Template;

use super::checker::{Checker, find};
use super::scope::{Scope, Time};
use crate::discover::read_text;

impl Checker<'_> {
    pub(super) fn prompt_file(&mut self, path: &Spanned<Template>, scope: &Scope) {
        let Some(file) = self.path(path, scope) else { return };
        if !self.is_new(("prompt", &path.at, &file, scope.names().collect::<Vec<_>>())) {
            return;
        }
        let Some(text) = self.read("prompt file", &file, &path.at) else { return };
        if text.trim().is_empty() {
            self.refuse(
                &path.at,
                format!("the prompt file `{}` is empty", file.display()),
                "write the prompt in it",
            );
        }
        let start = Position::new(file, 1);
        let problems = match Template::parse(&text) {
            Ok(template) => {
                let place = |name| find(&text, &start, &format!("${{{name}}}"));
                template
                    .names()
                    .filter_map(|name| Some(scope.refuse(name, Time::World)?.at(&place(name))))
                    .collect()
            }
            Err(problem) => {
                let line =
                    text.lines().position(|line| Template::parse(line).is_err()).unwrap_or(0);
                vec![problem.at(&Position { line: line + 1, ..start })]
            }
        };
        self.problems.extend(problems.into_iter().map(|problem| problem.quoting(&text)));
    }

    pub(super) fn guide(
        &mut self,
        path: &Spanned<Template>,
        until: Option<&Spanned<Template>>,
        skip: &[Spanned<Template>],
        scope: &Scope,
    ) {
        let Some(file) = self.path(path, scope) else { return };
        // What is not known yet can only leave out more blocks.
        let until = until.and_then(|heading| scope.render(&heading.value));
        let skip: Vec<String> = skip.iter().filter_map(|text| scope.render(&text.value)).collect();
        if self.is_new(("guide", &path.at, &file, &until, &skip))
            && let Some(text) = self.read("guide", &file, &path.at)
            && let Err(problem) = guide::blocks(&file, &text, until.as_deref(), &skip)
        {
            self.note(if problem.at.is_some() {
                problem.quoting(&text)
            } else {
                problem.at(&path.at)
            });
        }
    }

    /// The file as it is shown to the user, unless its path is known only when the case runs.
    fn path(&self, path: &Spanned<Template>, scope: &Scope) -> Option<PathBuf> {
        let path = PathBuf::from(scope.render(&path.value)?);
        let path = path.strip_prefix(self.source.folder).unwrap_or(&path);
        Some(self.source.file.parent()?.join(path))
    }

    fn read(&mut self, kind: &str, file: &Path, named_at: &Position) -> Option<String> {
        let place = |mut problem: Problem| {
            problem.at.get_or_insert_with(|| named_at.clone());
            problem
                .hint
                .get_or_insert_with(|| "a relative path starts from the scenario's folder".into());
            problem
        };
        read_text(kind, file).map_err(|problem| self.note(place(problem))).ok()
    }
}
