//! A case's sweep: one run for each thing that can go wrong with each of its calls and deliveries.

use std::sync::Arc;

use soundstage_core::conclusion::{Disturbed, Verdict};
use soundstage_core::escape::tidy_shell_word;
use soundstage_core::event::{Status, Trial};
use soundstage_core::problem::suggest;
use soundstage_core::sweep::{Disturbance, Sighting};
use soundstage_core::text::counted;
use tokio::sync::Mutex;

use super::case_run::CaseRun;
use super::options::Sweep;
use super::trial::{Cue, play};
use crate::part::{Finding, Notes, Part};

pub(super) async fn run(
    run: &Arc<CaseRun>,
    sweep: &Sweep,
    notes: Notes,
    sightings: Vec<Sighting>,
) -> Vec<Disturbed> {
    let all = sightings.iter().flat_map(|Sighting { target, harms }| {
        harms.iter().map(|harm| Disturbance { harm: *harm, target: target.clone() })
    });
    let all: Vec<Disturbance> = all.collect();
    let chosen = sweep.only.as_ref().map_or(&all[..], std::slice::from_ref);
    let (notes, turn) = (Arc::new(notes), Arc::new(Mutex::new(())));
    let mut tasks = Vec::new();
    for (index, disturbance) in chosen.iter().enumerate() {
        let (run, notes, turn) = (Arc::clone(run), Arc::clone(&notes), Arc::clone(&turn));
        let (trial, disturbance) =
            (Trial::Disturbed { index, of: chosen.len() }, disturbance.clone());
        tasks.push(tokio::spawn(async move {
            let _turn = if run.shares_ports() { Some(turn.lock().await) } else { None };
            let _slot = run.shared.slots.acquire().await;
            disturb(&run, trial, disturbance, &notes).await
        }));
    }
    let mut runs = Vec::new();
    for (task, disturbance) in tasks.into_iter().zip(chosen) {
        let (verdict, mut reason) =
            task.await.unwrap_or_else(|error| (Verdict::Error, Some(error.to_string())));
        if verdict == Verdict::NotFired && !all.is_empty() && !all.contains(disturbance) {
            let known: Vec<String> = all.iter().map(Disturbance::to_string).collect();
            let hint = suggest(&disturbance.to_string(), known.iter().map(String::as_str));
            reason = reason.map(|reason| format!("{reason}; {hint}"));
        }
        runs.push(Disturbed {
            disturbance: disturbance.to_string(),
            description: disturbance.describe(),
            verdict,
            reason,
            replay: replay(run, sweep, disturbance),
        });
    }
    runs
}

async fn disturb(
    run: &Arc<CaseRun>,
    trial: Trial,
    disturbance: Disturbance,
    notes: &Notes,
) -> (Verdict, Option<String>) {
    if let Some(excuse) = run.excuse() {
        return (Verdict::Error, excuse.reason);
    }
    let name = run.shared.masker.text(&disturbance.to_string());
    let words = name.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let folder: String = words.collect::<Vec<_>>().join("-").chars().take(100).collect();
    let number = if let Trial::Disturbed { index, .. } = trial { index + 1 } else { 0 };
    let part = Part::Disturbed(disturbance, notes.clone());
    let cue = Cue::new(trial, format!("sweep/{number:03}-{folder}"), part);
    let (outcome, finding) = play(run, run.case.clone(), cue).await;
    match (outcome.status, finding) {
        (Status::Pass, Some(Finding::Fired(true))) => (Verdict::Survived, None),
        (Status::Fail, Some(Finding::Fired(true))) => (Verdict::Broke, outcome.reason),
        (Status::Fail, Some(Finding::Fired(false))) => {
            let preface = "an invariant failed, although the disturbance never fired";
            (Verdict::Error, outcome.reason.map(|reason| format!("{preface}: {reason}")))
        }
        (_, Some(Finding::Fired(false))) => (Verdict::NotFired, outcome.reason),
        _ => (Verdict::Error, outcome.reason),
    }
}

fn replay(run: &CaseRun, sweep: &Sweep, disturbance: &Disturbance) -> String {
    let case = &run.case;
    let mut words = vec!["soundstage".into(), "run".into(), case.file.display().to_string()];
    if !case.row.is_empty() {
        words.extend(["-k".to_owned(), case.id.clone()]);
    }
    words.extend(sweep.flags.iter().cloned());
    words.extend(["--disturb".to_owned(), disturbance.to_string()]);
    // Quoting could break up a secret, so it is masked first.
    let quoted = words.iter().map(|word| tidy_shell_word(&run.shared.masker.text(word)));
    quoted.collect::<Vec<_>>().join(" ")
}

/// What the runs make of the case. A sweep in which nothing fired has shown nothing.
pub(super) fn judge(runs: &[Disturbed]) -> (Status, Option<String>) {
    let with = |verdict| runs.iter().filter(|run| run.verdict == verdict).collect::<Vec<_>>();
    let total = counted(runs.len(), "disturbance");
    let tell = |some: &[&Disturbed], what: &str| {
        let Disturbed { description, reason, replay, .. } = some.first()?;
        let reason = reason.as_deref().unwrap_or_default();
        Some(format!(
            "{} of {total} {what}. When {description}: {reason}\nreplay: {replay}",
            some.len()
        ))
    };
    if let Some(reason) = tell(&with(Verdict::Broke), "broke an invariant") {
        return (Status::Fail, Some(reason));
    }
    let nothing_fired = || {
        let nothing = "there is nothing to disturb: no agent or service called GitHub, and no webhook was sent";
        tell(&with(Verdict::NotFired), "never fired").unwrap_or(nothing.to_owned())
    };
    let reason = tell(&with(Verdict::Error), "could not be judged")
        .or_else(|| with(Verdict::Survived).is_empty().then(nothing_fired));
    (if reason.is_some() { Status::Error } else { Status::Pass }, reason)
}
