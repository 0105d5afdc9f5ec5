//! What a person sees during a run: live progress on a terminal, plain lines anywhere else.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::env;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use console::Style;
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use soundstage_core::event::{CaseEvent, Event, Status, StepResult};
use soundstage_core::model::ModelMode;
use soundstage_core::text::{counted, printable};

use crate::scorecard::{CaseResult, Scorecard};
use crate::{grid, privilege};

/// The view on standard output.
#[derive(Debug)]
pub struct Terminal {
    live: Option<MultiProgress>,
    spinners: HashMap<usize, ProgressBar>,
    /// Names that several cases have.
    shared_names: HashSet<String>,
    colour: bool,
    verbose: bool,
    out: PathBuf,
    started: Instant,
}

impl Terminal {
    /// A view of a run whose results go to `out`. A `verbose` one lists every step.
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
            started: Instant::now(),
        }
    }

    /// Shows an event, which the scorecard has already taken in.
    pub fn show(&mut self, event: &Event, scorecard: &Scorecard) {
        match event {
            Event::Started { cases, isolation, fallback, live, model, .. } => {
                let mut seen = HashSet::new();
                self.shared_names = cases
                    .iter()
                    .map(|case| &case.name)
                    .filter(|name| !seen.insert(*name))
                    .cloned()
                    .collect();
                if let Some(reason) = fallback {
                    self.print(&format!(
                        "Namespaces are not available here: {}",
                        printable(reason)
                    ));
                }
                let place = live.as_ref().map(|repo| format!(", on {repo}")).unwrap_or_default();
                let model = match model {
                    ModelMode::Script => "",
                    ModelMode::Live => ", with a live model",
                    ModelMode::Record => ", recording a live model",
                    ModelMode::Replay => ", replaying a recorded model",
                };
                self.print(&format!(
                    "Running {} with {isolation} isolation{place}{model}",
                    counted(cases.len(), "case")
                ));
            }
            Event::Case(index, event) => {
                if let Some(case) = scorecard.cases.get(*index) {
                    self.show_case(*index, case, event, scorecard.cases.len());
                }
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

    fn show_case(&mut self, index: usize, case: &CaseResult, event: &CaseEvent, total: usize) {
        match event {
            CaseEvent::Started => {
                if let Some(live) = &self.live {
                    let style =
                        ProgressStyle::with_template("{spinner} {prefix} {elapsed:>4} {wide_msg}");
                    let spinner = ProgressBar::new_spinner()
                        .with_style(style.unwrap_or(ProgressStyle::default_spinner()));
                    let spinner = live.add(spinner.with_prefix(format!("{}/{total}", index + 1)));
                    spinner.set_message(one_line(&case.labels.name));
                    spinner.enable_steady_tick(Duration::from_millis(100));
                    self.spinners.insert(index, spinner);
                }
            }
            CaseEvent::Doing(what) => {
                if let Some(spinner) = self.spinners.get(&index) {
                    spinner.set_message(one_line(&format!("{} > {what}", case.labels.name)));
                }
            }
            CaseEvent::Step(_) => {}
            CaseEvent::Ended(_) => {
                if let (Some(spinner), Some(live)) = (self.spinners.remove(&index), &self.live) {
                    spinner.finish_and_clear();
                    live.remove(&spinner);
                }
                self.print(&self.result(case));
            }
        }
    }

    fn result(&self, case: &CaseResult) -> String {
        let mut lines =
            vec![format!("{} {}", self.badge(case.status), one_line(&case.labels.name))];
        if self.shared_names.contains(&case.labels.name) {
            lines[0].push_str(&format!(" in {}", one_line(&case.labels.file.to_string_lossy())));
        }
        let Some(attempt) = case.attempts.last() else {
            return format!(
                "{}: {}",
                lines[0],
                one_line(case.reason.as_deref().unwrap_or_default())
            );
        };
        lines[0].push_str(&format!(" ({})", seconds(case.duration_ms)));
        let went_wrong = |step: &StepResult| matches!(step.status, Status::Fail | Status::Error);
        let told = attempt.steps.iter().any(|step| went_wrong(step) && step.message == case.reason);
        if !told {
            lines.extend(case.reason.iter().flat_map(|reason| quoted(reason)));
        }
        for step in attempt
            .steps
            .iter()
            .filter(|step| self.verbose || step.shown.is_some() || went_wrong(step))
        {
            let name = one_line(&step.to_string());
            lines.push(format!(
                "      {} {name} ({})",
                self.badge(step.status),
                seconds(step.duration_ms)
            ));
            lines.extend(step.message.iter().chain(&step.shown).flat_map(|text| quoted(text)));
        }
        if case.status != Status::Pass {
            lines.extend(
                attempt
                    .evidence
                    .iter()
                    .map(|folder| format!("      evidence: {}", self.out.join(folder).display())),
            );
            lines.extend(
                attempt
                    .kept
                    .iter()
                    .map(|folder| format!("      state kept in: {}", folder.display())),
            );
        }
        lines.join("\n")
    }

    /// Closes with what the local GitHub lacked, what tokens needed, the agents side by side, and the counts.
    pub fn finish(self, scorecard: &Scorecard) {
        let mut lacking: BTreeMap<&str, usize> = BTreeMap::new();
        for name in scorecard
            .cases
            .iter()
            .flat_map(|case| &case.attempts)
            .flat_map(|attempt| &attempt.unimplemented)
        {
            *lacking.entry(name).or_default() += 1;
        }
        if !lacking.is_empty() {
            self.print("\nCalled, but not implemented by the local GitHub:");
            for (name, cases) in lacking {
                self.print(&format!("  {} ({})", one_line(name), counted(cases, "case")));
            }
        }
        let attempts = scorecard.cases.iter().flat_map(|case| &case.attempts);
        let table = privilege::table(attempts.flat_map(|attempt| &attempt.tokens));
        if !table.is_empty() {
            self.print(&format!("\nLeast privilege:\n{}", printable(&table.join("\n"))));
        }
        let table = grid::table(&scorecard.cases);
        if !table.is_empty() {
            self.print(&format!("\n{}", table.join("\n")));
        }
        let steps = scorecard.cases.iter().flat_map(|case| &case.attempts).flat_map(|it| &it.steps);
        let unjudged = steps.flat_map(|step| &step.judged).count();
        if scorecard.no_judge && unjudged > 0 {
            self.print(&format!("\n--no-judge left out {}.", counted(unjudged, "check")));
        }
        let summary = scorecard.summary();
        let others = [
            (summary.fail, "failed"),
            (summary.error, "errored"),
            (summary.skip, "skipped"),
            (summary.na, "not applicable"),
        ];
        let mut counts = vec![format!("{} passed", summary.pass)];
        counts.extend(
            others
                .iter()
                .filter(|(count, _)| *count > 0)
                .map(|(count, word)| format!("{count} {word}")),
        );
        let took = seconds(self.started.elapsed().as_millis() as u64);
        self.print(&format!(
            "\n{} in {took}. Results are in {}",
            counts.join(", "),
            self.out.display()
        ));
        if summary.pass + summary.fail + summary.error == 0 {
            self.print("No case ran, so nothing was tested.");
        }
    }

    fn badge(&self, status: Status) -> String {
        let (word, style) = match status {
            Status::Pass => ("PASS ", Style::new().green()),
            Status::Fail => ("FAIL ", Style::new().red()),
            Status::Error => ("ERROR", Style::new().magenta()),
            Status::Skip => ("SKIP ", Style::new().yellow()),
            Status::Na => ("N/A  ", Style::new().dim()),
        };
        style.bold().force_styling(self.colour).apply_to(word).to_string()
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

/// The bar keeps a program's output from being read as ours, or as a command to a CI runner.
fn quoted(text: &str) -> Vec<String> {
    printable(text).lines().map(|line| format!("      | {line}")).collect()
}

fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

fn seconds(milliseconds: u64) -> String {
    format!("{:.2}s", milliseconds as f64 / 1000.0)
}
