//! Each file of `tests/bad` beside what is said about it. `UPDATE_EXPECTED=1` rewrites the `.out` files.

use std::fs;

use soundstage_core::problem::Problem;

use crate::support::{load_path, load_text, write};

#[test]
fn each_bad_file_gets_its_expected_problems() {
    let mut checked = 0;
    for entry in fs::read_dir("tests/bad").unwrap() {
        let file = entry.unwrap().path();
        if file.extension().is_none_or(|extension| extension != "yaml") {
            continue;
        }
        let problems = load_path(&file).expect_err("it is bad");
        for problem in &problems {
            assert!(
                problem.at.is_some() && problem.hint.is_some(),
                "{}: {problem}",
                file.display()
            );
        }
        let here = std::env::current_dir().unwrap().canonicalize().unwrap();
        let said = problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n\n") + "\n";
        let said = said.replace(&format!("{}/", here.display()), "");
        let expected = file.with_extension("out");
        if std::env::var_os("UPDATE_EXPECTED").is_some() {
            fs::write(&expected, &said).unwrap();
        }
        assert_eq!(said, fs::read_to_string(expected).unwrap(), "{}", file.display());
        checked += 1;
    }
    assert!(checked > 0);
}

#[test]
fn a_damaged_file_never_panics() {
    let whole = fs::read_to_string("tests/full.scenario.yaml").unwrap();
    // jq takes most of the time, and has no part in reading the file.
    let whole = whole.replace("jq:", "matches:").replace("if:", "cwd:");
    let folder = tempfile::tempdir().unwrap();
    let insertions =
        ["${", "{", "]", "'", "\"", ": ", "\t", "\n", "é", "*a ", "&a ", "- ", "|\n", "!", "? "];
    for (insertion, (offset, _)) in insertions.iter().cycle().zip(whole.char_indices().step_by(29))
    {
        let (before, after) = whole.split_at(offset);
        for text in [before.to_owned(), format!("{before}{insertion}{after}")] {
            let problems =
                load_path(write(folder.path(), "a.yaml", &text)).err().unwrap_or_default();
            assert!(
                problems
                    .iter()
                    .all(|problem| problem.at.is_some() && !problem.to_string().is_empty()),
                "{text}"
            );
        }
    }
}

#[test]
fn nested_rows_are_bounded() {
    let phases = (0..12).fold("{run: ls}".to_owned(), |inner, _| {
        format!("{{phase: p, each: *rows, steps: [{inner}]}}")
    });
    let text = format!("x-rows: &rows [{{}}, {{}}, {{}}, {{}}, {{}}]\nsteps: [{phases}]");
    assert!(load_text(&text, &[], None).unwrap_err()[0].title.contains("steps long"));
}

#[test]
fn steps_add_up_across_a_matrix() {
    let rows = ["{}"; 1000].join(", ");
    let steps = ["run: ls"; 90].join(", ");
    let cases: Vec<_> = (0..12).collect();
    let text = format!(
        "matrix: {{A: {cases:?}}}\nsteps: [{{phase: p, each: [{rows}], steps: [{steps}]}}]"
    );
    assert!(load_text(&text, &[], None).unwrap_err()[0].title.contains("steps in all"));
}
