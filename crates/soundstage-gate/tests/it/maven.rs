//! Maven needs plugins from the network, so a wrapper replays what Maven 3.8 and Surefire 2.22 wrote.

use std::num::NonZeroUsize;

use soundstage_gate::{RedKind, Seen, Settings, Verdict};

use crate::support::{Repo, finding, gate, says};

const REPLAY: &str = r#"mkdir -p target/surefire-reports
for class in $CLASSES; do
  if [ -f "src/test/java/app/$class.java" ]; then cp "recorded/$SIDE-$class.xml" "target/surefire-reports/TEST-app.$class.xml"; fi
done"#;

/// `script` is the wrapper's body. In it, `SIDE` is `base` or `head`.
fn change(script: &str) -> Repo {
    let wrapper = format!("#!/bin/sh\nSIDE=$(cat src/main/java/app/Calc.java)\n{script}\n");
    let repo = Repo::new(&[
        ("pom.xml", ""),
        ("mvnw", &wrapper),
        ("src/main/java/app/Calc.java", "base"),
        ("src/test/java/app/Helper.java", ""),
        ("recorded/base-CalcTest.xml", include_str!("surefire/base-CalcTest.xml")),
        ("recorded/head-CalcTest.xml", include_str!("surefire/head-CalcTest.xml")),
        ("recorded/base-HookTest.xml", include_str!("surefire/base-HookTest.xml")),
        ("recorded/head-HookTest.xml", include_str!("surefire/head-HookTest.xml")),
        ("recorded/missing-symbol.txt", include_str!("surefire/missing-symbol.txt")),
    ]);
    repo.write(&[
        ("src/main/java/app/Calc.java", "head"),
        ("src/test/java/app/CalcTest.java", ""),
        ("src/test/java/app/HookTest.java", ""),
    ]);
    repo
}

fn settings(repo: &Repo) -> Settings {
    Settings { setup: Some("chmod +x mvnw".to_owned()), ..repo.settings(&[]) }
}

#[test]
fn tells_the_kinds_of_red() {
    let repo = change(&format!("CLASSES='CalcTest HookTest'\n{REPLAY}"));
    let comparison = gate(&settings(&repo), Verdict::Inconclusive);
    assert_eq!(comparison.command, ["./mvnw", "test"]);
    for (id, kind) in [
        ("adds", RedKind::Assertion),
        ("divides", RedKind::Exception),
        ("helped", RedKind::TestError),
        ("prepared", RedKind::Setup),
    ] {
        let test = finding(&comparison, id);
        assert_eq!(
            (test.base_red.as_ref().map(|red| red.kind), test.head),
            (Some(kind), Seen::Pass)
        );
    }
    assert_eq!(
        finding(&comparison, "adds").file.as_deref(),
        Some("src/test/java/app/CalcTest.java")
    );
}

#[test]
fn a_missing_symbol_is_no_proof() {
    let fails =
        r#"if [ $SIDE = base ]; then sed "s|ROOT|$PWD|" recorded/missing-symbol.txt; exit 1; fi"#;
    let repo = change(&format!("{fails}\nCLASSES=CalcTest\n{REPLAY}"));
    says(&gate(&settings(&repo), Verdict::Inconclusive), "--accept missing-symbol");
}

#[test]
fn the_last_runs_report_is_not_read_again() {
    let repo = change(&format!("if [ -d target ]; then exit 0; fi\nCLASSES=HookTest\n{REPLAY}"));
    let settings = Settings { repeat: NonZeroUsize::new(2).expect("not zero"), ..settings(&repo) };
    assert_eq!(finding(&gate(&settings, Verdict::Inconclusive), "prepared").head, Seen::Flaky);
}

#[test]
fn a_jvm_that_died_is_seen_although_maven_succeeds() {
    let said =
        "The forked VM terminated without properly saying goodbye. VM crash or System.exit called?";
    let repo =
        change(&format!("CLASSES=HookTest\n{REPLAY}\nif [ $SIDE = head ]; then echo '{said}'; fi"));
    says(&gate(&settings(&repo), Verdict::Inconclusive), "forked VM");
}
