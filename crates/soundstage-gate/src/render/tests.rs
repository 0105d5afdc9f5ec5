use std::fs;

use super::JsonFile;
use crate::decision::{Decision, Part};
use crate::outcome::{ChangedFile, Comparison, Finding, Outcome, Role, Seen, Taken, Verdict};
use crate::results::{Red, RedKind};

fn proof(id: &str, message: &str) -> Finding {
    Finding {
        id: id.into(),
        file: Some("tests/cart.py".into()),
        base: Seen::Fail,
        head: Seen::Pass,
        base_red: Some(Red {
            kind: RedKind::Assertion,
            message: message.into(),
            detail: "".into(),
        }),
        head_red: None,
        role: Role::Proves,
    }
}

fn proven(reason: &str, file: &str, tests: Vec<Finding>) -> Decision {
    let files = [(file, Taken::Whole), ("lib.rs", Taken::Spliced), ("cart.py", Taken::No)];
    let comparison = Comparison {
        base: "0123456789abcdef".into(),
        head: None,
        command: vec!["pytest".into(), "-q".into()],
        runner: "pytest".into(),
        checkout_time: std::time::Duration::ZERO,
        files: files
            .map(|(path, taken)| ChangedFile {
                path: path.into(),
                taken,
                holds_fix: taken != Taken::Whole,
            })
            .into(),
        outcome: Outcome { verdict: Verdict::Proven, reason: reason.into(), tests },
    };
    let parts = vec![Part::Compared { plan: None, comparison, evidence: "logs".into() }];
    Decision { verdict: Verdict::Proven, reason: reason.into(), parts, notes: Vec::new() }
}

#[test]
fn the_table_shows_the_files_and_the_red_message() {
    let quiet = Finding { role: Role::Quiet, ..proof("old", "") };
    let decision =
        proven("It holds.", "tests/cart.py", vec![quiet, proof("total", "assert 3 == 6")]);
    assert_eq!(
        decision.table(false),
        "\
Base              0123456789ab
Head              the working tree
Command           pytest -q
Results from      pytest
Taken as tests    tests/cart.py
                  lib.rs (its inline tests only)
Taken as the fix  lib.rs (all but its inline tests)
                  cart.py
Logs              logs

BASE     HEAD     COUNTS AS    TEST
fail     pass     proof        total
    assertion on the base
    | assert 3 == 6
1 test with no bearing on the verdict.

This shows that the test tells base from head. Read the red message to judge whether it is the reported bug.
PROVEN: It holds."
    );
}

#[test]
fn a_tests_output_stays_text_everywhere() {
    let loud = "::error::x\n::add-mask::y\x1b[2J ##[error]z\n```\n# Heading <img src=x>";
    let decision =
        proven(loud, loud, vec![Finding { file: Some(loud.into()), ..proof(loud, loud) }]);
    let (table, annotations) = (decision.table(false), decision.annotations());
    assert!(!table.lines().any(|line| line.trim_start().starts_with("::")), "{table}");
    assert!(annotations.len() == 2 && !annotations.concat().contains('\n'), "{annotations:?}");
    for text in [table, annotations.concat()] {
        assert!(!text.contains('\x1b') && !text.contains("##["), "{text}");
    }
    let summary = decision.job_summary();
    let outside_the_block: String = summary.split("````").step_by(2).collect();
    assert!(summary.contains("\n# Heading <img src=x>\n````\n"), "{summary}");
    assert!(
        !outside_the_block.contains(" <img") && !outside_the_block.contains("\n# "),
        "{summary}"
    );
}

#[test]
fn a_flood_is_cut_to_githubs_limits_but_not_in_the_json() {
    let message = format!("{}\n", "𝒳".repeat(300)).repeat(20);
    let mut decision = proven("", "a", vec![proof("test", &message); 40]);
    decision.parts = vec![decision.parts[0].clone(); 4];
    assert!(decision.job_summary().len() < 1 << 20);
    assert_eq!(decision.annotations().len(), 10);
    assert!(decision.table(false).contains("10 more rows not shown"));
    assert_eq!(decision.json()["tests"][159]["message"], message);
}

#[test]
fn an_earlier_verdict_goes_at_once_and_another_file_only_for_a_whole_new_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gate.json");
    fs::write(&path, "mine").unwrap();
    let file = JsonFile::claim(&path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "mine");
    file.write(&proven("", "a", Vec::new())).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains(r#""verdict": "PROVEN""#));
    JsonFile::claim(&path).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    assert!(JsonFile::claim(folder.path()).is_err());
}
