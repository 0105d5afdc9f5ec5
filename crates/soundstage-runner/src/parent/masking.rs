//! Everything that a case says passes through here on its way to the listeners, so this is where it is masked.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, io};

use soundstage_core::conclusion::Conclusion;
use soundstage_core::event::{CaseLabels, Event, SourceLine, StepResult, TrialEvent};
use soundstage_core::mask::Masker;
use soundstage_core::model::{ModelMode, TurnUsage};
use soundstage_core::text::{decode, shorten};
use soundstage_core::variables::{Variables, as_text};
use soundstage_scenario::Case;

use super::keys;
use crate::live::session::Live;

/// How many lines are quoted on each side of a failure's, and how much of each.
const CONTEXT: usize = 3;
const LONGEST_LINE: usize = 300;

pub(super) fn masker(cases: &[Case], live: Option<&Live>, model: ModelMode) -> io::Result<Masker> {
    let mut secrets = Variables::default();
    cases.iter().for_each(|case| secrets.set_all(&keys::passed_variables(case)));
    let mut credentials: BTreeSet<_> = live.into_iter().flat_map(Live::secrets).collect();
    credentials.extend(cases.iter().flat_map(|case| keys::secrets(case, model)));
    let passed = secrets.iter().filter_map(|(_, value)| value.as_str());
    Masker::new(passed.chain(credentials.iter().map(String::as_str))).map_err(io::Error::other)
}

pub(super) fn labels(case: &Case, masker: &Masker) -> CaseLabels {
    let mask = |value: &serde_json::Value| match masker.text(&as_text(value)) {
        masked if masked == as_text(value) => value.clone(),
        masked => masked.into(),
    };
    CaseLabels {
        id: masker.text(&case.id),
        name: masker.text(&case.name),
        file: case.file.clone(),
        vars: case.vars.iter().map(|(name, value)| (name, mask(value))).collect(),
        agent: case.agent.as_ref().map(|agent| agent.driver.clone()),
        level: case.level.as_deref().map(|level| masker.text(level)),
        tags: case.tags.iter().map(|tag| masker.text(tag)).collect(),
    }
}

pub(super) fn mask(event: &mut Event, masker: &Masker) {
    let mut texts: Vec<&mut String> = Vec::new();
    match event {
        Event::Version(version) => texts.extend(&mut version.version),
        Event::Trial(_, _, TrialEvent::Doing(what)) => texts.push(what),
        Event::Trial(_, _, TrialEvent::Step(step)) => {
            let StepResult { name, message, shown, judged, phases, failure, .. } = &mut **step;
            texts.extend([name].into_iter().chain(message).chain(shown).chain(phases));
            texts.extend(judged.iter_mut().flat_map(|it| [&mut it.criterion, &mut it.reasoning]));
            if let Some(failure) = failure {
                if let Some((file, line)) = failure.file.as_ref().zip(failure.line) {
                    failure.source = quote(file, line, masker).unwrap_or_default();
                }
                texts.extend([&mut failure.expected].into_iter().chain(&mut failure.seen));
            }
        }
        Event::Trial(_, _, TrialEvent::Ended(outcome)) => {
            texts.extend(outcome.reason.iter_mut().chain(&mut outcome.unimplemented));
            let repositories = outcome.tokens.iter_mut().flat_map(|token| &mut token.repositories);
            texts.extend(repositories.flatten());
            texts.extend(outcome.usage.iter_mut().filter_map(|usage| match usage {
                TurnUsage::Unknown { not_available } => Some(not_available),
                TurnUsage::Known(_) => None,
            }));
        }
        Event::Concluded(_, Conclusion { reason, control, sweep, .. }) => {
            texts.extend(reason);
            if let Some(control) = control {
                texts.extend(&mut control.reason);
                texts.extend(control.still_passing.iter_mut().map(|check| &mut check.name));
            }
            for run in sweep.iter_mut().flatten() {
                texts.extend([&mut run.disturbance, &mut run.description, &mut run.replay]);
                texts.extend(&mut run.reason);
            }
        }
        Event::Started { flags, .. } => texts.extend(flags),
        Event::Trial(_, _, TrialEvent::Started)
        | Event::Commit { .. }
        | Event::Interrupted { .. } => {}
    }
    texts.into_iter().for_each(|text| *text = masker.text(text));
}

/// A line of a scenario or a guide with its neighbours, which a report has no other way to show.
fn quote(file: &Path, line: usize, masker: &Masker) -> Option<Vec<SourceLine>> {
    let text = decode(file, &fs::read(Some(file).filter(|file| file.is_file())?).ok()?).ok()?;
    let near = text.lines().zip(1..).filter(|(_, number)| line.abs_diff(*number) <= CONTEXT);
    let quoted = |text| shorten(&masker.text(text), LONGEST_LINE).into_owned();
    Some(near.map(|(text, line)| SourceLine { line, text: quoted(text) }).collect())
}
