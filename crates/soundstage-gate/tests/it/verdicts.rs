//! Each verdict, and the traps that do not depend on the runner.

use std::num::NonZeroUsize;

use soundstage_gate::Verdict::{Inconclusive, NotFixed, NotReproduced, Proven};
use soundstage_gate::{Accept, Role, Seen, Settings, Taken};

use crate::support::{BUG, FIX, NEW_TEST, OLD_TEST, Repo, TAP, finding, gate, says};

const TWICE: NonZeroUsize = NonZeroUsize::new(2).unwrap();

/// A test that is red the first `reds` times that it runs anywhere.
fn flaky(repo: &Repo, reds: usize) -> String {
    let count = repo.beside("count").display().to_string();
    format!("echo >> '{count}'\nis unsteady $(($(wc -l < '{count}') > {reds})) 1\n")
}

#[test]
fn a_new_test_that_goes_from_red_to_green_is_proof() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, NEW_TEST]);
    let found = gate(&Settings { repeat: TWICE, ..repo.settings(TAP) }, Proven);
    let proof = finding(&found, "adds_two");
    assert_eq!((proof.base, proof.head, proof.role), (Seen::Fail, Seen::Pass, Role::Proves));
    let taken: Vec<_> = found.files.iter().map(|file| (file.path.as_str(), file.taken)).collect();
    assert_eq!(taken, [("product.sh", Taken::No), ("tests/new.sh", Taken::Whole)]);
}

#[test]
fn an_edited_test_is_proof_too() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, ("tests/old.sh", "is keeps_zero $(add 0 1) 1\n")]).gate(TAP, Proven);
}

#[test]
fn a_test_that_passes_anyway_or_no_test_reproduces_nothing() {
    let repo = Repo::buggy(&[]);
    says(&repo.write(&[FIX]).gate(TAP, NotReproduced), "--tests");
    repo.write(&[("tests/new.sh", "is adds_nothing $(add 2 0) 2\n")]).gate(TAP, NotReproduced);
}

#[test]
fn a_test_without_its_fix_is_not_fixed() {
    let found = Repo::buggy(&[]).write(&[NEW_TEST]).gate(TAP, NotFixed);
    assert_eq!(finding(&found, "adds_two").role, Role::StillRed);
}

#[test]
fn breaking_a_test_is_not_fixed_and_hiding_that_is_inconclusive() {
    let repo = Repo::buggy(&[]);
    repo.write(&[("product.sh", "add() { echo 3; }\n"), NEW_TEST]);
    assert_eq!(finding(&repo.gate(TAP, NotFixed), "keeps_zero").role, Role::Broken);
    says(&repo.write(&[("tests/old.sh", "skip keeps_zero\n")]).gate(TAP, Inconclusive), "skipped");
    says(&repo.write(&[("tests/old.sh", "is other 1 1\n")]).gate(TAP, Inconclusive), "gone");
    let found = repo.remove("tests/old.sh").gate(TAP, Inconclusive);
    let gone = finding(&found, "keeps_zero");
    assert_eq!((gone.base, gone.head), (Seen::Pass, Seen::Missing));
    let accept = Accept { removed_tests: true, ..Accept::default() };
    gate(&Settings { accept, ..repo.settings(TAP) }, Proven);
}

#[test]
fn a_new_file_that_hides_the_old_tests_is_noticed() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, ("tests/new.sh", &format!("{}break\n", NEW_TEST.1))]);
    says(&repo.gate(TAP, Inconclusive), "`keeps_zero` is a test of the base that is gone");
}

#[test]
fn a_helper_that_turns_an_old_test_red_on_both_sides_breaks_it() {
    let repo = Repo::buggy(&[("tests/old.sh", "is old \"$mode\" ''\n")]);
    repo.write(&[FIX, NEW_TEST, ("tests/helper.sh", "mode=other\n")]).gate(TAP, NotFixed);
}

#[test]
fn an_old_failure_is_listed_even_in_the_file_that_the_change_edits() {
    let old = "is always_red 1 2\n";
    let repo = Repo::buggy(&[("tests/old.sh", old)]);
    let found = repo.write(&[FIX, ("tests/old.sh", &[old, NEW_TEST.1].concat())]).gate(TAP, Proven);
    assert_eq!(finding(&found, "always_red").role, Role::Listed);
}

#[test]
fn an_old_flaky_test_that_goes_from_red_to_green_is_no_proof() {
    let repo = Repo::buggy(&[]);
    repo.write(&[("tests/flaky.sh", &flaky(&repo, 2))]).commit();
    repo.write(&[FIX, ("tests/new.sh", "is idle 1 1 # unlike unsteady\n")]);
    let settings = Settings { base: "HEAD".to_owned(), repeat: TWICE, ..repo.settings(TAP) };
    let found = gate(&settings, NotReproduced);
    let old = finding(&found, "unsteady");
    assert_eq!((old.base, old.head, old.role), (Seen::Fail, Seen::Pass, Role::Listed));
}

#[test]
fn a_test_that_reads_as_it_did_must_be_red_on_the_base_once_more() {
    let repo = Repo::buggy(&[]);
    let old = flaky(&repo, 1);
    repo.write(&[("tests/old.sh", &old)]).commit();
    repo.write(&[FIX, ("tests/old.sh", &format!("{old}is idle 1 1\n"))]);
    gate(&Settings { base: "HEAD".to_owned(), ..repo.settings(TAP) }, NotReproduced);

    let repo = Repo::buggy(&[("tests/old.sh", "n2=0\nis sums $(add 0 $n2) $n2\n")]);
    repo.write(&[FIX, ("tests/old.sh", "n2=2\nis sums $(add 0 $n2) $n2\n")]).gate(TAP, Proven);
}

#[test]
fn a_flaky_reproduction_is_inconclusive() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, ("tests/new.sh", &flaky(&repo, 1))]);
    says(&gate(&Settings { repeat: TWICE, ..repo.settings(TAP) }, Inconclusive), "flaky");
}

#[test]
fn an_old_test_is_proof_only_when_it_is_named() {
    let repo = Repo::buggy(&[NEW_TEST]);
    says(&repo.write(&[FIX]).gate(TAP, NotReproduced), "--repro");
    let named =
        |text: &str| Settings { reproductions: vec![text.to_owned()], ..repo.settings(TAP) };
    gate(&named("adds_two"), Proven);
    says(&gate(&named("adds_three"), Inconclusive), "adds_three");
}

#[test]
fn numbers_alone_do_not_tell_which_test_is_new() {
    let repo = Repo::buggy(&[("tests/old.sh", "is '' 1 1\n")]);
    repo.write(&[FIX, ("tests/z.sh", "is '' $(add 1 2) 3\n")]).gate(TAP, Inconclusive);
}

#[test]
fn nothing_run_and_a_run_cut_short_are_inconclusive() {
    let repo = Repo::new(&[crate::support::HARNESS, BUG]);
    repo.write(&[FIX]).gate(TAP, Inconclusive);
    says(&repo.write(&[("tests/a.sh", "skip a\n")]).gate(TAP, Inconclusive), "No test ran");
    repo.write(&[NEW_TEST, ("tests/z.sh", "exit 0\n")]).gate(TAP, Inconclusive);
}

#[test]
fn a_failing_exit_with_a_green_report_is_inconclusive() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, NEW_TEST, ("tests/z.sh", "code=3\n")]);
    says(&repo.gate(TAP, Inconclusive), "exited with 3");
}

#[test]
fn an_exit_code_proves_only_if_the_user_opts_in() {
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, ("check.sh", ". ./product.sh; [ $(add 1 2) = 3 ]\n")]);
    let command = &["sh", "check.sh"];
    says(&repo.gate(command, Inconclusive), "--accept exit-code");
    let accept = Accept { exit_code: true, ..Accept::default() };
    gate(&Settings { accept, ..repo.settings(command) }, Proven);
    // The base cannot start what only the head has, and that is no failed test.
    repo.write(&[("product.sh", "new() { :; }\n"), ("check.sh", ". ./product.sh; new\n")]);
    gate(&Settings { accept, ..repo.settings(command) }, Inconclusive);
}

#[test]
fn a_command_that_names_the_new_test_still_shows_removed_ones() {
    let repo = Repo::buggy(&[("tests/test_a.py", "def test_old():\n    pass\n")]);
    let command = &["sh", "-c", ". tests/new.sh 2>/dev/null; . ./harness.sh"];
    repo.write(&[FIX, NEW_TEST]).gate(command, Proven);
    says(&repo.remove("tests/test_a.py").gate(command, Inconclusive), "test_old");
}

#[test]
fn a_fixture_that_was_taken_for_the_fix_is_not_the_bug() {
    let test = "n=$((n + 1)); if said=$(cat data/rows.csv 2>&1); then echo \"ok $n - reads\"; \
        else printf 'not ok %s - reads\\n  ---\\n  message: \"%s\"\\n  ...\\n' $n \"$said\"; fi\n";
    let repo = Repo::buggy(&[]);
    repo.write(&[FIX, ("data/rows.csv", "1\n"), ("tests/new.sh", test)]);
    says(&repo.gate(TAP, Inconclusive), "for want of data/rows.csv");
    gate(&Settings { tests: vec!["data".to_owned()], ..repo.settings(TAP) }, NotReproduced);
}

#[test]
fn flags_keep_a_fix_out_of_the_overlay() {
    let repo = Repo::buggy(&[("product.sh", ". ./test/lib.sh\n"), ("test/lib.sh", BUG.1)]);
    repo.write(&[("test/lib.sh", FIX.1), NEW_TEST]).gate(TAP, NotReproduced);
    gate(&Settings { not_tests: vec!["test/*".to_owned()], ..repo.settings(TAP) }, Proven);
}

#[test]
fn nothing_is_proven_if_both_sides_are_the_same() {
    let repo = Repo::buggy(&[]);
    says(&repo.gate(TAP, Inconclusive), "does not differ");
    says(&repo.write(&[("tests/new.sh", &flaky(&repo, 1))]).gate(TAP, Inconclusive), "same files");
}

#[test]
fn a_plan_is_laid_over_the_base_and_owns_its_tests() {
    let repo = Repo::buggy(&[OLD_TEST]);
    let plan = ". ./product.sh; [ $(add 1 2) = 3 ] || printf 'not '; printf 'ok 1\\n1..1\\n'\n";
    repo.write(&[FIX, ("plans/sum.txt", plan)]);
    let settings = repo.settings(&["sh", "-c", "sh \"$PLAN\""]);
    gate(&Settings { plan: Some("plans/sum.txt".to_owned()), ..settings }, Proven);
}
