//! The real `go test`.

use std::num::NonZeroUsize;

use soundstage_gate::{Comparison, RedKind, Seen, Verdict};

use crate::support::{Repo, finding, gate, says};

const BUG: &str = "
const Fixed = false
func Add(a, b int) int { return a - b }
func First(list []int) int { return list[0] }
func Depth(n int) int { return Depth(n+1) + 1 }";
const FIX: &str = "
const Fixed = true
func Add(a, b int) int { return a + b }
func First(list []int) int { return len(list) }
func Depth(n int) int { return n }
func Added() {}";
const OLD: &str = r#"func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Error("not 1") } }"#;
const NEW: &str = r#"func TestAdd(t *testing.T) {
    t.Run("one and two", func(t *testing.T) { if got := Add(1, 2); got != 3 { t.Errorf("got %d", got) } })
}"#;
/// Vetting takes longer than these tests do.
const GO: &[&str] = &["go", "test", "-vet=off", "./..."];

fn source(body: &str) -> String {
    let imports = ["testing", "os", "syscall", "time", "runtime/debug"].into_iter();
    let used =
        imports.filter(|path| body.contains(&format!("{}.", path.trim_start_matches("runtime/"))));
    format!(
        "package calc\n{}{body}\n",
        used.map(|path| format!("import \"{path}\"\n")).collect::<String>()
    )
}

/// A package for each of `tests`, by its name, each with the bug on the base and the fix on the head.
fn change(tests: &[(&str, &str)]) -> Repo {
    change_of(OLD, tests)
}

fn change_of(old: &str, tests: &[(&str, &str)]) -> Repo {
    let mut files = vec![("go.mod".to_owned(), "module example.com/m\n\ngo 1.21\n".to_owned())];
    for (package, _) in tests {
        files.push((format!("{package}/calc.go"), source(BUG)));
        files.push((format!("{package}/a_test.go"), source(old)));
    }
    let repo = Repo::new(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
    for (package, body) in tests {
        repo.write(&[
            (&format!("{package}/calc.go"), &source(FIX)),
            (&format!("{package}/new_test.go"), &source(body)),
        ]);
    }
    repo
}

fn kind(comparison: &Comparison, id: &str) -> Option<RedKind> {
    finding(comparison, id).base_red.as_ref().map(|red| red.kind)
}

#[test]
fn proves_a_fix() {
    let comparison = change(&[("calc", NEW)]).gate(&[], Verdict::Proven);
    assert_eq!(comparison.command, ["go", "test", "./..."]);
    let proof = finding(&comparison, "one_and_two");
    assert_eq!(proof.id, "example.com/m/calc TestAdd/one_and_two");
    assert_eq!(proof.file.as_deref(), Some("calc/new_test.go"));
    assert!(proof.base_red.as_ref().is_some_and(|red| red.message.contains("got -1")));
}

#[test]
fn a_panic_in_the_product_is_a_proof_although_it_ends_the_package() {
    let tests = "func TestWaits(t *testing.T) { t.Parallel() }
func TestFirst(t *testing.T) { t.Run(\"nil\", func(*testing.T) { First(nil) }) }
func TestLater(t *testing.T) {}";
    let comparison = change(&[("calc", tests)]).gate(GO, Verdict::Proven);
    assert_eq!(kind(&comparison, "TestFirst/nil"), Some(RedKind::Exception));
    assert_eq!(finding(&comparison, "TestLater").base, Seen::Missing);
}

#[test]
fn sees_a_test_that_proves_nothing() {
    change(&[("calc", "func TestWeak(t *testing.T) {}")]).gate(GO, Verdict::NotReproduced);
}

#[test]
fn goes_on_after_a_failure() {
    let repo = change(&[("calc", NEW)]);
    repo.write(&[("calc/calc.go", &source(&FIX.replace("a + b", "a * b")))]);
    let comparison =
        repo.gate(&["go", "test", "-vet=off", "-failfast", "./..."], Verdict::NotFixed);
    assert_eq!(finding(&comparison, "TestZero").head, Seen::Fail);
    assert_eq!(finding(&comparison, "TestAdd").head, Seen::Fail);
}

#[test]
fn tells_the_kinds_of_red() {
    let repo = change(&[
        ("symbol", "func TestNew(t *testing.T) { Added() }"),
        ("build", "func TestNew(t *testing.T) { Added(); var _ = map[bool]int{Fixed: 1, 1: 2} }"),
        ("import", "import _ \"example.com/m/extra\"\nfunc TestNew(t *testing.T) {}"),
        ("slip", "func TestNew(t *testing.T) { if !Fixed { var m map[int]int; m[0] = 1 } }"),
        ("deep", "func TestNew(t *testing.T) { debug.SetMaxStack(1 << 16); Depth(0) }"),
        (
            "stray",
            "func TestNew(t *testing.T) { go First(nil); if !Fixed { time.Sleep(time.Hour) } }",
        ),
        ("exit", "func TestNew(t *testing.T) { if !Fixed { syscall.Exit(0) } }"),
    ]);
    repo.write(&[("extra/extra.go", "package extra\n")]);
    let comparison = repo.gate(GO, Verdict::Inconclusive);
    for (id, expected) in [
        ("symbol/new_test.go", RedKind::Symbol),
        ("build/new_test.go", RedKind::Build),
        ("import/new_test.go", RedKind::Import),
        ("slip TestNew", RedKind::TestError),
        ("deep TestNew", RedKind::Exception),
        ("stray TestNew", RedKind::Crash),
        ("exit TestNew", RedKind::Crash),
    ] {
        assert_eq!(kind(&comparison, id), Some(expected), "{:#?}", finding(&comparison, id));
    }
}

#[test]
fn a_timeout_is_no_proof() {
    let repo = change(&[("calc", "func TestHangs(t *testing.T) { time.Sleep(time.Hour) }")]);
    let command = ["go", "test", "-vet=off", "-timeout=2s", "-run=Hangs", "./..."];
    assert_eq!(
        kind(&repo.gate(&command, Verdict::Inconclusive), "TestHangs"),
        Some(RedKind::Timeout)
    );
}

#[test]
fn a_missing_symbol_counts_only_when_accepted() {
    let repo = change(&[("calc", "func TestNew(t *testing.T) { Added() }")]);
    says(&repo.gate(GO, Verdict::Inconclusive), "--accept missing-symbol");
    let mut settings = repo.settings(GO);
    settings.accept.missing_symbol = true;
    gate(&settings, Verdict::Proven);
}

#[test]
fn a_cached_pass_does_not_hide_a_flaky_test() {
    // Go's cache does not see what is done through `syscall`.
    let flaky = r#"func TestOnce(t *testing.T) { if !Fixed || syscall.Mkdir("ran", 0o700) != nil { t.Fail() } }"#;
    let repo = change(&[("calc", flaky)]);
    let mut settings = repo.settings(GO);
    settings.repeat = NonZeroUsize::new(2).expect("not zero");
    assert_eq!(finding(&gate(&settings, Verdict::Inconclusive), "TestOnce").head, Seen::Flaky);
}

#[test]
fn an_old_panic_that_keeps_the_new_test_from_running_is_named() {
    let repo = change_of("func TestOld(t *testing.T) { panic(1) }", &[("calc", NEW)]);
    says(&repo.gate(GO, Verdict::Inconclusive), "TestOld panicked");
}

#[test]
fn sees_that_nothing_ran() {
    let command = ["go", "test", "-vet=off", "-run=Nothing", "./..."];
    says(&change(&[("calc", NEW)]).gate(&command, Verdict::Inconclusive), "No test ran");
}

#[cfg(unix)]
#[test]
fn go_builds_in_a_folder_that_the_gate_removes() {
    let repo = change(&[("a", NEW)]);
    let settings = soundstage_gate::Settings {
        runner: Some("go".into()),
        ..repo.settings(&["sh", "-c", "echo $GOTMPDIR; ls -d $GOTMPDIR >&2"])
    };
    gate(&settings, Verdict::Inconclusive);
    let log = |name| std::fs::read_to_string(settings.evidence.join("base/run-1").join(name));
    let folder = log("stdout.log").unwrap();
    assert_eq!(log("stderr.log").unwrap(), folder);
    assert!(!std::path::Path::new(folder.trim()).exists());
}
