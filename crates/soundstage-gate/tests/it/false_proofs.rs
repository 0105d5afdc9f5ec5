//! Tests that go from red to green, and show no fix.

use soundstage_gate::Verdict::{Inconclusive, NotFixed, Proven};
use soundstage_gate::{RedKind, Settings};

use crate::python::{PYTHON, reds_are};
use crate::support::{FIX, NEW_TEST, Repo, TAP, gate, says};

const UNITTEST: &[&str] = &[PYTHON, "-m", "unittest"];
const PYTHON_BUG: (&str, &str) = ("calc.py", "three = -1\n");
const PYTHON_FIX: (&str, &str) = ("calc.py", "three = 3\n");

/// A file with one test, `test_a`.
fn case(body: &str) -> String {
    format!(
        "import calc, os, subprocess, sys, unittest\nclass C(unittest.TestCase):\n    \
         def test_a(self):\n        {body}\n"
    )
}

fn for_plan(repo: &Repo, plan: &str, command: &[&str]) -> Settings {
    Settings { plan: Some(plan.to_owned()), ..repo.settings(command) }
}

#[test]
fn a_plan_that_is_a_test_file_is_proven_only_by_its_own_tests() {
    let (plan, proof) = ("repro-issue-7.py", case("assert calc.three == 3  # repro-issue-7"));
    let repo = Repo::new(&[PYTHON_BUG]);
    repo.write(&[PYTHON_FIX, (plan, &case("pass")), ("test_other.py", &proof)]);
    let both = &[PYTHON, "-m", "unittest", plan, "test_other.py"];
    says(&gate(&for_plan(&repo, plan, UNITTEST), Inconclusive), "{plan}");
    says(&gate(&for_plan(&repo, plan, both), Inconclusive), "{plan}");
    gate(&for_plan(repo.write(&[(plan, &proof)]), plan, both), Proven);
}

#[test]
fn a_plan_that_is_data_is_proven_only_by_a_test_that_refers_to_it() {
    let plan = "repro-issue-3.txt";
    let repo = Repo::new(&[PYTHON_BUG]);
    repo.write(&[PYTHON_FIX, (plan, "3"), ("test_driver.py", &case("assert calc.three == 3"))]);
    says(&gate(&for_plan(&repo, plan, UNITTEST), Inconclusive), "{plan}");
    let driver = case("assert calc.three == int(open(os.environ['PLAN']).read())");
    gate(&for_plan(repo.write(&[("test_driver.py", &driver)]), plan, UNITTEST), Proven);
}

#[test]
fn a_script_proves_a_plan_only_if_it_looks_for_one() {
    let plan = "repro-issue-3.txt";
    let repo = Repo::buggy(&[("run.sh", "sh ./harness.sh > out.tap\n")]);
    repo.write(&[FIX, NEW_TEST, (plan, NEW_TEST.1)]);
    let settings = || Settings {
        report: Some("out.tap".to_owned()),
        ..for_plan(&repo, plan, &["sh", "run.sh"])
    };
    says(&gate(&settings(), Inconclusive), "{plan}");
    let harness = crate::support::HARNESS.1.replace("tests/*.sh", "\"$PLAN\"");
    repo.write(&[("harness.sh", &harness)]).commit().git(&["checkout", "--quiet", "main"]);
    repo.write(&[("harness.sh", &harness)]).commit().git(&["checkout", "--quiet", "fix"]);
    repo.git(&["merge", "--quiet", "--no-edit", "main"]);
    gate(&settings(), Proven);
}

#[test]
fn expected_output_is_a_fixture_and_a_fix_without_code_is_pointed_out() {
    let with = |path: &str, verdict| {
        let repo = Repo::buggy(&[(path, "3")]);
        let test = format!("is adds_two $(add 1 2) $(cat {path})\n");
        repo.write(&[(path, "-1"), ("tests/new.sh", &test)]).gate(TAP, verdict)
    };
    for path in ["golden/add.txt", "expected.txt", "add.expected", "add_expected.json"] {
        with(path, soundstage_gate::Verdict::NotReproduced);
    }
    says(&with("sum.txt", Proven), "source code");
    let repo = Repo::buggy(&[]);
    assert!(!repo.write(&[FIX, NEW_TEST]).gate(TAP, Proven).outcome.reason.contains("source code"));
    repo.write(&[
        ("golden/add.txt", "4"),
        ("tests/new.sh", "is adds $(add 1 2) $(cat golden/*)\n"),
    ]);
    repo.gate(TAP, NotFixed);
}

#[test]
fn a_script_or_a_function_that_the_fix_adds_is_no_assertion() {
    for (shell, call, kind) in [
        ("sh", "sh plus.sh", RedKind::Import),
        ("bash", "bash plus.sh", RedKind::Import),
        ("sh", "plus", RedKind::Symbol),
        ("bash", "plus", RedKind::Symbol),
    ] {
        let repo = Repo::buggy(&[]);
        repo.write(&[
            ("product.sh", &format!("{}plus() {{ echo 3; }}\n", FIX.1)),
            ("plus.sh", "echo 3\n"),
            ("tests/new.sh", &format!("is adds_two \"$({call})\" 3\n")),
        ]);
        reds_are(&repo.gate(&[shell, "harness.sh"], Inconclusive), &[("adds_two", kind)]);
    }
    // The product's own slip is the bug.
    let repo = Repo::buggy(&[("product.sh", "add() { ecoh $(($1 + $2)); }\n")]);
    repo.write(&[FIX, NEW_TEST]).gate(TAP, Proven);
}

#[test]
fn a_module_that_the_fix_adds_is_an_import_red_in_a_child_process_too() {
    let test = case(
        "r = subprocess.run([sys.executable, '-m', 'cli'], capture_output=True, text=True); \
         assert r.returncode == 0, r.stderr",
    );
    let repo = Repo::new(&[PYTHON_BUG]);
    repo.write(&[("cli.py", "print(3)\n"), ("test_cli.py", &test)]);
    reds_are(&repo.gate(UNITTEST, Inconclusive), &[("test_a", RedKind::Import)]);
}

#[cfg(unix)]
#[test]
fn a_new_function_that_the_test_hands_to_the_product_is_a_symbol() {
    let base = "exports.map = (x, f) => f(x);\nexports.id = (x) => x;\nexports.all = (x) => x.map(String);\n";
    let head = format!("{}exports.x = () => 1;\n", base.replace("x.map", "[x].map"));
    let tests = "const test = require('node:test'), calc = require('./calc');\n\
        test('hands', () => { calc.map(1, calc.x); });\ntest('real', () => { calc.all(1, calc.id); });\n";
    let repo = Repo::new(&[("calc.js", base)]);
    repo.write(&[("calc.js", &head), ("calc.test.js", tests)]);
    let comparison = repo.gate(&["node", "--test"], Inconclusive);
    reds_are(&comparison, &[("hands", RedKind::Symbol), ("real", RedKind::Exception)]);
}

#[test]
fn an_old_test_that_passed_on_the_base_as_it_was_needs_a_cause_for_its_red() {
    let counts = tempfile::tempdir().unwrap();
    // Red in the first run and the fourth, which are those of the base with the change's tests.
    let old = case(&format!(
        "n = len(os.listdir({0:?})); os.mkdir(os.path.join({0:?}, str(n))); assert n not in (0, 3)",
        counts.path()
    ));
    let repo = Repo::new(&[PYTHON_BUG, ("test_calc.py", &old)]);
    let more = format!("import re\n{old}    def test_b(self):\n        pass\n");
    repo.write(&[PYTHON_FIX, ("test_calc.py", &more)]);
    says(&repo.gate(UNITTEST, Inconclusive), "flaky");

    let wants = |value| format!("WANTED = {value}\n{}", case("assert calc.three == WANTED"));
    let repo = Repo::new(&[PYTHON_BUG, ("test_calc.py", &wants(-1))]);
    repo.write(&[PYTHON_FIX, ("test_calc.py", &wants(3))]).gate(UNITTEST, Proven);
}
