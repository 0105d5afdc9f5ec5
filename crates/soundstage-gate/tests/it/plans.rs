//! Repro plans, from a change to one verdict.

use soundstage_core::problem::Problem;
use soundstage_gate::{Decision, PlanChoice, Plans, System, Verdict, decide};

use crate::support::{FIX, Repo};

const GLOB: &str = "plans/*.sh";
const PROOF: &str =
    ". ./product.sh; echo 1..1; [ $(add 1 2) = 3 ] && echo ok 1 - adds || echo not ok 1 - adds";
const IDLE: &str = "echo 1..1; echo ok 1 - idles";
const RED: &str = "echo 1..1; echo not ok 1 - fails";

fn gate(repo: &Repo, system: System, only: Option<&str>) -> Result<Decision, Problem> {
    let choice = PlanChoice {
        globs: vec![GLOB.into()],
        only: only.map(str::to_owned),
        system,
        soundstage: "soundstage".into(),
    };
    let settings = repo.settings(&["sh", "-c", r#"sh "$PLAN""#]);
    decide(&settings, Some(&choice), Some(&repo.root().join("out")), &mut |_, _| {})
}

fn verdict(repo: &Repo, system: System, only: Option<&str>) -> Verdict {
    gate(repo, system, only).expect("a decision").verdict
}

#[test]
fn a_merged_plan_is_a_regression_test_until_a_change_edits_it() {
    let repo = Repo::buggy(&[("plans/repro-issue-1.sh", IDLE), ("plans/repro-issue-2.sh", IDLE)]);
    repo.write(&[FIX, ("plans/smoke.sh", RED)]).remove("plans/repro-issue-2.sh");
    assert_eq!(verdict(&repo, System::Linux, None), Verdict::NotApplicable);
    assert!(!repo.root().join("out").exists());
    let plans = Plans::find(repo.root(), "main", None, &[GLOB.into()]).unwrap();
    let matrices = plans.matrices(repo.root(), None, &[System::Linux]).unwrap();
    let names = matrices["regression"].as_array().unwrap().iter().map(|row| &row["name"]);
    assert_eq!(names.collect::<Vec<_>>(), ["repro-issue-1", "smoke"]);

    repo.write(&[("plans/repro-issue-1.sh", PROOF)]);
    let decision = gate(&repo, System::Linux, None).unwrap();
    assert_eq!(decision.verdict, Verdict::Proven);
    assert!(repo.root().join("out/run-1/repro-issue-1/base").is_dir());
    assert!(!repo.git(&["status", "--porcelain"]).contains("out/"));
}

#[test]
fn each_plan_is_gated_on_its_own_systems_and_the_worst_verdict_wins() {
    let repo = Repo::buggy(&[]);
    repo.write(&[
        FIX,
        ("plans/repro-issue-1-macos.sh", RED),
        ("plans/repro-issue-2.sh", PROOF),
        ("plans/repro-issue-3-windows.sh", IDLE),
    ]);
    assert_eq!(verdict(&repo, System::Linux, None), Verdict::Proven);
    assert_eq!(verdict(&repo, System::Windows, None), Verdict::NotReproduced);
    assert_eq!(verdict(&repo, System::MacOs, None), Verdict::NotFixed);
    assert_eq!(verdict(&repo, System::MacOs, Some("plans/repro-issue-2.sh")), Verdict::Proven);
    for only in ["repro-issue-1-macos", "repro-issue-4"] {
        assert!(gate(&repo, System::Linux, Some(only)).is_err(), "{only}");
    }
}
