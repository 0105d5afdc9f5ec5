//! What a person sees during a run: live progress on a terminal, plain lines anywhere else.

use std::collections::{HashMap, HashSet};
use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use soundstage_core::escape::log_text;
use soundstage_core::event::{Event, Status, Trial, TrialEvent};
use soundstage_core::model::ModelMode;
use soundstage_core::text::counted;

use crate::case_lines::{CaseLines, one_line};
use crate::scorecard::{CaseResult, Scorecard};
use crate::{closing, words};

/// The view on standard output.
#[derive(Debug)]
pub struct Terminal {
    live: Option<MultiProgress>,
    spinners: HashMap<(usize, Trial), ProgressBar>,
    /// Names that several cases have.
    shared_names: HashSet<String>,
    colour: bool,
    verbose: bool,
    out: PathBuf,
    /// None where results are only read.
    started: Option<Instant>,
}

impl Terminal {
    /// A view of results that go to `out`. A `verbose` one lists every step.
    pub fn new(out: &Path, verbose: bool) -> Self {
        let capable =
            io::stdout().is_terminal() && env::var_os("TERM").is_some_and(|term| term != "dumb");
        Self {
            live: capable.then(|| MultiProgress::with_draw_target(ProgressDrawTarget::stdout())),
            spinners: HashMap::new(),
            shared_names: HashSet::new(),
            colour: capable && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            verbose,
            out: out.to_owned(),
            started: None,
        }
    }

    /// Shows an event, which the scorecard has already taken in.
    pub fn show(&mut self, event: &Event, scorecard: &Scorecard) {
        match event {
            Event::Started { cases, isolation, fallback, live, model, shard, .. } => {
                self.started = Some(Instant::now());
                self.note_names(scorecard);
                if let Some(reason) = fallback {
                    self.print(&log_text(&format!("Namespaces are not available here: {reason}")));
                }
                let part = shard
                    .as_ref()
                    .map(|it| format!(" of {} (shard {}/{})", it.expected.len(), it.index, it.of));
                let place = live.as_ref().map(|repo| format!(", on {repo}")).unwrap_or_default();
                let model = match model {
                    ModelMode::Script => "",
                    ModelMode::Live => ", with a live model",
                    ModelMode::Record => ", recording a live model",
                    ModelMode::Replay => ", replaying a recorded model",
                };
                self.print(&format!(
                    "Running {}{} with {isolation} isolation{place}{model}",
                    counted(cases.len(), "case"),
                    part.unwrap_or_default()
                ));
            }
            Event::Trial(index, trial, event) => self.show_trial(*index, *trial, event, scorecard),
            Event::Concluded(index, _) => {
                scorecard.cases.get(*index).into_iter().for_each(|case| self.show_case(case));
            }
            Event::Interrupted { signal, at_once: false } => {
                self.print(&format!(
                    "{signal}: running teardown. Press Ctrl-C again to stop at once."
                ));
            }
            Event::Interrupted { signal, at_once: true } => {
                self.print(&format!("{signal}: stopping at once."))
            }
            Event::Commit { .. } | Event::Version(_) => {}
        }
    }

    /// Shows the cases of earlier results that want a look.
    pub fn review(&mut self, scorecard: &Scorecard) {
        self.note_names(scorecard);
        let wants_a_look = |case: &&CaseResult| case.status.went_wrong() || case.flaky;
        scorecard.cases.iter().filter(wants_a_look).for_each(|case| self.show_case(case));
    }

    /// Closes with what is true of the cases together, and with where the results are if they `are_written`.
    pub fn finish(self, scorecard: &Scorecard, are_written: bool) {
        for paragraph in closing::paragraphs(scorecard) {
            self.print(&format!("\n{}", log_text(&paragraph)));
        }
        let took = self.started.map(|started| started.elapsed().as_millis() as u64);
        let place = are_written.then(|| format!(" Results are in {}", self.out.display()));
        self.print(&format!(
            "\n{}{}.{}",
            words::counts(scorecard),
            took.map(|took| format!(" in {}", words::seconds(took))).unwrap_or_default(),
            place.unwrap_or_default()
        ));
        if scorecard.cases.iter().all(|case| matches!(case.status, Status::Skip | Status::Na)) {
            let any_ran = scorecard.cases.iter().any(|case| !case.attempts.is_empty());
            let what = if any_ran { "came to a verdict" } else { "ran" };
            self.print(&format!("No case {what}, so nothing was tested."));
        }
    }

    fn note_names(&mut self, scorecard: &Scorecard) {
        let mut seen = HashSet::new();
        let names = scorecard.cases.iter().map(|case| &case.labels.name);
        self.shared_names = names.filter(|name| !seen.insert(*name)).cloned().collect();
    }

    fn show_trial(
        &mut self,
        index: usize,
        trial: Trial,
        event: &TrialEvent,
        scorecard: &Scorecard,
    ) {
        let (Some(live), Some(case)) = (&self.live, scorecard.cases.get(index)) else { return };
        let name = &case.labels.name;
        let name = match trial {
            Trial::Attempt(1) => name.clone(),
            Trial::Attempt(number) => format!("{name}, attempt {number}"),
            Trial::Control => format!("{name}, control run"),
            Trial::Disturbed { index, of } => format!("{name}, disturbance {}/{of}", index + 1),
        };
        match event {
            TrialEvent::Started => {
                let style =
                    ProgressStyle::with_template("{spinner} {prefix} {elapsed:>4} {wide_msg}");
                let spinner = ProgressBar::new_spinner()
                    .with_style(style.unwrap_or(ProgressStyle::default_spinner()))
                    .with_prefix(format!("{}/{}", index + 1, scorecard.cases.len()));
                let spinner = live.add(spinner);
                spinner.set_message(one_line(&name));
                spinner.enable_steady_tick(Duration::from_millis(100));
                self.spinners.insert((index, trial), spinner);
            }
            TrialEvent::Doing(what) => {
                if let Some(spinner) = self.spinners.get(&(index, trial)) {
                    spinner.set_message(one_line(&format!("{name} > {what}")));
                }
            }
            TrialEvent::Step(_) => {}
            TrialEvent::Ended(_) => {
                if let Some(spinner) = self.spinners.remove(&(index, trial)) {
                    spinner.finish_and_clear();
                    live.remove(&spinner);
                }
            }
        }
    }

    fn show_case(&self, case: &CaseResult) {
        let lines = CaseLines { colour: self.colour, verbose: self.verbose, out: &self.out };
        self.print(&lines.of(case, self.shared_names.contains(&case.labels.name)));
    }

    /// A closed pipe or terminal must not keep teardown from running, so a failure to print is ignored.
    fn print(&self, text: &str) {
        let write = || drop(writeln!(io::stdout(), "{text}"));
        match &self.live {
            Some(live) => live.suspend(write),
            None => write(),
        }
    }
}
