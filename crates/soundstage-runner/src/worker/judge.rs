//! Holds a step's output against its expectations, and takes its captures.

use soundstage_core::capture::capture_all;
use soundstage_core::failure::Failure;
use soundstage_core::matchers::run_jq;
use soundstage_core::text::shorten;
use soundstage_core::variables::{Variables, as_text};
use soundstage_scenario::{Show, Step};

use super::scope::Deadline;
use super::stage::cannot;

/// The most characters that `show` puts in the results.
const LONGEST_SHOWN: usize = 64 << 10;

/// What a step yields.
#[derive(Debug, Clone)]
pub(super) struct Output {
    /// What a failure calls the text, such as "the response".
    pub(super) subject: &'static str,
    pub(super) text: String,
    pub(super) stderr: String,
}

impl Output {
    pub(super) fn new(subject: &'static str, text: String) -> Self {
        Self { subject, text, stderr: String::new() }
    }
}

/// What is taken from an output that met its expectations.
#[derive(Debug, Default)]
pub(super) struct Taken {
    pub(super) captured: Variables,
    pub(super) shown: Option<String>,
}

pub(super) async fn judge(
    step: &Step,
    output: Output,
    variables: Variables,
    deadline: &Deadline,
) -> Result<Taken, Failure> {
    let (expect, captures, show) = (step.expect.clone(), step.capture.clone(), step.show.clone());
    if expect.output.is_empty() && expect.stderr.is_empty() && captures.is_empty() && show.is_none()
    {
        return Ok(Taken::default());
    }
    // On a thread of its own, since a jq program or a search can outlast the step.
    let judging = tokio::task::spawn_blocking(move || {
        expect
            .output
            .iter()
            .try_for_each(|matcher| matcher.check(output.subject, &output.text, &variables))?;
        expect
            .stderr
            .iter()
            .try_for_each(|matcher| matcher.check("stderr", &output.stderr, &variables))?;
        let shown = show.map(|show| pick(&show, &output.text, &variables)).transpose()?;
        Ok(Taken { captured: capture_all(&captures, &output.text, &variables)?, shown })
    });
    deadline
        .bound(judging, "checking the expectations")
        .await?
        .map_err(cannot("check the expectations"))?
}

fn pick(show: &Show, output: &str, variables: &Variables) -> Result<String, Failure> {
    let text = match show {
        Show::All => output.to_owned(),
        Show::Jq(program) => {
            run_jq(program, output, variables)?.iter().map(as_text).collect::<Vec<_>>().join("\n")
        }
    };
    Ok(shorten(text.trim_end(), LONGEST_SHOWN).into_owned())
}
