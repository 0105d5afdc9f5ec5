//! The verdict, case by case and on random reports.

use super::{Evidence, Scope, decide};
use crate::outcome::Verdict::{self, Inconclusive, NotFixed, NotReproduced, Proven};
use crate::outcome::{Outcome, Role};
use crate::overlay::{Edit, LaidFile, Overlay};
use crate::results::{Red, RedKind, Report, Status, TestResult, Trouble};
use crate::settings::Accept;

const NO_FLAGS: Accept = Accept {
    removed_tests: false,
    build_error: false,
    import_error: false,
    missing_symbol: false,
    exit_code: false,
};

/// Reads runs such as `new.a=A old.b=P | new.a=P !old=I`. An id starts with its file, and `!` marks a
/// file that did not load, or alone the whole run.
fn runs(text: &str) -> Vec<Report> {
    let red = |letter: &str| {
        let kind = match letter {
            "A" => RedKind::Assertion,
            "E" => RedKind::Exception,
            "B" => RedKind::Build,
            "I" => RedKind::Import,
            "Y" => RedKind::Symbol,
            "O" => RedKind::TestError,
            "U" => RedKind::Setup,
            "T" => RedKind::Timeout,
            "C" => RedKind::Crash,
            _ => panic!("no such result: {letter}"),
        };
        Red::new(kind, "it went wrong")
    };
    let run = |text: &str| {
        let mut report = Report::default();
        for (id, letter) in text.split_whitespace().map(|word| word.split_once('=').unwrap()) {
            if let Some(file) = id.strip_prefix('!') {
                let file = (!file.is_empty()).then(|| file.to_owned());
                report.troubles.push(Trouble { file, red: red(letter) });
                continue;
            }
            let status = match letter {
                "P" => Status::Pass,
                "S" => Status::Skip,
                "R" => Status::Flaky(red("A")),
                _ => Status::Red(red(letter)),
            };
            let file = id.split_once('.').map(|(file, _)| file.to_owned());
            report.tests.push(TestResult { id: id.to_owned(), file, status });
        }
        report
    };
    text.split('|').map(run).collect()
}

/// The change adds the file `new`, edits the fixture `data`, and leaves the file `old` alone.
fn outcome(original: &str, base: &str, head: &str, accept: Accept) -> Outcome {
    let file =
        |edit| LaidFile { edit, before: String::new(), after: String::new(), is_in_command: false };
    let files = [("new".to_owned(), file(Edit::Added)), ("data".to_owned(), file(Edit::Edited))];
    let overlay = Overlay { files: files.into(), absent: Vec::new(), leaves_a_fix: true };
    decide(&Evidence {
        base: &runs(base),
        head: &runs(head),
        original: runs(original).first(),
        scope: Scope::Change(&overlay),
        plan: None,
        test_folder: None,
        reproductions: &[],
        accept,
    })
}

#[test]
fn each_case_gets_its_verdict() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &str, &str, Verdict)] = &[
        ("an assertion", "", "new.a=A", "new.a=P", Proven),
        ("an exception in the product", "", "new.a=E|new.a=E", "new.a=P|new.a=P", Proven),
        ("the product throws as it loads", "", "!new=E", "new.a=P", Proven),
        ("green all along", "", "new.a=P", "new.a=P", NotReproduced),
        ("still red", "", "new.a=A", "new.a=A", NotFixed),
        ("one of two is fixed", "", "new.a=A new.b=A", "new.a=P new.b=A", NotFixed),
        ("red in one and green in another", "", "new.a=A", "new.b=P", Inconclusive),
        ("a missing symbol", "", "new.a=Y", "new.a=P", Inconclusive),
        ("a missing symbol beside a proof", "", "new.a=Y new.b=A", "new.a=P new.b=P", Inconclusive),
        ("a slip in the test", "", "new.a=O", "new.a=P", Inconclusive),
        ("true red only once", "", "new.a=A|new.a=U", "new.a=P|new.a=P", Inconclusive),
        ("an import error", "old.b=P", "!new=I old.b=P", "new.a=P old.b=P", Inconclusive),
        ("a dependency is lacking", "", "!new=I", "!new=I", Inconclusive),
        ("a fixture fails on both sides", "", "new.a=U", "new.a=U", Inconclusive),
        ("red after a set-up error", "", "!=U new.a=A", "new.a=P", Inconclusive),
        ("the base times out", "", "!=T", "new.a=P", Inconclusive),
        ("the head crashes", "", "new.a=A", "new.a=P !=C", Inconclusive),
        ("the head does not build", "", "new.a=A", "!=B", NotFixed),
        ("an empty head", "", "new.a=A", "", Inconclusive),
        ("an empty base", "", "", "new.a=P", Inconclusive),
        ("all skipped", "", "new.a=S", "new.a=S", Inconclusive),
        ("flaky on the base", "", "new.a=A|new.a=P", "new.a=P|new.a=P", Inconclusive),
        ("flaky on the head", "", "new.a=A|new.a=A", "new.a=P|new.a=A", Inconclusive),
        ("green on a retry", "", "new.a=A", "new.a=R", Inconclusive),
        ("reported only once", "", "new.a=A old.b=P|old.b=P", "new.a=P old.b=P", Inconclusive),
        ("an old failure", "old.b=A", "new.a=A old.b=A", "new.a=P old.b=A", Proven),
        ("an old file that does not load", "!old=I x.c=P", "new.a=A !old=I x.c=P", "new.a=P !old=I x.c=P", Proven),
        ("an old flaky test", "old.b=P", "new.a=A old.b=A|new.a=A old.b=P", "new.a=P old.b=P|new.a=P old.b=A", Proven),
        ("an old test goes green", "old.b=A", "new.a=P old.b=A", "new.a=P old.b=P", NotReproduced),
        ("a broken test", "old.b=P", "new.a=A old.b=P", "new.a=P old.b=E", NotFixed),
        ("a broken file", "old.b=P", "new.a=A old.b=P", "new.a=P !old=I", NotFixed),
        ("not fixed outranks doubt", "old.b=P", "new.a=Y old.b=P", "new.a=P old.b=A", NotFixed),
        ("made flaky", "old.b=P", "new.a=A old.b=P", "new.a=P old.b=P|new.a=P old.b=A", Inconclusive),
        ("the overlay harms the base", "old.b=P", "new.a=E old.b=E", "new.a=P old.b=P", Inconclusive),
        ("gone with the overlay", "old.b=P", "new.a=A", "new.a=P", Inconclusive),
        ("skipped by the overlay", "old.b=P", "new.a=A old.b=S", "new.a=P old.b=S", Inconclusive),
        ("skipped all along", "old.b=S x.c=P", "new.a=A old.b=S x.c=P", "new.a=P old.b=S x.c=P", Proven),
        ("the original times out", "!=T", "new.a=A", "new.a=P", Inconclusive),
        ("twins, both green", "", "new.a=P new.a=A", "new.a=P new.a=P", Proven),
        ("twins trade places", "", "new.a=A new.a=P", "new.a=P new.a=A", NotFixed),
        ("the red twin is gone", "", "new.a=A new.a=P", "new.a=P", Inconclusive),
        ("the red twin is skipped", "", "new.a=A new.a=S", "new.a=S new.a=P", Inconclusive),
        ("old twins trade places", "old.b=A old.b=P", "new.a=A old.b=A old.b=P", "new.a=P old.b=P old.b=A", Inconclusive),
        ("no file, and new", "kept=P", "kept=P sums=A", "kept=P sums=P", Proven),
        ("no file, and old", "sums=P", "sums=A", "sums=P", NotReproduced),
        ("no file, and no past", "!=C", "sums=A", "sums=P", Inconclusive),
        ("only a number", "1=P", "1=P 2=A", "1=P 2=P", Inconclusive),
    ];
    for (name, original, base, head, verdict) in cases {
        let outcome = outcome(original, base, head, NO_FLAGS);
        assert_eq!(outcome.verdict, *verdict, "{name}: {outcome:#?}");
    }
}

#[test]
fn each_flag_accepts_its_own_kind_and_no_other() {
    let flags = [
        ("build-error", Accept { build_error: true, ..NO_FLAGS }, "!=B"),
        ("import-error", Accept { import_error: true, ..NO_FLAGS }, "!new=I old.b=P"),
        ("missing-symbol", Accept { missing_symbol: true, ..NO_FLAGS }, "new.a=Y old.b=P"),
        ("removed-tests", Accept { removed_tests: true, ..NO_FLAGS }, "new.a=A old.b=P old.c=P"),
    ];
    for (given, accept, _) in flags {
        for (needed, _, base) in flags {
            let outcome = outcome("old.b=P", base, "new.a=P old.b=P", accept);
            assert_eq!(outcome.verdict, if given == needed { Proven } else { Inconclusive });
            assert_eq!(outcome.reason.contains(needed), given != needed, "{}", outcome.reason);
        }
    }
    let removes_its_proof = outcome("old.b=P", "new.a=A old.b=P", "new.a=S old.b=P", flags[3].1);
    assert_eq!(removes_its_proof.verdict, Inconclusive);
}

#[test]
fn two_reports_alone_make_any_red_on_the_head_not_fixed() {
    let verdict = |base: &str, head: &str| {
        let (base, head, scope) = (&runs(base), &runs(head), Scope::Reports);
        decide(&Evidence {
            base,
            head,
            original: None,
            scope,
            plan: None,
            test_folder: None,
            reproductions: &[],
            accept: NO_FLAGS,
        })
        .verdict
    };
    assert_eq!(verdict("a=A b=P", "a=P b=P"), Proven);
    assert_eq!(verdict("a=A b=A", "a=P b=A"), NotFixed);
    assert_eq!(verdict("a=A", "a=P b=U"), NotFixed);
    assert_eq!(verdict("a=A", "a=P !=C"), Inconclusive);
    assert_eq!(verdict("a=A b=P", "a=P"), Inconclusive);
}

/// Checks what PROVEN promises against the raw reports, which start as a proof and are then disturbed.
#[test]
fn proven_always_keeps_its_promise() {
    const IDS: [&str; 7] = ["new.a", "new.b", "old.c", "old.d", "!", "!new", "!old"];
    let mut random = fastrand::Rng::with_seed(5);
    let mut proven = 0;
    for _ in 0..4000 {
        let mut texts =
            ["old.c=P", "new.a=A old.c=P", "new.a=P old.c=P"].map(|run| vec![run.to_owned(); 2]);
        for _ in 0..random.usize(1..5) {
            let id = IDS[random.usize(..IDS.len())];
            let letters = if id.starts_with('!') { "EBIYUTC" } else { "PPPAAESRBIYOUTC" };
            let word =
                format!("{id}={}", random.choice(letters.chars().collect::<Vec<_>>()).unwrap());
            let (sides, runs, replaces, adds) =
                (random.u8(1..8), random.u8(1..8), random.bool(), random.u8(..6) > 0);
            for (_, side) in texts.iter_mut().enumerate().filter(|(at, _)| sides >> at & 1 == 1) {
                for (_, run) in
                    side.iter_mut().enumerate().filter(|(at, _)| runs.min(3) >> at & 1 == 1)
                {
                    let kept = run
                        .split(' ')
                        .filter(|old| !(replaces && old.starts_with(&format!("{id}="))));
                    *run = kept.chain(adds.then_some(word.as_str())).collect::<Vec<_>>().join(" ");
                }
            }
        }
        let [original, base, head] = texts.map(|side| side.join("|"));
        let found = outcome(&original, &base, &head, NO_FLAGS);
        let story = format!("{original} / {base} / {head}: {found:#?}");
        let has = |role| found.tests.iter().any(|test| test.role == role);
        assert_eq!(found.verdict == NotFixed, has(Role::StillRed) || has(Role::Broken), "{story}");
        if found.verdict != Proven {
            continue;
        }
        proven += 1;
        let (original, base, head) = (runs(&original), runs(&base), runs(&head));
        let of = |run: &Report, id: &str| -> Vec<Status> {
            run.tests.iter().filter(|test| test.id == id).map(|test| test.status.clone()).collect()
        };
        let is_true =
            |status: &Status| matches!(status, Status::Red(red) if red.kind.is_true_red());
        let is_red = |status: &Status| matches!(status, Status::Red(_) | Status::Flaky(_));
        let throws = |run: &Report| {
            run.troubles
                .iter()
                .any(|it| it.file.as_deref() == Some("new") && it.red.kind.is_true_red())
        };
        let proves = |id: &&str| {
            base.iter().all(|run| of(run, id).iter().any(is_true) || throws(run))
                && head
                    .iter()
                    .map(|run| of(run, id))
                    .all(|all| !all.is_empty() && all.iter().all(|it| *it == Status::Pass))
        };
        assert!(IDS[..2].iter().any(proves), "{story}");
        assert!(
            base.iter().chain(&head).flat_map(|run| &run.troubles).all(|it| it.file.is_some()),
            "{story}"
        );
        let before = || base.iter().chain(&original[..1]);
        for id in &IDS[..4] {
            let was_red =
                id.starts_with("old") && before().any(|run| of(run, id).iter().any(is_red));
            assert!(was_red || !head.iter().any(|run| of(run, id).iter().any(is_red)), "{story}");
            let ran = |run: &Report| of(run, id).iter().any(|status| *status != Status::Skip);
            assert!(!before().any(ran) || head.iter().any(ran), "{story}");
        }
    }
    assert!((200..3000).contains(&proven), "{proven} of the cases are proven");
}

#[test]
fn a_test_that_is_flaky_on_the_base_is_called_so() {
    let reason = outcome("old.b=P", "old.b=A|old.b=P", "old.b=P|old.b=P", NO_FLAGS).reason;
    assert!(reason.contains("is flaky"), "{reason}");
}
