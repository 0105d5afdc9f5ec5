//! Lists the tests and runs them.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};
use std::time::Duration;

use libtest_mimic::{Arguments, Completion, Trial};
use soundstage_process::Isolation;

use crate::support::{Stage, runtime};
use crate::{commands, sandboxes, scratch};

/// Far longer than any test takes: it turns a hang into a failure.
const DEADLINE: Duration = Duration::from_secs(120);

/// Makes a trial of each function. With `in MODE:` they are run in that isolation mode.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$($crate::suite::trial(module_path!(), stringify!($test), None, $test)),*]
    };
    (in $mode:ident: $($test:ident),* $(,)?) => {
        vec![$($crate::suite::trial(module_path!(), stringify!($test), Some($mode), $test)),*]
    };
}
pub(crate) use trials;

pub(crate) fn run() -> ExitCode {
    let mut all = commands::all();
    all.extend(scratch::all());
    all.extend(sandboxes::all(Isolation::Proxy));
    #[cfg(target_os = "linux")]
    all.extend(sandboxes::all(Isolation::Namespace).into_iter().chain(crate::namespaces::all()));
    if nix::unistd::Uid::effective().is_root() {
        all.extend(trials![everything_passes_for_an_ordinary_user]);
    }
    libtest_mimic::run(&Arguments::from_args(), all).exit_code()
}

pub(crate) fn trial(
    module: &str,
    name: &str,
    mode: Option<Isolation>,
    test: impl AsyncFnOnce(Stage) + Send + 'static,
) -> Trial {
    let suffix = mode.map(|mode| format!("::{mode}")).unwrap_or_default();
    let name = format!("{}::{name}{suffix}", module.trim_start_matches("it::"));
    Trial::ignorable_test(name, move || {
        runtime().block_on(async {
            if mode == Some(Isolation::Namespace)
                && let Some(refusal) = namespace_refusal().await
            {
                let message = format!("not run, because namespaces are refused here: {refusal}");
                if std::env::var("CI").is_ok_and(|value| value == "true") {
                    return Err(format!("{message}; CI must allow them (docs/isolation.md)").into());
                }
                return Ok(Completion::ignored_with(message));
            }
            let stage = Stage::new(mode.unwrap_or(Isolation::Proxy));
            tokio::time::timeout(DEADLINE, test(stage)).await?;
            Ok(Completion::Completed)
        })
    })
}

/// Only the system's refusal excuses a test. Any other error is for the test to find.
async fn namespace_refusal() -> Option<String> {
    let (_, said) = Stage::new(Isolation::Namespace).outcome("case", "true").await;
    ["forbids", "sysctl"].iter().any(|hint| said.contains(hint)).then(|| said.trim().to_owned())
}

async fn everything_passes_for_an_ordinary_user(stage: Stage) {
    const NOBODY: u32 = 65534;
    // The build folder may be closed to other users. A copy made by this process could be busy
    // when it is started, because other threads fork while it is open.
    let copy = stage.path("tests");
    let copied = Command::new("cp").arg(std::env::current_exe().unwrap()).arg(&copy).status();
    assert!(copied.unwrap().success());
    for path in [stage.folder(), &copy] {
        std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let mut tests = Command::new(copy);
    tests
        .uid(NOBODY)
        .gid(NOBODY)
        .current_dir("/")
        .env("PATH", "/usr/bin:/bin")
        .env_remove("TMPDIR");
    let output = tokio::process::Command::from(tests).kill_on_drop(true).output().await.unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{said}");
    said.lines()
        .filter(|line| line.contains("not run"))
        .for_each(|line| println!("nobody: {line}"));
}
