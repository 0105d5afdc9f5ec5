//! Asks the machine's programs about themselves, for environment.json.

use std::collections::BTreeMap;
use std::env;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::Duration;

use soundstage_core::event::{Event, Role, Version};
use soundstage_process::{Command, Limit, base_env, which};
use soundstage_report::OutDir;
use tokio_util::sync::CancellationToken;

const TOOLS: [&str; 3] = ["bash", "git", "gh"];
const PATIENCE: Duration = Duration::from_secs(10);

/// The tools' versions, and the commit of the checkout that holds `scenarios`.
///
/// `gh --version` takes longer than a short case, so a program that is still the same file is not asked again by the
/// next run with this output folder.
pub(super) async fn describe(
    scenarios: &Path,
    scratch: &Path,
    out: &OutDir,
    cancel: &CancellationToken,
) -> Vec<Event> {
    let asker = Asker { scenarios, scratch, limit: Limit::new(PATIENCE, cancel.clone()) };
    let earlier: BTreeMap<String, String> = serde_json::from_str(out.memo()).unwrap_or_default();
    let (mut events, mut memo) = (Vec::new(), BTreeMap::new());
    for tool in TOOLS {
        let stamp = stamp(tool);
        let version = match stamp.as_ref().and_then(|stamp| earlier.get(stamp)) {
            Some(known) => Some(known.clone()),
            None => {
                let said = asker.ask(tool, &["--version"]).await;
                said.and_then(|text| text.lines().next().map(str::to_owned))
            }
        };
        memo.extend(stamp.zip(version.clone()));
        events.push(Event::Version(Version { role: Role::Tool, name: tool.to_owned(), version }));
    }
    // Without it the next run only takes longer.
    drop(out.leave_memo(&serde_json::json!(memo).to_string()));
    if !scenarios.ancestors().any(|folder| folder.join(".git").exists()) {
        return events;
    }
    let status = [
        "--no-optional-locks",
        "status",
        "--porcelain=v2",
        "--branch",
        "--no-ahead-behind",
        "-uno",
    ];
    let status = asker.ask("git", &status).await.unwrap_or_default();
    let sha = status.lines().find_map(|line| line.strip_prefix("# branch.oid "));
    events.extend(sha.filter(|sha| *sha != "(initial)").map(|sha| Event::Commit {
        sha: sha.to_owned(),
        dirty: status.lines().any(|line| !line.starts_with('#')),
    }));
    events
}

/// What changes when a program is replaced. A script, or a link to a version manager, may start another one each time.
fn stamp(tool: &str) -> Option<String> {
    let file = which(tool, &env::var_os("PATH")?)?.canonicalize().ok()?;
    let mut start = [0; 2];
    File::open(&file).ok()?.read_exact(&mut start).ok()?;
    let facts = fs::metadata(&file).ok()?;
    let (inode, size, changed) = (facts.ino(), facts.len(), facts.ctime());
    (file.file_name()? == tool && start != *b"#!")
        .then(|| format!("{tool} {inode} {size} {changed}"))
}

struct Asker<'a> {
    scenarios: &'a Path,
    scratch: &'a Path,
    limit: Limit,
}

impl Asker<'_> {
    async fn ask(&self, program: &str, args: &[&str]) -> Option<String> {
        let answer = self.scratch.join(format!("{program}{}", args[0]));
        let command = Command {
            program: program.into(),
            args: args.iter().map(Into::into).collect(),
            env: base_env(self.scratch, self.scratch),
            cwd: self.scenarios.to_owned(),
            stdout: answer.clone(),
            stderr: "/dev/null".into(),
        };
        command.run(&self.limit).await.ok()?.success().then(|| fs::read_to_string(answer).ok())?
    }
}
