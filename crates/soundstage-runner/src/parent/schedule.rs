//! Runs cases side by side, and answers signals.

use std::io;
use std::sync::Arc;

use soundstage_core::event::{Event, Shard};
use soundstage_process::Scratch;
use soundstage_scenario::Case;
use tokio::sync::{Mutex, Semaphore, mpsc};
use tokio_util::sync::CancellationToken;

use super::case_run::{CaseRun, Shared};
use super::options::RunOptions;
use super::{machine, masking};
use crate::signals::{Endings, INTERRUPT};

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
    mut cases: Vec<Case>,
    options: RunOptions,
    mut listener: impl FnMut(&Event),
) -> io::Result<Option<u8>> {
    let mut endings = Endings::listen()?;
    Scratch::sweep();
    let scratch = Scratch::claim()?;
    let masker = masking::masker(&cases, options.live.as_deref(), options.model)?;
    let labels = |cases: &[Case]| cases.iter().map(|case| masking::labels(case, &masker)).collect();
    let shard = options.shard.map(|choice| {
        let expected = labels(&cases);
        choice.keep_own(&mut cases);
        Shard { index: choice.index, of: choice.of, expected }
    });
    let mut started = Event::Started {
        cases: labels(&cases),
        isolation: options.isolation.mode.to_string(),
        fallback: options.isolation.fallback.clone(),
        live: options.live.as_ref().map(|live| live.address()),
        model: options.model,
        no_judge: options.no_judge,
        shard,
        flags: options.flags.clone(),
    };
    masking::mask(&mut started, &masker);
    listener(&started);
    let (interrupt, abort) = (CancellationToken::new(), CancellationToken::new());
    let (events, mut heard) = mpsc::unbounded_channel();
    if let Some(case) = cases.first() {
        let (folder, scratch) = (case.folder.clone(), scratch.path().to_owned());
        let (out, cancel, events) = (Arc::clone(&options.out), abort.clone(), events.clone());
        tokio::spawn(async move {
            let described = machine::describe(&folder, &scratch, &out, &cancel).await;
            described.into_iter().for_each(|event| drop(events.send(event)));
        });
    }
    let jobs = if options.live.is_some() { 1 } else { options.jobs.get() };
    let shared = Arc::new(Shared {
        cache: options.cache.clone().unwrap_or_else(|| scratch.path().join("cache")),
        keys: scratch.path().join("keys"),
        options,
        masker,
        events,
        slots: Semaphore::new(jobs.min(Semaphore::MAX_PERMITS)),
        fixed_ports: Mutex::default(),
        interrupt: interrupt.clone(),
        abort: abort.clone(),
    });
    for (index, case) in cases.into_iter().enumerate() {
        tokio::spawn(CaseRun::new(index, case, Arc::clone(&shared)).run());
    }
    drop(shared);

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
