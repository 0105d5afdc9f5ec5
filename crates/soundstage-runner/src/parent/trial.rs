//! One trial of a case, from claiming its scratch folder to removing it.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Instant;
use std::{env, fs, io};

use soundstage_core::event::{Event, Outcome, Status, Trial, TrialEvent};
use soundstage_process::{Isolation, Scratch, base_env};
use soundstage_scenario::Case;

use super::case_run::CaseRun;
use super::requires::desktop_env;
use super::worker_process::WorkerProcess;
use super::{evidence, keys};
use crate::live::session::{Live, Turn};
use crate::part::{Finding, Part};
use crate::protocol::{Folders, Job, Order, Report, random_word};
use crate::{gateway, way_out};

/// Which trial to play, and how.
pub(super) struct Cue {
    trial: Trial,
    /// Where its evidence goes, within the case's.
    folder: String,
    part: Part,
    /// What its worker has found.
    finding: Option<Finding>,
}

impl Cue {
    pub(super) fn new(trial: Trial, folder: String, part: Part) -> Self {
        Self { trial, folder, part, finding: None }
    }

    fn tell(&self, run: &CaseRun, event: TrialEvent) {
        run.shared.tell(Event::Trial(run.index, self.trial, event));
    }

    /// A control run is meant to fail.
    fn may_keep(&self, run: &CaseRun) -> bool {
        run.shared.options.keep && self.trial != Trial::Control
    }

    fn keeps(&self, run: &CaseRun, outcome: &Outcome) -> bool {
        self.may_keep(run) && outcome.status != Status::Pass && !run.shared.interrupt.is_cancelled()
    }

    /// Most runs of a sweep are survived, and nobody looks at those unless they asked for one.
    fn files_evidence(&self, outcome: &Outcome) -> bool {
        !matches!((self.trial, outcome.status), (Trial::Disturbed { of: 2.., .. }, Status::Pass))
    }
}

pub(super) async fn play(
    run: &Arc<CaseRun>,
    case: Case,
    mut cue: Cue,
) -> (Outcome, Option<Finding>) {
    cue.tell(run, TrialEvent::Started);
    let started = Instant::now();
    let outcome = match &run.shared.options.live {
        Some(live) => in_repository(run, case, &mut cue, live).await,
        None => in_scratch(run, case, &mut cue, None).await,
    };
    let duration_ms = started.elapsed().as_millis() as u64;
    run.duration_ms.fetch_add(duration_ms, Ordering::Relaxed);
    let outcome = Outcome { duration_ms, ..outcome.unwrap_or_else(cannot_set_up) };
    cue.tell(run, TrialEvent::Ended(outcome.clone()));
    (outcome, cue.finding)
}

fn cannot_set_up(cause: io::Error) -> Outcome {
    error(format!("cannot set up the case: {cause}"))
}

/// The resets are the parent's, so the one after the case happens whatever became of its worker.
async fn in_repository(
    run: &Arc<CaseRun>,
    case: Case,
    cue: &mut Cue,
    live: &Arc<Live>,
) -> io::Result<Outcome> {
    let resetting = || TrialEvent::Doing("resetting the repository".into());
    cue.tell(run, resetting());
    let (beginning, stop) = (Arc::clone(live), run.shared.interrupt.clone());
    let turn = match tokio::task::spawn_blocking(move || beginning.begin(stop)).await? {
        Ok(turn) => turn,
        Err(reason) => return Ok(error(reason)),
    };
    let outcome = in_scratch(run, case, cue, Some(&turn)).await.unwrap_or_else(cannot_set_up);
    if turn.lost.is_cancelled() {
        return Ok(Outcome { status: Status::Error, reason: Some(live.loss()), ..outcome });
    }
    cue.tell(run, resetting());
    let (live, keep, stop) = (Arc::clone(live), cue.keeps(run, &outcome), run.shared.abort.clone());
    Ok(tokio::task::spawn_blocking(move || live.end(outcome, keep, stop)).await?)
}

async fn in_scratch(
    run: &Arc<CaseRun>,
    case: Case,
    cue: &mut Cue,
    turn: Option<&Turn>,
) -> io::Result<Outcome> {
    let scratch = Scratch::claim()?;
    let folders = Folders::new(scratch.path());
    for folder in [&folders.home, &folders.tmp, &folders.evidence] {
        fs::create_dir(folder)?;
    }
    let outcome = blame_full_disk(in_worker(run, case, cue, turn, &folders).await?, &scratch);
    // A live case's programs may have written the caller's token anywhere in it.
    let keeps = cue.keeps(run, &outcome) && turn.is_none();
    let name = cue.files_evidence(&outcome).then(|| cue.folder.clone());
    let run = Arc::clone(run);
    let clear_up = move || {
        let (out, masker) = (&run.shared.options.out, &run.shared.masker);
        let filed = name.map_or(Ok(None), |name| {
            evidence::file(&folders.evidence, out, || Ok(run.evidence_folder()?.join(name)), masker)
        });
        let mut outcome = match filed {
            Ok(evidence) => Outcome { evidence, ..outcome },
            Err(cause) if outcome.status == Status::Pass => {
                error(format!("cannot write the evidence: {cause}"))
            }
            Err(cause) => Outcome {
                reason: outcome
                    .reason
                    .map(|why| format!("{why}\ncannot write the evidence: {cause}")),
                ..outcome
            },
        };
        if keeps {
            outcome.kept = Some(scratch.keep()?);
        }
        Ok(outcome)
    };
    tokio::task::spawn_blocking(clear_up).await?
}

/// Whatever fails on a full disk says nothing about the subject. A program that gave up may have freed some room again.
fn blame_full_disk(outcome: Outcome, scratch: &Scratch) -> Outcome {
    let Some(reason) = outcome.reason.as_ref().filter(|_| outcome.status.went_wrong()) else {
        return outcome;
    };
    let least = if reason.contains("No space left on device") { 256 << 20 } else { 256 << 10 };
    if scratch.room().is_none_or(|room| room >= least) {
        return outcome;
    }
    let temp = env::temp_dir();
    let cause =
        format!("the disk that holds {} is full; free some room, or set TMPDIR", temp.display());
    Outcome { status: Status::Error, reason: Some(format!("{cause}\n{reason}")), ..outcome }
}

async fn in_worker(
    run: &CaseRun,
    case: Case,
    cue: &mut Cue,
    turn: Option<&Turn>,
    folders: &Folders,
) -> io::Result<Outcome> {
    let (shared, options) = (&run.shared, &run.shared.options);
    let password = random_word();
    let needs_way_out = shared.isolation() == Isolation::Namespace && !case.allow.is_empty();
    let _way_out =
        needs_way_out.then(|| way_out::serve(&folders.outside, &password)).transpose()?;
    let provider = match keys::provider(&case, options.model) {
        Ok(provider) => provider,
        Err(failure) => return Ok(Err(failure).into()),
    };
    let caller_env = match desktop_env(&case, options.out.root()) {
        Ok(caller_env) => caller_env,
        Err(failure) => return Ok(Err(failure).into()),
    };
    let key = provider.as_ref().and_then(keys::provider_key);
    let needs_gateway = provider.is_some() || case.judge.is_some() || !case.mcp.is_empty();
    let _gateway =
        needs_gateway.then(|| gateway::serve(&folders.gateway, &password, key)).transpose()?;
    let job = Job {
        model: options.model,
        provider,
        no_judge: options.no_judge,
        judge_key: keys::judge_key(&case).filter(|_| !options.no_judge),
        caller_env,
        base_env: base_env(&folders.home, &folders.tmp),
        passed: keys::passed_variables(&case),
        cache: shared.cache.clone(),
        keys: shared.keys.clone(),
        keep: cue.may_keep(run),
        part: cue.part.clone(),
        password,
        live: turn.map(|turn| turn.ticket.clone()),
        case,
    };
    let mut worker =
        WorkerProcess::start(shared.isolation(), &folders.root, &Order::Play(Box::new(job)))
            .await?;
    let mut outcome = None;
    let mut interrupted = false;
    let lost = turn.map(|turn| turn.lost.clone()).unwrap_or_default();
    let mut doing = String::from("starting");
    loop {
        tokio::select! {
            report = worker.report() => match report {
                Some(Report::Trial(TrialEvent::Ended(ended))) => outcome = Some(ended),
                Some(Report::Trial(event)) => {
                    if let TrialEvent::Doing(what) = &event {
                        doing.clone_from(what);
                    }
                    cue.tell(run, event);
                }
                Some(Report::Version(version)) => shared.tell(Event::Version(version)),
                Some(Report::Finding(finding)) => cue.finding = Some(finding),
                None => break,
            },
            () = shared.interrupt.cancelled(), if !interrupted => {
                interrupted = true;
                worker.interrupt().await;
            }
            // The repository is another run's now, which even teardown would disturb.
            () = lost.cancelled() => {
                worker.kill().await;
                return Ok(error("the lock was lost".to_owned()));
            }
            () = shared.abort.cancelled() => {
                worker.kill().await;
                return Ok(outcome.unwrap_or_else(|| error("interrupted, and stopped before teardown had ended".to_owned())));
            }
        }
    }
    let complaint = worker.finish().await.err().unwrap_or_default();
    Ok(outcome.unwrap_or_else(|| {
        error(format!("the case ended with no result, at `{doing}`\n{complaint}"))
    }))
}

fn error(reason: String) -> Outcome {
    Outcome::new(Status::Error, Some(reason))
}
