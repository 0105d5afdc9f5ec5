//! The advice in a reason fits what happened.

use soundstage_gate::Verdict::Inconclusive;
use soundstage_gate::{Accept, Settings, judge};

use crate::python::PYTHON;
use crate::support::{Repo, gate, says};

const UNITTEST: &[&str] = &[PYTHON, "-m", "unittest"];
const TEST: &str = "import calc, unittest\nclass C(unittest.TestCase):\n    \
    def test_a(self):\n        assert calc.found['a'] == 1\n";

fn fixed() -> Repo {
    let repo = Repo::new(&[("calc.py", "found = None\n"), ("tests/__init__.py", "")]);
    repo.write(&[("calc.py", "found = {'a': 1}\n"), ("tests/test_calc.py", TEST)]);
    repo
}

#[test]
fn a_test_that_trips_over_a_wrong_value_is_told_to_assert_on_it() {
    says(&fixed().gate(UNITTEST, Inconclusive), "assert on that value before using it");
}

#[test]
fn an_import_error_inside_the_tests_folder_is_not_put_down_to_set_up() {
    let repo = fixed();
    let settings = Settings { folder: repo.root().join("tests"), ..repo.settings(UNITTEST) };
    let reason = gate(&settings, Inconclusive).outcome.reason;
    assert!(reason.contains("ran in tests/") && !reason.contains("--setup"), "{reason}");
}

#[test]
fn two_reports_have_no_checkouts_and_no_logs() {
    let repo =
        Repo::new(&[("green", "1..1\nok 1 - a\n"), ("empty", ""), ("bails", "1..1\nBail out!\n")]);
    for pair in [["empty", "empty"], ["green", "empty"], ["empty", "green"], ["bails", "green"]] {
        let [base, head] = pair.map(|name| repo.root().join(name));
        let reason = judge(&base, &head, Accept::default()).unwrap().reason;
        assert!(!["checkout", "--setup", "logs"].iter().any(|it| reason.contains(it)), "{reason}");
    }
}
