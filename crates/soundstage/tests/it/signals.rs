use std::io::Read;

use nix::sys::signal::Signal;

use crate::support::{Project, modes, send};

/// A service and a step, each with a child that leaves its session and one that ignores SIGTERM. All hold one pipe.
const STUBBORN: &str = r#"
matrix: {N: [1, 2]}
services:
  daemon:
    run: exec 3> "$SCENARIO_DIR/held"; (setsid sleep 600 &); echo ready; sleep 600
    ready: {log: ready}
steps:
  - run: exec 3> "$SCENARIO_DIR/held"; (setsid sleep 600 &); (trap '' TERM; echo started >&3; sleep 600) & sleep 600
teardown:
  - run: touch "$SCENARIO_DIR/torn-down"
"#;

#[test]
fn no_process_survives_a_timeout() {
    let project = Project::with(
        r#"
steps:
  - run: mkfifo own
  - run: exec 3<> own 4> "$SCENARIO_DIR/held"; (setsid sleep 600 &); trap '' TERM; sleep 600
    timeout: 1s
teardown:
  # With no writer left, the pipe reads as empty. With one, the read would block and so fails.
  - run: dd if=own iflag=nonblock
"#,
    );
    for mode in modes() {
        let mut pipe = project.pipe("held");
        let ran = project
            .run(&["--isolation", mode])
            .exits(1)
            .because(&["timed out", "the step's timeout of 1s"]);
        assert_eq!(ran.steps("kind"), ["null", "timeout", "null"]);
        assert!(!pipe.drain().0);
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn the_cases_timeout_ends_a_hung_agent() {
    let project = Project::with(
        r#"
timeout: 1s
steps:
  - prompt: Wait.
    script: [shell: exec 3> "$SCENARIO_DIR/held"; setsid sleep 600]
"#,
    );
    let mut pipe = project.pipe("held");
    project.run(&["--isolation", "proxy"]).exits(1).because(&["the case's timeout of 1s"]);
    assert!(!pipe.drain().0);
}

#[test]
fn a_signal_runs_teardown_writes_the_scorecard_and_leaves_nothing() {
    let signals =
        [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGINT, Signal::SIGQUIT];
    for (signal, mode) in signals.into_iter().zip(modes().iter().cycle()) {
        let project = Project::with(STUBBORN);
        let mut pipe = project.pipe("held");
        let child =
            project.command(&["run", "-j", "1", "--keep", "--isolation", mode]).spawn().unwrap();
        pipe.await_line();
        send(&child, signal);
        let ran = project.wait(child).exits(128 + signal as i32).because(&["interrupted"]);
        assert_eq!(ran.cases("status"), ["error", "skip"]);
        assert_eq!(ran.scorecard["interrupted"], signal.as_str());
        assert!(project.path("torn-down").exists());
        assert!(!pipe.drain().0, "a process survived {signal} in {mode} mode");
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn a_second_interrupt_does_not_wait_for_teardown() {
    let project = Project::with(
        r#"
steps: [run: exec 3> "$SCENARIO_DIR/step"; echo >&3; sleep 600]
teardown: [{run: exec 3> "$SCENARIO_DIR/teardown"; echo >&3; sleep 600, timeout: 10m}]
"#,
    );
    for mode in modes() {
        let (step, mut teardown) = (project.pipe("step"), project.pipe("teardown"));
        let child = project.command(&["run", "--isolation", mode]).spawn().unwrap();
        step.await_line();
        send(&child, Signal::SIGINT);
        teardown.await_line();
        send(&child, Signal::SIGINT);
        project.wait(child).exits(130).because(&["before teardown had ended"]);
        assert!(!teardown.drain().0);
        assert!(project.leftovers().is_empty());
    }
}

#[test]
fn nothing_outlives_a_kill_and_the_next_run_clears_up() {
    for mode in modes() {
        let project = Project::with(STUBBORN);
        let pipe = project.pipe("held");
        let child = project.command(&["run", "-j", "1", "--isolation", mode]).spawn().unwrap();
        let mut holders = pipe.await_line();
        send(&child, Signal::SIGKILL);
        project.wait(child);
        holders.read_to_end(&mut Vec::new()).unwrap();
        assert!(!project.leftovers().is_empty());

        project.write("a.scenario.yaml", "steps: [run: 'true']");
        project.run(&[]).exits(0);
        assert!(project.leftovers().is_empty());
    }
}
