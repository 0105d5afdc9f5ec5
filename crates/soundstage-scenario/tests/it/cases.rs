//! What a good file turns into.

use serde_json::json;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Action, Case};

use crate::support::{load_path, load_text, titles};

const STEPS: &str = "steps: [{prompt: Hi, script: [{say: Hi}]}]";

fn names(cases: &[Case]) -> Vec<&str> {
    cases.iter().map(|case| case.name.as_str()).collect()
}

#[test]
fn labels_are_filled_in_and_scalars_keep_their_spelling() {
    let cases = load_path("./tests/full.scenario.yaml").unwrap();
    assert_eq!(
        names(&cases),
        ["Café builtin [AGENT=builtin, COPIES=2]", "Café elsewhere [AGENT=elsewhere]"]
    );
    let case = &cases[0];
    assert_eq!(case.id, "tests/full.scenario.yaml[AGENT=builtin,COPIES=2]");
    assert_eq!((case.level.as_deref(), case.na.as_deref()), (Some("1.10"), None));
    assert_eq!(cases[1].na.as_deref(), Some("It has no driver"));
    assert_eq!(case.requires.os, [["linux", "macos"]]);
    assert_eq!(case.vars.get("COPIES"), Some(&json!(2)));
    assert!(matches!(&case.steps[0].action, Action::Run(run) if run.command == "true"));
    assert_eq!(
        case.steps[0].timeout.as_ref().unwrap().resolve(&case.vars).unwrap().to_string(),
        "5s"
    );
    let Action::Phase(phase) = &case.steps[7].action else { panic!("no phase") };
    let Action::Api(api) = &phase.steps[0].action else { panic!("no api step") };
    let variables = Variables::from_iter([("LABEL", json!("a")), ("N", json!(2))]);
    assert_eq!(
        api.body.as_ref().unwrap().render(&variables).unwrap(),
        json!({"title": "a", "milestone": 2, "version": "1.10", "draft": false})
    );
}

#[test]
fn a_matrix_makes_every_combination_and_var_collapses_it() {
    let text = format!("matrix: {{A: [1, 2], B: [3.9, 3.10]}}\n{STEPS}");
    assert_eq!(
        names(&load_text(&text, &[], None).unwrap()),
        ["demo [A=1, B=3.9]", "demo [A=1, B=3.10]", "demo [A=2, B=3.9]", "demo [A=2, B=3.10]"]
    );
    let cases = load_text(&text, &[("B", "x"), ("C", "y")], None).unwrap();
    assert_eq!(names(&cases), ["demo [A=1, B=x]", "demo [A=2, B=x]"]);
    assert_eq!(cases[0].vars.get("C"), Some(&json!("y")));
}

#[test]
fn var_picks_the_row_that_already_had_its_value() {
    let text = format!("matrix: [{{A: x, na: Not x}}, {{A: y}}]\n{STEPS}");
    let na = |value| load_text(&text, &[("A", value)], None).unwrap().remove(0).na;
    assert_eq!((na("x").as_deref(), na("y")), (Some("Not x"), None));
}

#[test]
fn var_wins_over_env_but_not_over_what_is_given() {
    let text = format!("name: ${{WHO}}\nenv: {{WHO: ann}}\n{STEPS}");
    assert_eq!(names(&load_text(&text, &[], None).unwrap()), ["ann"]);
    assert_eq!(names(&load_text(&text, &[("WHO", "bob")], None).unwrap()), ["bob"]);
    assert_eq!(
        titles(load_text(&text, &[("a-b", "1"), ("GH_TOKEN", "x")], None)),
        [
            "`a-b` cannot be a variable's name",
            "--var: `GH_TOKEN` is given by Soundstage, and cannot be set here"
        ]
    );
}

#[test]
fn the_driver_comes_from_the_option_the_file_or_the_default() {
    let driver = |text: &str, agent| {
        load_text(text, &[], agent).unwrap().remove(0).agent.map(|agent| agent.driver)
    };
    let copilot = format!("agent: {{driver: copilot, args: [-v]}}\n{STEPS}");
    assert_eq!(driver(STEPS, None).unwrap(), "builtin");
    assert_eq!(driver(&copilot, None).unwrap(), "copilot");
    assert_eq!(driver(&copilot, Some("builtin")).unwrap(), "builtin");
    assert_eq!(driver("agent: {driver: copilot}\nsteps: [{run: ls}]", None), None);
    assert_eq!(titles(load_text(STEPS, &[], Some("nobody"))), ["unknown driver `nobody`"]);
    let row = "matrix: [{D: other, requires: {commands: other}}]\nagent: {driver: '${D}'}";
    assert_eq!(driver(&format!("{row}\n{STEPS}"), None).unwrap(), "other");
}

#[test]
fn a_case_survives_the_trip_to_its_own_process() {
    let case = load_path("tests/full.scenario.yaml").unwrap().remove(0);
    let sent = serde_json::to_string(&case).unwrap();
    assert_eq!(format!("{:?}", serde_json::from_str::<Case>(&sent).unwrap()), format!("{case:?}"));
}
