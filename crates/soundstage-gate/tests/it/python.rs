//! pytest and unittest.

use std::path::Path;
use std::process::Command;

use soundstage_gate::Verdict::{Inconclusive, NotFixed, NotReproduced, Proven};
use soundstage_gate::{Comparison, RedKind, Role, Seen};

use crate::support::{Repo, finding, gate, says};

pub(crate) const PYTHON: &str =
    concat!(env!("CARGO_MANIFEST_DIR"), "/../../.tools/python/bin/python");
const PYTEST: &[&str] = &[PYTHON, "-m", "pytest", "--disable-plugin-autoload"];
const UNITTEST: &[&str] = &[PYTHON, "-m", "unittest"];

const BUG: &str = "def add(a, b):\n    return a - b\n";
const FIX: &str = "def add(a, b):\n    return a + b\n";
const OLD: &str = "from calc import add\n\ndef test_zero():\n    assert add(1, 0) == 1\n";
const NEW: &str = "from calc import add\n\ndef test_two():\n    assert add(1, 2) == 3\n";

fn buggy() -> Repo {
    Repo::new(&[("calc.py", BUG), ("test_old.py", OLD)])
}

fn fixed_with(test: &str) -> Repo {
    let repo = buggy();
    repo.write(&[("calc.py", FIX), ("test_new.py", test)]);
    repo
}

#[track_caller]
pub(crate) fn reds_are(comparison: &Comparison, expected: &[(&str, RedKind)]) {
    let kind = |id| finding(comparison, id).base_red.as_ref().map(|red| red.kind);
    let wrong: Vec<_> = expected.iter().filter(|(id, wanted)| kind(id) != Some(*wanted)).collect();
    let found: Vec<_> = wrong.iter().map(|(id, _)| finding(comparison, id)).collect();
    assert!(wrong.is_empty(), "expected {wrong:?}, found {found:#?}");
}

pub(crate) const KINDS_BASE: &str = r#"
import enum, functools
class Unit(enum.Enum):
    OLD = 1
class Bag:
    def __getattr__(self, name):
        raise AttributeError(name)
def logged(inner):
    @functools.wraps(inner)
    def outer(*args, **kwargs):
        return inner(*args, **kwargs)
    return outer
@logged
def add(a, b):
    return a - b
def mean(items):
    return sum(items) / len(items)
def shout(text):
    return text.uper()
def parse(text):
    import json
    return json.loads(text)
def find():
    return None
def check(value):
    pass
"#;
pub(crate) const KINDS_HEAD: &str = r#"
import enum
class Unit(enum.Enum):
    NEW = 2
class Bag:
    size = 0
def add(a, b, strict=False):
    return a + b
def mean(items):
    return 0
def shout(text):
    return text.upper()
def parse(text):
    return None
def find():
    return {"a": 1}
def check(value):
    raise ValueError(value)
def fresh():
    return 1
"#;
pub(crate) const KINDS_TESTS: &str = r#"
import calc, pytest, unittest
from unittest import mock
def test_asserts(): assert calc.add(1, 2) == 3
def test_does_not_raise():
    with pytest.raises(ValueError):
        calc.check(1)
def test_crashes(): calc.mean([])
def test_typo_in_product(): calc.shout("a")
def test_crashes_in_library(): calc.parse("")
def test_new_function(): calc.fresh()
def test_new_member(): calc.Unit.NEW
def test_new_dynamic_member(): calc.Bag().size
def test_new_parameter(): calc.add(1, 2, strict=True)
@mock.patch("calc.fresh")
def test_patches_new_function(fresh): pass
def test_dresses_up_a_new_function():
    try:
        calc.fresh()
    except Exception as error:
        pytest.fail(str(error))
def test_imports_late():
    from calc import fresh
def test_own_error(): calc.find()["a"]
@pytest.fixture
def zero(): return calc.mean([])
def test_fixture_fails(zero): pass
class TestHook(unittest.TestCase):
    def setUp(self): calc.mean([])
    def test_hook_fails(self): pass
@pytest.mark.parametrize("b", [0, 2])
def test_row(b): assert calc.add(1, b) == 1 + b
def test_sub(subtests):
    for b in (1, 2, 0):
        with subtests.test(b=b):
            assert calc.add(1, b) == 1 + b
"#;
pub(crate) const KINDS: &[(&str, RedKind)] = &[
    ("test_asserts", RedKind::Assertion),
    ("test_does_not_raise", RedKind::Assertion),
    ("test_crashes", RedKind::Exception),
    ("test_typo_in_product", RedKind::Exception),
    ("test_crashes_in_library", RedKind::Exception),
    ("test_new_function", RedKind::Symbol),
    ("test_new_member", RedKind::Symbol),
    ("test_new_dynamic_member", RedKind::Symbol),
    ("test_new_parameter", RedKind::Symbol),
    ("test_patches_new_function", RedKind::Symbol),
    ("test_dresses_up_a_new_function", RedKind::Symbol),
    ("test_imports_late", RedKind::Import),
    ("test_own_error", RedKind::TestError),
    ("test_fixture_fails", RedKind::Setup),
    ("test_hook_fails", RedKind::Setup),
    ("test_row[2]", RedKind::Assertion),
    ("test_sub", RedKind::Assertion),
];

#[test]
fn pytest_tells_each_kind_of_red_also_in_workers() {
    let repo = Repo::new(&[("calc.py", KINDS_BASE)]);
    repo.write(&[("calc.py", KINDS_HEAD), ("tests/test_kinds.py", KINDS_TESTS)]);
    for flags in [&["-x", "--tb=no"], &["-pxdist", "-n1"]] {
        let comparison = repo.gate(&[PYTEST, flags].concat(), Inconclusive);
        reds_are(&comparison, KINDS);
        let row = finding(&comparison, "test_row[0]");
        assert_eq!(row.id, "tests/test_kinds.py::test_row[0]");
        assert_eq!((row.file.as_deref(), row.base), (Some("tests/test_kinds.py"), Seen::Pass));
    }
}

#[test]
fn pytest_gives_each_verdict() {
    let repo = fixed_with(NEW);
    let comparison = repo.gate(PYTEST, Proven);
    assert_eq!(comparison.runner, "pytest");
    let red = finding(&comparison, "test_two").base_red.as_ref().unwrap();
    assert!(red.message.starts_with("assert -1 == 3"), "{red:?}");
    repo.write(&[("calc.py", "def add(a, b):\n    return a\n")]).gate(PYTEST, NotFixed);
    repo.write(&[("calc.py", FIX), ("test_new.py", OLD)]).gate(PYTEST, NotReproduced);
}

#[test]
fn a_new_row_under_src_is_the_proof_from_a_folder_below_the_root() {
    let test = |rows| {
        format!(
            "import pytest\nfrom calc import add\n\n@pytest.mark.parametrize('b', {rows})\ndef test_row(b):\n    assert add(1, b) == 1 + b\n"
        )
    };
    let repo = Repo::new(&[("app/src/calc.py", BUG), ("app/src/test_calc.py", &test("[0]"))]);
    repo.write(&[("app/src/calc.py", FIX), ("app/src/test_calc.py", &test("[0, 2]"))]);
    let mut settings = repo.settings(PYTEST);
    settings.folder.push("app");
    let comparison = gate(&settings, Proven);
    let proof = finding(&comparison, "[2]");
    assert_eq!((proof.role, proof.file.as_deref()), (Role::Proves, Some("app/src/test_calc.py")));
}

#[test]
fn a_file_that_does_not_load_needs_a_flag_and_stops_no_other() {
    let repo = fixed_with("import extra\n\ndef test_extra():\n    assert extra.A\n");
    repo.write(&[("extra.py", "A = 1\n")]);
    let comparison = repo.gate(PYTEST, Inconclusive);
    says(&comparison, "import-error");
    assert_eq!(finding(&comparison, "test_zero").base, Seen::Pass);
    let mut settings = repo.settings(PYTEST);
    settings.accept.import_error = true;
    gate(&settings, Proven);
}

#[test]
fn a_conftest_that_does_not_load_is_an_import_error() {
    let repo = fixed_with(NEW);
    repo.write(&[("extra.py", ""), ("conftest.py", "import extra\n")]);
    says(&repo.gate(PYTEST, Inconclusive), "No module named 'extra'");
}

#[test]
fn an_exit_part_way_is_no_pass() {
    for exit in ["import os; os._exit(0)", "import pytest; pytest.exit('done', 0)"] {
        let repo = fixed_with(NEW);
        repo.write(&[("test_z.py", &format!("def test_exit():\n    {exit}\n"))]);
        says(&repo.gate(PYTEST, Inconclusive), "part-way");
    }
}

#[test]
fn skipped_and_expected_failures_prove_nothing() {
    let test = "import pytest\nfrom calc import add\n\n@pytest.mark.xfail\ndef test_x():\n    assert add(1, 2) == 3\n\n\
        @pytest.mark.skip\ndef test_s():\n    assert add(1, 2) == 3\n";
    let comparison = fixed_with(test).gate(&[PYTEST, &["test_new.py"]].concat(), Inconclusive);
    let seen = |id| (finding(&comparison, id).base, finding(&comparison, id).head);
    assert_eq!([seen("test_x"), seen("test_s")], [(Seen::Skip, Seen::Skip); 2]);
}

#[test]
fn a_pass_on_a_second_try_is_flaky() {
    let test = "from calc import add\ntries = []\n\ndef test_two():\n    tries.append(1)\n    assert add(1, 2) == 3 and len(tries) > 1\n";
    let comparison = fixed_with(test)
        .gate(&[PYTEST, &["-ppytest_rerunfailures", "--reruns=1"]].concat(), Inconclusive);
    assert_eq!(finding(&comparison, "test_two").head, Seen::Flaky);
}

fn unit(body: &str) -> String {
    format!("import calc, os, unittest\n\nclass Case(unittest.TestCase):\n{body}")
}

#[test]
fn unittest_is_detected_and_gives_each_verdict() {
    let two = unit("    def test_two(self):\n        self.assertEqual(calc.add(1, 2), 3)\n");
    let repo = Repo::new(&[("calc.py", BUG)]);
    repo.write(&[("calc.py", FIX), ("tests/test_new.py", &two)]);
    let comparison = repo.gate(&[], Proven);
    let proof = finding(&comparison, "test_new.Case.test_two");
    assert_eq!(
        (&*comparison.runner, proof.file.as_deref()),
        ("unittest", Some("tests/test_new.py"))
    );
    // Plain discovery does not enter `tests/`, and before Python 3.12 it then exits with 0.
    repo.gate(UNITTEST, Inconclusive);
    repo.write(&[("calc.py", "def add(a, b):\n    return a\n")]).gate(&[], NotFixed);
    repo.write(&[("calc.py", FIX), ("tests/test_new.py", &two.replace("2), 3", "0), 1"))]);
    repo.gate(&[], NotReproduced);
    repo.write(&[(
        "tests/test_new.py",
        &format!("{two}    def test_z(self):\n        os._exit(0)\n"),
    )]);
    says(&repo.gate(&[], Inconclusive), "part-way");
}

#[test]
fn unittest_tells_each_kind_of_red() {
    let tests = unit(
        "    def test_crashes(self): calc.mean([])
    def test_new_function(self): calc.fresh()
    def test_own_error(self): calc.find()['a']
    def test_sub(self):
        for b in (2, 0):
            with self.subTest(b=b):
                self.assertEqual(calc.add(1, b), 1 + b)
    @unittest.expectedFailure
    def test_expected(self): self.fail()
",
    );
    let hook = unit(
        "    @classmethod\n    def setUpClass(cls): calc.mean([])\n    def test_it(self): pass\n",
    );
    let repo = Repo::new(&[("calc.py", KINDS_BASE)]);
    repo.write(&[("calc.py", KINDS_HEAD), ("test_kinds.py", &tests), ("test_hook.py", &hook)]);
    repo.write(&[("test_load.py", "from calc import fresh\n")]);
    let comparison = repo.gate(&[UNITTEST, &["--failfast"]].concat(), Inconclusive);
    reds_are(
        &comparison,
        &[
            ("test_crashes", RedKind::Exception),
            ("test_new_function", RedKind::Symbol),
            ("test_own_error", RedKind::TestError),
            ("test_sub", RedKind::Assertion),
            ("test_hook.py", RedKind::Setup),
            ("test_load.py", RedKind::Import),
        ],
    );
    assert_eq!(finding(&comparison, "test_expected").head, Seen::Skip);
}

#[track_caller]
fn output_of(program: &str, arguments: &[&str], folder: &Path) -> String {
    let output =
        Command::new(program).args(arguments).current_dir(folder).output().expect("Python");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).expect("text").trim().to_owned()
}

/// A fixed project whose package is in `folder`, installed by pip into the checkout's own `.venv`.
fn installed(folder: &str, flags: &[&str]) -> (Repo, String) {
    let project = format!(
        "[project]\nname = 'calc'\nversion = '1'\n[tool.setuptools]\npackages = ['calc']\npackage-dir = {}\n",
        if folder == "src/calc" {
            "{'' = 'src'}".to_owned()
        } else {
            format!("{{calc = '{folder}'}}")
        }
    );
    let init = format!("{folder}/__init__.py");
    let ignored = ".venv\nbuild\n*.egg-info\n__pycache__\n";
    let repo = Repo::new(&[("pyproject.toml", &project), (&init, BUG), (".gitignore", ignored)]);
    repo.write(&[(&init, FIX), ("tests/test_new.py", NEW)]);
    output_of(PYTHON, &["-m", "venv", "--without-pip", ".venv"], repo.root());
    let python = repo.root().join(".venv/bin/python").to_str().expect("text").to_owned();
    let ask = ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"];
    let [tools, own] = [PYTHON, &python].map(|python| output_of(python, &ask, repo.root()));
    std::fs::write(Path::new(&own).join("tools.pth"), tools).expect("the path file");
    let install = ["-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir"];
    output_of(&python, &[&install, flags, &["."]].concat(), repo.root());
    (repo, python)
}

#[test]
fn an_editable_install_by_path_file_is_led_to_each_side() {
    let (repo, _) = installed("src/calc", &["--editable"]);
    let in_child = "import subprocess, sys\n\ndef test_child():\n    \
        assert subprocess.check_output([sys.executable, '-c', 'import calc; print(calc.add(1, 2))']) == b'3\\n'\n";
    let comparison = repo.write(&[("tests/test_child.py", in_child)]).gate(&[], Proven);
    reds_are(&comparison, &[("test_two", RedKind::Assertion), ("test_child", RedKind::Assertion)]);
}

#[test]
fn an_editable_install_by_finder_is_led_to_each_side() {
    let (repo, python) = installed("code", &["--editable"]);
    let finders = output_of(&python, &["-c", "import sys; print(sys.meta_path)"], repo.root());
    assert!(finders.contains("__editable__"), "{finders}");
    repo.gate(&[&python, "-m", "pytest"], Proven);
    repo.write(&[
        ("code/extra.py", ""),
        ("tests/test_new.py", &format!("import calc.extra\n{NEW}")),
    ]);
    says(&repo.gate(&[&python, "-m", "pytest"], Inconclusive), "calc.extra");
}

#[test]
fn an_installed_copy_of_the_head_is_noticed() {
    let (repo, python) = installed("src/calc", &[]);
    says(&repo.gate(&[&python, "-m", "pytest"], Inconclusive), "not this side's code");
}

#[test]
fn a_script_that_calls_unittest_main_is_read_per_test() {
    let script = "import unittest, calc\nclass C(unittest.TestCase):\n    def test_two(self):\n        \
        self.assertEqual(calc.add(1, 2), 3)\nunittest.main()\n";
    let comparison = fixed_with(script).gate(&[PYTHON, "-B", "test_new.py"], Proven);
    assert_eq!(finding(&comparison, "test_two").file.as_deref(), Some("test_new.py"));
}

#[test]
fn a_corrected_row_is_no_removed_test_but_a_dropped_one_is() {
    let table = |rows: &str| {
        format!(
            "import calc, pytest\n@pytest.mark.parametrize('b, r', [{rows}])\n\
             def test_row(b, r):\n    assert calc.add(1, b) == r\n"
        )
    };
    let repo = Repo::new(&[("calc.py", BUG), ("test_rows.py", &table("(0, 1), (2, -1)"))]);
    repo.write(&[("calc.py", FIX), ("test_rows.py", &table("(0, 1), (2, 3)"))])
        .gate(PYTEST, Proven);
    repo.write(&[("test_rows.py", &table("(2, 3)"))]);
    says(&repo.gate(PYTEST, Inconclusive), "gone");
}
