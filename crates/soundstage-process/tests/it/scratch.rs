//! Claiming, keeping and sweeping scratch folders, each test in a temp folder of its own.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use libtest_mimic::Trial;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;

use crate::suite::trials;
use crate::support::Stage;

pub(crate) fn all() -> Vec<Trial> {
    trials![
        nothing_remains_and_links_are_not_followed,
        only_abandoned_folders_are_swept,
        sweeping_never_takes_a_folder_that_is_being_claimed,
        a_root_that_others_can_reach_is_refused,
    ]
}

fn player(stage: &Stage, role: &str, script: &str) -> Command {
    fs::create_dir_all(stage.path("temp")).unwrap();
    let mut player = stage.player(role, script);
    player.env("TMPDIR", stage.path("temp"));
    player
}

async fn says(stage: &Stage, role: &str, script: &str) -> String {
    let output = player(stage, role, script).output().await.unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap().trim().to_owned()
}

fn assert_nothing_remains(stage: &Stage) {
    assert_eq!(fs::read_dir(stage.path("temp")).unwrap().count(), 0);
}

async fn nothing_remains_and_links_are_not_followed(stage: Stage) {
    let script =
        r#"mkdir -p a/b; touch a/b/c; ln -s "$TMPDIR/.." a/out; chmod 0 a/b; chmod 500 a ."#;
    assert_eq!(says(&stage, "scratch", script).await, "");
    assert_nothing_remains(&stage);
    assert!(stage.path("pulse").exists());
}

async fn only_abandoned_folders_are_swept(stage: Stage) {
    let kept = PathBuf::from(says(&stage, "scratch", "pwd; exit 1").await);
    let mut owner = player(&stage, "scratch", "pwd; cat").spawn().unwrap();
    // This keeps the owner's child alive, which must not have inherited the claim.
    let _input = owner.stdin.take();
    let mut lines = BufReader::new(owner.stdout.take().unwrap()).lines();
    let claimed = PathBuf::from(lines.next_line().await.unwrap().unwrap());
    assert_eq!(says(&stage, "sweep", "").await, "0");
    assert!(claimed.is_dir());
    owner.kill().await.unwrap();
    assert_eq!(says(&stage, "sweep", "").await, "1");
    assert!(kept.is_dir() && !claimed.exists());
}

async fn sweeping_never_takes_a_folder_that_is_being_claimed(stage: Stage) {
    let churn = || says(&stage, "churn", "");
    assert_eq!(tokio::join!(churn(), churn(), churn(), churn()), Default::default());
    assert_nothing_remains(&stage);
}

async fn a_root_that_others_can_reach_is_refused(stage: Stage) {
    let root = stage.path(&format!("temp/soundstage-{}", nix::unistd::Uid::effective()));
    let refused = async || {
        let said = says(&stage, "scratch", "true").await;
        assert!(said.contains("is not a folder of yours with mode 0700"), "{said}");
        assert_eq!(says(&stage, "sweep", "").await, "0");
    };
    fs::create_dir_all(root.join("theirs")).unwrap();
    fs::set_permissions(&root, PermissionsExt::from_mode(0o777)).unwrap();
    refused().await;
    fs::set_permissions(&root, PermissionsExt::from_mode(0o700)).unwrap();
    fs::rename(&root, stage.path("elsewhere")).unwrap();
    symlink(stage.path("elsewhere"), &root).unwrap();
    refused().await;
}
