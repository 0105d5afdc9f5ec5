//! One attempt at a case, from claiming its scratch folder to removing it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;
use std::{env, fs, io};

use soundstage_core::event::{CaseEvent, Event, Judgement, Outcome, Status, StepResult, Version};
use soundstage_core::mask::Masker;
use soundstage_core::model::{ModelMode, TurnUsage};
use soundstage_core::variables::Variables;
use soundstage_process::{Isolation, Scratch, base_env};
use soundstage_report::OutDir;
use soundstage_scenario::Case;
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::requires::desktop_env;
use super::worker_process::WorkerProcess;
use super::{evidence, keys};
use crate::live::session::{Live, Turn};
use crate::protocol::{Folders, Job, Order, Report, random_word};
use crate::{gateway, way_out};

/// What all the attempts of a run have in common.
pub(super) struct Shared {
    pub(super) isolation: Isolation,
    pub(super) live: Option<Arc<Live>>,
    pub(super) keep: bool,
    pub(super) model: ModelMode,
    pub(super) no_judge: bool,
    pub(super) cache: PathBuf,
    pub(super) keys: PathBuf,
    pub(super) out: Arc<OutDir>,
    pub(super) masker: Masker,
    pub(super) events: UnboundedSender<Event>,
    /// Asks cases to end and tear down.
    pub(super) interrupt: CancellationToken,
    /// Ends them with no teardown.
    pub(super) abort: CancellationToken,
}

impl Shared {
    fn keeps(&self, outcome: &Outcome) -> bool {
        self.keep && outcome.status != Status::Pass && !self.interrupt.is_cancelled()
    }

    /// Everything that a case says passes through here, so this is where it is masked.
    pub(super) fn tell(&self, index: usize, report: Report) {
        let mask = |text: String| self.masker.text(&text);
        let mask_judgement = |it: Judgement| Judgement {
            criterion: mask(it.criterion),
            reasoning: mask(it.reasoning),
            ..it
        };
        let mask_usage = |usage| match usage {
            TurnUsage::Unknown { not_available } => {
                TurnUsage::Unknown { not_available: mask(not_available) }
            }
            known => known,
        };
        let event = match report {
            Report::Version(version) => {
                Event::Version(Version { version: version.version.map(mask), ..version })
            }
            Report::Case(event) => Event::Case(
                index,
                match event {
                    CaseEvent::Started => CaseEvent::Started,
                    CaseEvent::Doing(what) => CaseEvent::Doing(mask(what)),
                    CaseEvent::Step(step) => CaseEvent::Step(StepResult {
                        name: mask(step.name),
                        message: step.message.map(mask),
                        shown: step.shown.map(mask),
                        judged: step.judged.into_iter().map(mask_judgement).collect(),
                        phases: step.phases.into_iter().map(mask).collect(),
                        ..step
                    }),
                    CaseEvent::Ended(outcome) => CaseEvent::Ended(Outcome {
                        reason: outcome.reason.map(mask),
                        usage: outcome.usage.into_iter().map(mask_usage).collect(),
                        ..outcome
                    }),
                },
            ),
        };
        drop(self.events.send(event));
    }
}

/// The caller's values for a case's `pass_env`.
pub(crate) fn passed_variables(case: &Case) -> Variables {
    case.pass_env
        .iter()
        .filter_map(|name| Some((name, env::var_os(name)?.to_string_lossy().into_owned())))
        .collect()
}

pub(super) async fn attempt(index: usize, case: Case, shared: &Arc<Shared>) -> Outcome {
    shared.tell(index, Report::Case(CaseEvent::Started));
    let started = Instant::now();
    let outcome = match &shared.live {
        Some(live) => in_repository(index, case, live, shared).await,
        None => in_scratch(index, case, None, shared).await,
    };
    let outcome = outcome.unwrap_or_else(cannot_set_up);
    Outcome { duration_ms: started.elapsed().as_millis() as u64, ..outcome }
}

fn cannot_set_up(cause: io::Error) -> Outcome {
    error(format!("cannot set up the case: {cause}"))
}

/// The resets are the parent's, so the one after the case happens whatever became of its worker.
async fn in_repository(
    index: usize,
    case: Case,
    live: &Arc<Live>,
    shared: &Arc<Shared>,
) -> io::Result<Outcome> {
    let resetting =
        || shared.tell(index, Report::Case(CaseEvent::Doing("resetting the repository".into())));
    resetting();
    let (beginning, stop) = (Arc::clone(live), shared.interrupt.clone());
    let turn = match tokio::task::spawn_blocking(move || beginning.begin(stop)).await? {
        Ok(turn) => turn,
        Err(reason) => return Ok(error(reason)),
    };
    let outcome = in_scratch(index, case, Some(&turn), shared).await.unwrap_or_else(cannot_set_up);
    if turn.lost.is_cancelled() {
        return Ok(Outcome { status: Status::Error, reason: Some(live.loss()), ..outcome });
    }
    resetting();
    let (live, keep, stop) = (Arc::clone(live), shared.keeps(&outcome), shared.abort.clone());
    Ok(tokio::task::spawn_blocking(move || live.end(outcome, keep, stop)).await?)
}

async fn in_scratch(
    index: usize,
    case: Case,
    turn: Option<&Turn>,
    shared: &Arc<Shared>,
) -> io::Result<Outcome> {
    let scratch = Scratch::claim()?;
    let folders = Folders::new(scratch.path());
    for folder in [&folders.home, &folders.tmp, &folders.evidence] {
        fs::create_dir(folder)?;
    }
    let id = shared.masker.text(&case.id);
    let outcome = play(index, case, turn, &folders, shared).await?;
    let shared = Arc::clone(shared);
    let clear_up = move || {
        let mut outcome = match evidence::file(&folders.evidence, &shared.out, &id, &shared.masker)
        {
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
        // A live case's programs may have written the caller's token anywhere in it.
        if shared.keeps(&outcome) && shared.live.is_none() {
            outcome.kept = Some(scratch.keep()?);
        }
        Ok(outcome)
    };
    tokio::task::spawn_blocking(clear_up).await?
}

async fn play(
    index: usize,
    case: Case,
    turn: Option<&Turn>,
    folders: &Folders,
    shared: &Shared,
) -> io::Result<Outcome> {
    let password = random_word();
    let needs_way_out = shared.isolation == Isolation::Namespace && !case.allow.is_empty();
    let _way_out =
        needs_way_out.then(|| way_out::serve(&folders.outside, &password)).transpose()?;
    let provider = match keys::provider(&case, shared.model) {
        Ok(provider) => provider,
        Err(failure) => return Ok(Err(failure).into()),
    };
    let caller_env = match desktop_env(&case, shared.out.root()) {
        Ok(caller_env) => caller_env,
        Err(failure) => return Ok(Err(failure).into()),
    };
    let key = provider.as_ref().and_then(keys::provider_key);
    let needs_gateway = provider.is_some() || case.judge.is_some() || !case.mcp.is_empty();
    let _gateway =
        needs_gateway.then(|| gateway::serve(&folders.gateway, &password, key)).transpose()?;
    let job = Job {
        model: shared.model,
        provider,
        no_judge: shared.no_judge,
        judge_key: keys::judge_key(&case).filter(|_| !shared.no_judge),
        caller_env,
        base_env: base_env(&folders.home, &folders.tmp),
        passed: passed_variables(&case),
        cache: shared.cache.clone(),
        keys: shared.keys.clone(),
        keep: shared.keep,
        password,
        live: turn.map(|turn| turn.ticket.clone()),
        case,
    };
    let mut worker =
        WorkerProcess::start(shared.isolation, &folders.root, &Order::Play(Box::new(job))).await?;
    let mut outcome = None;
    let mut interrupted = false;
    let lost = turn.map(|turn| turn.lost.clone()).unwrap_or_default();
    let mut doing = String::from("starting");
    loop {
        tokio::select! {
            report = worker.report() => match report {
                Some(Report::Case(CaseEvent::Ended(ended))) => outcome = Some(ended),
                Some(report) => {
                    if let Report::Case(CaseEvent::Doing(what)) = &report {
                        doing.clone_from(what);
                    }
                    shared.tell(index, report);
                }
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
