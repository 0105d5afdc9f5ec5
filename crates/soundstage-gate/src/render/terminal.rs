//! The table that a person reads.

use soundstage_core::escape::log_text;

use super::words;
use crate::decision::{Decision, Part};
use crate::outcome::Verdict;

impl Decision {
    /// The files, the tests, the red messages and, last, the verdict.
    pub fn table(&self, colour: bool) -> String {
        let mut lines = Vec::new();
        for part in &self.parts {
            describe(part, &mut lines);
            if self.parts.len() > 1 {
                let outcome = part.outcome();
                lines.push(format!(
                    "This plan is {}: {}\n",
                    words::verdict(outcome.verdict),
                    outcome.reason
                ));
            }
        }
        lines.extend(self.notes.iter().map(|note| format!("Note: {note}")));
        if self.verdict == Verdict::Proven {
            lines.push(words::CAVEAT.into());
        }
        lines.push(String::new());
        let word = words::verdict(self.verdict);
        let word = match self.verdict {
            _ if !colour => word.to_owned(),
            Verdict::Proven | Verdict::NotApplicable => format!("\x1b[1;32m{word}\x1b[0m"),
            Verdict::Inconclusive => format!("\x1b[1;33m{word}\x1b[0m"),
            Verdict::NotReproduced | Verdict::NotFixed => format!("\x1b[1;31m{word}\x1b[0m"),
        };
        format!("{}{word}: {}", log_text(&lines.join("\n")), log_text(&self.reason))
    }
}

fn describe(part: &Part, lines: &mut Vec<String>) {
    if let Part::Compared { plan, comparison, evidence } = part {
        let plan = plan.iter().map(|plan| ("Plan", vec![words::name(plan)]));
        let logs = ("Logs", vec![evidence.display().to_string()]);
        for (mut label, values) in plan.chain(words::facts(comparison)).chain([logs]) {
            for value in values {
                lines.push(format!("{:18}{value}", std::mem::take(&mut label)));
            }
        }
        lines.push(String::new());
    }
    let (rows, rest) = words::rows(part.outcome());
    // The id comes last, so that a long or a wide one cannot push the columns apart.
    let row = |base, head, role, id: &str| format!("{base:9}{head:9}{role:13}{id}");
    if !rows.is_empty() {
        lines.push(row("BASE", "HEAD", "COUNTS AS", "TEST"));
    }
    for test in rows {
        let (base, head) = (words::seen(test.base), words::seen(test.head));
        lines.push(row(base, head, words::role(test.role), &words::name(&test.id)));
        for (label, message) in words::reds(test) {
            lines.push(format!("    {label}"));
            lines.extend(message.lines().map(|line| format!("    | {line}")));
        }
    }
    lines.extend(rest);
    if !part.outcome().tests.is_empty() {
        lines.push(String::new());
    }
}
