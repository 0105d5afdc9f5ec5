//! Loading scenarios as the runner does.

use std::fs;
use std::path::{Path, PathBuf};

use soundstage_core::problem::Problem;
use soundstage_core::variables::Variables;
use soundstage_scenario::{Case, DriverFacts, Options, load};

pub(crate) type Loaded = Result<Vec<Case>, Vec<Problem>>;

pub(crate) fn load_paths(paths: &[PathBuf], vars: &Variables, agent: Option<&str>) -> Loaded {
    let program = DriverFacts {
        name: "copilot",
        takes_args: true,
        has_sessions: true,
        needs_script: true,
        ..DriverFacts::default()
    };
    let drivers = [
        DriverFacts { name: "builtin", takes_args: false, ..program },
        program,
        DriverFacts { name: "acp", needs_command: true, ..program },
        DriverFacts {
            name: "vscode",
            needs_until: true,
            opt_in: Some("SOUNDSTAGE_VSCODE"),
            ..DriverFacts::default()
        },
    ];
    let operations = ["pulls/create", "repos/list-tags"];
    load(
        paths,
        &Options {
            vars,
            agent,
            command: None,
            model: Default::default(),
            repeat: None,
            drivers: &drivers,
            operations: &operations,
        },
    )
}

pub(crate) fn load_path(path: impl Into<PathBuf>) -> Loaded {
    load_paths(&[path.into()], &Variables::default(), None)
}

pub(crate) fn load_text(text: &str, vars: &[(&str, &str)], agent: Option<&str>) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    let file = write(folder.path(), "demo.scenario.yaml", text);
    load_paths(&[file], &vars.iter().copied().collect(), agent)
}

pub(crate) fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let file = folder.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, contents).unwrap();
    file
}

pub(crate) fn titles(loaded: Loaded) -> Vec<String> {
    loaded.unwrap_err().into_iter().map(|problem| problem.title).collect()
}
