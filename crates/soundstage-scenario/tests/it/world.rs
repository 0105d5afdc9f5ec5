//! The `github` block and world files.

use std::fs;

use soundstage_world::{Seed, SeedSource};

use crate::support::{load_path, load_text, write};

#[test]
fn the_block_is_filled_in_but_for_the_contents_of_files() {
    let case = load_path("tests/full.scenario.yaml").unwrap().remove(0);
    let mut variables = case.vars.clone();
    variables.set("TITLE", "${HOME}");
    let seed = case.seed(&variables).unwrap();
    let repo = &seed.repos["acme/app"];
    assert_eq!((&*repo.files["run.sh"], &*repo.files["version"]), ("echo ${HOME} $${X}", "1.10"));
    let issue = &repo.issues[0];
    assert_eq!(
        (&*issue.title, issue.body.as_deref(), issue.times),
        ("007", Some("${HOME}"), Some(2))
    );
    assert!(repo.private && repo.labels == ["bug"]);
}

#[test]
fn a_value_known_only_at_run_time_is_judged_then() {
    let text = "pass_env: NAME\ngithub:\n  repos:\n    ${NAME}: {}\nworkspace: ${NAME}\nsteps: [{run: ls}]";
    let case = load_text(text, &[], None).unwrap().remove(0);
    assert!(
        case.seed(&[("NAME", "acme/app")].into_iter().collect())
            .unwrap()
            .repos
            .contains_key("acme/app")
    );
    assert_eq!(
        case.seed(&[("NAME", "app")].into_iter().collect()).unwrap_err().at.unwrap().line,
        4
    );
}

#[test]
fn a_world_file_has_no_variables_and_its_own_folder() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "fixture/a.txt", "a");
    let file = folder.path().join("world.yaml");
    let text = "repos:\n  acme/app:\n    description: ${X}\n    from: fixture\n";
    let repo = Seed::from_yaml(&file, text).unwrap().repos.swap_remove("acme/app").unwrap();
    assert_eq!(repo.description.as_deref(), Some("${X}"));
    assert_eq!(repo.from, Some(SeedSource::Folder(folder.path().join("fixture"))));
    assert_eq!(Seed::from_yaml(&file, "").unwrap(), Seed::default());

    fs::remove_dir_all(folder.path().join("fixture")).unwrap();
    let problems = Seed::from_yaml(&file, text).unwrap_err();
    assert_eq!(problems[0].text.as_deref(), Some("    from: fixture"));
}
