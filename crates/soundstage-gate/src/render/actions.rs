//! The job summary and the annotations of GitHub Actions.

use soundstage_core::escape::{Level, annotation, code_block, markdown};
use soundstage_core::text::shorten;

use super::words;
use crate::decision::{Decision, Part};
use crate::outcome::{Role, Verdict};

/// GitHub drops a step's summary that is over 1 MiB, and other commands of the step may write to it too.
const SUMMARY_BYTES: usize = 500_000;
/// GitHub shows ten annotations of a level for a step. One is the verdict.
const TEST_ANNOTATIONS: usize = 9;
const LONGEST_REASON: usize = 2000;

impl Decision {
    /// Markdown to append to `GITHUB_STEP_SUMMARY`.
    pub fn job_summary(&self) -> String {
        let mut blocks =
            vec![format!("\n## Gate: {}\n", words::verdict(self.verdict)), sentence(&self.reason)];
        if self.verdict == Verdict::Proven {
            blocks.push(format!("{}\n", words::CAVEAT));
        }
        blocks.extend(self.notes.iter().map(|note| sentence(note)));
        for part in &self.parts {
            if let Some(plan) = part.plan() {
                let verdict = words::verdict(part.outcome().verdict);
                blocks.push(format!("### {}: {verdict}\n", markdown(plan)));
            }
            if self.parts.len() > 1 {
                blocks.push(sentence(&part.outcome().reason));
            }
            describe(part, &mut blocks);
        }
        let mut summary = String::new();
        for block in blocks {
            if summary.len() + block.len() > SUMMARY_BYTES {
                return summary + "The rest is in the job's log.\n";
            }
            summary.extend([&block, "\n"]);
        }
        summary
    }

    /// Workflow commands, one a line: the verdict, and the tests that decided it.
    pub fn annotations(&self) -> Vec<String> {
        let level = match self.verdict {
            Verdict::Proven | Verdict::NotApplicable => Level::Notice,
            _ => Level::Error,
        };
        let title = format!("Gate: {}", words::verdict(self.verdict));
        let mut lines =
            vec![annotation(level, None, &title, &shorten(&self.reason, LONGEST_REASON))];
        lines.extend(self.notes.iter().map(|note| annotation(Level::Warning, None, "Gate", note)));
        let tests = self.parts.iter().flat_map(|part| {
            words::rows(part.outcome()).0.into_iter().filter_map(|test| {
                let level = match test.role {
                    Role::Proves => Level::Notice,
                    Role::Doubtful => Level::Warning,
                    Role::StillRed | Role::Broken => Level::Error,
                    Role::Listed | Role::Quiet => return None,
                };
                let mut message =
                    format!("base: {}, head: {}", words::seen(test.base), words::seen(test.head));
                for (label, text) in words::reds(test) {
                    message.extend(["\n", &label, ":\n", &text]);
                }
                let title = format!("{} ({})", words::name(&test.id), words::role(test.role));
                let file = test.file.as_deref().or(part.plan());
                Some(annotation(level, file.map(|file| (file, None)), &title, &message))
            })
        });
        lines.extend(tests.take(TEST_ANNOTATIONS));
        lines
    }
}

fn sentence(text: &str) -> String {
    format!("{}\n", markdown(&shorten(text, LONGEST_REASON)))
}

fn describe(part: &Part, blocks: &mut Vec<String>) {
    let (rows, rest) = words::rows(part.outcome());
    if !rows.is_empty() {
        let mut table =
            String::from("| Test | Base | Head | Counts as |\n| --- | --- | --- | --- |\n");
        for test in &rows {
            let id = markdown(&words::name(&test.id));
            let cells =
                [&id, words::seen(test.base), words::seen(test.head), words::role(test.role)];
            table.extend(["| ", &cells.join(" | "), " |\n"]);
        }
        blocks.push(table);
    }
    blocks.extend(rest.as_deref().map(sentence));
    for test in rows {
        for (label, message) in words::reds(test) {
            let id = markdown(&words::name(&test.id));
            blocks.push(format!("**{label}** in {id}\n\n{}", code_block(&message)));
        }
    }
    if let Part::Compared { comparison, .. } = part {
        let items = words::facts(comparison)
            .into_iter()
            .map(|(label, values)| format!("- {label}: {}\n", markdown(&values.join(", "))));
        blocks.push(items.collect());
    }
}
