//! `--shard`, `report` and `--failed`.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Project, Ran};

/// Seven cases in two files. Those named in the file `bad` fail.
fn project() -> Project {
    let steps = r#"steps: [run: 'echo "case $N"; ! grep -qx $N "$SCENARIO_DIR/bad"']"#;
    let project = Project::with(&format!("matrix: {{N: [1, 2, 3, 4]}}\n{steps}"));
    project.write("b.scenario.yaml", &format!("matrix: {{N: [5, 6, 7]}}\n{steps}"));
    project.write("bad", "");
    project
}

fn report(project: &Project, args: &[&str]) -> Ran {
    project.finish(project.command(&["report"]).args(args))
}

fn shard(project: &Project, index: u8, code: i32) {
    project.run(&["--shard", &format!("{index}/3"), "--out", &format!("s{index}")]).exits(code);
}

#[test]
fn shards_are_even_whatever_the_order_and_merge_into_the_whole() {
    let project = project();
    let whole = project.run(&[]).exits(0).cases("id");
    let mut turned =
        project.run(&["--shard=2/3", "b.scenario.yaml", "./a.scenario.yaml"]).cases("id");
    turned.sort();
    assert_eq!(project.run(&["--shard=2/3"]).cases("id"), turned);
    assert_eq!(turned.len(), 2);
    project.write("bad", "5");
    [(1, 0), (2, 1), (3, 0)].into_iter().for_each(|(index, code)| shard(&project, index, code));
    let merged = report(&project, &["s3", "s1", "s2"]).exits(1);
    assert_eq!((merged.cases("id"), &merged.scorecard["summary"]["fail"]), (whole, &json!(1)));
    let evidence = merged.scorecard["cases"][4]["attempts"][0]["evidence"].as_str().unwrap();
    assert_eq!(project.read(&format!("soundstage-out/{evidence}/steps/01/stdout.txt")), "case 5\n");
    assert!(project.read("soundstage-out/junit.xml").contains(r#"tests="7" failures="1""#));
    for bad in ["0/3", "4/3", "3", "a/b", "1/0"] {
        project.run(&["--shard", bad]).exits(2);
    }
}

#[test]
fn a_merge_that_lacks_a_shard_or_a_case_is_not_green() {
    let project = project();
    (1..=3).for_each(|index| shard(&project, index, 0));
    let partial = report(&project, &["s1", "s3"]).exits(3);
    assert_eq!(
        (&partial.scorecard["missing_shards"], &partial.scorecard["summary"]["error"]),
        (&json!(["2/3"]), &json!(2))
    );
    assert!(partial.stdout.contains("Missing shards: 2/3"));

    let mut scorecard: Value = serde_json::from_str(&project.read("s2/scorecard.json")).unwrap();
    scorecard["cases"].as_array_mut().unwrap().remove(0);
    project.write("s2/scorecard.json", &scorecard.to_string());
    assert!(
        report(&project, &["s1", "s2", "s3"])
            .exits(3)
            .stdout
            .contains("ERROR a [N=2]: this case is missing")
    );
}

#[test]
fn report_refuses_what_would_lose_or_muddle_results() {
    let project = project();
    (1..=2).for_each(|index| shard(&project, index, 0));
    project.write("broken/scorecard.json", "{");
    project.write("newer/scorecard.json", r#"{"format": 2}"#);
    let before = project.read("s1/scorecard.json");
    for (args, complaint) in [
        (&["s1", "nowhere"][..], "there is no scorecard.json in nowhere"),
        (&["s1", "./s1"], "is in both"),
        (&["broken"], "cannot read broken/scorecard.json"),
        (&["newer"], "its format is 2"),
        (&["s1", "s2", "--out", "s1"], "would replace"),
        (&["s2", "--baseline", "s1", "--out", "s1"], "would replace"),
    ] {
        let ran = report(&project, args).exits(2);
        assert!(ran.stderr.contains(complaint), "{}", ran.stderr);
    }
    assert_eq!(project.read("s1/scorecard.json"), before);
}

#[test]
fn report_copies_nothing_from_outside_the_folder() {
    let project = project();
    project.run(&["--out", "in"]).exits(0);
    project.write("private/x/1/key", "private");
    let text = project.read("in/scorecard.json").replace("evidence/a-N-1/1", "../private/x/1");
    project.write("in/scorecard.json", &text);
    fs::remove_dir_all(project.path("in/evidence/a-N-2")).unwrap();
    std::os::unix::fs::symlink(project.path("private/x"), project.path("in/evidence/a-N-2"))
        .unwrap();
    let cases = report(&project, &["in"]).exits(0).scorecard["cases"].take();
    let has_evidence = |index: usize| cases[index]["attempts"][0]["evidence"].is_string();
    assert_eq!([0, 1, 2].map(has_evidence), [false, false, true]);
}

#[test]
fn a_baseline_shows_what_changed_also_in_place() {
    let project = project();
    project.write("bad", "1\n2");
    project.run(&["--out", "old"]).exits(1);
    project.write("bad", "2\n3");
    project.write(
        "b.scenario.yaml",
        &project.read("b.scenario.yaml").replace("{N: [5, 6, 7]}", "[{N: 5}, {N: 6, na: later}]"),
    );
    project.run(&[]).exits(1);
    let ran = report(&project, &["soundstage-out", "--baseline", "old"]).exits(1);
    assert_eq!(
        ran.scorecard["changes"],
        json!({
            "baseline": "old",
            "newly_failing": ["a.scenario.yaml[N=3]"],
            "newly_passing": ["a.scenario.yaml[N=1]"],
            "newly_skipped": ["b.scenario.yaml[N=6]"],
            "vanished": ["b.scenario.yaml[N=7]"],
        })
    );
    assert!(
        ran.stdout.contains("Vanished:\n  b.scenario.yaml[N=7]") && ran.stderr.is_empty(),
        "{ran:?}"
    );
    assert!(project.read("soundstage-out/summary.md").contains("### Newly failing"));
    assert!(project.path("soundstage-out/evidence/a-N-3/1/audit.jsonl").exists());
}

#[test]
fn a_scorecard_with_only_the_first_keys_of_its_format_opens() {
    let project = Project::new();
    project.write("first/scorecard.json", include_str!("../results/format-1.scorecard.json"));
    let ran = report(&project, &["first"]).exits(1);
    assert_eq!(
        (ran.cases("status"), ran.steps("kind")),
        (vec!["fail".to_owned()], vec!["assertion".to_owned()])
    );
}

#[test]
fn failed_reruns_the_last_failures_with_the_last_flags() {
    let project = project();
    assert!(project.run(&["--failed"]).exits(2).stderr.contains("there is no scorecard.json"));
    project.write("bad", "2\n6");
    project.run(&["--repeat", "2", "--var", "X=1"]).exits(1);
    project.write("bad", "6");
    let ran = project.run(&["--failed"]).exits(1);
    assert_eq!(ran.cases("name"), ["a [N=2]", "b [N=6]"]);
    assert!(ran.stderr.contains("As in the last run: --var=X=1 --repeat=2"), "{}", ran.stderr);
    assert!(
        project.run(&["--failed", "--var", "N=9"]).exits(2).stderr.contains("is not there now")
    );
    project.write("bad", "");
    assert_eq!(project.run(&["--failed"]).exits(0).cases("name"), ["b [N=6]"]);
    assert_eq!(project.run(&["--failed"]).exits(3).cases("status"), ["pass"]);
}

#[test]
fn an_interrupted_or_live_run_is_not_taken_for_a_plain_one() {
    let project = project();
    let with = |key: &str, value: Value| {
        project.run(&["--out", "s"]).exits(0);
        let mut scorecard: Value = serde_json::from_str(&project.read("s/scorecard.json")).unwrap();
        scorecard[key] = value;
        project.write("s/scorecard.json", &scorecard.to_string());
    };
    with("interrupted", json!("SIGINT"));
    report(&project, &["s"]).exits(3);
    with("flags", json!(["--github=live", "--repo=acme/scratch"]));
    assert!(project.run(&["--failed", "--out", "s"]).exits(2).stderr.contains("the real GitHub"));
}
