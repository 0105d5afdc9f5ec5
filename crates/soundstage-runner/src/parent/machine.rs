//! Asks the machine's programs about themselves, for environment.json.

use std::fs;
use std::path::Path;
use std::time::Duration;

use soundstage_core::event::{Event, Role, Version};
use soundstage_process::{Command, Limit, base_env};
use tokio_util::sync::CancellationToken;

const TOOLS: [&str; 3] = ["bash", "git", "gh"];
const PATIENCE: Duration = Duration::from_secs(10);

/// The tools' versions, and the commit of the checkout that holds `scenarios`.
pub(super) async fn describe(
    scenarios: &Path,
    scratch: &Path,
    cancel: &CancellationToken,
) -> Vec<Event> {
    let asker = Asker { scenarios, scratch, limit: Limit::new(PATIENCE, cancel.clone()) };
    let mut events = Vec::new();
    for tool in TOOLS {
        let version = asker
            .ask(tool, &["--version"])
            .await
            .and_then(|text| text.lines().next().map(str::to_owned));
        events.push(Event::Version(Version { role: Role::Tool, name: tool.to_owned(), version }));
    }
    if let Some(sha) = asker.ask("git", &["rev-parse", "--verify", "HEAD"]).await {
        let changes = asker
            .ask("git", &["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"])
            .await;
        events.push(Event::Commit {
            sha: sha.trim().to_owned(),
            dirty: changes.is_none_or(|changes| !changes.is_empty()),
        });
    }
    events
}

struct Asker<'a> {
    scenarios: &'a Path,
    scratch: &'a Path,
    limit: Limit,
}

impl Asker<'_> {
    async fn ask(&self, program: &str, args: &[&str]) -> Option<String> {
        let answer = self.scratch.join("answer");
        fs::write(&answer, "").ok()?;
        let mut env = base_env(self.scratch, self.scratch);
        // Asking for a version must not make gh call home.
        env.extend([
            ("GH_NO_UPDATE_NOTIFIER".into(), "1".into()),
            ("GH_TELEMETRY".into(), "false".into()),
        ]);
        let command = Command {
            program: program.into(),
            args: args.iter().map(Into::into).collect(),
            env,
            cwd: self.scenarios.to_owned(),
            stdout: answer.clone(),
            stderr: "/dev/null".into(),
        };
        command.run(&self.limit).await.ok()?.success().then(|| fs::read_to_string(answer).ok())?
    }
}
