//! junit.xml, summary.md, what GitHub Actions gets, and the scorecard's schema.

use std::fs;

use pulldown_cmark::{Event, Options, Parser, Tag};
use quick_xml::events::Event as Xml;
use serde_json::Value;

use crate::bots::{self, IDLE, OPEN};
use crate::support::{Project, repository};

/// A case of each status, whose names and output try to be something other than text.
fn project() -> Project {
    let project = Project::new();
    project.write(
        "deep/a.scenario.yaml",
        r#"
name: "::error::a ##[group] <img src=x> [l](u) | ]]> & \e[2J"
level: "::stop-commands::x"
matrix:
  - {FATE: pass}
  - {FATE: fail}
  - {FATE: error}
  - {FATE: "::warning::", na: "<b>no</b>\n::warning::x"}
steps:
  - {prompt: Hi, script: [say: Hi]}
  - {if: $FATE == "error", fault: {operation: pulls/create, status: 500}}
  - run: |
      printf '```\n````\n</details><script>\n::set-output name=a::b\n\r::add-mask::c ##[error]\033[2J\001\357\277\277'
      test "$FATE" != fail
"#,
    );
    project.write("b.scenario.yaml", "level: L1\nsteps: [{prompt: Hi, script: [say: Hi]}]");
    project
}

#[test]
fn junit_is_well_formed_and_has_every_case() {
    let project = project();
    project.run(&[]).exits(1);
    let text = project.read("soundstage-out/junit.xml");
    assert!(!text.contains(['\x1b', '\x01', '\u{FFFF}']) && !text.contains("<script>"));
    assert!(text.contains(
        r#"<testsuites name="soundstage" tests="5" failures="1" errors="1" skipped="1""#
    ));
    let (mut reader, mut tags) = (quick_xml::Reader::from_str(&text), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Xml::Start(tag) | Xml::Empty(tag) => tags.push(tag.name().into_inner().to_owned()),
            Xml::Eof => break,
            _ => {}
        }
    }
    assert_eq!(
        tags.join(" "),
        "testsuites testsuite testcase testsuite testcase testcase failure testcase error testcase skipped"
    );
}

#[test]
fn a_runs_text_is_only_text_in_the_summary_and_the_jobs_log() {
    let project = project();
    project.write("job.md", "Earlier\n\n");
    let mut command = project.command(&["run", "-v"]);
    command.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", "job.md");
    let ran = project.finish(command.env("GITHUB_WORKSPACE", project.root())).exits(1);
    let summary = project.read("soundstage-out/summary.md");
    assert_eq!(project.read("job.md"), format!("Earlier\n\n{summary}"));
    let (mut html, mut shown) = (String::new(), String::new());
    for event in Parser::new_ext(&summary, Options::ENABLE_TABLES) {
        match event {
            Event::Html(text) | Event::InlineHtml(text) => html.push_str(&text),
            Event::Text(text) => shown.push_str(&text),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => panic!("{tag:?}"),
            _ => {}
        }
    }
    assert_eq!(html, "<details><summary>5 cases</summary>\n</details>\n");
    assert!(shown.contains("</details><script>") && shown.contains("<img src=x> [l](u) |"));

    assert!(!ran.stdout.contains(['\x1b', '\r']) && !ran.stdout.contains("##["), "{}", ran.stdout);
    let commands = ran.stdout.lines().filter(|line| line.trim_start().starts_with("::"));
    let places: Vec<_> = commands.filter_map(|line| line.split("title=").next()).collect();
    let file = "::error file=café tests/deep/a.scenario.yaml,";
    assert_eq!(places, [&format!("{file}line=11,"), file]);
}

#[test]
fn somebody_elses_summary_is_left_alone() {
    let project = Project::with("steps: [run: 'true']");
    project.write("soundstage-out/summary.md", "mine");
    for _ in 0..2 {
        assert!(project.run(&[]).exits(0).stderr.contains("summary.md was left as it is"));
    }
    assert_eq!(project.read("soundstage-out/summary.md"), "mine");
}

#[test]
fn the_published_schema_is_the_programs_own_and_fits_what_it_writes() {
    let invariant =
        "invariants: [{api: GET /repos/acme/app/issues/1/comments, expect: {jq: length == 1}}]";
    let project = bots::project(IDLE, &[OPEN, invariant]);
    let printed = project.finish(&mut project.command(&["schema", "scorecard"])).exits(0).stdout;
    let file = repository().join("docs/scorecard.schema.json");
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&file, &printed).unwrap();
    }
    assert_eq!(fs::read_to_string(file).unwrap(), printed, "run the tests with UPDATE_EXPECTED=1");

    let schema = jsonschema::validator_for(&serde_json::from_str(&printed).unwrap()).unwrap();
    let twice = "--disturb=twice:greeter:issues.opened:1";
    let mut scorecard =
        project.run(&["--repeat=2", "--control", twice, "--shard=1/2"]).exits(1).scorecard;
    let first: Value =
        serde_json::from_str(include_str!("../results/format-1.scorecard.json")).unwrap();
    schema.validate(&scorecard).unwrap();
    schema.validate(&first).unwrap();
    scorecard["cases"][0]["sweep"][0]["verdict"] = "fine".into();
    assert!(!schema.is_valid(&scorecard));
}
