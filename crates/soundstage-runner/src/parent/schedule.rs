//! Runs cases side by side, and answers signals.

use std::collections::BTreeSet;
use std::io;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Arc;

use soundstage_core::event::{CaseEvent, CaseLabels, Event, Outcome, Status};
use soundstage_core::mask::Masker;
use soundstage_core::model::ModelMode;
use soundstage_core::variables::{Variables, as_text};
use soundstage_process::{Isolation, Scratch};
use soundstage_report::OutDir;
use soundstage_scenario::{Case, Ready};
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::attempt::{Shared, attempt, passed_variables};
use super::isolation::ChosenIsolation;
use super::requires::{excuse, is_on_desktop};
use super::{keys, machine};
use crate::live::session::Live;
use crate::protocol::Report;
use crate::signals::{Endings, INTERRUPT};

/// How to run.
#[derive(Debug)]
pub struct RunOptions {
    /// How many cases run at once.
    pub jobs: NonZeroUsize,
    /// How they are isolated.
    pub isolation: ChosenIsolation,
    /// The scratch repository, with `--github live`. Its cases run one at a time.
    pub live: Option<Arc<Live>>,
    /// Whether a case that does not pass keeps its state.
    pub keep: bool,
    /// What answers the agents.
    pub model: ModelMode,
    /// Whether `judge` checks are left out.
    pub no_judge: bool,
    /// Where agents unpack themselves, if that is to outlast the run.
    pub cache: Option<PathBuf>,
    /// Where the evidence goes.
    pub out: Arc<OutDir>,
}

/// Runs the cases, telling `listener` what happens. Returns the number of the signal that ended the run, if one did.
pub fn run(
    cases: Vec<Case>,
    options: RunOptions,
    listener: impl FnMut(&Event),
) -> io::Result<Option<u8>> {
    tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(run_all(cases, options, listener))
}

async fn run_all(
    cases: Vec<Case>,
    options: RunOptions,
    mut listener: impl FnMut(&Event),
) -> io::Result<Option<u8>> {
    let mut endings = Endings::listen()?;
    Scratch::sweep();
    let scratch = Scratch::claim()?;
    let masker = masker(&cases, options.live.as_deref(), options.model)?;
    listener(&Event::Started {
        cases: cases.iter().map(|case| labels(case, &masker)).collect(),
        isolation: options.isolation.mode.to_string(),
        fallback: options.isolation.fallback,
        live: options.live.as_ref().map(|live| live.address()),
        model: options.model,
        no_judge: options.no_judge,
    });
    let (interrupt, abort) = (CancellationToken::new(), CancellationToken::new());
    let (events, mut heard) = mpsc::unbounded_channel();
    if let Some(case) = cases.first() {
        let (folder, scratch, cancel, events) =
            (case.folder.clone(), scratch.path().to_owned(), abort.clone(), events.clone());
        tokio::spawn(async move {
            machine::describe(&folder, &scratch, &cancel)
                .await
                .into_iter()
                .for_each(|event| drop(events.send(event)));
        });
    }
    let jobs = if options.live.is_some() { NonZeroUsize::MIN } else { options.jobs };
    let shared = Shared {
        live: options.live,
        isolation: options.isolation.mode,
        keep: options.keep,
        model: options.model,
        no_judge: options.no_judge,
        cache: options.cache.unwrap_or_else(|| scratch.path().join("cache")),
        keys: scratch.path().join("keys"),
        out: options.out,
        masker,
        events,
        interrupt: interrupt.clone(),
        abort: abort.clone(),
    };
    start_all(cases, jobs, shared);

    // The channel closes when the last task has ended.
    let mut first_signal = None;
    loop {
        tokio::select! {
            biased;
            signal = endings.next() => {
                let at_once = first_signal.is_some();
                if !at_once || signal == INTERRUPT {
                    listener(&Event::Interrupted { signal: signal.name, at_once });
                    if at_once { &abort } else { &interrupt }.cancel();
                    first_signal.get_or_insert(signal.number);
                }
            }
            event = heard.recv() => match event {
                Some(event) => listener(&event),
                None => return Ok(first_signal),
            },
        }
    }
}

/// Tokio's locks are fair, so cases start in order.
fn start_all(cases: Vec<Case>, jobs: NonZeroUsize, shared: Shared) {
    let shared = Arc::new(shared);
    let slots = Arc::new(Semaphore::new(jobs.get().min(Semaphore::MAX_PERMITS)));
    let fixed_ports = Arc::new(Mutex::new(()));
    for (index, case) in cases.into_iter().enumerate() {
        let (shared, slots, fixed_ports) =
            (Arc::clone(&shared), Arc::clone(&slots), Arc::clone(&fixed_ports));
        tokio::spawn(async move {
            let shares_ports = shared.isolation == Isolation::Proxy
                && (has_fixed_port(&case) || is_on_desktop(&case));
            let _ports = if shares_ports { Some(fixed_ports.lock().await) } else { None };
            let _slot = slots.acquire().await;
            let excuse = excuse(&case, shared.isolation);
            let outcome = match excuse.or_else(|| shared.live.as_ref()?.excuse()) {
                Some(outcome) => outcome,
                None if shared.interrupt.is_cancelled() => Outcome::new(
                    Status::Skip,
                    Some("the run was interrupted before it started".to_owned()),
                ),
                None => attempt(index, case, &shared).await,
            };
            shared.tell(index, Report::Case(CaseEvent::Ended(outcome)));
        });
    }
}

/// Whether a service listens on a port that the scenario chose, which another case on this network may want too.
fn has_fixed_port(case: &Case) -> bool {
    case.services.iter().any(|service| {
        let probed = match &service.ready {
            Some(Ready::Http(url)) => Some(&url.value),
            Some(Ready::Tcp(port)) => Some(&port.text.value),
            Some(Ready::Log(_)) | None => None,
        };
        service.port.is_some() || probed.is_some_and(|text| text.names().next().is_none())
    })
}

fn masker(cases: &[Case], live: Option<&Live>, model: ModelMode) -> io::Result<Masker> {
    let mut secrets = Variables::default();
    cases.iter().for_each(|case| secrets.set_all(&passed_variables(case)));
    let mut credentials: BTreeSet<_> = live.into_iter().flat_map(Live::secrets).collect();
    credentials.extend(cases.iter().flat_map(|case| keys::secrets(case, model)));
    let passed = secrets.iter().filter_map(|(_, value)| value.as_str());
    Masker::new(passed.chain(credentials.iter().map(String::as_str))).map_err(io::Error::other)
}

fn labels(case: &Case, masker: &Masker) -> CaseLabels {
    let mask = |value: &serde_json::Value| match masker.text(&as_text(value)) {
        masked if masked == as_text(value) => value.clone(),
        masked => masked.into(),
    };
    CaseLabels {
        id: masker.text(&case.id),
        name: masker.text(&case.name),
        file: case.file.clone(),
        vars: case.vars.iter().map(|(name, value)| (name, mask(value))).collect(),
        agent: case.agent.as_ref().map(|agent| agent.driver.clone()),
        level: case.level.clone(),
        tags: case.tags.clone(),
    }
}
