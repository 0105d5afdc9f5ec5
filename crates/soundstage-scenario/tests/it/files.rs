//! Finding and decoding files.

use std::fs;
use std::os::unix::fs::symlink;

use soundstage_core::variables::Variables;

use crate::support::{load_path, load_paths, titles, write};

const SMALLEST: &str = "steps: [{run: ls}]";

#[test]
fn a_folder_means_the_scenarios_below_it_once_each() {
    let outer = tempfile::tempdir().unwrap();
    write(outer.path(), "outside.scenario.yaml", SMALLEST);
    let root = &outer.path().join("suite");
    let b = write(root, "b.scenario.yml", SMALLEST);
    write(root, "a/deep.scenario.yaml", SMALLEST);
    for ignored in [
        "world.yaml",
        ".git/x.scenario.yaml",
        "node_modules/x.scenario.yaml",
        "target/x.scenario.yaml",
    ] {
        write(root, ignored, "not: a scenario");
    }
    symlink(root, root.join("a/loop")).unwrap();
    symlink(outer.path(), root.join("up")).unwrap();
    let cases = load_paths(&[root.clone(), b], &Variables::default(), None).unwrap();
    assert_eq!(cases.iter().map(|case| &case.name).collect::<Vec<_>>(), ["deep", "b"]);
}

#[test]
fn nothing_to_run_is_a_problem() {
    let folder = tempfile::tempdir().unwrap();
    assert!(titles(load_path(folder.path()))[0].starts_with("there is no scenario in"));
    assert!(titles(load_path(folder.path().join("gone")))[0].ends_with("does not exist"));
}

#[test]
fn every_encoding_reads_like_a_clean_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path().join("mes scénarios");
    let scenario = "name: Café\nsteps:\n  - prompt: {file: à faire.md}\n    script:\n      - follow: le guide.md\n      - shell: |\n          a\n          b\n";
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let read = encodings.map(|encode| {
        write(&folder, "à faire.md", encode("Go to ${WORKSPACE}.\n"));
        write(&folder, "le guide.md", encode("```sh\nls\n```\n"));
        format!("{:?}", load_path(write(&folder, "été 1.scenario.yaml", encode(scenario))).unwrap())
    });
    assert!(read[0].contains(r#""a\nb\n""#));
    assert!(read.iter().all(|cases| *cases == read[0]));
}

#[test]
fn the_examples_in_the_manual_are_valid() {
    let manual = fs::read_to_string("../../docs/scenarios.md").unwrap();
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "install.md", "```sh\nls\n```\n");
    let examples: Vec<&str> =
        manual.split("```yaml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(!examples.is_empty());
    for example in examples {
        load_path(write(folder.path(), "a.yaml", example)).unwrap();
    }
}
