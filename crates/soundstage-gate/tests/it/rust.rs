//! `cargo test` and nextest.

use soundstage_gate::Verdict::{Inconclusive, NotFixed, NotReproduced, Proven};
use soundstage_gate::{RedKind, Seen, Taken};

use crate::python::reds_are;
use crate::support::{Repo, finding, gate, says};

const CARGO: &[&str] = &["cargo", "test"];
const NEXTEST: &[&str] = &["cargo", "nextest", "run"];

const MANIFEST: &str = "[package]\nname = 'my-calc'\nversion = '0.1.0'\nedition = '2024'\n";
const BUG: &str = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n";
const FIX: &str = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n";
const ZERO: &str = "#[test] fn zero() { assert_eq!(add(1, 0), 1); }\n";
const TWO: &str = "#[test] fn two() { assert_eq!(add(1, 2), 3); }\n";

fn source(product: &str, tests: &[&str]) -> String {
    format!("{product}\n#[cfg(test)]\nmod tests {{\nuse super::*;\n{}}}\n", tests.concat())
}

fn buggy(more: &[(&str, &str)]) -> Repo {
    let (manifest, lib) = (format!("{MANIFEST}[lib]\ndoctest = false\n"), source(BUG, &[ZERO]));
    Repo::new(&[&[("Cargo.toml", &*manifest), ("src/lib.rs", &lib)], more].concat())
}

fn change<'a>(repo: &'a Repo, product: &str, tests: &[&str]) -> &'a Repo {
    repo.write(&[("src/lib.rs", &source(product, tests))])
}

fn gives_each_verdict(command: &[&str]) {
    let repo = buggy(&[]);
    let comparison = change(&repo, FIX, &[ZERO, TWO]).gate(command, Proven);
    assert_eq!(comparison.files[0].taken, Taken::Spliced);
    let proof = finding(&comparison, "two");
    assert_eq!((&*proof.id, proof.file.as_deref()), ("my-calc::tests::two", Some("src/lib.rs")));
    change(&repo, &FIX.replace('+', "+ 2 *"), &[ZERO, TWO]).gate(command, NotFixed);
    change(&repo, FIX, &[ZERO, &ZERO.replace("zero", "again")]).gate(command, NotReproduced);
    change(&repo, FIX, &["#[ignore]", ZERO, TWO]).gate(command, Inconclusive);
}

#[test]
fn cargo_is_detected_and_gives_each_verdict() {
    gives_each_verdict(&[]);
}

#[test]
fn nextest_gives_each_verdict() {
    gives_each_verdict(NEXTEST);
}

#[cfg(unix)]
#[test]
fn the_timeout_covers_cargo_metadata() {
    let repo = buggy(&[]);
    let cargo = change(&repo, FIX, &[ZERO, TWO]).beside("cargo");
    // A file written by this process could still be open in another test's child when it is run.
    let write = r#"printf '#!/bin/sh\n[ $1 = test ] || sleep 600\n' >"$0"; chmod +x "$0""#;
    assert!(
        std::process::Command::new("sh")
            .args(["-c", write])
            .arg(&cargo)
            .status()
            .unwrap()
            .success()
    );
    let mut settings = repo.settings(&[&cargo.to_string_lossy(), "test"]);
    settings.timeout = std::time::Duration::from_millis(200);
    says(&gate(&settings, Inconclusive), "did not end within");
}

const KINDS_BASE: &str = "
pub fn divide(a: u32) -> u32 { 1 / a }
pub fn parse() -> Result<u8, u8> { Err(1) }
pub fn check() {}
#[track_caller] pub fn blame() { panic!(\"mine\") }
pub fn third() -> usize { \"a\".repeat(usize::MAX).len() }
";
const KINDS_HEAD: &str = "
pub fn divide(_: u32) -> u32 { 0 }
pub fn parse() -> Result<u8, u8> { Ok(1) }
pub fn check() { panic!() }
pub fn blame() {}
pub fn third() -> usize { 0 }
";
const KINDS_TESTS: &str = r#"
#[test] fn asserts() { assert!(parse().is_ok(), "with words of its own"); }
#[test] #[should_panic] fn wants_a_panic() { check(); }
#[test] fn crashes() { divide(0); }
#[test] fn thread_crashes() { std::thread::spawn(|| divide(0)).join().unwrap(); }
#[test] fn library_crashes() { third(); }
#[test] fn is_blamed() { blame(); }
#[test] fn unwraps() { parse().unwrap(); }
#[test] fn returns() -> Result<(), u8> { parse().map(drop) }
"#;

fn tells_kinds_and_files(command: &[&str]) {
    let manifest = format!("{MANIFEST}[lib]\ndoctest = false\n");
    let repo = Repo::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['calc']\nresolver = '3'\n"),
        ("calc/Cargo.toml", &manifest),
        ("calc/src/lib.rs", "pub mod inner { pub mod deep; }\n"),
        ("calc/src/inner/deep.rs", KINDS_BASE),
    ]);
    repo.write(&[
        ("calc/src/lib.rs", "pub mod inner { pub mod deep; }\n#[cfg(test)] mod tests;\n"),
        (
            "calc/src/tests.rs",
            "#[test] fn apart() { crate::inner::deep::parse().expect(\"it\"); }\n",
        ),
        ("calc/src/inner/deep.rs", &source(KINDS_HEAD, &[KINDS_TESTS])),
        ("calc/tests/it/main.rs", "#[path = \"other.rs\"] mod named;\n"),
        ("calc/tests/it/other.rs", "#[test] fn outside() { my_calc::inner::deep::divide(0); }\n"),
    ]);
    let comparison = repo.gate(command, Inconclusive);
    reds_are(
        &comparison,
        &[
            ("::asserts", RedKind::Assertion),
            ("::wants_a_panic", RedKind::Assertion),
            ("::crashes", RedKind::Exception),
            ("::thread_crashes", RedKind::Exception),
            ("::library_crashes", RedKind::Exception),
            ("::is_blamed", RedKind::Exception),
            ("::unwraps", RedKind::TestError),
            ("::returns", RedKind::TestError),
            ("::apart", RedKind::TestError),
            ("::outside", RedKind::Exception),
        ],
    );
    for (id, file) in [
        ("my-calc::inner::deep::tests::asserts", "calc/src/inner/deep.rs"),
        ("my-calc::tests::apart", "calc/src/tests.rs"),
        ("my-calc::it::named::outside", "calc/tests/it/other.rs"),
    ] {
        assert_eq!(finding(&comparison, id).file.as_deref(), Some(file));
    }
}

#[test]
fn cargo_tells_kinds_and_files() {
    tells_kinds_and_files(&["cargo", "test", "--quiet", "--", "--nocapture", "--test-threads=1"]);
}

#[test]
fn nextest_tells_kinds_and_files() {
    tells_kinds_and_files(&[NEXTEST, &["--fail-fast"]].concat());
}

#[test]
fn a_missing_symbol_and_a_build_error_each_need_their_own_flag() {
    let repo = buggy(&[]);
    change(&repo, &format!("{FIX}pub fn fresh() {{}}"), &[ZERO, "#[test] fn calls() { fresh(); }"]);
    let mut settings = repo.settings(CARGO);
    settings.accept.build_error = true;
    says(&gate(&settings, Inconclusive), "missing-symbol");
    let mut settings = repo.settings(CARGO);
    settings.accept.missing_symbol = true;
    gate(&settings, Proven);

    change(&repo, &FIX.replace("i32", "i64"), &[ZERO, "#[test] fn wide() { add(1_i64, 0); }"]);
    let mut settings = repo.settings(CARGO);
    settings.accept.missing_symbol = true;
    says(&gate(&settings, Inconclusive), "build-error");
}

#[test]
fn nextest_is_not_fooled_by_a_stale_report() {
    let settings = "[profile.ci]\nfail-fast = true\n[profile.ci.junit]\npath = 'junit.xml'\n";
    let repo = buggy(&[(".config/nextest.toml", settings)]);
    let command = [NEXTEST, &["--profile", "ci"]].concat();
    change(&repo, FIX, &[ZERO, TWO]).gate(&command, Proven);

    change(&repo, &format!("{FIX}pub fn fresh() {{}}"), &[ZERO, "#[test] fn two() { fresh(); }"]);
    let stale = "<testsuite><testcase classname='my-calc' name='tests::two'><failure/></testcase></testsuite>";
    let mut settings = repo.settings(&command);
    settings.setup = Some(format!(
        "mkdir -p target/nextest/ci && echo \"{stale}\" > target/nextest/ci/junit.xml"
    ));
    says(&gate(&settings, Inconclusive), "cannot find function `fresh`");
}

#[test]
fn a_fix_that_exits_with_zero_is_no_fix() {
    let repo = buggy(&[]);
    let exits = "pub fn add(a: i32, b: i32) -> i32 { if b > 0 { std::process::exit(0) } a }";
    change(&repo, exits, &[ZERO, TWO]);
    says(&repo.gate(CARGO, Inconclusive), "part-way");
    says(&repo.gate(NEXTEST, Inconclusive), "exited before");
}

#[test]
fn a_filter_that_matches_nothing_is_no_pass() {
    let repo = buggy(&[]);
    change(&repo, FIX, &[ZERO, TWO]).gate(&[CARGO, &["nothing"]].concat(), Inconclusive);
}

#[test]
fn a_shared_target_folder_is_not_used() {
    let repo = buggy(&[]);
    let shared = repo.beside("shared");
    let settings = format!("[build]\ntarget-dir = {shared:?}\nbuild-dir = {shared:?}\n");
    repo.git(&["checkout", "--quiet", "main"]);
    repo.write(&[(".cargo/config.toml", &settings)]).commit();
    let command = [CARGO, &["--target-dir", shared.to_str().unwrap()]].concat();
    change(&repo, FIX, &[ZERO, TWO]).gate(&command, Proven);
    assert!(!shared.exists());
}

#[test]
fn an_example_in_the_documentation_is_a_test_beside_a_harness_of_its_own() {
    let manifest =
        format!("{MANIFEST}[lib]\ntest = false\n[[test]]\nname = 'own'\nharness = false\n");
    let repo = Repo::new(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", BUG),
        ("tests/own.rs", "fn main() {}"),
    ]);
    let examples = "/// ```\n/// assert_eq!(my_calc::add(1, 0), 1);\n/// ```\n\
        /// ```\n/// assert_eq!(my_calc::add(1, 2), 3);\n/// ```\n";
    let comparison =
        repo.write(&[("src/lib.rs", &format!("\n\n{examples}{FIX}"))]).gate(CARGO, Proven);
    reds_are(&comparison, &[("src/lib.rs - add (example 2)", RedKind::Assertion)]);
    assert_eq!(finding(&comparison, "my-calc::own").head, Seen::Pass);
}

#[test]
fn a_module_that_is_built_only_for_tests_is_taken_whole() {
    let lib = |product| format!("{product}#[cfg(test)] mod checks;\n");
    let checks = |b| {
        format!(
            "use super::*;\nconst B: i32 = {b};\n#[test] fn sum() {{ assert_eq!(add(1, B), 1 + B); }}\n"
        )
    };
    let repo = buggy(&[("src/lib.rs", &lib(BUG)), ("src/checks.rs", &checks(0))]);
    repo.write(&[("src/lib.rs", &lib(FIX)), ("src/checks.rs", &checks(2))]).gate(CARGO, Proven);
}
