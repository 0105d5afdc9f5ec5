//! Set-up, reports, artifacts, and the end of a command.

use std::fs;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use soundstage_gate::Verdict::{Inconclusive, NotFixed, Proven};
use soundstage_gate::{Accept, Settings, compare, judge};

use crate::support::{FIX, NEW_TEST, Repo, TAP, gate, says};

fn fixed() -> Repo {
    let repo = Repo::buggy(&[(".gitignore", "made\nnode_modules/\n")]);
    repo.write(&[FIX, NEW_TEST]);
    repo
}

#[test]
fn each_side_generates_its_own_files() {
    let repo = fixed();
    repo.write(&[("made", FIX.1)]);
    let command = &["sh", "-c", "cp made product.sh && sh harness.sh"];
    repo.gate(command, Inconclusive);
    let with = |setup: &str| Settings { setup: Some(setup.to_owned()), ..repo.settings(command) };
    gate(&with("cp product.sh made"), Proven);
    says(&gate(&with("false\ncp product.sh made"), Inconclusive), "`--setup` exited with 1");
    says(&repo.gate(&["no-such-runner"], Inconclusive), "cannot run `no-such-runner`");
}

#[cfg(target_os = "linux")]
#[test]
fn a_log_that_is_too_long_to_read_gives_no_verdict() {
    let command = ["sh", "-c", "truncate -s 257M /dev/stderr; sh harness.sh"];
    says(&fixed().gate(&command, Inconclusive), "printed over 256 MB");
}

#[test]
fn a_path_into_the_users_checkout_leads_to_each_sides_own() {
    let repo = fixed();
    repo.gate(&["sh", "-c", "cd \"$0\" && sh harness.sh", repo.root().to_str().unwrap()], Proven);
}

#[test]
fn python_behind_a_script_imports_each_sides_own_code() {
    let repo = Repo::buggy(&[("src/calc.py", "three = -1\n")]);
    // As an editable install does, this puts the user's checkout on Python's path.
    let script = format!(
        "import sys; sys.path.append({:?}); import calc; print(calc.three)",
        repo.root().join("src")
    );
    let test = format!("is is_three $(python3 -B -c '{script}') 3\n");
    repo.write(&[("src/calc.py", "three = 3\n"), ("tests/new.sh", &test)]).gate(TAP, Proven);
}

#[test]
fn a_report_is_read_and_kept_but_never_a_stale_one() {
    let repo = fixed();
    let outside = repo.beside("outside.tap").display().to_string();
    for (path, report) in [("out/r.tap", "out/*.tap"), ("out/r.tap", "out"), (&outside, &outside)] {
        let settings = |script: &str| Settings {
            report: Some(report.to_owned()),
            setup: Some(format!(
                "mkdir out; sh harness.sh > '{path}' || :; touch -t 200101010000 '{path}'"
            )),
            ..repo.settings(&["sh", "-c", script, path])
        };
        let writes = settings("sh harness.sh > \"$0\"");
        gate(&writes, Proven);
        assert!(writes.evidence.join("base/run-1/reports").is_dir());
        says(&gate(&settings("true"), Inconclusive), "wrote no report");
        gate(&settings("echo '<testsuite' > \"$0\""), Inconclusive);
    }
}

#[test]
fn logs_and_artifacts_are_kept_side_by_side() {
    let repo = fixed();
    repo.write(&[("tests/z.sh", "mkdir -p shots/a; add 1 2 | tee shots/a/sum.png >&2\n")]);
    let settings = Settings { artifacts: vec!["**/*.png".to_owned()], ..repo.settings(TAP) };
    gate(&settings, Proven);
    for file in ["artifacts/shots/a/sum.png", "stderr.log"] {
        let read = |side| fs::read_to_string(settings.evidence.join(side).join("run-1").join(file));
        assert_eq!([read("base").unwrap(), read("head").unwrap()], ["-1\n", "3\n"]);
    }
}

#[cfg(unix)]
#[test]
fn installed_packages_are_lent_unless_one_is_the_users_own_code() {
    let repo = fixed();
    repo.write(&[("node_modules/tool/run.sh", "mkdir node_modules/.cache; . ./harness.sh\n")]);
    let command = &["sh", "node_modules/tool/run.sh"];
    repo.gate(command, Proven);
    assert!(!repo.root().join("node_modules/.cache").exists());
    fs::create_dir(repo.root().join("node_modules/@own")).unwrap();
    std::os::unix::fs::symlink("../..", repo.root().join("node_modules/@own/app")).unwrap();
    says(&repo.gate(command, Inconclusive), "--setup");
}

/// Runs the gate on a command that never ends, whose child leaves the process group and holds a pipe
/// open. Returns once nothing holds the pipe.
#[cfg(target_os = "linux")]
fn hang<T>(timeout: Duration, stops: bool, run: impl FnOnce(&Settings) -> T) -> T {
    let repo = fixed();
    let pipe = repo.beside("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().is_ok_and(|it| it.success()));
    let script = "grep -q + product.sh && exit; setsid sleep 600 > \"$0\" & wait";
    let settings = repo.settings(&["sh", "-c", &format!("pwd; {script}"), &pipe.to_string_lossy()]);
    let settings = Settings { timeout, ..settings };
    let stop = settings.stop.clone();
    let (opened, has_opened) = std::sync::mpsc::channel();
    let watcher = std::thread::spawn(move || {
        let mut pipe = fs::File::open(pipe)?;
        opened.send(()).expect("a test that waits");
        stop.store(stops, Ordering::Relaxed);
        std::io::copy(&mut pipe, &mut std::io::sink())
    });
    let result = run(&settings);
    has_opened.recv_timeout(Duration::from_secs(60)).expect("a child that started");
    watcher.join().expect("the watcher").expect("the pipe's end");
    let log = fs::read_to_string(settings.evidence.join("base/run-1/stdout.log")).expect("the log");
    let checkout = Path::new(log.trim());
    assert!(checkout.ends_with("project") && !checkout.exists(), "{log}");
    result
}

#[cfg(target_os = "linux")]
#[test]
fn a_timeout_ends_the_whole_tree() {
    says(
        &hang(Duration::from_secs(6), false, |settings| gate(settings, Inconclusive)),
        "--timeout",
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_stop_ends_the_whole_tree_and_removes_the_checkouts() {
    let result = hang(Duration::from_secs(300), true, |settings| compare(settings, &mut |_| {}));
    assert!(result.unwrap_err().title.contains("interrupted"));
}

#[test]
fn judge_reads_two_reports() {
    let repo = Repo::new(&[
        ("red", "1..2\nnot ok 1 - a\nnot ok 2 - b\n"),
        ("half", "1..2\nok 1 - a\nnot ok 2 - b\n"),
        ("green", "1..2\nok 1 - a\nok 2 - b\n"),
        ("empty", ""),
    ]);
    let verdict = |head: &str| {
        judge(&repo.root().join("red"), &repo.root().join(head), Accept::default()).unwrap().verdict
    };
    let verdicts = ["green", "half", "empty", "missing"].map(verdict);
    assert_eq!(verdicts, [Proven, NotFixed, Inconclusive, Inconclusive]);
}
