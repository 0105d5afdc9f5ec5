use std::fs;

use crate::support::{Project, repository};

#[test]
fn a_bad_file_stops_everything_before_it_starts() {
    let project = Project::with(r#"steps: [run: touch "$SCENARIO_DIR/started"]"#);
    project.write("b.scenario.yaml", "steps:\n  - run: 'true'\n    expcet: {exit: 0}\n");
    for command in ["run", "check"] {
        let ran = project.finish(&mut project.command(&[command])).exits(2);
        for part in ["b.scenario.yaml:3", "expcet: {exit: 0}", "did you mean `expect`?"] {
            assert!(ran.stderr.contains(part), "{}", ran.stderr);
        }
    }
    assert!(!project.path("started").exists() && !project.path("soundstage-out").exists());
}

#[test]
fn bad_usage_exits_2() {
    let project = Project::with("steps: [run: 'true']");
    for args in [
        &["nowhere"][..],
        &["-j", "0"],
        &["--var", "NOVALUE"],
        &["--agent", "nobody"],
        &["--out", "a.scenario.yaml"],
    ] {
        assert!(project.run(args).exits(2).stderr.starts_with("error: "));
    }
}

#[test]
fn check_takes_variables_and_knows_githubs_operations() {
    let project = Project::with(
        "steps: [{audit: all, name: '${LABEL}', expect: {jq: 'any(.operation == \"pulls/create\")'}}]",
    );
    let check = |args: &[&str]| project.finish(project.command(&["check"]).args(args));
    check(&[]).exits(2);
    assert_eq!(
        check(&["--var", "LABEL=x"]).exits(0).stdout,
        "No problems in 1 scenario (1 case).\n"
    );
    project.write("a.scenario.yaml", &project.read("a.scenario.yaml").replace("pulls/", "pull/"));
    assert!(check(&["--var", "LABEL=x"]).exits(2).stderr.contains("pulls/create"));
}

#[test]
fn filters_select_cases_and_selecting_none_is_not_green() {
    let project = Project::with("name: Alpha\ntags: [quick]\nsteps: [run: 'true']");
    project.write(
        "deep/b.scenario.yml",
        "name: Beta\ntags: [slow]\nenv: {CODE: 1}\nsteps: [run: exit $CODE]",
    );
    assert_eq!(project.run(&[]).exits(1).cases("name"), ["Alpha", "Beta"]);
    assert_eq!(project.run(&["--tag", "quick"]).exits(0).cases("name"), ["Alpha"]);
    assert_eq!(project.run(&["-k", "beta", "--var", "CODE=0"]).exits(0).cases("name"), ["Beta"]);
    assert!(project.run(&["-k", "beta", "--tag", "quick"]).exits(3).cases("name").is_empty());
}

#[test]
fn schema_prints_json_schema() {
    let project = Project::new();
    let schema: serde_json::Value =
        serde_json::from_str(&project.finish(&mut project.command(&["schema"])).exits(0).stdout)
            .unwrap();
    assert!(schema["properties"]["steps"].is_object());
}

#[test]
fn the_reference_is_the_programs_own_help() {
    let project = Project::new();
    let help = |args: &[&str]| project.finish(project.command(args).arg("--help")).exits(0).stdout;
    let overview = help(&[]);
    let mut page = format!(
        "# Command reference\n\nThis page is the output of `--help`.\n\n```text\n{overview}```\n"
    );
    let listed = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    for command in listed
        .filter_map(|line| line.split_whitespace().next())
        .filter(|command| *command != "help")
    {
        page.push_str(&format!("\n## {command}\n\n```text\n{}```\n", help(&[command])));
        for inner in if command == "gate" { &["judge", "plans"][..] } else { &[] } {
            let text = help(&[command, inner]);
            page.push_str(&format!("\n## {command} {inner}\n\n```text\n{text}```\n"));
        }
    }
    let file = repository().join("docs/commands.md");
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        fs::write(&file, &page).unwrap();
    }
    assert_eq!(
        fs::read_to_string(file).unwrap(),
        page,
        "run the tests with UPDATE_EXPECTED=1 to rewrite the page"
    );
}
