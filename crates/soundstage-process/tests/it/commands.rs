//! Running commands and ending their trees.

use std::os::unix::fs::symlink;
use std::time::Duration;

use libtest_mimic::Trial;
use soundstage_process::{Command, Exit, Limit, Stop, free_port, port_is_taken, tail};
use tokio_util::sync::CancellationToken;

use crate::roles;
use crate::suite::trials;
use crate::support::{DAEMON, Stage, hung, unlimited, until};

pub(crate) fn all() -> Vec<Trial> {
    trials![
        exits_are_told_apart,
        output_is_appended_in_order,
        large_output_on_both_streams_is_whole,
        a_command_gets_no_input_and_only_its_environment,
        programs_are_found_from_the_working_folder,
        failures_to_start_are_told_apart,
        lost_output_is_an_error,
        a_timeout_ends_daemons_and_spares_other_trees,
        cancelling_gives_children_time_to_clean_up,
        a_reached_limit_starts_nothing,
        background_children_outlive_a_run_and_are_still_heard,
        a_noisy_child_does_not_hold_up_the_exit,
        ending_gets_what_the_root_left,
        dropping_kills_the_tree,
        a_killed_owner_takes_its_trees_along,
        only_the_tree_that_listens_owns_a_port,
    ]
}

async fn run(command: &Command) -> Exit {
    command.run(&unlimited()).await.unwrap()
}

async fn exits_are_told_apart(stage: Stage) {
    assert_eq!(run(&stage.command("exit 143")).await, Exit::Code(143));
    let killed = run(&stage.command("kill 0; sleep 600")).await;
    assert_eq!((killed, killed.code()), (Exit::Signal(15), 143));
    assert_eq!(killed.to_string(), "was killed by SIGTERM");
}

async fn output_is_appended_in_order(stage: Stage) {
    run(&stage.command("echo 1; echo 2 >/dev/stderr; echo 3 >/dev/stdout")).await;
    run(&stage.command("echo 4 >&2")).await;
    assert_eq!(stage.read("log"), "1\n2\n3\n4\n");
}

async fn large_output_on_both_streams_is_whole(stage: Stage) {
    let script = "head -c 9000000 /dev/zero >&2; head -c 7000000 /dev/zero";
    run(&Command { stderr: stage.path("errors"), ..stage.command(script) }).await;
    assert_eq!((stage.read("log").len(), stage.read("errors").len()), (7_000_000, 9_000_000));
}

async fn a_command_gets_no_input_and_only_its_environment(stage: Stage) {
    assert_eq!(run(&stage.command("cat; ! (: </dev/tty) 2>/dev/null")).await, Exit::Code(0));
    let env = vec![("A".into(), "early".into()), ("A".into(), "late".into())];
    run(&Command { program: "/usr/bin/env".into(), args: vec![], env, ..stage.command("") }).await;
    assert_eq!(stage.read("log"), "A=late\n");
}

async fn programs_are_found_from_the_working_folder(stage: Stage) {
    std::fs::create_dir(stage.path("bin")).unwrap();
    symlink("/bin/sh", stage.path("bin/sh")).unwrap();
    for program in ["sh", "./bin/sh"] {
        let env = vec![("PATH".into(), "/nowhere:bin".into())];
        let command = Command { program: program.into(), env, ..stage.command("exit 7") };
        assert_eq!(run(&command).await, Exit::Code(7));
    }
}

async fn failures_to_start_are_told_apart(stage: Stage) {
    run(&stage.command("echo '#!/no/shell' >orphan; chmod +x orphan; touch plain")).await;
    let named = |program: &str| Command { program: program.into(), ..stage.command("") };
    for (command, message) in [
        (named("no-such-program"), "no-such-program: command not found"),
        (named(""), ": command not found"),
        (named("./plain"), "cannot start ./plain: Permission denied"),
        (named("./orphan"), "cannot start ./orphan: the interpreter that it names does not exist"),
        (stage.command("a\0b"), "cannot start bash: nul byte"),
        (Command { cwd: "/no/folder".into(), ..named("sh") }, "the working folder /no/folder does"),
        (Command { stderr: "/no/log".into(), ..named("sh") }, "cannot write /no/log: No such file"),
    ] {
        let error = command.spawn().unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

async fn lost_output_is_an_error(stage: Stage) {
    // A FIFO that loses its reader refuses writes as a full disk does.
    let fifo = stage.path("full");
    nix::unistd::mkfifo(&fifo, nix::sys::stat::Mode::S_IRWXU).unwrap();
    let _reader = stage.command("head -c 1 full").spawn().unwrap();
    let command = Command { stdout: fifo, ..stage.command("head -c 9000000 /dev/zero") };
    let error = command.run(&unlimited()).await.unwrap_err().to_string();
    assert!(error.starts_with("cannot write") && error.contains("Broken pipe"), "{error}");
}

async fn a_timeout_ends_daemons_and_spares_other_trees(stage: Stage) {
    let other = Stage::new(stage.mode);
    let service = other.command(&hung()).spawn().unwrap();
    let tree = stage.command(&hung()).spawn().unwrap();
    tokio::join!(other.daemon_started(), stage.daemon_started());
    let exit = tree.wait_within(&unlimited().within(Duration::from_millis(10))).await;
    assert_eq!(exit, Exit::Stopped(Stop::TimedOut));
    assert!(!stage.daemon_lives());
    assert!(other.daemon_lives() && service.exit().is_none());
}

async fn cancelling_gives_children_time_to_clean_up(stage: Stage) {
    let cancel = CancellationToken::new();
    let limit = Limit::new(Duration::MAX, cancel.clone());
    // With job control the child is in another process group.
    let command = stage.command(
        "set -m; (trap 'echo cleaned; exit' TERM; touch ready; while :; do sleep 0.05 || :; done) & wait",
    );
    let (exit, ()) = tokio::join!(command.run(&limit), async {
        until(|| stage.path("ready").exists()).await;
        cancel.cancel();
    });
    assert_eq!(exit.unwrap(), Exit::Stopped(Stop::Cancelled));
    assert_eq!(tail(&stage.path("log"), 1), "cleaned");
}

async fn a_reached_limit_starts_nothing(stage: Stage) {
    let exit = stage.command("echo ran").run(&unlimited().within(Duration::ZERO)).await;
    assert_eq!(exit.unwrap(), Exit::Stopped(Stop::TimedOut));
    assert!(!stage.path("log").exists());
}

async fn background_children_outlive_a_run_and_are_still_heard(stage: Stage) {
    let script = "(until [ -e go ]; do sleep 0.01; done; echo late) & echo early";
    assert_eq!(run(&stage.command(script)).await, Exit::Code(0));
    assert_eq!(stage.read("log"), "early\n");
    std::fs::write(stage.path("go"), "").unwrap();
    until(|| stage.read("log") == "early\nlate\n").await;
}

async fn a_noisy_child_does_not_hold_up_the_exit(stage: Stage) {
    let command =
        Command { stdout: "/dev/null".into(), ..stage.command("yes & sleep 0.1; exit 4") };
    let tree = command.spawn().unwrap();
    assert_eq!(tokio::join!(tree.wait(), tree.wait()), (Exit::Code(4), Exit::Code(4)));
}

async fn ending_gets_what_the_root_left(stage: Stage) {
    let tree = stage.command(DAEMON).spawn().unwrap();
    assert_eq!(tree.wait().await, Exit::Code(0));
    assert!(stage.daemon_lives());
    tree.end().await;
    assert!(!stage.daemon_lives());
    assert_eq!(tree.exit(), Some(Exit::Code(0)));
}

async fn dropping_kills_the_tree(stage: Stage) {
    let tree = stage.command(&hung()).spawn().unwrap();
    stage.daemon_started().await;
    drop(tree);
    assert!(!stage.daemon_lives());
}

async fn a_killed_owner_takes_its_trees_along(stage: Stage) {
    let mut owner = stage.player("command", &hung()).spawn().unwrap();
    stage.daemon_started().await;
    owner.kill().await.unwrap();
    until(|| !stage.daemon_lives()).await;
}

async fn only_the_tree_that_listens_owns_a_port(stage: Stage) {
    let claim = free_port().unwrap();
    let port = claim.number();
    let mut command = stage.command(r#""$0" "$@" & wait"#);
    command.args.push(std::env::current_exe().unwrap().into());
    command.args.extend(roles::arguments("listen", stage.mode, stage.folder(), &port.to_string()));
    let service = command.spawn().unwrap();
    let bystander = stage.command("sleep 600").spawn().unwrap();
    while stage.read("log") != "listening\n" {
        service.output_grew().await;
    }
    assert!(port_is_taken(port));
    let known = |answer| cfg!(target_os = "linux").then_some(answer);
    assert_eq!((service.listens_on(port), bystander.listens_on(port)), (known(true), known(false)));
    service.end().await;
    assert!(!port_is_taken(port));
}
