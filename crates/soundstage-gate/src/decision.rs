//! One use of the gate: a comparison, or one for each repro plan, and the verdict over all of them.

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use soundstage_core::problem::{Problem, suggest};

use crate::compare::compare_job;
use crate::out_folder::OutFolder;
use crate::outcome::{Comparison, Outcome, Progress, Verdict};
use crate::plans::{Plan, Plans, System};
use crate::settings::Settings;

/// Which repro plans to gate.
#[derive(Debug, Clone)]
pub struct PlanChoice {
    /// Where plans are kept.
    pub globs: Vec<String>,
    /// The path or the name of the one to gate, for a job of a matrix.
    pub only: Option<String>,
    /// The system that the gate runs on.
    pub system: System,
    /// The `soundstage` program, which runs a plan that is a scenario.
    pub soundstage: PathBuf,
}

/// The gate's whole answer. Every output is a rendering of it.
#[derive(Debug, Clone)]
pub struct Decision {
    /// The worst of the parts' verdicts.
    pub verdict: Verdict,
    pub(crate) reason: String,
    pub(crate) parts: Vec<Part>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Clone)]
pub(crate) enum Part {
    /// Two reports that were given.
    Judged(Outcome),
    Compared {
        plan: Option<String>,
        comparison: Comparison,
        evidence: PathBuf,
    },
}

impl Part {
    pub(crate) fn outcome(&self) -> &Outcome {
        match self {
            Self::Judged(outcome)
            | Self::Compared { comparison: Comparison { outcome, .. }, .. } => outcome,
        }
    }

    pub(crate) fn plan(&self) -> Option<&str> {
        match self {
            Self::Judged(_) => None,
            Self::Compared { plan, .. } => plan.as_deref(),
        }
    }
}

impl From<Outcome> for Decision {
    fn from(outcome: Outcome) -> Self {
        Self::over(vec![Part::Judged(outcome)], Vec::new())
    }
}

impl Decision {
    fn over(parts: Vec<Part>, notes: Vec<String>) -> Self {
        // `max_by_key` takes the last of equals.
        let worst = parts.iter().rev().max_by_key(|part| part.outcome().verdict);
        let verdict = worst.map_or(Verdict::NotApplicable, |part| part.outcome().verdict);
        let reason = match worst.map(|part| (part.plan(), &part.outcome().reason)) {
            Some((Some(plan), reason)) => format!("{plan}: {reason}"),
            Some((None, reason)) => reason.clone(),
            None => {
                "The change adds or edits no repro plan for this system, so nothing was run.".into()
            }
        };
        Self { verdict, reason, parts, notes }
    }
}

/// Runs the gate. `settings.evidence` is not read: each comparison gets a new folder in `out`, or in the temp folder.
pub fn decide(
    settings: &Settings,
    plans: Option<&PlanChoice>,
    out: Option<&Path>,
    progress: &mut dyn FnMut(Option<&str>, Progress<'_>),
) -> Result<Decision, Problem> {
    let mut notes = Vec::new();
    let jobs = match plans {
        Some(choice) => plan_jobs(settings, choice, &mut notes)?,
        None => vec![("tests".to_owned(), settings.clone())],
    };
    let mut parts = Vec::new();
    if !jobs.is_empty() {
        let out = OutFolder::new(out)?;
        for (name, mut job) in jobs {
            if settings.stop.load(Ordering::SeqCst) {
                return Err(Problem::new("interrupted"));
            }
            job.evidence = out.folder_for(&name)?;
            let is_filled = job.command != settings.command;
            let comparison =
                compare_job(&job, is_filled, &mut |step| progress(job.plan.as_deref(), step))?;
            parts.push(Part::Compared { plan: job.plan, comparison, evidence: job.evidence });
        }
    }
    Ok(Decision::over(parts, notes))
}

/// A name and the settings for each plan that is gated here.
fn plan_jobs(
    settings: &Settings,
    choice: &PlanChoice,
    notes: &mut Vec<String>,
) -> Result<Vec<(String, Settings)>, Problem> {
    let mut plans =
        Plans::find(&settings.folder, &settings.base, settings.head.as_deref(), &choice.globs)?;
    notes.append(&mut plans.notes);
    if let Some(only) = &choice.only {
        let hint = suggest(only, plans.repro.iter().map(|plan| plan.path.as_str()));
        plans.repro.retain(|plan| plan.path == *only || plan.name == *only);
        if plans.repro.is_empty() {
            return Err(Problem::new(format!("{only} is no repro plan of this change")).hint(hint));
        }
    }
    let mut jobs = Vec::new();
    for plan in &plans.repro {
        match plan.system.filter(|system| *system != choice.system) {
            // A job that was started for one plan must not pass by leaving it out.
            Some(system) if choice.only.is_some() => {
                return Err(Problem::new(format!("{} is for {}", plan.path, system.suffix()))
                    .hint("run this job on that system"));
            }
            Some(system) => {
                notes.push(format!("{} is gated on {} only.", plan.path, system.suffix()))
            }
            None => {
                let path = relative(&plan.path, &plans.prefix);
                let command = command_for(plan, &path, &settings.command, &choice.soundstage)?;
                let mut job =
                    Settings { plan: Some(plan.path.clone()), command, ..settings.clone() };
                if settings.command.is_empty() {
                    // The program may have been installed under another name.
                    job.runner = Some("soundstage".into());
                }
                jobs.push((plan.name.clone(), job));
            }
        }
    }
    Ok(jobs)
}

fn command_for(
    plan: &Plan,
    path: &str,
    given: &[String],
    soundstage: &Path,
) -> Result<Vec<String>, Problem> {
    if given.is_empty() {
        // A detected command would run every test, and perhaps not the plan.
        return if path.ends_with(".yaml") || path.ends_with(".yml") {
            Ok(vec![soundstage.to_string_lossy().into_owned(), "run".into(), path.into()])
        } else {
            Err(Problem::new(format!("{} is no scenario, so it needs a test command", plan.path))
                .hint("give one after `--`, such as: -- pytest '{plan}'"))
        };
    }
    // A path may hold anything, so it never becomes part of a longer argument, which may be shell text.
    let fill = |argument: &String| match argument.as_str() {
        "{plan}" => Ok(path.to_owned()),
        text if text.contains("{plan}") => {
            Err(Problem::new("{plan} must be an argument by itself")
                .hint("in shell text, write \"$PLAN\""))
        }
        text => Ok(text
            .replace("{plan.name}", &plan.name)
            .replace("{plan.issue}", &plan.issue.to_string())),
    };
    given.iter().map(fill).collect()
}

/// A path from the root, as seen from the folder `prefix`, and never to be taken for a flag.
fn relative(path: &str, prefix: &str) -> String {
    let (mut path, mut prefix) = (path, prefix);
    while let (Some((one, rest)), Some((other, left))) =
        (path.split_once('/'), prefix.split_once('/'))
        && one == other
    {
        (path, prefix) = (rest, left);
    }
    let up = "../".repeat(prefix.matches('/').count());
    format!("{}{path}", if up.is_empty() && path.starts_with('-') { "./" } else { &up })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plans_path_starts_where_the_command_runs() {
        assert_eq!(relative("app/tests/a", "app/"), "tests/a");
        assert_eq!(relative("app/tests/a", "app/src/deep/"), "../../tests/a");
        assert_eq!(relative("-x/a", ""), "./-x/a");
    }

    #[test]
    fn a_path_fills_only_a_whole_argument() {
        let plan =
            Plan { path: "$(x)/p.py".into(), name: "repro-issue-7".into(), issue: 7, system: None };
        let command = |given: &[&str]| {
            let given: Vec<String> = given.iter().map(|word| word.to_string()).collect();
            command_for(&plan, &plan.path, &given, Path::new("soundstage"))
        };
        assert_eq!(
            command(&["{plan}", "T{plan.issue}", "--test={plan.name}"]).unwrap(),
            ["$(x)/p.py", "T7", "--test=repro-issue-7"]
        );
        assert!(command(&["sh", "-c", "pytest {plan}"]).is_err());
        assert!(command(&[]).unwrap_err().title.contains("needs a test command"));
    }
}
