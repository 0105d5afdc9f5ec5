//! What holds in both isolation modes.

use libtest_mimic::Trial;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use soundstage_process::{Exit, Isolation};
use tokio::io::AsyncWriteExt;

use crate::suite::trials;
use crate::support::{DAEMON, Stage, hung, until};

pub(crate) fn all(mode: Isolation) -> Vec<Trial> {
    let mut all = trials![in mode:
        orders_reach_the_worker_and_its_code_comes_back,
        an_attached_worker_keeps_its_input_past_the_end,
        signals_reach_an_attached_worker,
    ];
    // macOS cannot follow an orphan that no `Command` started.
    if cfg!(target_os = "linux") {
        all.extend(trials![in mode:
            nothing_outlives_the_worker,
            nothing_outlives_a_kill,
            nothing_outlives_a_drop,
            nothing_outlives_a_killed_parent,
            nothing_outlives_a_killed_attached_process,
        ]);
    }
    all
}

async fn orders_reach_the_worker_and_its_code_comes_back(stage: Stage) {
    let mut sandbox = stage.sandbox("case", "read -r code; exit $code");
    sandbox.stdin.as_mut().unwrap().write_all(b"42\n").await.unwrap();
    assert_eq!(sandbox.wait().await.unwrap(), Exit::Code(42));
}

async fn an_attached_worker_keeps_its_input_past_the_end(stage: Stage) {
    let mut attached = stage.player("attached", "cat; sleep 0.1; exit 5").spawn().unwrap();
    attached.stdin.take().unwrap().write_all(b"typed").await.unwrap();
    let output = attached.wait_with_output().await.unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(5), &b"typed"[..]));
}

async fn signals_reach_an_attached_worker(stage: Stage) {
    let mut attached = stage.player("attached", "touch ready; cat").spawn().unwrap();
    let _input = attached.stdin.take();
    until(|| stage.path("ready").exists()).await;
    kill(Pid::from_raw(attached.id().unwrap().cast_signed()), Signal::SIGTERM).unwrap();
    // A code, not a signal: it is the worker that SIGTERM ended.
    assert_eq!(attached.wait().await.unwrap().code(), Some(143));
}

async fn nothing_outlives_the_worker(stage: Stage) {
    assert_eq!(stage.outcome("case", DAEMON).await, (Exit::Code(0), String::new()));
    assert!(!stage.daemon_lives());
}

async fn nothing_outlives_a_kill(stage: Stage) {
    let mut sandbox = stage.sandbox("case", &hung());
    stage.daemon_started().await;
    sandbox.kill().await;
    assert!(!stage.daemon_lives());
    assert_eq!(sandbox.wait().await.unwrap(), Exit::Code(137));
}

async fn nothing_outlives_a_drop(stage: Stage) {
    let mut sandbox = stage.sandbox("case", &hung());
    let _lifeline = sandbox.stdin.take();
    stage.daemon_started().await;
    drop(sandbox);
    assert!(!stage.daemon_lives());
}

async fn nothing_outlives_a_killed_parent(stage: Stage) {
    nothing_outlives_a_killed("parent", stage).await;
}

async fn nothing_outlives_a_killed_attached_process(stage: Stage) {
    nothing_outlives_a_killed("attached", stage).await;
}

async fn nothing_outlives_a_killed(role: &str, stage: Stage) {
    let mut player = stage.player(role, &hung()).spawn().unwrap();
    stage.daemon_started().await;
    player.kill().await.unwrap();
    until(|| !stage.daemon_lives()).await;
}
