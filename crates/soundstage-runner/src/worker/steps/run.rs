//! `run`: shell text.

use std::path::{Path, PathBuf};

use soundstage_core::audit::Source;
use soundstage_core::failure::Failure;
use soundstage_process::{Command, Exit, excerpt};
use soundstage_scenario::Run;

use super::action::{Context, read_output};
use crate::worker::judge::Output;
use crate::worker::stage::{Environment, Stage, cannot};
use crate::worker::unchanged::Snapshot;

/// Strict bash, running text that is never rewritten.
pub(crate) fn bash(
    script: &str,
    env: Environment,
    cwd: &Path,
    stdout: PathBuf,
    stderr: PathBuf,
) -> Command {
    let args = ["--noprofile", "--norc", "-eu", "-o", "pipefail", "-c", "--", script, "bash"];
    Command {
        program: "bash".into(),
        args: args.map(Into::into).into(),
        env,
        cwd: cwd.to_owned(),
        stdout,
        stderr,
    }
}

pub(super) async fn perform(
    run: &Run,
    stage: &Stage,
    context: &Context<'_>,
) -> Result<Output, Failure> {
    let Context { scope, variables, deadline, evidence, .. } = *context;
    if !scope.cwd.is_dir() {
        return Err(Failure::assertion(format!(
            "expected to run in {}, but there is no such folder",
            scope.cwd.display()
        )));
    }
    let before = match context.before.get() {
        Some(before) => before,
        None => {
            let taken = Snapshot::take(&run.unchanged, &scope.cwd, variables)?;
            context.before.get_or_init(|| taken)
        }
    };
    let env = stage.environment(variables, Some(&scope.actor), Source::Step)?;
    let command = bash(
        &run.command,
        env,
        &scope.cwd,
        evidence.join("stdout.txt"),
        evidence.join("stderr.txt"),
    );
    let exit = command.run(&deadline.limit).await.map_err(cannot("run bash"))?;

    let last_words = || {
        let [stdout, stderr] = [&command.stdout, &command.stderr].map(|file| excerpt(file));
        format!("{stderr}\n{stdout}").trim_start_matches('\n').to_owned()
    };
    if let Exit::Stopped(stop) = exit {
        return Err(deadline.failure(stop, "while the command ran").seen(&last_words()));
    }
    context.check_exit(exit.code(), &format!("the command {exit}"), last_words)?;
    before.check()?;
    let read =
        |wanted, file, subject| if wanted { read_output(file, subject) } else { Ok(String::new()) };
    Ok(Output {
        subject: "stdout",
        text: read(context.judges_output(), &command.stdout, "stdout")?,
        stderr: read(context.judges_stderr(), &command.stderr, "stderr")?,
    })
}
