//! A worker, as the parent sees it.

use std::env;
use std::io;
use std::path::Path;

use soundstage_process::{Exit, Isolation, Sandbox};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::ChildStdout;
use tokio::task::JoinHandle;

use crate::live::NETWORK;
use crate::protocol::{Order, Report, WORKER};

/// All that a worker inherits. A case can read its worker's environment in /proc, so the caller's tokens stay out.
const INHERITED: [&str; 4] = ["PATH", "TMPDIR", "SSL_CERT_FILE", "RUST_BACKTRACE"];

pub(super) struct WorkerProcess {
    sandbox: Sandbox,
    reports: Lines<BufReader<ChildStdout>>,
    complaints: JoinHandle<String>,
}

impl WorkerProcess {
    pub(super) async fn start(
        isolation: Isolation,
        scratch: &Path,
        order: &Order,
    ) -> io::Result<Self> {
        let args = [WORKER.into(), isolation.to_string().into(), scratch.into()];
        let is_live = matches!(order, Order::Play(job) if job.live.is_some());
        let names = INHERITED.iter().chain(if is_live { NETWORK } else { &[] });
        let inherited = names.filter_map(|name| Some((name.into(), env::var_os(name)?)));
        let mut sandbox =
            Sandbox::start(&env::current_exe()?, &args, &inherited.collect::<Vec<_>>())?;
        let (Some(stdout), Some(mut stderr)) = (sandbox.stdout.take(), sandbox.stderr.take())
        else {
            return Err(io::Error::other("the case's process has no pipes"));
        };
        let complaints = tokio::spawn(async move {
            let mut text = Vec::new();
            drop(stderr.read_to_end(&mut text).await);
            String::from_utf8_lossy(&text).trim().to_owned()
        });
        let mut worker = Self { sandbox, reports: BufReader::new(stdout).lines(), complaints };
        worker.tell(&serde_json::to_string(order)?).await;
        Ok(worker)
    }

    pub(super) async fn interrupt(&mut self) {
        self.tell("interrupt").await;
    }

    /// A worker that no longer listens has ended, which [`Self::finish`] will explain.
    async fn tell(&mut self, line: &str) {
        if let Some(stdin) = &mut self.sandbox.stdin {
            drop(stdin.write_all(format!("{line}\n").as_bytes()).await);
        }
    }

    /// The next report, or none once the worker has ended. Cancel-safe.
    pub(super) async fn report(&mut self) -> Option<Report> {
        loop {
            if let Ok(report) = serde_json::from_str(&self.reports.next_line().await.ok()??) {
                return Some(report);
            }
        }
    }

    pub(super) async fn kill(&mut self) {
        self.sandbox.kill().await;
    }

    /// Waits until nothing of the case is alive. The error is the worker's own account of why it did not end well.
    pub(super) async fn finish(mut self) -> Result<(), String> {
        let exit = self.sandbox.wait().await.map_err(|error| error.to_string())?;
        if exit == Exit::Code(0) {
            return Ok(());
        }
        let complaint = self.complaints.await.unwrap_or_default();
        Err(if complaint.is_empty() { format!("the case's process {exit}") } else { complaint })
    }
}
