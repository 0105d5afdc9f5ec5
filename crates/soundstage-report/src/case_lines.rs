//! How one case's result reads on the terminal.

use std::path::Path;

use console::Style;
use soundstage_core::conclusion::Verdict;
use soundstage_core::escape::log_text;
use soundstage_core::event::{Status, StepResult};

use crate::scorecard::{Attempt, CaseResult};
use crate::words::{self, seconds};

/// What every line below a case's first starts with.
const INDENT: &str = "      ";

/// Of the attempts that went wrong, this many are shown. The rest are in the results.
const MOST_ATTEMPTS: usize = 3;

#[derive(Clone, Copy)]
pub(crate) struct CaseLines<'a> {
    pub(crate) colour: bool,
    pub(crate) verbose: bool,
    pub(crate) out: &'a Path,
}

impl CaseLines<'_> {
    pub(crate) fn of(self, case: &CaseResult, name_is_shared: bool) -> String {
        let mut head = format!("{} {}", self.badge(case.status), one_line(&case.labels.name));
        if name_is_shared {
            head.push_str(&format!(" in {}", one_line(&case.labels.file.to_string_lossy())));
        }
        if case.attempts.is_empty() {
            return format!("{head}: {}", one_line(case.reason.as_deref().unwrap_or_default()));
        }
        let mut lines = vec![format!("{head} ({})", seconds(case.duration_ms))];
        self.attempts(case, &mut lines);
        lines.extend(words::findings(case).iter().map(|line| note(line)));
        if let Some(control) = case.control.as_ref().filter(|it| it.found.status.went_wrong()) {
            lines.extend(control.attempt.iter().flat_map(|attempt| self.places(attempt)));
        }
        if case.sweep.as_ref().is_some_and(Vec::is_empty) {
            lines.extend(case.reason.iter().flat_map(|reason| quoted(reason)));
        }
        let mut has_shown_output = false;
        for run in case.sweep.iter().flatten() {
            let is_survived = run.found.verdict == Verdict::Survived;
            if self.verbose || !is_survived {
                lines.push(note(&words::disturbance(run)));
            }
            if !is_survived {
                // One fault is often found many times, and each finding has much the same output.
                let reason = run.found.reason.as_deref().unwrap_or_default();
                let (gist, _) = reason.split_once("\nseen:").unwrap_or((reason, ""));
                lines.extend(quoted(if has_shown_output && !self.verbose { gist } else { reason }));
                has_shown_output |= gist != reason;
                lines.push(note(&format!("replay: {}", run.found.replay)));
                lines.extend(run.attempt.iter().flat_map(|attempt| self.places(attempt)));
            }
        }
        lines.join("\n")
    }

    fn attempts(self, case: &CaseResult, lines: &mut Vec<String>) {
        if let [only] = &case.attempts[..] {
            return self.attempt(only, lines);
        }
        let numbered = case.attempts.iter().zip(1..);
        let wanted = numbered.filter(|(attempt, _)| self.verbose || attempt.status != Status::Pass);
        for (attempt, number) in wanted.take(if self.verbose { usize::MAX } else { MOST_ATTEMPTS })
        {
            lines.push(note(&format!("attempt {number}: {}", words::status(attempt.status))));
            self.attempt(attempt, lines);
        }
        let needed =
            case.rate.as_ref().filter(|rate| rate.min_pass as usize != case.attempts.len());
        lines.extend(needed.map(|rate| note(&format!("{} must pass", rate.min_pass))));
    }

    fn attempt(self, attempt: &Attempt, lines: &mut Vec<String>) {
        let went_wrong = |step: &StepResult| step.status.went_wrong();
        if !attempt.steps.iter().any(|step| went_wrong(step) && step.message == attempt.reason) {
            lines.extend(attempt.reason.iter().flat_map(|reason| quoted(reason)));
        }
        let is_shown =
            |step: &&StepResult| self.verbose || step.shown.is_some() || went_wrong(step);
        for step in attempt.steps.iter().filter(is_shown) {
            let (badge, name) = (self.badge(step.status), one_line(&step.to_string()));
            lines.push(format!("{INDENT}{badge} {name} ({})", seconds(step.duration_ms)));
            lines.extend(step.message.iter().chain(&step.shown).flat_map(|text| quoted(text)));
        }
        if attempt.status != Status::Pass {
            lines.extend(self.places(attempt));
        }
    }

    fn places(self, attempt: &Attempt) -> impl Iterator<Item = String> {
        let evidence = attempt.evidence.as_ref().map(|folder| self.out.join(folder));
        let evidence = evidence.map(|folder| format!("evidence: {}", folder.display()));
        let kept = attempt.kept.as_ref().map(|it| format!("state kept in: {}", it.display()));
        evidence.into_iter().chain(kept).map(|line| note(&line))
    }

    fn badge(self, status: Status) -> String {
        let style = match status {
            Status::Pass => Style::new().green(),
            Status::Fail => Style::new().red(),
            Status::Error => Style::new().magenta(),
            Status::Skip => Style::new().yellow(),
            Status::Na => Style::new().dim(),
        };
        let word = format!("{:5}", words::status(status));
        style.bold().force_styling(self.colour).apply_to(word).to_string()
    }
}

fn note(text: &str) -> String {
    format!("{INDENT}{}", one_line(text))
}

/// The bar keeps a program's output from being read as ours.
fn quoted(text: &str) -> Vec<String> {
    log_text(text).lines().map(|line| format!("{INDENT}| {line}")).collect()
}

pub(crate) fn one_line(text: &str) -> String {
    log_text(&text.replace("\r\n", " ").replace(['\n', '\t'], " "))
}
