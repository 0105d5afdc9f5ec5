//! Where a worker starts, and how it talks to the parent.

use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::{env, process, thread};

use soundstage_core::event::TrialEvent;
use soundstage_github::harness::HOSTS;
use soundstage_process::{Isolation, enter};
use tokio_util::sync::CancellationToken;

use super::{jq_process, lifecycle, understudy};
use crate::protocol::{Folders, JQ, MCP_BRIDGE, Order, Report, UNDERSTUDY, WORKER};
use crate::signals::Endings;
use crate::standalone::relay::{self, RELAY};

/// If this process was started by another to play a case or to relay, does so and exits. Call it before any thread is started.
pub fn work_if_asked() {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let done = match args.as_slice() {
        [first, isolation, scratch] if first == WORKER => {
            work(&isolation.to_string_lossy(), Path::new(scratch))
        }
        [first, socket] if first == RELAY => relay::work(Path::new(socket)).map_err(Into::into),
        [first, url] if first == MCP_BRIDGE => bridge(&url.to_string_lossy()),
        [first, cues] if first == UNDERSTUDY => understudy::play(&cues.to_string_lossy()),
        [first] if first == JQ => jq_process::work(),
        _ => return,
    };
    if let Err(error) = done {
        drop(writeln!(io::stderr(), "{error}"));
        process::exit(1);
    }
    process::exit(0);
}

fn bridge(url: &str) -> Result<(), Box<dyn Error>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let ended = runtime.block_on(soundstage_agents::bridge_stdio(url));
    // A read of stdin cannot be called off.
    runtime.shutdown_background();
    Ok(ended?)
}

fn work(isolation: &str, scratch: &Path) -> Result<(), Box<dyn Error>> {
    let isolation: Isolation = isolation.parse()?;
    let entered = enter(isolation, HOSTS, scratch)?;
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let Order::Play(job) = serde_json::from_str(&line)? else {
        return Ok(());
    };
    soundstage_core::jq::evaluate_with(jq_process::evaluate);
    let interrupt = CancellationToken::new();
    let ordered = interrupt.clone();
    thread::spawn(move || {
        drop(io::stdin().read_line(&mut line));
        ordered.cancel();
    });
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let outcome = runtime.block_on(async {
        // Whatever signals every process of a job reaches us as well as the parent, and teardown must still run.
        let (mut endings, signalled) = (Endings::listen()?, interrupt.clone());
        tokio::spawn(async move {
            endings.next().await;
            signalled.cancel();
        });
        io::Result::Ok(
            lifecycle::play(&job, Folders::new(scratch), entered.https, &interrupt).await,
        )
    })?;
    report(Report::Trial(TrialEvent::Ended(outcome)));
    // A check that outlasted its step still holds a thread.
    runtime.shutdown_background();
    Ok(())
}

/// If the parent has gone, so will this process, so a failure to write is ignored.
pub(super) fn report(report: Report) {
    if let Ok(line) = serde_json::to_string(&report) {
        drop(writeln!(io::stdout(), "{line}"));
    }
}

/// Says what the case has turned to.
pub(super) fn doing(what: impl Into<String>) {
    report(Report::Trial(TrialEvent::Doing(what.into())));
}
