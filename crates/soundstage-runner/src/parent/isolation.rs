//! Finds out which isolation this machine permits, by trying it.

use soundstage_core::problem::Problem;
use soundstage_process::{Isolation, Scratch};

use super::worker_process::WorkerProcess;
use crate::protocol::Order;

/// The isolation that a run will use.
#[derive(Debug, Clone)]
pub struct ChosenIsolation {
    pub(crate) mode: Isolation,
    /// Why it is not namespace mode, when that was preferred.
    pub(crate) fallback: Option<String>,
}

/// The mode that was asked for, or with none the best that works.
pub fn choose_isolation(asked: Option<Isolation>) -> Result<ChosenIsolation, Problem> {
    if asked == Some(Isolation::Proxy) || (asked.is_none() && !cfg!(target_os = "linux")) {
        return Ok(ChosenIsolation { mode: Isolation::Proxy, fallback: None });
    }
    match (probe(), asked) {
        (Ok(()), _) => Ok(ChosenIsolation { mode: Isolation::Namespace, fallback: None }),
        (Err(reason), None) => {
            Ok(ChosenIsolation { mode: Isolation::Proxy, fallback: Some(reason) })
        }
        (Err(reason), Some(_)) => {
            Err(Problem::new(format!("namespace isolation is not available here: {reason}"))
                .hint("use --isolation proxy"))
        }
    }
}

fn probe() -> Result<(), String> {
    let describe = |error: std::io::Error| error.to_string();
    let scratch = Scratch::claim().map_err(describe)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(describe)?.block_on(
        async {
            WorkerProcess::start(Isolation::Namespace, scratch.path(), &Order::Probe)
                .await
                .map_err(describe)?
                .finish()
                .await
        },
    )
}
