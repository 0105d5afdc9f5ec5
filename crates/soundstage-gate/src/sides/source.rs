//! Where the results of a run come from.

use std::path::Path;

use soundstage_core::problem::{Problem, suggest};

use super::files::Pattern;
use crate::runners::{ALL, Runner};
use crate::settings::Settings;

#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Runner(&'static dyn Runner),
    /// The files that `--report` names.
    Report(&'a str),
    /// TAP on stdout, or else the exit code.
    Output,
}

impl<'a> Source<'a> {
    /// Refuses bad flags before anything is started.
    pub(crate) fn check(settings: &Settings) -> Result<(), Problem> {
        if let Some(report) = &settings.report {
            Pattern::new("--report", report)?;
        }
        for glob in &settings.artifacts {
            Pattern::new("--artifacts", glob)?;
        }
        if settings.reproductions.iter().any(|text| text.trim().is_empty()) {
            return Err(Problem::new("--repro is empty").hint("give a part of the test's name"));
        }
        named(settings).map(drop)
    }

    /// The source and the command, for the head's checkout in `folder`.
    pub(crate) fn choose(
        settings: &'a Settings,
        folder: &Path,
    ) -> Result<(Self, Vec<String>), Problem> {
        let named = named(settings)?;
        let (runner, command) = if settings.command.is_empty() {
            let candidates = named.as_ref().map_or(ALL, std::slice::from_ref);
            let detected = candidates.iter().find_map(|it| Some((Some(*it), it.detect(folder)?)));
            detected.ok_or_else(|| {
                Problem::new("cannot tell how this project runs its tests")
                    .hint("give the test command after `--`")
            })?
        } else {
            let recognised =
                || ALL.iter().copied().find(|it| it.recognises(&settings.command, folder));
            (named.or_else(recognised), settings.command.clone())
        };
        let source = match (&settings.report, runner) {
            (Some(report), _) => Self::Report(report),
            (None, Some(runner)) => Self::Runner(runner),
            (None, None) => Self::Output,
        };
        Ok((source, command))
    }
}

fn named(settings: &Settings) -> Result<Option<&'static dyn Runner>, Problem> {
    let find = |name: &String| {
        ALL.iter().copied().find(|runner| runner.name() == name).ok_or_else(|| {
            Problem::new(format!("unknown runner `{name}`"))
                .hint(suggest(name, ALL.iter().map(|runner| runner.name())))
        })
    };
    settings.runner.as_ref().map(find).transpose()
}
